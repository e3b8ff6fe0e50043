//! `cargo xtask bench`: every speed and quality figure, as a ratio beside a peer in the same run.

mod args;
mod convert;
mod drawing;
mod estimates;
mod explorer;
mod flame;
mod gate;
mod interfaces;
mod measure;
mod overview;
mod pairs;
mod perf;
mod python;
mod recorders;
mod recordings;
mod records;
mod report;
mod reports;
mod runs;
mod scale;
mod setup;
mod shapes;
mod source_maps;
mod timeline;
mod traces;

use anyhow::{Result, bail, ensure};

pub(crate) use self::args::Args;
use self::report::Report;
use self::setup::Bench;

/// Runs some jobs and adds their rows to the report.
type Suite = fn(&Bench, &mut Report) -> Result<()>;

/// The suites that need the peers and the large workloads.
const SUITES: &[(&str, Suite)] = &[
    ("convert", convert::run),
    ("drawing", drawing::run),
    ("estimates", estimates::run),
    ("explorer", explorer::run),
    ("flame", flame::run),
    ("interfaces", interfaces::run),
    ("million", shapes::million),
    ("overview", overview::run),
    ("perf", perf::run),
    ("recordings", recordings::run),
    ("records", records::run),
    ("reports", reports::run),
    ("runs", runs::run),
    ("scale", scale::run),
    ("timeline", timeline::run),
    ("shapes", shapes::run),
    ("source-maps", source_maps::run),
    ("traces", traces::run),
];

/// The suites that each install and record only what they need themselves.
const TRIALS: &[(&str, Suite)] = &[
    ("dwarf", recordings::dwarf),
    ("gate", gate::django::run),
    ("histories", gate::histories::run),
    ("pairs", pairs::run),
    ("python", python::run),
    ("run-gate", gate::turns::run),
    ("run-pairs", pairs::run_in_turns),
    ("sampled", gate::sampled::run),
];

pub(crate) fn run(args: &Args) -> Result<()> {
    let names: Vec<&str> = SUITES.iter().chain(TRIALS).map(|(name, _)| *name).collect();
    if let Some(unknown) = args.suites.iter().find(|suite| !names.contains(&suite.as_str())) {
        bail!("no suite named {unknown}; there are: {}", names.join(", "));
    }
    let is_wanted = |name: &str| args.suites.is_empty() || args.suites.iter().any(|it| it == name);
    let bench = Bench::new(args)?;
    if SUITES.iter().any(|(name, _)| is_wanted(name)) {
        bench.prepare_peers_and_workloads()?;
    }
    let mut report = Report::default();
    for (name, suite) in SUITES.iter().chain(TRIALS) {
        if is_wanted(name) {
            suite(&bench, &mut report)?;
        }
    }
    print!("{report}");
    ensure!(report.misses() == 0, "{} target(s) missed", report.misses());
    Ok(())
}
