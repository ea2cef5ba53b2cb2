//! What has been done for one worktree. It is kept in the worktree's git folder, and goes when that does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{At, FileError};
use crate::text;
use crate::workspace::git_dir_of;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Marks {
    /// The fingerprint of each copy's source; `None` until the copy is whole.
    pub copies: BTreeMap<PathBuf, Option<String>>,
    /// For each folder of packages, the digest of the dependencies that it was filled for.
    pub installed: BTreeMap<PathBuf, String>,
    /// The digest of the set-up command and the lock files when it last succeeded.
    pub setup: Option<String>,
    /// What the set-up command left that git does not ignore.
    pub made_by_setup: Vec<PathBuf>,
    #[serde(skip)]
    file: PathBuf,
}

impl Marks {
    /// `top` is the top folder of the worktree.
    pub(super) fn load(top: &Path) -> Self {
        let file = git_dir_of(top).unwrap_or_else(|| top.join(".git")).join("planwave-setup.json");
        let saved = text::read(&file).ok().and_then(|json| serde_json::from_str(&json).ok());
        Self { file, ..saved.unwrap_or_default() }
    }

    pub(super) fn save(&self) -> Result<(), FileError> {
        let json = serde_json::to_vec(self).map_err(std::io::Error::from);
        json.and_then(|json| text::write_atomically(&self.file, json)).at("write", &self.file)
    }
}
