//! The lines of a call chain: `address symbol+offset (object)`, and under it perhaps `file:line`.

use std::borrow::Cow;

use pconv_model::{Function, SymbolTable, base_name};
use pconv_schemas::frame::{Frame as Parts, without_offset};

use super::heading::Heading;
use crate::frames;
use crate::native::{UNKNOWN, is_decimal, is_hex, unnamed_in};

/// What perf writes in place of an inlined function's object.
const INLINED: &str = "inlined";

#[derive(Debug, PartialEq)]
pub(super) struct Frame<'a> {
    pub(super) address: u64,
    symbol: &'a str,
    /// All that stands in the parentheses.
    origin: Option<&'a str>,
}

impl<'a> Frame<'a> {
    pub(super) fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim_ascii();
        let (address, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        let address = u64::from_str_radix(address, 16).ok()?;
        let (symbol, origin) = match split_origin(rest) {
            Some((symbol, origin)) if origin.contains("+0x") => {
                (symbol, Some(without_offset(origin)))
            }
            Some((symbol, origin)) => (symbol, Some(origin)),
            None => (rest, None),
        };
        Some(Self { address, symbol: without_offset(symbol.trim_ascii()), origin })
    }

    /// The frame that `perf script` would print for a symbol in an object.
    pub(super) fn resolved(symbol: Option<&'a str>, object: Option<&'a str>) -> Self {
        let symbol = symbol.unwrap_or(UNKNOWN);
        Self { address: 0, symbol, origin: Some(object.unwrap_or(UNKNOWN)) }
    }

    /// Whether a line starts as a frame does. Far quicker than parsing it.
    pub(super) fn has_address(line: &[u8]) -> bool {
        let word = line.trim_ascii_start().split(u8::is_ascii_whitespace).next();
        word.is_some_and(|word| word.len() <= 16 && is_hex(word))
    }

    /// Whether a line is a whole frame that lost its tab, as in text that was pasted.
    pub(super) fn is_untabbed(line: &[u8]) -> bool {
        Self::has_address(line)
            && Frame::parse(&String::from_utf8_lossy(line)).is_some_and(|it| it.has_origin())
            && matches!(Heading::parse(line), Heading { has_time: false, event: None, .. })
    }

    pub(super) fn has_origin(&self) -> bool {
        self.origin.is_some()
    }

    pub(super) fn is_inlined(&self) -> bool {
        self.origin == Some(INLINED)
    }

    /// The executable or library. Compiled-on-the-fly code has none, as its file's name holds a pid.
    pub(super) fn object(&self) -> Option<&'a str> {
        let origin = self.origin.filter(|&origin| !matches!(origin, INLINED | UNKNOWN | "unknown"));
        origin.filter(|_| !self.is_jitted()).map(|path| path.trim_end_matches(" (deleted)"))
    }

    fn is_jitted(&self) -> bool {
        let name = base_name(self.origin.unwrap_or_default());
        let has_pid = |prefix| {
            name.strip_prefix(prefix).is_some_and(|id| id.starts_with(|c: char| c.is_ascii_digit()))
        };
        (has_pid("perf-") && name.ends_with(".map")) || has_pid("jitted-")
    }

    /// The functions of [`names`](Self::names), with their strings interned.
    pub(super) fn functions(&self, symbols: &mut SymbolTable) -> Vec<Function> {
        let intern = |name: &Cow<'_, str>| {
            frames::function(Parts { object: self.object(), ..Parts::of_symbol(name) }, symbols)
        };
        self.names().iter().map(intern).collect()
    }

    /// The functions, innermost first. There are several where a Java agent wrote `outer->inlined`.
    fn names(&self) -> Vec<Cow<'a, str>> {
        let is_method = |part: &str| part.contains("::") && !part.contains(' ');
        match self.symbol {
            "" if self.origin.is_none() => vec![format!("{:#x}", self.address).into()],
            "" | UNKNOWN => vec![unnamed_in(self.object()).into()],
            chain if self.is_jitted() && chain.split("->").all(is_method) => {
                chain.rsplit("->").map(Cow::from).collect()
            }
            name => vec![name.into()],
        }
    }
}

