//! How to record what a recording lacks. The advice is never what the user has just done.

use crate::places::runtime_of;
use crate::recorders::{
    CALLGRIND, CPROFILE, DHAT, GO_TEST_LONGER, JFR, JFR_OFTEN, MASSIF, MOST_JFR_FRAMES,
    MOST_PERF_STACK_BYTES, NODE_OFTEN, NODE_UNDER_PERF, NODE_WAITS, PERF, PERF_DEEP, PERF_OFTEN,
    PERF_SELDOM, RUN, Runtime, VIZTRACER,
};
use crate::{Evidence, Profile, TRUNCATED, Unwinding};

/// Each method gives the end of a sentence.
pub(super) struct Advice<'p> {
    format: &'p str,
    evidence: &'p Evidence,
    runtime: Option<Runtime>,
    /// Some stacks stand under `(truncated)`.
    has_reached_limit: bool,
}

impl<'p> Advice<'p> {
    pub(super) fn new(profile: &'p Profile) -> Self {
        let header = profile.header();
        let symbols = profile.symbols();
        let has_reached_limit =
            symbols.function_ids().any(|it| symbols.identity(it).name == TRUNCATED);
        Self {
            has_reached_limit,
            format: &header.format,
            evidence: &header.evidence,
            runtime: runtime_of(profile),
        }
    }

    pub(super) fn knows_runtime(&self) -> bool {
        self.runtime.is_some()
    }

    /// `pconv run` for this program, unless that made the recording.
    fn run(&self) -> Option<String> {
        let program = self.runtime.map_or(RUN.program, Runtime::example);
        (!self.evidence.is_from_run).then(|| RUN.recording(program))
    }

    pub(super) fn for_workers(&self) -> String {
        match self.run() {
            Some(run) => format!("`{run}` records every thread and process"),
            None => "leave out `--with`, and every thread and process is recorded".to_owned(),
        }
    }

    pub(super) fn for_waiting(&self) -> String {
        match self.run() {
            _ if self.runtime == Some(Runtime::Node) => {
                format!("`{NODE_WAITS}` writes a trace of the waits, which Perfetto shows")
            }
            Some(run) => format!("`{run}` charges each wait to its await"),
            None => "leave out `--with`, and each wait is charged to its await".to_owned(),
        }
    }

    pub(super) fn for_cut_stacks(&self) -> String {
        let limit = self.evidence.frame_limit;
        let recorder = match (self.format, self.evidence.unwinding) {
            ("massif", _) if limit < Some(200) => MASSIF,
            ("dhat", _) if limit < Some(500) => DHAT,
            ("massif" | "dhat", _) => CALLGRIND,
            ("jfr", _) if limit < Some(MOST_JFR_FRAMES) && !self.evidence.is_from_run => JFR,
            ("jfr", _) => {
                return "JFR keeps no more, but `asprof -j 16384 -f app.jfr PID` does".into();
            }
            ("cpuprofile" | "heapprofile", _) => {
                return format!(
                    "V8 keeps no more, but `{NODE_UNDER_PERF}` shows the callers once the sysctl \
                     kernel.perf_event_max_stack is raised"
                );
            }
            (_, Some(Unwinding::Dwarf { stack_bytes })) => {
                if stack_bytes < Some(MOST_PERF_STACK_BYTES) { PERF_DEEP } else { CALLGRIND }
            }
            // The kernel's limit on frames does not apply to DWARF stacks, but their size does.
            _ if self.has_reached_limit => PERF_DEEP,
            _ => PERF,
        };
        format!("record with `{recorder}`")
    }

    pub(super) fn for_symbols(&self, object: Option<&str>) -> String {
        let is_compiled_as_it_runs = object.is_none();
        match self.run() {
            Some(run) if is_compiled_as_it_runs && self.runtime != Some(Runtime::Native) => {
                format!("`{run}` chooses a profiler that knows the runtime's names")
            }
            _ => "install its debug symbols, or build it with `cc -g` and unstripped, and record again"
                .to_owned(),
        }
    }

    pub(super) fn for_generated_code(&self) -> String {
        let build = "build with maps, as `esbuild --sourcemap` does, and give `--source-maps DIR`";
        match self.run() {
            Some(_) => format!("{build}, or record tsx with `{}`", RUN.recording("npx tsx app.ts")),
            None => build.to_owned(),
        }
    }

    pub(super) fn for_lost_records(&self) -> String {
        match (self.format, self.run()) {
            ("trace", Some(run)) => {
                format!("record with `{run}`, or with a larger buffer, as in `{VIZTRACER}`")
            }
            ("trace", None) => format!("record with a larger buffer, as in `{VIZTRACER}`"),
            ("jfr", _) => format!("sample less often, as `{JFR}` does"),
            _ => format!("sample less often and with a larger buffer, as in `{PERF_SELDOM}`"),
        }
    }

    pub(super) fn for_more_samples(&self) -> String {
        let recorder = match self.runtime {
            Some(Runtime::Python) => {
                return format!("record a longer run, or every call with `{CPROFILE}`");
            }
            Some(Runtime::Go) => return format!("record a longer run, as in `{GO_TEST_LONGER}`"),
            Some(Runtime::Node) => NODE_OFTEN,
            Some(Runtime::Java) => JFR_OFTEN,
            Some(Runtime::Native) => PERF_OFTEN,
            None => {
                let command = self.run().map(|run| format!(", as with `{run}`"));
                return format!("record a longer run{}", command.unwrap_or_default());
            }
        };
        format!("record a longer run, or sample more often, as in `{recorder}`")
    }
}
