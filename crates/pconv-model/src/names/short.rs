//! A function's name without the parts that do not help to recognise it.

use std::borrow::Cow;

use super::signature::strip_signature;

/// A name as its language writes it: `builtins.sum` for `<built-in method builtins.sum>`, and
/// `list.sort` for `<method 'sort' of 'list' objects>`. Other names stay as they are.
pub fn plain_name(name: &str) -> Cow<'_, str> {
    let Some(inner) = name.strip_prefix('<').and_then(|name| name.strip_suffix('>')) else {
        return name.into();
    };
    let of_class = inner.strip_prefix("method '").and_then(|it| it.strip_suffix("' objects"));
    if let Some((method, class)) = of_class.and_then(|it| it.split_once("' of '")) {
        return format!("{class}.{method}").into();
    }
    let prefixes = ["built-in method ", "built-in function ", "function "];
    match prefixes.iter().find_map(|prefix| inner.strip_prefix(prefix)) {
        // An address may follow, as in `<built-in method __new__ of type object at 0x7f…>`.
        Some(rest) => rest.split(' ').next().unwrap_or(rest).into(),
        None => name.into(),
    }
}

/// A name without its import path, return type, parameters and type arguments: `cache.(*Cache).Put`,
/// `std::vector::at`.
pub fn short_name(name: &str) -> Cow<'_, str> {
    /// Stripping takes quadratic time, and no compiler writes a name this long.
    const LONGEST_STRIPPED: usize = 16_384;
    if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return name.into();
    }
    let plain = plain_name(name);
    if plain != name {
        return plain;
    }
    let name = without_import_path(name);
    if name.len() > LONGEST_STRIPPED || !name.contains(['<', '(', '[', '%']) {
        return name.into();
    }
    // Go's linker escapes the dot in the last part of `gopkg.in/yaml.v3`.
    let untagged = without_tags(name).replace("%2e", ".");
    let stripped = strip_signature(&untagged);
    if let Some(method) = without_trait(&stripped) {
        return method.into();
    }
    // Only the name of a C++ template function starts with its return type.
    if untagged.contains(">(") {
        return without_return_type(&stripped).to_owned().into();
    }
    stripped.into()
}

/// A name without what compilers add in square brackets: GCC's `[clone .isra.0]` and `[abi:cxx11]`,
/// and Go's type arguments.
fn without_tags(name: &str) -> String {
    const OPENINGS: [&str; 4] = ["[clone ", "[abi:", "[go.shape.", "[...]"];
    let mut kept = String::new();
    let mut depth = 0_usize;
    for (at, letter) in name.char_indices() {
        let is_in_tag =
            depth > 0 || (letter == '[' && OPENINGS.iter().any(|it| name[at..].starts_with(it)));
        match letter {
            _ if !is_in_tag => kept.push(letter),
            '[' => depth += 1,
            ']' => depth -= 1,
            _ => {}
        }
    }
    kept.trim_end().to_owned()
}

/// `a::f` of `unsigned long a::f`. Spaces in `(anonymous namespace)` and `operator new` divide nothing.
fn without_return_type(name: &str) -> &str {
    // A method may be one for references only, as in `get() const &`.
    let name = name.trim_end_matches(" &&").trim_end_matches(" &");
    let qualifiers = name.find("operator").map_or(name, |at| &name[..at]);
    let mut start = 0;
    let mut depth = 0_usize;
    for (at, letter) in qualifiers.char_indices() {
        match letter {
            '(' | '<' | '{' => depth += 1,
            ')' | '>' | '}' => depth = depth.saturating_sub(1),
            ' ' if depth == 0 => start = at + 1,
            _ => {}
        }
    }
    &name[start..]
}

/// `a::Cart::drop` of Rust's `<&a::Cart as b::Drop>::drop`. Where the type is a parameter, as in
/// `<T as b::Drop>::drop`, the trait says more.
fn without_trait(name: &str) -> Option<String> {
    let (inner, method) = name.strip_prefix('<')?.rsplit_once(">::")?;
    let (of_type, of_trait) = inner.rsplit_once(" as ").unwrap_or((inner, inner));
    let of_type = of_type.trim_start_matches('&').trim_start_matches("mut ");
    let owner = if of_type.len() == 1 { of_trait } else { of_type };
    Some(format!("{owner}::{method}"))
}

/// `http.Get` of Go's `net/http.Get`, and `Map.get` of Java's `java/util/Map.get` or
/// `java.util.Map.get`.
fn without_import_path(name: &str) -> &str {
    let end = name.find(|c: char| !(c.is_alphanumeric() || "_-.%/".contains(c)));
    match name[..end.unwrap_or(name.len())].rsplit_once('/') {
        Some((path, rest)) if !path.is_empty() && rest.contains('.') => &name[path.len() + 1..],
        Some(_) => name,
        None => without_java_package(name),
    }
}

/// A package has two or more parts in lower case, and a class and a method follow it. With one part
/// it could be Go's `bytes.Buffer.Len`.
fn without_java_package(name: &str) -> &str {
    let is_package = |part: &&str| {
        part.starts_with(|c: char| c.is_ascii_lowercase())
            && part.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
    };
    let parts = name.split('.').take_while(is_package).count();
    let rest = name.splitn(parts + 1, '.').nth(parts).unwrap_or_default();
    let is_method = rest.starts_with(|c: char| c.is_uppercase() || c == '$') && rest.contains('.');
    if parts >= 2 && is_method { rest } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_name_keeps_the_part_that_names_the_function() {
        for (name, short) in [
            ("void std::string<char>::fill<int>(int, int) [clone .isra.0]", "std::string::fill"),
            (
                "a::Tree<int>::erase(Node<int>*) const [clone .isra.0] [clone .cold]",
                "a::Tree::erase",
            ),
            ("shop::name[abi:cxx11](int)", "shop::name"),
            ("unsigned long (anonymous namespace)::sum<int>(int)", "(anonymous namespace)::sum"),
            ("bool a::Less::operator()<int>(int, int) const", "a::Less::operator()"),
            ("void* operator new<int>(unsigned long)", "operator new"),
            ("a::Box<int>::operator bool() const", "a::Box::operator bool"),
            ("int const& a::Box::get<int>() const &", "a::Box::get"),
            ("x.com/cache.(*Cache[go.shape.struct { A []x.com/b.T }]).Put", "cache.(*Cache).Put"),
            ("slices.SortFunc[go.shape.[]int,go.shape.int]", "slices.SortFunc"),
            ("main.Map[...].func1", "main.Map.func1"),
            ("Array#[]", "Array#[]"),
            ("test_sum[1-2]", "test_sum[1-2]"),
            ("[libc.so.6]", "[libc.so.6]"),
            ("(anonymous) (column 42)", "(anonymous) (column 42)"),
        ] {
            assert_eq!(short_name(name), short);
        }
    }
}
