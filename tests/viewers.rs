//! Perfetto and the Firefox Profiler open pconv's output, and must find pconv's figures in it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use crate::conversions::seconds_in;
use crate::support::{
    Runner, Scratch, assert_close, fixture, pconv, program, require_node_package, require_python,
    require_tool,
};

type Totals = BTreeMap<String, f64>;

/// An output, and what its input holds. Times are in seconds.
struct Written {
    what: String,
    path: PathBuf,
    is_time: bool,
    total: f64,
    /// Of the functions that have no namesake.
    totals: Totals,
    /// `None` where the input has no times.
    length: Option<f64>,
}

impl Written {
    fn new(input: &Path, format: &str, scratch: &Scratch) -> Self {
        let what = input.file_name().unwrap().to_str().unwrap().to_owned();
        let output = pconv().arg(input).args(["-t", format]).succeeds().stdout;
        let graph = pconv().arg(input).words("-t json").succeeds().json();
        let summary = pconv().arg("summary").arg(input).words("-t json").succeeds().json();
        let unit = graph["event"]["unit"].as_str().unwrap();
        let cost = |value: &Value| value.as_f64().unwrap() * seconds_in(unit);
        let functions = graph["functions"].as_array().unwrap();
        let mut totals = Totals::new();
        for function in functions {
            if functions.iter().filter(|other| other["name"] == function["name"]).count() == 1 {
                totals.insert(function["name"].as_str().unwrap().into(), cost(&function["total"]));
            }
        }
        Self {
            path: scratch.write(&format!("{what}.out.json"), output),
            what,
            is_time: unit.ends_with("seconds"),
            total: cost(&graph["total"]),
            totals,
            length: summary["length"].as_f64(),
        }
    }

    /// Checks the totals that a viewer found, once they are multiplied by `scale`.
    #[track_caller]
    fn assert_totals(&self, found: &Totals, scale: f64) {
        assert!(!self.totals.is_empty());
        for (name, &expected) in &self.totals {
            let total = found.get(name).map_or(0.0, |total| total * scale);
            assert_close(total, expected, self.total * 1e-6, &format!("{}: {name}", self.what));
        }
    }

    /// pconv's length ends where the last sample starts, and a viewer's where it ends.
    #[track_caller]
    fn assert_length(&self, found: f64) {
        if let Some(length) = self.length {
            assert_close(found, length, length * 0.02, &format!("{}: the length", self.what));
        }
    }
}

/// Samples, spans, threads, counts and bytes, and a run that is nearly all its last span.
fn inputs(scratch: &Scratch) -> Vec<PathBuf> {
    let last_span = r#"[{"ph": "X", "name": "setup", "pid": 1, "tid": 1, "ts": 0, "dur": 1000},
        {"ph": "X", "name": "work", "pid": 1, "tid": 1, "ts": 1000, "dur": 999000}]"#;
    let fixtures = [
        "cpuprofile/app.cpuprofile",
        "trace/viztracer.json",
        "timeline/workers.perf.txt.gz",
        "cases/f01-recursion.folded",
        "massif/stock.massif",
    ];
    fixtures.map(fixture).into_iter().chain([scratch.write("last-span", last_span)]).collect()
}

/// What `tools/query-perfetto.js` prints. Times are in nanoseconds.
#[derive(Deserialize)]
struct InPerfetto {
    length: f64,
    errors: f64,
    /// The id, the parent's id, the name and the duration.
    spans: Vec<(u64, Option<u64>, String, f64)>,
}

impl InPerfetto {
    /// A span inside another of its name adds nothing to the total.
    fn totals(&self) -> Totals {
        let by_id: BTreeMap<u64, _> = self.spans.iter().map(|span| (span.0, span)).collect();
        let mut totals = Totals::new();
        for (_, parent, name, duration) in &self.spans {
            let mut callers = std::iter::successors(*parent, |id| by_id[id].1);
            if !callers.any(|id| by_id[&id].2 == *name) {
                *totals.entry(name.clone()).or_default() += duration;
            }
        }
        totals
    }
}

