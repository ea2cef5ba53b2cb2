//! Filling a worktree's submodules with clones of the checkout's, so that builds and tests can read them.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::paths::remove;
use super::repo::SUBMODULE_MODE;
use super::slot::{SUBMODULES, is_filled};
use super::status::{Entry, FileState, Status};
use super::{ByProduct, Git, Repo, WorkspaceError};
use crate::error::At;
use crate::project::PLANNING;
use crate::text;

/// The clones that one worktree was given.
pub(super) struct Clones<'a> {
    repo: &'a Repo,
    /// The project root in the worktree.
    dir: &'a Path,
    note: PathBuf,
    /// The commit that each was put at, by its folder from the project root.
    commits: BTreeMap<PathBuf, String>,
}

impl<'a> Clones<'a> {
    pub(super) fn of(repo: &'a Repo, dir: &'a Path, slot: &Path) -> Self {
        let note = slot.with_extension(SUBMODULES);
        let saved = fs::read(&note).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let mut commits: BTreeMap<PathBuf, String> = saved.unwrap_or_default();
        commits.retain(|folder, _| dir.join(folder).join(".git/HEAD").exists());
        Self { repo, dir, note, commits }
    }

    /// The files that they ignore, which the worktree's own status does not show.
    pub(super) fn ignored(&self) -> Result<Vec<Entry>, WorkspaceError> {
        let mut found = Vec::new();
        for folder in self.commits.keys() {
            found.extend(self.status(folder)?.entries.into_iter().filter(|entry| entry.state == FileState::Ignored));
        }
        Ok(found)
    }

    /// Removes those that `revision` has otherwise or not at all, and that would pass for work there. One that holds
    /// work stays.
    pub(super) fn remove_outdated(&self, git: &Git, revision: &str) -> Result<(), WorkspaceError> {
        let is_outermost = |folder: &Path| folder.ancestors().skip(1).all(|above| !self.commits.contains_key(above));
        for (folder, commit) in self.commits.iter().filter(|(folder, _)| is_outermost(folder)) {
            let link = format!("{revision}:./{}", folder.display());
            if git.find(&["rev-parse", "-q", "--verify", &link])?.as_ref() == Some(commit) {
                continue;
            }
            let (status, dir) = (self.status(folder)?, self.dir);
            let is_by_product = |entry: &Entry| ByProduct::known(dir, &entry.path).is_some();
            if status.head.as_str() == commit && status.entries.iter().all(is_by_product) {
                remove(&dir.join(folder)).at("remove", folder)?;
            }
        }
        Ok(())
    }

    /// Fills the empty ones, unless the set-up command sees to that.
    pub(super) fn fill(&mut self) -> Result<(), WorkspaceError> {
        let repo = self.repo;
        if repo.settings().setup.as_ref().is_some_and(|command| command.contains("submodule")) {
            return Ok(());
        }
        let is_due = |folder: &&PathBuf| {
            let dir = self.dir.join(folder);
            !folder.starts_with(PLANNING) && dir.is_dir() && !is_filled(&dir)
        };
        let empty: Vec<_> = repo.submodules()?.iter().filter(is_due).cloned().collect();
        self.fill_in(Path::new(""), &empty)
    }

    /// Fills the submodules at or under `paths` of the repository in `parent`.
    fn fill_in(&mut self, parent: &Path, paths: &[PathBuf]) -> Result<(), WorkspaceError> {
        let listing = Git::new(&self.dir.join(parent)).on_paths(&["ls-files", "-z", "--stage"], paths)?;
        let links = listing.split(|&byte| byte == 0).filter(|entry| entry.starts_with(SUBMODULE_MODE));
        for (fields, name) in links.filter_map(|entry| str::from_utf8(entry).ok()?.split_once('\t')) {
            let (folder, commit) = (parent.join(name), fields.split(' ').nth(1).unwrap_or_default());
            let (from, to) = (self.repo.users_root().join(&folder), self.dir.join(&folder));
            if !from.join(".git").exists() || is_filled(&to) {
                continue;
            }
            self.commits.insert(folder.clone(), commit.to_owned());
            let json = serde_json::to_vec(&self.commits).map_err(std::io::Error::from);
            json.and_then(|json| text::write_atomically(&self.note, json)).at("write", &self.note)?;
            if clone_at(&from, &to, commit).is_err() {
                // The checkout may lack the commit, and the work may not need it.
                remove(&to).and_then(|()| fs::create_dir(&to)).at("empty", &to)?;
            } else if to.join(".gitmodules").exists() {
                self.fill_in(&folder, &[".".into()])?;
            }
        }
        Ok(())
    }

    /// With paths from the project root.
    fn status(&self, folder: &Path) -> Result<Status, WorkspaceError> {
        let dir = self.dir.join(folder);
        let mut status = Status::read(&Git::new(&dir).within(&dir), Path::new(""))?;
        status.entries.iter_mut().for_each(|entry| entry.path = folder.join(&entry.path));
        Ok(status)
    }
}

fn clone_at(from: &Path, to: &Path, commit: &str) -> Result<(), WorkspaceError> {
    let git = Git::new(to).without_hooks();
    let clone = ["clone", "-q", "--shared", "--no-checkout"].map(OsStr::new);
    git.bytes(&[&clone[..], &[from.as_os_str(), ".".as_ref()]].concat())?;
    git.run(&["checkout", "-q", "--no-recurse-submodules", "--detach", commit, "--"])?;
    // Importing a module writes a cache beside it, which is no change to the submodule.
    let exclude = to.join(".git/info/exclude");
    Ok(text::write_atomically(&exclude, ByProduct::cache_patterns()).at("write", &exclude)?)
}
