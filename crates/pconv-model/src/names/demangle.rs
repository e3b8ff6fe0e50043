//! Rust and C++ symbol names as their source has them.

use std::collections::HashMap;
use std::fmt::{self, Write};

use crate::{Error, Identity, Profile};

/// Back-references let a short symbol stand for a name of any length. Longer ones stay mangled.
const MAX_NAME_BYTES: usize = 64 << 10;

impl Profile {
    /// The profile with demangled names. A Rust hash stays only where it alone tells two functions
    /// apart, as with two instances of a generic function.
    pub fn demangled(self) -> Result<Self, Error> {
        let symbols = &self.symbols;
        let name_of = |id| symbols.text(symbols.function(id).name);
        // One search of all strings spares most profiles a closer look at each name.
        let may_be_half_demangled = symbols.text.contains("::h") || symbols.text.contains('$');
        let names: HashMap<_, String> = symbols
            .function_ids()
            .filter(|&id| may_be_half_demangled || name_of(id).starts_with('_'))
            .filter_map(|id| Some((id, demangle(name_of(id), false)?)))
            .collect();
        if names.is_empty() {
            return Ok(self);
        }
        let short = |id| Identity {
            name: names.get(&id).map_or(name_of(id), |n| n),
            ..symbols.identity(id)
        };
        let mut counts: HashMap<Identity<'_>, usize> = HashMap::new();
        names.keys().for_each(|&id| *counts.entry(short(id)).or_default() += 1);
        let rename = |id, table: &mut crate::SymbolTable| {
            let is_ambiguous = counts.get(&short(id)) > Some(&1);
            let long = is_ambiguous.then(|| demangle(name_of(id), true)).flatten();
            table.add_identity(Identity {
                name: long.as_deref().unwrap_or(short(id).name),
                ..short(id)
            })
        };
        self.renamed(rename, str::to_owned)
    }
}

fn demangle(name: &str, with_hash: bool) -> Option<String> {
    // macOS puts another underscore before every symbol.
    let bare = name.strip_prefix('_').filter(|rest| rest.starts_with('_')).unwrap_or(name);
    let mut text = Bounded(String::new());
    if !(bare.starts_with("_Z") || bare.starts_with("_R")) {
        let symbol = remangled(name)?;
        write_rust(&rustc_demangle::try_demangle(&symbol).ok()?, with_hash, &mut text).ok()?;
        return Some(text.0);
    }
    // What follows a symbol, such as `@plt` or `+0x1f`, is kept.
    let (symbol, suffix) = bare.split_at(bare.find(['@', '+', ' ']).unwrap_or(bare.len()));
    match rustc_demangle::try_demangle(symbol) {
        Ok(rust) => write_rust(&rust, with_hash, &mut text).ok()?,
        Err(_) => {
            let options = cpp_demangle::DemangleOptions::default();
            cpp_demangle::Symbol::new(symbol)
                .ok()?
                .structured_demangle(&mut text, &options)
                .ok()?;
        }
    }
    Some(text.0 + suffix)
}

fn write_rust(name: &impl fmt::Display, with_hash: bool, text: &mut Bounded) -> fmt::Result {
    if with_hash { write!(text, "{name}") } else { write!(text, "{name:#}") }
}

/// The symbol of a Rust name that a tool demangled as C++, which leaves its hash and its escapes:
/// `_$LT$Cart$u20$as$u20$Drop$GT$::drop::h0123456789abcdef`.
fn remangled(name: &str) -> Option<String> {
    const HASH_DIGITS: usize = 16;
    let is_hash = |hash: &str| {
        hash.strip_prefix("::h").is_some_and(|hex| hex.bytes().all(|it| it.is_ascii_hexdigit()))
    };
    let digits = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let name = digits.strip_suffix(".llvm.").unwrap_or(name);
    let hash_start = name.len().checked_sub("::h".len() + HASH_DIGITS);
    let has_hash = hash_start.and_then(|start| name.get(start..)).is_some_and(is_hash);
    let has_escapes = name.contains('$') && (name.contains("$LT$") || name.contains("$u7b$"));
    if !has_hash && !has_escapes {
        return None;
    }
    let mut symbol = String::from("_ZN");
    for part in name.split("::") {
        if part.is_empty() || part.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        write!(symbol, "{}{part}", part.len()).ok()?;
    }
    Some(symbol + "E")
}

struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > MAX_NAME_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}

/// A symbol's name as perf prints it, with no parameters, return type or hash. `None` if it is not
/// mangled.
pub fn demangled_without_parameters(name: &str) -> Option<String> {
    if !(name.starts_with("_Z") || name.starts_with("_R")) {
        return None;
    }
    let (symbol, suffix) = name.split_at(name.find('@').unwrap_or(name.len()));
    let mut text = Bounded(String::new());
    // A compiler's copy of a function, such as `.cold` or `.isra.0`, has the function's name. Only
    // Rust's older symbols have dots of their own.
    let original = symbol.split('.').next()?;
    let rust = rustc_demangle::try_demangle(original).or(rustc_demangle::try_demangle(symbol));
    let name = if let Ok(rust) = rust {
        write!(text, "{rust:#}").ok()?;
        text.0
    } else {
        let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
        cpp_demangle::Symbol::new(original).ok()?.structured_demangle(&mut text, &options).ok()?;
        in_gnu_spelling(&text.0)
    };
    Some(if suffix == "@plt" { name + suffix } else { name })
}

/// A C++ name with no parameters, spelled as GNU's demangler spells it.
fn in_gnu_spelling(mut name: &str) -> String {
    const LITERALS: [(&str, &str); 5] = [
        ("(unsigned int)", "u"),
        ("(long)", "l"),
        ("(unsigned long)", "ul"),
        ("(long long)", "ll"),
        ("(unsigned long long)", "ull"),
    ];
    // The qualifiers of a method go with its parameters.
    for qualifier in [" &&", " &", " volatile", " const"] {
        name = name.strip_suffix(qualifier).unwrap_or(name);
    }
    // An empty pack of template arguments leaves its comma behind.
    let mut name = name.replace(", >", ">");
    for (cast, ending) in LITERALS {
        let mut pieces = name.split(cast);
        let mut respelled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
            match &piece[..piece.len() - rest.len()] {
                "" => respelled.extend([cast, rest]),
                number => respelled.extend([number, ending, rest]),
            }
        }
        name = respelled;
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_with_no_parameters_are_those_of_cxxfilt_p() {
        for (symbol, name) in [
            ("_ZNK1a1bILj2EJEE1cEv.cold", "a::b<2u>::c"),
            ("_Z1fILln3EEvi@plt", "f<-3l>@plt"),
            ("_ZZ1fjENKUlvE_clEv", "f(unsigned int)::{lambda()#1}::operator()"),
            ("_RNvC1a1f.llvm.12.warm", "a::f"),
            ("_ZN4a..b1f17h0123456789abcdefE", "a::b::f"),
        ] {
            assert_eq!(demangled_without_parameters(symbol).as_deref(), Some(name));
        }
    }

    #[test]
    fn names_are_those_that_cxxfilt_and_rustfilt_print() {
        let name = |symbol| demangle(symbol, false);
        assert_eq!(name("_ZN5space3fooEii@plt").unwrap(), "space::foo(int, int)@plt");
        assert_eq!(name("__Z3barv").unwrap(), "bar()");
        assert_eq!(name("_ZN4core3fmt5write17h0123456789abcdefE").unwrap(), "core::fmt::write");
        assert_eq!(name("_RNvC6_123foo3bar").unwrap(), "123foo::bar");
        assert_eq!(name("_Rb_tree_increment"), None);
        assert_eq!(name("_Zombie"), None);
        assert_eq!(name("<a::B as C>::f::h0123456789abcdef.llvm.7").unwrap(), "<a::B as C>::f");
        assert_eq!(name("a::f::_$u7b$$u7b$closure$u7d$$u7d$").unwrap(), "a::f::{{closure}}");
        assert_eq!(name("Cart$Item::hash"), None);
    }
}
