//! `cargo xtask bench`: every speed and quality figure, as a ratio beside a peer in the same run.

mod convert;
mod drawing;
mod estimates;
mod explorer;
mod flame;
mod gate;
mod measure;
mod overview;
mod perf;
mod recordings;
mod records;
mod report;
mod runs;
mod scale;
mod setup;
mod shapes;
mod timeline;
mod traces;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use self::report::Report;
use self::setup::Bench;

/// Runs some jobs and adds their rows to the report.
type Suite = fn(&Bench, &mut Report) -> Result<()>;

const SUITES: &[(&str, Suite)] = &[
    ("convert", convert::run),
    ("drawing", drawing::run),
    ("estimates", estimates::run),
    ("explorer", explorer::run),
    ("flame", flame::run),
    ("gate", gate::run),
    ("overview", overview::run),
    ("perf", perf::run),
    ("recordings", recordings::run),
    ("records", records::run),
    ("runs", runs::run),
    ("scale", scale::run),
    ("timeline", timeline::run),
    ("shapes", shapes::run),
    ("traces", traces::run),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The suites to run [default: all]
    suites: Vec<String>,
    /// Where workloads and peers are kept between runs [default: target/bench]
    #[arg(long)]
    dir: Option<PathBuf>,
    /// Measure this binary rather than a fresh release build
    #[arg(long)]
    pconv: Option<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let names: Vec<&str> = SUITES.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = args.suites.iter().find(|suite| !names.contains(&suite.as_str())) {
        bail!("no suite named {unknown}; there are: {}", names.join(", "));
    }
    let bench = Bench::prepare(args.dir.clone(), args.pconv.clone())?;
    let mut report = Report::default();
    for (name, suite) in SUITES {
        if args.suites.is_empty() || args.suites.iter().any(|wanted| wanted == name) {
            suite(&bench, &mut report)?;
        }
    }
    print!("{report}");
    ensure!(report.misses() == 0, "{} target(s) missed", report.misses());
    Ok(())
}
