//! A revision of the repository, checked out beside the working tree and removed afterwards.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use super::recording::scratch_folder;

/// The mode with which Git lists a submodule.
const SUBMODULE: &str = "160000 commit ";

pub(super) struct Checkout {
    /// The top of the working tree.
    pub(super) working_tree: PathBuf,
    /// The top of the checkout.
    pub(super) top: PathBuf,
    /// The folder of the checkout that stands for the current one.
    pub(super) folder: PathBuf,
    /// Each of Git's worktrees that was added, with its repository.
    worktrees: Vec<(PathBuf, PathBuf)>,
    _scratch: TempDir,
}

impl Checkout {
    pub(super) fn new(revision: &str, current: &Path) -> Result<Self> {
        let working_tree: PathBuf = git(current, &["rev-parse", "--show-toplevel"], None)
            .context("--base needs a Git repository, and --base-command does not")?
            .into();
        let below_top = git(current, &["rev-parse", "--show-prefix"], None)?;
        let commit = format!("{revision}^{{commit}}");
        let verify = ["rev-parse", "--quiet", "--verify", "--end-of-options", &commit];
        let Ok(commit) = git(current, &verify, None) else {
            bail!(
                "the repository has no commit {revision}; fetch it, or in CI check out more \
                 history, as with `fetch-depth: 2`"
            );
        };

        let scratch = scratch_folder()?;
        // Programs see the real path, which on Windows has a prefix that Git does not take.
        let parent =
            if cfg!(unix) { scratch.path().canonicalize()? } else { scratch.path().to_owned() };
        // A package may be named after the project's folder, so both sides have the same one.
        let top = parent.join(working_tree.file_name().unwrap_or("project".as_ref()));
        let folder: PathBuf = top.join(&below_top).components().collect();
        let mut checkout =
            Self { working_tree, top, folder, worktrees: Vec::new(), _scratch: scratch };
        checkout.fill(commit)?;
        if !checkout.folder.is_dir() {
            bail!("{revision} has no folder {below_top}; run pconv from one that both sides have");
        }
        Ok(checkout)
    }

    /// Checks out the commit, and each submodule as that commit has it.
    fn fill(&mut self, commit: String) -> Result<()> {
        let mut pending = vec![(self.working_tree.clone(), self.top.clone(), commit)];
        while let Some((repository, target, commit)) = pending.pop() {
            git(
                &repository,
                &["worktree", "add", "--quiet", "--detach", "--no-checkout"],
                Some(&target),
            )?;
            self.worktrees.push((repository.clone(), target.clone()));
            git(
                &target,
                &["reset", "--quiet", "--hard", "--no-recurse-submodules", &commit],
                None,
            )?;

            for entry in git(&target, &["ls-tree", "-r", "-z", "HEAD"], None)?.split('\0') {
                let submodule = entry.strip_prefix(SUBMODULE).and_then(|it| it.split_once('\t'));
                let Some((commit, path)) = submodule else { continue };
                let ours = repository.join(path);
                let is_checked_out = ours.join(".git").exists();
                if is_checked_out && git(&ours, &["cat-file", "-e", commit], None).is_ok() {
                    pending.push((ours, target.join(path), commit.to_owned()));
                } else if is_checked_out || !ours.exists() {
                    // One that the working tree leaves empty is not needed, and stays empty here.
                    let fetch = ["submodule", "update", "--quiet", "--init", "--recursive", "--"];
                    git(&target, &fetch, Some(path.as_ref()))?;
                }
            }
        }
        Ok(())
    }
}

impl Drop for Checkout {
    fn drop(&mut self) {
        for (repository, worktree) in self.worktrees.iter().rev() {
            // If this fails, Git forgets the worktree by itself once its folder is gone.
            let _ = git(repository, &["worktree", "remove", "--force"], Some(worktree));
        }
    }
}

/// What Git prints for these arguments and a last one that is a path.
fn git(folder: &Path, arguments: &[&str], path: Option<&Path>) -> Result<String> {
    let mut git = Command::new("git");
    git.current_dir(folder).args(["-c", "core.hooksPath=/dev/null"]).args(arguments).args(path);
    // A hook that runs pconv has these set, and they would lead Git to the user's own index.
    git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
    let output = git.stdin(Stdio::null()).output().context("cannot run git")?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        bail!("`git {}` failed: {}", arguments[0], message.lines().next().unwrap_or_default());
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())
}
