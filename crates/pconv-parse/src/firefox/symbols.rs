//! Names the addresses of native code, from the libraries and from samply's symbol file.

use std::collections::BTreeMap;

use foldhash::HashMap;
use pconv_model::{LocationId, SymbolTable};
use pconv_schemas::frame::Frame;
use rayon::prelude::*;
use serde::Deserialize;

use super::file::Library;
use crate::native::unnamed_in;
use crate::resolver::source_frame::Code;
use crate::resolver::{Binary, Resolver, Unresolved, from_hex};
use crate::{Context, frames};

/// What `samply record --unstable-presymbolicate` writes beside the profile.
#[derive(Default, Deserialize)]
struct SymbolFile {
    string_table: Vec<String>,
    data: Vec<LibrarySymbols>,
}

#[derive(Deserialize)]
struct LibrarySymbols {
    debug_id: String,
    symbol_table: Vec<Symbol>,
    /// Each address of the profile, with its row in `symbol_table`.
    known_addresses: Vec<(u64, usize)>,
}

#[derive(Deserialize)]
struct Symbol {
    symbol: usize,
    /// The inlined frames, innermost first, of just one of the symbol's addresses. So only the file
    /// of the last holds for them all.
    frames: Option<Vec<InlinedFrame>>,
}

#[derive(Deserialize)]
struct InlinedFrame {
    file: Option<usize>,
}

impl SymbolFile {
    fn read(context: &mut Context) -> Self {
        let Some(bytes) = context.file_beside("syms.json") else { return Self::default() };
        let mut file: Self = serde_json::from_slice(&bytes).unwrap_or_else(|error| {
            context.warn(format!("the .syms.json beside it is damaged and is not used: {error}"));
            Self::default()
        });
        for library in &mut file.data {
            library.debug_id = breakpad_id(&library.debug_id);
            library.known_addresses.sort_unstable();
        }
        file.data.sort_by(|a, b| a.debug_id.cmp(&b.debug_id));
        file
    }

    fn frame(&self, library: &Library, address: u64) -> Option<Frame<'_>> {
        let found = self.data.binary_search_by(|it| it.debug_id.cmp(&library.breakpad_id)).ok()?;
        let symbols = &self.data[found];
        let found = symbols.known_addresses.binary_search_by_key(&address, |known| known.0).ok()?;
        let symbol = symbols.symbol_table.get(symbols.known_addresses[found].1)?;
        let text = |index: usize| self.string_table.get(index).map(String::as_str);
        let frame = Frame::of_symbol(text(symbol.symbol)?);
        let outermost = symbol.frames.as_deref().and_then(<[_]>::last);
        Some(Frame { file: outermost.and_then(|it| text(it.file?)).or(frame.file), ..frame })
    }
}

/// The form that the profile has, from a UUID that is followed by its age unless that is 0.
fn breakpad_id(debug_id: &str) -> String {
    format!("{:0<33}", debug_id.replace('-', "").to_ascii_uppercase())
}

/// A library's path and build id.
type Build = (String, Option<String>);

fn build_of(library: &Library) -> Build {
    (library.object().to_owned(), library.code_id.clone())
}

/// What the files of one library say.
#[derive(Default)]
struct Found {
    code: HashMap<u64, Code>,
    /// Why its code lacks names or lines.
    shortfall: Option<Unresolved>,
}

#[derive(Default)]
pub(super) struct Symbols {
    /// Read when the first address needs it.
    file: Option<SymbolFile>,
    libraries: HashMap<Build, Found>,
}

impl Symbols {
    /// Looks addresses up in their libraries, which is far quicker for many at once.
    pub(super) fn look_up<'a>(
        &mut self,
        addresses: impl Iterator<Item = (&'a Library, u64)>,
        context: &Context,
    ) {
        let Some(resolver) = context.resolver.as_deref() else { return };
        let mut wanted: BTreeMap<Build, Vec<u64>> = BTreeMap::new();
        for (library, address) in addresses {
            let build = build_of(library);
            if !self.libraries.get(&build).is_some_and(|it| it.code.contains_key(&address)) {
                wanted.entry(build).or_default().push(address);
            }
        }
        let keep_mangled = context.options.keep_mangled;
        let found: Vec<(Build, Found)> = (wanted.into_par_iter())
            .map(|(build, addresses)| {
                let found = find(&build, addresses, resolver, keep_mangled);
                (build, found)
            })
            .collect();
        for (build, found) in found {
            let known = self.libraries.entry(build).or_default();
            known.code.extend(found.code);
            known.shortfall = known.shortfall.or(found.shortfall);
        }
    }

    /// The frames at an address that has been looked up, outermost first.
    pub(super) fn intern(
        &mut self,
        library: &Library,
        address: u64,
        table: &mut SymbolTable,
        context: &mut Context,
    ) -> Vec<LocationId> {
        let (path, options) = (library.object(), context.options);
        let object = Some(path);
        let found = self.libraries.get(&build_of(library));
        let code = found.and_then(|found| found.code.get(&address));
        let file = self.file.get_or_insert_with(|| SymbolFile::read(context));
        // The symbol file has no lines or inlined functions, so the library itself goes first, if
        // a build id shows that it is the one that was recorded.
        let has_source = matches!(code, Some(Code::Source(_))) && library.code_id.is_some();
        if !has_source && let Some(frame) = file.frame(library, address) {
            return vec![frames::intern(Frame { object, ..frame }, table, options)];
        }
        if let Some(reason) = found.and_then(|found| found.shortfall) {
            context.note_unresolved(reason, path);
        }
        let name = match code {
            Some(Code::Source(source)) => {
                let intern = |frame| frames::intern_source(frame, path, table, options);
                return source.iter().map(intern).collect();
            }
            Some(Code::Symbol(name)) => name.to_string(),
            Some(Code::Unknown) | None => unnamed_in(object),
        };
        vec![frames::intern(Frame { object, ..Frame::of_symbol(&name) }, table, options)]
    }
}

/// Looks up addresses that count from the start of a library.
fn find(
    (path, code_id): &Build,
    mut addresses: Vec<u64>,
    resolver: &dyn Resolver,
    keep_mangled: bool,
) -> Found {
    let build_id = code_id.as_deref().and_then(from_hex);
    let files = match resolver.binary(Binary { path, build_id: build_id.as_deref() }) {
        Ok(files) => files,
        Err(reason) => return Found { code: HashMap::default(), shortfall: Some(reason) },
    };
    addresses.sort_unstable();
    addresses.dedup();
    let base = files.base_address();
    let in_file: Vec<u64> = addresses.iter().map(|it| it.saturating_add(base)).collect();
    let lookup = files.look_up(&in_file, keep_mangled);
    Found { code: addresses.into_iter().zip(lookup.code).collect(), shortfall: lookup.shortfall }
}
