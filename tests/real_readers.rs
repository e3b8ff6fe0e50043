//! The programs that users open pconv's output with, and the figures that they find in it.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::conversions::{Costs, profiles, seconds_in};
use crate::support::{
    Scratch, assert_close, pconv, program, require_node_package, require_python, require_tool,
};

/// One input of each kind, for the readers that are slow to start.
const SOME: [&str; 9] = [
    "callgrind/plain.callgrind",
    "callgrind/xdebug.cachegrind",
    "cases/f04-rust-array-type.folded",
    "collapsed/shop-py-spy.txt",
    "cpuprofile/app.cpuprofile",
    "perf/parser.perf.txt",
    "pprof/heap.pb.gz",
    "pstats/shop-py3.13.pstats",
    "yappi/wall.ystat",
];

struct Converted {
    what: String,
    path: PathBuf,
    /// The input as `-t json` prints it.
    graph: Value,
}

impl Converted {
    fn is_time(&self) -> bool {
        let unit = self.graph["event"]["unit"].as_str().unwrap();
        unit == "seconds" || seconds_in(unit) != 1.0
    }

    /// By name, the totals of the functions that have no namesake. Times are in seconds.
    fn totals(&self) -> BTreeMap<&str, f64> {
        let scale = seconds_in(self.graph["event"]["unit"].as_str().unwrap());
        let mut totals: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
        for function in self.graph["functions"].as_array().unwrap() {
            let total = function["total"].as_f64().unwrap() * scale;
            totals.entry(function["name"].as_str().unwrap()).or_default().push(total);
        }
        totals
            .into_iter()
            .filter(|(_, all)| all.len() == 1)
            .map(|(name, all)| (name, all[0]))
            .collect()
    }
}

fn convert(inputs: Vec<PathBuf>, ending: &str, scratch: &Scratch) -> Vec<Converted> {
    let convert = |(index, input): (usize, PathBuf)| {
        let path = scratch.path(&format!("{index}{ending}"));
        let run = pconv().arg(&input).arg("-o").arg(&path).arg("-o").arg(scratch.path("in.json"));
        run.succeeds();
        let graph = serde_json::from_str(&scratch.read("in.json")).unwrap();
        Converted { what: input.display().to_string(), path, graph }
    };
    inputs.into_iter().enumerate().map(convert).collect()
}

fn all() -> Vec<PathBuf> {
    profiles().into_iter().map(|(path, _)| path).collect()
}

fn some() -> Vec<PathBuf> {
    SOME.map(crate::support::fixture).to_vec()
}

/// Runs a Python script on all the files at once. It prints a line of JSON for each.
fn python(script: &str, files: &[Converted]) -> Vec<Value> {
    let paths = files.iter().map(|file| &file.path);
    let run = program("python3").args(["-c", script]).args(paths).succeeds();
    let results: Vec<Value> =
        run.text().lines().map(|l| serde_json::from_str(l).unwrap()).collect();
    assert_eq!(results.len(), files.len());
    results
}

/// From rows that start with a name and a self cost.
fn costs_of(rows: &Value, expected: &Costs) -> Costs {
    let rows = rows.as_array().unwrap().iter();
    // pstats has no total of its own, and its sum lacks what yappi did not trace.
    Costs::new(expected.total, rows.map(|row| (row[0].as_str().unwrap(), row[1].as_f64().unwrap())))
}

#[test]
fn pstats_prints_every_profile_with_its_figures() {
    if !require_python("pstats") {
        return;
    }
    let script = "import io, json, pstats, sys
for path in sys.argv[1:]:
    stats = pstats.Stats(path, stream=io.StringIO())
    print(json.dumps([[key[2], row[2], row[3]] for key, row in stats.stats.items()]))
    stats.strip_dirs().sort_stats('cumtime').print_stats().print_callers().print_callees()";
    let scratch = Scratch::new();
    let files = convert(all(), ".pstats", &scratch);
    for (file, rows) in files.iter().zip(python(script, &files)) {
        let expected = Costs::of(&file.graph);
        costs_of(&rows, &expected).assert_equal(&expected, &file.what);
        // Totals that Python's profilers recorded out of bounds are passed on, and not clamped.
        if !file.what.contains("stat") {
            let totals = file.totals();
            for row in rows.as_array().unwrap() {
                let Some(&total) = totals.get(row[0].as_str().unwrap()) else { continue };
                assert_close(row[2].as_f64().unwrap(), total, total * 1e-9, &file.what);
            }
        }
    }
}

