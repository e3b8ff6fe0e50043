//! HTML pages as files. `browser/` tests them in use.

use serde_json::{Value, json};

use crate::support::{Listed, Page, Scratch, assert_close, fixtures_in, pconv};

const PARSER: &str = "fixtures/callgrind/plain.callgrind";
const ORDERS: &str = "fixtures/truth/orders.pstats.gz";
const SHOP: &str = "fixtures/pstats/shop-py3.11.pstats";
const NODE: &str = "fixtures/cpuprofile/app.cpuprofile";

fn page(words: &str) -> String {
    pconv().words(words).words("-t html").succeeds().text().to_owned()
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.split_once(start).unwrap().1.split_once(end).unwrap().0
}

fn figures(input: &str) -> Page {
    Page::of(&pconv().words(input).words("-t html").succeeds())
}

/// A list in the JSON of a command.
fn list(words: &str, key: &str) -> Vec<Value> {
    pconv().words(words).words("-t json").succeeds().json()[key].as_array().unwrap().clone()
}

/// Asserts that the page and a command have the same costs, in any order and apart from zeros.
#[track_caller]
fn assert_same_costs(page: &[Listed], command: &[Value], key: &str) {
    let mut ours: Vec<f64> = page.iter().map(|it| it.cost).collect();
    let mut theirs: Vec<f64> = command.iter().map(|it| it[key].as_f64().unwrap()).collect();
    for costs in [&mut ours, &mut theirs] {
        costs.retain(|&cost| cost != 0.0);
        costs.sort_by(f64::total_cmp);
    }
    assert!(!ours.is_empty());
    assert_eq!(ours, theirs, "{key}");
}

#[test]
fn charged_costs_are_those_of_summary_and_exceed_no_total() {
    for input in [ORDERS, SHOP, NODE] {
        let page = figures(input);
        let charged = page.summary("own");
        assert_same_costs(&charged, &list(&format!("summary {input}"), "own"), "charged");
        let totals = page.functions("totals");
        for own in charged {
            let total = totals.iter().find(|it| it.label == own.label).unwrap();
            assert!(own.cost <= total.cost, "{own:?} of {input}");
        }
    }
}

#[test]
fn the_treemap_and_the_summary_have_the_packages_of_top() {
    for input in [ORDERS, SHOP, NODE] {
        let page = figures(input);
        let (treemap, packages) = (page.treemap(), page.packages());
        for package in list(&format!("top {input} --group-by package --restrict=-1"), "functions") {
            let (name, cost) =
                (package["name"].as_str().unwrap(), package["self"].as_f64().unwrap());
            assert_close(treemap.get(name).copied().unwrap_or(0.0), cost, 1e-9, name);
            let listed = packages.iter().filter(|it| it.0 == name).map(|it| it.2);
            assert_close(listed.sum(), cost, 1e-9, name);
        }
    }
}

#[test]
fn the_treemap_has_a_built_in_in_the_package_of_each_caller() {
    let scratch = Scratch::new();
    let stacks = |in_django: u32| {
        let (main, len) = ("main (/srv/app/cli.py:1)", "<built-in method builtins.len> (~:0)");
        let get = "get (/venv/lib/python3.11/site-packages/django/db/base.py:2)";
        format!("{main} 1\n{main};{len} 2\n{main};{get};{len} {in_django}\n")
    };
    let (base, new) = (scratch.write("a.folded", stacks(4)), scratch.write("b.folded", stacks(9)));
    let boxes = |run| Vec::from_iter(Page::of(&run).treemap());
    let expected = |django| [("app".to_owned(), 3.0), ("django".to_owned(), django)];
    assert_eq!(boxes(pconv().arg(&base).words("-t html").succeeds()), expected(4.0));
    assert_eq!(
        boxes(pconv().arg("diff").args([base, new]).words("-t html").succeeds()),
        expected(9.0)
    );
}

#[test]
fn the_treemap_adds_up_by_folder_and_sizes_by_magnitude() {
    let stacks = "f (/srv/app/a.py:1) 1\ng (/srv/app/db/sql/b.py:1) 2\nh (/srv/app/a.py:5) -4\n";
    let data = pconv().words("-t html").stdin(stacks).succeeds().page_data();
    let tree = &data["measures"][0]["packages"];
    assert_eq!(tree["groups"], json!(["all", "app", "a.py", "…/sql/b.py"]));
    assert_eq!(tree["depth"], json!([0, 1, 2, 3, 3, 2, 3]));
    assert_eq!(tree["weights"]["cost"], json!([-1, -1, -3, 1, -4, 2, 2]));
    assert_eq!(tree["weights"]["size"], json!([7, 7, 5, 1, 4, 2, 2]));
}

