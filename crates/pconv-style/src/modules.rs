//! The module that a function belongs to, which decides its hue.

use pconv_model::{Identity, base_name};

use crate::label::short_path;

/// The module of the functions that Python's profilers give the file `~`.
pub(crate) const BUILT_IN: &str = "built-in";

/// A function's shared library, package, file, namespace or executable, whichever is known first.
pub fn module(identity: Identity<'_>) -> Option<&str> {
    let of_file = identity.file.filter(|file| !file.is_empty()).map(|file| match file {
        "~" => BUILT_IN,
        _ if file.starts_with("<frozen importlib") => "importlib",
        _ => installed_package(file).unwrap_or_else(|| short_path(file)),
    });
    let kernel = identity.name.ends_with("_[k]").then_some("kernel");
    let object = identity.object.map(base_name);
    // With debug information, each of libc's many source files would be a module.
    let library = object.filter(|name| is_shared_library(name));
    library.or(of_file).or(kernel).or_else(|| namespace(identity.name)).or(object)
}

/// Also with a version after the ending, as in `libc.so.6`.
fn is_shared_library(name: &str) -> bool {
    let is_ending =
        |part: &str| ["so", "dylib", "dll"].iter().any(|it| part.eq_ignore_ascii_case(it));
    name.split('.').skip(1).any(is_ending)
}

/// The package of a file that a package manager installed, or that comes with Python.
fn installed_package(file: &str) -> Option<&str> {
    let holds_packages = |folder: &str| {
        matches!(folder, "site-packages" | "dist-packages" | "node_modules" | "Lib")
            || folder.strip_prefix("python").is_some_and(|version| version.parse::<f32>().is_ok())
    };
    let parts = || file.split(['/', '\\']);
    parts().zip(parts().skip(1)).filter(|(it, _)| holds_packages(it)).last().map(|(_, it)| it)
}

/// `a` of `a::b::f`, of `` a`f `` and of `a!f`, and `a/b` of Java's `a/b/C.f`.
fn namespace(name: &str) -> Option<&str> {
    let name = name.trim_start_matches(['<', '&']);
    let end = name.find(|c: char| !(c.is_alphanumeric() || "_.-/".contains(c)));
    let (head, rest) = name.split_at(end.unwrap_or(name.len()));
    let is_qualifier = rest.starts_with("::") || rest.starts_with(['`', '!']);
    let package = head.rsplit_once('/').map(|(package, _)| package);
    package.or(is_qualifier.then_some(head)).filter(|it| !it.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modules_come_from_the_most_telling_source() {
        let of = |name, file, object| module(Identity { name, file, line: None, object });
        assert_eq!(of("f", Some("/v/site-packages/numpy/core/a.py"), None), Some("numpy"));
        assert_eq!(of("f", Some("/usr/lib/python3.11/json/decoder.py"), None), Some("json"));
        assert_eq!(of("f", Some("/src/shop/cart.py"), None), Some("cart.py"));
        assert_eq!(of("<serde::A as B>::f", None, Some("/bin/app")), Some("serde"));
        assert_eq!(of("java/util/Map.get", None, None), Some("java/util"));
        assert_eq!(of("malloc", None, Some("/lib/libc.so.6")), Some("libc.so.6"));
        assert_eq!(of("free", Some("malloc.c"), Some("/lib/libc.so.6")), Some("libc.so.6"));
        assert_eq!(of("main", Some("main.c"), Some("/bin/so")), Some("main.c"));
        assert_eq!(of("f(std::string)", None, None), None);
    }
}
