//! What only the maker of a recording knows of it.

use std::path::{Path, PathBuf};

use super::profile::Profile;
use crate::error::{Error, Result};
use crate::idle::Versions;

/// The files by which a folder is known to hold installed or built code: a Python environment, a
/// conda environment, and a cache such as Cargo's `target`.
const ENVIRONMENT_MARKS: [&str; 3] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];

impl Profile {
    /// Counts the code under `folder`, outside its environments, as own code, and no other.
    ///
    /// It looks at the disk, so it is for a profile that was recorded on this machine. If none of
    /// the folder's code ran, origins stay as they are. A JSON archive keeps the result.
    pub fn in_project(&self, folder: impl AsRef<Path>) -> Result<Self> {
        let project = folder.as_ref();
        let real_project = project.canonicalize().map_err(Error::new)?;
        let below_project = |path: &str| {
            let path = Path::new(path);
            let below: PathBuf = match path.strip_prefix(project) {
                Ok(below) if !below.starts_with("..") => below.into(),
                _ => path.canonicalize().ok()?.strip_prefix(&real_project).ok()?.into(),
            };
            let is_environment = |folder: &Path| {
                let has = |mark: &&str| project.join(folder).join(mark).exists();
                !folder.as_os_str().is_empty() && ENVIRONMENT_MARKS.iter().any(has)
            };
            let is_in_environment = below.ancestors().skip(1).any(is_environment);
            (!is_in_environment).then(|| below.to_string_lossy().into_owned())
        };
        self.edited(|profile| profile.set_project(below_project))
    }

    /// Notes that `pconv run` recorded `command`, so that no report advises doing so.
    /// `follows_tasks` says that its recorder charges the wait of a task to the `await`.
    pub fn recorded_by_run(&self, command: &str, follows_tasks: bool) -> Result<Self> {
        self.edited(|profile| {
            profile.set_command(Some(command.to_owned()));
            let evidence = profile.evidence_mut();
            evidence.is_from_run = true;
            evidence.follows_tasks |= follows_tasks;
        })
    }

    /// Whether `pconv run` recorded it.
    pub fn is_from_run(&self) -> bool {
        self.recorded.whole.header().evidence.is_from_run
    }

    fn edited(&self, edit: impl Fn(&mut pconv_model::Profile)) -> Result<Self> {
        let whole = (*self.recorded.whole).clone();
        let busy = self.recorded.distinct_busy().map(|busy| (**busy).clone());
        let versions = Versions::transformed(whole, busy, &[], |mut version| {
            edit(&mut version);
            Ok(version)
        });
        let event = self.loaded.is_event_named.then(|| self.event());
        versions.and_then(|it| self.with(it, event, &self.session())).map_err(Error::new)
    }
}
