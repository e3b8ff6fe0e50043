use serde_json::{Value, json};

use super::{assert_shows, number};
use crate::support::{
    Runner, assert_close, column, fixture, named, pconv, program, read_fixture, require_python,
};

fn timings(arguments: &str) -> Runner {
    pconv().within(&fixture("csp")).arg("timings").words(arguments)
}

fn json_of(arguments: &str) -> Value {
    timings(arguments).words("-t json").succeeds().json()
}

fn both_csvs(run: &str) -> String {
    format!("{run}.node_data.csv {run}.cycle_data.csv")
}

#[test]
fn figures_are_the_profilers_own() {
    // The CSVs have six digits, and the pickle has all.
    let csvs = ["sim", "dynamic", "live"].map(|run| (run, both_csvs(run), 5e-6));
    for (run, files, precision) in
        csvs.into_iter().chain([("sim", "sim.dump_stats.pickle".to_owned(), 1e-12)])
    {
        let expected: Value =
            serde_json::from_str(&read_fixture(&format!("csp/{run}.results.expected.txt")))
                .unwrap();
        let json = json_of(&files);
        let close = |actual, expected| {
            assert_close(number(actual), number(expected), precision * number(expected), &files)
        };
        let stats = expected["node_stats"].as_object().unwrap();
        assert_eq!(column(&json["nodes"], "name").len(), stats.len());
        for (name, stats) in stats {
            assert_eq!(named(&json["nodes"], name)["executions"], stats["executions"]);
            close(&named(&json["nodes"], name)["total"], &stats["total_time"]);
            close(&named(&json["nodes"], name)["max"], &stats["max_time"]);
        }
        assert_eq!(json["cycles"]["count"], expected["cycle_count"]);
        close(&json["cycles"]["mean"], &expected["average_cycle_time"]);
        close(&json["cycles"]["max"], &expected["max_cycle_time"]);
        for (ours, theirs) in
            [("graph", "graph_info"), ("utilization", "utilization"), ("build_time", "build_time")]
        {
            assert_eq!(
                &json[ours],
                if files.ends_with("pickle") { &expected[theirs] } else { &Value::Null }
            );
        }
    }
}

#[test]
fn figures_and_order_are_those_of_print_stats() {
    for (answers, arguments) in [
        ("sim.print_stats", "sim.dump_stats.pickle".to_owned()),
        ("sim.print_stats-name-3", "sim.dump_stats.pickle --sort name -r 3".to_owned()),
        ("live.json.print_stats", "live.json".to_owned()),
        ("live.memory.json.print_stats", "live.memory.json".to_owned()),
        ("sim.print_stats", both_csvs("sim")),
        ("dynamic.print_stats", both_csvs("dynamic")),
        ("live.print_stats", both_csvs("live")),
    ] {
        let (json, answers) =
            (json_of(&arguments), read_fixture(&format!("csp/{answers}.expected.txt")));
        let (facts, table) = answers.split_once("% Total Time\n").unwrap();
        for (label, value) in [
            ("Build time:", &json["build_time"]),
            ("Number of cycles executed", &json["cycles"]["count"]),
            ("Average cycle execution time (s)", &json["cycles"]["mean"]),
            ("Maximum cycle execution time (s)", &json["cycles"]["max"]),
            ("Average graph utilization", &json["utilization"]),
        ] {
            let printed = facts.split_once(label).unwrap().1.split_whitespace().next().unwrap();
            if !(value.is_null() && arguments.ends_with("csv")) {
                assert_rounds_to(
                    value,
                    if label.ends_with("utilization") { &printed[..5] } else { printed },
                );
            }
        }
        let rows: Vec<Vec<&str>> =
            table.trim_end().lines().map(|row| row.split_whitespace().collect()).collect();
        assert_eq!(column(&json["nodes"], "name").len(), rows.len());
        for (node, row) in json["nodes"].as_array().unwrap().iter().zip(rows) {
            let (name, figures) = row.split_at(row.len() - 5);
            assert_eq!(node["name"], name.join(" "));
            for (field, printed) in
                ["executions", "total", "mean", "max", "percent"].iter().zip(figures)
            {
                assert_rounds_to(&node[field], printed);
            }
        }
    }
}

