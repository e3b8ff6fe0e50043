//! The same files through gprof2dot and inferno.

use super::{parse_stacks, samples, stacks};
use crate::support::{assert_close, dot_labels, pconv, program, require_tool};

#[test]
fn the_hottest_self_shares_equal_gprof2dots() {
    if !require_tool("gprof2dot") {
        return;
    }
    // gprof2dot reads none of these layouts, or names their unknown code by address.
    let skipped = ["spin-", "single-line", "forks", "issue88", "server.dtrace", "game-threads"];
    let formats = ["perf", "prof", "axe", "dtrace", "sleepy", "gprof2dot-json"];
    for (format, file) in samples().filter(|(format, _)| formats.contains(format)) {
        let name = file.file_name().unwrap().to_str().unwrap();
        if skipped.iter().any(|start| name.starts_with(start)) {
            continue;
        }
        let flag = format.trim_start_matches("gprof2dot-");
        let theirs = program("gprof2dot").args(["-n0", "-e0", "-f", flag]).arg(&file).succeeds();
        let share = |line: &String| line.strip_prefix('(')?.strip_suffix("%)")?.parse().ok();
        let labels = dot_labels(theirs.text());
        let theirs = labels.iter().filter_map(|label| label.iter().find_map(share)).collect();

        let event = if format == "perf" { "--event samples" } else { "" };
        let graph = pconv().arg(&file).args(["-f", flag]).words(event).graph();
        let ours = graph.functions.iter().map(|f| 100.0 * f.own / graph.total).collect();
        let [ours, theirs] = [ours, theirs].map(|mut shares: Vec<f64>| {
            shares.sort_by(|a, b| b.total_cmp(a));
            shares
        });
        (0..3).for_each(|rank| assert_close(ours[rank], theirs[rank], 0.006, name));
    }
}

#[test]
fn perf_stacks_equal_infernos() {
    if !require_tool("inferno-collapse-perf") {
        return;
    }
    // inferno needs the default fields, and rewrites Java's names.
    let skipped = ["spin-ip-sym", "spin-inlined-srcline", "spin-tracepoint", "java-"];
    for (_, file) in samples().filter(|&(format, _)| format == "perf") {
        let name = file.file_name().unwrap().to_str().unwrap();
        if !skipped.iter().any(|start| name.starts_with(start)) {
            let theirs = program("inferno-collapse-perf").arg(&file).succeeds();
            let theirs = theirs.text().replace("[[", "[").replace("]]", "]");
            let expected = parse_stacks(&theirs);
            assert_eq!(stacks(pconv().arg(&file)), expected, "{name}");
        }
    }
}
