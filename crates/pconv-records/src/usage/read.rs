//! Reads the files of a record and joins their rows.

use std::collections::HashMap;

use pconv_parse::{Context, Error, Result, Source};

use crate::text::cells;
use crate::text::lines::{BadRow, Line, Lines, no_header, opening_lines};
use crate::usage::file_names::{EXIT_STATUS, NAMES_HEADER};
use crate::usage::{DeviceLog, Ending, Files, Process, Record, Sample};

const NO_SAMPLES: &str = "no samples: the monitor wrote no whole row; monitor a longer run";

/// Any file of a record. The time file has no header, only moments in epoch milliseconds.
pub(crate) fn sniff(source: &Source<'_>) -> bool {
    let is_header = |line: &str| {
        line.starts_with("#pconv process names")
            || (line.starts_with('#') && line.contains("; columns indicate active children"))
    };
    let is_moment = |line: &str| line.len() == 13 && line.bytes().all(|it| it.is_ascii_digit());
    let lines: Vec<_> = opening_lines(source).collect();
    lines.iter().any(|line| is_header(line))
        || (!lines.is_empty() && lines.iter().all(|line| is_moment(line)))
}

/// The rows of one of a record's four files.
#[derive(Clone, Debug, Default)]
pub struct Column {
    command: Option<String>,
    values: Vec<f64>,
    /// Each row's line number, and where its values end.
    rows: Vec<(u64, usize)>,
}

impl Column {
    /// Reads a file. A last row that was cut off is skipped with a warning.
    pub fn read(source: Source<'_>, context: &mut Context) -> Result<Self> {
        let (mut column, mut lines) = (Self::default(), Lines::new(source));
        let mut previous = String::new();
        while let Some(line) = lines.next_line()? {
            if let Some(comment) = line.text.strip_prefix('#') {
                let command = comment.strip_prefix("command line:").map(|it| it.trim().to_owned());
                column.command = column.command.or(command);
            } else if !cells::is_blank(&line.text) {
                match values(&line.text) {
                    Ok(values) if line.is_ended || !is_cut(&line.text, &previous) => {
                        column.values.extend(values);
                        column.rows.push((line.number, column.values.len()));
                    }
                    Err(bad) if line.is_ended => {
                        context.damaged(bad.at(line.number))?;
                        // The row keeps its place, so that the later ones still meet their partners.
                        column.rows.push((line.number, column.values.len()));
                    }
                    _ => line.skip(context),
                }
                previous = line.text;
            }
        }
        Ok(column)
    }

    fn row(&self, index: usize) -> &[f64] {
        let start = index.checked_sub(1).map_or(0, |previous| self.rows[previous].1);
        &self.values[start..self.rows[index].1]
    }
}

fn values(row: &str) -> Result<Vec<f64>, BadRow> {
    let value = |word| cells::amount(word).ok_or_else(|| BadRow::not_a("number", word));
    row.split_whitespace().map(value).collect()
}

/// Whether a last row that has no line break was also cut inside a value. A whole row ends in a
/// space, except in the time file, where it is as long as the row before.
fn is_cut(row: &str, previous: &str) -> bool {
    let is_time = previous.len() >= 10 && previous.bytes().all(|byte| byte.is_ascii_digit());
    if is_time {
        row.len() < previous.len()
    } else {
        previous.ends_with(' ') && !row.ends_with(' ')
    }
}

/// Joins the rows of the four files. A killed monitor leaves some of them a row ahead.
pub fn join_columns(files: &Files<Column>, context: &mut Context) -> Result<Record> {
    let Files { memory, cpu, pids, times } = files;
    let lengths = [memory, cpu, pids, times].map(|column| column.rows.len());
    let rows = lengths.into_iter().min().unwrap_or(0);
    let most = lengths.into_iter().max().unwrap_or(0);
    if rows == 0 {
        return Err(Error::new(NO_SAMPLES));
    }
    let [in_memory, in_cpu, in_pids, in_times] = lengths;
    let unlike = format!(
        "{in_memory} rows of memory, {in_cpu} of CPU, {in_pids} of pids and {in_times} of times"
    );
    match most - rows {
        0 => {}
        1 => context.warn(format!("skipped the last sample, which is half-written: {unlike}")),
        _ => context.damaged(Error::new(format!("a file of the record is truncated: {unlike}")))?,
    }

    let command = [memory, cpu, pids].into_iter().find_map(|column| column.command.clone());
    let mut record = Record { command: command.unwrap_or_default(), ..Record::default() };
    let mut index_of = HashMap::new();
    let mut first_millis = None;
    for index in 0..rows {
        let millis = match whole_row(files, index) {
            Ok(millis) => millis,
            Err(cause) if index + 1 == most => {
                context.warn(format!("skipped the last sample, which is half-written: {cause}"));
                continue;
            }
            Err(cause) => {
                context.damaged(Error::new(cause))?;
                continue;
            }
        };
        let row = record.times.len();
        let time = (millis - *first_millis.get_or_insert(millis)) / 1000.0;
        record.times.push(time.max(record.times.last().copied().unwrap_or(0.0)));
        for ((&pid, &memory), &cpu) in
            pids.row(index).iter().zip(memory.row(index)).zip(cpu.row(index))
        {
            let at = *index_of.entry(pid as u32).or_insert_with(|| {
                record.processes.push(Process { pid: pid as u32, ..Process::default() });
                record.processes.len() - 1
            });
            record.processes[at].samples.push(Sample { row, memory, cpu });
        }
    }
    if record.times.is_empty() {
        return Err(Error::new(NO_SAMPLES));
    }
    Ok(record)
}