#[track_caller]
fn assert_rounds_to(actual: &Value, printed: &str) {
    let expected: f64 = printed.parse().unwrap();
    let decimals = printed.split_once('.').map_or(0, |(_, decimals)| decimals.len() as i32);
    assert_close(
        number(actual),
        expected,
        0.5001 * 10f64.powi(-decimals) + 5e-6 * expected,
        printed,
    );
}

#[test]
fn the_report_has_graph_info_and_memory() {
    let squeezed = |text: &str| {
        Vec::from_iter(text.lines().map(|it| Vec::from_iter(it.split_whitespace()).join(" ")))
    };
    let report = squeezed(timings("sim.dump_stats.pickle").succeeds().text());
    let expected = squeezed(&read_fixture("csp/sim.graph_info.expected.txt"));
    let has_figure =
        |line: &&String| line.ends_with(|c: char| c.is_ascii_digit()) && !line.starts_with("Size");
    expected.iter().filter(has_figure).for_each(|line| assert!(report.contains(line), "{line}"));
    assert!(
        report
            .iter()
            .any(|line| line.starts_with("Longest path: 7 nodes: csp.timer -> count -> price"))
    );

    let report =
        squeezed(timings("").stdin(read_fixture("csp/live.memory.json")).succeeds().text());
    assert!(report.contains(&"<class 'dict'> 33,394 10,129,936".to_owned()), "{report:?}");
}

#[test]
fn percentiles_are_those_of_pythons_statistics() {
    if !require_python("statistics") {
        return;
    }
    let script = "import statistics, sys; q = statistics.quantiles(map(float, sys.stdin), n=100, \
                  method='inclusive'); print([q[49], q[89], q[98]])";
    let json = json_of(&both_csvs("sim"));
    let (nodes, cycles) =
        (read_fixture("csp/sim.node_data.csv"), read_fixture("csp/sim.cycle_data.csv"));
    let prices: Vec<&str> = nodes.lines().filter_map(|row| row.strip_prefix("price,")).collect();
    for (ours, times) in [
        (named(&json["nodes"], "price"), prices),
        (&json["cycles"], cycles.lines().skip(1).collect()),
    ] {
        let theirs =
            program("python3").args(["-c", script]).stdin(times.join("\n")).succeeds().json();
        for (index, name) in ["p50", "p90", "p99"].into_iter().enumerate() {
            assert_close(number(&ours[name]), number(&theirs[index]), 1e-15, name);
        }
    }
}

#[test]
fn sort_keys_order_the_nodes() {
    let csv = "Node Type,Execution Time\nb,3\nb,3\nc,1\nc,1\nc,1\nd,5\na,0.5\n";
    for (key, order) in
        [("total_time", "bdca"), ("executions", "cbad"), ("max_time", "dbca"), ("name", "abcd")]
    {
        let json = timings("-t json --sort").arg(key).stdin(csv).succeeds().json();
        assert_eq!(
            String::from_iter(column(&json["nodes"], "name").iter().flat_map(|it| it.as_str())),
            order
        );
    }
    timings("live.json --sort p99").exits(1).says("node CSV");
}

#[test]
fn nested_rows_are_pointed_out() {
    assert!(timings("dynamic.node_data.csv").succeeds().text().contains("dynamic<sub> includes"));
    assert_eq!(named(&json_of("dynamic.node_data.csv")["nodes"], "dynamic<sub>")["nested"], true);
}

