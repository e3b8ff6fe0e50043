//! Paths without what depends on the machine: separators, and where things are installed.

use crate::{has_drive, is_windows_path, without_long_path_prefix};

/// Folders that are seldom anywhere but at the root.
const TOP_FOLDERS: [&str; 8] = ["home", "Users", "root", "usr", "opt", "mnt", "srv", "tmp"];

/// A path with `/` between its parts and no `.` or `..` that can be resolved. Installed code is
/// relative to a folder that names its kind, such as `site-packages/`; other paths keep their root.
pub fn portable(path: &str) -> String {
    resolve(path).0
}

/// The portable path of installed code, such as `site-packages/requests/utils.py`.
pub fn installed_path(path: &str) -> Option<String> {
    let (path, is_installed) = resolve(path);
    is_installed.then_some(path)
}

/// The portable path, and whether it is of installed code.
fn resolve(path: &str) -> (String, bool) {
    let path = match path.strip_prefix("file://") {
        // As in `file:///C:/src/app.js`.
        Some(rest) if rest.get(2..3) == Some(":") => rest.trim_start_matches('/'),
        Some(rest) => rest,
        None if path.contains("://") || !path.contains(['/', '\\']) => {
            return (path.to_owned(), false);
        }
        None => path,
    };
    let is_on_windows = is_windows_path(path);
    let mut path = without_long_path_prefix(path);
    if has_drive(&path) {
        path.to_mut()[..1].make_ascii_uppercase();
    }
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    // A compiler may name a file from its build folder, by way of the root.
    let ups = parts.iter().take_while(|&&part| part == "..").count();
    let passes_root = ups > 0 && parts.get(ups).is_some_and(|folder| TOP_FOLDERS.contains(folder));
    if passes_root {
        parts.drain(..ups);
    }
    let is_rooted = passes_root || path.starts_with(['/', '\\']);
    let on_drive = is_on_windows && (is_rooted || has_drive(&path));
    let installed = installed(&parts, on_drive).or_else(|| system(&parts).filter(|_| is_rooted));
    match installed {
        Some((kind, start)) => (format!("{kind}/{}", parts[start..].join("/")), true),
        None => (format!("{}{}", if is_rooted { "/" } else { "" }, parts.join("/")), false),
    }
}

/// Whether a portable path starts at a root or a drive.
pub(crate) fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || has_drive(path)
}

/// The kind of the innermost folder of a package manager or toolchain, and the part after it.
fn installed(parts: &[&str], on_drive: bool) -> Option<(&'static str, usize)> {
    let is_python = |part: &str| {
        let version = part.strip_prefix("python").or(part.strip_prefix("pypy"));
        version.is_some_and(|version| version.starts_with(|c: char| c.is_ascii_digit()))
    };
    let is_conda = |part: &str| {
        let part = part.to_ascii_lowercase();
        ["anaconda", "miniconda", "miniforge", ".conda"].iter().any(|name| part.starts_with(name))
    };
    let is_script = parts.last().is_some_and(|file| file.ends_with(".py"));
    (1..parts.len()).rev().find_map(|start| {
        let kind = match parts[..start] {
            [.., "site-packages" | "dist-packages"] => "site-packages",
            [.., "site-packages" | "dist-packages", egg] if egg.ends_with(".egg") => {
                "site-packages"
            }
            [.., "lib" | "lib64" | "Lib", version] if is_python(version) => "stdlib",
            [.., home, "lib"] if on_drive && is_python(&home.to_ascii_lowercase()) => "stdlib",
            // Conda spells the folder in lower case.
            [.., home, "lib"] | [.., home, "envs", _, "lib"] if on_drive && is_conda(home) => {
                "stdlib"
            }
            [.., "Lib"] if on_drive && is_script => "stdlib",
            [.., "node_modules"] => "node_modules",
            [.., "registry", "src", index] if index.contains('-') => "crates",
            [.., "rustlib", "src", "rust"] => "rust",
            ["rustc", commit] if commit.len() == 40 => "rust",
            [.., "pkg", "mod"] => "gomod",
            ["nix", "store", _] => "system",
            _ => return None,
        };
        Some((kind, start))
    })
}

/// Like [`installed`], for the system's folders and the scripts of a virtualenv.
fn system(parts: &[&str]) -> Option<(&'static str, usize)> {
    let is_system = |folder: &str| {
        ["bin", "sbin", "lib", "lib64", "libexec", "include", "share", "go"].contains(&folder)
    };
    match *parts {
        [.., "bin", script] if !script.contains('.') => Some(("bin", parts.len() - 1)),
        ["usr", "local", folder, _, ..] if is_system(folder) => Some(("system", 3)),
        ["usr", folder, _, ..] if is_system(folder) => Some(("system", 2)),
        ["lib" | "lib64", _, ..] => Some(("system", 1)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn installed_code_loses_its_place() {
        for (path, expected) in [
            ("/home/a/.venv/lib/python3.11/site-packages/six.py", "site-packages/six.py"),
            (r"C:\Users\a\venv\Lib\site-packages\pkg\x.py", "site-packages/pkg/x.py"),
            ("/usr/lib/python3/dist-packages/a-1.0.egg/a/x.py", "site-packages/a/x.py"),
            ("/opt/python/3.13/lib/python3.13t/json/decoder.py", "stdlib/json/decoder.py"),
            (r"C:\Python38\lib\json\decoder.py", "stdlib/json/decoder.py"),
            ("file:///srv/app/node_modules/a/node_modules/b/i.js", "node_modules/b/i.js"),
            ("/usr/lib/x86_64-linux-gnu/libc.so.6", "system/x86_64-linux-gnu/libc.so.6"),
            ("/home/a/.venv/bin/pytest", "bin/pytest"),
            ("./elf/../sysdeps/./x.h", "sysdeps/x.h"),
            (r"D:\work\app\main.py", "D:/work/app/main.py"),
            (r"d:\work/app\main.py", "D:/work/app/main.py"),
            (r"\\?\D:\work\app\main.py", "D:/work/app/main.py"),
            (r"\\?\UNC\server\share\main.py", "/server/share/main.py"),
            (r"\\server\tools\Python312\Lib\csv.py", "stdlib/csv.py"),
            (r"C:\Users\a\miniconda3\envs\ml\lib\csv.py", "stdlib/csv.py"),
            (r"C:\work\app\lib\csv.py", "C:/work/app/lib/csv.py"),
            ("/usr/src/app/lib/main.py", "/usr/src/app/lib/main.py"),
            ("<frozen os>", "<frozen os>"),
        ] {
            assert_eq!(portable(path), expected);
            assert_eq!(portable(expected), expected);
        }
    }
}
