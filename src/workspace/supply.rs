//! Copies of the checkout's files that a plan needs and a worktree does not get from git, kept outside every task's diff.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::account::Loose;
use super::paths::{Stamp, are_alike, lies_behind_link};
use super::slot::SUPPLIED;
use super::{Snapshot, Tree, WorkspaceError, kept};
use crate::error::{At, FileError};
use crate::event::{Change, ChangeKind, Commit};
use crate::project::PLANNING;
use crate::text;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Manifest {
    /// The whole folder stays out of git, new files included.
    private: bool,
    /// A copy has its original's stamp, so one stamp tells whether either was written since.
    files: BTreeMap<PathBuf, Stamp>,
    /// Those of `files` that are only there to be read. No edit to them reaches the checkout.
    #[serde(default)]
    lent: BTreeSet<PathBuf>,
}

#[derive(Debug)]
pub(crate) struct Supply {
    tree: Tree,
    manifest: Manifest,
}

impl Supply {
    /// What `tree` has been given so far.
    pub(crate) fn of(tree: &Tree) -> Self {
        let saved = tree.slot.as_ref().and_then(|slot| fs::read(Self::manifest_path(slot)).ok());
        let manifest = saved.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
        Self { tree: tree.clone(), manifest }
    }

    fn manifest_path(slot: &Path) -> PathBuf {
        slot.with_extension(SUPPLIED)
    }

    /// Copies what is loose in the checkout (everything, if `private`), and `current` where the worktree's
    /// commit has an older version. Copies that an agent has edited are left alone.
    pub(crate) fn refresh(
        &mut self,
        checkout: &Snapshot,
        private: bool,
        current: &[&Path],
    ) -> Result<(), WorkspaceError> {
        if self.tree.is_checkout() {
            return Ok(());
        }
        let (root, dir) = (&self.source().to_owned(), self.tree.dir());
        let mut wanted: Vec<PathBuf> = self.manifest.files.keys().cloned().collect();
        let outdated = current.iter().filter(|path| fs::read(root.join(path)).ok() != fs::read(dir.join(path)).ok());
        wanted.extend(outdated.map(|path| path.to_path_buf()));
        let mut fresh = Vec::new();
        if private && !self.manifest.private {
            // What git put there is recorded too, so that it is not taken for an agent's new file.
            fresh.extend(files_under(dir, Path::new(PLANNING)).filter_map(|path| stamped(dir, path)));
        }
        match self.tree.repo.supplies() {
            Some(folder) => wanted.extend(files_under(folder, Path::new(""))),
            None => wanted.extend(Self::lacking(root, checkout, private)),
        }

        // Behind a link lie the originals, or files of git's: neither is ours to replace or take away.
        wanted.retain(|path| !lies_behind_link(dir, path));
        fresh.retain(|(path, _)| !lies_behind_link(dir, path));
        let stale =
            |(path, original): &(PathBuf, Stamp)| match (Stamp::of(&dir.join(path)), self.manifest.files.get(path)) {
                (Some(copy), Some(supplied)) => copy == *supplied && copy != *original,
                _ => true,
            };
        let copies: BTreeMap<_, _> = wanted.into_iter().filter_map(|path| stamped(root, path)).filter(stale).collect();
        if copies.is_empty() && private == self.manifest.private {
            return Ok(());
        }
        self.manifest.private |= private;
        self.manifest.files.extend(fresh.into_iter().chain(copies.clone()));
        // Saved first: a copy that the manifest did not list would be committed.
        self.save()?;
        Ok(copies.keys().try_for_each(|path| copy(&root.join(path), &dir.join(path)))?)
    }

