//! Interning: the lookup tables that exist only while a profile is being built.

use std::hash::{BuildHasher, Hash};
use std::ops::Deref;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::profile::cost::grown;
use crate::{Function, FunctionId, Identity, Location, LocationId, StringId, Symbols};

/// About how many bytes a function's name and its share of the paths take.
const TEXT_PER_FUNCTION: usize = 40;

/// Finds rows of a table by key. It holds only row numbers, so no key is stored twice.
#[derive(Clone, Debug, Default)]
pub(crate) struct RowIndex {
    rows: HashTable<u32>,
    hasher: RandomState,
}

impl RowIndex {
    /// The row that has `key`, or else `next`, which the caller must then append.
    #[inline(always)]
    pub(crate) fn find_or_claim<K: Hash + Eq>(
        &mut self,
        key: K,
        next: usize,
        key_of: impl Fn(usize) -> K,
    ) -> usize {
        let is_key = |&row: &u32| key_of(row as usize) == key;
        let rehash = |&row: &u32| self.hasher.hash_one(key_of(row as usize));
        match self.rows.entry(self.hasher.hash_one(&key), is_key, rehash) {
            Entry::Occupied(entry) => *entry.get() as usize,
            Entry::Vacant(entry) => *entry.insert(next as u32).get() as usize,
        }
    }

    pub(crate) fn with_capacity(rows: usize) -> Self {
        Self { rows: HashTable::with_capacity(rows), hasher: RandomState::default() }
    }
}

/// [`Symbols`] under construction. Every function interned here appears in the outputs.
#[derive(Clone, Debug, Default)]
pub struct SymbolTable {
    symbols: Symbols,
    /// Half of each string's hash, and its row, so that growing the table reads no string again.
    strings: HashTable<(u32, u32)>,
    hasher: RandomState,
    /// By string, the first function of that name. Most have no namesake, and so need no hash.
    first_named: Vec<Option<FunctionId>>,
    /// The other functions.
    namesakes: RowIndex,
    locations: RowIndex,
    /// By function, its location with no line: most formats have no other, and it needs no hash.
    whole_functions: Vec<Option<LocationId>>,
}

/// Where the functions and locations of another profile are in a [`SymbolTable`].
pub(crate) struct Translation {
    pub(crate) functions: Vec<FunctionId>,
    pub(crate) locations: Vec<LocationId>,
}

impl SymbolTable {
    /// A table with room for about this many functions.
    pub fn with_capacity(functions: usize) -> Self {
        let symbols = Symbols {
            text: String::with_capacity(TEXT_PER_FUNCTION * functions),
            ends: Vec::with_capacity(functions),
            functions: Vec::with_capacity(functions),
            locations: Vec::with_capacity(functions),
            is_sorted: false,
        };
        let strings = HashTable::with_capacity(functions);
        Self {
            symbols,
            strings,
            first_named: Vec::with_capacity(functions),
            namesakes: RowIndex::with_capacity(functions / 3),
            whole_functions: Vec::with_capacity(functions),
            ..Self::default()
        }
    }

    /// Interns a string.
    #[inline]
    pub fn string(&mut self, string: &str) -> StringId {
        let half = self.hasher.hash_one(string) as u32;
        let whole = |half: u32| u64::from(half) << 32 | u64::from(half);
        let is_it = |&(its_half, row): &(u32, u32)| {
            its_half == half && is_same(self.symbols.bytes(row as usize), string.as_bytes())
        };
        if let Some(&(_, row)) = self.strings.find(whole(half), is_it) {
            return StringId::from_index(row as usize);
        }
        let row = self.symbols.ends.len();
        self.symbols.text.push_str(string);
        self.symbols.ends.push(self.symbols.text.len());
        self.strings.insert_unique(whole(half), (half, row as u32), |&(half, _)| whole(half));
        StringId::from_index(row)
    }

    /// Interns bytes as UTF-8, with U+FFFD for those that are not.
    #[inline]
    pub fn string_lossy(&mut self, bytes: &[u8]) -> StringId {
        // The strict check is several times faster than the lossy one.
        match str::from_utf8(bytes) {
            Ok(string) => self.string(string),
            Err(_) => self.string(&String::from_utf8_lossy(bytes)),
        }
    }

