//! Turns callgrind text into tokens, knowing nothing of the lines before.

/// Stands for any number that does not fit in 63 bits. That is fine for an address, but not a cost.
pub(super) const TOO_LARGE: i64 = i64::MAX;
/// Stands for a missing name id.
pub(super) const NO_ID: u64 = u64::MAX;
/// The most numbers on a line: positions, and the events that Callgrind can count at once.
const MAX_COLUMNS: usize = 63;
/// A decimal number this long cannot overflow.
const SAFE_DIGITS: usize = 18;
/// How much of a line [`Tokens::usual_line`] sees. It has no room for more than `MAX_COLUMNS`.
const WINDOW: usize = 64;
/// The bit of a [`Kind::Numbers`] value that says that a number is [`TOO_LARGE`].
pub(super) const HAS_TOO_LARGE: u64 = 1 << MAX_COLUMNS;

/// What a `key=` line names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    Object,
    File,
    InlinedFile,
    Function,
    CalleeObject,
    CalleeFile,
    Callee,
    /// A jump's target. It matters only in that it may define an id.
    JumpFile,
    JumpFunction,
    /// A caller of the next function. Likewise.
    Caller,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Positions and costs: the next `length` numbers. Bit `n` of `value` is set if number `n` was
    /// `*` or had a `+`.
    Numbers,
    /// `value` is the id, and the last `length` bytes of the line are the name.
    Name(Key),
    /// `value` is the count.
    Calls,
    /// A header, a comment or a damaged line.
    Text,
}

/// One line that is not empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) value: u64,
    pub(super) length: u32,
    /// Where the line starts and ends in the chunk, without the spaces around it.
    pub(super) start: u32,
    pub(super) end: u32,
}

#[derive(Default)]
pub(super) struct Tokens {
    pub(super) lines: Vec<Token>,
    pub(super) numbers: Vec<i64>,
}

impl Tokens {
    pub(super) fn scan(&mut self, text: &[u8]) {
        self.lines.clear();
        self.numbers.clear();
        let mut at = 0;
        while let Some(rest @ [first, ..]) = text.get(at..) {
            if *first == b'\n' {
                at += 1;
            } else if let Some(window) = rest.first_chunk()
                && let Some((kind, value, length, end)) = self.usual_line(window)
            {
                self.push(at, (kind, value, length, at + end));
                at += end + 1;
            } else {
                at = self.any_line(Cursor { text, at });
            }
        }
    }

    #[inline(always)]
    fn push(&mut self, start: usize, (kind, value, length, end): Scanned) {
        let (length, start, end) = (length as u32, start as u32, end as u32);
        self.lines.push(Token { kind, value, length, start, end });
    }

    /// Takes the short and tidy lines that are nearly all of a file, and leaves the rest to
    /// [`any_line`](Self::any_line). In a window of a fixed size, that needs few checks.
    #[inline(always)]
    fn usual_line(&mut self, line: &[u8; WINDOW]) -> Option<Scanned> {
        let id_alone = |key: Key, start: usize| {
            let (id, end) = short_number(line, start)?;
            line[end..].starts_with(b")\n").then_some((Kind::Name(key), id as u64, 0, end + 1))
        };
        if line[0] <= b'9' {
            let first = self.numbers.len();
            let Some((marks, end)) = self.usual_numbers(line) else {
                self.numbers.truncate(first);
                return None;
            };
            Some((Kind::Numbers, marks, self.numbers.len() - first, end))
        } else if line.starts_with(b"fl=(") {
            id_alone(Key::File, 4)
        } else if line.starts_with(b"fn=(") {
            id_alone(Key::Function, 4)
        } else if line.starts_with(b"fi=(") || line.starts_with(b"fe=(") {
            id_alone(Key::InlinedFile, 4)
        } else if line.starts_with(b"cfl=(") || line.starts_with(b"cfi=(") {
            id_alone(Key::CalleeFile, 5)
        } else if line.starts_with(b"cfn=(") {
            id_alone(Key::Callee, 5)
        } else if line.starts_with(b"calls=1 0 0\n") {
            // Xdebug writes each call by itself, and with no target.
            Some((Kind::Calls, 1, 0, 11))
        } else {
            None
        }
    }

