//! A folder that work happens in, on a branch: a leased worktree, or the user's checkout.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::git::{complaint, paths};
use super::paths::{git_dir_of, lies_behind_link, remove};
use super::repo::SUBMODULE_MODE;
use super::slot::is_filled;
use super::status::{Entry, FileState, Status};
use super::submodules::Clones;
use super::{ByProduct, Git, Repo, WorkspaceError, kept, relink};
use crate::error::At;
use crate::event::{Branch, Commit};
use crate::project::PLANNING;

/// The subject of a commit that only keeps unjudged work safe. It never lands.
pub(super) const SHELVED: &str = "wip: unfinished work kept by planwave";

/// How long an editor that watches a worktree may hold its index.
const EDITORS_LOCK: Duration = Duration::from_secs(3);

#[derive(Debug, Clone)]
pub(crate) struct Tree {
    pub(super) repo: Repo,
    pub(super) git: Git,
    dir: PathBuf,
    branch: Branch,
    /// The top of a leased worktree; `None` in the user's checkout, where nothing may be discarded.
    pub(super) slot: Option<PathBuf>,
    pub(super) hook_env: Option<BTreeMap<String, String>>,
}

impl Repo {
    /// The user's own checkout, as a place to work.
    pub(crate) fn checkout(&self, branch: Branch) -> Tree {
        let (repo, git, dir) = (self.clone(), self.git().clone(), self.root().to_owned());
        Tree { repo, git, dir, branch, slot: None, hook_env: None }
    }
}