/// Takes the processes' names and parents, and the command's exit status, from the file that pconv's
/// monitor adds. The last line about a process holds.
pub fn read_process_names(record: &mut Record, source: Source<'_>) -> Result<()> {
    let mut lines = Lines::new(source);
    if lines.find(|line| (line.trim_end() == NAMES_HEADER).then_some(()))?.is_none() {
        return if lines.were_blank() {
            Ok(())
        } else {
            Err(no_header("list of process names", NAMES_HEADER))
        };
    }
    record.mark_as_from_pconv();
    // The monitor writes its last row after the command has ended, when that has no memory.
    let last_row = record.times.len().saturating_sub(1);
    if record.processes.first().and_then(|root| root.memory_in(last_row)) > Some(0.0) {
        record.ending = Ending::Running;
    }
    let mut by_pid: HashMap<u32, &mut Process> =
        record.processes.iter_mut().map(|it| (it.pid, it)).collect();
    while let Some(Line { text, is_ended, .. }) = lines.next_line()? {
        if let Some(Ok(status)) = text.strip_prefix(EXIT_STATUS).map(|it| it.trim().parse()) {
            record.ending = Ending::Status(status);
        }
        if !is_ended {
            break;
        }
        let mut words = text.splitn(3, ' ');
        let mut number = || words.next()?.parse::<u32>().ok();
        if let (Some(process), parent) = (number().and_then(|pid| by_pid.get_mut(&pid)), number()) {
            let mut parts = words.next().into_iter().flat_map(|rest| rest.splitn(2, '\t'));
            process.parent = parent;
            process.name = parts.next().map(str::to_owned);
            process.arguments = parts.next().map(str::to_owned);
        }
    }
    Ok(())
}

/// The time of the sample at `index`, if its four rows fit together.
fn whole_row(files: &Files<Column>, index: usize) -> Result<f64, String> {
    let place =
        |kind: &str, column: &Column| format!("line {} of the {kind} file", column.rows[index].0);
    let pids = files.pids.row(index);
    if pids.iter().any(|&pid| f64::from(pid as u32) != pid) {
        return Err(format!("{} has a value that is no process id", place("pid", &files.pids)));
    }
    for (kind, column) in [("mem", &files.memory), ("cpu", &files.cpu)] {
        let (values, processes) = (column.row(index).len(), pids.len());
        if values != processes {
            return Err(format!(
                "{} has {values} values for {processes} processes",
                place(kind, column)
            ));
        }
    }
    match files.times.row(index) {
        &[millis] => Ok(millis),
        _ => Err(format!("{} has more than one time", place("time", &files.times))),
    }
}

/// What one of O2's logs says about processes, wherever in it that stands.
pub fn read_device_log(source: Source<'_>) -> Result<DeviceLog> {
    let mut log = DeviceLog::default();
    let mut lines = Lines::new(source);
    while let Some(line) = lines.next_line()? {
        note_device(&mut log, &line.text);
    }
    Ok(log)
}

/// Takes note of a line that announces a device or the number of workers.
fn note_device(log: &mut DeviceLog, line: &str) {
    let number = |text: &str| text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    let announced = |verb: &str, link: &str| {
        let (name, pid) = line.split_once(verb)?.1.split_once(link)?;
        Some((number(pid)?, name))
    };
    if let Some((pid, name)) =
        announced("Spawning ", " on PID ").or_else(|| announced("Starting ", " on pid "))
    {
        let name = if name == "particle server" { "event gen" } else { name };
        log.names.insert(pid, name.to_owned());
    } else if let Some((_, rest)) = line.split_once("Running with ").filter(|_| log.workers == 0) {
        log.workers = number(rest).unwrap_or(0) as usize;
    }
}
