//! Finds the files that a recording refers to: binaries, debug files and lists of symbols.
//!
//! The paths come from the input, so only regular files are opened, and only symbols are taken from
//! them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use pconv_parse::resolver::{Binary, ElfFile, Resolver, SymbolMap, Unresolved};

use super::perf_script;
use crate::session::Session;

const DEBUG_FOLDER: &str = "/usr/lib/debug";

#[derive(Debug)]
pub(super) struct FileResolver {
    /// `None` for standard input and for bytes in memory.
    input: Option<PathBuf>,
    /// Where `perf record` and `perf archive` keep copies of binaries.
    build_id_cache: Option<PathBuf>,
    /// It is told of each file that is opened, so that no output replaces one.
    session: Session,
}

impl FileResolver {
    pub(super) fn new(input: Option<&Path>, session: Session) -> Self {
        let named = std::env::var_os("PERF_BUILDID_DIR").map(PathBuf::from);
        let build_id_cache = named.or_else(|| Some(std::env::home_dir()?.join(".debug")));
        Self { input: input.map(Path::to_owned), build_id_cache, session }
    }

    fn open(&self, path: &Path) -> Option<File> {
        if !path.is_file() {
            return None;
        }
        self.session.opener.opened.add(path);
        File::open(path).ok()
    }

    fn open_elf(&self, path: &Path) -> Option<ElfFile<File>> {
        ElfFile::open(self.open(path)?)
    }

    fn read(&self, path: &Path) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open(path)?.read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    /// A build's entry in the cache: a folder or, from an old perf, the binary itself.
    fn cached(&self, build_id: Option<&[u8]>) -> Option<PathBuf> {
        Some(self.build_id_cache.as_ref()?.join(by_build_id(build_id?)?))
    }

    /// Where the binary itself may be.
    fn binary_paths(&self, binary: Binary<'_>) -> Vec<PathBuf> {
        let path = Path::new(binary.path);
        let mut paths = Vec::new();
        if is_local_and_absolute(binary.path) {
            paths.push(path.to_owned());
        }
        if let Some(cached) = self.cached(binary.build_id) {
            paths.extend([cached.join("elf"), cached.join("vdso"), cached]);
        }
        // A recording from another machine often comes with its program. Only a build id can tell
        // that it is the right one.
        if let (Some(input), Some(name), Some(_)) = (&self.input, path.file_name(), binary.build_id)
        {
            paths.push(input.with_file_name(name));
        }
        paths
    }

    /// Where its debug file may be, by the conventions of GDB and the distributions.
    fn debug_paths(&self, binary: Binary<'_>, link: Option<&str>) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        if let Some(cached) = self.cached(binary.build_id) {
            paths.extend([cached.join("debug"), cached.join("elf")]);
        }
        if let Some(name) = binary.build_id.and_then(by_build_id) {
            paths.push(Path::new(DEBUG_FOLDER).join(name).with_extension("debug"));
        }
        let path = Path::new(binary.path);
        if !is_local_and_absolute(binary.path) {
            return paths;
        }
        let mirrored = PathBuf::from(format!("{DEBUG_FOLDER}{}", binary.path));
        if let Some(link) = link {
            paths.push(path.with_file_name(link));
            paths.push(path.with_file_name(".debug").join(link));
            paths.push(mirrored.with_file_name(link));
        }
        paths.push(path.with_added_extension("debug"));
        paths.extend([mirrored.with_added_extension("debug"), mirrored]);
        paths
    }
}

impl Resolver for FileResolver {
    fn file_beside(&self, extension: &str) -> Option<Vec<u8>> {
        let input = self.input.as_ref()?;
        // The input may have been compressed or unpacked since the two were written.
        let paths = [
            input.with_extension(extension),
            input.with_extension("").with_extension(extension),
            input.with_added_extension(extension),
        ];
        paths.iter().find_map(|path| self.read(path))
    }

