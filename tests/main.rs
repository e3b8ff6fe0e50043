//! End-to-end tests, which drive the real binary. They share one executable, to link only once.

mod support;

mod annotate;
mod archives;
mod browser;
mod callgrind;
mod cases;
mod check;
mod ci_recipes;
mod conversions;
mod damage;
mod diff;
mod docs;
mod dot;
mod drawing;
mod filters;
mod flame;
mod gate;
mod html;
mod inputs;
mod json;
mod library;
mod limits;
mod numbers;
mod outputs;
mod overview;
mod packages;
mod promises;
mod readers;
mod real_readers;
mod records;
mod serve;
mod top;
mod trend;
mod unfolding;
mod verdicts;
