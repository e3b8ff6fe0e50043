//! DWARF stacks, inlined functions and lines, on fresh recordings and against `perf script`.

use std::fs;

use serde_json::Value;

use crate::support::{Runner, Scratch, fixture, pconv, program, require_perf, require_tool};

/// A folder in which a program is built as `app` and recorded as `perf.data`.
struct Recording(Scratch);

impl Recording {
    /// `None` if a tool is missing. `build` is a compiler with its flags, and `record` is what follows
    /// the flags that the guide gives to `perf record`.
    fn new(build: &str, source: &str, record: &str) -> Option<Self> {
        let (compiler, flags) = build.split_once(' ').unwrap();
        // perf runs addr2line for its inlined functions and lines.
        if !(require_tool(compiler) && require_tool("addr2line") && require_perf()) {
            return None;
        }
        let recording = Self(Scratch::new());
        let source = fixture(&format!("programs/{source}"));
        // The compiler keeps the real home folder, in which rustup has its toolchains.
        let compiler = program(compiler).within(recording.0.root());
        compiler.words(flags).words("-o app").arg(source).succeeds();
        recording
            .run(&format!("perf record --call-graph dwarf -q -N -o perf.data -F 1999 {record}"));
        Some(recording)
    }

    fn run(&self, command: &str) -> String {
        let (name, arguments) = command.split_once(' ').unwrap();
        self.here(program(name)).words(arguments).succeeds().text().to_owned()
    }

    fn here(&self, command: Runner) -> Runner {
        command.within(self.0.root()).env("HOME", self.0.root())
    }

    /// pconv, with no perf to call on.
    fn pconv(&self, arguments: &str) -> Runner {
        self.here(pconv()).env("PATH", self.0.path("nothing")).words(arguments)
    }

    /// Each sample's frames with their executing lines, innermost first.
    fn samples(&self) -> Vec<Vec<Frame>> {
        let read = self.pconv("perf.data -t speedscope --event samples --group-by line");
        let file = read.succeeds().json();
        let frame = |index: &Value| {
            let frame = &file["shared"]["frames"][index.as_u64().unwrap() as usize];
            Frame { name: frame["name"].as_str().unwrap().to_owned(), line: frame["line"].as_u64() }
        };
        let mut samples = Vec::new();
        // The command is `perf-exec` at first, which counts as another thread.
        for thread in file["profiles"].as_array().unwrap() {
            let [stacks, weights] = ["samples", "weights"].map(|it| thread[it].as_array().unwrap());
            for (stack, weight) in stacks.iter().zip(weights) {
                // The outermost frame is the command's name.
                let frames: Vec<_> =
                    stack.as_array().unwrap()[1..].iter().rev().map(frame).collect();
                samples.extend(vec![frames; weight.as_f64().unwrap() as usize]);
            }
        }
        samples
    }

    /// The same as `perf script` prints them.
    fn samples_of_perf(&self) -> Vec<Vec<PerfFrame>> {
        let script = self.run("perf script -i perf.data -F comm,ip,sym,srcline");
        let mut samples = Vec::new();
        for sample in script.split("\n\n").filter(|sample| !sample.trim().is_empty()) {
            let mut frames: Vec<PerfFrame> = Vec::new();
            for line in sample.lines().skip(1) {
                if line.starts_with('\t') {
                    let (address, name) = line.trim().split_once(' ').unwrap();
                    let frame = Frame { name: name.to_owned(), line: None };
                    frames.push(PerfFrame { address: address.to_owned(), frame });
                } else if let Some((_, number)) = line.rsplit_once(':') {
                    let number = number.split(' ').next().unwrap().parse().ok();
                    frames.last_mut().unwrap().frame.line = number.filter(|&it| it > 0);
                }
            }
            // This is how perf ends a stack whose next address it cannot read.
            frames.pop_if(|last| last.address == "ffffffffffffffff");
            samples.push(frames);
        }
        samples
    }

    #[track_caller]
    fn assert_stacks_are_those_of_perf(&self) {
        let (ours, theirs) = (self.samples(), self.samples_of_perf());
        assert_eq!(ours.len(), theirs.len());
        assert!(ours.len() > 100, "only {} samples", ours.len());
        let pairs = ours.iter().zip(&theirs);
        let wrong: Vec<_> = pairs.filter(|(ours, theirs)| !agrees(ours, theirs)).collect();
        let counts = format!("{} of {} differ", wrong.len(), ours.len());
        assert!(wrong.len() * 100 <= ours.len(), "{counts}, such as {:#?}", wrong[0]);
    }

