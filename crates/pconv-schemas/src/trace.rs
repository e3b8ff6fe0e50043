//! How pconv marks its spans in Chrome's trace events.

/// The category of pconv's spans. Such a span may be several calls, or part of one.
pub const CATEGORY: &str = "pconv";

/// The key in `args` of a function's file. py-spy uses the same.
pub const FILE: &str = "filename";
/// The key of the line of definition. Under the same key, py-spy has the executing line.
pub const LINE: &str = "line";
/// The key of the executable or library.
pub const OBJECT: &str = "object";
