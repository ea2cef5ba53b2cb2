//! A folder that work happens in, on a branch: a leased worktree, or the user's checkout.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::git::paths;
use super::status::Status;
use super::{Git, Repo, WorkspaceError};
use crate::error::At;
use crate::event::{Branch, Commit};

/// The subject of a commit that only keeps unjudged work safe. It never lands.
pub(super) const SHELVED: &str = "wip: unfinished work kept by planwave";

#[derive(Debug, Clone)]
pub(crate) struct Tree {
    pub(super) repo: Repo,
    pub(super) git: Git,
    dir: PathBuf,
    branch: Branch,
    /// The top of a leased worktree; `None` in the user's checkout, where nothing may be discarded.
    pub(super) slot: Option<PathBuf>,
    pub(super) hook_env: BTreeMap<String, String>,
}

impl Tree {
    pub(super) fn checkout(repo: &Repo, branch: Branch) -> Self {
        Self {
            repo: repo.clone(),
            git: repo.git().clone(),
            dir: repo.root().to_owned(),
            branch,
            slot: None,
            hook_env: BTreeMap::new(),
        }
    }

    pub(super) fn leased(repo: &Repo, slot: &Path, branch: Branch) -> Self {
        let dir: PathBuf = slot.join(repo.prefix()).components().collect();
        Self {
            repo: repo.clone(),
            git: repo.git().at(&dir),
            dir,
            branch,
            slot: Some(slot.to_owned()),
            hook_env: BTreeMap::new(),
        }
    }

    /// The project root in this tree.
    pub(crate) fn dir(&self) -> &Path {
        &self.dir
    }

    pub(crate) fn branch(&self) -> &Branch {
        &self.branch
    }

    pub(crate) fn git(&self) -> &Git {
        &self.git
    }

    /// Commit hooks need the same environment as checks.
    pub(crate) fn give_hooks(&mut self, env: &BTreeMap<String, String>) {
        self.hook_env = env.clone();
    }

    pub(crate) fn is_checkout(&self) -> bool {
        self.slot.is_none()
    }

    /// The folders outside the tree that git writes to; a confined agent needs them to commit.
    pub(crate) fn git_dirs(&self) -> Vec<PathBuf> {
        std::iter::once(self.repo.common_dir().to_owned()).chain(self.own_git_dir()).collect()
    }

    fn own_git_dir(&self) -> Option<PathBuf> {
        git_dir_of(self.slot.as_ref()?)
    }

    /// Removes the locks of a git call that died with the machine. Nothing may be running in the tree.
    pub(crate) fn clear_stale_locks(&self) {
        let Some(git_dir) = self.own_git_dir() else { return };
        let branch_lock = self.repo.common_dir().join(format!("{}.lock", self.branch.reference()));
        for lock in [git_dir.join("index.lock"), git_dir.join("HEAD.lock"), branch_lock] {
            let _ = fs::remove_file(lock);
        }
    }

    pub(crate) fn head(&self) -> Result<Commit, WorkspaceError> {
        let peeked = self.own_git_dir().and_then(|git_dir| self.repo.peek_head(&git_dir));
        peeked.map_or_else(|| self.git.run(&["rev-parse", "HEAD"]).map(Commit::new), Ok)
    }

    pub(super) fn status(&self) -> Result<Status, WorkspaceError> {
        Status::read(&self.repo, &self.git, false)
    }

    pub(crate) fn uncommitted(&self, skip: &dyn Fn(&Path) -> bool) -> Result<Vec<PathBuf>, WorkspaceError> {
        let entries = self.status()?.entries.into_iter();
        Ok(entries.filter(|entry| !entry.nested && !skip(&entry.path)).map(|entry| entry.path).collect())
    }

    pub(crate) fn has_nested_work(&self) -> Result<bool, WorkspaceError> {
        Ok(self.status()?.entries.iter().any(|entry| entry.nested))
    }

