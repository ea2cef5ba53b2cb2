//! Making a commit, under the user's hooks and signing.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::git::{PATHS_PER_CALL, joined, together};
use super::hooks::{self, COMMIT_HOOKS, Ran};
use super::paths::{Stamp, lies_behind_link};
use super::status::{Entry, FileState};
use super::{Git, Tree, WorkspaceError, refusal};
use crate::event::Commit;
use crate::process::StopFlag;
use crate::scope::Approved;

#[derive(Debug)]
pub(crate) enum Committed {
    Made(Commit),
    /// A hook refused, in these words. The files keep their edits.
    Rejected(String),
    Stopped,
}

impl Tree {
    /// Commits an agent's work. Afterwards a worktree holds nothing uncommitted but what `skip` names. A hook that no
    /// work could satisfy is an error.
    pub(crate) fn commit(
        &self,
        work: &Approved,
        message: &str,
        skip: &dyn Fn(&Path) -> bool,
        hook_limit: Duration,
        stop: &StopFlag,
    ) -> Result<Committed, WorkspaceError> {
        let files = work.changes().uncommitted();
        if let Some(said) = self.refuse_lossy_line_ends(&files)? {
            return Ok(Committed::Rejected(said));
        }
        let committed = self.commit_files(&files, message, skip, hook_limit, stop)?;
        if let Committed::Rejected(said) = &committed {
            refusal::require_objection(self, &files, message, said, stop)?;
        }
        Ok(committed)
    }

    fn commit_files(
        &self,
        files: &[PathBuf],
        message: &str,
        skip: &dyn Fn(&Path) -> bool,
        hook_limit: Duration,
        stop: &StopFlag,
    ) -> Result<Committed, WorkspaceError> {
        if let Some(slot) = self.slot.as_ref().filter(|_| !self.repo.has_hook(COMMIT_HOOKS)) {
            // Without hooks a commit dirties no other file, so the look for leftovers need not wait for it.
            let (status, made) =
                together(|| self.status_with_ignored(), || self.try_commit(files, &["-m", message], hook_limit, stop));
            if let Some(stopped) = made? {
                return Ok(stopped);
            }
            let committed: HashSet<_> = files.iter().collect();
            let left = status.map(|status| status.entries).map(|mut entries| {
                entries.retain(|entry| !committed.contains(&entry.path));
                entries
            });
            self.repo.memory.note_bare(slot, left.as_ref().is_ok_and(Vec::is_empty));
            let is_harmless = |entry: &Entry| entry.nested || entry.state == FileState::Ignored || skip(&entry.path);
            let is_clean = left.is_ok_and(|left| left.iter().all(is_harmless));
            return if is_clean { self.head() } else { self.discard_leftovers(skip) }.map(Committed::Made);
        }
        let stamps = || files.iter().map(|file| Stamp::of(&self.dir().join(file))).collect::<Vec<_>>();
        let before = stamps();
        let mut refusal = self.try_commit(files, &["-m", message], hook_limit, stop)?;
        // Formatting hooks rewrite the files, then either refuse or leave their edits unstaged.
        if self.repo.has_hook(COMMIT_HOOKS) && stamps() != before {
            let how: &[&str] = if refusal.is_some() { &["-m", message] } else { &["--amend", "--no-edit", "-n"] };
            refusal = self.try_commit(files, how, hook_limit, stop)?;
        }
        if let Some(refusal) = refusal {
            self.git.without_hooks().on_paths(&["reset", "-q"], files)?;
            return Ok(refusal);
        }
        self.discard_leftovers(skip).map(Committed::Made)
    }

    /// The same for files that we have just written ourselves in a clean tree, where only a hook can leave more.
    pub(crate) fn commit_own(
        &self,
        files: &[PathBuf],
        message: &str,
        skip: &dyn Fn(&Path) -> bool,
        hook_limit: Duration,
    ) -> Result<Committed, WorkspaceError> {
        let never = StopFlag::default();
        if self.repo.has_hook(COMMIT_HOOKS) {
            return self.commit_files(files, message, skip, hook_limit, &never);
        }
        self.try_commit(files, &["-m", message], hook_limit, &never)?;
        self.head().map(Committed::Made)
    }

