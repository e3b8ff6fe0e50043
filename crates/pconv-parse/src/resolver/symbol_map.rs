//! Finds the symbol at an address. Where there is a choice it makes perf's, so that a recording has
//! the same functions as its `perf script`.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use pconv_model::demangled_without_parameters;

const PAGE: u64 = 4096;
/// A symbol may lie inside another, as an entry point inside assembly does. This many are stepped
/// over to find the outer one.
const MAX_INNER_SYMBOLS: usize = 16;

/// Who can see a symbol, from the least preferred name of a function to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Binding {
    /// A bare label, which any function at its address outranks.
    Label,
    Weak,
    Local,
    Global,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Symbol {
    start: u64,
    end: u64,
    /// In `SymbolMap::names`.
    name: Range<usize>,
    binding: Binding,
}

/// The symbols of one executable, library, kernel or JIT.
#[derive(Debug, Default)]
pub struct SymbolMap {
    /// By start, once finished.
    symbols: Vec<Symbol>,
    names: Vec<u8>,
    keeps_mangled: bool,
}

impl SymbolMap {
    /// Makes room for more symbols, whose names take at most `bytes` together.
    pub(super) fn reserve(&mut self, symbols: usize, bytes: usize) {
        self.symbols.reserve(symbols);
        self.names.reserve(bytes);
    }

    /// Adds a symbol. One with no size reaches to the next.
    pub(super) fn add(&mut self, start: u64, size: u64, name: &[u8], binding: Binding) {
        let name_start = self.names.len();
        self.names.extend_from_slice(name);
        let name = name_start..self.names.len();
        self.symbols.push(Symbol { start, end: start.saturating_add(size), name, binding });
    }

    /// Makes the symbols that have been added ready to be looked up.
    pub(super) fn finish(&mut self) {
        self.symbols.sort_by_key(|symbol| symbol.start);
        let mut next_start = None;
        for symbol in self.symbols.iter_mut().rev() {
            if symbol.end == symbol.start {
                symbol.end = next_start.unwrap_or(symbol.start.saturating_add(PAGE));
            }
            next_start = Some(symbol.start);
        }
    }

    pub(crate) fn keeping_mangled(self, keeps_mangled: bool) -> Self {
        Self { keeps_mangled, ..self }
    }

    /// Whether it has no symbol.
    pub fn is_empty(&self) -> bool {
        self.symbols.is_empty()
    }

    /// The name at an address as the symbols state it, before the binary was loaded.
    pub fn at_address(&self, address: u64) -> Option<Cow<'_, str>> {
        self.best_name(&self.aliases_at(address))
    }

    /// The name at each address. If they are sorted, a function's name is demangled only once.
    pub(crate) fn at_addresses(&self, addresses: &[u64]) -> Vec<Option<Arc<str>>> {
        let mut names = Vec::with_capacity(addresses.len());
        let (mut aliases_before, mut name) = (Vec::new(), None);
        for &address in addresses {
            let aliases = self.aliases_at(address);
            if aliases != aliases_before {
                name = self.best_name(&aliases).map(Arc::from);
                aliases_before = aliases;
            }
            names.push(name.clone());
        }
        names
    }

    /// The innermost symbols that cover an address.
    fn aliases_at(&self, address: u64) -> Vec<&Symbol> {
        let below = &self.symbols[..self.symbols.partition_point(|it| it.start <= address)];
        let by_start = below.chunk_by(|a, b| a.start == b.start);
        for aliases in by_start.rev().take(MAX_INNER_SYMBOLS) {
            let covering: Vec<_> = aliases.iter().filter(|symbol| address < symbol.end).collect();
            if !covering.is_empty() {
                return covering;
            }
        }
        Vec::new()
    }

    fn best_name(&self, aliases: &[&Symbol]) -> Option<Cow<'_, str>> {
        let named = aliases.iter().map(|symbol| (symbol.binding, self.name(symbol)));
        let (_, name) = named.min_by_key(|(binding, name)| {
            let underscores = name.bytes().take_while(|&byte| byte == b'_').count();
            (Reverse(*binding), underscores, Reverse(name.len()))
        })?;
        Some(name)
    }

    /// The address of the symbol with this name.
    pub(crate) fn address_of(&self, name: &str) -> Option<u64> {
        let is_it = |symbol: &&Symbol| self.names[symbol.name.clone()] == *name.as_bytes();
        self.symbols.iter().find(is_it).map(|symbol| symbol.start)
    }

    fn name(&self, symbol: &Symbol) -> Cow<'_, str> {
        let name = String::from_utf8_lossy(&self.names[symbol.name.clone()]);
        if self.keeps_mangled {
            return name;
        }
        demangled_without_parameters(&name).map_or(name, Cow::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aliases_gaps_and_inner_symbols() {
        let mut map = SymbolMap::default();
        for (start, size, name, binding) in [
            (10, 5, "weak_but_long", Binding::Weak),
            (10, 5, "__read", Binding::Global),
            (10, 5, "read", Binding::Global),
            (20, 0, "label", Binding::Local),
            (30, 9, "_ZN1a5outerEi", Binding::Local),
            (32, 2, "inner", Binding::Local),
        ] {
            map.add(start, size, name.as_bytes(), binding);
        }
        map.finish();
        let names = [9, 14, 15, 29, 33, 34, 39].map(|at| map.at_address(at).unwrap_or("-".into()));
        assert_eq!(names, ["-", "read", "-", "label", "inner", "a::outer", "-"]);
    }
}
