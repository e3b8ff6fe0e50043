//! An executable or library, with its debug files.

use std::sync::Arc;

use super::debug_info;
use super::elf::{ElfFile, Segment};
use super::source_frame::{Code, SourceFrame};
use super::symbol_map::SymbolMap;

/// Why the code of a binary has no names, or no lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unresolved {
    /// No file was found, or none that may be read.
    Missing,
    /// The file that is there now has another build id, so its symbols would be wrong.
    OtherBuild,
    /// The file is cut off, or its headers are damaged.
    Damaged,
    /// The binary names a separate debug file, and no file that fits was found.
    NoDebugFile,
    /// Some of its debug information cannot be read.
    DamagedDebugInfo,
}

/// The files that describe one build of an executable or library.
#[derive(Debug)]
pub struct BinaryFiles {
    /// The binary or, if that is gone, its debug file.
    pub binary: ElfFile,
    /// The separate file that has what was stripped from the binary.
    pub debug_file: Option<ElfFile>,
    /// The file that [`ElfFile::shared_debug_link`] names.
    pub shared_debug_file: Option<ElfFile>,
    /// Whether a debug file that the user would expect to be used was not found.
    pub misses_debug_file: bool,
}

/// The code at some addresses.
pub(crate) struct Lookup {
    /// In the order of the addresses.
    pub(crate) code: Vec<Code>,
    /// Why some of it has no lines, if the user should hear of that.
    pub(crate) shortfall: Option<Unresolved>,
}

impl BinaryFiles {
    /// A binary with no separate debug files.
    pub fn new(binary: ElfFile) -> Self {
        Self { binary, debug_file: None, shared_debug_file: None, misses_debug_file: false }
    }

    /// The file that has the debug information, if any has.
    pub fn with_debug_info(&self) -> Option<&ElfFile> {
        self.all().find(|file| file.has_debug_info())
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &ElfFile> {
        std::iter::once(&self.binary).chain(&self.debug_file)
    }

    /// The names of its functions.
    pub fn symbols(&self) -> SymbolMap {
        self.binary.symbols(self.debug_file.as_ref())
    }

    /// The address of an offset in the binary's file, which is what perf records.
    pub(crate) fn address_of_offset(&self, offset: u64) -> Option<u64> {
        let holds = |it: &&Segment| offset >= it.offset && offset - it.offset < it.size;
        let segment = self.binary.segments.iter().find(holds)?;
        segment.address.checked_add(offset - segment.offset)
    }

    /// The binary's lowest address, from which samply counts.
    pub(crate) fn base_address(&self) -> u64 {
        self.binary.segments.first().map_or(0, |segment| segment.address)
    }

    /// The code at each of some addresses, which is found quickest if they are sorted.
    pub(crate) fn look_up(&self, addresses: &[u64], keep_mangled: bool) -> Lookup {
        let symbols = || self.symbols().keeping_mangled(keep_mangled).at_addresses(addresses);
        let Some(file) = self.with_debug_info() else {
            let code = symbols().into_iter().map(Code::of_symbol).collect();
            let shortfall = self.misses_debug_file.then_some(Unresolved::NoDebugFile);
            return Lookup { code, shortfall };
        };
        let shared = self.shared_debug_file.as_ref();
        let (found, symbols) =
            rayon::join(|| debug_info::look_up(file, shared, addresses, keep_mangled), symbols);
        let shortfall = found.iter().any(Option::is_none).then_some(Unresolved::DamagedDebugInfo);
        let both = symbols.into_iter().zip(found);
        let code = both.map(|(symbol, found)| join(symbol, found.unwrap_or_default())).collect();
        Lookup { code, shortfall }
    }
}

/// Puts together what the symbols and the debug information say of one address.
fn join(symbol: Option<Arc<str>>, mut frames: Vec<SourceFrame>) -> Code {
    let Some(outermost) = frames.first_mut() else { return Code::of_symbol(symbol) };
    let name = &mut outermost.function.name;
    // The symbol has the name that callers know: `malloc` rather than `__GI___libc_malloc`. But a
    // compiler's copy of a C function, such as `parse.constprop.0`, is still that function.
    if let Some(symbol) = symbol
        && !symbol.strip_prefix(&**name).is_some_and(|ending| ending.starts_with('.'))
    {
        *name = symbol;
    }
    if name.is_empty() { Code::Unknown } else { Code::Source(frames) }
}
