//! Inputs as people really save and pass them.

use crate::support::{
    Scratch, fixture, fixtures_in, gzip, pconv, program, public_files, read_fixture, require_python,
};

fn zstd(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest)
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn every_sample_loads() {
    let folders = ["pstats", "callgrind", "collapsed"].into_iter();
    for file in folders.clone().flat_map(fixtures_in).chain(folders.flat_map(public_files)) {
        if file.ends_with("empty.callgrind") {
            pconv().arg(&file).exits(1).says("no samples");
        } else {
            assert!(pconv().arg(&file).graph().total > 0.0, "{}", file.display());
        }
    }
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let archive = pconv().words("fixtures/cases/f01-recursion.folded -t json").succeeds();
    let files = [
        "cases/f06-pyspy-lines.folded",
        "cases/c04-instr-line.callgrind",
        "cases/c09-xdebug-10ns.callgrind",
        "perf/parser.perf.txt",
        "cpuprofile/app.cpuprofile",
    ];
    let texts = files.map(read_fixture);
    for text in texts.iter().map(String::as_str).chain([archive.text()]) {
        let clean = pconv().stdin(text).graph();
        let crlf = text.replace('\n', "\r\n");
        let (front, back) = text.as_bytes().split_at(text.len() / 2);
        let variants = [
            ("CRLF", crlf.clone().into_bytes()),
            ("byte order mark", format!("\u{feff}{text}").into_bytes()),
            ("UTF-16LE", utf16(&crlf, u16::to_le_bytes)),
            ("UTF-16BE, gzip", gzip(&utf16(text, u16::to_be_bytes))),
            ("empty lines around", format!("\n\n{text}\n\n").into_bytes()),
            ("trailing spaces", text.replace('\n', " \n").into_bytes()),
            ("no last line break", text.trim_end().into()),
            ("two gzip members", [gzip(front), gzip(back)].concat()),
            ("two zstd frames", [zstd(front), zstd(back)].concat()),
        ];
        for (how, bytes) in variants {
            assert_eq!(pconv().stdin(bytes).graph(), clean, "{how}: {}", &text[..40]);
        }
    }
}

#[test]
fn a_title_is_skipped_with_a_warning() {
    for text in ["a;b 3\na 1\n", "events: Ir\nfn=a\n1 4\n"] {
        let titled = pconv().words("-t json").stdin(format!("My profile\n{text}")).succeeds();
        assert_eq!(titled.says("My profile").json()["total"], 4);
    }
}

#[test]
fn a_doubtful_reading_is_said_aloud() {
    pconv().stdin("Recorded in 2026\nmain;a 10\n").succeeds().says("if it is a title");
    assert_eq!(pconv().stdin("my main 2\nmy main;a 10\n").succeeds().stderr, "");
    let statuses = "main;GET 200 7\nmain;GET 404 3\n";
    pconv().stdin(statuses).succeeds().says("two weights");
    assert!(
        pconv()
            .stdin(format!("# pconv event=samples unit=samples\n{statuses}"))
            .graph()
            .has("GET 404")
    );
    pconv().stdin("events: Ir\nfl=(7)\nfn=f\n1 1\n").succeeds().says("never defined");
}

#[test]
fn what_cannot_be_read_is_named() {
    let wide: Vec<u8> = "a;b 3\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    pconv().stdin(wide).exits(1).says("UTF-16");
    pconv().stdin("x\n").exits(1).says("unknown format");
    pconv().stdin("a;b 3\ra 1\rb 2\r").exits(1).says("carriage return");
    pconv().stdin("a;b 3,5\n").exits(1).says("comma");
    pconv().stdin("MOJ\x03\x01austin\0").exits(1).says("mojo2austin");
    let changes = "Changes in this release\nare all small,\nso read on.\n";
    let stray = format!("{changes} n0: 120000 0x109253: main (app.c:7)\n{changes}");
    pconv().stdin(stray).exits(1).says("unknown format");
    pconv().stdin("Dear diary\n").exits(1).says("unknown format");
    pconv().arg("nowhere.pstats").exits(1).says("nowhere.pstats: no such file");
    pconv().arg("fixtures/cases").exits(1).says("folder");
    pconv()
        .words("-f pstats fixtures/callgrind/plain.callgrind")
        .exits(1)
        .says("looks like callgrind");
}

