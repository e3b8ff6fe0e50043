//! Paths through a cycle, chosen so that its functions and calls keep their stated totals.
//!
//! # An example
//!
//! `main` runs two hooks, `setup` and `test`, through one dispatcher, `hook`. Each hook is called
//! once. `test` calls `hook` in its turn, to run `report` five times. The profiler states this:
//!
//! ```text
//! main → hook   100        hook → setup   30, all of it self cost
//! test → hook    20        hook → test    70, of which 50 is self cost
//!                          hook → report  20, all of it self cost
//! ```
//!
//! `hook` and `test` form a cycle. `main → hook` is its *entrance*, and the calls to `setup` and
//! `report` are its *exits*. Sharing the callees of `hook` among its callers in proportion would
//! put a sixth of `setup` under `test`, and `test` under itself. So pconv works as a sampling
//! profiler would, backwards:
//!
//! 1. [`edges`] lists the calls into, inside and out of the cycle, with the cost that ends on each.
//! 2. [`samples`] cuts that cost into *samples* of about 1/2000 of the profile. Here they end in
//!    `report`, in `setup` or in `test`. Calls that cost less than a sample are followed downwards
//!    first, by [`small_calls`], and go in bundles.
//! 3. A large call that was made once, as `hook → test` is, has one stack above it. It is a
//!    *single call*: it gets a path of its own, which all samples under it share.
//! 4. [`fit`] gives each sample a path up to an entrance or a single call, the largest first, by a
//!    random [`walk`] from callee to caller. The 30 of `setup` cannot lie under the 20 of
//!    `test → hook`, so they go under `main`. A sample of `report` could go either way.
//! 5. [`totals`] counts the samples. Say that `test` has 65 of its 70, because a quarter of `report`
//!    went straight to `main`. In each *round*, the walks are steered towards calls that lack cost,
//!    and a sample takes a new path if that lowers the squared errors. Those of `report` so move
//!    under `test`. When a round gains little, single calls may move too, with all that they hold.
//! 6. [`loops`] puts the loops of each path in one order, so that like paths become one.
//!
//! The result is `main;hook;setup` 30, `main;hook;test` 50 and `main;hook;test;hook;report` 20.
//!
//! The figures in the comments of constants are from the programs of `cargo xtask bench estimates`.

mod edges;
mod fit;
mod loops;
mod plausibility;
mod sample;
mod samples;
mod small_calls;
mod totals;
mod tree;
mod walk;

pub(crate) use self::edges::{Cycle, Origin, sample_size};
use self::samples::Samples;
use self::small_calls::SmallCalls;
use self::totals::Totals;
pub(crate) use self::tree::Step;
use self::walk::Walker;

/// A tree of paths through the cycle. All cost of the cycle ends at one of its steps.
pub(crate) fn paths(cycle: &Cycle<'_>) -> Vec<Step> {
    let small_calls = SmallCalls::follow(cycle);
    let totals = Totals::new(cycle);
    let mut samples = Samples::cut(cycle, &small_calls, &totals);
    let walker = Walker::new(cycle, &small_calls, &samples);
    fit::fit(cycle, walker, totals, &mut samples);
    loops::tidy(cycle, &mut samples.all);
    samples.into_tree(small_calls.steps)
}
