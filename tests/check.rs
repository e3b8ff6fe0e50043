//! `pconv check`.

use crate::support::{Runner, Scratch, pconv};

const STACKS: &str = "main;load;load_row 30\nmain;load 20\nmain;draw 50\n";

fn check(scratch: &Scratch, budget: impl AsRef<[u8]>) -> Runner {
    pconv().words("check --budget").arg(scratch.write("budget.toml", budget)).stdin(STACKS)
}

fn rule(pattern: &str, ceilings: &str) -> String {
    format!("[[function]]\nmatch = '{pattern}'\n{ceilings}\n")
}

#[test]
fn the_first_version_of_the_format_is_read() {
    let check = |run| pconv().words("check --budget fixtures/budget/v1.toml -t json").arg(run);
    let met = check("fixtures/pstats/shop-py3.11.pstats").succeeds().json();
    assert_eq!(met["checks"].as_array().unwrap().len(), 6);
    let over =
        check("fixtures/pstats/shop-py3.11-slower.pstats").exits(3).says("has calls 12, over 2");
    assert_eq!(over.json()["passed"], false);
}

#[test]
fn a_figure_may_reach_its_ceiling_and_not_pass_it() {
    let scratch = Scratch::new();
    for (at, under) in [
        ("total = 100".to_owned(), "total = 99".to_owned()),
        (rule("load", "self = '20%'"), rule("load", "self = '19.9%'")),
        (rule("load*", "self = 50"), rule("load*", "self = 49")),
        // `load_row` runs inside `load`, and counts once.
        (rule("load*", "total = 50"), rule("load*", "total = 49")),
        (rule("load*", "self = 30\neach = true"), rule("load*", "self = 29\neach = true")),
    ] {
        check(&scratch, at).succeeds();
        check(&scratch, under).exits(3).says("over budget");
    }
}

#[test]
fn mistakes_in_a_budget_are_errors() {
    let scratch = Scratch::new();
    for (budget, message) in [
        (rule("laod", "self = 1"), "did you mean 'load'"),
        (rule("load", "slef = 1"), "line 3: unknown field `slef`"),
        (rule("load", ""), "no ceiling"),
        (rule("load", "self = '1 s'"), "cannot limit samples"),
        (rule("load", "calls = 1"), "counts no calls"),
        ("totl = 1".into(), "unknown field `totl`"),
        ("total = -1".into(), "0 or more"),
        ("total = '50%'".into(), "always 100%"),
        ("schema = 2\ntotal = 1".into(), "schema"),
        ("event = 'Ir'\ntotal = 1".into(), "no event named 'Ir'"),
        (String::new(), "no ceiling"),
    ] {
        check(&scratch, budget).exits(1).says(message);
    }
}

#[test]
fn a_budget_saved_on_windows_is_the_same_budget() {
    let text = format!("\u{feff}{}", rule("draw", "self = 49").replace('\n', "\r\n"));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into_bytes(), utf16] {
        check(&Scratch::new(), bytes).exits(3).says("has self 50, over 49");
    }
}

#[test]
fn an_unknown_call_count_is_not_zero() {
    let scratch = Scratch::new();
    let run = "events: Ir\nfn=main\n1 5\ncfn=work\ncalls=2 2\n1 9\nfn=work\n2 9\n";
    let check = |pattern, ceilings| check(&scratch, rule(pattern, ceilings)).stdin(run);
    check("main", "calls = 0").exits(1).says("no call count for 'main'");
    check("*", "calls = 2\neach = true").succeeds();
    check("*", "calls = 1").exits(3);
}