    /// Interns a function whose strings are interned already.
    #[inline(always)]
    pub fn add_function(&mut self, function: Function) -> FunctionId {
        let functions = &mut self.symbols.functions;
        let next = FunctionId::from_index(functions.len());
        let mut id = *grown(&mut self.first_named, function.name.index()).get_or_insert(next);
        if id != next && functions[id.index()] != function {
            let key_of = |row: usize| packed(functions[row]);
            let row = self.namesakes.find_or_claim(packed(function), next.index(), key_of);
            id = FunctionId::from_index(row);
        }
        if id == next {
            functions.push(function);
        }
        id
    }

    /// Interns a function and its strings.
    pub fn add_identity(&mut self, identity: Identity<'_>) -> FunctionId {
        let function = Function {
            name: self.string(identity.name),
            file: identity.file.map(|file| self.string(file)),
            line: identity.line,
            object: identity.object.map(|object| self.string(object)),
        };
        self.add_function(function)
    }

    /// Interns a location.
    #[inline(always)]
    pub fn add_location(&mut self, location: Location) -> LocationId {
        if location == Location::within(location.function) {
            return self.add_whole_function(location.function);
        }
        let locations = &mut self.symbols.locations;
        let key_of = |row: usize| packed_location(locations[row]);
        let row = self.locations.find_or_claim(packed_location(location), locations.len(), key_of);
        if row == locations.len() {
            locations.push(location);
        }
        LocationId::from_index(row)
    }

    #[inline(always)]
    fn add_whole_function(&mut self, function: FunctionId) -> LocationId {
        let locations = &mut self.symbols.locations;
        *grown(&mut self.whole_functions, function.index()).get_or_insert_with(|| {
            locations.push(Location::within(function));
            LocationId::from_index(locations.len() - 1)
        })
    }

    /// Interns a function and one of its executing lines: a frame of a stack.
    pub fn add_frame(&mut self, identity: Identity<'_>, line: Option<u32>) -> LocationId {
        let function = self.add_identity(identity);
        self.add_location(Location::at(function, line))
    }

    /// Interns a location of `source` as a location of `function`.
    pub(crate) fn import_location(
        &mut self,
        source: &Symbols,
        location: Location,
        function: FunctionId,
    ) -> LocationId {
        let file = location.file.map(|file| self.string(source.text(file)));
        let context = location.context.map(|context| self.string(source.text(context)));
        self.add_location(Location { function, file, line: location.line, context })
    }

    /// Interns all of `source`.
    pub(crate) fn import(&mut self, source: &Symbols) -> Translation {
        // Many functions share a file, which is looked up only for the first.
        let mut paths: Vec<Option<StringId>> = vec![None; source.ends.len()];
        let mut functions = Vec::with_capacity(source.functions.len());
        for function in &source.functions {
            let name = self.string(source.text(function.name));
            let [file, object] = [function.file, function.object].map(|path| {
                let path = path?;
                Some(*paths[path.index()].get_or_insert_with(|| self.string(source.text(path))))
            });
            functions.push(self.add_function(Function { name, file, object, ..*function }));
        }
        let locations = (source.locations.iter())
            .map(|&place| self.import_location(source, place, functions[place.function.index()]))
            .collect();
        Translation { functions, locations }
    }

    pub(crate) fn into_symbols(self) -> Symbols {
        self.symbols
    }
}

/// A function as a few words, which are quicker to hash and compare than its fields.
#[inline]
fn packed(function: Function) -> (u64, u64, u32) {
    let name_and_file = (function.name.index() as u64) << 32 | u64::from(number(function.file));
    let line = function.line.map_or(u64::MAX, u64::from);
    (name_and_file, line, number(function.object))
}

/// The same for a location.
#[inline]
fn packed_location(location: Location) -> (u64, u64, u32) {
    let Location { function, file, line, context } = location;
    let function_and_context = (function.index() as u64) << 32 | u64::from(number(context));
    (function_and_context, line.map_or(u64::MAX, u64::from), number(file))
}

#[inline]
fn number(string: Option<StringId>) -> u32 {
    string.map_or(0, |id| id.index() as u32 + 1)
}

/// Many strings are short, and for those a call to `memcmp` costs more than the comparison.
#[inline]
fn is_same(a: &[u8], b: &[u8]) -> bool {
    match a.len() {
        8..=16 if a.len() == b.len() => {
            a.first_chunk::<8>() == b.first_chunk() && a.last_chunk::<8>() == b.last_chunk()
        }
        _ => a == b,
    }
}

impl Deref for SymbolTable {
    type Target = Symbols;

    fn deref(&self) -> &Symbols {
        &self.symbols
    }
}
