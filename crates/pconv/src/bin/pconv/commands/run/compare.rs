//! `pconv run` with a base: both sides in turns, until the gate has a verdict.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::ops::RangeInclusive;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};
use pconv::{Comparison, Format, Part, Profile, Session, Verdict, printable};

use super::args::Args;
use super::checkout::Checkout;
use super::choice::{self, Attempt};
use super::launch::Launch;
use super::looks::{self, Look};
use super::recorders::{self, Measure};
use super::recording::{Plan, Recorded, scratch_folder};
use super::saved_runs::{self, SIDES};
use crate::child::Supervisor;
use crate::commands::comparing::Job;
use crate::console::Console;
use crate::errors::wrong_usage;
use crate::status::Status;

const DEFAULT_MAX_RUNS: u32 = 20;
/// How many of its last lines a failed command shows.
const LINES_SHOWN: usize = 20;
/// How much of the end of a command's output is read, for those lines and for Go's benchmarks.
const BYTES_READ: u64 = 1 << 20;

/// Indexes into [`SIDES`].
const BASE: usize = 0;
const NEW: usize = 1;

pub(super) fn run(args: &Args, supervisor: &mut Supervisor, console: &Console) -> Result<Status> {
    // Whatever can be wrong with the flags must show before anything has run.
    let max_runs = args.max_runs.unwrap_or(DEFAULT_MAX_RUNS.max(args.runs));
    let first_runs =
        if max_runs < args.runs && !console.given.has("runs") { max_runs } else { args.runs };
    if max_runs < first_runs {
        return Err(wrong_usage("--max-runs is under --runs; raise it, or leave it out"));
    }
    if let Some(folder) = &args.save {
        saved_runs::prepare(folder)?;
    }
    args.output.plan(Comparison::FORMATS, &[], console)?.check_writable()?;
    args.input.options(&console.session)?;
    let draw = args.render.options()?;

    let scratch = scratch_folder()?;
    let looks = looks::schedule(first_runs, max_runs, args.gate.confidence);
    let last_look = Trial::new(args, scratch.path(), supervisor, console)?.run(&looks)?;
    if let Some(folder) = &args.save {
        saved_runs::replace(folder, scratch.path())?;
    }

    let [base, new] = SIDES.map(|side| scratch.path().join(side));
    let job = Job {
        base: (&base, &Part::new()),
        new: (&new, &Part::new()),
        input: &args.input.of_archives(),
        options: options_at(args, last_look),
        draw,
        is_colored_by_cost: false,
        rows: args.gate.rows(),
    };
    job.run(&args.output, Format::Text, console)
}

/// The sides take turns, so a slow spell of the machine falls on both and shows as noise.
fn options_at(args: &Args, look: Look) -> pconv::CompareOptions {
    args.gate.options().same_machine(true).confidence(look.confidence)
}

/// The runs of both sides.
struct Trial<'a> {
    args: &'a Args,
    sides: [Launch; 2],
    checkout: Option<Checkout>,
    plan: Plan,
    /// When `--setup` ran in the working tree, if it had run in the checkout before.
    second_setup: Option<RangeInclusive<SystemTime>>,
    /// It gets a folder of archives for each side.
    folder: &'a Path,
    supervisor: &'a mut Supervisor,
    console: &'a Console,
}

/// One run that succeeded.
struct Run {
    recorded: Recorded,
    elapsed: Duration,
    output: String,
}

impl<'a> Trial<'a> {
    fn new(
        args: &'a Args,
        folder: &'a Path,
        supervisor: &'a mut Supervisor,
        console: &'a Console,
    ) -> Result<Self> {
        let current = std::env::current_dir()?;
        let checkout = args.base.as_deref().map(|it| Checkout::new(it, &current)).transpose()?;
        let base = match &checkout {
            Some(checkout) => Launch::new(args.command.clone(), &checkout.folder),
            None => Launch::of_line(args.base_command.as_deref().unwrap_or_default(), &current),
        };
        let mut sides = [base, Launch::new(args.command.clone(), &current)];
        // The order of Python's sets, and so the work done, would differ from run to run.
        if std::env::var_os("PYTHONHASHSEED").is_none() {
            sides.iter_mut().for_each(|side| side.set("PYTHONHASHSEED", "0"));
        }
        let measure = Measure::of(args.memory);
        let plan = Plan { attempts: Vec::new(), measure, go_iterations: None };
        Ok(Self { args, sides, checkout, plan, second_setup: None, folder, supervisor, console })
    }

