//! What must be known of all functions to name one of them.

use foldhash::HashMap;

use super::paths::distinct_endings;
use super::short::short_name;
use crate::{FunctionId, StringId, SymbolTable, Symbols, is_real_path};

/// The short names of a profile's functions, and which of them are shared. It holds for every
/// profile with the same functions in the same order.
#[derive(Debug)]
pub(crate) struct NameIndex {
    texts: Symbols,
    /// By function, its short name in `texts`.
    short: Vec<StringId>,
    /// By short name, how many functions have it.
    counts: Vec<u32>,
    /// By function, the first other one that has its short name and its file.
    twins: Vec<Option<FunctionId>>,
    /// By function, the length of the shortest ending of its file that no other file has. It is
    /// zero where there is no file.
    endings: Vec<u32>,
}

impl NameIndex {
    pub(crate) fn new(symbols: &Symbols) -> Self {
        let mut texts = SymbolTable::with_capacity(symbols.function_count());
        let short: Vec<StringId> =
            symbols.function_ids().map(|id| texts.string(&short_name(symbols.name(id)))).collect();
        let mut counts = vec![0; texts.strings().len()];
        for name in &short {
            counts[name.index()] += 1;
        }

        let mut lengths = HashMap::default();
        let mut twins = vec![None; short.len()];
        let mut first_in_file = HashMap::default();
        for (function, &name) in symbols.function_ids().zip(&short) {
            let file = symbols.function(function).file.filter(|&it| is_real_path(symbols.text(it)));
            lengths.extend(file.map(|file| (file, 0)));
            if counts[name.index()] > 1 {
                let first: FunctionId = *first_in_file.entry((name, file)).or_insert(function);
                if first != function {
                    twins[function.index()] = Some(first);
                    twins[first.index()].get_or_insert(function);
                }
            }
        }
        let distinct = distinct_endings(lengths.keys().map(|&file| symbols.text(file)).collect());
        for (&file, length) in &mut lengths {
            *length = distinct[symbols.text(file)].len() as u32;
        }
        let ending = |function| lengths.get(&symbols.function(function).file?).copied();
        let endings = symbols.function_ids().map(|it| ending(it).unwrap_or(0)).collect();
        Self { texts: texts.into_symbols(), short, counts, twins, endings }
    }

    pub(super) fn short(&self, function: FunctionId) -> &str {
        self.texts.text(self.short[function.index()])
    }

    pub(super) fn has_namesakes(&self, function: FunctionId) -> bool {
        self.counts[self.short[function.index()].index()] > 1
    }

    pub(super) fn twin(&self, function: FunctionId) -> Option<FunctionId> {
        self.twins[function.index()]
    }

    pub(super) fn ending_length(&self, function: FunctionId) -> usize {
        self.endings[function.index()] as usize
    }
}
