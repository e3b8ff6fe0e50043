//! A pull reader for every version of Python's marshal format.
//!
//! It builds no objects. A back-reference is followed by reading its target's bytes again, unless
//! the target's meaning has been noted.

use pconv_model::{LocationId, StringId};

use crate::{Error, Place, Result};

/// The type code's bit that makes an object a target of back-references.
const FLAG_REF: u8 = 0x80;
const SHARED_INT: u8 = b'i' | FLAG_REF;
/// A usual table has a little less than one shared object in this many bytes.
const BYTES_PER_SLOT: usize = 40;
/// Only code objects nest deeply, as far as the functions in a script do.
const MAX_NESTING: usize = 200;
/// Shared objects may make a file stand for this many times its size.
const MAX_EXPANSION: usize = 64;

/// An object, or the head of one whose members follow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Item<'a> {
    /// The end of a dict.
    End,
    Int(i64),
    Float(f64),
    /// `str`, or Python 2's interned byte string.
    Text(&'a [u8]),
    /// `bytes`, or Python 2's `str`.
    Bytes(&'a [u8]),
    /// A tuple, list, set or slice of this many members.
    Sequence(usize),
    /// Keys and values up to [`Item::End`].
    Dict,
    Code,
    /// `None`, a boolean, or another constant of no interest.
    Other,
    /// A back-reference to the object in this slot.
    Ref(usize),
}

/// What a shared object turned out to be. Nearly every back-reference is to one of these.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Unknown,
    Int(i32),
    String(StringId),
    Key(LocationId),
}

/// An object that may be referred to.
#[derive(Clone, Copy)]
struct Slot {
    start: u32,
    meaning: Meaning,
}

/// The fields of a code object: how many 32-bit numbers it starts with, then the kinds of the
/// rest: `b`ytes, `t`uple, `s`tring and `n`umber. A file does not say which Python wrote it.
type CodeLayout = (usize, &'static [u8]);
const CODE_LAYOUTS: [CodeLayout; 4] = [
    (5, b"btttbsssnbb"), // 3.11 on
    (6, b"btttttssnb"),  // 3.8 to 3.10
    (5, b"btttttssnb"),  // 3.0 to 3.7
    (4, b"btttttssnb"),  // 2.7
];

pub(super) struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
    slots: Vec<Slot>,
    /// Python 2's own list of strings that may be referred to.
    interned: Vec<&'a [u8]>,
    replaying: bool,
    replay_budget: usize,
}

