//! The names of a record's files.

/// The first line of the names file, with the version of its format.
pub(super) const NAMES_HEADER: &str = "#pconv process names 1: pid, parent, name";
/// The start of its last line, which the monitor adds when the command has ended.
pub(super) const EXIT_STATUS: &str = "#exit status ";

/// One thing for each of a record's four files.
#[derive(Clone, Copy, Debug)]
pub struct Files<T> {
    /// `mem_evolution_PID.txt`
    pub memory: T,
    /// `cpu_evolution_PID.txt`
    pub cpu: T,
    /// `pid_evolution_PID.txt`
    pub pids: T,
    /// `time_evolution_PID.txt`
    pub times: T,
}

impl Files<String> {
    /// The files' names in the record `id`, which is the command's process id.
    pub fn named(id: &str) -> Self {
        let name = |kind| format!("{kind}_evolution_{id}.txt");
        Self { memory: name("mem"), cpu: name("cpu"), pids: name("pid"), times: name("time") }
    }
}

impl<T> Files<T> {
    /// Converts each of the four.
    pub fn try_map<U, E>(self, mut convert: impl FnMut(T) -> Result<U, E>) -> Result<Files<U>, E> {
        Ok(Files {
            memory: convert(self.memory)?,
            cpu: convert(self.cpu)?,
            pids: convert(self.pids)?,
            times: convert(self.times)?,
        })
    }
}

/// The name of the file that holds the process names of the record `id`.
pub(crate) fn names_file(id: &str) -> String {
    format!("process_names_{id}.txt")
}

/// The id of the record that a file of this name is part of.
pub(crate) fn record_id(file_name: &str) -> Option<&str> {
    let (stem, _) = file_name.split_once(".txt")?;
    let starts =
        ["mem_evolution_", "cpu_evolution_", "pid_evolution_", "time_evolution_", "process_names_"];
    starts.into_iter().find_map(|start| stem.strip_prefix(start))
}
