//! Finds the files of a record from any one of them, and reads them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use pconv_report::Level;

use super::reader::{Host, Reader};
use crate::kind::Kind;
use crate::usage::{
    Column, Files, Record, join_columns, names_file, read_device_log, read_process_names, record_id,
};

const DEVICE_LOGS: [&str; 2] = ["o2sim.log", "o2digi.log"];
/// The most records that a message names.
const MOST_LISTED: usize = 5;

/// Where the files of one record are.
pub struct UsageFiles {
    files: Files<PathBuf>,
    names: Option<PathBuf>,
    logs: Vec<PathBuf>,
}

impl UsageFiles {
    /// The record that `paths` are files or the folder of. With no `logs`, O2's usual ones are used.
    pub fn find(paths: &[PathBuf], logs: &[PathBuf], host: &dyn Host) -> Result<Self> {
        let mut ids = BTreeSet::new();
        let mut folders = Vec::new();
        for path in paths.iter().filter(|path| !path.is_dir()) {
            ids.insert(id_of(path, host).with_context(|| host.name_of(path))?);
            folders.extend(path.parent());
        }
        let is_named = !ids.is_empty();
        for folder in paths.iter().filter(|path| path.is_dir()) {
            if !is_named {
                ids.extend(records_in(folder).with_context(|| host.name_of(folder))?);
            }
            folders.push(folder);
        }
        let place = paths.first().map(|path| host.name_of(path)).unwrap_or_default();
        let id = match &Vec::from_iter(ids)[..] {
            [] => bail!(
                "{place}: no mem_evolution_PID.txt here; `pconv monitor -- COMMAND` writes one"
            ),
            [id] => id.clone(),
            ids => {
                let names = ids.iter().rev().take(MOST_LISTED).map(|id| Files::named(id).memory);
                let names = names.collect::<Vec<_>>().join(", ");
                bail!(
                    "{place}: there are {} records; name a file of just one, such as {names}",
                    ids.len()
                )
            }
        };
        // `process.py` looks for the time and pid files and the logs in the working folder.
        folders.push(Path::new(""));
        Self::among(&folders, &id, logs)
    }

    /// The record `id`, each of whose files is in the first of `folders` that has it.
    pub fn among(folders: &[&Path], id: &str, logs: &[PathBuf]) -> Result<Self> {
        let find = |name: &str| find_in(folders, name);
        let files = Files::named(id).try_map(|name| {
            let advice = "a record needs its mem, cpu, pid and time files in one folder";
            find(&name).ok_or_else(|| anyhow!("{name} is missing; {advice}"))
        })?;
        let logs = if logs.is_empty() {
            DEVICE_LOGS.into_iter().filter_map(find).collect()
        } else {
            logs.to_vec()
        };
        Ok(Self { files, names: find(&names_file(id)), logs })
    }

    /// Every file that will be read.
    pub fn paths(&self) -> Vec<PathBuf> {
        let Files { memory, cpu, pids, times } = &self.files;
        [memory, cpu, pids, times]
            .into_iter()
            .chain(&self.names)
            .chain(&self.logs)
            .cloned()
            .collect()
    }

    /// Reads the files, and names the processes.
    pub fn read(&self, reader: Reader<'_>) -> Result<Record> {
        reader.host.start_reading(&self.paths());
        let columns = self.files.clone().try_map(|path| reader.file(&path, Column::read))?;
        let mut record = reader.step(std::slice::from_ref(&self.files.memory), |context| {
            join_columns(&columns, context)
        })?;
        if let Some(names) = &self.names {
            reader.file(names, |source, _| read_process_names(&mut record, source))?;
        }
        for path in &self.logs {
            let log = reader.file(path, |source, _| read_device_log(source))?;
            if !record.name_devices(&log) && record.processes.len() > 1 {
                let note = format!("{} names no process of this record", reader.host.name_of(path));
                reader.host.say(Level::Note, note);
            }
        }
        Ok(record)
    }
}

/// The file of that name, compressed or not, in the first of `folders` that has it.
pub(super) fn find_in(folders: &[&Path], name: &str) -> Option<PathBuf> {
    let in_folder =
        |folder: &&Path| ["", ".gz", ".zst"].map(|ending| folder.join(format!("{name}{ending}")));
    folders.iter().flat_map(in_folder).find(|path| path.is_file())
}

/// The ids of the records that have files in `folder`.
pub(crate) fn records_in(folder: &Path) -> Result<BTreeSet<String>> {
    let id = |entry: fs::DirEntry| record_id(entry.file_name().to_str()?).map(str::to_owned);
    Ok(fs::read_dir(folder)?.flatten().filter_map(id).collect())
}

fn id_of(path: &Path, host: &dyn Host) -> Result<String> {
    if path == Path::new("-") {
        bail!(
            "a record is four files, so it cannot be piped in; name one of them, or their folder"
        );
    }
    Kind::Usage.refuse_other(&host.open(path)?)?;
    let id = path.file_name().and_then(|name| record_id(name.to_str()?));
    let advice = "a record's files are found by their names, such as mem_evolution_PID.txt, and \
                  this is none of them";
    id.map(str::to_owned).context(advice)
}