impl Tree {
    pub(super) fn leased(repo: &Repo, slot: &Path, branch: Branch) -> Self {
        let dir: PathBuf = slot.join(repo.prefix()).components().collect();
        Self {
            repo: repo.clone(),
            git: repo.git().at(&dir).within(slot),
            dir,
            branch,
            slot: Some(slot.to_owned()),
            hook_env: None,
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
        self.hook_env = Some(env.clone());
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

    /// Ties a worktree to git again if its `.git` was removed or pruned. Its files stay as they are.
    pub(super) fn mend_link(&self) -> Result<(), WorkspaceError> {
        self.slot.as_ref().map_or(Ok(()), |slot| relink::mend(&self.repo, slot, &self.branch))
    }

    /// Makes a worktree's index anew if git cannot read it, as after a crash or on a full disk.
    pub(crate) fn mend_index(&self) -> Result<(), WorkspaceError> {
        if self.is_checkout() || !complaint(&self.git.attempt(&["ls-files", "--unmerged"])?).contains("index") {
            return Ok(());
        }
        self.git.without_hooks().run(&["read-tree", "HEAD"]).map(drop)
    }

    /// An agent that was ended in the middle of a git call leaves its lock. An editor's would go by itself.
    pub(super) fn clear_agents_lock(&self) {
        let Some(lock) = self.own_git_dir().map(|git_dir| git_dir.join("index.lock")) else { return };
        let began = Instant::now();
        while lock.exists() && began.elapsed() < EDITORS_LOCK {
            std::thread::sleep(Duration::from_millis(20));
        }
        let _ = fs::remove_file(lock);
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
        self.mend_link()?;
        let peeked = self.own_git_dir().and_then(|git_dir| self.repo.peek_head(&git_dir));
        peeked.map_or_else(|| self.git.run(&["rev-parse", "HEAD"]).map(Commit::new), Ok)
    }

    pub(super) fn status(&self) -> Result<Status, WorkspaceError> {
        let mut status = self.status_with_ignored()?;
        status.entries.retain(|entry| entry.state != FileState::Ignored);
        Ok(status)
    }

    pub(super) fn status_with_ignored(&self) -> Result<Status, WorkspaceError> {
        self.mend_link()?;
        let mut status = Status::read(&self.git, self.repo.prefix())?;
        let Some(slot) = &self.slot else { return Ok(status) };
        for path in self.repo.submodules()? {
            if self.was_written_in_submodule(path)? {
                let path = path.clone();
                status.entries.push(Entry { path, state: FileState::Modified, staged: false, nested: true });
            }
        }
        status.entries.extend(Clones::of(&self.repo, &self.dir, slot).ignored()?);
        self.repo.memory.note_bare(slot, status.entries.is_empty());
        Ok(status)
    }

    /// git sees nothing that is put in the folder of a submodule that could not be filled.
    fn was_written_in_submodule(&self, folder: &Path) -> Result<bool, WorkspaceError> {
        let entries = fs::read_dir(self.dir.join(folder)).into_iter().flatten().flatten();
        let mut names = entries.map(|entry| folder.join(entry.file_name()));
        let is_written = !folder.starts_with(PLANNING)
            && !self.dir.join(folder).join(".git").exists()
            && names.any(|path| ByProduct::known(&self.dir, &path).is_none());
        Ok(is_written && self.git.on_paths(&["ls-files", "--stage"], &[folder.to_owned()])?.starts_with(SUBMODULE_MODE))
    }

    pub(crate) fn uncommitted(&self, skip: &dyn Fn(&Path) -> bool) -> Result<Vec<PathBuf>, WorkspaceError> {
        let entries = self.status()?.entries.into_iter();
        Ok(entries.filter(|entry| !entry.nested && !skip(&entry.path)).map(|entry| entry.path).collect())
    }

    /// The submodules and inner repositories that differ from `HEAD`.
    pub(crate) fn nested_work(&self) -> Result<Vec<PathBuf>, WorkspaceError> {
        Ok(self.status()?.entries.into_iter().filter(|entry| entry.nested).map(|entry| entry.path).collect())
    }

    /// The ignored files that match `glob`, or else those that are not in an ignored folder.
    pub(crate) fn ignored(&self, glob: Option<&str>) -> Result<Vec<PathBuf>, WorkspaceError> {
        let which = glob.map_or_else(|| "--directory".to_owned(), |glob| format!(":(glob){glob}"));
        let listing = self.git.bytes(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", &which])?;
        Ok(paths(&listing).map(Path::to_owned).collect())
    }

    /// Those that git neither tracks nor ignores.
    pub(crate) fn empty_folders(&self) -> Result<Vec<PathBuf>, WorkspaceError> {
        let listing = self.git.bytes(&["ls-files", "-z", "--others", "--exclude-standard", "--directory"])?;
        let entries = paths(&listing).flat_map(|path| walkdir::WalkDir::new(self.dir.join(path)).max_depth(4));
        let empty = entries.flatten().filter(|entry| entry.file_type().is_dir() && !is_filled(entry.path()));
        Ok(empty.filter_map(|entry| Some(entry.path().strip_prefix(&self.dir).ok()?.components().collect())).collect())
    }

    /// For `files` that are about to be discarded.
    pub(crate) fn keep_copies(&self, files: &[PathBuf]) -> Result<(), WorkspaceError> {
        let there = files.iter().filter(|path| self.dir.join(path).symlink_metadata().is_ok());
        kept::keep_work(&self.repo, &self.branch, &self.dir, there.cloned())
    }

    /// Makes `files` what they are at `commit`, which for new files means removing them.
    pub(crate) fn restore(&self, commit: &Commit, files: &[PathBuf]) -> Result<(), WorkspaceError> {
        let listing = self.git.on_paths(&["ls-tree", "-z", "--name-only", commit.as_str()], files)?;
        let known: Vec<PathBuf> = paths(&listing).map(Path::to_owned).collect();
        for file in files.iter().filter(|file| !known.contains(file) && !lies_behind_link(&self.dir, file)) {
            let path = self.dir.join(file);
            remove(&path).at("remove", &path)?;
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

    pub(super) fn stage_with(&self, git: &Git, files: &[PathBuf]) -> Result<(), WorkspaceError> {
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

    /// `what` ends with the revision.
    pub(super) fn force_checkout(&self, what: &[&str]) -> Result<(), WorkspaceError> {
        let slot = self.slot.as_ref().expect("nothing is ever discarded in the user's checkout");
        self.mend_link()?;
        let checkout = ["checkout", "-q", "--force", "--no-recurse-submodules", "--ignore-other-worktrees"];
        let mut clones = Clones::of(&self.repo, &self.dir, slot);
        what.last().map_or(Ok(()), |revision| clones.remove_outdated(&self.git, revision))?;
        self.git.at(slot).without_hooks().run(&[&checkout, what, &["--"]].concat())?;
        clones.fill()
    }
}
