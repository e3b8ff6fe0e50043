//! The flags that select samples by time, thread and label.

use pconv_diff::Sides;
use pconv_model::{LabelPattern, Pattern, Selection, TimeRange};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Filters")]
pub(super) struct SampleArgs {
    /// Keep only this time since the first sample, such as 3s..4s or 250ms..
    #[arg(long, value_name = "START..END")]
    time: Option<TimeRange>,
    /// Keep only the threads with a matching name or id
    #[arg(long, value_name = "GLOB", value_parser = Pattern::new)]
    thread: Vec<Pattern>,
    /// Keep only the samples with a matching label; KEY= keeps those without it
    #[arg(long, value_name = "KEY=GLOB")]
    label: Vec<LabelPattern>,
}

impl SampleArgs {
    pub(super) fn selection(&self) -> Selection {
        Selection { time: self.time, threads: self.thread.clone(), labels: self.label.clone() }
    }
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Comparing parts of a run")]
#[group(id = "parts")]
pub(crate) struct SideArgs {
    /// --time for BASE alone
    #[arg(long, value_name = "START..END")]
    base_time: Option<TimeRange>,
    /// --time for NEW alone
    #[arg(long, value_name = "START..END")]
    new_time: Option<TimeRange>,
    /// --thread for BASE alone
    #[arg(long, value_name = "GLOB", value_parser = Pattern::new)]
    base_thread: Vec<Pattern>,
    /// --thread for NEW alone
    #[arg(long, value_name = "GLOB", value_parser = Pattern::new)]
    new_thread: Vec<Pattern>,
    /// --label for BASE alone
    #[arg(long, value_name = "KEY=GLOB")]
    base_label: Vec<LabelPattern>,
    /// --label for NEW alone
    #[arg(long, value_name = "KEY=GLOB")]
    new_label: Vec<LabelPattern>,
}

impl SideArgs {
    /// What each side selects by itself.
    pub(crate) fn selections(&self) -> Sides<Selection> {
        let Self { base_time, new_time, base_thread, new_thread, base_label, new_label } =
            self.clone();
        Sides {
            base: Selection { time: base_time, threads: base_thread, labels: base_label },
            new: Selection { time: new_time, threads: new_thread, labels: new_label },
        }
    }
}
