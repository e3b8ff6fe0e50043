//! What profilers, and pconv, write in place of a function or a file.

use crate::Identity;

/// The frame that V8 records while a program waits.
pub(crate) const IDLE: &str = "(idle)";

/// The function that gets hidden cost with no visible caller.
pub(crate) const HIDDEN: &str = "(hidden)";

/// The function that stands for all those of a package that are too small to be listed.
pub const SMALLER: &str = "(smaller functions)";

/// The function that gets the cost of samples with an empty stack.
pub const NO_STACK: &str = "(no stack)";

/// The root of the stacks whose outer frames the recorder did not keep.
pub const TRUNCATED: &str = "(truncated)";

/// The name for the samples whose thread is not known.
pub const NO_THREAD: &str = "(no thread)";

/// The callee that gets the time which the profiler left in no function's self cost.
pub const UNTRACED: &str = "(untraced)";

/// perf's name for code of which it knows neither the symbol nor the object.
pub(crate) const UNKNOWN: &str = "[unknown]";

/// What is left of a name that was nothing but an address.
pub(crate) const UNNAMED: &str = "(unnamed)";

/// The file that cProfile gives to functions that are written in C.
pub(super) const PYTHON_BUILT_INS: &str = "~";

/// The file that Xdebug gives to functions that are written in C.
pub(super) const PHP_BUILT_INS: &str = "php:internal";

/// Whether a text is the path of a file or object, rather than what a profiler writes for none.
pub fn is_real_path(path: &str) -> bool {
    let is_unknown = matches!(path, "" | "??" | "???" | "[unknown]" | "(unknown)");
    !is_unknown && path != PYTHON_BUILT_INS && path != PHP_BUILT_INS
}

impl<'a> Identity<'a> {
    /// The source file, unless the profiler wrote a stand-in such as `???`.
    pub fn real_file(self) -> Option<&'a str> {
        self.file.filter(|file| is_real_path(file))
    }

    /// The executable or library, unless the profiler wrote a stand-in such as `???`.
    pub fn real_object(self) -> Option<&'a str> {
        self.object.filter(|object| is_real_path(object))
    }

    /// Whether Python compiled the function from a string, as decorators do with their wrappers. Its
    /// file is then a label in angle brackets.
    pub(crate) fn has_no_source(self) -> bool {
        self.file.is_some_and(|file| file.starts_with('<'))
    }

    /// Whether cProfile recorded the function as one that is written in C.
    pub fn is_python_builtin(self) -> bool {
        self.file == Some(PYTHON_BUILT_INS)
    }
}

/// Whether a name is what profilers write for code without a symbol: `[unknown]`, `[libz.so]`, an
/// address, or an object with an offset.
pub fn is_unnamed(name: &str) -> bool {
    let is_hex =
        |digits: &str| !digits.is_empty() && digits.bytes().all(|it| it.is_ascii_hexdigit());
    if let Some(inner) = name.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
        // The kernel's page for reading the clock never has names, and pyinstrument marks awaits so.
        let is_marker = matches!(inner, "vdso" | "await" | "out-of-context" | "self" | "root");
        return !is_marker && !inner.contains(' ');
    }
    let address = name.strip_prefix("0x").or_else(|| name.rsplit_once('+')?.1.strip_prefix("0x"));
    name == "???" || name.starts_with(UNNAMED) || address.is_some_and(is_hex)
}

/// Whether a function is where a native program or thread starts.
pub fn starts_stacks(name: &str) -> bool {
    const ROOTS: [&str; 9] = [
        "_start",
        "start",
        "main",
        "(below main)",
        "start_thread",
        "thread_start",
        "clone",
        "clone3",
        "runtime.goexit",
    ];
    ROOTS.contains(&name)
        || ["__libc_start_", "__clone", "runtime.goexit.", "ret_from_fork", "secondary_startup"]
            .iter()
            .any(|start| name.starts_with(start))
}
