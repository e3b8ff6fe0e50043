//! `pconv top`, and the function table of `-t csv|text|markdown`.

use std::collections::HashMap;
use std::fs;

use crate::support::{
    Scratch, assert_close, fixture, fixtures_in, pconv, program, read_fixture, require_python,
};

const NATIVE: &str = "fixtures/callgrind/plain.callgrind";
const SHOP: &str = "fixtures/pstats/shop-py3.11.pstats";

fn top(words: &str) -> String {
    pconv().arg("top").words(words).succeeds().text().to_owned()
}

fn csv_rows(text: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// A report without its first line, which names the file, and with no spaces at the ends of lines.
fn body(report: &str) -> Vec<&str> {
    report.lines().skip(1).map(str::trim_end).collect()
}

/// yappi swaps a function's two counts, and with them the divisors of the two `percall` columns.
/// Gives the fields of such a line as they should be, without those columns.
fn unswapped(line: &str) -> Option<Vec<String>> {
    let mut fields: Vec<String> = line.split_whitespace().map(str::to_owned).collect();
    let ordered = |a: &str, b: &str| {
        let (a, b): (u64, u64) = (a.parse().ok()?, b.parse().ok()?);
        Some((a.max(b).to_string(), a.min(b).to_string()))
    };
    if line.contains("primitive calls") {
        (fields[0], fields[3]) = ordered(&fields[0], &fields[3][1..])?;
        return Some(fields);
    }
    let (a, b) = fields.first()?.split_once('/')?;
    let (calls, primitive) = ordered(a, b)?;
    let is_function_row = fields.get(4)?.parse::<f64>().is_ok();
    is_function_row
        .then(|| [&[calls, primitive], &fields[1..2], &fields[3..4], &fields[5..]].concat())
}

#[test]
fn yappi_reports_equal_those_of_profile_stats_with_the_counts_put_right() {
    for run in ["cpu", "wall", "wall-builtins", "v1.0-py36-wall", "v1.0-py27-cpu-builtins"] {
        for (suffix, flags) in [("", ""), ("-r5-cumtime-c", "-r 5 -s cumtime -c")] {
            let expected = fixture(&format!("yappi/{run}.profile-stats{suffix}.expected.txt"));
            let expected = fs::read_to_string(expected).unwrap();
            let actual = top(&format!("fixtures/yappi/{run}.pstat {flags}"));
            assert_eq!(body(&actual).len(), body(&expected).len(), "{run} {flags}");
            for (actual, expected) in body(&actual).into_iter().zip(body(&expected)) {
                match unswapped(expected) {
                    Some(expected) => assert_eq!(unswapped(actual), Some(expected), "{run}"),
                    None => assert_eq!(actual, expected, "{run} {flags}"),
                }
            }
        }
    }
    let report = top("fixtures/yappi/cpu.pstat -s calls -r 2 -c");
    assert!(report.contains(" 22812 function calls (18390 primitive calls) in 0.032 seconds"));
    assert!(report.contains("   4227/9    0.010    0.000    0.010    0.001 jobs.py:4(fib)\n"));
}

#[test]
fn reports_equal_those_of_pstats_for_every_key() {
    if !require_python("pstats") {
        return;
    }
    let script = "import pstats, sys
stats = pstats.Stats(sys.argv[1]).sort_stats(*sys.argv[2].split(','))
stats.print_stats(30).print_callers(30).print_callees(30)";
    let keys = "calls ncalls pcalls time tottime cumtime cumulative filename module line name nfl \
                stdname cumt,l f,na";
    for keys in keys.split(' ') {
        let expected = program("python3").args(["-c", script, SHOP, keys]).succeeds();
        let actual = top(&format!("{SHOP} -s {keys} -r 30 --callees"));
        assert_eq!(body(&actual), body(expected.text()), "{keys}");
    }
}

#[test]
fn bad_keys_and_limits_are_wrong_usage() {
    pconv().args(["top", SHOP, "-s", "cum"]).exits(2).says("one of cumtime, cumulative");
    pconv().args(["top", SHOP, "-s", "time,speed"]).exits(2).says("no key 'speed'");
    pconv().args(["top", SHOP, "-r", "many"]).exits(2);
}

#[test]
fn the_limit_may_be_zero_or_none() {
    let input = "fixtures/cases/p01-recursion.pstats";
    assert_eq!(
        body(&top(&format!("{input} -r 0"))),
        ["", "         17 function calls (10 primitive calls) in 38.000 seconds", ""]
    );
    assert_eq!(csv_rows(&top(&format!("{NATIVE} -t csv"))).len(), 20);
    let all = pconv().args([NATIVE, "-t", "csv"]).succeeds();
    assert_eq!(top(&format!("{NATIVE} -r -1 -t csv")), all.text());
    assert!(csv_rows(all.text()).len() > 200);
}

#[test]
fn an_empty_sort_keeps_the_order_of_the_file() {
    let listed = read_fixture("yappi/wall.stats.expected.txt");
    let report = pconv().args(["top", "fixtures/yappi/wall.pstat", "-s", ""]).succeeds();
    assert!(report.text().contains("   Random listing order was used\n"));
    assert!(listed.lines().nth(1).unwrap().contains("server.py:17 run"));
    assert!(report.text().lines().nth(8).unwrap().ends_with("server.py:17(run)"));
}

#[test]
fn compact_adds_up_functions_that_then_collide() {
    let stacks = "main (m.py:1);f (a/x.py:2) 3\nmain (m.py:1);f (b/x.py:2);f (a/x.py:2) 4\n";
    let run = pconv().words("top -c -t csv").stdin(stacks).succeeds();
    let rows = csv_rows(run.text());
    assert_eq!(rows.len(), 2);
    let figures = ["name", "file", "self", "total"].map(|field| &*rows[0][field]);
    assert_eq!(figures, ["f", "x.py", "7", "7"]);
}

#[test]
fn compact_agrees_with_strip_dirs() {
    if !require_python("pstats") {
        return;
    }
    let scratch = Scratch::new();
    let script = "import marshal, pstats
main = ('/app/main.py', 1, 'main')
table = {main: (1, 1, 1.0, 7.0, {}), ('~', 0, '<len>'): (0, 0, 0.0, 0.0, {})}
for folder, time in ('a', 2.0), ('b', 4.0):
    table[f'/{folder}/__init__.py', 1, '<module>'] = (1, 1, time, time, {main: (1, 1, time, time)})
with open('in', 'wb') as file:
    marshal.dump(table, file)
pstats.Stats('in').strip_dirs().sort_stats('time').print_stats()";
    let expected = program("python3").args(["-c", script]).within(scratch.root()).succeeds();
    let actual = pconv().words("top in -c --no-callers").within(scratch.root()).succeeds();
    assert_eq!(body(actual.text()), body(expected.text()));
}

#[test]
fn a_filter_picks_rows_and_leaves_their_figures() {
    let all = csv_rows(&top(&format!("{NATIVE} -r -1 -t csv")));
    let expected: Vec<_> =
        all.into_iter().filter(|row| row["name"].starts_with("parse_")).collect();
    assert_eq!(expected.len(), 2);
    assert_eq!(csv_rows(&top(&format!("{NATIVE} --filter parse_* -t csv"))), expected);
    let copied = top("fixtures/yappi/cpu.pstat -c --filter jobs.py:4(fib)");
    assert!(copied.contains("from 47 to 1 due to restriction <'jobs.py:4(fib)'>"), "{copied}");
    pconv().args(["top", NATIVE, "--filter", "parse_exp"]).exits(1).says("'parse_expr'");
}

#[test]
fn other_inputs_show_their_own_unit_with_shares_and_marks() {
    let report = top("fixtures/cases/c01-direct-recursion.callgrind -s total -r 2 --callers");
    let expected = [
        "",
        "Event:     Ir (count)",
        "Total:     100 Ir",
        "Functions: 2 of 3, by total cost",
        "",
        "Self  Self %  Total  Total %  Calls  Function  Where",
        "  40  40.00%    100  100.00%         main      a.c",
        "  40  40.00%     60   60.00%      4  walk      a.c",
        "",
        "Callers",
        "Total  Total %  Calls  Function   Where",
        "  100  100.00%         main       a.c",
        "   60   60.00%      4  walk       a.c",
        "   60   60.00%      1    <- main  a.c",
        "  ~60  ~60.00%      3    <- walk  a.c",
    ];
    assert_eq!(body(&report), expected);
    assert!(!top("fixtures/cases/f01-recursion.folded").contains("Calls"), "samples are no calls");
}

#[test]
fn csv_and_json_list_calls() {
    let stacks = "main;a;leaf 2\nmain;b;leaf 5\nmain;b;leaf;deep 1\n";
    let run =
        |flags: &str| pconv().words("top --filter leaf").words(flags).stdin(stacks).succeeds();
    let rows = csv_rows(run("--callers --callees -t csv").text());
    let calls: Vec<_> =
        rows.iter().map(|row| ["caller", "callee", "self", "total"].map(|f| &*row[f])).collect();
    assert_eq!(
        calls,
        [["b", "leaf", "5", "6"], ["a", "leaf", "2", "2"], ["leaf", "deep", "1", "1"]]
    );

    let json = run("-t json").json();
    let leaf = &json["functions"][0];
    assert_eq!([&json["total"], &leaf["self"], &leaf["total"]], [8, 7, 8]);
    assert_eq!([&leaf["callers"][0]["name"], &leaf["callees"][0]["name"]], ["b", "deep"]);
    assert!(leaf["calls"].is_null());
}

#[test]
fn csv_shares_add_up() {
    for input in fixtures_in("callgrind") {
        let run = pconv().arg(&input).words("-t csv").succeeds();
        let shares = csv_rows(run.text()).into_iter().map(|row| row["self_percent"].parse::<f64>());
        assert_close(shares.map(Result::unwrap).sum(), 100.0, 1e-6, input.to_str().unwrap());
    }
}

#[test]
fn names_stay_text() {
    let stacks = "main;=cmd|' /c calc'!A0 3\n\x1b[2J<b>x</b> 2\n";
    for command in ["top", ""] {
        let run = |format| pconv().words(command).args(["-t", format]).stdin(stacks).succeeds();
        assert_eq!(csv_rows(run("csv").text())[0]["name"], "'=cmd|' /c calc'!A0");
        assert!(!run("text").text().contains('\x1b'));
        let markdown = run("markdown");
        assert!(markdown.text().contains(r"=cmd\|") && !markdown.text().contains("<b>"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn text_fits_a_terminal() {
    if !crate::support::require_tool("script") {
        return;
    }
    for input in [SHOP, NATIVE] {
        let command = format!("stty rows 24 cols 72; \"$PCONV\" top {input} --callers --callees");
        let run = program("script").args(["-qec", &command, "/dev/null"]);
        let run = run.env("PCONV", env!("CARGO_BIN_EXE_pconv")).succeeds();
        let widest = run.text().lines().map(|line| line.trim_end().chars().count()).max();
        assert_eq!(widest, Some(72), "{}", run.text());
    }
}

#[test]
fn a_total_that_threads_spoiled_is_clamped_and_marked() {
    let report = top("fixtures/cases/p10-py313-threads.pstats -r 1");
    assert!(report.contains("60/2    0.374    0.006   ~0.374   ~0.187 thr.py:2(spin)"), "{report}");
}