    /// Makes runs until a look settles the verdict, and gives that look.
    fn run(mut self, looks: &[Look]) -> Result<Look> {
        self.set_up()?;
        self.warm_up()?;
        let mut turns = 0;
        for (index, &look) in looks.iter().enumerate() {
            while turns < look.runs {
                turns += 1;
                self.take_turn(turns, look)?;
            }
            if index + 1 == looks.len() || !self.is_inconclusive(look)? {
                return Ok(look);
            }
            self.progress(&format!("inconclusive after {turns} runs a side, so going on"));
        }
        bail!("no runs were planned")
    }

    fn set_up(&mut self) -> Result<()> {
        let Some(line) = &self.args.setup else { return Ok(()) };
        let sides: &[usize] = if self.checkout.is_some() { &[BASE, NEW] } else { &[NEW] };
        for &side in sides {
            self.progress(&format!("setting up the {} side", SIDES[side]));
            let mut log = tempfile::tempfile()?;
            let mut command = Launch::of_line(line, &self.sides[side].folder).command();
            command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
            self.supervisor.check_interruption()?;
            let start = SystemTime::now();
            let status = self.supervisor.spawn(&mut command)?.wait(|| {});
            if side == NEW && self.checkout.is_some() {
                self.second_setup = Some(start..=SystemTime::now());
            }
            self.check_status(status, &end_of(&mut log)?, "--setup", side)?;
        }
        Ok(())
    }

    /// A first run of each side fills caches, so it is not compared. It shows which recorder the
    /// program needs, and how often Go's benchmarks can repeat their work in the usual time.
    fn warm_up(&mut self) -> Result<()> {
        self.progress("warming up");
        let with = self.args.with.as_deref();
        self.plan.attempts = choice::attempts(&self.sides[NEW], with, self.plan.measure)?;
        let new = self.run_side(NEW)?;
        self.plan.attempts = Attempt::only(new.recorded.recorder);
        if self.checkout.is_some() && self.sides[BASE].program_file().is_none() {
            bail!(
                "the base has no {}, since it has only what is committed; make it with --setup, or \
                 give its whole path",
                self.sides[BASE].program().display()
            );
        }
        let base = self.run_side(BASE)?;
        if let Some(second_setup) = &self.second_setup {
            check_not_replaced(&base.recorded.profile, second_setup)?;
        }
        if new.recorded.recorder.name == recorders::GO.name {
            self.plan.go_iterations =
                recorders::go_iterations([&base.output, &new.output], self.console);
        }
        Ok(())
    }

    fn take_turn(&mut self, turn: u32, look: Look) -> Result<()> {
        // Going first has its own costs, so the sides alternate in that too.
        let order = if turn % 2 == 1 { [BASE, NEW] } else { [NEW, BASE] };
        let mut seconds = [0.0; 2];
        for side in order {
            let run = self.run_side(side)?;
            seconds[side] = run.elapsed.as_secs_f64();
            let folder = self.folder.join(SIDES[side]);
            fs::create_dir_all(&folder)?;
            run.recorded.profile.save(folder.join(format!("{turn}.json.gz")))?;
        }
        let [base, new] = seconds;
        self.progress(&format!("run {turn} of {}: base {base:.2} s, new {new:.2} s", look.runs));
        Ok(())
    }

