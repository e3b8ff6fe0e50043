//! The figures of a record.

use pconv_report::words::count;

use crate::usage::{Record, Summary};

/// A record with its figures.
pub struct Usage {
    pub(super) record: Record,
    pub(super) summary: Summary,
    pub(super) own_cpu: Option<Vec<Vec<f64>>>,
    /// How many processes were left out for being in only one sample.
    pub(super) brief_processes: usize,
    peak_with_brief: f64,
    /// The row with the most memory.
    pub(super) peak_row: usize,
    /// The limits of the gate, in MB and in CPU seconds.
    max_memory: Option<f64>,
    max_cpu: Option<f64>,
}

impl Usage {
    /// Without `keep_brief`, processes that are in only one sample are left out.
    pub fn new(mut record: Record, keep_brief: bool) -> Self {
        let peak_with_brief = record.summary().max_memory;
        let brief_processes = if keep_brief { 0 } else { record.drop_brief_processes() };
        Self {
            summary: record.summary(),
            own_cpu: record.own_cpu(),
            peak_row: record.peak_row(),
            max_memory: None,
            max_cpu: None,
            record,
            brief_processes,
            peak_with_brief,
        }
    }

    /// Sets the limits of the gate, in MB and in CPU seconds.
    pub fn with_limits(self, max_memory: Option<f64>, max_cpu: Option<f64>) -> Self {
        Self { max_memory, max_cpu, ..self }
    }

    /// The heading of the report: the verdict if there is a gate, and any trouble of the command.
    pub(super) fn title(&self) -> String {
        let breaches = self.breaches();
        let verdict = if !breaches.is_empty() {
            Some(format!("Gate failed: {}", breaches.join("; ")))
        } else if self.max_memory.or(self.max_cpu).is_some() {
            Some("Gate passed: memory and CPU time are within their limits".to_owned())
        } else {
            None
        };
        match (verdict, self.record.ending.trouble()) {
            (Some(verdict), Some(trouble)) => format!("{verdict}. The command {trouble}"),
            (Some(verdict), None) => verdict,
            (None, Some(trouble)) => format!("The command {trouble}"),
            (None, None) => "Memory and CPU time".to_owned(),
        }
    }

    /// A sentence for each limit that the run went over.
    pub fn breaches(&self) -> Vec<String> {
        let gates = [
            ("mem", self.summary.max_memory, self.max_memory, "MB"),
            ("cpu", self.summary.max_cpu, self.max_cpu, "s"),
        ];
        let mut breaches = Vec::new();
        for (what, value, limit, unit) in gates {
            // The figure counts as it is printed, so a limit copied from a report passes that run.
            let value = (value * 100.0).round() / 100.0;
            if let Some(limit) = limit.filter(|&limit| value > limit) {
                breaches
                    .push(format!("max {what} is {value:.2} {unit}, above --max-{what} {limit}"));
            }
        }
        breaches
    }

    /// The CPU seconds of the process at `index`: its own, where those are known.
    pub(super) fn cpu_of(&self, index: usize) -> f64 {
        let own = self.own_cpu.as_ref().and_then(|own| own[index].last().copied());
        own.unwrap_or_else(|| self.record.processes[index].max_cpu())
    }

    pub(super) fn note_on_brief_processes(&self) -> Option<String> {
        let processes = count(self.brief_processes, "process");
        let peak = self.peak_with_brief;
        (peak - self.summary.max_memory >= 0.01).then(|| {
            format!(
                "Left out: {processes} seen in only one sample. With --keep-brief, max mem is \
                 {peak:.2} MB."
            )
        })
    }
}

/// A part as a fraction of a whole, which may be zero.
pub(super) fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
