//! Finds the frames at the addresses of a recording. Objects are looked up side by side.

use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;
use pconv_model::{Location, LocationId, SymbolTable};
use rayon::prelude::*;

use super::objects::{KERNEL, Kind, Object, ObjectId, Objects, Position};
use crate::perf::frame::Frame;
use crate::resolver::source_frame::Code;
use crate::resolver::{Binary, Resolver, SymbolMap, Unresolved};
use crate::{Context, frames};

/// The frames at each position. `None` stands for the addresses that are in no object.
#[derive(Default)]
pub(super) struct Frames {
    /// The range is in `locations`.
    by_position: HashMap<Option<Position>, Range<usize>>,
    locations: Vec<LocationId>,
}

impl Frames {
    /// The frames at a position that was looked up, outermost first.
    pub(super) fn at(&self, position: Option<Position>) -> &[LocationId] {
        &self.locations[self.by_position[&position].clone()]
    }

    /// Adds the frames that `perf script` would print for a symbol in an object.
    fn add_symbol(
        &mut self,
        symbol: Option<&str>,
        object: Option<&str>,
        table: &mut SymbolTable,
    ) -> Range<usize> {
        let start = self.locations.len();
        for function in Frame::resolved(symbol, object).functions(table).into_iter().rev() {
            let function = table.add_function(function);
            self.locations.push(table.add_location(Location::within(function)));
        }
        start..self.locations.len()
    }
}

/// The code at an object's positions, and why it lacks names or lines.
type Found = (Vec<Code>, Option<Unresolved>);

pub(super) fn look_up(
    positions: impl Iterator<Item = Option<Position>>,
    objects: &Objects,
    table: &mut SymbolTable,
    context: &mut Context,
) -> Frames {
    let mut positions: Vec<Option<Position>> = positions.collect();
    positions.sort_unstable();
    positions.dedup();
    let mut all = Frames::default();
    if positions.first() == Some(&None) {
        let unknown = all.add_symbol(None, None, table);
        all.by_position.insert(None, unknown);
    }
    let positions: Vec<Position> = positions.into_iter().flatten().collect();
    let by_object: Vec<&[Position]> = positions.chunk_by(|a, b| a.0 == b.0).collect();

    let finder = Finder {
        objects,
        resolver: context.resolver.as_deref(),
        keep_mangled: context.options.keep_mangled,
        kernel: OnceLock::new(),
        kernel_with_modules: OnceLock::new(),
    };
    let found: Vec<Found> =
        by_object.par_iter().with_max_len(1).map(|it| finder.find(it)).collect();

    let mut warnings = Warnings::default();
    for (positions, (code, shortfall)) in by_object.into_iter().zip(found) {
        let object = objects.get(positions[0].0);
        if let Some(reason) = shortfall {
            warnings.add(object, reason, context);
        }
        for (&position, code) in positions.iter().zip(&code) {
            let range = match code {
                Code::Source(source_frames) => {
                    let start = all.locations.len();
                    for frame in source_frames {
                        let path = object.file_path();
                        let location = frames::intern_source(frame, path, table, context.options);
                        all.locations.push(location);
                    }
                    start..all.locations.len()
                }
                Code::Symbol(name) => all.add_symbol(Some(name), Some(&object.path), table),
                Code::Unknown => all.add_symbol(None, Some(&object.path), table),
            };
            all.by_position.insert(Some(position), range);
        }
    }
    all
}

struct Finder<'a> {
    objects: &'a Objects,
    resolver: Option<&'a dyn Resolver>,
    keep_mangled: bool,
    kernel: OnceLock<Result<Kernel, Unresolved>>,
    kernel_with_modules: OnceLock<Result<Kernel, Unresolved>>,
}

struct Kernel {
    symbols: SymbolMap,
    /// What to add to a recorded address to get that of `symbols`.
    shift: u64,
}

