//! C and C++: by the well-known names of objects, source files and functions.

use super::known::{
    C_FUNCTIONS, CPP_LIBRARIES, GLIBC_FOLDERS, INTERPRETERS, LIBSTDCXX_FILES, STD_TEMPLATES,
    SYSTEM_OBJECTS,
};
use super::package::PackageRef;
use super::paths::{base_name, extension, path_parts, stem, without_version};
use super::stand_ins::UNNAMED;

/// How collapsed stacks end a frame that ran in the kernel. Readers keep it as the context.
pub const KERNEL_MARK: &str = "_[k]";

pub(super) const KERNEL: PackageRef<'static> = PackageRef::runtime("kernel");

/// The package of an object that belongs to the system or to an interpreter, wherever it lies.
pub(super) fn of_system_object(object: &str) -> Option<PackageRef<'_>> {
    let name = object_name(object);
    let lower = name.to_ascii_lowercase();
    let unnumbered = lower.trim_end_matches(|c: char| c.is_ascii_digit());
    if matches!(unnumbered, "python" | "libpython") {
        return Some(PackageRef::runtime("python"));
    }
    if lower.starts_with("ld-") {
        return Some(PackageRef::runtime("ld"));
    }
    let is_known = SYSTEM_OBJECTS.contains(&lower)
        || SYSTEM_OBJECTS.contains(unnumbered)
        || INTERPRETERS.contains(unnumbered)
        || ["libsystem_", "libnss_", "vgpreload_"].iter().any(|prefix| lower.starts_with(prefix));
    is_known.then_some(PackageRef::runtime(name))
}

/// The package of a shared library that is named without its folder, as DTrace names them.
pub(super) fn of_bare_object(object: &str) -> Option<PackageRef<'_>> {
    let is_bare = object == base_name(object) && is_shared_library(object);
    is_bare.then(|| PackageRef::library(object_name(object)))
}

/// `libssl` of `/usr/lib/libssl.so.3`, and `libc` of `libc-2.28.so`.
pub(super) fn object_name(object: &str) -> &str {
    without_build_id(stem(without_version(base_name(object))))
}

/// `shop` of Cargo's `shop-0123456789abcdef`, and `perf` of `perf-4021`, in whose map a JIT compiler
/// lists the code of process 4021. Such ids differ from one build or run to the next.
pub(super) fn without_build_id(stem: &str) -> &str {
    let is_process_ids = |ids: &str| ids.bytes().all(|it| it.is_ascii_digit() || it == b'-');
    let is_hash = |id: &str| id.len() == 16 && id.bytes().all(|it| it.is_ascii_hexdigit());
    match (stem.split_once('-'), stem.rsplit_once('-')) {
        (Some((name @ ("perf" | "jit" | "jitted"), ids)), _) if is_process_ids(ids) => name,
        (_, Some((name, id))) if is_hash(id) => name,
        _ => stem,
    }
}

pub(super) fn is_kernel(object: &str) -> bool {
    const PREFIXES: [&str; 7] =
        ["[kernel", "[guest.kernel", "[vdso", "[vsyscall", "vmlinux", "ntoskrnl", "mach_kernel"];
    let file_name = base_name(object).to_ascii_lowercase();
    PREFIXES.iter().any(|prefix| file_name.starts_with(prefix))
        || matches!(&*file_name, "kernel" | "unix" | "genunix")
        || file_name.split('.').skip(1).any(|ending| matches!(ending, "ko" | "sys"))
}

/// Also with a version after the ending, as in `libc.so.6`.
pub(super) fn is_shared_library(path: &str) -> bool {
    let is_ending =
        |part: &str| ["so", "dylib", "dll", "pyd"].iter().any(|it| part.eq_ignore_ascii_case(it));
    base_name(path).split('.').skip(1).any(is_ending)
}

pub(super) fn is_header(file: &str) -> bool {
    matches!(extension(file), "h" | "hh" | "hpp" | "hxx" | "tcc" | "ipp" | "inl")
}

/// The package of a path below a folder of libraries, such as `zlib-1.3/inflate.c` or
/// `include/boost/any.hpp`.
pub(super) fn of_library_source(path: &str) -> Option<PackageRef<'_>> {
    let below_include = path_parts(path).skip_while(|&folder| folder != "include").nth(1);
    let first = below_include.or_else(|| path_parts(path).next())?;
    if matches!(first, "bits" | "sys") || first.contains("-linux-") {
        return Some(PackageRef::runtime("libc"));
    }
    Some(PackageRef::library(stem(without_version(first)).trim_end_matches("-src")))
}

