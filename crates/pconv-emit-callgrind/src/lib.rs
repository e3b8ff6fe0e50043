//! Callgrind output for pconv.
