//! The `(file, line, name)` by which pstats knows a function.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use pconv_model::{Symbols, base_name};

use super::marshal::{Marshal, Reference};

/// The file that cProfile gives to built-ins. Python prints such a function by its name alone.
const NO_FILE: &str = "~";

/// Every function's key. Each is spelled out once, and referred to from then on.
pub(super) struct Keys<'p> {
    keys: Vec<(&'p str, u32, Cow<'p, str>)>,
    written: Vec<Option<Reference>>,
    files: HashMap<&'p str, Reference>,
}

impl<'p> Keys<'p> {
    /// A key has no place for the object. It stands in for a missing file, and joins the name where
    /// nothing else tells two functions apart.
    pub(super) fn new(symbols: &'p Symbols) -> Self {
        let mut taken = HashSet::with_capacity(symbols.function_count());
        let keys: Vec<_> = (symbols.function_ids().map(|id| symbols.identity(id)))
            .map(|function| {
                let file = function.file.or(function.object).unwrap_or(NO_FILE);
                let mut key = (file, function.line.unwrap_or(0), Cow::Borrowed(function.name));
                while !taken.insert(key.clone()) {
                    let is_first_try = matches!(key.2, Cow::Borrowed(_));
                    let object = function.object.unwrap_or("?");
                    let object = if is_first_try { base_name(object) } else { object };
                    key.2 = format!("{} [{object}]", key.2).into();
                }
                key
            })
            .collect();
        Self { written: vec![None; keys.len()], keys, files: HashMap::new() }
    }

    /// Whether any function has [`NO_FILE`].
    pub(super) fn has_builtins(&self) -> bool {
        self.keys.iter().any(|(file, ..)| *file == NO_FILE)
    }

    pub(super) fn write(&mut self, function: usize, marshal: &mut Marshal) {
        if let Some(reference) = self.written[function] {
            return marshal.refer(reference);
        }
        let (file, line, name) = &self.keys[function];
        self.written[function] = Some(marshal.share(|marshal| {
            marshal.begin_tuple(3);
            match self.files.get(file) {
                Some(&reference) => marshal.refer(reference),
                None => _ = self.files.insert(file, marshal.share(|marshal| marshal.string(file))),
            }
            marshal.integer((*line).into());
            marshal.string(name);
        }));
    }
}
