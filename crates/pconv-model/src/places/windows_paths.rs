//! Paths that were recorded on Windows, whichever system reads them.
//!
//! Windows takes either separator and ignores letter case, and one profile often has several
//! spellings: an editor starts `c:/app/main.py`, and Python imports `C:\app\cart.py`.

use std::borrow::Cow;

/// Whether a path starts with a drive, as in `C:\` or `c:/`.
pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// Whether a path has a drive or a backslash.
pub fn is_windows_path(path: &str) -> bool {
    has_drive(path) || path.contains('\\')
}

/// `C:\app` of `\\?\C:\app`, and `\\server\share` of `\\?\UNC\server\share`. The prefix only lifts
/// the limit on a path's length.
pub fn without_long_path_prefix(path: &str) -> Cow<'_, str> {
    let Some(rest) = path.strip_prefix(r"\\?\") else { return path.into() };
    match rest.strip_prefix(r"UNC\") {
        Some(share) => format!(r"\\{share}").into(),
        None => rest.into(),
    }
}

/// What all spellings of a Windows path have in common: `c:/app/cart.py`. Other paths stay.
pub fn folded_path(path: &str) -> Cow<'_, str> {
    if !is_windows_path(path) {
        return path.into();
    }
    without_long_path_prefix(path).replace('\\', "/").to_lowercase().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_spellings_of_windows_paths_are_folded() {
        for (path, folded) in [
            (r"C:\App\Café.py", "c:/app/café.py"),
            ("c:/App/CAFÉ.py", "c:/app/café.py"),
            (r"\\?\C:\App\a.py", "c:/app/a.py"),
            (r"\\?\UNC\Server\share\a.py", "//server/share/a.py"),
            (r"\\Server\share\a.py", "//server/share/a.py"),
            (r"Shop\a.py", "shop/a.py"),
            ("/App/A.py", "/App/A.py"),
            ("node:internal/Url", "node:internal/Url"),
        ] {
            assert_eq!(folded_path(path), folded);
        }
    }
}
