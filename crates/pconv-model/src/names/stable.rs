//! The parts of function names that differ between two runs or builds of the same code.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::places::stand_ins::UNNAMED;
use crate::places::threads::without_ids;

pub(crate) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant")
}

/// Addresses and hashes. Each alternative keeps what its groups capture.
static ADDRESSES: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(\$\$Lambda)(?:\$[0-9]+)?[/.](?:0x[0-9a-f]+|[0-9]+)", // Java
        r"|(?: at |[ @+/:])?(?-u:\b)0x[0-9a-fA-F]{5,}",
        r"|(?:::|\.\.)h[0-9a-f]{16}(?-u:\b)", // Rust's legacy mangling
        r"|([a-z0-9_])\[[0-9a-f]{12,16}\]",   // Rust's crate ids
        r"|\.llvm\.[0-9]+",
    ))
});

/// The names that runtimes give to threads and processes, which hold the order in which they started.
/// Each alternative keeps what its groups capture.
static NUMBERED_THREADS: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"^(thread: [A-Za-z]+)[-_0-9]+", // In one of py-spy's frames, once its id is gone
        r"|^([Tt]hread|tid|pid|Dummy|[A-Za-z]*(?:Process|PoolWorker|PoolExecutor))",
        r"[- :=][0-9][-_0-9a-fx]*(?-u:\b)",
        r"|^(pool)-[0-9]+(-thread)-[0-9]+",
    ))
});

/// A source position inside a name, as in PHP's `{closure:/srv/page.php:5-7}`: the file's base
/// name, and the line.
static POSITION: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r#"(?:(?:(?-u:\b)[A-Za-z]:)?[^ :;()<>{}\[\]@'"]*[/\\])?"#,
        r"([-A-Za-z0-9_.]+\.(?:py|php|phtml|inc|[cm]?js|ts|rs|rb|lua|go|java|[ch]|cc|[ch]pp))",
        r"(?-u:\b)(?::([0-9]+)(?:[-:][0-9]+)*)?",
    ))
});

/// The numbers that compilers give to closures and copies, and pconv to namesakes.
static SERIALS: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(\{(?:closure|impl|lambda\([^)]*\)))#[0-9]+|(\.func|\$_|lambda\$[A-Za-z_]+\$)[0-9]+|\.(?:isra|constprop|lto_priv)\.[0-9]+| #[0-9]+$| \(column [0-9]+\)$",
    )
});

fn keep_groups<'a>(pattern: &Regex, name: Cow<'a, str>) -> Cow<'a, str> {
    let groups = |found: &Captures<'_>| -> String {
        found.iter().skip(1).flatten().map(|group| group.as_str()).collect()
    };
    if pattern.is_match(&name) {
        pattern.replace_all(&name, groups).into_owned().into()
    } else {
        name
    }
}

/// A name without the id of a thread or process.
pub(crate) fn without_thread_ids(name: &str) -> Cow<'_, str> {
    keep_groups(&NUMBERED_THREADS, without_ids(name))
}