    /// Copies files at `root` that git does not have. Edits to them are brought back only if `editable`.
    pub(crate) fn add(&mut self, root: &Path, files: &[PathBuf], editable: bool) -> Result<(), WorkspaceError> {
        let dir = self.tree.dir().to_owned();
        // A file that is there already, and differs, is the agent's.
        let has_room =
            |path: &Path| dir.join(path).symlink_metadata().is_err() || are_alike(&dir.join(path), &root.join(path));
        let is_wanted = |path: &&PathBuf| !self.covers(path) && !lies_behind_link(&dir, path) && has_room(path);
        let copies: Vec<_> = files.iter().filter(is_wanted).filter_map(|path| stamped(root, path.clone())).collect();
        if copies.is_empty() || self.tree.is_checkout() {
            return Ok(());
        }
        self.manifest.lent.extend(copies.iter().filter(|_| !editable).map(|(path, _)| path.clone()));
        self.manifest.files.extend(copies.iter().cloned());
        self.save()?;
        Ok(copies.iter().try_for_each(|(path, _)| copy(&root.join(path), &dir.join(path)))?)
    }

    /// The planning files of the checkout at `root` that git would not give a worktree.
    pub(crate) fn lacking(root: &Path, checkout: &Snapshot, private: bool) -> Vec<PathBuf> {
        if private {
            return files_under(root, Path::new(PLANNING)).collect();
        }
        let loose = checkout.loose().filter(|path| path.starts_with(PLANNING));
        loose.flat_map(|path| files_under(root, path)).collect()
    }

    /// The folder that holds the originals.
    pub(crate) fn source(&self) -> &Path {
        self.tree.repo.supplies().unwrap_or(self.tree.repo.root())
    }

    /// Whether `path` is ours rather than git's.
    pub(crate) fn covers(&self, path: &Path) -> bool {
        let is_private =
            self.manifest.private && path.starts_with(PLANNING) && !lies_behind_link(self.tree.dir(), path);
        is_private || self.manifest.files.contains_key(path)
    }

    /// What an agent did to the covered files.
    pub(crate) fn changes(&self) -> Vec<Change> {
        self.all_changes().into_iter().filter(|change| !self.manifest.lent.contains(&change.path)).collect()
    }

    fn all_changes(&self) -> Vec<Change> {
        let (root, dir) = (self.source(), self.tree.dir());
        let edited = self.manifest.files.iter().filter_map(|(path, supplied)| {
            let kind = match Stamp::of(&dir.join(path)) {
                None => ChangeKind::Deleted,
                Some(now) if now == *supplied || fs::read(dir.join(path)).ok() == fs::read(root.join(path)).ok() => {
                    return None;
                }
                Some(_) => ChangeKind::Modified,
            };
            Some(Change { path: path.clone(), kind })
        });
        let added = self.added().into_iter().map(|path| Change { path, kind: ChangeKind::Added });
        edited.chain(added).collect()
    }

    /// Undoes an agent's change to a covered file.
    pub(crate) fn restore(&mut self, path: &Path) -> Result<(), WorkspaceError> {
        let (original, ours) = (self.source().join(path), self.tree.dir().join(path));
        match Stamp::of(&original) {
            Some(stamp) => {
                self.manifest.files.insert(path.to_owned(), stamp);
                self.save()?;
                Ok(copy(&original, &ours)?)
            }
            None => {
                let _ = fs::remove_file(&ours);
                self.manifest.files.remove(path);
                self.save()
            }
        }
    }

    /// Takes an agent's version of a covered file to the checkout. If someone else has changed the file there,
    /// the agent's version goes beside it, under the name that is returned.
    pub(crate) fn bring_back(&mut self, path: &Path, label: &str) -> Result<Option<PathBuf>, WorkspaceError> {
        let (root, ours) = (self.source(), self.tree.dir().join(path));
        // Through a committed link, the agent may have written the original itself.
        if ours.canonicalize().is_ok_and(|real| root.join(path).canonicalize().is_ok_and(|original| original == real)) {
            return Ok(None);
        }
        let theirs = Stamp::of(&root.join(path));
        let contested = theirs.is_some() && theirs.as_ref() != self.manifest.files.get(path);
        let beside = (contested && fs::read(&ours).ok() != fs::read(root.join(path)).ok())
            .then(|| path.with_added_extension(label));
        if ours.exists() {
            if beside.is_none() && !path.starts_with(PLANNING) && !are_alike(&ours, &root.join(path)) {
                self.keep_original(path)?;
            }
            copy(&ours, &root.join(beside.as_deref().unwrap_or(path)))?;
        }
        self.restore(path).map(|()| beside)
    }

