//! Comparison of profiles for pconv: matching, statistics and gates.