/// A name without memory addresses and build hashes.
pub(crate) fn without_addresses(name: Cow<'_, str>) -> Cow<'_, str> {
    let was_empty = name.is_empty();
    match keep_groups(&ADDRESSES, name) {
        name if name.is_empty() && !was_empty => UNNAMED.into(),
        name => name,
    }
}

/// What a function is called in every run, and the line that its name holds.
pub fn stable_name(name: &str) -> (Cow<'_, str>, Option<u32>) {
    // Most names are plain identifiers, which need no search.
    let has = |wanted: fn(&u8) -> bool| name.as_bytes().iter().any(wanted);
    let has_digit = has(u8::is_ascii_digit);
    let is_identifier = !has(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_');
    if is_identifier && !(has_digit && name.starts_with(['0', 'P'])) {
        return (name.into(), None);
    }
    let mut stable = Cow::Borrowed(name);
    if has_digit || name.contains("::h") {
        stable = keep_groups(&SERIALS, without_addresses(without_thread_ids(name)));
    }
    let mut line = None;
    if name.contains('.') && name.contains([':', '/', '\\']) && POSITION.is_match(&stable) {
        line = POSITION.captures(&stable).and_then(|found| found.get(2)?.as_str().parse().ok());
        stable = POSITION.replace_all(&stable, "$1").into_owned().into();
    }
    (stable, line)
}

/// One spelling for a Python builtin, whose module, type and wording vary between versions.
pub fn stable_builtin(name: &str) -> String {
    let name = name.replace("_sre.SRE_", "re.");
    let inner = name.trim_start_matches('<').trim_end_matches('>');
    let inner =
        inner.trim_start_matches("built-in method ").trim_start_matches("built-in function ");
    let inner = inner.trim_start_matches("builtins.").trim_start_matches("__builtin__.");
    match inner.split_once('.') {
        Some(("nt", function)) => format!("posix.{function}"),
        Some(_) => inner.trim_start_matches('_').replace("of '_", "of '"),
        None => inner.to_owned(),
    }
}

/// Whether a stable name stands for any number of functions: `<lambda>`, `{closure}`.
pub fn is_anonymous(name: &str) -> bool {
    const MARKS: [&str; 7] =
        ["<lambda>", "<genexpr>", "comp>", "{closure", "(anonymous)", "<anonymous>", UNNAMED];
    name.contains(['<', '{', '(']) && MARKS.iter().any(|mark| name.contains(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_varies_between_runs_goes() {
        for (name, stable) in [
            ("<function Random.seed at 0x7f96a4a0a8e0>", "<function Random.seed>"),
            ("app::parse::h0123456789abcdef", "app::parse"),
            ("core[9f2c1ab04de6e1a7]::fmt::write", "core::fmt::write"),
            ("hash.llvm.1234567", "hash"),
            ("mix.constprop.0", "mix"),
            ("Cart$$Lambda$12/0x0000000800c01234.run", "Cart$$Lambda.run"),
            ("0x0000000000001160", UNNAMED),
            ("thread (0x7F3A2B): Thread-12 (work)", "thread: Thread (work)"),
            ("ThreadPoolExecutor-0_3", "ThreadPoolExecutor"),
            ("python-4021/4023", "python"),
            ("[main tid=77]", "[main]"),
            ("process 7:\"python a\"", "process\"python a\""),
            ("Thread (7)", "Thread"),
            ("Thread_2801 DispatchQueue", "Thread DispatchQueue"),
            ("P4021", "P"),
            ("T0:7f3a", "T"),
            ("(anonymous) (column 49)", "(anonymous)"),
            ("run::{closure#2}", "run::{closure}"),
            ("require::/srv/a/boot.php", "require::boot.php"),
        ] {
            assert_eq!(stable_name(name), (stable.into(), None), "{name}");
        }
        let closure = stable_name("Cart::{closure:/srv/page.php:5-7}");
        assert_eq!(closure, ("Cart::{closure:page.php}".into(), Some(5)));
    }

    #[test]
    fn ordinary_numbers_stay() {
        for name in
            ["sha256", "thread_2", "f<0x10>", "net/http.Get", "P1", "T10", "stage-2", "a[1]"]
        {
            assert_eq!(stable_name(name).0, name);
        }
    }

    #[test]
    fn builtins_read_alike_in_every_python() {
        for (old, new) in [
            ("<len>", "<built-in method builtins.len>"),
            ("<built-in method io.open_code>", "<built-in method _io.open_code>"),
            ("<built-in method nt.stat>", "<posix.stat>"),
            (
                "<method 'sub' of '_sre.SRE_Pattern' objects>",
                "<method 'sub' of 're.Pattern' objects>",
            ),
        ] {
            assert_eq!(stable_builtin(old), stable_builtin(new));
        }
        let append = |of: &str| stable_builtin(&format!("<method 'append' of '{of}' objects>"));
        assert_ne!(append("list"), append("collections.deque"));
    }
}
