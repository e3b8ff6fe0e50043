//! The `pconv` crate as programs use it.

use pconv::{
    CompareOptions, ErrorKind, Format, Frame, Function, Profile, ProfileBuilder, ReadOptions, Runs,
    Verdict,
};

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
fn origins_can_be_overruled() {
    let profile = Profile::open(fixture("pstats/shop-py3.11.pstats")).unwrap();
    let origin = |profile: &Profile, name: &str| named(profile, name).origin();
    let own = origin(&profile, "render");
    assert_ne!(origin(&profile, "dumps"), own);
    assert_eq!(origin(&profile.with_own("json").unwrap(), "dumps"), own);
    assert_ne!(origin(&profile.with_library("render").unwrap(), "render"), own);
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
    let scratch = Scratch::new();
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

fn named(profile: &Profile, name: &str) -> Function {
    profile.functions().into_iter().find(|function| function.name() == name).unwrap()
}

#[test]
fn a_program_builds_a_profile_and_reads_it_back() {
    let mut builder = ProfileBuilder::new("wall", "ms");
    let parse = |line| Frame::new("parse").with_file("parse.rs").with_executing_line(line);
    builder.add([Frame::new("main"), parse(7)], 3.0).unwrap();
    builder.add([Frame::new("main"), parse(9)], 4.5).unwrap();
    builder.add([Frame::new("main"), Frame::new("load"), parse(9)], 2.0).unwrap();
    assert_eq!(builder.add(["main"], f64::NAN).unwrap_err().kind(), ErrorKind::InvalidArgument);
    let profile = builder.finish().unwrap();
    assert_eq!((profile.total(), &*profile.unit()), (9.5, "milliseconds"));

    let callers = profile.callers(&named(&profile, "parse"));
    let callers: Vec<_> = callers.iter().map(|call| (call.caller().name(), call.total())).collect();
    assert_eq!(callers, [("main", 7.5), ("load", 2.0)]);
    assert_eq!(profile.callees(&named(&profile, "main")).len(), 2);
    assert_eq!(profile.calls().len(), 3);

    let lines = profile.lines(&named(&profile, "parse"));
    let lines: Vec<_> = lines.iter().map(|line| (line.number(), line.self_cost())).collect();
    assert_eq!(lines, [(Some(7), 3.0), (Some(9), 6.5)]);

    let stacks = profile.stacks().unwrap();
    let deepest = stacks.iter().find(|stack| stack.cost() == 2.0).unwrap();
    assert_eq!(deepest.frames(), [Frame::new("main"), Frame::new("load"), parse(9)]);
    assert!(deepest.is_exact() && stacks.len() == 3);

    assert!(profile.losses(Format::Pstats).unwrap().unwrap().contains("whole stacks"));
    assert_eq!(profile.losses(Format::Json).unwrap(), None);
    assert_eq!(ProfileBuilder::new("a", "b").finish().unwrap_err().kind(), ErrorKind::NoSamples);
}

#[test]
fn calls_are_an_event_wherever_they_were_counted() {
    let file = fixture("cases/p01-recursion.pstats");
    let profile = Profile::open(&file).unwrap();
    let calls = profile.clone().with_event("calls").unwrap();
    let counted: u64 = profile.functions().iter().filter_map(Function::calls).sum();
    assert_eq!((calls.total(), named(&calls, "leaf").self_cost()), (counted as f64, 5.0));
    assert_eq!(calls.with_event("time").unwrap().total(), 38.0);

    for command in ["top -t json", "-t json"] {
        let document = pconv().words(command).arg(&file).words("--event calls").succeeds().json();
        assert_eq!(document["total"], counted, "{command}");
    }
    for format in ["dot", "flamegraph", "html", "callgrind", "pstats", "pprof", "collapsed"] {
        pconv().arg(&file).words("--event calls -t").arg(format).succeeds();
    }
    let by_line =
        "events: Ir\nfn=a\n1 1\ncfn=b\ncalls=3 1\n7 3\ncfn=b\ncalls=5 1\n9 5\nfn=b\n1 8\n";
    let lines = pconv().words("annotate --event calls -t json").stdin(by_line).succeeds().json();
    let lines = &lines["functions"][0]["lines"];
    assert_eq!(
        [&lines[0]["line"], &lines[0]["total"], &lines[1]["line"], &lines[1]["total"]],
        [7, 3, 9, 5]
    );
    pconv().words("top --event calls").stdin("a;b 1\n").exits(1).says("counts no calls");
}

#[test]
fn reading_options_do_what_the_flags_do() {
    let file = fixture("cases/p01-recursion.pstats");
    let mean = ReadOptions::new().mean(true).open_all([&file, &file]).unwrap();
    assert_eq!(mean.total(), 38.0);

    let cut = "events: Ir\nfl=/build/a.c\nfn=a\n1 5\ncfn=b\ncalls=1 2\n".as_bytes();
    assert_eq!(Profile::read(cut).unwrap_err().kind(), ErrorKind::Truncated);
    let profile = ReadOptions::new().lenient(true).map_path("/build", "src").read(cut).unwrap();
    assert_eq!((named(&profile, "a").file(), profile.warnings().len()), (Some("src/a.c"), 1));

    let as_pstats = ReadOptions::new().format("pstats").unwrap();
    assert!(as_pstats.read("a;b 1\n".as_bytes()).is_err());
    assert_eq!(ReadOptions::new().format("nope").unwrap_err().kind(), ErrorKind::InvalidArgument);
}

#[test]
fn errors_have_a_kind_and_a_source() {
    use std::error::Error as _;
    use std::io;

    struct Broken;
    impl io::Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::TimedOut.into())
        }
    }
    let io_kind = |error: pconv::Error| {
        assert_eq!(error.kind(), ErrorKind::Io);
        error.source().unwrap().downcast_ref::<io::Error>().unwrap().kind()
    };
    let profile = Profile::read("a;b 1\n".as_bytes()).unwrap();
    let scratch = Scratch::new();
    assert_eq!(io_kind(Profile::open(scratch.path("none")).unwrap_err()), io::ErrorKind::NotFound);
    assert_eq!(
        io_kind(profile.save(scratch.path("no/a.dot")).unwrap_err()),
        io::ErrorKind::NotFound
    );
    assert_eq!(io_kind(Profile::read(Broken).unwrap_err()), io::ErrorKind::TimedOut);

    let kind = |result: pconv::Result<Profile>| result.unwrap_err().kind();
    assert_eq!(kind(Profile::read(&b""[..])), ErrorKind::NoSamples);
    assert_eq!(kind(Profile::read(&b"\0\x01\x02\x03"[..])), ErrorKind::InvalidInput);
    assert_eq!(kind(profile.focus("c")), ErrorKind::NotFound);
    assert_eq!(kind(profile.clone().with_event("Ir")), ErrorKind::NotFound);
    let unlike = ["cases/p01-recursion.pstats", "cases/c04-instr-line.callgrind"].map(fixture);
    assert_eq!(kind(Profile::open_all(unlike)), ErrorKind::UnlikeUnits);
}

