//! The monitor's loop: sample, write a row, wait.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, anyhow};
use pconv::records::{self, RecordWriter, Records, UsageFiles};

use super::args::Args;
use super::pace::Pace;
use super::tree::Tree;
use crate::child::{Child, Supervisor};
use crate::console::Console;
use crate::errors::describe;
use crate::flags::output::Destination;
use crate::status::Status;

/// The most processes that the summary lists.
const MOST_LISTED: usize = 10;

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    // A folder that cannot be written must show before the command has started.
    (fs::create_dir_all(&args.out_dir).and_then(|()| tempfile::tempfile_in(&args.out_dir)))
        .map_err(|error| {
            anyhow!(
                "cannot write in {}: {}; give another --out-dir",
                args.out_dir.display(),
                error.kind()
            )
        })?;
    let outputs = args.output.plan_beside_command(records::FORMATS, console)?;
    let (program, arguments) = args.command.split_first().context("no command")?;
    let mut supervisor = Supervisor::new()?;
    let mut tree = Tree::new()?;
    let mut child = match supervisor.spawn(Command::new(program).args(arguments)) {
        Ok(child) => child,
        Err(not_started) => {
            console.error(not_started.to_string());
            return Ok(Status::OfChild(not_started.exit_code()));
        }
    };

    let status = record(args, &mut child, &mut tree, console);
    for name in &tree.memory.counted_as_resident {
        console.warn(format!(
            "{name} hides its proportional memory, so its resident size counts instead"
        ));
    }
    match summarise(&args.out_dir, child.pid(), outputs.as_ref(), console) {
        Ok(()) => Ok(Status::OfChild(status)),
        Err(error) if status == 0 && outputs.is_some() => Err(error),
        Err(error) => {
            console.error(describe(&error));
            Ok(Status::OfChild(status))
        }
    }
}

/// Records until the command ends, and gives its exit status. Nothing stops it earlier.
fn record(args: &Args, child: &mut Child<'_>, tree: &mut Tree, console: &Console) -> i32 {
    let give_up = |error: io::Error| {
        let folder = args.out_dir.display();
        console.warn(format!(
            "cannot write the record in {folder}: {error}; the command runs on without it"
        ));
    };
    let words: Vec<_> = args.command.iter().map(|word| word.to_string_lossy()).collect();
    let mut writer = RecordWriter::create(&args.out_dir, child.pid() as u32, &words.join(" "))
        .map_err(give_up)
        .ok();
    // The wall clock may be set during the run, so it is read once.
    let (start, epoch) = (Instant::now(), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
    let mut status = None;
    let mut pace = Pace::new(start);
    loop {
        let now = Instant::now();
        tree.reap_orphans(child.pid());
        let row = tree.sample(child.pid());
        // A sample can take a second on a busy machine. Stamped with its start, a row would show a
        // process as gone before it ended.
        let millis = (epoch + start.elapsed()).as_millis() as u64;
        writer =
            writer.and_then(|mut it| it.write(millis, &row).map_err(give_up).ok().map(|()| it));
        if let Some(status) = status {
            if let Some(Err(error)) = writer.map(|it| it.finish(status)) {
                give_up(error);
            }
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
