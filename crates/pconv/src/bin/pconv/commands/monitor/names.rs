//! What processes are called in a record.

use std::collections::HashMap;
use std::path::Path;

use pconv::shorten;
use procfs::process::{Process, Stat, StatFlags};

/// The kernel cuts a process's name to this many bytes.
const LONGEST_KERNEL_NAME: usize = 15;
/// Enough of a command line to tell one process from its namesakes.
const LONGEST_ARGUMENTS: usize = 60;

#[derive(Clone, Debug, Default)]
pub(super) struct Name {
    pub(super) program: String,
    pub(super) arguments: String,
}

/// A process's id, start time and short name, and whether it has yet to `exec`.
type Key = (i32, u64, String, bool);

/// Reads each command line once.
#[derive(Default)]
pub(super) struct Names(HashMap<Key, Name>);

impl Names {
    /// The names of these processes. All others are forgotten.
    pub(super) fn of(&mut self, processes: &[&Stat]) -> Vec<Name> {
        let mut known = std::mem::take(&mut self.0);
        let mut names = Vec::with_capacity(processes.len());
        for stat in processes {
            let is_before_exec = stat.flags & StatFlags::PF_FORKNOEXEC.bits() != 0;
            let key = (stat.pid, stat.starttime, stat.comm.clone(), is_before_exec);
            let name = known.remove(&key).or_else(|| read(stat));
            if let Some(name) = &name {
                self.0.insert(key, name.clone());
            }
            names.push(
                name.unwrap_or_else(|| Name {
                    program: stat.comm.clone(),
                    arguments: String::new(),
                }),
            );
        }
        names
    }
}

/// `None` while the process has no command line, as in the middle of an `exec`.
fn read(stat: &Stat) -> Option<Name> {
    let words = Process::new(stat.pid).and_then(|process| process.cmdline()).ok()?;
    let words: Vec<&str> = words.iter().map(|word| without_folders(word)).collect();
    let (_, arguments) = words.split_first()?;
    let may_be_cut = stat.comm.len() >= LONGEST_KERNEL_NAME;
    let whole = words.iter().find(|word| may_be_cut && word.starts_with(&stat.comm));
    Some(Name {
        program: whole.map_or(&*stat.comm, |word| word).to_owned(),
        arguments: shorten(&arguments.join(" "), LONGEST_ARGUMENTS).into_owned(),
    })
}

fn without_folders(word: &str) -> &str {
    let is_path = word.starts_with(['/', '.']) && !word.contains(char::is_whitespace);
    Path::new(word).file_name().and_then(|name| name.to_str()).filter(|_| is_path).unwrap_or(word)
}