    /// Reads short decimal numbers with one space between. Gives their marks and their end.
    #[inline(always)]
    fn usual_numbers(&mut self, line: &[u8; WINDOW]) -> Option<(u64, usize)> {
        let (mut marks, mut at) = (0, 0);
        for column in 0.. {
            let (number, end) = match *line.get(at)? {
                b'0'.. => short_number(line, at)?,
                b'*' => {
                    marks |= 1 << column;
                    (0, at + 1)
                }
                b'+' => {
                    marks |= 1 << column;
                    short_number(line, at + 1)?
                }
                b'-' => short_number(line, at + 1).map(|(number, end)| (-number, end))?,
                _ => return None,
            };
            self.numbers.push(number);
            match line.get(end)? {
                b' ' => at = end + 1,
                b'\n' => return Some((marks, end)),
                _ => break,
            }
        }
        None
    }

    /// Takes the line at the cursor, or a space before it, and gives where to go on.
    #[inline(never)]
    fn any_line(&mut self, mut cursor: Cursor<'_>) -> usize {
        let start = cursor.at;
        let scanned = match cursor.peek() {
            b'\n' | b'\r' | b' ' | b'\t' | b'\x0c' => return start + 1,
            b'0'..=b'9' | b'+' | b'-' | b'*' => self.numbers(&mut cursor),
            _ => match cursor.key() {
                Some(Line::Name(key)) => Some(cursor.name(key)),
                Some(Line::Calls) => cursor.calls(),
                Some(Line::Jump) => {
                    cursor.finish_line();
                    return cursor.at + 1;
                }
                None => None,
            },
        };
        self.push(start, scanned.unwrap_or_else(|| (Kind::Text, 0, 0, cursor.finish_line())));
        cursor.at + 1
    }

    #[inline(always)]
    fn numbers(&mut self, cursor: &mut Cursor<'_>) -> Option<Scanned> {
        let first = self.numbers.len();
        let mut marks = 0_u64;
        for column in 0..MAX_COLUMNS {
            let sign = cursor.peek();
            let number = if sign.is_ascii_digit() {
                cursor.number()
            } else {
                cursor.at += 1;
                marks |= u64::from(sign != b'-') << column;
                match sign {
                    b'*' => 0,
                    b'+' if cursor.peek().is_ascii_digit() => cursor.number(),
                    b'-' if cursor.peek().is_ascii_digit() => -cursor.number(),
                    _ => break,
                }
            };
            self.numbers.push(number);
            marks |= if number.unsigned_abs() == TOO_LARGE as u64 { HAS_TOO_LARGE } else { 0 };
            let end = cursor.at;
            while matches!(cursor.peek(), b' ' | b'\t' | b'\r') {
                cursor.at += 1;
            }
            if cursor.peek() == b'\n' {
                return Some((Kind::Numbers, marks, column + 1, end));
            }
            if cursor.at == end {
                break;
            }
        }
        self.numbers.truncate(first);
        None
    }
}

/// A token's kind, value, length and end.
type Scanned = (Kind, u64, usize, usize);

enum Line {
    Name(Key),
    Calls,
    Jump,
}

/// Its methods are always inlined, so that it lives in registers.
struct Cursor<'a> {
    text: &'a [u8],
    at: usize,
}

