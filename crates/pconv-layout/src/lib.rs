//! Layered graph layout for pconv.
