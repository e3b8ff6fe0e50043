//! The binaries of a recording, and the functions at their addresses.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;
use pconv_model::{Location, LocationId, SymbolTable};

use crate::Context;
use crate::perf::frame::Frame;
use crate::resolver::{Binary, SymbolMap, Unresolved};

pub(super) const KERNEL: &str = "[kernel.kallsyms]";

/// Something that is mapped into memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Object {
    pub(super) path: String,
    pub(super) kind: Kind,
}

/// Where an object's symbols are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// In a file, whose build id the mapping may state.
    File(Option<Vec<u8>>),
    /// In the map that the process with this id wrote.
    Jit(i32),
    Kernel,
    KernelModule,
    /// It is one function, such as a BPF program, and its path is the name.
    Function,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ObjectId(u32);

/// An offset in a file, or an address in an object of another kind.
pub(super) type Position = (ObjectId, u64);

#[derive(Default)]
pub(super) struct Objects {
    /// By path.
    pub(super) build_ids: HashMap<String, Vec<u8>>,
    /// A symbol of the kernel and where it was, since the kernel moves at each boot.
    pub(super) kernel_anchor: Option<(String, u64)>,
    all: Vec<Object>,
    ids: HashMap<Object, ObjectId>,
    /// Symbols are read when a sample first needs them. Most objects have no sample.
    symbols: HashMap<ObjectId, Option<SymbolMap>>,
    kernel: Option<Kernel>,
    kernel_with_modules: Option<Kernel>,
    /// The range is in `locations`.
    known: HashMap<Option<Position>, Range<u32>>,
    /// The same by object and symbol, since a function has many positions.
    named: HashMap<(Option<ObjectId>, Option<String>), Range<u32>>,
    locations: Vec<LocationId>,
    has_unnamed_jit: bool,
}

#[derive(Default)]
struct Kernel {
    symbols: SymbolMap,
    /// What to add to a recorded address to get that of `symbols`.
    shift: u64,
}

impl Objects {
    pub(super) fn intern(&mut self, object: Object) -> ObjectId {
        *self.ids.entry(object).or_insert_with_key(|object| {
            self.all.push(object.clone());
            ObjectId(self.all.len() as u32 - 1)
        })
    }

    /// The frames at a position, innermost first. `None` is an address that is in no object.
    #[inline]
    pub(super) fn frames(
        &mut self,
        position: Option<Position>,
        table: &mut SymbolTable,
        context: &mut Context,
    ) -> &[LocationId] {
        let known = self.known.get(&position).cloned();
        let range = known.unwrap_or_else(|| self.learn(position, table, context));
        &self.locations[range.start as usize..range.end as usize]
    }

    #[cold]
    fn learn(
        &mut self,
        position: Option<Position>,
        table: &mut SymbolTable,
        context: &mut Context,
    ) -> Range<u32> {
        let symbol = position.and_then(|it| self.symbol_at(it, context)).map(Cow::into_owned);
        let object = position.map(|(object, _)| object);
        let range = self.named.entry((object, symbol)).or_insert_with_key(|(_, symbol)| {
            let path = object.map(|object| &*self.all[object.0 as usize].path);
            let start = self.locations.len() as u32;
            for function in Frame::resolved(symbol.as_deref(), path).functions(table) {
                let function = table.add_function(function);
                self.locations.push(table.add_location(Location::within(function)));
            }
            start..self.locations.len() as u32
        });
        self.known.insert(position, range.clone());
        range.clone()
    }

    fn symbol_at(&mut self, (id, at): Position, context: &mut Context) -> Option<Cow<'_, str>> {
        let Object { path, kind } = &self.all[id.0 as usize];
        match kind {
            Kind::Function => Some(path.into()),
            Kind::File(stated) => {
                let load = || {
                    let build_id = stated.as_ref().or(self.build_ids.get(path)).map(Vec::as_slice);
                    file_symbols(
                        Binary { path: path.trim_end_matches(" (deleted)"), build_id },
                        context,
                    )
                };
                self.symbols.entry(id).or_insert_with(load).as_ref()?.at_offset(at)
            }
            &Kind::Jit(pid) => {
                let load = || {
                    let symbols = context.resolver.as_ref()?.jit_symbols(pid);
                    if symbols.is_none() && !std::mem::replace(&mut self.has_unnamed_jit, true) {
                        context.warn(format!(
                            "no function names for code that was compiled as it ran: there is no \
                             {path}; have the runtime write it, as `node --perf-basic-prof` does"
                        ));
                    }
                    symbols
                };
                self.symbols.entry(id).or_insert_with(load).as_ref()?.at_address(at)
            }
            Kind::Kernel | Kind::KernelModule => {
                let is_module = *kind == Kind::KernelModule;
                let load = || {
                    let build_id = self.build_ids.get(KERNEL).map(Vec::as_slice);
                    load_kernel(build_id, self.kernel_anchor.as_ref(), is_module, context)
                        .unwrap_or_default()
                };
                let slot = if is_module { &mut self.kernel_with_modules } else { &mut self.kernel };
                let kernel = slot.get_or_insert_with(load);
                // After another boot the kernel has moved as a whole, but each module on its own.
                if is_module && kernel.shift != 0 {
                    return None;
                }
                kernel.symbols.at_address(at.wrapping_add(kernel.shift))
            }
        }
    }
}

fn file_symbols(binary: Binary<'_>, context: &mut Context) -> Option<SymbolMap> {
    if binary.path.starts_with('/') && !binary.path.starts_with("//") {
        context.symbols_of(binary)
    } else {
        // The likes of `[vdso]` are no files, and only the build-id cache may have them.
        context.resolver.as_ref()?.symbols(binary).ok()
    }
}

fn load_kernel(
    build_id: Option<&[u8]>,
    anchor: Option<&(String, u64)>,
    for_modules: bool,
    context: &mut Context,
) -> Option<Kernel> {
    let kernel = Binary { path: KERNEL, build_id };
    let cause = match context.resolver.as_ref()?.kernel_symbols(kernel, for_modules) {
        Ok(symbols) => {
            let shift =
                anchor.and_then(|(name, at)| Some(symbols.address_of(name)?.wrapping_sub(*at)));
            return Some(Kernel { symbols, shift: shift.unwrap_or(0) });
        }
        Err(Unresolved::Missing) => "/proc/kallsyms shows this user no addresses; read it as root",
        Err(Unresolved::OtherBuild) => {
            "it is not the one that runs here; read it where it was recorded, or unpack what \
             `perf archive` makes there"
        }
    };
    context.warn(format!("no function names for the kernel: {cause}"));
    None
}