/// Debian builds glibc with paths such as `./elf/./elf/rtld.c`, which `--normalize` makes
/// `elf/elf/rtld.c`.
pub(super) fn is_in_debian_glibc(file: &str) -> bool {
    let mut folders = path_parts(file);
    let Some(first) = folders.next().filter(|folder| GLIBC_FOLDERS.contains(folder)) else {
        return false;
    };
    let has_dots = file.starts_with("./") && (file.contains("/./") || file.contains("/../"));
    has_dots || (file.starts_with(first) && folders.next() == Some(first))
}

/// The package of a source file that is named without its folder, as massif and DHAT name them.
pub(super) fn of_bare_source(file: &str) -> Option<PackageRef<'static>> {
    const OF_GLIBC: [&str; 6] =
        ["dl-", "rtld", "libc-start.", "libc_start_", "allocatestack.", "iofopen."];
    if file != base_name(file) {
        None
    } else if file.starts_with("stl_") && file.ends_with(".h") || LIBSTDCXX_FILES.contains(file) {
        Some(PackageRef::runtime("libstdc++"))
    } else {
        OF_GLIBC.iter().any(|it| file.starts_with(it)).then_some(PackageRef::runtime("libc"))
    }
}

/// The outermost namespace or class of a C++ name, past any return type.
pub(super) fn namespace(name: &str) -> Option<&str> {
    let mut depth = 0_usize;
    let mut start = 0;
    for (at, c) in name.char_indices() {
        match c {
            '<' => depth += 1,
            '>' => depth = depth.saturating_sub(1),
            '(' if depth == 0 => break,
            ' ' if depth == 0 && name[..at].ends_with("operator") => break,
            ' ' if depth == 0 => start = at + 1,
            _ => {}
        }
    }
    let name = &name[start..];
    let end = name.find(|c: char| !(c.is_alphanumeric() || c == '_'))?;
    (end > 0 && name[end..].starts_with("::")).then(|| &name[..end])
}

/// The package of a function that is a library's whichever object it was linked into.
pub(super) fn of_linked_name(name: &str) -> Option<PackageRef<'_>> {
    if name.starts_with("operator new") || name.starts_with("operator delete") {
        return Some(PackageRef::runtime("libstdc++"));
    }
    // `--normalize` writes an address as `(unnamed)`, and numbers all but the first.
    if name.ends_with("@plt") || name.starts_with("0x") || name.starts_with(UNNAMED) {
        return Some(PackageRef::BUILT_IN);
    }
    const OF_LIBC: [&str; 12] = [
        "__libc_",
        "__GI_",
        "_IO_",
        "_int_",
        "_dl_",
        "__mem",
        "__str",
        "__pthread_",
        "pthread_",
        "__clone",
        "__vfprintf",
        "__printf",
    ];
    if matches!(name, "_start" | "(below main)") || OF_LIBC.iter().any(|it| name.starts_with(it)) {
        return Some(PackageRef::runtime("libc"));
    }
    if is_inlined_from_libstdcxx(name) {
        return Some(PackageRef::runtime("libstdc++"));
    }
    match namespace(name)? {
        "std" | "__gnu_cxx" | "__cxxabiv1" => Some(PackageRef::runtime("libstdc++")),
        "v8" | "node" => Some(PackageRef::runtime("node")),
        library if CPP_LIBRARIES.contains(library) => Some(PackageRef::library(library)),
        _ => None,
    }
}

/// perf names an inlined function without its namespace. The standard library's are known by names
/// that C++ reserves for it, and by those of its common templates.
fn is_inlined_from_libstdcxx(name: &str) -> bool {
    let bare = name.split(['<', '(']).next().unwrap_or(name);
    let is_template = name[bare.len()..].starts_with('<');
    !bare.contains([':', ' '])
        && (bare.starts_with("_M_")
            || bare.starts_with("_S_")
            || (is_template && (bare.starts_with('_') || STD_TEMPLATES.contains(bare))))
}

/// The package of a function of which only a well-known name is recorded.
pub(super) fn of_bare_name(name: &str) -> Option<PackageRef<'_>> {
    let name = name.split('@').next().unwrap_or(name);
    let of_python = name.trim_start_matches('_').strip_prefix("Py");
    if of_python.is_some_and(|rest| rest.contains('_')) || name.starts_with("pymain_") {
        return Some(PackageRef::runtime("python"));
    }
    C_FUNCTIONS.contains(name).then_some(PackageRef::runtime("libc"))
}
