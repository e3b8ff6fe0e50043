//! Run records: RADICAL's state logs, csp's timings, and the memory and CPU time of a process tree.
//!
//! They are not call graphs, and have reports of their own, which [`Records`] makes. A
//! [`RecordWriter`] writes the files that `pconv monitor` does.

use std::path::{Path, PathBuf};

use pconv_records::Kind;
pub use pconv_records::csp::SortKey;
use pconv_records::files::{self, Reader};
use pconv_records::radical::Durations;
pub use pconv_records::radical::{Attempt, DurationOptions, Interval, Query};
use pconv_records::usage;
pub use pconv_records::usage::{Reading, RecordWriter};
use pconv_report::Reportable;

use crate::api::report::{CHART_FORMATS, Report};
use crate::error::{Error, Result, invalid_argument};
use crate::format::Format;
use crate::input::record_host::RecordHost;
use crate::output::plan::Outputs;
use crate::session::Session;

/// The formats of every report on a run record, the default first.
pub const FORMATS: &[Format] = CHART_FORMATS;

/// The most points at which concurrency is read.
const MOST_SAMPLES: f64 = 1e6;

/// Finds and reads run records.
#[derive(Clone, Copy)]
pub struct Records<'a> {
    session: &'a Session,
    lenient: bool,
}

impl<'a> Records<'a> {
    /// Reads as part of `session`, which gets the messages.
    pub fn new(session: &'a Session) -> Self {
        Self { session, lenient: false }
    }

    /// Whether to read what is whole of a damaged or cut-off file.
    pub fn lenient(self, lenient: bool) -> Self {
        Self { lenient, ..self }
    }

    /// The record that `paths` are, or `None` if they are profiles. A pipe is left whole.
    pub fn find(&self, paths: &[PathBuf]) -> Option<Record> {
        pconv_records::Record::find(paths, &RecordHost::new(self.session)).map(Record)
    }

    /// A path that stands for the newest record in `folder`, if that holds several.
    pub fn newest_of_several(&self, folder: &Path) -> Option<PathBuf> {
        files::newest_of_several(folder, &RecordHost::new(self.session))
    }

    /// The report that a record's subcommand gives with no flags.
    pub fn report(&self, record: &Record) -> Result<RecordReport> {
        self.read(|reader| record.0.report(reader)).map(RecordReport)
    }

    /// The report of `pconv durations` on the logs of one session, which [`find_logs`] lists.
    pub fn durations(&self, logs: &[PathBuf], options: &DurationOptions) -> Result<RecordReport> {
        let session = self.read(|reader| files::read_session(logs, reader))?;
        if options.sampling.is_some_and(|step| session.span().length() / step > MOST_SAMPLES) {
            let advice = "--sampling would give over a million points; give a longer step";
            return Err(invalid_argument(advice));
        }
        let mut warnings = Vec::new();
        let durations = Durations::answer(session, options, &mut warnings);
        for warning in warnings {
            self.session.warn(warning);
        }
        Ok(RecordReport(Box::new(durations.map_err(Error::new)?)))
    }

    /// The report of `pconv timings` on csp's CSVs, JSON replies and pickles.
    pub fn timings(&self, paths: &[PathBuf], sort: SortKey) -> Result<RecordReport> {
        let timings = self.read(|reader| files::read_timings(paths, sort, reader))?;
        Ok(RecordReport(Box::new(timings)))
    }

    /// The files of the record of memory and CPU time that `paths` are files or the folder of.
    /// `logs` name O2's devices. With none, its usual logs are looked for.
    pub fn usage_files(&self, paths: &[PathBuf], logs: &[PathBuf]) -> Result<UsageFiles> {
        self.read(|reader| files::UsageFiles::find(paths, logs, reader.host)).map(UsageFiles)
    }

    /// The report of `pconv usage`. Without `keep_brief`, the processes that are in only one
    /// sample of a `monitor.sh` record are left out.
    pub fn usage(&self, files: &UsageFiles, keep_brief: bool) -> Result<Usage> {
        let record = self.read(|reader| files.0.read(reader))?;
        Ok(Usage(usage::Usage::new(record, keep_brief)))
    }

    fn read<T>(&self, read: impl FnOnce(Reader<'_>) -> anyhow::Result<T>) -> Result<T> {
        let host = RecordHost::new(self.session);
        read(Reader { host: &host, lenient: self.lenient }).map_err(Error::new)
    }
}

/// The files among `paths`, and the `.prof` files in the folders or one level down, each once.
pub fn find_logs(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    files::find_logs(paths).map_err(Error::new)
}

/// Files and folders that are a run record. They have not been read yet.
#[derive(Clone, Debug)]
pub struct Record(pconv_records::Record);

impl Record {
    /// What it is, such as "a RADICAL state log".
    pub fn description(&self) -> &'static str {
        self.0.kind().description()
    }

    /// The subcommand that reports on it.
    pub fn command(&self) -> &'static str {
        self.0.kind().command()
    }

    /// Whether it can also be opened as a [`Profile`](crate::Profile).
    pub fn has_functions(&self) -> bool {
        self.0.kind().has_functions()
    }

    /// Whether it has csp's cycle times, which a profile would leave out.
    pub fn has_cycle_times(&self) -> bool {
        self.0.has(Kind::CycleTimings)
    }
}

/// The tables and charts of a run record.
pub struct RecordReport(Box<dyn Reportable + Send + Sync>);

impl Report for RecordReport {
    fn formats(&self) -> &'static [Format] {
        FORMATS
    }

    fn write_to(&self, outputs: &Outputs<'_>) -> Result<()> {
        outputs.write_report(&*self.0)
    }
}

/// Where the files of one record of memory and CPU time are.
pub struct UsageFiles(files::UsageFiles);

impl UsageFiles {
    /// The files that a [`RecordWriter`] made in `folder` for the process `pid`.
    pub fn of_process(folder: &Path, pid: u32) -> Result<Self> {
        files::UsageFiles::among(&[folder], &pid.to_string(), &[]).map(Self).map_err(Error::new)
    }

    /// Every file that will be read. The first is that of memory.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.0.paths()
    }
}

/// The report on the memory and CPU time of a process tree.
pub struct Usage(usage::Usage);

impl Usage {
    /// Makes it a gate on the peak memory, in MB, and on the CPU time, in seconds.
    pub fn with_limits(self, max_memory: Option<f64>, max_cpu: Option<f64>) -> Self {
        Self(self.0.with_limits(max_memory, max_cpu))
    }

    /// A sentence for each limit that the run went over.
    pub fn breaches(&self) -> Vec<String> {
        self.0.breaches()
    }

    /// The text that `pconv monitor` prints, which lists at most `processes`.
    pub fn short_text(&self, processes: usize) -> String {
        self.0.short_text(processes)
    }
}

impl Report for Usage {
    fn formats(&self) -> &'static [Format] {
        FORMATS
    }

    fn write_to(&self, outputs: &Outputs<'_>) -> Result<()> {
        outputs.write_report(&self.0)
    }
}
