//! What has been done for one worktree. It is kept beside the worktree, and goes when that does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::error::{At, FileError};
use crate::text;
use crate::workspace::git_dir_of;
use crate::workspace::slot::SET_UP;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Marks {
    /// The fingerprint of each copy's source; `None` until the copy is whole.
    pub(super) copies: BTreeMap<PathBuf, Option<String>>,
    /// For each folder of packages, the digest of the dependencies that it was filled for.
    pub(super) installed: BTreeMap<PathBuf, String>,
    /// The digest of the set-up command and the lock files when it last succeeded.
    pub(super) setup: Option<String>,
    /// What the set-up command left that git does not ignore.
    pub(super) made_by_setup: Vec<PathBuf>,
    /// What copying and setting up made, ignored or not, and when.
    filled: BTreeMap<PathBuf, SystemTime>,
    #[serde(skip)]
    file: PathBuf,
}

impl Marks {
    /// `top` is the top folder of the worktree.
    pub(crate) fn load(top: &Path) -> Self {
        let file = top.with_extension(SET_UP);
        // Version 0.1 kept it in the worktree's git folder, where `git worktree prune` can take it.
        let earlier = || text::read(&git_dir_of(top)?.join("planwave-setup.json")).ok();
        let saved = text::read(&file).ok().or_else(earlier).and_then(|json| serde_json::from_str(&json).ok());
        Self { file, ..saved.unwrap_or_default() }
    }

    pub(super) fn note_filled(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        let now = SystemTime::now();
        self.filled.extend(paths.into_iter().filter(|path| path.to_str().is_some()).map(|path| (path, now)));
    }

    /// Whether we made `path`, in the project root `dir`, and nobody has written to it since.
    pub(crate) fn is_untouched(&self, dir: &Path, path: &Path) -> bool {
        let written = dir.join(path).symlink_metadata().and_then(|file| file.modified()).ok();
        path.ancestors().filter_map(|made| self.filled.get(made)).any(|filled| written.as_ref() <= Some(filled))
    }

    pub(super) fn was_edited(&self, dir: &Path, path: &Path) -> bool {
        self.filled.contains_key(path) && !self.is_untouched(dir, path)
    }

    /// Has whatever made the `removed` files done again for the worktree's next user.
    pub(crate) fn forget(&mut self, removed: &[PathBuf]) -> Result<(), FileError> {
        let is_hit = |made: &&PathBuf| removed.iter().any(|path| path.starts_with(made));
        let hit: Vec<_> = self.filled.keys().filter(is_hit).cloned().collect();
        for made in &hit {
            match self.copies.get_mut(made) {
                Some(fingerprint) => *fingerprint = None,
                None => self.setup = None,
            }
        }
        if hit.is_empty() { Ok(()) } else { self.save() }
    }

    pub(super) fn save(&self) -> Result<(), FileError> {
        let json = serde_json::to_vec(self).map_err(std::io::Error::from);
        json.and_then(|json| text::write_atomically(&self.file, json)).at("write", &self.file)
    }
}
