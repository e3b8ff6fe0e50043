//! Readers of profile formats for pconv.
