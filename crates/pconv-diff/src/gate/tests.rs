use fastrand::Rng;
use pconv_model::Profile;

use super::*;
use crate::Options;
use crate::testing::{Entry, run};

const SECOND: f64 = 1e9;

/// Five runs of 200 functions whose costs fall off as 1/n, each with noise of about 10%, on a
/// machine whose speed wanders. Now and then a function stalls. `more` is added work.
fn runs(dice: &mut Rng, slowness: f64, more: Option<(usize, f64)>) -> Vec<Profile> {
    let names: Vec<String> = (0..=200).map(|n| format!("a.py:{}:f{n}", n + 1)).collect();
    let whole: f64 = (1..=200).map(|rank| SECOND / f64::from(rank)).sum();
    let mut one = || {
        let speed = slowness * (0.8 + 0.4 * dice.f64());
        let entry = |n: usize| {
            let added = more.filter(|&(at, _)| at == n).map_or(0.0, |(_, share)| share * whole);
            let cost = added + if n < 200 { SECOND / (n + 1) as f64 } else { 0.0 };
            let noise = 0.7 + 0.2 * (dice.f64() + dice.f64() + dice.f64());
            let stall = if dice.f64() < 0.02 { 3.0 } else { 1.0 };
            (&*names[n], (cost * speed * noise * stall) as Cost, 10)
        };
        run(&(0..=200).map(entry).filter(|entry| entry.1 > 0).collect::<Vec<_>>())
    };
    (0..5).map(|_| one()).collect()
}

/// The names of what fails a gate of 10%.
fn failures_with(base: &[Profile], new: &[Profile], options: &Options) -> Vec<String> {
    let comparison = Comparison::new(base, new, options).unwrap();
    let name = |found: &Finding| {
        found.function.map_or("total", |n| comparison.changes()[n].identity.name).to_owned()
    };
    Gate::over(10.0).apply(&comparison).regressions.iter().map(name).collect()
}

fn failures(base: &[Profile], new: &[Profile]) -> Vec<String> {
    failures_with(base, new, &Options::default())
}

fn five(entries: &[Entry<'_>]) -> Vec<Profile> {
    vec![run(entries); 5]
}

#[test]
fn noise_and_a_slower_machine_seldom_fail_the_gate() {
    let dice = &mut Rng::with_seed(1);
    let mut is_false_alarm =
        |slowness: f64| !failures(&runs(dice, 1.0, None), &runs(dice, slowness, None)).is_empty();
    let alarms = (0..40).filter(|&trial| is_false_alarm([1.0, 1.5][trial % 2])).count();
    assert!(alarms <= 1, "{alarms} false alarms in 40");
}

#[test]
fn a_fifth_more_work_is_caught_and_named() {
    let dice = &mut Rng::with_seed(2);
    let mut is_caught = |culprit: usize, slowness: f64| {
        let (base, new) = (runs(dice, 1.0, None), runs(dice, slowness, Some((culprit, 0.2))));
        failures(&base, &new).contains(&format!("f{culprit}"))
    };
    let caught = (0..40).filter(|&n| is_caught([0, 3, 50, 200][n % 4], [1.0, 1.5, 0.8][n % 3]));
    assert!(caught.count() >= 39);
}

#[test]
fn a_uniform_slowdown_is_the_machine_unless_calls_grew_too() {
    let scaled = |time: Cost, calls: u64| {
        five(&["a:1:a", "a:2:b", "a:3:c", "a:4:d"].map(|name| (name, 1000 * time, calls)))
    };
    assert!(failures(&scaled(2, 1), &scaled(3, 1)).is_empty());
    assert_eq!(failures(&scaled(2, 2), &scaled(3, 3)), ["a", "b", "c", "d", "total"]);
    let same_machine = Options { same_machine: true, ..Options::default() };
    assert_eq!(failures_with(&scaled(2, 1), &scaled(3, 1), &same_machine).len(), 5);
}

#[test]
fn most_of_the_run_getting_slower_is_not_the_machine() {
    let with = |a, b| five(&[("a:1:a", a, 1), ("a:2:b", b, 1), ("a:3:c", 500, 1)]);
    assert_eq!(failures(&with(9000, 4000), &with(13000, 6000)), ["a", "b", "total"]);
}

#[test]
fn speeding_up_the_rest_does_not_blame_what_stayed() {
    let with = |rest| {
        five(&[
            ("a:1:a", 900, 1),
            ("a:2:b", rest, 1),
            ("a:3:c", rest, 1),
            ("a:4:d", rest, 1),
            ("a:5:e", rest, 1),
        ])
    };
    assert!(failures(&with(2000), &with(500)).is_empty());
}

#[test]
fn a_rename_or_an_inlined_comprehension_is_no_regression() {
    let base = five(&[("a.py:1:main", 100, 1), ("a.py:5:load", 900, 7)]);
    assert!(failures(&base, &five(&[("a.py:1:main", 100, 1), ("a.py:5:read", 900, 7)])).is_empty());
    let slower = five(&[("a.py:1:main", 100, 1), ("a.py:5:read", 1200, 7)]);
    assert_eq!(failures(&base, &slower), ["read", "total"]);

    let apart = five(&[("a.py:1:main", 100, 1), ("a.py:2:<listcomp>", 900, 1)]);
    let inlined = five(&[("a.py:1:main", 1000, 1)]);
    assert!(failures(&apart, &inlined).is_empty() && failures(&inlined, &apart).is_empty());
}

#[test]
fn the_allowance_for_the_machine_is_bounded_by_its_evidence() {
    let passes = |costs: &[Cost], tenths: Cost| {
        let names: Vec<String> = (1..=costs.len()).map(|n| format!("a:{n}:f{n}")).collect();
        let scaled = |by: Cost| {
            five(&names.iter().zip(costs).map(|(n, c)| (&**n, c * by, 1)).collect::<Vec<_>>())
        };
        failures(&scaled(10), &scaled(tenths)).is_empty()
    };
    let even = [1000; 12];
    assert!(passes(&even, 16) && !passes(&even, 20) && !passes(&even, 47));
    let lopsided = [9000, 4000, 50, 50, 50, 50, 50, 50, 50, 50];
    assert!(passes(&lopsided, 16));
    assert!(passes(&lopsided[..3], 11) && !passes(&lopsided[..3], 16));
}
