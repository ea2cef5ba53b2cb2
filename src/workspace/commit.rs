//! Making a commit, under the user's hooks and signing.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::git::{PATHS_PER_CALL, complaint, is_busy, joined, together};
use super::snapshot::Stamp;
use super::status::FileState;
use super::tree::lies_behind_link;
use super::{Git, Tree, WorkspaceError};
use crate::event::Commit;
use crate::process::{Ending, StopFlag, run_limited};
use crate::scope::Approved;
use crate::text;

#[derive(Debug)]
pub(crate) enum Committed {
    Made(Commit),
    /// A hook refused, in these words. The files keep their edits.
    Rejected(String),
    Stopped,
}

impl Tree {
    /// Commits an agent's work. Afterwards a worktree holds nothing uncommitted but what `skip` names.
    pub(crate) fn commit(
        &self,
        work: &Approved,
        message: &str,
        skip: &dyn Fn(&Path) -> bool,
        hook_limit: Duration,
        stop: &StopFlag,
    ) -> Result<Committed, WorkspaceError> {
        self.commit_files(&work.changes().uncommitted(), message, skip, hook_limit, stop)
    }

    fn commit_files(
        &self,
        files: &[PathBuf],
        message: &str,
        skip: &dyn Fn(&Path) -> bool,
        hook_limit: Duration,
        stop: &StopFlag,
    ) -> Result<Committed, WorkspaceError> {
        if !self.is_checkout() && !self.repo.has_commit_hooks() {
            // Without hooks a commit dirties no other file, so the look for leftovers need not wait for it.
            let (dirty, made) = together(
                || self.uncommitted(&|_| false),
                || self.try_commit(files, &["-m", message], hook_limit, stop),
            );
            made?;
            let committed: HashSet<_> = files.iter().collect();
            let is_clean = dirty.is_ok_and(|dirty| dirty.iter().all(|path| committed.contains(path) || skip(path)));
            return if is_clean { self.head() } else { self.discard_leftovers(skip) }.map(Committed::Made);
        }
        let stamps = || files.iter().map(|file| Stamp::of(&self.dir().join(file))).collect::<Vec<_>>();
        let before = stamps();
        let mut refusal = self.try_commit(files, &["-m", message], hook_limit, stop)?;
        // Formatting hooks rewrite the files, then either refuse or leave their edits unstaged.
        if self.repo.has_commit_hooks() && stamps() != before {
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
        if self.repo.has_commit_hooks() {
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
            git.run(&["commit", "-q", "-m", message])?;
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
        let failure = |message| WorkspaceError::Git { command: "commit".into(), message };

        if !self.repo.has_commit_hooks() {
            let output = git.attempt(&args)?;
            return if output.status.success() { Ok(None) } else { Err(failure(complaint(&output))) };
        }
        let mut command = git.command();
        command.args(&args).envs(&self.hook_env);
        let finished = run_limited(command, None, hook_limit, stop).map_err(WorkspaceError::NoGit)?;
        let said = text::last_lines(&finished.output, 40).to_owned();
        match finished.ending {
            Ending::Exited(0) => Ok(None),
            Ending::Stopped => Ok(Some(Committed::Stopped)),
            Ending::TimedOut => Ok(Some(Committed::Rejected(format!("it ran past `check_timeout`\n{said}")))),
            // git exits with 1 for a hook, and with 128 for troubles of its own.
            Ending::Exited(1) => Ok(Some(Committed::Rejected(said))),
            _ if is_busy(&said) => git.bytes(&args).map(|_| None),
            _ => Err(failure(said)),
        }
    }
}
