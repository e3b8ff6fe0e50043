//! The Python package: its sampler beside other profilers, its pytest plugin, and what it costs to
//! import. The figures come from `measure.py`, since most are taken inside Python.

use anyhow::Result;

use super::report::Report;
use super::setup::Bench;
use crate::project;

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    bench.install_python(&["networkx==3.4.2", "py-spy==0.4.4", "pyinstrument", "pytest"])?;
    let mut measure = bench.recorded("python");
    measure.arg(project::root().join("xtask/src/bench/python/measure.py"));
    measure.arg(bench.pconv("").get_program()).arg(bench.workload("app.pstats"));
    for line in project::output(&mut measure)?.lines() {
        let (what, measured, target, is_met): (String, String, String, bool) =
            serde_json::from_str(line)?;
        report.figure(&what, &measured, &target, is_met);
    }
    Ok(())
}
