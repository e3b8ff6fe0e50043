//! Finds the files that a recording refers to: binaries, debug files and lists of symbols.
//!
//! The paths come from the input, so only regular files are opened, and only symbols and debug
//! information are taken from them. Nothing is ever fetched from the network.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use pconv_parse::resolver::{
    Binary, BinaryFiles, ElfFile, FileBytes, Resolver, SymbolMap, Unresolved,
};

use super::perf_script;
use super::source_paths::local_path;
use crate::session::Session;

const DEBUG_FOLDER: &str = "/usr/lib/debug";
/// Distributions strip every binary in these folders, and few users install the debug files. So a
/// missing debug file is reported only for a binary that is elsewhere.
const SYSTEM_FOLDERS: [&str; 5] = ["/usr/", "/lib", "/bin/", "/sbin/", "/nix/store/"];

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

    /// Maps a file into memory, so that only the parts that are looked at are ever read. That
    /// saves a quarter of the processor time on 48 MB of DWARF stacks from a 27 MB binary.
    #[allow(unsafe_code)]
    fn map(&self, path: &Path) -> Option<FileBytes> {
        let file = self.open(path)?;
        // SAFETY: The bytes would change, or be gone, if another process wrote into the file while
        // it is being read. Linkers, package managers and perf put a new file in its place instead,
        // which leaves the mapping as it is.
        let mapped = unsafe { memmap2::Mmap::map(&file) };
        if let Ok(mapped) = mapped {
            return Some(FileBytes::new(mapped));
        }
        // Some shared folders cannot be mapped. Nor can the files in /proc, which may have no end
        // and give their size as 0.
        let size = file.metadata().ok()?.len();
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size.try_into().ok()?).ok()?;
        file.take(size).read_to_end(&mut bytes).ok()?;
        Some(FileBytes::new(bytes))
    }

    fn open_elf(&self, path: &Path) -> Option<ElfFile> {
        ElfFile::open(self.map(path)?)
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

    /// The binary itself, at the first of its paths that has the recorded build.
    fn find_binary(&self, binary: Binary<'_>) -> Result<ElfFile, Unresolved> {
        let mut reason = Unresolved::Missing;
        for bytes in self.binary_paths(binary).iter().filter_map(|path| self.map(path)) {
            let is_elf = bytes.starts_with(b"\x7fELF");
            match ElfFile::open(bytes) {
                Some(file) if is_build(file.build_id.as_deref(), binary.build_id) => {
                    return Ok(file);
                }
                Some(_) => reason = Unresolved::OtherBuild,
                None if is_elf => reason = Unresolved::Damaged,
                None => {}
            }
        }
        Err(reason)
    }

    /// The separate file that has the most of what `stripped` lacks, and its path.
    fn find_debug_file(
        &self,
        binary: Binary<'_>,
        stripped: Option<&ElfFile>,
    ) -> Option<(ElfFile, PathBuf)> {
        let build_id = binary.build_id.or(stripped.and_then(|file| file.build_id.as_deref()));
        let link = stripped.and_then(|file| file.debug_link.as_ref());
        let fits = |file: &ElfFile| match (build_id, link) {
            (None, Some((_, checksum))) => file.checksum() == *checksum,
            _ => is_build(file.build_id.as_deref(), build_id),
        };
        let needs_symbols = !stripped.is_some_and(|file| file.has_all_symbols);
        let mut with_symbols = None;
        for path in self.debug_paths(Binary { build_id, ..binary }, link.map(|it| &*it.0)) {
            let Some(file) = self.open_elf(&path).filter(fits) else { continue };
            if file.has_debug_info() {
                return Some((file, path));
            }
            if needs_symbols && file.has_all_symbols {
                with_symbols.get_or_insert((file, path));
            }
        }
        with_symbols
    }

    /// The file that `dwz` made of what the debug information at `path` shares with that of others.
    fn find_shared_debug_file(&self, file: &ElfFile, path: &Path) -> Option<ElfFile> {
        let (link, build_id) = file.shared_debug_link.as_ref()?;
        let linked = local_path(link)?;
        let paths = [
            path.canonicalize().ok()?.parent()?.join(linked),
            Path::new(DEBUG_FOLDER).join(by_build_id(build_id)?).with_extension("debug"),
        ];
        let mut files = paths.iter().filter_map(|path| self.open_elf(path));
        files.find(|file| file.build_id.as_ref() == Some(build_id))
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
        // A debug file that came with a recording from another machine.
        let name = link.and_then(|link| Path::new(link).file_name());
        paths.extend(self.input.as_ref().zip(name).map(|(input, name)| input.with_file_name(name)));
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

    fn mapped_input(&self) -> Option<FileBytes> {
        self.map(self.input.as_ref()?)
    }

    fn binary(&self, binary: Binary<'_>) -> Result<BinaryFiles, Unresolved> {
        let found = self.find_binary(binary);
        let is_whole = found.as_ref().is_ok_and(|file| file.has_debug_info());
        let separate =
            if is_whole { None } else { self.find_debug_file(binary, found.as_ref().ok()) };
        let (debug_file, debug_path) = separate.unzip();
        let mut files = match (found, debug_file) {
            (Ok(file), debug_file) => BinaryFiles { debug_file, ..BinaryFiles::new(file) },
            (Err(_), Some(debug_file)) => BinaryFiles::new(debug_file),
            (Err(reason), None) => return Err(reason),
        };
        files.misses_debug_file = debug_path.is_none()
            && files.binary.debug_link.is_some()
            && !SYSTEM_FOLDERS.iter().any(|folder| binary.path.starts_with(folder));
        if let Some(file) = files.with_debug_info()
            && let Some(path) = debug_path.as_deref().or(local_path(binary.path))
        {
            files.shared_debug_file = self.find_shared_debug_file(file, path);
        }
        Ok(files)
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
        // recordings. So perf's cached copy is tried first, except for modules: the copy may be
        // from an earlier boot, and modules are loaded at other addresses each time.
        let listings = if for_modules { [running, cached] } else { [cached, running] };
        for text in listings.iter().flatten().filter_map(|path| self.read(path)) {
            let symbols = SymbolMap::of_kallsyms(&text);
            if !symbols.is_empty() {
                return Ok(symbols);
            }
        }
        let reason = if is_running { Unresolved::Missing } else { Unresolved::OtherBuild };
        self.binary(kernel).map(|files| files.symbols()).map_err(|_| reason)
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
    local_path(recorded).is_some_and(Path::is_absolute)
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
