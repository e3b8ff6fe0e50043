//! `pconv run` without a base: one run, its summary and its outputs.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use pconv::{Format, Needs, OutputOptions, Profile, Report, Session, Summary};

use super::args::Args;
use super::choice;
use super::launch::Launch;
use super::recorders::Measure;
use super::recording::{Plan, Recording, scratch_folder};
use super::saved_runs::check_replaceable;
use crate::child::{NotStarted, Supervisor};
use crate::console::Console;
use crate::errors::{describe, wrong_usage};
use crate::flags::gate::GateArgs;
use crate::flags::input::{FormatArgs, InputArgs};
use crate::flags::output::{Destination, check_writable};
use crate::flags::unused;
use crate::given::Flag;
use crate::status::Status;

const DEFAULT_ARCHIVE: &str = "pconv-run.json.gz";

pub(super) fn run(args: &Args, supervisor: &mut Supervisor, console: &Console) -> Result<Status> {
    // Whatever can be wrong with the flags must show before the command has run.
    if let Some(flag) = console.given.within::<GateArgs>().iter().next() {
        let name = &flag.name;
        return Err(wrong_usage(format!("--{name} needs a base; give --base or --base-command")));
    }
    let archive = args.save.clone().unwrap_or(DEFAULT_ARCHIVE.into());
    let is_kept = archive != Path::new("/dev/null");
    if is_kept {
        check_archive(&archive, &args.output.output)?;
    }
    let outputs = args.output.plan_beside_command(Format::ALL, console)?;
    args.render.options()?;
    args.input.options(&console.session)?;

    let recording = match record(args, supervisor, console) {
        Ok(recording) => recording,
        Err(error) => {
            let not_started = error.downcast::<NotStarted>()?;
            console.error(not_started.to_string());
            return Ok(Status::OfChild(not_started.exit_code()));
        }
    };
    let status = recording.status;
    let recorded = recording.read(&args.input.of_recorder()?, console);
    drop(recording);
    let reported = recorded.and_then(|recorded| {
        let scratch = if is_kept { None } else { Some(scratch_folder()?) };
        let archive = scratch.as_ref().map_or(archive, |it| it.path().join(DEFAULT_ARCHIVE));
        let options = OutputOptions::new().path(&archive).format(Format::Json);
        // The readers' messages have been shown, so the archive has a session of its own.
        recorded.profile.write_to(&options.plan(Format::ALL, &[], &Session::new())?)?;
        report(args, &archive, is_kept, outputs.as_ref(), console)
    });
    match reported {
        Ok(()) => Ok(Status::OfChild(status)),
        // A script that asked for a file must not take its absence for success.
        Err(error) if status == 0 && (outputs.is_some() || (is_kept && args.save.is_some())) => {
            Err(error)
        }
        Err(error) => {
            console.error(describe(&error));
            Ok(Status::OfChild(status))
        }
    }
}

fn record(args: &Args, supervisor: &mut Supervisor, console: &Console) -> Result<Recording> {
    let launch = Launch::new(args.command.clone(), &std::env::current_dir()?);
    let measure = Measure::of(args.memory);
    let attempts = choice::attempts(&launch, args.with.as_deref(), measure)?;
    Plan { attempts, measure, go_iterations: None }.record(&launch, None, supervisor, console)
}

/// Refuses a path at which the recording cannot be kept, or where it would replace another file.
fn check_archive(path: &Path, outputs: &[PathBuf]) -> Result<()> {
    let shown = path.display();
    if Format::of_file(path).is_some_and(|format| format != Format::Json) {
        return Err(wrong_usage(format!("--save writes a JSON archive; give `-o {shown}`")));
    }
    let absolute = |path: &Path| std::path::absolute(path).ok();
    if outputs.iter().any(|output| absolute(output) == absolute(path)) {
        return Err(wrong_usage(format!(
            "{shown} is where the recording is kept; give another -o"
        )));
    }
    // An empty file, as `mktemp` makes it, holds nothing to lose.
    if path.metadata().is_ok_and(|existing| !existing.is_file() || existing.len() > 0) {
        check_replaceable(path)?;
    }
    check_writable(path, "--save")
}

/// Reads the archive back, so that the reports are those that other commands give of it later.
fn report(
    args: &Args,
    archive: &Path,
    is_kept: bool,
    outputs: Option<&Destination<'_>>,
    console: &Console,
) -> Result<()> {
    let formats: Vec<Format> = outputs.iter().flat_map(|outputs| outputs.formats()).collect();
    unused::warn_for_profile(&formats, console);
    let draw = args.render.options()?;
    let of_outputs = formats.iter().map(|&format| Profile::needs(format, &draw));
    let needs: Needs = of_outputs.chain([Summary::NEEDS]).collect();
    let profile = args.input.of_archives().read(&[archive.to_owned()], needs, &console.session)?;
    let profile = profile.with_drawing(draw);

    if !console.is_quiet() {
        let mut summary = profile.summary();
        if is_kept {
            let flags = console.given.within::<InputArgs>().outside::<FormatArgs>();
            let mut arguments = vec![archive.display().to_string()];
            arguments.extend(flags.iter().map(Flag::argument));
            summary = summary.with_commands(arguments);
        }
        // There is nowhere to report a failure to print.
        let _ = write!(io::stderr(), "\n{}", summary.text()?);
    }
    outputs.map_or(Ok(()), |outputs| outputs.write(&profile))
}