#[test]
fn perfetto_finds_each_functions_total_and_the_runs_length() {
    if !(require_tool("node") && require_python("viztracer")) {
        return;
    }
    let find = "import pathlib, viztracer
print(next(pathlib.Path(viztracer.__file__).parent.rglob('engine_bundle.js')).parent)";
    let folder = program("python3").args(["-c", find]).succeeds();
    let scratch = Scratch::new();
    let mut inputs = inputs(&scratch);
    inputs.push(fixture("writers/cycles.perf.txt"));
    inputs.push(scratch.write("deep", format!("main;start 2\nmain{} 5\n", ";walk".repeat(600))));
    let files: Vec<Written> = inputs.iter().map(|it| Written::new(it, "trace", &scratch)).collect();

    let node = program("node").arg("tests/tools/query-perfetto.js").arg(folder.text().trim());
    let run = node.args(files.iter().map(|file| &file.path)).succeeds();
    assert_eq!(run.text().lines().count(), files.len());
    for (file, line) in files.iter().zip(run.text().lines()) {
        let found: InPerfetto = serde_json::from_str(line).unwrap();
        assert_eq!(found.errors, 0.0, "{}", file.what);
        assert!(found.spans.iter().all(|span| span.3 >= 0.0), "{}: a span has no end", file.what);
        let roots: f64 = found.spans.iter().filter(|span| span.1.is_none()).map(|it| it.3).sum();
        if file.is_time {
            file.assert_totals(&found.totals(), 1e-9);
            file.assert_length(found.length * 1e-9);
        } else {
            file.assert_totals(&found.totals(), file.total / roots);
        }
    }
}

/// The Firefox Profiler's command, with a daemon that holds one profile until this is dropped.
struct Profiler {
    sessions: Scratch,
    daemon: Child,
}

impl Profiler {
    /// The command's own `load` gives its daemon half a second to start, too little on a busy machine.
    fn open(profile: &Path) -> Self {
        let sessions = Scratch::new();
        let mut start =
            Self::command(&sessions).arg("--daemon").arg(profile).words("--session test");
        let daemon = start.command.stdout(Stdio::null()).spawn().unwrap();
        Self { sessions, daemon }
    }

    fn command(sessions: &Scratch) -> Runner {
        program("node24")
            .arg("node_modules/@firefox-devtools/profiler-cli/dist/profiler-cli.js")
            .env("PROFILER_CLI_SESSION_DIR", sessions.root())
            .env("PROFILER_CLI_NO_SYMBOLICATE", "1")
    }

    /// The functions of a thread, once the daemon has loaded the profile.
    fn functions(&self, thread: usize) -> Value {
        let words = format!("thread functions --json --limit 0 --session test --thread t-{thread}");
        let mut refusal = String::new();
        for _ in 0..40 {
            std::thread::sleep(Duration::from_millis(400));
            let run = Self::command(&self.sessions).words(&words).run();
            if run.code == Some(0) {
                return run.json();
            }
            refusal = run.stderr;
        }
        panic!("the Firefox Profiler does not open the file: {refusal}");
    }
}

impl Drop for Profiler {
    fn drop(&mut self) {
        // It has ended already if it could not read the file.
        let _ = self.daemon.kill();
        let _ = self.daemon.wait();
    }
}

#[test]
fn the_firefox_profiler_finds_each_functions_total_and_the_runs_length() {
    // The command needs Node 24, which the other tests must not take for granted.
    if !(require_tool("node24") && require_node_package("@firefox-devtools/profiler-cli")) {
        return;
    }
    let scratch = Scratch::new();
    for input in inputs(&scratch) {
        let file = Written::new(&input, "firefox", &scratch);
        let output: Value = serde_json::from_slice(&std::fs::read(&file.path).unwrap()).unwrap();
        let profiler = Profiler::open(&file.path);
        let mut totals = Totals::new();
        for thread in 0..output["threads"].as_array().unwrap().len() {
            let found = profiler.functions(thread);
            for function in found["functions"].as_array().unwrap() {
                let name = function["name"].as_str().unwrap().to_owned();
                *totals.entry(name).or_default() += function["totalSamples"].as_f64().unwrap();
            }
            let [start, end] =
                ["start", "end"].map(|it| found["context"]["rootRange"][it].as_f64());
            file.assert_length((end.unwrap() - start.unwrap()) * 1e-3);
        }
        file.assert_totals(&totals, if file.is_time { 1e-3 } else { 1.0 });
    }
}
