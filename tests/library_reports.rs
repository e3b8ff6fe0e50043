//! The library's reports and pictures are the command's.

use std::fs;
use std::path::Path;

use pconv::{
    AnnotateOptions, Budget, Colormap, CompareOptions, DrawOptions, ErrorKind, Format, Frame,
    GroupBy, OutputOptions, Profile, ProfileBuilder, ReadOptions, Report, Session, TopOptions,
    TreeOptions, Trend,
};

use crate::support::{Scratch, fixture, pconv, root};

const STACKS: &str = "main (app/cli.py:1);parse (app/text.py:5);loads (/lib/site-packages/yaml/a.py:9) 30\n\
                      main (app/cli.py:1);draw (app/view.py:7) 70\n";

fn bytes(report: &impl Report, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    report.write(format, &mut bytes).unwrap();
    bytes
}

#[test]
fn the_command_names_no_crate_but_the_library() {
    fn check(path: &Path) -> usize {
        if path.is_dir() {
            return fs::read_dir(path).unwrap().map(|entry| check(&entry.unwrap().path())).sum();
        }
        assert!(!fs::read_to_string(path).unwrap().contains("pconv_"), "{}", path.display());
        1
    }
    // Cargo gives a package's binary all of its library's dependencies.
    assert!(check(&root().join("crates/pconv/src/bin")) > 30);
}

#[test]
fn reports_give_their_figures() {
    let profile = Profile::read(STACKS.as_bytes()).unwrap();
    let summary = profile.summary().figures().unwrap();
    let own: Vec<_> = summary.own.iter().map(|it| (&*it.function.name, it.charged)).collect();
    assert_eq!(own[..2], [("draw", 70.0), ("parse", 30.0)]);
    let yaml = summary.packages.iter().find(|package| package.name == "yaml").unwrap();
    assert_eq!((&*yaml.origin, yaml.costs.self_cost), ("library", 30.0));

    let options = TreeOptions::new().callers_of("loads").unwrap();
    let tree = profile.tree(&options).figures().unwrap();
    let path: Vec<_> = tree.nodes.iter().map(|it| (&*it.function.name, it.costs.total)).collect();
    assert_eq!(path, [("loads", 30.0), ("parse", 30.0), ("main", 30.0)]);

    let options = TopOptions::new().sort("cumtime").unwrap().limit(1);
    let top = profile.top(&options).figures().unwrap();
    let [main] = &top.functions[..] else { panic!("{top:?}") };
    assert_eq!((&*main.function.name, main.costs.total, main.callees.len()), ("main", 100.0, 2));

    let budget: Budget = "[[function]]\nmatch = 'draw'\nself = '50%'".parse().unwrap();
    let check = profile.check(&budget).unwrap();
    let ceiling = &check.figures().unwrap().checks[0];
    assert_eq!((check.passed(), ceiling.actual, ceiling.limit), (false, 70.0, 50.0));
    assert_eq!("total =".parse::<Budget>().unwrap_err().kind(), ErrorKind::InvalidInput);
}

#[test]
fn annotations_and_trends_give_their_figures() {
    let scratch = Scratch::new();
    scratch.write("src/a.c", "int a;\nwork();\n");
    let mut builder = ProfileBuilder::new("wall", "ms");
    builder.add([Frame::new("f").with_file("/build/a.c").with_executing_line(2)], 4.0).unwrap();
    let options = AnnotateOptions::new().source_root(scratch.path("src"));
    let annotation = builder.finish().unwrap().annotate(&options).figures().unwrap();
    let line = &annotation.functions[0].lines[0];
    assert_eq!(
        (line.line, line.self_cost, line.source.as_deref()),
        (Some(2), 4.0, Some("work();"))
    );

    scratch.write("runs/9", "main;a 5\n");
    scratch.write("runs/10", "main;a 8\n");
    let trend = Trend::open([scratch.path("runs")]).unwrap().limit(1).figures().unwrap();
    assert_eq!(Vec::from_iter(trend.runs.iter().map(|run| run.total)), [5.0, 8.0]);
    assert_eq!(trend.functions[0].runs[1].as_ref().unwrap().self_cost, 8.0);
}

#[test]
fn with_no_options_the_library_writes_what_the_command_does_with_no_flags() {
    let file = fixture("callgrind/plain.callgrind");
    let command = |words: &str, format: Format| {
        pconv().words(words).arg(&file).args(["-t", format.name()]).succeeds().stdout
    };
    let profile = Profile::open(&file).unwrap();
    for format in [Format::Dot, Format::Svg, Format::Flamegraph, Format::Html, Format::Text] {
        assert!(bytes(&profile, format) == command("", format), "{format}");
    }
    for format in [Format::Text, Format::Json] {
        assert!(bytes(&profile.top(&TopOptions::new()), format) == command("top", format));
        assert!(bytes(&profile.tree(&TreeOptions::new()), format) == command("tree", format));
        let annotation = profile.annotate(&AnnotateOptions::new());
        assert!(bytes(&annotation, format) == command("annotate", format));
    }
    assert!(bytes(&profile.summary(), Format::Json) == command("summary", Format::Json));

    let drawn = profile.with_drawing(DrawOptions::new().colormap(Colormap::Gray).wrap());
    assert!(bytes(&drawn, Format::Svg) == command("-c gray --wrap", Format::Svg));

    let new = fixture("callgrind/twice-the-work.callgrind");
    let comparison = ReadOptions::new().compare(&file, &new, &CompareOptions::new()).unwrap();
    let run = pconv().arg("diff").args([&file, &new]).words("-t svg").succeeds();
    assert!(bytes(&comparison, Format::Svg) == run.stdout);
}

#[test]
fn filters_keep_their_messages_and_refuse_to_leave_nothing() {
    let profile = Profile::open(fixture("cases/p01-recursion.pstats")).unwrap();
    assert!(profile.warnings().is_empty());
    let by_line = profile.group_by(GroupBy::Line).unwrap();
    assert!(by_line.warnings().iter().any(|text| text.contains("no executing lines")));

    let stacks = Profile::read(STACKS.as_bytes()).unwrap();
    assert_eq!(stacks.ignore("main").unwrap_err().kind(), ErrorKind::NoSamples);
}

#[test]
fn a_session_keeps_outputs_from_replacing_what_was_read() {
    let scratch = Scratch::new();
    let input = scratch.write("a.folded", STACKS);
    let session = Session::new();
    let profile = ReadOptions::new().session(&session).open(&input).unwrap();
    let outputs = OutputOptions::new().path(&input).plan(Format::ALL, &[], &session).unwrap();
    assert_eq!(profile.write_to(&outputs).unwrap_err().kind(), ErrorKind::InvalidArgument);
    assert_eq!(scratch.read("a.folded"), STACKS);
}