    /// The origin of the package of that name, in the summary.
    fn origin_of(&self, package: &str) -> String {
        let summary = self.pconv("summary perf.data -t json").succeeds().json();
        crate::support::named(&summary["packages"], package)["origin"].as_str().unwrap().to_owned()
    }
}

#[derive(Clone, Debug)]
struct Frame {
    name: String,
    line: Option<u64>,
}

#[derive(Debug)]
struct PerfFrame {
    address: String,
    frame: Frame,
}

/// Whether a stack is perf's, or goes on from where perf's ends all the way to the program's start.
///
/// Frames are compared by their lines, since perf spells the names of inlined functions otherwise.
fn agrees(ours: &[Frame], theirs: &[PerfFrame]) -> bool {
    let mut rest = ours;
    for (index, PerfFrame { address, frame }) in theirs.iter().enumerate() {
        let is_same = rest.first().is_some_and(|ours| match frame.line {
            Some(_) => ours.line == frame.line,
            None => {
                let is_stub = ours.name.ends_with("@plt");
                ours.name == frame.name
                    || frame.name == "[unknown]"
                    || ours.line.is_some()
                    || is_stub
            }
        });
        // Where the compiler split a function and inlined one part into the other, perf has both.
        let is_repeated = theirs[..index].last().is_some_and(|callee| callee.address == *address);
        if is_same {
            rest = &rest[1..];
        } else if !is_repeated {
            return false;
        }
    }
    match rest {
        [] => true,
        [only] if only.name == "(truncated)" => true,
        // While `execve` replaces the program, the caller's address is in no file. perf then ends the
        // stack in the kernel, and pconv says that it does not know the caller.
        [caller, last] if caller.name == "[unknown]" && last.name == "(truncated)" => {
            theirs.iter().any(|it| it.frame.name.contains("execve"))
        }
        [.., outermost] => outermost.name == "_start",
    }
}

/// The stacks that end in `stir`, the inlined loop, by the names of their functions.
fn stacks_of_stir(recording: &Recording) -> Vec<String> {
    let mut stacks = Vec::new();
    for sample in recording.samples().iter().filter(|sample| sample[0].name == "stir") {
        let names: Vec<&str> = sample.iter().rev().map(|frame| &*frame.name).collect();
        stacks.push(names.join(";"));
    }
    stacks.sort();
    stacks.dedup();
    stacks
}

fn line_at_fault(source: &str) -> u32 {
    let text = fs::read_to_string(fixture(&format!("programs/{source}"))).unwrap();
    1 + text.lines().position(|line| line.contains("CULPRIT")).unwrap() as u32
}

#[test]
fn c_is_unwound_through_libraries_signals_and_realigned_stacks() {
    for (build, record) in [
        ("gcc -O2 -g", "-e cpu-clock ./app"),
        ("gcc -O2 -g -flto -no-pie", "-e cpu-clock:u -z ./app"),
        ("gcc -O2 -gdwarf-4 -fno-asynchronous-unwind-tables", "-e cpu-clock:u ./app"),
    ] {
        let Some(recording) = Recording::new(build, "frames.c", record) else { return };
        // perf itself does not always find the call frame information in `.debug_frame`.
        if !build.contains("unwind-tables") {
            recording.assert_stacks_are_those_of_perf();
        }
        let stacks = stacks_of_stir(&recording);
        let [cut, signalled, realigned] = &stacks[..] else { panic!("{build}: {stacks:#?}") };
        assert_eq!(cut, "(truncated);past_the_copy;work;stir");
        assert!(signalled.starts_with("_start;") && signalled.ends_with(";on_signal;work;stir"));
        assert!(signalled.contains(";main;through_a_signal;"), "{signalled}");
        assert!(realigned.starts_with("_start;"), "{realigned}");
        assert!(realigned.ends_with(";main;with_a_realigned_stack;work;stir"), "{realigned}");
    }
}

