//! Runs a command once under its recorders, and reads what they wrote.

use std::fs::{self, File};
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use pconv::{ErrorKind, Function, Profile, ReadOptions, Session};
use tempfile::TempDir;

use super::choice::Attempt;
use super::launch::Launch;
use super::recorders::{self, Companion, Measure, Recorder, Setting};
use crate::child::Supervisor;
use crate::console::Console;
use crate::errors::{describe, kind_of};

/// A runtime whose own code ran for this share of a run is taken for the program. That saves
/// reading perf's large file, which would show only the inside of the interpreter.
const CLEARLY_THE_PROGRAM: f64 = 0.25;

/// How to record a command.
pub(super) struct Plan {
    pub(super) attempts: Vec<Attempt>,
    pub(super) measure: Measure,
    /// How often each of Go's benchmarks repeats its work, if that is not left to Go.
    pub(super) go_iterations: Option<u64>,
}

/// A finished run. Its files are removed when it is dropped.
pub(super) struct Recording {
    pub(super) status: i32,
    pub(super) elapsed: Duration,
    launch: Launch,
    measure: Measure,
    started: Vec<&'static Recorder>,
    /// Why the other recorders did not start.
    obstacles: Vec<String>,
    folder: TempDir,
}

impl Drop for Recording {
    fn drop(&mut self) {
        let is_kept = recorders::leave_script_for_daemons(self.folder.path()).unwrap_or(false);
        self.folder.disable_cleanup(is_kept);
    }
}

/// A new folder among the system's temporary files.
pub(super) fn scratch_folder() -> Result<TempDir> {
    tempfile::Builder::new()
        .prefix("pconv-run-")
        .tempdir()
        .context("cannot make a folder in TMPDIR")
}

impl Plan {
    /// Runs the command. With a `log`, its output goes there, and it has no input.
    pub(super) fn record(
        &self,
        launch: &Launch,
        log: Option<&File>,
        supervisor: &mut Supervisor,
        console: &Console,
    ) -> Result<Recording> {
        let folder = scratch_folder()?;
        let mut armed = launch.clone();
        let (mut started, mut obstacles) = (Vec::new(), Vec::new());
        let mut companions: Vec<Box<dyn Companion>> = Vec::new();
        for &Attempt { recorder, is_needed } in &self.attempts {
            let setting = Setting {
                folder: folder.path().join(recorder.name),
                measure: self.measure,
                go_iterations: self.go_iterations,
            };
            fs::create_dir_all(setting.profiles())?;
            match (recorder.prepare)(&mut armed, &setting) {
                Ok(companion) => {
                    companions.extend(companion);
                    started.push(recorder);
                }
                Err(error) if is_needed => return Err(error),
                Err(error) => obstacles.push(describe(&error)),
            }
        }

        let mut command = armed.command();
        if let Some(log) = log {
            command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
        }
        supervisor.check_interruption()?;
        let start = Instant::now();
        let status = supervisor.spawn(&mut command)?.wait(|| {
            companions.iter_mut().for_each(|companion| companion.each_second(console));
        });
        let elapsed = start.elapsed();
        drop(companions);
        let (launch, measure) = (launch.clone(), self.measure);
        Ok(Recording { status, elapsed, launch, measure, started, obstacles, folder })
    }
}

/// What one recorder made of a run.
pub(super) struct Recorded {
    pub(super) recorder: &'static Recorder,
    pub(super) profile: Profile,
    /// The reader's warnings and notes.
    messages: Session,
}

impl Recording {
    /// The profile of the runtime in which the project's own code did the most.
    pub(super) fn read(&self, options: &ReadOptions, console: &Console) -> Result<Recorded> {
        let mut found: Vec<(f64, Recorded)> = Vec::new();
        for &recorder in &self.started {
            let enough = CLEARLY_THE_PROGRAM * self.elapsed.as_secs_f64();
            let is_settled = |(own, it): &(f64, Recorded)| {
                it.recorder.name == recorders::SELF.name
                    || (recorder.runtime.is_none()
                        && self.measure == Measure::Time
                        && *own > enough)
            };
            if found.iter().any(is_settled) {
                break;
            }
            if let Some(recorded) = self.read_with(recorder, options, console)? {
                let own = if self.started.len() > 1 { own_cost(&recorded.profile)? } else { 0.0 };
                found.push((own, recorded));
            }
        }
        // The sort is stable, so a runtime's own recorder wins a tie with perf.
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut found = found.into_iter();
        let Some((_, chosen)) = found.next() else { bail!(self.why_nothing()) };
        for (_, other) in found.filter(|(own, it)| *own > 0.0 && it.recorder.runtime.is_some()) {
            let name = other.recorder.name;
            console
                .note(format!("{name} ran own code too, but less; `--with {name}` records that"));
        }
        self.pass_on_messages(&chosen, console);
        if self.started.len() > 1 && chosen.recorder.runtime.is_none() {
            warn_of_interpreter(&chosen.profile, console);
        }
        Ok(chosen)
    }

