//! C and C++: by shared library, by the folder of the source file, and by well-known names.

use super::known::{
    C_FUNCTIONS, CPP_LIBRARIES, GLIBC_FOLDERS, INTERPRETERS, LIBSTDCXX_FILES, SYSTEM_OBJECTS,
};
use super::package::Home;
use super::paths::{after_folder, is_absolute, parts, stem, without_version};
use super::{python, scripts};
use crate::{base_name, folded_path, is_windows_path};

/// How collapsed stacks end a frame that ran in the kernel. Readers keep it as the context.
pub const KERNEL_MARK: &str = "_[k]";

pub(super) const KERNEL: Home<'static> =
    Home { name: "kernel", origin: super::Origin::Runtime, follows_caller: false };

/// The home of everything in an object. `None` for a program's executable or its own libraries.
pub(super) fn of_object(object: &str) -> Option<Home<'_>> {
    let file_name = base_name(object);
    if is_kernel(&file_name.to_ascii_lowercase()) {
        return Some(KERNEL);
    }
    if let Some(home) = python::installed(object).or_else(|| scripts::installed(object)) {
        return Some(home);
    }
    let name = object_name(object);
    let lower = name.to_ascii_lowercase();
    let unnumbered = lower.trim_end_matches(|c: char| c.is_ascii_digit());
    if matches!(unnumbered, "python" | "libpython") {
        return Some(Home::runtime("python"));
    }
    if SYSTEM_OBJECTS.contains(&lower)
        || SYSTEM_OBJECTS.contains(unnumbered)
        || INTERPRETERS.contains(unnumbered)
        || ["ld-", "libsystem_", "libnss_", "vgpreload_"]
            .iter()
            .any(|prefix| lower.starts_with(prefix))
    {
        return Some(Home::runtime(if lower.starts_with("ld-") { "ld" } else { name }));
    }
    if is_in_windows_folder(object) || object.starts_with("/System/") {
        return Some(Home::runtime(name));
    }
    let is_elsewhere = !object.contains(['/', '\\']) || is_installed(object);
    (is_shared_library(file_name) && is_elsewhere).then_some(Home::library(name))
}

/// Whether a path is in `C:\Windows`, which the kernel calls `\SystemRoot` or names by its device.
fn is_in_windows_folder(path: &str) -> bool {
    let folded = folded_path(path);
    let places = [":/windows/", "/windows/system32/", "/windows/syswow64/", "/systemroot/"];
    is_windows_path(path) && places.iter().any(|place| folded.contains(place))
}

/// `libssl` of `/usr/lib/libssl.so.3`, and `libc` of `libc-2.28.so`.
pub(super) fn object_name(object: &str) -> &str {
    stem(without_version(base_name(object)))
}

fn is_kernel(file_name: &str) -> bool {
    const PREFIXES: [&str; 7] =
        ["[kernel", "[guest.kernel", "[vdso", "[vsyscall", "vmlinux", "ntoskrnl", "mach_kernel"];
    PREFIXES.iter().any(|prefix| file_name.starts_with(prefix))
        || matches!(file_name, "kernel" | "unix" | "genunix")
        || file_name.split('.').skip(1).any(|ending| matches!(ending, "ko" | "sys"))
}

/// Also with a version after the ending, as in `libc.so.6`.
pub(super) fn is_shared_library(file_name: &str) -> bool {
    let is_ending =
        |part: &str| ["so", "dylib", "dll", "pyd"].iter().any(|it| part.eq_ignore_ascii_case(it));
    file_name.split('.').skip(1).any(is_ending)
}

/// Whether a path lies where a package manager puts what it installs.
fn is_installed(path: &str) -> bool {
    const PREFIXES: [&str; 9] = [
        "/lib",
        "/usr/lib",
        "/usr/local/lib",
        "/usr/local/Cellar",
        "/usr/local/cuda",
        "/opt/homebrew",
        "/opt/intel",
        "/nix/store",
        "/usr/share",
    ];
    let is_managed = |folder: &str| {
        folder.contains("conda") || folder.contains("mamba") || folder.starts_with("miniforge")
    };
    PREFIXES.iter().any(|prefix| path.starts_with(prefix))
        || after_folder(path, |folder| is_managed(folder) || holds_dependencies(folder)).is_some()
}

