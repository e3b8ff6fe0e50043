//! The results, as Markdown tables. `docs/performance.md` quotes some of them.

use std::fmt;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::measure::{Timing, measure, measure_in_turn};

/// pconv against a peer on one job.
pub(crate) struct Race<'a> {
    pub(crate) job: &'a str,
    pub(crate) ours: Command,
    pub(crate) peer: &'a str,
    pub(crate) theirs: Command,
    /// How many times faster pconv should be.
    pub(crate) target: f64,
}

#[derive(Default)]
pub(crate) struct Report {
    races: Vec<String>,
    rates: Vec<String>,
    figures: Vec<String>,
    misses: usize,
}

impl Report {
    /// Times both sides, and gives pconv's timing.
    pub(crate) fn race(&mut self, mut race: Race<'_>) -> Result<Timing> {
        let [ours, theirs] = measure_in_turn([&mut race.ours, &mut race.theirs])?;
        let ratio = theirs.seconds / ours.seconds;
        let target = self.verdict(&format!("{}x", race.target), ratio >= race.target);
        let (job, peer) = (race.job, race.peer);
        add(
            &mut self.races,
            format!("| {job} | {ours} | {peer} | {theirs} | {ratio:.1}x | {target} |"),
        );
        Ok(ours)
    }

    /// Adds how many times as long the first of two commands takes as the second.
    pub(crate) fn at_most(
        &mut self,
        what: &str,
        [mut job, mut yardstick]: [Command; 2],
        most: f64,
    ) -> Result<()> {
        let [job, yardstick] = measure_in_turn([&mut job, &mut yardstick])?;
        let ratio = job.seconds / yardstick.seconds;
        let measured = format!("{ratio:.1}x ({job} against {yardstick})");
        self.figure(what, &measured, &format!("{most}x at most"), ratio <= most);
        Ok(())
    }

    /// Puts the rate at which pconv took in a file beside that of `wc -l`, which is the limit.
    pub(crate) fn rate(&mut self, file: &Path, ours: Timing) -> Result<()> {
        let limit = measure(Command::new("wc").arg("-l").arg(file))?;
        let megabytes = file.metadata()?.len() as f64 / 1e6;
        let name = file.file_name().unwrap_or_default().display();
        let [ours, limit] = [ours, limit].map(|timing| megabytes / timing.seconds);
        add(
            &mut self.rates,
            format!("| {name} | {megabytes:.1} MB | {ours:.0} MB/s | {limit:.0} MB/s |"),
        );
        Ok(())
    }

    /// Adds any other measured figure, with its target and whether that is met.
    pub(crate) fn figure(&mut self, what: &str, measured: &str, target: &str, is_met: bool) {
        let target = self.verdict(target, is_met);
        add(&mut self.figures, format!("| {what} | {measured} | {target} |"));
    }

    pub(super) fn misses(&self) -> usize {
        self.misses
    }

    fn verdict(&mut self, target: &str, is_met: bool) -> String {
        self.misses += usize::from(!is_met);
        if is_met { target.to_owned() } else { format!("{target}, **missed**") }
    }
}

fn add(rows: &mut Vec<String>, row: String) {
    eprintln!("{row}");
    rows.push(row);
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.seconds {
            ..1.0 => write!(f, "{:.1} ms", self.seconds * 1e3)?,
            _ => write!(f, "{:.2} s", self.seconds)?,
        }
        write!(f, ", {:.0} MB", self.megabytes)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tables = [
            ("| Job | pconv | Peer | Peer's | Ratio | Target |", &self.races),
            ("| File | Size | pconv, whole job | `wc -l` |", &self.rates),
            ("| Figure | Measured | Target |", &self.figures),
        ];
        for (heading, rows) in tables.into_iter().filter(|(_, rows)| !rows.is_empty()) {
            let rule = "|---".repeat(heading.matches('|').count() - 1);
            writeln!(f, "\n{heading}\n{rule}|\n{}", rows.join("\n"))?;
        }
        Ok(())
    }
}
