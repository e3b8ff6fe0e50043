//! What a reader needs from outside its input, such as the names of a recording's addresses.
//!
//! Readers open no files. Their caller passes in a [`Resolver`], which finds the files and turns them
//! into [`SymbolMap`]s with the types of this module.

mod elf;
mod listings;
pub(crate) mod ranges;
mod symbol_map;

use std::fmt::Debug;
use std::io::{self, Read};

pub use self::elf::ElfFile;
pub use self::symbol_map::SymbolMap;

/// An executable or library, as a recording names it.
#[derive(Clone, Copy, Debug)]
pub struct Binary<'a> {
    /// Where it was on the machine that recorded it.
    pub path: &'a str,
    /// The hash that the linker gave this build of it.
    pub build_id: Option<&'a [u8]>,
}

/// Why a binary has no symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unresolved {
    /// No file was found, or none that may be read.
    Missing,
    /// The file that is there now has another build id, so its symbols would be wrong.
    OtherBuild,
}

/// The machine around an input.
pub trait Resolver: Debug + Send + Sync {
    /// The content of the file that has the input's name with another extension.
    fn file_beside(&self, extension: &str) -> Option<Vec<u8>>;

    /// The symbols of an executable or library.
    fn symbols(&self, binary: Binary<'_>) -> Result<SymbolMap, Unresolved>;

    /// The symbols of a Linux kernel. Unless they are `for_modules`, those of any boot will do.
    fn kernel_symbols(
        &self,
        kernel: Binary<'_>,
        for_modules: bool,
    ) -> Result<SymbolMap, Unresolved>;

    /// The names that a process gave to the code that it compiled as it ran.
    fn jit_symbols(&self, pid: i32) -> Option<SymbolMap>;

    /// What `perf script` prints for the input, whose bytes are `recording`.
    ///
    /// The error is [`NotFound`](io::ErrorKind::NotFound) where there is no perf.
    fn perf_script(&self, recording: &mut dyn Read) -> io::Result<Box<dyn Read + Send>>;
}

/// The bytes of a build id that is written in hexadecimal.
pub fn from_hex(text: &str) -> Option<Vec<u8>> {
    let byte_at = |at: usize| u8::from_str_radix(text.get(at..at + 2)?, 16).ok();
    (0..text.len()).step_by(2).map(byte_at).collect()
}