#[test]
fn own_code_has_the_figures_of_mine() {
    for input in [ORDERS, SHOP, NODE, PARSER] {
        let own = figures(input).own().unwrap();
        let top = list(&format!("top {input} --mine --restrict=-1"), "functions");
        assert_same_costs(&own.functions("self"), &top, "self");
        assert_same_costs(&own.functions("totals"), &top, "total");
    }
}

#[test]
fn a_self_cost_is_marked_where_it_holds_estimates() {
    let page = figures(ORDERS);
    assert!(page.functions("self").iter().all(|it| it.exact));
    // Django calls back into the shop, so a call graph cannot say whom its cost is for.
    let own = page.own().unwrap().functions("self");
    assert!(!own.iter().find(|it| it.label.ends_with("serialize")).unwrap().exact);
}

#[test]
fn calls_have_the_costs_and_marks_of_top() {
    // cProfile gave one of its calls more than the caller's total, so that is cut down.
    let input = "fixtures/gate/orders-n-plus-1/base/1.pstats.gz";
    let mut callers = Vec::new();
    for function in list(&format!("top {input} --callers --restrict=-1"), "functions") {
        callers.extend(function["callers"].as_array().unwrap().clone());
    }
    let page = figures(input).callers("");
    assert_same_costs(&page, &callers, "total");
    let (_, estimates): (Vec<_>, Vec<_>) = page.into_iter().partition(|it| it.exact);
    callers.retain(|it| it["exact"] == false);
    assert_same_costs(&estimates, &callers, "total");
}

#[test]
fn idle_time_is_in_no_figure() {
    let stacks =
        "main (/srv/app/cli.js:1) 30\nmain (/srv/app/cli.js:1);read (node:fs:9) 10\n(idle) 60\n";
    let run = pconv().words("-t html").stdin(stacks).succeeds();
    let page = Page::of(&run);
    for page in [&page, &page.own().unwrap()] {
        assert_eq!(page.total(), 40.0);
        assert_eq!(page.treemap().values().sum::<f64>(), 40.0);
        assert_eq!(page.functions("self").iter().map(|it| it.cost).sum::<f64>(), 40.0);
    }
    let data = run.page_data();
    for measure in [&data["measures"][0], &data["own"]["measures"][0]] {
        assert_eq!(measure["whole"], 40.0);
        assert_eq!(measure["facts"], json!(["60 samples of idle time is set aside"]));
    }
}

#[test]
fn every_tree_holds_the_profile_total() {
    for input in ["collapsed", "pprof", "cpuprofile"].into_iter().flat_map(fixtures_in) {
        let json = pconv().arg(&input).words("-t json").succeeds().json();
        let data = pconv().arg(&input).words("--keep-idle -t html").succeeds().page_data();
        let measure = &data["measures"][data["firstMeasure"].as_u64().unwrap() as usize];
        for tree in ["topDown", "bottomUp", "packages"] {
            let cost = measure[tree]["weights"]["cost"][0].as_f64().unwrap();
            let total = cost / measure["scale"]["divisor"].as_f64().unwrap();
            assert_eq!(Some(total), json["total"].as_f64(), "{tree} of {}", input.display());
        }
    }
}

#[test]
fn a_tree_says_whether_frames_were_left_out() {
    let is_thinned = |leaves: usize| {
        let stacks: String = (0..leaves).map(|leaf| format!("main;f{leaf} 1\n")).collect();
        let data = pconv().words("-t html").stdin(stacks).succeeds().page_data();
        data["measures"][0]["topDown"]["thinned"] == true
    };
    assert!(!is_thinned(100));
    assert!(is_thinned(31_000));
}

#[test]
fn a_page_with_no_room_for_all_functions_keeps_the_largest_and_says_so() {
    let small = (0..60_100).map(|n| format!("main (app.py:1);f{n} (app.py:2) 1\n"));
    let stacks: String = small.chain(["main (app.py:1);big (app.py:3) 7\n".to_owned()]).collect();
    let run = pconv().words("-t html").stdin(stacks).succeeds();
    assert!(run.text().contains("no room for the 102 smallest functions"));
    let page = Page::of(&run);
    assert_eq!(page.total(), 60_107.0);
    let costs = page.functions("self");
    let cost_of = |name: &str| costs.iter().find(|it| it.label == name).unwrap().cost;
    assert_eq!([cost_of("big"), cost_of("(smaller functions)")], [7.0, 102.0]);
    assert_eq!(page.summary("own")[0].label, "big");
}

