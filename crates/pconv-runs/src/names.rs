//! Strings numbered in order of first use.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    text: String,
    ends: Vec<usize>,
    index: HashTable<(u64, u32)>,
    hasher: RandomState,
}

impl Names {
    /// The number of `name`, which is [`len`](Self::len) before the call if the name is new.
    #[inline]
    pub(crate) fn number(&mut self, name: &str) -> u32 {
        let hash = self.hasher.hash_one(name);
        let is_it = |&(its_hash, number): &(u64, u32)| {
            its_hash == hash && self.get(number as usize) == name
        };
        if let Some(&(_, number)) = self.index.find(hash, is_it) {
            return number;
        }
        let number = self.ends.len() as u32;
        self.text.push_str(name);
        self.ends.push(self.text.len());
        self.index.insert_unique(hash, (hash, number), |entry| entry.0);
        number
    }

    #[inline]
    pub(crate) fn get(&self, number: usize) -> &str {
        let start = number.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.text[start..self.ends[number]]
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|number| self.get(number))
    }
}
