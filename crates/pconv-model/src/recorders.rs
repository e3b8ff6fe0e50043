//! The profilers that pconv advises, and the command for each.
//!
//! The help, the readers' errors and the remarks on a recording's health all take their commands
//! from here. Each command raises the profiler's limit on stacks where the default is too low.

use std::fmt;

/// What runs a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    /// CPython.
    Python,
    /// Node.js.
    Node,
    /// Go.
    Go,
    /// The JVM.
    Java,
    /// Machine code, as from C, C++ or Rust.
    Native,
}

impl Runtime {
    /// Every runtime, in the order of the help.
    pub const ALL: [Self; 5] = [Self::Python, Self::Node, Self::Go, Self::Java, Self::Native];

    /// The runtime of source files that have this extension.
    pub fn of_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "py" => Self::Python,
            "js" | "mjs" | "cjs" | "ts" => Self::Node,
            "go" => Self::Go,
            "java" => Self::Java,
            "c" | "cc" | "cpp" | "rs" => Self::Native,
            _ => return None,
        })
    }

    /// The runtime that a program of this name is or starts, such as `python3.12` or `mvn`.
    pub fn of_program(name: &str) -> Option<Self> {
        Some(match name {
            "python" | "pythonw" | "py" | "pytest" => Self::Python,
            _ if name.starts_with("python3") => Self::Python,
            "node" | "nodejs" | "tsx" | "ts-node" => Self::Node,
            "go" => Self::Go,
            "java" | "mvn" | "mvnw" | "gradle" | "gradlew" => Self::Java,
            _ => return None,
        })
    }

    /// A command that runs a program, to show after `pconv run --`.
    pub fn example(self) -> &'static str {
        match self {
            Self::Python => "python3 app.py",
            Self::Node => "node app.js",
            Self::Go => "go test -bench .",
            Self::Java => "java App",
            Self::Native => "./app",
        }
    }
}

/// A profiler, and how to run it by hand. It is displayed as a whole command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recorder {
    /// Its name in a sentence.
    pub name: &'static str,
    /// The command, up to the program.
    pub command: &'static str,
    /// An example of the program. It is empty where the command needs none.
    pub program: &'static str,
}

impl Recorder {
    /// The command for a given program.
    pub fn recording(self, program: &str) -> String {
        if self.program.is_empty() {
            self.command.to_owned()
        } else {
            format!("{} {program}", self.command)
        }
    }
}

impl fmt::Display for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.recording(self.program))
    }
}

/// pconv itself, which chooses the profiler. Its program is a [`Runtime::example`].
pub const RUN: Recorder =
    Recorder { name: "pconv run", command: "pconv run --", program: "COMMAND" };

/// Python's own profiler, which counts calls.
pub const CPROFILE: Recorder =
    Recorder { name: "cProfile", command: "python3 -m cProfile -o app.pstats", program: "app.py" };

/// A sampler of Python that runs outside the process.
pub const PY_SPY: Recorder = Recorder {
    name: "py-spy",
    command: "py-spy record -f raw --full-filenames -o app.folded -- python3",
    program: "app.py",
};

/// A tracer of Python's calls, with ten times its usual buffer.
pub const VIZTRACER: Recorder = Recorder {
    name: "viztracer",
    command: "viztracer --tracer_entries 10000000 -o app.json",
    program: "app.py",
};

/// Python's allocations. Without the flag, memray sees only the arenas that hold small objects.
pub const MEMRAY: Recorder = Recorder {
    name: "memray",
    command: "memray run --trace-python-allocators -o app.bin",
    program: "app.py",
};

/// V8's sampler.
pub const NODE: Recorder = Recorder { name: "V8", command: "node --cpu-prof", program: "app.js" };

/// V8's sampler of allocations.
pub const NODE_HEAP: Recorder = Recorder { command: "node --heap-prof", ..NODE };

/// Go's sampler, for tests and benchmarks.
pub const GO_TEST: Recorder =
    Recorder { name: "Go", command: "go test -bench . -cpuprofile cpu.pb.gz", program: "" };

/// The JDK's Flight Recorder, which keeps 64 frames unless told.
pub const JFR: Recorder = Recorder {
    name: "JFR",
    command: "java -XX:StartFlightRecording=filename=app.jfr,settings=profile \
              -XX:FlightRecorderOptions=stackdepth=2048",
    program: "App",
};

/// Linux's sampler, with stacks that need no frame pointers.
pub const PERF: Recorder =
    Recorder { name: "perf", command: "perf record --call-graph dwarf", program: "./app" };

/// The most bytes of a stack that perf can copy. It copies 8,192 unless told.
pub const MOST_PERF_STACK_BYTES: u32 = 65_528;

/// perf for deep stacks. The file is eight times as large.
pub const PERF_DEEP: Recorder =
    Recorder { command: "perf record --call-graph dwarf,65528", ..PERF };

/// A sampler of native code for Linux, macOS and Windows.
pub const SAMPLY: Recorder = Recorder {
    name: "samply",
    command: "samply record --save-only --unstable-presymbolicate -o profile.json.gz",
    program: "./app",
};

/// Valgrind's count of instructions and calls, which has no limit on depth.
pub const CALLGRIND: Recorder =
    Recorder { name: "Callgrind", command: "valgrind --tool=callgrind", program: "./app" };

/// Valgrind's snapshots of the heap, which keep 30 frames unless told.
pub const MASSIF: Recorder =
    Recorder { name: "Massif", command: "valgrind --tool=massif --depth=200", program: "./app" };

/// Valgrind's profile of allocations, which keeps 12 frames unless told.
pub const DHAT: Recorder =
    Recorder { name: "DHAT", command: "valgrind --tool=dhat --num-callers=500", program: "./app" };

/// The most frames that JFR can keep.
pub const MOST_JFR_FRAMES: u32 = 2048;

/// perf for a short run.
pub const PERF_OFTEN: Recorder =
    Recorder { command: "perf record -F 20000 --call-graph dwarf", ..PERF };

/// perf for a machine that cannot write its samples in time.
pub const PERF_SELDOM: Recorder =
    Recorder { command: "perf record -F 99 -m 16M --call-graph dwarf", ..PERF };

/// V8's sampler for a short run.
pub const NODE_OFTEN: Recorder =
    Recorder { command: "node --cpu-prof --cpu-prof-interval 100", ..NODE };

/// Node's trace of its asynchronous operations.
pub const NODE_WAITS: Recorder = Recorder {
    command: "node --trace-event-categories node.async_hooks,node.fs.async,node.http",
    ..NODE
};

/// Node under perf, whose limit on frames can be raised, unlike V8's.
pub const NODE_UNDER_PERF: Recorder = Recorder {
    name: "perf",
    command: "perf record -g node --perf-basic-prof --interpreted-frames-native-stack",
    ..NODE
};

/// Go's sampler on benchmarks that run for longer.
pub const GO_TEST_LONGER: Recorder =
    Recorder { command: "go test -bench . -benchtime 10s -cpuprofile cpu.pb.gz", ..GO_TEST };

/// JFR for a short run.
pub const JFR_OFTEN: Recorder = Recorder {
    command: "java -XX:StartFlightRecording=filename=app.jfr,jdk.ExecutionSample#period=1ms",
    ..JFR
};
