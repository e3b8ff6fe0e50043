//! A frame as Valgrind describes it: `0x4005D4: name (file:line)` or `0x4005D4: name (in object)`.

use pconv_model::{LocationId, SymbolTable, is_unnamed, starts_stacks};
use pconv_schemas::frame::Frame;

use crate::native::{is_decimal, is_hex, unnamed_in};
use crate::{Options, frames};

/// What Valgrind writes for a name or a file that it does not know.
const UNKNOWN: &str = "???";

pub(super) fn intern(text: &str, symbols: &mut SymbolTable, options: Options) -> LocationId {
    let text = without_column(without_address(text));
    let mut frame = Frame::of_text(&text);
    let unnamed = unnamed_in(frame.object);
    if frame.name == UNKNOWN || frame.name.is_empty() {
        frame.name = &unnamed;
    }
    frame.file = frame.file.filter(|&file| file != UNKNOWN);
    frames::intern(frame, symbols, options)
}

/// Whether a frame is in the `malloc` or `new` that Valgrind puts in place of the program's, or in
/// the allocator of Rust's `dhat` crate and the compiler's way into it.
pub(super) fn is_replaced_allocator(text: &str) -> bool {
    const OF_VALGRIND: [&str; 2] = ["/vgpreload_", "vg_replace_malloc.c:"];
    const OF_CRATE: [&str; 4] = ["<dhat::Alloc as ", "__rg_", "__rust_alloc", "__rust_realloc"];
    OF_VALGRIND.iter().chain(&OF_CRATE).any(|part| text.contains(part))
}

fn without_address(text: &str) -> &str {
    match text.strip_prefix("0x").and_then(|rest| rest.split_once(": ")) {
        Some((address, rest)) if is_hex(address.as_bytes()) => rest,
        _ => text,
    }
}

/// Rust's `dhat` crate writes `(file:line:column)`.
fn without_column(text: &str) -> String {
    if let Some((before, column)) = text.strip_suffix(')').and_then(|it| it.rsplit_once(':'))
        && let Some((_, line)) = before.rsplit_once(':')
        && is_decimal(line.as_bytes())
        && is_decimal(column.as_bytes())
    {
        return format!("{before})");
    }
    text.to_owned()
}

/// Whether a stack that is as long as Valgrind allows, and starts with this frame, has lost callers.
pub(super) fn is_cut_at(outermost: LocationId, symbols: &SymbolTable) -> bool {
    let name = symbols.identity(symbols.function_at(outermost)).name;
    !starts_stacks(name) && !is_unnamed(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_give_name_file_line_and_object() {
        for (text, expected) in [
            ("0x1A: f(int (*)()) (a.cpp:3)", ("f(int (*)())", Some("a.cpp"), Some(3), None)),
            (
                "0x1A: (below main) (in /a (x86)/b)",
                ("(below main)", None, None, Some("/a (x86)/b")),
            ),
            ("0x1A: ??? (in /lib/libz.so)", ("[libz.so]", None, None, Some("/lib/libz.so"))),
            ("0x1A: ???", ("[unknown]", None, None, None)),
            ("0x1a: a::f (src/a.rs:7:9)", ("a::f", Some("src/a.rs"), Some(7), None)),
            ("0x1a: start (???:0:0)", ("start", None, None, None)),
        ] {
            let mut symbols = SymbolTable::default();
            let id = intern(text, &mut symbols, Options::default());
            let location = symbols.locations()[id.index()];
            let function = symbols.identity(location.function);
            assert_eq!((function.name, function.file, location.line, function.object), expected);
        }
    }
}
