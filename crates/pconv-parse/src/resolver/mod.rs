//! What a reader needs from outside its input, such as the names of a recording's addresses.
//!
//! Readers open no files. Their caller passes in a [`Resolver`], which finds the files and opens them
//! with the types of this module. [`BinaryFiles`] is an executable or library with its debug files:
//! it says which functions and lines are at an address, and how to find a frame's caller. A
//! [`SymbolMap`] has names alone, which is all that the kernel and JIT compilers give.

mod binary_files;
pub(crate) mod call_frames;
mod debug_info;
mod declarations;
mod elf;
mod listings;
pub(crate) mod ranges;
mod sections;
pub(crate) mod source_frame;
mod symbol_map;

use std::fmt::Debug;
use std::io::{self, Read};

pub use self::binary_files::{BinaryFiles, Unresolved};
pub use self::elf::ElfFile;
pub use self::sections::FileBytes;
pub use self::symbol_map::SymbolMap;

/// An executable or library, as a recording names it.
#[derive(Clone, Copy, Debug)]
pub struct Binary<'a> {
    /// Where it was on the machine that recorded it.
    pub path: &'a str,
    /// The hash that the linker gave this build of it.
    pub build_id: Option<&'a [u8]>,
}

/// The machine around an input.
pub trait Resolver: Debug + Send + Sync {
    /// The content of the file that has the input's name with another extension.
    fn file_beside(&self, extension: &str) -> Option<Vec<u8>>;

    /// The input itself, if it is a file that can be mapped into memory.
    fn mapped_input(&self) -> Option<FileBytes>;

    /// The files of an executable or library.
    fn binary(&self, binary: Binary<'_>) -> Result<BinaryFiles, Unresolved>;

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
