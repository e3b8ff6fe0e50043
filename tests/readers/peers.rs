//! The same files through gprof2dot and inferno.

use std::collections::BTreeMap;

use super::{parse_stacks, samples, stacks};
use crate::support::{assert_close, dot_labels, pconv, program, require_tool};

#[test]
fn self_shares_by_name_equal_gprof2dots() {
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
        let mut expected: BTreeMap<String, f64> = BTreeMap::new();
        for label in dot_labels(theirs.text()) {
            // The name stands above the total, and the self share below it.
            let share =
                |line: &String| line.strip_prefix('(')?.strip_suffix("%)")?.parse::<f64>().ok();
            if let Some([name, _, own]) = label.windows(3).find(|lines| share(&lines[2]).is_some())
            {
                // pconv makes a frame of each method in a Java agent's `outer->inlined`.
                let name = name.rsplit_once("->L").map_or(name.clone(), |(_, it)| format!("L{it}"));
                *expected.entry(name.replace(r"\\", r"\")).or_default() += share(own).unwrap();
            }
        }

        let event = if format == "perf" { "--event samples" } else { "" };
        let graph = pconv().arg(&file).args(["-f", flag, "--no-demangle"]).words(event).graph();
        let mut ours: BTreeMap<&str, f64> = BTreeMap::new();
        for function in &graph.functions {
            *ours.entry(&function.name).or_default() += 100.0 * function.own / graph.total;
        }
        // gprof2dot names unknown code by its address.
        let is_address = |name: &str| name.len() > 4 && u64::from_str_radix(name, 16).is_ok();
        expected.retain(|name, share| *share >= 0.5 && !is_address(name));
        assert!(!expected.is_empty() || graph.total == 0.0, "{name}");
        for (function, share) in expected {
            let own = ours.get(&*function).copied().unwrap_or(0.0);
            assert_close(own, share, 0.02, &format!("{name}: {function}"));
        }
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
            // inferno takes the event of the first sample, and pconv prefers a clock.
            let event =
                if name.starts_with("spin-two-events") { "--event page-faults" } else { "" };
            assert_eq!(stacks(pconv().arg(&file).words(event)), expected, "{name}");
        }
    }
}