    /// No commit holds the version that is about to be replaced.
    fn keep_original(&self, path: &Path) -> Result<(), WorkspaceError> {
        let there = Vec::from_iter(self.source().join(path).is_file().then(|| path.to_owned()));
        kept::keep(&self.tree.repo, self.tree.branch(), self.source(), &there, |file, folder| {
            format!("{file} was changed in your checkout; git has no copy, so the earlier version is kept in {folder}")
        })
    }

    /// Tells the user that a file was brought back beside theirs.
    pub(crate) fn contested(path: &Path, beside: &Path) -> String {
        format!("`{}` differs in your checkout, so the agent's version is in `{}`", path.display(), beside.display())
    }

    /// Takes all copies away again, so that git can move the tree. Edits that were not brought back are kept.
    pub(crate) fn withdraw(&mut self) -> Result<(), WorkspaceError> {
        if self.manifest == Manifest::default() {
            return Ok(());
        }
        if Loose::of(self.tree.branch()) == Loose::Kept {
            let edited = self.all_changes().into_iter().filter(|change| change.kind != ChangeKind::Deleted);
            kept::keep_work(&self.tree.repo, self.tree.branch(), self.tree.dir(), edited.map(|change| change.path))?;
        }
        let files: Vec<_> = self.manifest.files.keys().cloned().chain(self.added()).collect();
        self.tree.restore(&Commit::new("HEAD"), &files)?;
        self.manifest = Manifest::default();
        self.save()
    }

    fn added(&self) -> Vec<PathBuf> {
        let all = self.manifest.private.then(|| files_under(self.tree.dir(), Path::new(PLANNING)));
        all.into_iter()
            .flatten()
            .filter(|path| !self.manifest.files.contains_key(path) && !lies_behind_link(self.tree.dir(), path))
            .collect()
    }

    fn save(&self) -> Result<(), WorkspaceError> {
        let Some(path) = self.tree.slot.as_deref().map(Self::manifest_path) else { return Ok(()) };
        let json = serde_json::to_vec(&self.manifest).map_err(std::io::Error::from);
        Ok(json.and_then(|json| text::write_atomically(&path, json)).at("write", &path)?)
    }
}

pub(crate) fn files_under<'a>(root: &'a Path, folder: &Path) -> impl Iterator<Item = PathBuf> + use<'a> {
    let entries = WalkDir::new(root.join(folder)).into_iter().filter_entry(|entry| !is_transient(entry.file_name()));
    let files = entries.flatten().filter(|entry| entry.path().is_file());
    files.filter_map(move |file| Some(file.path().strip_prefix(root).ok()?.to_owned()))
}

/// A nested repository's own files, or a file that is half written.
fn is_transient(name: &std::ffi::OsStr) -> bool {
    name == ".git" || name.as_encoded_bytes().starts_with(b".tmp")
}

fn stamped(root: &Path, path: PathBuf) -> Option<(PathBuf, Stamp)> {
    Stamp::of(&root.join(&path)).map(|stamp| (path, stamp))
}

fn copy(from: &Path, to: &Path) -> Result<(), FileError> {
    let (original, is_new) = (from.metadata().at("read", from)?, !to.exists());
    let modified = original.modified().at("read", from)?;
    text::write_atomically(to, fs::read(from).at("read", from)?).at("write", to)?;
    // A script stays one, and a secret stays private.
    if is_new && !original.permissions().readonly() {
        fs::set_permissions(to, original.permissions()).at("write", to)?;
    }
    File::open(to).and_then(|file| file.set_modified(modified)).at("write", to)
}
