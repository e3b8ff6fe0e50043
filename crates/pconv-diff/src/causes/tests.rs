use pconv_model::Cost;

use crate::testing::{both, sampled};
use crate::{Comparison, Options};

/// Each cause as its path from the function down, with its change.
fn causes(base: &str, new: &str) -> Vec<(String, Cost)> {
    let runs = both(&[sampled(base)], &[sampled(new)]);
    let comparison = Comparison::new(&runs, &Options::default());
    let name = |&function: &usize| comparison.changes()[function].identity.name;
    let describe = |cause: super::Cause| {
        let names: Vec<&str> = [cause.function].iter().chain(&cause.path).map(name).collect();
        (names.join(";"), cause.change.cost)
    };
    comparison.causes(None).into_iter().map(describe).collect()
}

#[track_caller]
fn assert_causes(base: &str, new: &str, expected: &[(&str, Cost)]) {
    let with_sign = |sign: Cost| -> Vec<(String, Cost)> {
        expected.iter().map(|&(path, change)| (path.to_owned(), sign * change)).collect()
    };
    assert_eq!(causes(base, new), with_sign(1));
    assert_eq!(causes(new, base), with_sign(-1), "savings follow the same rule");
}

#[test]
fn the_own_function_that_pays_is_named_with_the_way_down() {
    assert_causes(
        "m 100, m;lib_page 100, m;lib_page;label 10",
        "m 100, m;lib_page 100, m;lib_page;label 10, m;lib_page;label;lib_get;lib_sql 300, \
         m;lib_page;label;lib_get 50",
        &[("label;lib_get;lib_sql", 350)],
    );
}

#[test]
fn there_are_at_most_three_and_the_largest_is_first() {
    assert_causes(
        "m;a 100, m;b 100, m;c 100, m;d 100",
        "m;a 130, m;b 140, m;c 120, m;d 135",
        &[("b", 40), ("d", 35), ("a", 30)],
    );
}

#[test]
fn without_other_code_it_is_the_deepest_function_that_holds_most() {
    let with = |each: u32| {
        let leaves: String = (0..10).map(|n| format!("m;load;parse;f{n} {each},")).collect();
        format!("{leaves} m;draw 900")
    };
    assert_causes(&with(10), &with(30), &[("parse", 200)]);
}

#[test]
fn a_dispatcher_that_runs_inside_itself_is_not_blamed_for_what_it_runs() {
    let with = |cost: u32| {
        let hooks = "m;lib_hook;lib_call;lib_loop;lib_hook;lib_call;lib_run;lib_hook;lib_call";
        format!("{hooks};slow {cost}, {hooks};steady 70")
    };
    let runs = both(&[sampled(&with(200))], &[sampled(&with(800))]);
    let comparison = Comparison::new(&runs, &Options::default());
    let sources = comparison.causes(None).into_iter().map(|cause| cause.source);
    let names: Vec<&str> = sources.map(|it| comparison.changes()[it].identity.name).collect();
    assert_eq!(names, ["slow"]);
}

#[test]
fn cost_that_only_moved_is_no_cause() {
    assert_causes("m;a 500, m;b 500", "m;z 500, m;b 600", &[("b", 100)]);
    assert_causes("m;a 500, m;b 500", "m;z 700, m;b 500", &[("z", 200)]);
    assert_causes("m;a 500", "m;a 200, m;a;h 300", &[]);
}

#[test]
fn a_path_never_leads_through_a_shared_function_to_anothers_callee() {
    assert_causes(
        "m;a;lib_load;lib_x 10, m;b;lib_load;lib_y 10",
        "m;a;lib_load;lib_x 510, m;b;lib_load;lib_y 110",
        &[("a;lib_load;lib_x", 500), ("b;lib_load;lib_y", 100)],
    );
}

/// The line of the function that pays, which is the same whichever side is the base.
#[track_caller]
fn assert_line(base: &str, new: &str, expected: Option<u32>) {
    for (base, new) in [(base, new), (new, base)] {
        let runs = both(&[sampled(base)], &[sampled(new)]);
        let cause = Comparison::new(&runs, &Options::default()).causes(None).remove(0);
        assert_eq!(cause.line.map(|line| line.number), expected);
    }
}

#[test]
fn the_line_is_the_one_that_grew_and_not_the_hottest() {
    assert_line("m;f:3 500, m;f:4 10", "m;f:3 500, m;f:4 210", Some(4));
    assert_line(
        "m;f:3;lib_get 500, m;f:5;lib_get 10",
        "m;f:3;lib_get 500, m;f:5;lib_get 310",
        Some(5),
    );
}

#[test]
fn a_line_that_only_moved_is_not_named() {
    // A new line 3 pushes the old one down.
    assert_line("m;f:3 500, m;f:4 10", "m;f:3 150, m;f:4 500, m;f:5 10", None);
    assert_line("m;f:3 50, m;f:4 10", "m;f:13 50, m;f:14 400, m;f:15 10", Some(14));
}

#[test]
fn a_call_without_a_line_names_none() {
    assert_line("m;f:3 100, m;f;lib_get 10", "m;f:3 100, m;f;lib_get 310", None);
}
