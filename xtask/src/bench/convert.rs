//! The main job: profiles to DOT and to callgrind, and their tables.

use anyhow::Result;

use super::report::{Race, Report};
use super::setup::Bench;

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    for (file, peer, flags, target) in [
        ("app.pstats", "gprof2dot", "-f pstats", 50.0),
        ("instr.callgrind", "callgrind_annotate", "", 200.0),
        ("xdebug.callgrind", "gprof2dot", "-f callgrind", 200.0),
        ("app.folded", "gprof2dot", "-f collapse", 40.0),
    ] {
        let mut theirs = bench.tool(peer);
        theirs.args(flags.split_whitespace()).arg(file);
        let job = &format!("{file} to DOT");
        let ours = report.race(Race { job, ours: bench.pconv(file), peer, theirs, target })?;
        report.rate(&bench.workload(file), ours)?;
        if file == "xdebug.callgrind" {
            let measured = format!("{:.0} MB", ours.megabytes);
            report.figure(
                &format!("Memory, {job}"),
                &measured,
                "under 64 MB",
                ours.megabytes < 64.0,
            );
        }
    }

    let mut theirs = bench.tool("gprof2dot");
    theirs.args(["-f", "callgrind", "instr.callgrind"]);
    let ours = bench.pconv("instr.callgrind");
    let job = "instr.callgrind to DOT";
    report.race(Race { job, ours, peer: "gprof2dot", theirs, target: 200.0 })?;

    let mut theirs = bench.tool("pyprof2calltree");
    theirs.args(["-i", "app.pstats", "-o", "/dev/null"]);
    let ours = bench.pconv("app.pstats -t callgrind");
    let job = "app.pstats to callgrind";
    report.race(Race { job, ours, peer: "pyprof2calltree", theirs, target: 30.0 })?;

    let mut theirs = bench.tool("go");
    theirs.args(["tool", "pprof", "-top", "check.pb.gz"]);
    let ours = bench.pconv("top check.pb.gz");
    let job = "`top` of check.pb.gz";
    report.race(Race { job, ours, peer: "go tool pprof", theirs, target: 5.0 })?;
    Ok(())
}
