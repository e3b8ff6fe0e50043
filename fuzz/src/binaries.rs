//! Gives the reader of `perf.data` a binary, so that stacks are unwound and addresses looked up.

use std::io::{self, Read};

use pconv_parse::resolver::{
    Binary, BinaryFiles, ElfFile, FileBytes, Resolver, SymbolMap, Unresolved,
};

/// A small program with debug information, and a recording of it with DWARF stacks. While one of
/// the two is fuzzed, the other stays whole.
pub(super) const PROGRAM: &[u8] = include_bytes!("../../fixtures/perf-data/abacus");
pub(super) const RECORDING: &[u8] = include_bytes!("../../fixtures/perf-data/arm64-dwarf.data");

/// A machine on which every binary has these bytes.
#[derive(Debug)]
pub(super) struct OneBinary(pub(super) FileBytes);

impl Resolver for OneBinary {
    fn file_beside(&self, _: &str) -> Option<Vec<u8>> {
        None
    }

    fn mapped_input(&self) -> Option<FileBytes> {
        None
    }

    fn binary(&self, _: Binary<'_>) -> Result<BinaryFiles, Unresolved> {
        ElfFile::open(self.0.clone()).map(BinaryFiles::new).ok_or(Unresolved::Damaged)
    }

    fn kernel_symbols(&self, _: Binary<'_>, _: bool) -> Result<SymbolMap, Unresolved> {
        Err(Unresolved::Missing)
    }

    fn jit_symbols(&self, _: i32) -> Option<SymbolMap> {
        None
    }

    fn perf_script(&self, _: &mut dyn Read) -> io::Result<Box<dyn Read + Send>> {
        Err(io::ErrorKind::NotFound.into())
    }
}
