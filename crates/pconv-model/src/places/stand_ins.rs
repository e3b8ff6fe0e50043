//! The names of frames that stand for something other than a function of the program.

/// The frame that V8 records while a program waits.
pub(crate) const IDLE: &str = "(idle)";

/// The function that gets hidden cost with no visible caller.
pub(crate) const HIDDEN: &str = "(hidden)";

/// The function that gets the cost of samples with an empty stack.
pub const NO_STACK: &str = "(no stack)";

/// The name for the samples whose thread is not known.
pub const NO_THREAD: &str = "(no thread)";

/// The callee that gets the time which the profiler left in no function's self cost.
pub const UNTRACED: &str = "(untraced)";
