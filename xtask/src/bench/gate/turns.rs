//! `pconv run` with a base: how seldom it fails unchanged code, and how soon it fails a regression.

use std::fs;
use std::time::Instant;

use anyhow::Result;

use super::{failed, run_in_turns};
use crate::bench::report::Report;
use crate::bench::setup::Bench;
use crate::project::output;

const UNCHANGED_COMPARISONS: usize = 100;
/// The length of a run in those comparisons. A short run is the noisier, and so the harder.
const SHORT_SECONDS: f64 = 0.25;
const REGRESSIONS: usize = 3;
const MOST_SECONDS: f64 = 20.0;

/// Its arguments are the rounds of work, and how many times as often `audit` does its part. It prints
/// the seconds that the rounds took, and the share of `audit`.
const PROGRAM: &str = r#"import json
import re
import sys
import time

ORDERS = [{"id": number, "note": f"order  {number}  of   many"} for number in range(2000)]


def render():
    return json.loads(json.dumps(ORDERS))


def clean():
    return [re.sub(r"\s+", " ", order["note"]) for order in ORDERS]


def audit(times):
    return sum(number * number for number in range(int(50_000 * times)))


start, in_audit = time.perf_counter(), 0
for _ in range(int(sys.argv[1])):
    render()
    clean()
    before = time.perf_counter()
    audit(float(sys.argv[2]))
    in_audit += time.perf_counter() - before
seconds = time.perf_counter() - start
print(seconds, in_audit / seconds)
"#;

pub(in crate::bench) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let (program, runs) = (bench.scratch("turns.py"), bench.scratch("turns"));
    fs::write(&program, PROGRAM)?;
    let printed = output(bench.tool("python").arg(&program).args(["100", "1"]))?;
    let (seconds, share) = printed.trim().split_once(' ').unwrap_or_default();
    let (rounds_a_second, share_of_audit) =
        (100.0 / seconds.parse::<f64>()?, share.parse::<f64>()?);
    let line = |seconds: f64, audits: f64| {
        format!("python '{}' {} {audits}", program.display(), (seconds * rounds_a_second).ceil())
    };

    let (base, slower) = (line(1.0, 1.0), line(1.0, 1.0 + 0.3 / share_of_audit));
    let (mut caught, mut longest) = (0, 0.0_f64);
    for _ in 0..REGRESSIONS {
        let start = Instant::now();
        caught += usize::from(failed(&run_in_turns(bench, &base, &slower, &runs)?));
        longest = longest.max(start.elapsed().as_secs_f64());
    }
    report.figure(
        "`run`: a regression of 30% in a one-second program",
        &format!("{caught} of {REGRESSIONS} fail, in at most {longest:.1} s"),
        &format!("all, in {MOST_SECONDS} s"),
        caught == REGRESSIONS && longest <= MOST_SECONDS,
    );

    let same = line(SHORT_SECONDS, 1.0);
    let mut wrong = 0;
    for _ in 0..UNCHANGED_COMPARISONS {
        wrong += usize::from(failed(&run_in_turns(bench, &same, &same, &runs)?));
    }
    let measured = format!("{wrong} of {UNCHANGED_COMPARISONS}");
    report.figure(
        "`run`: comparisons of unchanged code that fail",
        &measured,
        "at most 1",
        wrong <= 1,
    );
    Ok(())
}