    fn read_with(
        &self,
        recorder: &'static Recorder,
        options: &ReadOptions,
        console: &Console,
    ) -> Result<Option<Recorded>> {
        let messages = Session::new();
        let folder = self.folder.path().join(recorder.name);
        let mut profile =
            match (recorder.read)(&folder, options.clone().session(&messages), console) {
                Ok(Some(profile)) => profile,
                Ok(None) => return Ok(None),
                Err(error) if kind_of(&error) == Some(ErrorKind::NoSamples) => return Ok(None),
                Err(error) => return Err(error.context("cannot read the recording")),
            };
        if let Some(project) = self.launch.project() {
            profile = profile.in_project(project)?;
        }
        let profile = profile.recorded_by_run(&self.launch.shown(), recorder.follows_tasks)?;
        Ok(Some(Recorded { recorder, profile, messages }))
    }

    /// The readers name temporary files, which mean nothing to the user. What they say of one among
    /// many, such as that a short-lived process has no samples, does not hold for the whole.
    fn pass_on_messages(&self, recorded: &Recorded, console: &Console) {
        let profiles = recorders::profiles_in(&self.folder.path().join(recorded.recorder.name));
        let is_one_file = fs::read_dir(&profiles).is_ok_and(|files| files.count() == 1);
        for (_, text) in recorded.messages.messages() {
            match text.split_once(": ").filter(|(name, _)| Path::new(name).starts_with(&profiles)) {
                Some((_, rest)) if is_one_file => console.warn(rest),
                Some(_) => {}
                None => console.warn(text),
            }
        }
    }

    fn why_nothing(&self) -> String {
        let advice = match &self.started[..] {
            [only] => only.if_nothing.to_owned(),
            _ if !self.obstacles.is_empty() => format!(
                "it ran no Python, Node, Java or `go test` for long enough, and {}",
                self.obstacles.join("; ")
            ),
            _ if self.measure == Measure::Memory => {
                "for native code behind a script, give `--with dhat`".to_owned()
            }
            _ => "profile a longer run".to_owned(),
        };
        format!("nothing was recorded of `{}`; {advice}", self.launch.shown())
    }
}

/// A wrapper that sets a runtime's variable anew leaves perf to record the interpreter itself.
fn warn_of_interpreter(profile: &Profile, console: &Console) {
    let functions = profile.functions();
    for (program, variable) in [("python", "PYTHONPATH"), ("node", "NODE_OPTIONS")] {
        let is_interpreter = |object: &str| {
            let name = Path::new(object).file_name().unwrap_or_default().to_string_lossy();
            name.trim_start_matches("lib").starts_with(program)
        };
        let inside = functions.iter().filter(|it| it.object().is_some_and(is_interpreter));
        if inside.map(Function::self_cost).sum::<f64>() > profile.total() / 2.0 {
            console.warn(format!(
                "this shows the inside of {program}, which started without pconv's {variable}; \
                 have the wrapper add to that variable, and not replace it"
            ));
        }
    }
}

/// The cost that is charged to own functions, in seconds if it is a time.
fn own_cost(profile: &Profile) -> Result<f64> {
    let charged: f64 = profile.summary().figures()?.own.iter().map(|it| it.charged).sum();
    let unit = match profile.unit().as_str() {
        "milliseconds" => 1e-3,
        "microseconds" => 1e-6,
        "nanoseconds" => 1e-9,
        "samples" => recorders::JAVA_SAMPLE_PERIOD.as_secs_f64(),
        _ => 1.0,
    };
    Ok(charged * unit)
}