    /// The ignored files that match `glob`, or else those that are not in an ignored folder.
    pub(crate) fn ignored(&self, glob: Option<&str>) -> Result<Vec<PathBuf>, WorkspaceError> {
        let which = glob.map_or_else(|| "--directory".to_owned(), |glob| format!(":(glob){glob}"));
        let listing = self.git.bytes(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", &which])?;
        Ok(paths(&listing).map(Path::to_owned).collect())
    }

    /// Makes `files` what they are at `commit`, which for new files means removing them.
    pub(crate) fn restore(&self, commit: &Commit, files: &[PathBuf]) -> Result<(), WorkspaceError> {
        let listing = self.git.on_paths(&["ls-tree", "-z", "--name-only", commit.as_str()], files)?;
        let known: Vec<PathBuf> = paths(&listing).map(Path::to_owned).collect();
        for file in files.iter().filter(|file| !known.contains(file) && !lies_behind_link(&self.dir, file)) {
            let path = self.dir.join(file);
            match path.symlink_metadata() {
                Ok(found) if found.is_dir() => fs::remove_dir_all(&path).at("remove", &path)?,
                Ok(_) => fs::remove_file(&path).at("remove", &path)?,
                Err(_) => {}
            }
        }
        self.git.without_hooks().on_paths(&["restore", "--worktree", "--source", commit.as_str()], &known).map(drop)
    }

    /// Moves the branch and the index back to `commit` and leaves every file as it is.
    pub(crate) fn fold_into_files(&self, commit: &Commit) -> Result<(), WorkspaceError> {
        self.git.without_hooks().run(&["reset", "-q", "--mixed", commit.as_str()]).map(drop)
    }

    /// Keeps uncommitted work on the branch, unjudged, so that the folder is not its only copy.
    pub(crate) fn shelve(&self, skip: &dyn Fn(&Path) -> bool) -> Result<(), WorkspaceError> {
        let files = self.uncommitted(skip)?;
        if files.is_empty() {
            return Ok(());
        }
        self.stage(&files)?;
        let commit = ["commit", "-q", "--no-gpg-sign", "--allow-empty", "-m", SHELVED];
        self.git.without_hooks().run(&commit).map(drop)
    }

    /// Turns work that was shelved since `base` back into uncommitted files.
    pub(crate) fn unshelve(&self, base: &Commit) -> Result<(), WorkspaceError> {
        let range = format!("{base}..HEAD");
        let shelved = self.git.run(&["rev-list", "-1", "--fixed-strings", "--grep", SHELVED, &range, "--"])?;
        if shelved.is_empty() { Ok(()) } else { self.fold_into_files(base) }
    }

    pub(super) fn stage(&self, files: &[PathBuf]) -> Result<(), WorkspaceError> {
        self.stage_with(&self.git, files)
    }

    fn stage_with(&self, git: &Git, files: &[PathBuf]) -> Result<(), WorkspaceError> {
        // git refuses to look for the files of a folder that has become a link.
        let (gone, others): (Vec<_>, Vec<_>) =
            files.iter().cloned().partition(|file| lies_behind_link(&self.dir, file));
        git.on_paths(&["update-index", "--force-remove"], &gone)?;
        git.on_paths(&["update-index", "--add", "--remove", "--replace"], &others).map(drop)
    }

    /// git on an index of its own, which holds `base` with `files` as they are now, and lasts as long as the folder.
    pub(super) fn scratch_index(&self, base: &Commit, files: &[PathBuf]) -> Result<(Git, TempDir), WorkspaceError> {
        let scratch = tempfile::tempdir().at("create a folder in", &std::env::temp_dir())?;
        let git = self.git.with_index(&scratch.path().join("index"));
        git.run(&["read-tree", base.as_str()])?;
        self.stage_with(&git, files).map(|()| (git, scratch))
    }

    /// Discards uncommitted changes to tracked files, and any open merge, to stand on the branch at `commit`.
    pub(crate) fn reset_to(&self, commit: &Commit) -> Result<(), WorkspaceError> {
        self.force_checkout(&["-B", self.branch.as_str(), commit.as_str()])
    }

    /// Like [`Self::reset_to`], but leaves the branch where it is.
    pub(crate) fn visit(&self, commit: &Commit) -> Result<(), WorkspaceError> {
        self.force_checkout(&["--detach", commit.as_str()])
    }

    pub(super) fn force_checkout(&self, what: &[&str]) -> Result<(), WorkspaceError> {
        let slot = self.slot.as_ref().expect("nothing is ever discarded in the user's checkout");
        let checkout = ["checkout", "-q", "--force", "--no-recurse-submodules", "--ignore-other-worktrees"];
        self.git.at(slot).without_hooks().run(&[&checkout, what, &["--"]].concat()).map(drop)
    }
}

/// Whether reaching `path` from `root` passes through a symbolic link, and so may leave the tree.
pub(super) fn lies_behind_link(root: &Path, path: &Path) -> bool {
    path.ancestors().skip(1).any(|folder| folder.file_name().is_some() && root.join(folder).is_symlink())
}

/// Where git keeps a linked worktree's own files.
pub(crate) fn git_dir_of(top: &Path) -> Option<PathBuf> {
    Some(top.join(fs::read_to_string(top.join(".git")).ok()?.strip_prefix("gitdir:")?.trim()))
}
