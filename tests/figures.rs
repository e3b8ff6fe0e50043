//! Figures that have one home: what is marked as an estimate, and what must agree.

use crate::support::{Scratch, assert_close, named, pconv};

const SHOP: &str = "fixtures/pstats/shop-py3.11.pstats";

#[test]
fn a_self_cost_that_a_filter_estimates_is_marked_everywhere() {
    // `<module>` is charged with imports, which call no own code in truth, but may for all that a
    // call graph says.
    let json = pconv().words("top --mine -r -1 -t json").arg(SHOP).succeeds().json();
    assert_eq!(named(&json["functions"], "<module>")["exact"], false);
    let csv = pconv().words("top --mine -t csv").arg(SHOP).succeeds();
    assert!(csv.text().lines().any(|row| row.starts_with("<module>,") && row.contains(",false,")));
    let text = pconv().words("top --mine --no-callers").arg(SHOP).succeeds();
    assert!(text.text().lines().any(|row| row.ends_with("(<module>)") && row.contains('~')));

    let archive = pconv().words("--mine -t json").arg(SHOP).succeeds();
    let again = pconv().words("top -r -1 -t json").stdin(archive.stdout).succeeds().json();
    assert_eq!(named(&again["functions"], "<module>")["exact"], false);
}

#[test]
fn a_charged_cost_is_exact_where_no_library_calls_back() {
    let graph = "events: Ir\nfl=/app/main.py\nfn=main\n1 5\ncfl=/v/site-packages/lib/a.py\ncfn=load\n\
                 calls=1 1\n1 30\nfl=/v/site-packages/lib/a.py\nfn=load\n1 30\n";
    let summary = pconv().words("summary -t json").stdin(graph).succeeds().json();
    let main = &summary["own"][0];
    assert!(main["charged"] == 35 && main["exact"] == true, "{main}");
}

#[test]
fn counted_calls_give_a_function_in_a_cycle_one_total() {
    let run = |command: &str| {
        let file = "fixtures/looks/pandas.pstats.gz";
        pconv().words(command).arg(file).words("--event calls -t json").succeeds().json()
    };
    let (summary, tree) = (run("summary"), run("tree -n 0.1"));
    let lambda = &summary["own"][0];
    assert!(lambda["name"] == "<lambda>" && lambda["line"] == 7, "{lambda}");
    let is_lambda = |node: &&serde_json::Value| {
        node["name"] == "<lambda>" && node["file"] == lambda["file"] && node["line"] == 7
    };
    let nodes = tree["nodes"].as_array().unwrap().iter().filter(is_lambda);
    let in_tree: f64 = nodes.map(|node| node["total"].as_f64().unwrap()).sum();
    let whole = summary["total"].as_f64().unwrap();
    for figure in ["total", "charged"] {
        assert_close(lambda[figure].as_f64().unwrap(), in_tree, 0.01 * whole, figure);
    }
}

#[test]
fn a_tree_for_programs_has_every_path() {
    let stacks: String =
        (0..1100).flat_map(|a| (0..200).map(move |b| format!("f{a};g{b} 1\n"))).collect();
    let csv = pconv().words("tree -t csv").stdin(stacks).succeeds();
    assert_eq!(csv.text().lines().count(), 1 + 1100 + 1100 * 200);
}

#[test]
fn the_default_event_does_not_depend_on_the_order_of_samples() {
    let cycles = "app 1 1.0: 100 cycles: \n\t1 work+0x1 (/srv/app)\n\n";
    let misses = "app 1 1.1: 7 cache-misses: \n\t1 work+0x1 (/srv/app)\n\n";
    let scratch = Scratch::new();
    let budget = scratch.write("budget.toml", "total = 50");
    for samples in [[cycles, misses], [misses, cycles]] {
        let run = pconv().args(["check", "--budget"]).arg(&budget).stdin(samples.concat()).exits(3);
        assert!(run.text().contains("Event: cycles"), "{}", run.text());
    }
}