#[test]
fn cpp_has_the_stacks_of_perf_and_the_line_at_fault() {
    let record = "-e cpu-clock:u ./app 30000";
    let Some(recording) = Recording::new("g++ -O2 -g", "rows.cpp", record) else { return };
    recording.assert_stacks_are_those_of_perf();
    assert_eq!(recording.origin_of("libstdc++"), "runtime");

    let summary = recording.pconv("summary perf.data -t json").succeeds().json();
    for function in summary["own"].as_array().unwrap() {
        assert!(function["file"].as_str().unwrap().ends_with("rows.cpp"), "{function}");
    }
    // The line at fault passes a comparison that takes rows by value. So the cost is in the copying
    // of rows and in the sort, which are defined on these lines, and that line is the way to both.
    let first_line = summary["own"][0]["hot_line"]["line"].as_u64().unwrap();
    assert!([14, 19].contains(&first_line), "{}", summary["own"]);
    let by_line = recording.pconv("perf.data --group-by line").graph();
    let of_rank = by_line.functions.iter().filter(|it| it.name == "shop::rank");
    let hottest = of_rank.max_by(|a, b| a.total.total_cmp(&b.total)).unwrap();
    assert_eq!(hottest.line, Some(line_at_fault("rows.cpp")));
}

#[test]
fn rust_has_the_stacks_of_perf_and_the_line_at_fault() {
    let record = "-e cpu-clock:u ./app";
    let Some(recording) = Recording::new("rustc -O -g", "users.rs", record) else { return };
    recording.assert_stacks_are_those_of_perf();
    assert_eq!(recording.origin_of("std"), "runtime");

    let summary = recording.pconv("summary perf.data -t json").succeeds().json();
    let first = &summary["own"][0];
    assert_eq!(first["name"], "users::unique");
    assert_eq!(first["hot_line"]["line"], line_at_fault("users.rs"));
    let text = recording.pconv("summary perf.data").succeeds();
    assert!(text.text().contains("if !seen.contains(&item)"), "{}", text.text());
}

#[test]
fn debug_information_may_be_compressed_separate_missing_or_damaged() {
    if !(require_tool("objcopy") && require_tool("dwz")) {
        return;
    }
    let record = "-e cpu-clock:u ./app";
    let Some(recording) = Recording::new("gcc -O2 -g", "frames.c", record) else { return };
    let folder = &recording.0;
    let read = || recording.pconv("perf.data -t json").succeeds();
    let whole = read();
    let warnings = |run: &crate::support::Run| run.stderr.matches("warning").count();
    assert_eq!(warnings(&whole), 0, "{}", whole.stderr);
    recording.run("cp app whole");

    for format in ["zlib", "zlib-gnu", "zstd"] {
        recording.run(&format!("objcopy --compress-debug-sections={format} whole app"));
        assert_eq!(read().text(), whole.text(), "{format}");
    }

    recording.run("objcopy --only-keep-debug whole symbols");
    recording.run("objcopy --strip-all --add-gnu-debuglink=symbols whole app");
    assert_eq!(read().text(), whole.text(), "by its link");
    recording.run("cp symbols twin");
    recording.run("dwz -m shared symbols twin");
    assert_eq!(read().text(), whole.text(), "shrunk by dwz");

    fs::remove_file(folder.path("symbols")).unwrap();
    assert_eq!(warnings(&read().says("app: its debug file is missing")), 1);
    // The binary still says how to unwind, so the library that calls it is found.
    let graph = recording.pconv("perf.data").graph();
    assert!(graph.function("[app]").total > 0.9 * graph.total && !graph.has("work"));
    assert!(graph.functions.iter().any(|it| it.name.contains("qsort")));

    folder.write("noise", [0x7b; 500]);
    for section in [".debug_info", ".debug_abbrev", ".debug_line"] {
        recording.run(&format!("objcopy --update-section {section}=noise whole app"));
        assert_eq!(warnings(&read().says("app: some of its debug information is damaged")), 1);
        let graph = recording.pconv("perf.data").graph();
        assert!(graph.call("past_the_copy", "work").total > 0.0, "{section}");
    }

    folder.write("app", &fs::read(folder.path("whole")).unwrap()[..2000]);
    assert_eq!(warnings(&read().says("app: the file is damaged")), 1);
}
