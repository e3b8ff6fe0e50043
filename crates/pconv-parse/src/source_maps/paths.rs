//! The paths of the sources that a map names.

use pconv_model::{installed_path, is_absolute, path_of_url};
use percent_encoding::percent_decode_str;

/// The path of a source of the map at `base`.
pub(super) fn of_source(base: &str, root: Option<&str>, source: &str) -> String {
    let path = match root.filter(|root| !root.is_empty() && !source.contains("://")) {
        Some(root) if root.ends_with('/') => resolve(base, &format!("{root}{source}")),
        Some(root) => resolve(base, &format!("{root}/{source}")),
        None => resolve(base, source),
    };
    // A package's map may name the files on its author's machine, which are not the user's own.
    if installed_path(base).is_some() && installed_path(&path).is_none() {
        return without_dots(&format!("{}{}", folder(base), path.replace("../", "")));
    }
    path
}

/// What a URL in the file at `base` refers to.
pub(super) fn resolve(base: &str, url: &str) -> String {
    match url.split_once("://") {
        Some(("file" | "http" | "https", _)) => path_of_url(url).into_owned(),
        // Bundlers write `webpack://package/./src/cart.ts?1f3a` for a path in the project.
        Some((_, rest)) => {
            let path = rest.split_once('/').map_or(rest, |(_, path)| path);
            without_dots(path.split('?').next().unwrap_or(path))
        }
        None => {
            let path = percent_decode_str(url).decode_utf8_lossy();
            if is_absolute(&path) {
                without_dots(&path)
            } else {
                without_dots(&format!("{}{path}", folder(base)))
            }
        }
    }
}

/// A path up to and with its last separator.
fn folder(path: &str) -> &str {
    &path[..path.rfind(['/', '\\']).map_or(0, |separator| separator + 1)]
}

/// A path or URL without `.` and, as far as it has folders to leave, without `..`.
fn without_dots(path: &str) -> String {
    // The host of a URL is no folder.
    let host = path.find("://").map_or(0, |scheme| scheme + "://".len());
    let root_end = match host {
        0 => path.len() - path.trim_start_matches(['/', '\\']).len(),
        _ => path[host..].find('/').map_or(path.len(), |end| host + end + 1),
    };
    let (root, rest) = path.split_at(root_end);
    let mut parts = Vec::new();
    for part in rest.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
            ".." if !root.is_empty() => {}
            _ => parts.push(part),
        }
    }
    format!("{root}{}", parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sources_are_found_from_their_map() {
        for (base, root, source, path) in [
            ("/app/dist/a.js", None, "../src/my%20cart.ts", "/app/src/my cart.ts"),
            ("/app/dist/a.js", Some("../src"), "cart.ts", "/app/src/cart.ts"),
            ("/app/dist/a.js", Some(""), "file:///src/cart.ts", "/src/cart.ts"),
            ("/app/dist/a.js", None, "webpack://shop/./src/Cart.vue?1f3a", "src/Cart.vue"),
            ("/app/dist/a.js", Some("webpack:///"), "../lib/tax.ts", "../lib/tax.ts"),
            (r"C:\app\dist\a.js", None, "../src/cart.ts", "C:/app/src/cart.ts"),
            ("https://shop.test/js/a.js", None, "../../cart.ts", "https://shop.test/cart.ts"),
            ("/node_modules/qs/a.js", None, "webpack://qs/./b.js", "/node_modules/qs/b.js"),
        ] {
            assert_eq!(of_source(base, root, source), path);
        }
    }
}
