//! Rust: by the crate that starts each function's name.

use super::known::RUST_STANDARD;

/// Whether a name is one that C++ would not have.
pub(super) fn is_rust_name(name: &str) -> bool {
    const PREFIXES: [&str; 5] =
        ["core::", "alloc::", "std::rt::", "std::sys", "std::collections::"];
    let path = name.trim_start_matches('<');
    let has_prefix = PREFIXES.iter().any(|it| path.starts_with(it)) && !name.ends_with(')');
    has_prefix || name.ends_with("::{{closure}}") || name.ends_with("::main")
}

/// The crate that a function is written in. For `<A as B>::f` that is the crate of `A`, unless `A`
/// is from the standard library or a type parameter, and `B` is not.
pub(super) fn crate_of(name: &str) -> Option<&str> {
    let of_type = first_segment(name);
    let of_trait = name.strip_prefix('<').and_then(|name| name.rsplit_once(" as "));
    let of_trait = of_trait.and_then(|(_, path)| first_segment(path));
    let outside_std = [of_type, of_trait].into_iter().flatten().find(|it| !is_standard(it));
    // Only the standard library can give methods to a type that has no crate, as in `<str>::trim`.
    let is_of_primitive = name.starts_with('<') && name.contains(">::") && !name.contains(" as ");
    outside_std.or(of_type).or(of_trait).or(is_of_primitive.then_some("core"))
}

fn first_segment(path: &str) -> Option<&str> {
    let mut path = path.trim_start_matches(['<', '&', '*', '[', '(']);
    for keyword in ["mut ", "const ", "dyn "] {
        path = path.strip_prefix(keyword).unwrap_or(path);
    }
    let end = path.find(|c: char| !(c.is_alphanumeric() || c == '_'))?;
    // The newer mangling may leave a hash after the crate: `core[1a2b]::ptr`.
    let is_crate = path[end..].starts_with("::") || path[end..].starts_with('[');
    (is_crate && end > 0).then(|| &path[..end])
}

pub(super) fn is_standard(name: &str) -> bool {
    RUST_STANDARD.contains(name)
}

/// Whether a path such as `shop-core/src/cart.rs` starts with a folder that is named for the crate.
pub(super) fn is_at_top_of(file: &str, name: &str) -> bool {
    let folder = file.split(['/', '\\']).next().unwrap_or(file);
    folder.replace('-', "_") == name
}

/// What the crates of one workspace tend to share: `shop` of `shop_core` and `shop-cli`.
pub(super) fn family(name: &str) -> &str {
    name.split(['_', '-']).find(|part| !part.is_empty()).unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn methods_of_primitive_types_are_the_standard_librarys() {
        for name in ["<str>::to_lowercase", "<[u8]>::to_vec", "<*const T>::add"] {
            assert!(crate_of(name).is_some_and(is_standard), "{name}");
        }
        assert_eq!(crate_of("<shop::Cart>::total"), Some("shop"));
        assert_eq!(crate_of("<str as shop::Slug>::slug"), Some("shop"));
    }
}