/// Splits `symbol (origin)`. Both may hold parentheses, and registers or the like may follow.
fn split_origin(text: &str) -> Option<(&str, &str)> {
    let Some(inner) = text.strip_suffix(')') else {
        let open = text.rfind(" (/").or_else(|| text.rfind(" (["))?;
        return Some((&text[..open], text[open + 2..].split_once(") ")?.0));
    };
    let mut depth = 1_usize;
    let open = inner.bytes().rposition(|byte| {
        depth = depth + usize::from(byte == b')') - usize::from(byte == b'(');
        depth == 0
    })?;
    let symbol = &inner[..open];
    (symbol.is_empty() || symbol.ends_with(' ')).then(|| (symbol, &inner[open + 1..]))
}

/// The line that `-F +srcline` puts under a frame.
#[derive(Debug, PartialEq)]
pub(super) struct SourceLine<'a> {
    pub(super) place: Option<(&'a str, u32)>,
    pub(super) is_inlined: bool,
}

impl<'a> SourceLine<'a> {
    pub(super) fn parse(line: &'a str) -> Option<Self> {
        let line = line.strip_prefix("  ").filter(|line| !line.starts_with(' '))?.trim_ascii_end();
        let text = line.trim_end_matches(" (inlined)");
        let is_inlined = text.len() < line.len();
        let text = text.split(" (discriminator ").next()?;
        // With no debug information it is `object[address]`, `symbol+offset` or `??:0`.
        let has_address = (text.strip_suffix(']').and_then(|text| text.rsplit_once('[')))
            .is_some_and(|(_, address)| is_hex(address.as_bytes()));
        let has_offset = text.rsplit_once('+').is_some_and(|(_, n)| is_decimal(n.as_bytes()));
        if has_address || has_offset || text.ends_with(":?") {
            return Some(Self { place: None, is_inlined });
        }
        let (file, number) = text.rsplit_once(':')?;
        let place = (file, number.parse().ok()?);
        Some(Self { place: (place.1 > 0 && file != "??").then_some(place), is_inlined })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_give_names_and_object() {
        for (line, names, object) in [
            ("\t 11d8 f(int (*)(int))+0x13 (/a (x86)/b)", "f(int (*)(int))", Some("/a (x86)/b")),
            ("\t 11d8 P::operator-> (/a+0x11d8)", "P::operator->", Some("/a")),
            ("\t 11d8 f (/a (deleted))", "f", Some("/a")),
            ("11d8 f+0x1 (/a) insn: 48 89", "f", Some("/a")),
            ("\t 11d8 f(int)", "f(int)", None),
            ("\t 11d8 [unknown] (/lib/libz.so)", "[libz.so]", Some("/lib/libz.so")),
            ("\t 11d8 [unknown] ([unknown])", "[unknown]", None),
            ("\t 11d8", "0x11d8", None),
            ("\t 11d8 LA;::a->LB;::b+0x0 (/tmp/perf-7.map)", "LB;::b LA;::a", None),
        ] {
            let frame = Frame::parse(line).unwrap();
            assert_eq!((&*frame.names().join(" "), frame.object()), (names, object));
        }
    }

    #[test]
    fn source_lines_may_be_unknown() {
        let place = |line| SourceLine::parse(line).map(|source| source.place);
        assert_eq!(place("  a b.c:5 (inlined)"), Some(Some(("a b.c", 5))));
        assert_eq!(place("  [kernel.kallsyms][ffffffff81000cb2]"), Some(None));
        assert_eq!(place("  ??:0"), Some(None));
        assert_eq!(place("  worker/0:1 7 1.5: cycles:"), None);
    }
}