#[test]
fn cut_off_binary_files_say_so() {
    let pstats = std::fs::read(fixture("pstats/shop-py3.11.pstats")).unwrap();
    let stacks = std::fs::read(fixture("collapsed/shop-py-spy.txt")).unwrap().repeat(20);
    for bytes in [pstats, gzip(&stacks), zstd(&stacks)] {
        let (whole, cut) = (pconv().stdin(bytes.clone()).graph(), &bytes[..bytes.len() * 3 / 4]);
        pconv().stdin(cut).exits(1).says("truncated");
        let part = pconv().words("--lenient -t json").stdin(cut).succeeds().says("truncated");
        assert!(part.json()["total"].as_f64().unwrap() < whole.total);
    }
}

#[test]
fn an_empty_input_among_others_is_only_a_warning() {
    let inputs = "fixtures/cases/f12-empty.folded fixtures/cases/f01-recursion.folded -t json";
    assert_eq!(pconv().words(inputs).succeeds().says("no samples").json()["total"], 100);
}

#[test]
fn a_table_reads_the_same_in_every_container() {
    if !require_python("pickle") {
        return;
    }
    let (scratch, file) = (Scratch::new(), fixture("pstats/shop-py3.11.pstats"));
    let script = "import marshal, pickle, sys\n\
        table = marshal.load(open(sys.argv[1], 'rb'))\n\
        for n in range(6): pickle.dump(table, open(f'pickle{n}', 'wb'), n)\n\
        for n in range(5): marshal.dump(table, open(f'marshal{n}', 'wb'), n)";
    program("python3").args(["-c", script]).arg(&file).within(scratch.root()).succeeds();
    let expected = pconv().arg(&file).graph();
    for name in (0..6).map(|n| format!("pickle{n}")).chain((0..5).map(|n| format!("marshal{n}"))) {
        assert!(pconv().arg(scratch.path(&name)).graph() == expected, "{name}");
    }
}

#[test]
fn negative_call_counts_are_unknown() {
    if !require_python("pickle") {
        return;
    }
    // As pyinstrument writes main > walk > walk, with a second in each frame.
    let script = "import marshal, pickle\n\
        main, walk = ('a.py', 1, 'main'), ('a.py', 5, 'walk')\n\
        callers = {main: (-1, -1, 1.0, 2.0), walk: (-1, -1, 1.0, 1.0)}\n\
        table = {main: (-1, -1, 1.0, 3.0, {}), walk: (-1, -1, 2.0, 2.0, callers)}\n\
        for module in (marshal, pickle): module.dump(table, open(module.__name__, 'wb'))";
    let scratch = Scratch::new();
    program("python3").args(["-c", script]).within(scratch.root()).succeeds();
    for name in ["marshal", "pickle"] {
        let graph = pconv().arg(scratch.path(name)).graph();
        let walk = graph.function("walk");
        assert_eq!((graph.total, walk.total, walk.exact, walk.calls), (3.0, 2.0, true, None));
        assert!(graph.call("main", "walk").exact && !graph.call("walk", "walk").exact);
    }
}

#[test]
fn two_weights_on_every_line_are_two_events() {
    let total = |text, flags| pconv().words(flags).stdin(text).graph().total;
    assert_eq!(total("a 1 2\nb 10 20\n", ""), 22.0);
    assert_eq!(total("a 1 2\nb 10 20\n", "--event before"), 11.0);
    assert!(pconv().stdin("step 1 2\nb 20\n").graph().has("step 1"));
}
