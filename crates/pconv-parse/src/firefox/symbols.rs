//! Names the addresses of native code, from samply's symbol file or else from the libraries.

use foldhash::HashMap;
use pconv_model::{LocationId, SymbolTable};
use pconv_schemas::frame::Frame;
use serde::Deserialize;

use super::file::Library;
use crate::native::unnamed_in;
use crate::resolver::{Binary, SymbolMap, from_hex};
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

#[derive(Default)]
pub(super) struct Symbols {
    /// Read when the first address needs it.
    file: Option<SymbolFile>,
    /// By path and build id.
    maps: HashMap<(String, Option<String>), Option<SymbolMap>>,
}

impl Symbols {
    pub(super) fn intern(
        &mut self,
        library: &Library,
        address: u64,
        table: &mut SymbolTable,
        context: &mut Context,
    ) -> LocationId {
        let object = Some(library.object());
        let file = self.file.get_or_insert_with(|| SymbolFile::read(context));
        if let Some(frame) = file.frame(library, address) {
            return frames::intern(Frame { object, ..frame }, table, context.options);
        }
        let map = self.maps.entry((library.path.clone(), library.code_id.clone()));
        let map = map.or_insert_with(|| {
            let build_id = library.code_id.as_deref().and_then(from_hex);
            context.symbols_of(Binary { path: library.object(), build_id: build_id.as_deref() })
        });
        let name = map.as_ref().and_then(|map| map.at_relative_address(address));
        let name = name.unwrap_or_else(|| unnamed_in(object).into());
        frames::intern(Frame { object, ..Frame::of_symbol(&name) }, table, context.options)
    }
}