#[test]
fn a_trip_through_a_spreadsheet_changes_nothing() {
    let read = |csv: &str| timings("-t json").stdin(csv).succeeds().json();
    let clean = read("Node Type,Execution Time\nrisk, \"slow\" path,0.25\nf,2.5e-07\n");
    assert_eq!(column(&clean["nodes"], "name"), ["risk, \"slow\" path", "f"]);
    for saved in [
        "\u{feff}Node Type,Execution Time,\r\nrisk,\" \"\"slow\"\" path\",0.25\r\nf,2.50E-07,\r\n,,\r\n",
        "\"Node Type\",\"Execution Time\"\n\"risk, \"\"slow\"\" path\",\"0,25\"\n\"f\",\"2,5e-07\"\n",
        "sep=;\nRun 7;\n\nNODE TYPE;EXECUTION TIME\n\"risk, \"\"slow\"\" path\";0,25\nf;2,5E-07\nTotal;0,25\n",
        "Node Type;Execution Time;\nrisk;\" \"\"slow\"\" path\";0,25\nf;2,5E-07;\n",
        "Node Type,Execution Time,Note\nrisk, \"slow\" path,0.25,a\nf,2.5e-07,7\n",
        "\tExecution Time\tNode Type\n0\t0.25\trisk, \"slow\" path\n1\t2.5e-07\tf",
    ] {
        assert_eq!(read(saved), clean, "{saved}");
    }
    assert_eq!(read("Execution Time\n0,25\n\"0,75\"\n")["cycles"]["mean"], 0.5);
    timings("").stdin("Node Type,Execution Time\nf,0,25\n").exits(1).says("line 2").says("comma");
    timings("").stdin("Node Type,Execution Time\nf,1\ng,#NUM!\n").exits(1).says("line 3");
    timings("").stdin("Node Type,Execution Time\nf,0.25,0.5\n").exits(1).says("needs a heading");
    timings("").stdin("f,0.25\n").exits(1).says("Node Type,Execution Time");
}

#[test]
fn a_last_row_is_skipped_wherever_it_is_cut() {
    let whole = "Node Type,Execution Time\nf,1.23456e-05\n";
    for row in ["f,2.71828e-07", "f,0.000314159"] {
        for length in 1..=row.len() {
            let run = timings("-t json").stdin(format!("{whole}{}", &row[..length])).succeeds();
            let is_whole = length == row.len();
            assert_eq!(
                run.json()["nodes"][0]["executions"],
                1 + u64::from(is_whole),
                "{length} of {row}"
            );
            assert_eq!(run.stderr.contains("line 3: skipped the last row"), !is_whole);
        }
    }
}

#[test]
fn summaries_that_are_cut_or_empty_say_so() {
    for file in ["live.json", "sim.dump_stats.pickle"] {
        timings("")
            .stdin(&std::fs::read(fixture("csp").join(file)).unwrap()[..300])
            .exits(1)
            .says("truncated");
    }
    timings("").stdin("No profiler info available...").exits(1).says("no data yet");
    timings("").stdin("Node Type,Execution Time\n").exits(1).says("no samples");
}

#[test]
fn inputs_of_one_run_are_not_counted_twice() {
    let json = json_of("sim.node_data.csv sim.dump_stats.pickle");
    assert_eq!(
        (&named(&json["nodes"], "alert")["executions"], &json["graph"]["node_count"]),
        (&json!(117), &json!(14))
    );
    assert_eq!(json_of("live.memory.json live.json")["cycles"]["count"], 33);
    assert_eq!(json_of("sim.dump_stats.pickle live.json")["cycles"]["count"], 118 + 32);
}

#[test]
fn charts_have_titles_units_and_legends() {
    let run = timings(&both_csvs("dynamic")).words("-t svg").succeeds();
    assert_shows(
        &run,
        &["Time by node type", "Total time (ms)", "dynamic<sub>", "Cycle times", "Cycles"],
    );
}

#[test]
fn a_spreadsheets_error_value_is_a_bad_row() {
    for value in ["#VALUE!", "#N/A", "#NAME?", "####"] {
        timings("")
            .stdin(format!("Execution Time\n# a note\n{value}\n1\n"))
            .exits(1)
            .says("line 3");
        let nodes = format!("Node Type,Execution Time\n{value},1\nf,1\n");
        timings("").stdin(nodes).exits(1).says("line 2");
    }
}

#[test]
fn restrict_counts_rows_as_in_top() {
    let rows = |flags: &str| {
        let run = timings(flags).stdin("Node Type,Execution Time\nf,1\ng,2\n").succeeds();
        column(&run.json()["nodes"], "name").len()
    };
    assert_eq!(["-t json -r 0", "-t json --restrict 1", "-t json -r -1"].map(rows), [0, 1, 2]);
}
