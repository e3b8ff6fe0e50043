//! End-to-end tests, which drive the real binary. They share one executable, to link only once.

mod support;

mod annotate;
mod browser;
mod cases;
mod drawing;
mod records;
mod top;