impl<'a> Reader<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        let replay_budget = bytes.len().saturating_mul(MAX_EXPANSION);
        Self {
            bytes,
            at: 0,
            slots: Vec::with_capacity(bytes.len() / BYTES_PER_SLOT),
            interned: Vec::new(),
            replaying: false,
            replay_budget,
        }
    }

    pub(super) fn place(&self) -> Place {
        Place::Byte(self.at as u64)
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.at == self.bytes.len()
    }

    #[cold]
    pub(super) fn unexpected(&self, wanted: &str) -> Error {
        Error::new(format!("not a pstats table, or a damaged one: expected {wanted}"))
            .at(self.place())
    }

    /// The slot that the next object has or refers to, under which its meaning can be noted.
    #[inline]
    pub(super) fn next_slot(&self) -> Option<usize> {
        match *self.bytes.get(self.at..)? {
            [b'r', a, b, c, d, ..] => Some(u32::from_le_bytes([a, b, c, d]) as usize),
            [code, ..] if code & FLAG_REF != 0 && !self.replaying => Some(self.slots.len()),
            _ => None,
        }
    }

    /// Notes what the object in a slot means.
    #[inline]
    pub(super) fn remember(&mut self, slot: Option<usize>, meaning: Meaning) {
        if let Some(slot) = slot.and_then(|slot| self.slots.get_mut(slot)) {
            slot.meaning = meaning;
        }
    }

    /// What the next object means, if it is a back-reference.
    #[inline(always)]
    pub(super) fn recall(&self) -> Meaning {
        let [b'r', a, b, c, d, ..] = self.bytes[self.at..] else { return Meaning::Unknown };
        let slot = self.slots.get(u32::from_le_bytes([a, b, c, d]) as usize);
        slot.map_or(Meaning::Unknown, |slot| slot.meaning)
    }

    /// Steps over the back-reference that [`recall`](Self::recall) knew.
    #[inline]
    pub(super) fn skip_reference(&mut self) {
        self.at += 5;
    }

    /// Reads the next object with `read`, which gets its head and must take all its members.
    #[inline(always)]
    pub(super) fn object<T>(
        &mut self,
        read: impl FnOnce(&mut Self, Item<'a>) -> Result<T>,
    ) -> Result<T> {
        let item = self.item()?;
        match item {
            Item::Ref(slot) => self.replay(slot, read),
            _ => read(self, item),
        }
    }

    #[inline(never)]
    fn replay<T>(
        &mut self,
        slot: usize,
        read: impl FnOnce(&mut Self, Item<'a>) -> Result<T>,
    ) -> Result<T> {
        let start = self.slots.get(slot).ok_or_else(|| self.unexpected("a valid reference"))?.start;
        let back = std::mem::replace(&mut self.at, start as usize);
        let was_replaying = std::mem::replace(&mut self.replaying, true);
        let item = self.item()?;
        let result = read(self, item);
        let replayed = self.at.saturating_sub(start as usize);
        (self.at, self.replaying) = (back, was_replaying);
        self.replay_budget = (self.replay_budget.checked_sub(replayed))
            .ok_or_else(|| self.unexpected("fewer references to large objects"))?;
        result
    }

    /// The next object, which must have no members.
    #[inline(always)]
    pub(super) fn scalar(&mut self) -> Result<Item<'a>> {
        // Counts and times are nearly all of a file, and Python shares its small integers.
        match self.bytes[self.at..] {
            [b'g', a, b, c, d, e, f, g, h, ..] => {
                self.at += 9;
                return Ok(Item::Float(f64::from_le_bytes([a, b, c, d, e, f, g, h])));
            }
            [code @ (b'i' | SHARED_INT), a, b, c, d, ..] => {
                let number = i32::from_le_bytes([a, b, c, d]);
                self.add_slot(code, Meaning::Int(number));
                self.at += 5;
                return Ok(Item::Int(number.into()));
            }
            _ => {}
        }
        if let Meaning::Int(number) = self.recall() {
            self.skip_reference();
            return Ok(Item::Int(number.into()));
        }
        self.any_scalar()
    }

    #[inline(never)]
    fn any_scalar(&mut self) -> Result<Item<'a>> {
        self.object(|_, item| Ok(item))
    }

    /// Takes the head of a tuple of this length, if it is next and is no back-reference.
    #[inline(always)]
    pub(super) fn takes_tuple(&mut self, length: u8) -> bool {
        match self.bytes[self.at..] {
            [code, members, ..] if code & !FLAG_REF == b')' && members == length => {
                self.add_slot(code, Meaning::Unknown);
                self.at += 2;
                true
            }
            _ => false,
        }
    }

    /// Gives the object that starts here a slot, if its type code asks for one.
    #[inline(always)]
    fn add_slot(&mut self, code: u8, meaning: Meaning) {
        if code & FLAG_REF != 0 && !self.replaying {
            self.slots.push(Slot { start: self.at as u32, meaning });
        }
    }

    /// Takes the end of a dict, if it is next.
    #[inline]
    pub(super) fn takes_end(&mut self) -> bool {
        let is_end = self.bytes.get(self.at) == Some(&b'0');
        self.at += usize::from(is_end);
        is_end
    }

    #[inline]
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let taken = self.bytes[self.at..].get(..count).ok_or_else(|| self.cut_off())?;
        self.at += count;
        Ok(taken)
    }

    #[cold]
    fn cut_off(&self) -> Error {
        Error::truncated("it ends inside the table").at(Place::Byte(self.bytes.len() as u64))
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.try_into().unwrap_or([0; N]))
    }

    #[inline]
    fn length(&mut self) -> Result<usize> {
        Ok(u32::from_le_bytes(self.array()?) as usize)
    }

    #[inline]
    fn short_string(&mut self) -> Result<&'a [u8]> {
        let [length] = self.array()?;
        self.take(length.into())
    }

    fn long_string(&mut self) -> Result<&'a [u8]> {
        let length = self.length()?;
        self.take(length)
    }

    #[inline(always)]
    fn item(&mut self) -> Result<Item<'a>> {
        let code = *self.bytes.get(self.at).ok_or_else(|| self.cut_off())?;
        self.add_slot(code, Meaning::Unknown);
        self.at += 1;
        Ok(match code & !FLAG_REF {
            b'r' if code == b'r' => Item::Ref(self.length()?),
            b'i' => Item::Int(i32::from_le_bytes(self.array()?).into()),
            b'g' => Item::Float(f64::from_le_bytes(self.array()?)),
            b')' => Item::Sequence(self.array::<1>()?[0].into()),
            b'z' | b'Z' => Item::Text(self.short_string()?),
            b'{' => Item::Dict,
            rare => self.rare_item(rare)?,
        })
    }

    #[inline(never)]
    fn rare_item(&mut self, code: u8) -> Result<Item<'a>> {
        Ok(match code {
            b'0' => Item::End,
            b'N' | b'F' | b'T' | b'S' | b'.' => Item::Other,
            b'I' => Item::Int(i64::from_le_bytes(self.array()?)),
            b'l' => self.big_integer()?,
            b'f' => {
                let number = String::from_utf8_lossy(self.short_string()?).parse();
                Item::Float(number.map_err(|_| self.unexpected("a number"))?)
            }
            b'x' => self.short_string().and(self.short_string()).map(|_| Item::Other)?,
            b'y' => self.take(16).map(|_| Item::Other)?,
            b's' => Item::Bytes(self.long_string()?),
            b'u' | b'a' | b'A' => Item::Text(self.long_string()?),
            b't' => {
                let text = self.long_string()?;
                self.interned.extend(Some(text).filter(|_| !self.replaying));
                Item::Text(text)
            }
            b'R' => {
                let index = self.length()?;
                let text = *self.interned.get(index).ok_or_else(|| self.unexpected("a string"))?;
                self.replay_budget = (self.replay_budget.checked_sub(text.len()))
                    .ok_or_else(|| self.unexpected("fewer references to large objects"))?;
                Item::Text(text)
            }
            b'(' | b'[' | b'<' | b'>' => Item::Sequence(self.length()?),
            b':' => Item::Sequence(3),
            b'}' => Item::Dict,
            b'c' => Item::Code,
            _ => return Err(self.unexpected(&format!("an object, not the type code {code:#04x}"))),
        })
    }

    /// Digits of 15 bits, lowest first; the sign of their count is the number's.
    fn big_integer(&mut self) -> Result<Item<'a>> {
        let count = i32::from_le_bytes(self.array()?);
        let digits = self.take((count.unsigned_abs() as usize).saturating_mul(2))?;
        let value = digits.rchunks_exact(2).try_fold(0_i64, |value, digit| {
            value.checked_mul(1 << 15)?.checked_add(u16::from_le_bytes([digit[0], digit[1]]).into())
        });
        Ok(value.map_or(Item::Other, |value| Item::Int(value * i64::from(count.signum()))))
    }

    /// Steps over the members of a code object, trying each Python's layout.
    pub(super) fn skip_code(&mut self) -> Result<()> {
        let (start, slots, interned) = (self.at, self.slots.len(), self.interned.len());
        let mut failure = self.unexpected("a code object");
        for layout in CODE_LAYOUTS {
            match self.skip_members(Item::Code, layout, 0) {
                Ok(()) => return Ok(()),
                Err(error) if error.is_truncation() => failure = error,
                Err(_) => {}
            }
            self.at = start;
            self.slots.truncate(slots);
            self.interned.truncate(interned);
        }
        Err(failure)
    }

    fn skip_members(&mut self, head: Item<'a>, layout: CodeLayout, depth: usize) -> Result<()> {
        if depth > MAX_NESTING {
            return Err(self.unexpected("less nesting"));
        }
        let skip_one = |reader: &mut Self| {
            let item = reader.item()?;
            reader.skip_members(item, layout, depth + 1).map(|()| item)
        };
        match head {
            Item::Sequence(length) => (0..length).try_for_each(|_| skip_one(self).map(drop))?,
            Item::Dict => while skip_one(self)? != Item::End {},
            Item::Code => {
                self.take(4 * layout.0)?;
                for &kind in layout.1 {
                    let item = if kind == b'n' {
                        self.take(4).map(|_| Item::Other)
                    } else {
                        skip_one(self)
                    };
                    match (kind, item?) {
                        (b'n', _) | (_, Item::Ref(_)) | (b't', Item::Sequence(_)) => {}
                        (b'b' | b's', Item::Bytes(_) | Item::Text(_)) => {}
                        _ => return Err(self.unexpected("a code object")),
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }
}