#[test]
fn the_policy_allows_only_the_pages_own_script_and_style() {
    for words in [PARSER, "usage fixtures/o2/serial"] {
        let page = page(words);
        let policy = between(&page, r#""Content-Security-Policy" content=""#, "\"");
        assert!(policy.starts_with("default-src 'none'; script-src 'sha256-"), "{policy}");
        assert!(!policy.contains("unsafe") && !policy.contains("connect-src"), "{policy}");
    }
}

#[test]
fn the_summary_shows_without_scripts() {
    let page = page("fixtures/cases/f08-diff-before.folded");
    let by_self = between(&page, "<h2>Hottest functions by self cost</h2>", "</table>");
    assert!(between(by_self, "<tbody>", "</tr>").contains("60.0%"), "{by_self}");
    assert!(between(by_self, "<tbody>", "</tr>").contains("legacy"), "{by_self}");
}

#[test]
fn source_text_needs_source_root() {
    let run = |words: &str| {
        let profile = "events: Ir\nfl=fixtures/programs/main.c\nfn=main\n12 5\n";
        pconv().words(words).words("-t html").stdin(profile).succeeds()
    };
    assert!(!run("").text().contains("int argc"));
    assert!(run("--source-root fixtures/programs").text().contains("int argc"));
    let elsewhere = run("--source-root fixtures/pprof").says("none of the profile's source files");
    assert!(!elsewhere.text().contains("int argc"));
}

#[test]
fn the_page_does_not_depend_on_threads() {
    let with = |threads| {
        let pconv = pconv().env("RAYON_NUM_THREADS", threads);
        pconv.words("fixtures/pprof/heap.pb.gz -t html").succeeds().stdout
    };
    assert!(with("1") == with("4"));
}

#[test]
fn run_records_get_tables_and_charts() {
    for words in [
        "durations fixtures/radical/entk-current",
        "timings fixtures/csp/sim.node_data.csv",
        "usage fixtures/o2/sim-log",
    ] {
        let page = page(words);
        assert!(page.contains("<figure class=\"wide\"><svg") && page.contains("<td"), "{words}");
    }
}

#[test]
fn each_page_has_only_its_own_warnings() {
    let scratch = Scratch::new();
    let inputs = "fixtures/cases/c12-cut-after-calls.callgrind fixtures/cases/c01-direct-recursion.callgrind";
    pconv().words(inputs).words("--lenient -t html -o").arg(scratch.path("pages/")).succeeds();
    let notices =
        |name: &str| between(&scratch.read(name), r#"<ul id="notices">"#, "</ul>").to_owned();
    assert!(notices("pages/c12-cut-after-calls.html").contains("line 12"));
    assert_eq!(notices("pages/c01-direct-recursion.html"), "");

    let outputs = ["-o".into(), scratch.path("a.pstats"), "-o".into(), scratch.path("a.html")];
    pconv().arg(PARSER).args(outputs).succeeds().says("leaves out");
    assert_eq!(notices("a.html"), "");
}

#[test]
fn a_comparison_with_no_room_for_all_functions_keeps_the_largest_changes_and_totals() {
    let scratch = Scratch::new();
    let side = |name: &str, small: u32, slower: u32| {
        let mut stacks: String = (0..60_100).map(|n| format!("main;f{n} {small}\n")).collect();
        stacks += &format!("main;steady 9000\nmain;slower {slower}\nmain;tiny {}\n", small % 2 * 7);
        scratch.write(name, stacks)
    };
    let sides = [side("base.folded", 10, 1000), side("new.folded", 11, 900_000)];
    let run = pconv().arg("diff").args(sides).words("-t html").succeeds();
    assert!(run.text().contains("no room for 104 functions and 104 calls"));
    let page = Page::of(&run);
    assert_eq!(page.total(), f64::from(60_100 * 11 + 9000 + 900_000 + 7));
    let totals = page.functions("totals");
    assert_eq!(totals.len(), 60_000);
    for (label, cost) in [("slower", 900_000.0), ("steady", 9000.0), ("tiny", 7.0)] {
        assert_eq!(totals.iter().find(|it| it.label == label).unwrap().cost, cost);
        assert_eq!(page.callers(label), [Listed { label: "main".to_owned(), cost, exact: true }]);
    }

    // `steady` did not change, so it is the comparison's last function, and has another row here.
    let data = run.page_data();
    let tree = &data["measures"][0]["topDown"];
    let costs = tree["weights"]["cost"].as_array().unwrap();
    let node = costs.iter().position(|cost| cost == 9000).unwrap();
    assert_eq!(totals[tree["item"][node].as_u64().unwrap() as usize].label, "steady");
}