#[test]
fn pstats_finds_the_same_table_in_a_copy() {
    if !require_python("pstats") {
        return;
    }
    let script = "import pstats, sys
def table(path):
    rounded = lambda row: (*row[:2], round(row[2], 9), round(row[3], 9))
    return {key: (rounded(row), {caller: rounded(call) for caller, call in row[4].items()})
            for key, row in pstats.Stats(path).stats.items()}
assert table(sys.argv[1]) == table(sys.argv[2])";
    let scratch = Scratch::new();
    let inputs = ["pstats/shop-py3.11.pstats", "cases/p10-py313-threads.pstats"];
    for file in convert(inputs.map(crate::support::fixture).to_vec(), ".pstats", &scratch) {
        program("python3").args(["-c", script, &file.what]).arg(&file.path).succeeds();
    }
}

#[test]
fn snakeviz_loads_every_profile() {
    if !require_python("snakeviz") {
        return;
    }
    let script = "import html, json, pstats, sys
from snakeviz.stats import json_stats, table_rows
for path in sys.argv[1:]:
    stats = pstats.Stats(path)
    tree = json_stats(stats)
    assert all(child in tree for node in tree.values() for child in node['children'])
    print(json.dumps([float(row[1]) for row in table_rows(stats)]))";
    let scratch = Scratch::new();
    let files = convert(all(), ".pstats", &scratch);
    for (file, self_costs) in files.iter().zip(python(script, &files)) {
        let sum = self_costs.as_array().unwrap().iter().map(|cost| cost.as_f64().unwrap()).sum();
        let expected: f64 = Costs::of(&file.graph).by_name.values().sum();
        // Its table has four significant digits.
        assert_close(sum, expected, expected * 1e-3, &file.what);
    }
}

#[test]
fn go_tool_pprof_agrees() {
    if !require_tool("go") {
        return;
    }
    let scratch = Scratch::new();
    for file in convert(some(), ".pb.gz", &scratch) {
        let is_bytes = file.graph["event"]["unit"] == "bytes";
        let (unit, scale) = if file.is_time() {
            ("ns", 1e-9)
        } else if is_bytes {
            ("B", 1.0)
        } else {
            ("minimum", 1.0)
        };
        let go = program("go").words("tool pprof -top -nodefraction=0 -unit").arg(unit);
        let run = go.arg(&file.path).succeeds();
        let number =
            |text: &str| text.trim_end_matches(char::is_alphabetic).parse::<f64>().unwrap() * scale;
        let (heading, table) = run.text().split_once("cum%\n").unwrap();
        let total = heading.split_once(" total\n").unwrap().0.rsplit(' ').next().unwrap();
        let rows: Vec<(&str, f64, f64)> = (table.lines())
            .map(|line| {
                let figures: Vec<&str> = line.split_whitespace().take(4).collect();
                let name = line.splitn(4, '%').last().unwrap().trim_start();
                (name, number(figures[0]), number(figures[3]))
            })
            .collect();
        // Namesakes have a row each, with their place after their name.
        let functions = file.graph["functions"].as_array().unwrap();
        let is_name = |name: &str| functions.iter().any(|function| function["name"] == name);
        let bare = |mut name| {
            while !is_name(name) && name != "(untraced)" {
                name = str::rsplit_once(name, " (").unwrap().0;
            }
            name
        };
        let spending = functions.iter().filter(|function| function["self"] != 0.0).count();
        assert_eq!(
            rows.iter().filter(|row| row.1 != 0.0 && row.0 != "(untraced)").count(),
            spending,
            "{}",
            file.what
        );
        let costs = Costs::new(number(total), rows.iter().map(|&(name, own, _)| (bare(name), own)));
        costs.assert_equal(&Costs::of(&file.graph), &file.what);
        if !file.what.contains("callgrind") && !file.what.contains("stat") {
            let totals = file.totals();
            for (name, _, total) in rows.into_iter().filter(|row| totals.contains_key(row.0)) {
                assert_close(total, totals[name], total * 1e-9, &format!("{}: {name}", file.what));
            }
        }
    }
}

