//! What one text file held before some work, and what it holds now.

use std::fs;
use std::path::PathBuf;

use super::WorkArea;
use crate::error::Error;
use crate::event::{Change, ChangeKind, Commit};
use crate::text;

const LARGEST_TEXT: u64 = 2 << 20;

/// `None` is a file that is not there.
pub(crate) struct Edit {
    pub path: PathBuf,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Edit {
    /// `None` for what is huge, binary, a link or a folder.
    pub(crate) fn read(area: &WorkArea, base: &Commit, change: &Change) -> Result<Option<Self>, Error> {
        let file = area.tree.dir().join(&change.path);
        if file.symlink_metadata().is_ok_and(|found| !found.is_file() || found.len() > LARGEST_TEXT) {
            return Ok(None);
        }
        let old = if change.kind == ChangeKind::Added { None } else { area.tree.file_at(base, &change.path)? };
        let versions = [old, fs::read(file).ok()];
        if versions.iter().flatten().any(|bytes| bytes.contains(&0)) {
            return Ok(None);
        }
        let [old, new] = versions.map(|bytes| bytes.as_deref().map(text::decode));
        Ok(Some(Self { path: change.path.clone(), old, new }))
    }

    /// With nothing for a file that is not there.
    pub(crate) fn texts(&self) -> (&str, &str) {
        (self.old.as_deref().unwrap_or_default(), self.new.as_deref().unwrap_or_default())
    }
}