    /// Commits everything in a submodule or nested repository, so that ours can point to that commit.
    pub(crate) fn commit_inside(&self, folder: &Path, message: &str) -> Result<(), WorkspaceError> {
        let git = Git::new(&self.dir().join(folder));
        git.run(&["add", "--all"])?;
        if !git.ask(&["diff", "--cached", "--quiet"])? {
            hooks::commit_elsewhere(&self.repo, &git, &["commit", "-q", "-m", message].map(OsString::from))?;
        }
        Ok(())
    }

    /// Removes what checks and hooks left behind, which would pass for the next task's work, and gives `HEAD`.
    pub(crate) fn discard_leftovers(&self, skip: &dyn Fn(&Path) -> bool) -> Result<Commit, WorkspaceError> {
        if self.is_checkout() {
            return self.head();
        }
        let status = self.status()?;
        let leftovers = status.entries.into_iter().filter(|entry| !entry.nested && !skip(&entry.path));
        let (new, tracked): (Vec<_>, Vec<_>) = leftovers.partition(|entry| entry.state == FileState::New);
        for entry in new {
            let _ = std::fs::remove_file(self.dir().join(entry.path));
        }
        self.restore(&status.head, &tracked.into_iter().map(|entry| entry.path).collect::<Vec<_>>())?;
        Ok(status.head)
    }

    /// Under `core.safecrlf`, git's objection to a file that would lose its carriage returns. A file that only gains
    /// them in a checkout is committed as it was written.
    fn refuse_lossy_line_ends(&self, files: &[PathBuf]) -> Result<Option<String>, WorkspaceError> {
        if !self.repo.config()?.guards_line_ends {
            return Ok(None);
        }
        let has_returns =
            |file: &&PathBuf| std::fs::read(self.dir().join(file)).is_ok_and(|text| text.contains(&b'\r'));
        let doubtful: Vec<_> = files.iter().filter(has_returns).cloned().collect();
        if doubtful.is_empty() {
            return Ok(None);
        }
        let (git, _scratch) = self.scratch_index(&self.head()?, &[])?;
        match self.stage_with(&git.with_setting("core.safecrlf=true"), &doubtful) {
            // If it fails without the guard too, line ends are not the cause.
            Err(WorkspaceError::Git { message, .. }) => self.stage_with(&git, &doubtful).map(|()| Some(message)),
            staged => staged.map(|()| None),
        }
    }

    /// `git commit --only` takes no file that became a folder, no folder that became a link, and no more paths than a
    /// command line holds. It does refuse to conclude the user's merge, which a plain commit would.
    fn needs_own_index(&self, files: &[PathBuf]) -> bool {
        let is_folder = |path: PathBuf| path.is_dir() && !path.is_symlink() && !path.join(".git").exists();
        let is_swapped = |file: &PathBuf| is_folder(self.dir().join(file)) || lies_behind_link(self.dir(), file);
        self.is_checkout()
            && (files.len() > PATHS_PER_CALL || files.iter().any(is_swapped))
            && !self.repo.git_dir().join("MERGE_HEAD").exists()
    }

    /// `None` means that the commit was made.
    fn try_commit(
        &self,
        files: &[PathBuf],
        how: &[&str],
        hook_limit: Duration,
        stop: &StopFlag,
    ) -> Result<Option<Committed>, WorkspaceError> {
        self.stage(files)?;
        let commit = ["commit", "-q", "--allow-empty", "--cleanup=whitespace"];
        let mut args: Vec<OsString> = commit.iter().chain(how).map(OsString::from).collect();
        // Whatever the user has staged stays staged.
        let apart = self.needs_own_index(files).then(|| self.scratch_index(&self.head()?, files)).transpose()?;
        let git = apart.as_ref().map_or(&self.git, |(git, _)| git);
        if self.is_checkout() && apart.is_none() {
            args.extend(["--only", "--"].map(OsString::from));
            args.extend(files.iter().map(|file| joined(":(literal)", file)));
        }
        match hooks::run_writing(self, git, &args, COMMIT_HOOKS, hook_limit, stop)? {
            Ran::Done => Ok(None),
            Ran::Stopped => Ok(Some(Committed::Stopped)),
            Ran::Refused(said) | Ran::TimedOut(said) => Ok(Some(Committed::Rejected(said))),
            Ran::Failed(message) => Err(WorkspaceError::Git { command: "commit".into(), message }),
        }
    }
}
