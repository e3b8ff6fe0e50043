//! The same jobs through the command, the Rust library and the Python package.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::measure::measure_in_turn;
use super::report::Report;
use super::setup::Bench;
use crate::project;

const INPUTS: [&str; 5] =
    ["app.pstats", "cpython.callgrind", "app.folded", "check.pb.gz", "orders.jfr"];

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    project::run(project::cargo().args(["build", "--release", "--example", "look"]))?;
    let example = project::target().join("release/examples/look");
    let site = python_site(bench)?;
    for input in INPUTS {
        for output in [None, Some("look.svg"), Some("look.html")] {
            let file = output.map(|name| bench.scratch(name));
            let (mut command, script) = match output {
                None => (bench.pconv(&format!("summary {input}")), "print(profile.summary())"),
                Some(_) => (bench.pconv(&format!("{input} -o")), "profile.save(sys.argv[2])"),
            };
            command.args(&file);
            let mut library = bench.tool(&example);
            library.arg(input).args(&file);
            let mut python = bench.tool("python");
            let script = format!("import sys, pconv; profile = pconv.load(sys.argv[1]); {script}");
            python.env("PYTHONPATH", &site).args(["-c", &script, input]).args(&file);

            let times = measure_in_turn([&mut command, &mut library, &mut python])?;
            let times = times.map(|timing| format!("{:.0}", timing.seconds * 1e3)).join(", ");
            let job = output.unwrap_or("a summary");
            let what = format!("{input} to {job}: command, library, Python");
            report.figure(&what, &format!("{times} ms"), "none", true);
        }
    }
    Ok(())
}

/// A folder with the package and the binary, as `pip install --target` leaves them.
fn python_site(bench: &Bench) -> Result<PathBuf> {
    let site = bench.scratch("site");
    fs::create_dir_all(site.join("bin"))?;
    fs::copy(bench.pconv("").get_program(), site.join("bin/pconv"))?;
    let package = project::root().join("crates/pconv/python/pconv");
    project::run(bench.tool("cp").arg("-r").arg(package).arg(&site))?;
    Ok(site)
}
