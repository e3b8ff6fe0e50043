//! Paths inside the names of functions, and inside commands.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::paths::SEPARATORS;
use crate::names::stable::regex;

/// An absolute path inside a name or a command, after what stands before it.
static INNER_PATH: LazyLock<Regex> = LazyLock::new(|| {
    let part = r#"[^ :;,()<>{}\[\]'"/\\]"#;
    regex(&format!(
        r#"(^|[ :=@(<\[{{'"\x00]|@anonymous)((?:file://|\.\.|\\\\\?\\)?[/\\]?(?:[A-Za-z]:)?(?:[/\\]{part}+){{2,}})"#
    ))
});

pub(crate) fn inner_paths(text: &str) -> impl Iterator<Item = &str> {
    let found = text.contains(SEPARATORS).then(|| INNER_PATH.captures_iter(text));
    found.into_iter().flatten().filter_map(|found| Some(found.get(2)?.as_str())).filter(is_path)
}

/// `//host/page` is the rest of a URL.
fn is_path(text: &&str) -> bool {
    !text.starts_with("//")
}

pub(crate) fn map_inner(text: &str, map: impl Fn(&str) -> String) -> Cow<'_, str> {
    if !text.contains(SEPARATORS) {
        return text.into();
    }
    INNER_PATH.replace_all(text, |found: &Captures<'_>| match is_path(&&found[2]) {
        true => format!("{}{}", &found[1], map(&found[2])),
        false => found[0].to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_found_inside_names() {
        let found = |name| inner_paths(name).collect::<Vec<_>>();
        assert_eq!(found("Cart::{closure:/srv/a/page.php:5-5}"), ["/srv/a/page.php"]);
        assert_eq!(found(r"require::C:\www\boot.php"), [r"C:\www\boot.php"]);
        assert_eq!(found(r"require::\\host\www\boot.php"), [r"\\host\www\boot.php"]);
        assert_eq!(found(r"require::\\?\C:\www\boot.php"), [r"\\?\C:\www\boot.php"]);
        for plain in ["net/http/pprof.Index", "operator/(int)", "f https://host/a/b.js"] {
            assert!(found(plain).is_empty(), "{plain}");
        }
    }
}
