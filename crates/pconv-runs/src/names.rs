//! Strings numbered in order of first use.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    text: String,
    ends: Vec<usize>,
    /// Half of each name's hash, and its number. Small entries keep a large index in the cache.
    index: HashTable<(u32, u32)>,
    hasher: RandomState,
}

impl Names {
    /// The number of `name`, which is [`len`](Self::len) before the call if the name is new.
    #[inline]
    pub(crate) fn number(&mut self, name: &str) -> u32 {
        self.find_or_add(self.hasher.hash_one(name), &[name], |known| {
            is_same(known, name.as_bytes())
        })
    }

    /// The number of the name that `first`, a line break and `second` make. One set of names uses
    /// either this or [`number`](Self::number).
    #[inline]
    pub(crate) fn number_pair(&mut self, first: &str, second: &str) -> u32 {
        self.find_or_add(self.hasher.hash_one((first, second)), &[first, "\n", second], |known| {
            matches!(known.split_at_checked(first.len()), Some((head, [b'\n', tail @ ..]))
                if is_same(head, first.as_bytes()) && is_same(tail, second.as_bytes()))
        })
    }

    #[inline]
    fn find_or_add(&mut self, hash: u64, parts: &[&str], is_it: impl Fn(&[u8]) -> bool) -> u32 {
        let (half, doubled) = (hash as u32, |half: u32| u64::from(half) << 32 | u64::from(half));
        let matches = |&(its_half, number): &(u32, u32)| {
            its_half == half && is_it(&self.text.as_bytes()[self.span(number as usize)])
        };
        if let Some(&(_, number)) = self.index.find(doubled(half), matches) {
            return number;
        }
        let number = self.ends.len() as u32;
        self.text.extend(parts.iter().copied());
        self.ends.push(self.text.len());
        self.index.insert_unique(doubled(half), (half, number), |entry| doubled(entry.0));
        number
    }

    pub(crate) fn get(&self, number: usize) -> &str {
        &self.text[self.span(number)]
    }

    #[inline]
    fn span(&self, number: usize) -> std::ops::Range<usize> {
        number.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[number]
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|number| self.get(number))
    }
}

/// Most names are short, and a call to `memcmp` for each took a seventh of the time of reading.
#[inline]
fn is_same(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len()
        && match a.len() {
            0..8 => a.iter().zip(b).all(|(a, b)| a == b),
            8..=16 => {
                a.first_chunk::<8>() == b.first_chunk() && a.last_chunk::<8>() == b.last_chunk()
            }
            _ => a == b,
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_in_any_byte_counts() {
        for length in 0..20 {
            let name = vec![b'a'; length];
            assert!(is_same(&name, &name.clone()));
            for at in 0..length {
                let mut other = name.clone();
                other[at] = b'b';
                assert!(!is_same(&name, &other) && !is_same(&name, &name[..at]));
            }
        }
    }
}
