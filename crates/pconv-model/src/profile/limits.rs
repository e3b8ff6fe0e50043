//! The sizes past which a profile is refused.

/// The most frames in one stack. Runaway recursion reaches tens of thousands.
pub const MAX_STACK_DEPTH: u32 = 1_000_000;