impl Finder<'_> {
    /// The code at the positions of one object.
    fn find(&self, positions: &[Position]) -> Found {
        let id = positions[0].0;
        let places: Vec<u64> = positions.iter().map(|&(_, place)| place).collect();
        let unknown = |reason| (vec![Code::Unknown; places.len()], reason);
        let object = self.objects.get(id);
        let found = match (&object.kind, self.resolver) {
            (Kind::Function, _) => {
                Ok((vec![Code::Symbol(object.path.as_str().into()); places.len()], None))
            }
            (_, None) => Ok(unknown(None)),
            (Kind::File(_), Some(resolver)) => self.in_file(id, &places, resolver),
            (&Kind::Jit(pid), Some(resolver)) => {
                let symbols = resolver.jit_symbols(pid).ok_or(Unresolved::Missing);
                symbols.map(|symbols| by_symbols(&symbols, &places))
            }
            (Kind::Kernel, Some(resolver)) => self.in_kernel(&places, false, resolver),
            (Kind::KernelModule, Some(resolver)) => self.in_kernel(&places, true, resolver),
        };
        found.unwrap_or_else(|reason| unknown(Some(reason)))
    }

    fn in_file(
        &self,
        id: ObjectId,
        offsets: &[u64],
        resolver: &dyn Resolver,
    ) -> Result<Found, Unresolved> {
        let files = self.objects.files(id, resolver)?;
        // No symbol or line covers the last address, which stands in for an offset that has none.
        let address_of = |&offset| files.address_of_offset(offset).unwrap_or(u64::MAX);
        let addresses: Vec<u64> = offsets.iter().map(address_of).collect();
        // The files that `perf inject` makes of a JIT's code are named as those in its map are.
        if Frame::resolved(None, Some(&self.objects.get(id).path)).object().is_none() {
            return Ok(by_symbols(&files.symbols().keeping_mangled(self.keep_mangled), &addresses));
        }
        let lookup = files.look_up(&addresses, self.keep_mangled);
        Ok((lookup.code, lookup.shortfall))
    }

    fn in_kernel(
        &self,
        addresses: &[u64],
        is_module: bool,
        resolver: &dyn Resolver,
    ) -> Result<Found, Unresolved> {
        let slot = if is_module { &self.kernel_with_modules } else { &self.kernel };
        let kernel = slot.get_or_init(|| {
            let build_id = self.objects.build_ids.get(KERNEL).map(Vec::as_slice);
            let symbols = resolver.kernel_symbols(Binary { path: KERNEL, build_id }, is_module)?;
            let anchor = self.objects.kernel_anchor.as_ref();
            let shift =
                anchor.and_then(|(name, at)| Some(symbols.address_of(name)?.wrapping_sub(*at)));
            Ok(Kernel { symbols, shift: shift.unwrap_or(0) })
        });
        let Kernel { symbols, shift } = kernel.as_ref().map_err(|reason| *reason)?;
        // After another boot the kernel has moved as a whole, but each module on its own.
        if is_module && *shift != 0 {
            return Ok((vec![Code::Unknown; addresses.len()], None));
        }
        let shifted: Vec<u64> = addresses.iter().map(|it| it.wrapping_add(*shift)).collect();
        Ok(by_symbols(symbols, &shifted))
    }
}

fn by_symbols(symbols: &SymbolMap, addresses: &[u64]) -> Found {
    (symbols.at_addresses(addresses).into_iter().map(Code::of_symbol).collect(), None)
}

/// Tells the user why objects have no names, once for each kind of object.
#[derive(Default)]
struct Warnings {
    has_told_of_jit: bool,
    has_told_of_kernel: bool,
}

impl Warnings {
    fn add(&mut self, object: &Object, reason: Unresolved, context: &mut Context) {
        let path = object.file_path();
        match object.kind {
            // The likes of `[vdso]` and `//anon` are no files, which the user could bring.
            Kind::File(_) if path.starts_with('/') && !path.starts_with("//") => {
                context.note_unresolved(reason, path);
            }
            Kind::Jit(_) if !self.has_told_of_jit => {
                self.has_told_of_jit = true;
                context.warn(format!(
                    "no function names for code that was compiled as it ran: there is no {path}; \
                     have the runtime write it, as `node --perf-basic-prof` does"
                ));
            }
            Kind::Kernel | Kind::KernelModule if !self.has_told_of_kernel => {
                self.has_told_of_kernel = true;
                let cause = if reason == Unresolved::OtherBuild {
                    "it is not the one that runs here; read it where it was recorded, or unpack \
                     what `perf archive` makes there"
                } else {
                    "/proc/kallsyms shows this user no addresses; read it as root"
                };
                context.warn(format!("no function names for the kernel: {cause}"));
            }
            _ => {}
        }
    }
}
