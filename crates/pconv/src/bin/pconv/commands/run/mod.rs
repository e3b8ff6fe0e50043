//! `pconv run`: records a command and reports on it, or compares it with a base.
//!
//! [`recorders`] is the table of profilers, from which [`choice`] picks those to try on a command.
//! [`recording`] runs the command once under them. [`once`] is the form with one run, and [`compare`]
//! the form with a base, whose revision [`checkout`] provides.

mod args;
mod checkout;
mod choice;
mod compare;
mod launch;
mod looks;
mod once;
mod recorders;
mod recording;
mod saved_runs;

use anyhow::Result;

pub(crate) use self::args::Args;
use crate::child::{Interrupted, Supervisor};
use crate::console::Console;
use crate::status::Status;

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    let mut supervisor = Supervisor::new()?;
    let result = if args.has_base() {
        compare::run(args, &mut supervisor, console)
    } else {
        once::run(args, &mut supervisor, console)
    };
    // Ctrl-C also stops whatever pconv was running, whose failure is then no news.
    result.or_else(|error| match supervisor.check_interruption() {
        Err(interrupted) if args.has_base() || error.is::<Interrupted>() => {
            Ok(Status::OfChild(interrupted.exit_code()))
        }
        _ => Err(error),
    })
}
