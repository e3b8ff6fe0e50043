//! The monitor's loop: sample, write a row, wait.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, anyhow};
use pconv_emit_text::write_text;
use pconv_runs::usage::{Files, RecordWriter, names_file};

use super::Args;
use super::child::Child;
use super::pace::Pace;
use super::tree::Tree;
use crate::commands::usage::{Location, Usage};
use crate::messages::Messages;
use crate::output::Outputs;
use crate::records::{FORMATS, RecordArgs};
use crate::status::{Status, wrong_usage};

/// Processes in the summary.
const MOST_LISTED: usize = 10;

/// The statuses that shells give a command that they cannot start.
const NOT_FOUND: u8 = 127;
const NOT_RUNNABLE: u8 = 126;

pub(crate) fn run(args: &Args, messages: &Messages) -> Result<Status> {
    if args.output.to.is_some() && args.output.output.is_empty() {
        return Err(wrong_usage("standard output is the command's, so -t needs -o FILE"));
    }
    let outputs = (!args.output.output.is_empty())
        .then(|| args.output.plan(FORMATS, &[], messages))
        .transpose()?;
    // A folder that cannot be written must show before the command has started.
    (fs::create_dir_all(&args.out_dir).and_then(|()| tempfile::tempfile_in(&args.out_dir)))
        .map_err(|error| {
            anyhow!(
                "cannot write in {}: {}; give another --out-dir",
                args.out_dir.display(),
                error.kind()
            )
        })?;
    let (program, arguments) = args.command.split_first().context("no command")?;
    let mut tree = Tree::new()?;
    let child = match Child::spawn(program, arguments) {
        Ok(child) => child,
        Err(error) => {
            let is_missing = error.kind() == io::ErrorKind::NotFound;
            let advice = if is_missing {
                "check its name and PATH, or give its path; a shell line needs `-- sh -c 'LINE'`"
            } else {
                "make it executable, or put its interpreter before it"
            };
            Messages::error(&anyhow!("cannot run {}: {error}; {advice}", program.display()));
            return Ok(Status::Passed(if is_missing { NOT_FOUND } else { NOT_RUNNABLE }));
        }
    };

    let status = record(args, &child, &mut tree, messages);
    for name in &tree.memory.closed_to_us {
        messages.warn(format!(
            "{name} hides its proportional memory, so its resident size counts instead"
        ));
    }
    match summarise(&args.out_dir, child.pid, outputs.as_ref(), messages) {
        Ok(()) => Ok(Status::Passed(status)),
        Err(error) if status == 0 && outputs.is_some() => Err(error),
        Err(error) => {
            Messages::error(&error);
            Ok(Status::Passed(status))
        }
    }
}

/// Records until the command ends, and gives its exit status. Nothing stops it earlier.
fn record(args: &Args, child: &Child, tree: &mut Tree, messages: &Messages) -> u8 {
    let give_up = |error: io::Error| {
        let folder = args.out_dir.display();
        messages.warn(format!(
            "cannot write the record in {folder}: {error}; the command runs on without it"
        ));
    };
    let mut writer = create(&args.out_dir, child.pid, &args.command).map_err(give_up).ok();
    // The wall clock may be set during the run, so it is read once.
    let (start, epoch) = (Instant::now(), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
    let mut name = String::new();
    let mut status = None;
    let mut pace = Pace::new(start);
    loop {
        let now = Instant::now();
        child.reap_orphans(tree);
        let row = tree.sample(child.pid, &name);
        name.clone_from(&row[0].name);
        let millis = (epoch + (now - start)).as_millis() as u64;
        writer =
            writer.and_then(|mut it| it.write(millis, &row).map_err(give_up).ok().map(|()| it));
        if let Some(status) = status {
            if row.len() > 1 {
                messages.warn(format!(
                    "the command has ended, and left {} of its processes running",
                    row.len() - 1
                ));
            }
            return status;
        }
        status = match args.interval {
            Some(millis) => child.wait_until(now + Duration::from_millis(millis.into())),
            None => pace.wait(now, child, tree),
        };
    }
}

fn create(folder: &Path, pid: i32, command: &[OsString]) -> io::Result<RecordWriter<File>> {
    let id = pid.to_string();
    let create = |name: String| File::create(folder.join(name));
    let words: Vec<_> = command.iter().map(|word| word.to_string_lossy()).collect();
    RecordWriter::new(
        Files::named(&id).try_map(create)?,
        create(names_file(&id))?,
        pid as u32,
        &words.join(" "),
    )
}

/// Reads the record back, so that the summary is the one that `pconv usage` gives.
fn summarise(
    folder: &Path,
    pid: i32,
    outputs: Option<&Outputs<'_>>,
    messages: &Messages,
) -> Result<()> {
    let (id, defaults) = (pid.to_string(), RecordArgs::default());
    let usage =
        Usage::new(Location::among(&[folder], &id, &[])?.read(defaults.reader(messages))?, false);
    if messages.is_loud() {
        let mut summary = usage.short_report(MOST_LISTED);
        summary.paragraph(format!(
            "For more: pconv usage {}",
            folder.join(Files::named(&id).memory).display()
        ));
        let mut text = Vec::new();
        write_text(&summary, None, &mut text)?;
        // There is nowhere to report a failure to print.
        let _ = io::stderr().write_all(&text);
    }
    outputs.map_or(Ok(()), |outputs| defaults.write(&usage, outputs))
}