#[test]
fn repeated_runs_go_through_the_gate() {
    let scratch = Scratch::new();
    for run in 0..5 {
        let stacks = |lex: u32| format!("main;lex {}\nmain;draw {}\n", lex + run, 7000 - run);
        scratch.write(&format!("base/{run}"), stacks(3000));
        scratch.write(&format!("new/{run}"), stacks(6000));
    }
    let base = Runs::open(scratch.path("base")).unwrap();
    let new: Runs =
        (0..5).map(|run| Profile::open(scratch.path(&format!("new/{run}"))).unwrap()).collect();
    assert_eq!((base.len(), new.len()), (5, 5));

    let gate = CompareOptions::new().fail_over(10.0);
    let comparison = base.compare(&new, &gate).unwrap();
    assert_eq!((comparison.total_before(), comparison.total_after()), (10_000.0, 13_000.0));
    assert_eq!(comparison.verdict(), Some(Verdict::Failed));
    assert_eq!(comparison.regressions()[0].function().unwrap().name(), "lex");
    comparison.save(scratch.path("comment.md")).unwrap();
    assert!(scratch.read("comment.md").contains("Gate failed"));

    assert_eq!(base.compare(&base, &gate).unwrap().verdict(), Some(Verdict::Passed));
    assert_eq!(base.compare(&new, &CompareOptions::new()).unwrap().verdict(), None);
}
