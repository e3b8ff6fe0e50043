//! Java: Flight Recorder's flags in `JAVA_TOOL_OPTIONS`, which every JVM reads as it starts.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use pconv::{Profile, ReadOptions};

use super::setting::{Measure, Prepared, Setting, read_all};
use crate::commands::run::launch::Launch;
use crate::console::Console;

/// The JDK's own profile takes 10 ms or more, which leaves a short run too few samples.
pub(in crate::commands::run) const SAMPLE_PERIOD: Duration = Duration::from_millis(2);
/// The most that the JDK allows.
const STACK_DEPTH: u32 = 2048;
/// How long a JVM may take to write its recording after a wrapper has ended, as on Ctrl-C.
const PATIENCE: Duration = Duration::from_secs(3);

pub(super) fn prepare(launch: &mut Launch, setting: &Setting) -> Prepared {
    let folder = setting.folder.to_string_lossy();
    ensure!(!folder.contains([',', '"']), "Java takes no path with a comma; set another TMPDIR");
    let settings = setting.folder.join("settings.jfc");
    fs::write(&settings, settings_for(setting.measure))?;
    let (profiles, running) = (setting.profiles(), setting.folder.join("running"));
    let [settings, profiles, running] = [&settings, &profiles, &running].map(|it| it.display());
    let flags = [
        // Without these two, a sample has the line of the next safepoint.
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:+DebugNonSafepoints",
        // The recorder would announce itself on standard output. Java 8 does not know the flag.
        "-XX:+IgnoreUnrecognizedVMOptions",
        "-Xlog:jfr*=error",
        // Given a folder, each JVM chooses a name of its own in it.
        &format!("\"-XX:StartFlightRecording=settings={settings},filename={profiles},maxsize=0\""),
        &format!("\"-XX:FlightRecorderOptions=stackdepth={STACK_DEPTH},repository={running}\""),
    ];
    launch.prepend("JAVA_TOOL_OPTIONS", flags.join(" "), " ");
    Ok(None)
}

/// Only the events that pconv reads. The JDK's own settings record the environment variables too.
fn settings_for(measure: Measure) -> String {
    let period = format!("{} ms", SAMPLE_PERIOD.as_millis());
    let with_stack = ("stackTrace", "true");
    let events: &[(&str, &[(&str, &str)])] = match measure {
        Measure::Time => &[
            ("ExecutionSample", &[("period", &period)]),
            ("NativeMethodSample", &[("period", "20 ms")]),
            ("JavaMonitorEnter", &[with_stack, ("threshold", "1 ms")]),
            ("ThreadPark", &[with_stack, ("threshold", "1 ms")]),
            // The reader learns the periods and the threads from these.
            ("ThreadStart", &[]),
            ("ActiveSetting", &[]),
        ],
        Measure::Memory => &[
            ("ObjectAllocationInNewTLAB", &[with_stack]),
            ("ObjectAllocationOutsideTLAB", &[with_stack]),
        ],
    };
    let mut xml = String::from("<configuration version=\"2.0\">\n");
    for (event, settings) in events {
        xml += &format!("<event name=\"jdk.{event}\">\n");
        for (name, value) in [("enabled", "true")].iter().chain(*settings) {
            xml += &format!("  <setting name=\"{name}\">{value}</setting>\n");
        }
        xml += "</event>\n";
    }
    xml + "</configuration>\n"
}

pub(super) fn read(
    folder: &Path,
    options: ReadOptions,
    console: &Console,
) -> Result<Option<Profile>> {
    // Each JVM has a folder here, which it removes once it has written its recording.
    let has_unfinished = || fs::read_dir(folder.join("running")).is_ok_and(|it| it.count() > 0);
    let deadline = Instant::now() + PATIENCE;
    while has_unfinished() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(50));
    }
    if has_unfinished() {
        console.warn(
            "a JVM was killed or still runs, so it is not in the recording; give Gradle --no-daemon",
        );
    }
    read_all(folder, &["jfr"], options)
}
