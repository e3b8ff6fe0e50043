//! The monitor's loop: sample, write a row, wait.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, anyhow};
use pconv::records::{self, RecordWriter, Records, UsageFiles};

use super::args::Args;
use super::child::Child;
use super::pace::Pace;
use super::tree::Tree;
use crate::console::Console;
use crate::errors::{describe, wrong_usage};
use crate::flags::output::Destination;
use crate::status::Status;

/// Processes in the summary.
const MOST_LISTED: usize = 10;

/// The statuses that shells give a command that they cannot start.
const NOT_FOUND: u8 = 127;
const NOT_RUNNABLE: u8 = 126;

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    if args.output.to.is_some() && args.output.output.is_empty() {
        return Err(wrong_usage("standard output is the command's, so -t needs -o FILE"));
    }
    let outputs = (!args.output.output.is_empty())
        .then(|| args.output.plan(records::FORMATS, &[], console))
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
    if let Some(outputs) = &outputs {
        outputs.check_writable()?;
    }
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
            console.error(format!("cannot run {}: {error}; {advice}", program.display()));
            return Ok(Status::Passed(if is_missing { NOT_FOUND } else { NOT_RUNNABLE }));
        }
    };

    let status = record(args, &child, &mut tree, console);
    for name in &tree.memory.closed_to_us {
        console.warn(format!(
            "{name} hides its proportional memory, so its resident size counts instead"
        ));
    }
    match summarise(&args.out_dir, child.pid, outputs.as_ref(), console) {
        Ok(()) => Ok(Status::Passed(status)),
        Err(error) if status == 0 && outputs.is_some() => Err(error),
        Err(error) => {
            console.error(describe(&error));
            Ok(Status::Passed(status))
        }
    }
}

/// Records until the command ends, and gives its exit status. Nothing stops it earlier.
fn record(args: &Args, child: &Child, tree: &mut Tree, console: &Console) -> u8 {
    let give_up = |error: io::Error| {
        let folder = args.out_dir.display();
        console.warn(format!(
            "cannot write the record in {folder}: {error}; the command runs on without it"
        ));
    };
    let words: Vec<_> = args.command.iter().map(|word| word.to_string_lossy()).collect();
    let mut writer = RecordWriter::create(&args.out_dir, child.pid as u32, &words.join(" "))
        .map_err(give_up)
        .ok();
    // The wall clock may be set during the run, so it is read once.
    let (start, epoch) = (Instant::now(), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
    let mut status = None;
    let mut pace = Pace::new(start);
    loop {
        let now = Instant::now();
        child.reap_orphans(tree);
        let row = tree.sample(child.pid);
        // A sample can take a second on a busy machine. Stamped with its start, a row would show a
        // process as gone before it ended.
        let millis = (epoch + start.elapsed()).as_millis() as u64;
        writer =
            writer.and_then(|mut it| it.write(millis, &row).map_err(give_up).ok().map(|()| it));
        if let Some(status) = status {
            if row.len() > 1 {
                console.warn(format!(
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

/// Reads the record back, so that the summary is the one that `pconv usage` gives.
fn summarise(
    folder: &Path,
    pid: i32,
    outputs: Option<&Destination<'_>>,
    console: &Console,
) -> Result<()> {
    let files = UsageFiles::of_process(folder, pid as u32)?;
    let usage = Records::new(&console.session).usage(&files, false)?;
    if !console.is_quiet() {
        let summary = usage.short_text(MOST_LISTED);
        let text = format!("{summary}\nFor more: pconv usage {}\n", files.paths()[0].display());
        // There is nowhere to report a failure to print.
        let _ = io::stderr().write_all(text.as_bytes());
    }
    outputs.map_or(Ok(()), |outputs| outputs.write(&usage))
}
