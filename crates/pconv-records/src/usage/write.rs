//! Writes a record in the format of O2's `monitor.sh`, a row at a time.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::file_names::{EXIT_STATUS, Files, NAMES_HEADER, names_file};

/// What one process uses now.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    /// The process id.
    pub pid: u32,
    /// The id of its parent in the tree, or 0 for the command itself.
    pub parent: u32,
    /// The program's name.
    pub name: String,
    /// The start and end of its arguments.
    pub arguments: String,
    /// Memory in MiB.
    pub memory: f64,
    /// CPU seconds so far, with those of the children that it has waited for.
    pub cpu: f64,
}

/// Appends samples to the files of a record. Each row is one write, so a record is readable
/// whenever its writer is killed.
#[derive(Debug)]
pub struct RecordWriter {
    files: Files<File>,
    names_file: File,
    /// The parent and name last written for each process of the last row.
    names: HashMap<u32, (u32, String)>,
}

impl RecordWriter {
    /// Makes the files in `folder` for `command`, which runs as the process `pid`.
    pub fn create(folder: &Path, pid: u32, command: &str) -> io::Result<Self> {
        let id = pid.to_string();
        let create = |name: String| File::create(folder.join(name));
        let mut files = Files::named(&id).try_map(create)?;
        let mut names_file = create(names_file(&id))?;
        let command = one_line(command);
        let rule = ["#"; 40].join(" ");
        for (file, what) in [
            (&mut files.memory, "memory evolution of process"),
            (&mut files.cpu, "cpu evolution of process"),
            (&mut files.pids, "child process id evolution of leading process with number"),
        ] {
            let about = format!("#{what} {pid}; columns indicate active children");
            file.write_all(format!("#command line: {command}\n{about}\n{rule}\n").as_bytes())?;
        }
        names_file.write_all(format!("{NAMES_HEADER}\n").as_bytes())?;
        Ok(Self { files, names_file, names: HashMap::new() })
    }

    /// Appends the row of the moment `epoch_millis`. Parents come before their children.
    pub fn write(&mut self, epoch_millis: u64, readings: &[Reading]) -> io::Result<()> {
        let known = std::mem::take(&mut self.names);
        let mut news = String::new();
        for Reading { pid, parent, name, arguments, .. } in readings {
            let mut entry = (*parent, one_line(name));
            if !arguments.is_empty() {
                entry.1 += &format!("\t{}", one_line(arguments));
            }
            if known.get(pid) != Some(&entry) {
                news += &format!("{pid} {parent} {}\n", entry.1);
            }
            self.names.insert(*pid, entry);
        }
        self.names_file.write_all(news.as_bytes())?;

        let row =
            |value: fn(&Reading) -> String| readings.iter().map(value).collect::<String>() + "\n";
        self.files.times.write_all(format!("{epoch_millis}\n").as_bytes())?;
        self.files.pids.write_all(row(|it| format!("{} ", it.pid)).as_bytes())?;
        self.files.memory.write_all(row(|it| format!("{:.3} ", it.memory)).as_bytes())?;
        self.files.cpu.write_all(row(|it| format!("{:.2} ", it.cpu)).as_bytes())
    }

    /// Notes that the command has ended with `status`, as a shell would give it.
    pub fn finish(mut self, status: i32) -> io::Result<()> {
        self.names_file.write_all(format!("{EXIT_STATUS}{status}\n").as_bytes())
    }
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
