//! Questions about paths that need no git call.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// Tells cheaply whether a file was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp {
    size: u64,
    modified: SystemTime,
}

impl Stamp {
    pub(super) fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self { size: metadata.len(), modified: metadata.modified().ok()? })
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

/// Turns a path from the top of the repository into one from the project root, which lies at `prefix`.
pub(super) fn from_project(prefix: &Path, from_top: &Path) -> PathBuf {
    let shared = prefix.iter().zip(from_top).take_while(|(ours, theirs)| ours == theirs).count();
    let up = prefix.iter().skip(shared).map(|_| "..".as_ref());
    up.chain(from_top.iter().skip(shared)).collect()
}

/// Whether both are files with the same bytes, or links that say the same.
pub(super) fn are_alike(one: &Path, other: &Path) -> bool {
    if one.is_symlink() {
        return fs::read_link(one).ok() == fs::read_link(other).ok();
    }
    let size = |path: &Path| path.metadata().ok().filter(fs::Metadata::is_file).map(|file| file.len());
    size(one).is_some()
        && size(one) == size(other)
        && fs::read(one).is_ok_and(|bytes| fs::read(other).is_ok_and(|same| same == bytes))
}

/// Removes a file, a link or a folder. It never follows a link.
pub(super) fn remove(path: &Path) -> std::io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}
