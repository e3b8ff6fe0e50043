//! The opcodes of protocols 0 to 5, as Python's `pickletools` lists them, by what they do to data.

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Value<'a> {
    Integer(i64),
    Float(f64),
    /// A string or bytes.
    Text(&'a [u8]),
    /// A collection or an instance, by its index in the graph.
    Object(usize),
    /// `None`, or a class.
    #[default]
    Other,
}

/// Which values of the stack an operation takes.
#[derive(Clone, Copy)]
pub(super) enum Take {
    Top(usize),
    ToMark,
}

pub(super) enum Op<'a> {
    Push(Value<'a>),
    Mark,
    /// Makes a collection, or stands in for an instance with its class and arguments.
    Make(Take),
    /// Adds to the collection under the values taken.
    Extend(Take),
    Drop(Take),
    /// Gives an instance its attributes.
    Build,
    Duplicate,
    /// Remembers the top value by this number, or else by the next.
    Put(Option<u64>),
    Get(u64),
    Nothing,
    Stop,
}

pub(super) struct Ops<'a> {
    pub(super) rest: &'a [u8],
}

impl<'a> Ops<'a> {
    pub(super) fn read(&mut self) -> Result<Op<'a>> {
        use Take::{ToMark, Top};
        use Value::{Float, Integer, Other, Text};
        Ok(match self.number::<1>()? as u8 {
            b'N' | 0x97 => Op::Push(Other),
            0x88 => Op::Push(Integer(1)),
            0x89 => Op::Push(Integer(0)),
            b'K' => Op::Push(Integer(self.number::<1>()? as i64)),
            b'M' => Op::Push(Integer(self.number::<2>()? as i64)),
            b'J' => Op::Push(Integer((self.number::<4>()? as i32).into())),
            0x8a => Op::Push(long(self.counted::<1>()?)),
            0x8b => Op::Push(long(self.counted::<4>()?)),
            b'I' | b'L' => Op::Push(self.decimal()?.map_or(Other, Integer)),
            b'F' => Op::Push(self.decimal()?.map_or(Other, Float)),
            b'G' => Op::Push(Float(f64::from_bits(self.number::<8>()?.swap_bytes()))),
            b'U' | b'C' | 0x8c => Op::Push(Text(self.counted::<1>()?)),
            b'T' | b'B' | b'X' => Op::Push(Text(self.counted::<4>()?)),
            0x8d | 0x8e | 0x96 => Op::Push(Text(self.counted::<8>()?)),
            // Protocol 0's escapes stay: such text is only ever measured.
            b'S' | b'V' | b'P' => Op::Push(Text(self.line()?)),
            b'c' => self.line().and(self.line()).map(|_| Op::Push(Other))?,
            0x82 => self.number::<1>().map(|_| Op::Push(Other))?,
            0x83 => self.number::<2>().map(|_| Op::Push(Other))?,
            0x84 => self.number::<4>().map(|_| Op::Push(Other))?,

            b'(' => Op::Mark,
            b')' | b']' | b'}' | 0x8f => Op::Make(Top(0)),
            0x85 | b'Q' => Op::Make(Top(1)),
            0x86 | b'R' | 0x81 | 0x93 => Op::Make(Top(2)),
            0x87 | 0x92 => Op::Make(Top(3)),
            b't' | b'l' | b'd' | b'o' | 0x91 => Op::Make(ToMark),
            b'i' => self.line().and(self.line()).map(|_| Op::Make(ToMark))?,
            b'a' => Op::Extend(Top(1)),
            b's' => Op::Extend(Top(2)),
            b'e' | b'u' | 0x90 => Op::Extend(ToMark),
            b'0' => Op::Drop(Top(1)),
            b'1' => Op::Drop(ToMark),
            b'b' => Op::Build,
            b'2' => Op::Duplicate,

            b'p' => Op::Put(Some(self.memo_number()?)),
            b'q' => Op::Put(Some(self.number::<1>()?)),
            b'r' => Op::Put(Some(self.number::<4>()?)),
            0x94 => Op::Put(None),
            b'g' => Op::Get(self.memo_number()?),
            b'h' => Op::Get(self.number::<1>()?),
            b'j' => Op::Get(self.number::<4>()?),

            0x80 => self.number::<1>().map(|_| Op::Nothing)?,
            0x95 => self.number::<8>().map(|_| Op::Nothing)?,
            0x98 => Op::Nothing,
            b'.' => Op::Stop,
            code => return Err(damaged(&format!("{code:#04x} is no opcode"))),
        })
    }

    fn take(&mut self, length: u64) -> Result<&'a [u8]> {
        let taken = usize::try_from(length).ok().and_then(|end| self.rest.split_off(..end));
        taken.ok_or_else(|| Error::truncated("its pickle has no end"))
    }

    /// Little-endian and unsigned.
    fn number<const BYTES: usize>(&mut self) -> Result<u64> {
        let mut bytes = [0; 8];
        bytes[..BYTES].copy_from_slice(self.take(BYTES as u64)?);
        Ok(u64::from_le_bytes(bytes))
    }

    fn counted<const BYTES: usize>(&mut self) -> Result<&'a [u8]> {
        let length = self.number::<BYTES>()?;
        self.take(length)
    }

    fn line(&mut self) -> Result<&'a [u8]> {
        let length = memchr::memchr(b'\n', self.rest).unwrap_or(self.rest.len());
        self.take(length as u64 + 1).map(<[u8]>::trim_ascii_end)
    }

    fn decimal<T: std::str::FromStr>(&mut self) -> Result<Option<T>> {
        let text = str::from_utf8(self.line()?).ok();
        Ok(text.and_then(|text| text.trim_end_matches('L').parse().ok()))
    }

    fn memo_number(&mut self) -> Result<u64> {
        self.decimal()?.ok_or_else(|| damaged("a reference has no number"))
    }
}

/// Little-endian two's complement of any length.
fn long(bytes: &[u8]) -> Value<'_> {
    let is_negative = bytes.last().is_some_and(|&top| top >= 0x80);
    let mut wide = [if is_negative { 0xff } else { 0 }; 8];
    let Some(low) = wide.get_mut(..bytes.len()) else { return Value::Text(bytes) };
    low.copy_from_slice(bytes);
    Value::Integer(i64::from_le_bytes(wide))
}

pub(super) fn damaged(how: &str) -> Error {
    Error::new(format!("the pickle is damaged: {how}"))
}