#[test]
fn callgrind_annotate_agrees() {
    if !require_tool("callgrind_annotate") {
        return;
    }
    let scratch = Scratch::new();
    for file in convert(some(), ".callgrind", &scratch) {
        let annotate =
            program("callgrind_annotate").words("--auto=no --threshold=100 --show-percs=no");
        let run = annotate.arg(&file.path).succeeds();
        assert_eq!(run.stderr, "", "{}", file.what);
        // It shows every event, and the unit is the one that pconv reads back.
        let written = pconv().arg(&file.path).words("-t json").succeeds().json();
        let scale = seconds_in(written["event"]["unit"].as_str().unwrap());
        let events =
            run.text().lines().find_map(|line| line.strip_prefix("Events shown:")).unwrap();
        let column =
            events.split_whitespace().position(|name| written["event"]["name"] == name).unwrap();
        let cost = |line: &str| {
            let text = line.split_whitespace().nth(column)?.replace(',', "");
            text.parse::<f64>().ok().map(|cost| cost * scale)
        };
        let rows = run.text().split_once("file:function").unwrap().1;
        let rows: Vec<(&str, f64)> =
            rows.lines().filter_map(|line| Some((line, cost(line)?))).collect();
        let expected = Costs::of(&file.graph);
        let sum = expected.total;
        assert_close(rows.iter().map(|row| row.1).sum(), sum, sum * 1e-9, &file.what);
        let (name, &hottest) = expected.by_name.iter().max_by(|a, b| a.1.total_cmp(b.1)).unwrap();
        let is_its = |line: &str| {
            let rest = line.split_once(&format!(":{name}")).map(|(_, rest)| rest);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\'', ':']))
        };
        let found = rows.iter().filter(|row| is_its(row.0)).map(|row| row.1).sum();
        assert_close(found, hottest, hottest * 1e-9, &format!("{}: {name}", file.what));
    }
}

#[test]
fn inferno_draws_every_sample() {
    if !require_tool("inferno-flamegraph") {
        return;
    }
    let scratch = Scratch::new();
    for file in convert(some(), ".folded", &scratch) {
        let run = program("inferno-flamegraph").words("--minwidth 0").arg(&file.path).succeeds();
        assert_eq!(run.stderr, "", "{}", file.what);
        let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        let svg = roxmltree::Document::parse_with_options(run.text(), options).unwrap();
        let drawn = svg.descendants().find_map(|node| node.attribute("total_samples")).unwrap();
        let text = fs::read_to_string(&file.path).unwrap();
        let stated = text.split_once(" unit=").and_then(|(_, rest)| rest.split(' ').next());
        let scale = seconds_in(stated.or(file.graph["event"]["unit"].as_str()).unwrap());
        let total = Costs::of(&file.graph).total;
        assert_close(drawn.parse::<f64>().unwrap() * scale, total, total * 1e-9, &file.what);
    }
}

#[test]
fn speedscope_files_follow_its_schema_and_keep_their_figures() {
    if !(require_python("jsonschema") && require_node_package("speedscope")) {
        return;
    }
    let script = "import json, jsonschema, sys
schema = json.load(open('node_modules/speedscope/dist/release/file-format-schema.json'))
for path in sys.argv[1:]:
    file = json.load(open(path, encoding='utf-8'))
    jsonschema.validate(file, schema)
    active, frames = file['profiles'][file['activeProfileIndex']], file['shared']['frames']
    # The event has one profile for each thread, unless there are none.
    parts = file['profiles'] if 'thread' in file['exporter'] else [active]
    assert all(len(part['samples']) == len(part['weights']) for part in parts)
    print(json.dumps({
        'title': active['name'] + file['exporter'],
        'unit': active['unit'],
        'length': sum(part['endValue'] - part['startValue'] for part in parts),
        'weights': [weight for part in parts for weight in part['weights']],
        # Namesakes have their object after their name.
        'leaves': [frames[stack[-1]]['name'].split(' (in /')[0] for part in parts for stack in part['samples']]}))";
    let scratch = Scratch::new();
    let files = convert(some(), ".speedscope.json", &scratch);
    for (file, profile) in files.iter().zip(python(script, &files)) {
        let event = file.graph["event"]["name"].as_str().unwrap();
        assert!(profile["title"].as_str().unwrap().contains(event), "{}", file.what);
        let scale = seconds_in(profile["unit"].as_str().unwrap());
        let cost = |value: &Value| value.as_f64().unwrap() * scale;
        let [leaves, weights] = ["leaves", "weights"].map(|key| profile[key].as_array().unwrap());
        let rows = leaves.iter().map(|leaf| leaf.as_str().unwrap()).zip(weights.iter().map(cost));
        let costs = Costs::new(cost(&profile["length"]), rows);
        costs.assert_equal(&Costs::of(&file.graph), &file.what);
    }
}