fn holds_dependencies(folder: &str) -> bool {
    const FOLDERS: [&str; 13] = [
        "third_party",
        "third-party",
        "thirdparty",
        "3rdparty",
        "vendor",
        "vendored",
        "external",
        "extern",
        "deps",
        "_deps",
        "subprojects",
        "vcpkg_installed",
        ".conan2",
    ];
    FOLDERS.iter().any(|it| folder.eq_ignore_ascii_case(it))
}

/// Whether an executable comes with the system, as `/usr/bin/gzip` does.
pub(super) fn is_system_program(object: &str) -> bool {
    ["/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/"].iter().any(|it| object.starts_with(it))
}

/// The home of a source file that is not the program's own, though it was compiled into it.
pub(super) fn of_source(file: &str) -> Option<Home<'_>> {
    // Microsoft's debug files often have their paths in lower case.
    if is_windows_path(file) {
        let folded = folded_path(file);
        if folded.contains("/tools/msvc/") {
            return Some(Home::runtime("libstdc++"));
        }
        if ["/windows kits/", "/vctools/crt/"].iter().any(|place| folded.contains(place)) {
            return Some(Home::runtime("libc"));
        }
    }
    if after_folder(file, |folder| matches!(folder, "c++" | "MSVC")).is_some() {
        return Some(Home::runtime("libstdc++"));
    }
    let is_glibc = |folder: &str| folder == "sysdeps" || without_version(folder) == "glibc";
    // Debian builds glibc with paths such as `./elf/./elf/rtld.c`.
    let is_debian_glibc = file.starts_with("./") && (file.contains("/./") || file.contains("/../"));
    if after_folder(file, is_glibc).is_some()
        || (is_debian_glibc && GLIBC_FOLDERS.contains(parts(file).next()?))
    {
        return Some(Home::runtime("libc"));
    }
    let is_header = is_absolute(file) && (file.starts_with("/usr/") || is_installed(file));
    let installed = after_folder(file, |folder| is_header && folder == "include");
    let rest = installed.or_else(|| after_folder(file, holds_dependencies))?;
    let first = parts(rest).next()?;
    if matches!(first, "bits" | "sys") || first.contains("-linux-") {
        return Some(Home::runtime("libc"));
    }
    Some(Home::library(stem(without_version(first)).trim_end_matches("-src")))
}

/// The home of a source file that is named without its folder, as massif and DHAT name them.
pub(super) fn of_bare_source(file: &str) -> Option<Home<'static>> {
    const OF_GLIBC: [&str; 6] =
        ["dl-", "rtld", "libc-start.", "libc_start_", "allocatestack.", "iofopen."];
    if file != base_name(file) {
        None
    } else if file.starts_with("stl_") && file.ends_with(".h") || LIBSTDCXX_FILES.contains(file) {
        Some(Home::runtime("libstdc++"))
    } else {
        OF_GLIBC.iter().any(|it| file.starts_with(it)).then_some(Home::runtime("libc"))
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

/// The home of a function that is a library's whichever object it was linked into.
pub(super) fn of_linked_name(name: &str) -> Option<Home<'_>> {
    if name.starts_with("operator new") || name.starts_with("operator delete") {
        return Some(Home::runtime("libstdc++"));
    }
    if name.ends_with("@plt") || name.starts_with("0x") {
        return Some(Home::BUILT_IN);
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
        return Some(Home::runtime("libc"));
    }
    match namespace(name)? {
        "std" | "__gnu_cxx" | "__cxxabiv1" => Some(Home::runtime("libstdc++")),
        "v8" | "node" => Some(Home::runtime("node")),
        library if CPP_LIBRARIES.contains(library) => Some(Home::library(library)),
        _ => None,
    }
}

/// The home of a function of which only a well-known name is recorded.
pub(super) fn of_bare_name(name: &str) -> Option<Home<'_>> {
    let name = name.split('@').next().unwrap_or(name);
    let of_python = name.trim_start_matches('_').strip_prefix("Py");
    if of_python.is_some_and(|rest| rest.contains('_')) || name.starts_with("pymain_") {
        return Some(Home::runtime("python"));
    }
    C_FUNCTIONS.contains(name).then_some(Home::runtime("libc"))
}
