//! The `pconv` crate as programs use it.

use pconv::{Format, Profile};

use crate::support::{Scratch, fixture, pconv};

#[test]
fn a_profile_loads_and_filters() {
    let profile = Profile::open(fixture("cases/p01-recursion.pstats")).unwrap();
    assert_eq!((profile.total(), profile.event(), &*profile.unit()), (38.0, "time", "seconds"));
    let hottest = &profile.functions()[0];
    assert_eq!((hottest.name(), hottest.self_cost(), hottest.calls()), ("leaf", 10.0, Some(5)));
    assert_eq!(profile.focus("down").unwrap().total(), 15.0);
    assert_eq!(profile.ignore("down").unwrap().total(), 23.0);
    assert!(profile.hide("dwon").unwrap_err().to_string().contains("did you mean"));

    let twice =
        Profile::open_all([fixture("cases/c04-instr-line.callgrind")].iter().cycle().take(2));
    assert_eq!(twice.unwrap().with_event("Dr").unwrap().total(), 20.0);
    assert!(Profile::open_all([""; 0]).is_err());
    assert_eq!(
        Profile::open(fixture("cases/p10-py313-threads.pstats")).unwrap().warnings().len(),
        1
    );
}

#[test]
fn profiles_compare() {
    let [before, after] = ["before", "after"]
        .map(|side| Profile::open(fixture(&format!("cases/f08-diff-{side}.folded"))).unwrap());
    let changes = before.compare(&after).unwrap();
    let change = |name| changes.iter().find(|change| change.name() == name).unwrap();
    assert_eq!((change("legacy").self_change(), change("legacy").after()), (-60.0, None));
    assert_eq!((change("load").self_change(), change("load").total_change()), (0.0, 30.0));
}

#[test]
fn the_library_writes_what_the_command_does() {
    let (scratch, file) = (Scratch::new(), fixture("callgrind/plain.callgrind"));
    let profile = Profile::open(&file).unwrap().with_thresholds(5.0, 1.0);
    let mut dot = Vec::new();
    profile.write(Format::Dot, &mut dot).unwrap();
    assert!(dot == pconv().arg(&file).words("-n 5 -e 1").succeeds().stdout);
    profile.save(scratch.path("out.json")).unwrap();
    assert_eq!(
        scratch.read("out.json"),
        pconv().arg(&file).words("-n 5 -e 1 -t json").succeeds().text()
    );
}

#[test]
fn a_comparison_has_three_verdicts_and_names_causes() {
    use pconv::{CompareOptions, Runs, Verdict};
    let scratch = crate::support::Scratch::new();
    for (run, [base, noisy]) in [[50, 60], [100, 130], [150, 190]].into_iter().enumerate() {
        for (side, cost) in [("base", base), ("noisy", noisy), ("slow", base + 900)] {
            scratch.write(&format!("{side}/{run}"), format!("main;work {cost}\n"));
        }
    }
    let runs = |side: &str| Runs::open(scratch.path(side)).unwrap();
    let gate = CompareOptions::new().fail_over(10.0);

    let unsure = runs("base").compare(&runs("noisy"), &gate).unwrap();
    assert_eq!(unsure.verdict(), Some(Verdict::Inconclusive));
    assert!(unsure.passed() && unsure.more_runs().is_some());
    assert!(!runs("base").compare(&runs("noisy"), &gate.fail_inconclusive(true)).unwrap().passed());

    let slow = runs("base").compare(&runs("slow"), &gate).unwrap();
    assert_eq!(slow.verdict(), Some(Verdict::Failed));
    let cause = &slow.causes()[0];
    assert_eq!((cause.function().name(), cause.change()), ("work", 900.0));
}