impl Cursor<'_> {
    /// The end of the text counts as a line break.
    #[inline(always)]
    fn peek(&self) -> u8 {
        self.text.get(self.at).copied().unwrap_or(b'\n')
    }

    /// Moves to the line break, and gives the end of the line without trailing spaces.
    #[inline(always)]
    fn finish_line(&mut self) -> usize {
        let rest = &self.text[self.at..];
        // What is left of a line is mostly a few bytes, too few to repay a call to `memchr`.
        let near = rest.iter().take(8).position(|&byte| byte == b'\n');
        self.at += near.or_else(|| memchr::memchr(b'\n', rest)).unwrap_or(rest.len());
        self.text[..self.at].trim_ascii_end().len()
    }

    #[inline(always)]
    fn key(&mut self) -> Option<Line> {
        let (line, length) = match &self.text[self.at..] {
            [b'f', b'n', b'=', ..] => (Line::Name(Key::Function), 3),
            [b'f', b'l', b'=', ..] => (Line::Name(Key::File), 3),
            [b'f', b'i' | b'e', b'=', ..] => (Line::Name(Key::InlinedFile), 3),
            [b'o', b'b', b'=', ..] => (Line::Name(Key::Object), 3),
            [b'c', b'f', b'n', b'=', ..] => (Line::Name(Key::Callee), 4),
            [b'c', b'f', b'l' | b'i', b'=', ..] => (Line::Name(Key::CalleeFile), 4),
            [b'c', b'o', b'b', b'=', ..] => (Line::Name(Key::CalleeObject), 4),
            [b'c', b'a', b'l', b'l', b's', b'=', ..] => (Line::Calls, 6),
            [b'j', b'f', b'i', b'=', ..] => (Line::Name(Key::JumpFile), 4),
            [b'j', b'f', b'n', b'=', ..] => (Line::Name(Key::JumpFunction), 4),
            // `--mangle-names=no` puts the callers and the recursion level on lines of their own.
            [b'f', b'r', b'f', b'n', b'=', ..] => (Line::Name(Key::Caller), 5),
            [b'r', b'e', b'c', b'=', ..] => (Line::Jump, 4),
            [b'j', b'u', b'm', b'p', b'=', ..] | [b'j', b'c', b'n', b'd', b'=', ..] => {
                (Line::Jump, 5)
            }
            _ => return None,
        };
        self.at += length;
        self.skip_spaces();
        Some(line)
    }

    #[inline(always)]
    fn skip_spaces(&mut self) {
        while let Some(b' ' | b'\t') = self.text.get(self.at) {
            self.at += 1;
        }
    }

    /// `(id) name`, `(id)` or `name`. `(below main)` is a name.
    #[inline(always)]
    fn name(&mut self, key: Key) -> Scanned {
        let start = self.at;
        let mut id = NO_ID;
        if let [b'(', b'0'..=b'9', ..] = self.text[start..] {
            self.at += 1;
            let number = self.number();
            if self.peek() == b')' {
                (id, self.at) = (number as u64, self.at + 1);
                if self.peek() == b'\n' {
                    return (Kind::Name(key), id, 0, self.at);
                }
                self.skip_spaces();
            } else {
                self.at = start;
            }
        }
        let name = self.at;
        let end = self.finish_line();
        (Kind::Name(key), id, end.saturating_sub(name), end)
    }

    #[inline(always)]
    fn calls(&mut self) -> Option<Scanned> {
        let count = self.peek().is_ascii_digit().then(|| self.number())?;
        let is_whole = count != TOO_LARGE && self.peek().is_ascii_whitespace();
        is_whole.then(|| (Kind::Calls, count as u64, 0, self.finish_line()))
    }

    /// A decimal or hexadecimal number that starts at the cursor.
    #[inline(always)]
    fn number(&mut self) -> i64 {
        let start = self.at;
        let mut value = 0_i64;
        while let digit @ 0..=9 = self.peek().wrapping_sub(b'0') {
            value = value.wrapping_mul(10).wrapping_add(digit.into());
            self.at += 1;
        }
        if self.at - start > SAFE_DIGITS || self.peek() | 0x20 == b'x' {
            let length;
            (value, length) = rare_number(&self.text[start..]);
            self.at = start + length;
        }
        value
    }
}

/// The decimal number of up to eight digits at `start`, and its end. It may have more digits.
#[inline(always)]
fn short_number(line: &[u8; WINDOW], start: usize) -> Option<(i64, usize)> {
    let digits: &[u8; 8] = line.get(start..)?.first_chunk()?;
    let mut value = 0;
    for (length, byte) in digits.iter().enumerate() {
        let digit = i64::from(*byte) - i64::from(b'0');
        if !(0..10).contains(&digit) {
            return (length > 0).then_some((value, start + length));
        }
        value = 10 * value + digit;
    }
    Some((value, start + digits.len()))
}

/// The hexadecimal or very long number that starts `text`, and its length.
fn rare_number(text: &[u8]) -> (i64, usize) {
    let (prefix, radix) = match text {
        [b'0', b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() => (2, 16),
        _ => (0, 10),
    };
    let digits = text[prefix..].iter().map_while(|&byte| char::from(byte).to_digit(radix));
    digits.fold((0, prefix), |(value, length), digit| {
        (i64::saturating_mul(value, radix.into()).saturating_add(digit.into()), length + 1)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_of_reading_a_line_agree() {
        let lines = "7 0 12345678\n123456789 1\n+3 * -14 24\n* * \n0x1f 2\n1  2\n1 +\n-\n1 2x\n1\r\n\
                     fl=(1)\nfn=(1387)\ncfl=(123456789)\ncfn=(2) f\nfn=()\nfn=(0x1)\nfn=(3\n\
                     calls=1 0 0\ncalls=1 0 01\n# 1\n";
        let text = format!("{lines}{}1\n{}", "1 ".repeat(40), "\n".repeat(WINDOW));
        let text = text.as_bytes();
        let mut both_ways = Tokens::default();
        both_ways.scan(text);
        let mut general = Tokens::default();
        let mut at = 0;
        while at < text.len() {
            at = general.any_line(Cursor { text, at });
        }
        assert_eq!(both_ways.lines, general.lines);
        assert_eq!(both_ways.numbers, general.numbers);
    }
}
