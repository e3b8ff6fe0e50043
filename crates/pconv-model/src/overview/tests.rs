use super::*;
use crate::testing::stacks;
use crate::{Figures, Profile};

const MAIN: &str = "main|shop/cli.py";
const LABEL: &str = "label|shop/models.py";
const LOAD: &str = "_find_and_load|<frozen importlib._bootstrap>";

/// Each box as `name total here`, and each join as `from -> to total`, or `..>` if it is dashed.
fn described(profile: &Profile, overview: &Overview) -> Vec<String> {
    let name = |index: usize| match overview.boxes[index].part {
        Part::All => "all",
        Part::Imports => "imports",
        Part::Function(function) => profile.symbols().identity(function).name,
    };
    let mut lines = Vec::new();
    for (index, it) in overview.boxes.iter().enumerate() {
        lines.push(format!("{} {} {}", name(index), it.total.cost, it.here.cost));
    }
    for join in &overview.joins {
        let arrow = if join.skips_frames { "..>" } else { "->" };
        lines.push(format!("{} {arrow} {} {}", name(join.from), name(join.to), join.total.cost));
    }
    lines.sort();
    lines
}

fn overview_of(rows: &[(&[&str], Cost)]) -> Vec<String> {
    let profile = stacks(rows);
    let figures = Figures::new(&profile, 0);
    let attribution = figures.attribution().unwrap();
    described(&profile, &Outline::choose(&attribution).overview())
}

#[test]
fn wrappers_are_skipped_and_imports_are_one_box() {
    let wrapper = "inner|django/handlers.py";
    let lines = overview_of(&[
        (&[MAIN], 10),
        (&[MAIN, wrapper, wrapper, LABEL, "get|django/query.py"], 60),
        (&[MAIN, LOAD, "<module>|django/__init__.py"], 20),
        (&[MAIN, LOAD, "<module>|django/__init__.py", LOAD, "<module>|re/__init__.py"], 10),
    ]);
    let expected = [
        "get 60 60",
        "imports 30 30",
        "label -> get 60",
        "label 60 0",
        "main -> imports 30",
        "main ..> label 60",
        "main 100 10",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn own_code_that_runs_during_an_import_keeps_its_box() {
    let lines = overview_of(&[(&[MAIN, LOAD], 30), (&[MAIN, LOAD, LABEL], 70)]);
    let expected =
        ["imports 30 30", "label 70 70", "main -> imports 30", "main ..> label 70", "main 100 0"];
    assert_eq!(lines, expected);
}

#[test]
fn several_roots_hang_from_one_box_and_recursion_counts_once() {
    let lines = overview_of(&[(&["a", "b", "a", "b"], 40), (&["a"], 30), (&["c"], 30)]);
    let expected = [
        "a -> b 40",
        "a 70 30",
        "all -> a 70",
        "all -> c 30",
        "all 100 0",
        "b -> a 40",
        "b 40 40",
        "c 30 30",
    ];
    assert_eq!(lines, expected);
}