    fn run_side(&mut self, side: usize) -> Result<Run> {
        let mut log = tempfile::tempfile()?;
        let launch = &self.sides[side];
        let recording = self.plan.record(launch, Some(&log), self.supervisor, self.console)?;
        let output = end_of(&mut log)?;
        self.check_status(recording.status, &output, "the command", side)?;
        let recorded = recording
            .read(&self.args.input.of_recorder()?, self.console)
            .with_context(|| format!("the {} side", SIDES[side]))?;
        if let Some(checkout) = &self.checkout {
            check_own_code(&recorded.profile, side, checkout)?;
        }
        Ok(Run { recorded, elapsed: recording.elapsed, output })
    }

    /// A run that stops early would pass for a speed-up.
    fn check_status(&mut self, status: i32, output: &str, what: &str, side: usize) -> Result<()> {
        self.supervisor.check_interruption()?;
        if status == 0 {
            return Ok(());
        }
        let lines: Vec<&str> = output.lines().collect();
        for line in &lines[lines.len().saturating_sub(LINES_SHOWN)..] {
            // There is nowhere to report a failure to print.
            let _ = writeln!(io::stderr(), "  {}", printable(line));
        }
        let advice = if side == BASE && self.checkout.is_some() {
            "; the base has only what is committed, and --setup can build or install the rest"
        } else {
            ", so nothing is compared"
        };
        bail!("{what} failed on the {} side, with status {status}{advice}", SIDES[side])
    }

    fn is_inconclusive(&self, look: Look) -> Result<bool> {
        let [base, new] = SIDES.map(|side| self.folder.join(side));
        // The last look is made again for the report, which gives the warnings.
        let read = self.args.input.of_archives().options(&Session::new())?;
        let read = read.only_for(Comparison::needs(Format::Text));
        let comparison = read.compare(base, new, &options_at(self.args, look))?;
        Ok(comparison.verdict() == Some(Verdict::Inconclusive))
    }

    fn progress(&self, text: &str) {
        if !self.console.is_quiet() {
            let _ = writeln!(io::stderr(), "pconv: {text}");
        }
    }
}

/// Refuses a run that used the other side's copy of a file that both sides have. An editable install
/// does that, and the two sides would then be the same whatever was changed.
fn check_own_code(profile: &Profile, side: usize, checkout: &Checkout) -> Result<()> {
    let tops = [&checkout.top, &checkout.working_tree];
    let (ours, theirs) = (tops[side], tops[1 - side]);
    for function in profile.functions() {
        let Some(file) = function.file().map(Path::new).filter(|it| it.is_absolute()) else {
            continue;
        };
        // With TMPDIR in the project, the checkout is inside the working tree.
        if side == BASE && file.starts_with(ours) {
            continue;
        }
        if file.strip_prefix(theirs).is_ok_and(|below| ours.join(below).is_file()) {
            bail!(
                "the {} side ran {}, which is the other side's code, as an editable install or a \
                 whole path in the command makes it do; use relative paths, and set PYTHONPATH=src \
                 or the like, or give each side its own environment with --setup",
                SIDES[side],
                file.display()
            );
        }
    }
    Ok(())
}

/// Refuses a run of the base that used a file which the new side's `--setup` wrote. That happens when
/// `pip install .` puts both sides into one environment, where the second replaces the first.
fn check_not_replaced(base: &Profile, second_setup: &RangeInclusive<SystemTime>) -> Result<()> {
    let functions = base.functions();
    let paths = functions.iter().flat_map(|function| [function.file(), function.object()]);
    let paths: BTreeSet<&Path> = paths.flatten().map(Path::new).collect();
    for path in paths.into_iter().filter(|path| path.is_absolute()) {
        let modified = path.metadata().and_then(|file| file.modified());
        if modified.is_ok_and(|time| second_setup.contains(&time)) {
            bail!(
                "the base side ran {}, which --setup wrote for the new side; have --setup build or \
                 install inside the current folder, as in `python3 -m venv env && env/bin/pip install .`",
                path.display()
            );
        }
    }
    Ok(())
}

fn end_of(log: &mut File) -> io::Result<String> {
    log.seek(io::SeekFrom::Start(log.metadata()?.len().saturating_sub(BYTES_READ)))?;
    let mut bytes = Vec::new();
    log.take(BYTES_READ).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
