//! End-to-end tests, which drive the real binary. They share one executable, to link only once.

mod support;

mod annotate;
mod browser;
mod callgrind;
mod cases;
mod conversions;
mod dot;
mod drawing;
mod filters;
mod html;
mod flame;
mod inputs;
mod json;
mod numbers;
mod outputs;
mod readers;
mod real_readers;
mod records;
mod serve;
mod top;
mod unfolding;
