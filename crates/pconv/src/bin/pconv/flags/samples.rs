//! The flags that select samples by time, thread and label.

use pconv::{Part, Result};

use super::values::{accepted_by, glob, with_each};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Filters")]
pub(super) struct SampleArgs {
    /// Keep only this range of time, counted from the first sample, such as 3s..4s or 250ms..
    #[arg(long, value_name = "START..END", value_parser = accepted_by(Part::time))]
    time: Option<String>,
    /// Keep only the threads with a matching name or id
    #[arg(long, value_name = "GLOB", value_parser = glob)]
    thread: Vec<String>,
    /// Keep only the samples with a matching label. KEY= alone keeps those that lack the label
    #[arg(long, value_name = "KEY=GLOB", value_parser = accepted_by(Part::label))]
    label: Vec<String>,
}

impl SampleArgs {
    pub(super) fn part(&self) -> Result<Part> {
        part(self.time.as_deref(), &self.thread, &self.label)
    }
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Comparing parts of a run")]
#[group(id = "parts")]
pub(crate) struct SideArgs {
    /// --time for BASE alone
    #[arg(long, value_name = "START..END", value_parser = accepted_by(Part::time))]
    base_time: Option<String>,
    /// --time for NEW alone
    #[arg(long, value_name = "START..END", value_parser = accepted_by(Part::time))]
    new_time: Option<String>,
    /// --thread for BASE alone
    #[arg(long, value_name = "GLOB", value_parser = glob)]
    base_thread: Vec<String>,
    /// --thread for NEW alone
    #[arg(long, value_name = "GLOB", value_parser = glob)]
    new_thread: Vec<String>,
    /// --label for BASE alone
    #[arg(long, value_name = "KEY=GLOB", value_parser = accepted_by(Part::label))]
    base_label: Vec<String>,
    /// --label for NEW alone
    #[arg(long, value_name = "KEY=GLOB", value_parser = accepted_by(Part::label))]
    new_label: Vec<String>,
}

impl SideArgs {
    pub(crate) fn base(&self) -> Result<Part> {
        part(self.base_time.as_deref(), &self.base_thread, &self.base_label)
    }

    pub(crate) fn new_side(&self) -> Result<Part> {
        part(self.new_time.as_deref(), &self.new_thread, &self.new_label)
    }
}

fn part(time: Option<&str>, threads: &[String], labels: &[String]) -> Result<Part> {
    let mut part = Part::new();
    if let Some(range) = time {
        part = part.time(range)?;
    }
    part = with_each(part, threads, Part::thread)?;
    with_each(part, labels, Part::label)
}