    fn symbols(&self, binary: Binary<'_>) -> Result<SymbolMap, Unresolved> {
        let mut reason = Unresolved::Missing;
        let mut found = None;
        for file in self.binary_paths(binary).iter().filter_map(|path| self.open_elf(path)) {
            if is_build(file.build_id.as_deref(), binary.build_id) {
                found = Some(file);
                break;
            }
            reason = Unresolved::OtherBuild;
        }
        if let Some(file) = found.as_ref().filter(|file| file.has_all_symbols) {
            return Ok(file.symbols(None));
        }

        let build_id = binary.build_id.or(found.as_ref().and_then(|it| it.build_id.as_deref()));
        let link = found.as_ref().and_then(|file| file.debug_link.as_deref());
        let paths = self.debug_paths(Binary { build_id, ..binary }, link);
        let mut debug_files = paths.iter().filter_map(|path| self.open_elf(path));
        let debug_file =
            debug_files.find(|it| it.has_all_symbols && is_build(it.build_id.as_deref(), build_id));
        match (&found, &debug_file) {
            (Some(file), _) => Ok(file.symbols(debug_file.as_ref())),
            (None, Some(debug_file)) => Ok(debug_file.symbols(None)),
            (None, None) => Err(reason),
        }
    }

    fn kernel_symbols(
        &self,
        kernel: Binary<'_>,
        for_modules: bool,
    ) -> Result<SymbolMap, Unresolved> {
        // The running kernel's notes hold its build id.
        let is_running = match (kernel.build_id, self.read(Path::new("/sys/kernel/notes"))) {
            (Some(id @ [_, ..]), Some(notes)) => notes.windows(id.len()).any(|bytes| bytes == id),
            (Some(_), _) => false,
            (None, _) => true,
        };
        let running = is_running.then(|| PathBuf::from("/proc/kallsyms"));
        let cached = self.cached(kernel.build_id).map(|folder| folder.join("kallsyms"));
        // The kernel takes some 70 ms to list its symbols, which is longer than all the rest for most
        // recordings. But the copy is from the first recording ever, and modules move.
        let listings = if for_modules { [running, cached] } else { [cached, running] };
        for text in listings.iter().flatten().filter_map(|path| self.read(path)) {
            let symbols = SymbolMap::of_kallsyms(&text);
            if !symbols.is_empty() {
                return Ok(symbols);
            }
        }
        let reason = if is_running { Unresolved::Missing } else { Unresolved::OtherBuild };
        self.symbols(kernel).map_err(|_| reason)
    }

    fn jit_symbols(&self, pid: i32) -> Option<SymbolMap> {
        let name = format!("perf-{pid}.map");
        let beside = self.input.as_ref().and_then(|input| self.read(&input.with_file_name(&name)));
        let text = beside.or_else(|| self.read(&Path::new("/tmp").join(&name)))?;
        Some(SymbolMap::of_jit_map(&text))
    }

    fn perf_script(&self, recording: &mut dyn Read) -> io::Result<Box<dyn Read + Send>> {
        Ok(Box::new(perf_script::start(self.input.as_deref(), recording)?))
    }
}

fn is_local_and_absolute(recorded: &str) -> bool {
    super::source_paths::local_path(recorded).is_some_and(Path::is_absolute)
}

/// Whether a file may be the recorded build. perf keeps 20 bytes of an id, and pads a shorter one.
fn is_build(actual: Option<&[u8]>, recorded: Option<&[u8]>) -> bool {
    let padded = |id: &[u8]| -> [u8; 20] { std::array::from_fn(|at| *id.get(at).unwrap_or(&0)) };
    recorded.is_none() || actual.map(padded) == recorded.map(padded)
}

/// `.build-id/ab/cdef…`
fn by_build_id(build_id: &[u8]) -> Option<String> {
    let (first, rest) = build_id.split_first()?;
    let rest: String = rest.iter().map(|byte| format!("{byte:02x}")).collect();
    Some(format!(".build-id/{first:02x}/{rest}"))
}
