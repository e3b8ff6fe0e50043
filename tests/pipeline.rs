//! What holds of every command, since all of them share one pipeline.

use std::fs;

use crate::support::{Scratch, fixture, fixtures_in, pconv};

#[test]
fn a_pipe_gives_what_its_file_gives() {
    let files = fixtures_in("csp");
    let records = files.iter().filter(|file| file.extension().is_some_and(|it| it == "csv"));
    let mut seen = 0;
    for file in records {
        let from_file = pconv().arg(file).succeeds();
        let from_pipe = pconv().stdin(fs::read(file).unwrap()).succeeds();
        assert_eq!(from_file.text(), from_pipe.text(), "{}", file.display());
        assert!(from_pipe.text().starts_with("csp timings"));
        seen += 1;
    }
    assert!(seen > 0);
}

#[test]
fn a_flag_that_a_command_ignores_draws_a_warning() {
    let file = fixture("cases/p01-recursion.pstats");
    for (command, flag) in [
        ("diff", "--source-root ."),
        ("diff", "--skew 2"),
        ("trend", "--mean"),
        ("top", "--scale 2"),
    ] {
        let plain = pconv().arg(command).args([&file, &file]).succeeds();
        let name = flag.split(' ').next().unwrap();
        let run = pconv().arg(command).args([&file, &file]).words(flag).succeeds();
        assert_eq!(run.says(&format!("warning: {name} has no effect")).stdout, plain.stdout);
    }
}

#[test]
fn outputs_that_share_estimated_stacks_are_those_written_alone() {
    let input = fixture("cases/p01-recursion.pstats");
    let names = ["a.html", "a.svg", "a.flame.svg", "a.folded", "a.pb.gz", "a.speedscope.json"];
    let write = |scratch: &Scratch, names: &[&str]| {
        let outputs = names.iter().flat_map(|name| ["-o", name]);
        pconv().within(scratch.root()).arg(&input).args(outputs).succeeds();
    };
    let [together, alone] = [Scratch::new(), Scratch::new()];
    write(&together, &names);
    for name in names {
        write(&alone, &[name]);
        let [shared, own] = [&together, &alone].map(|it| fs::read(it.path(name)).unwrap());
        assert!(shared == own, "{name} differs");
    }
}
