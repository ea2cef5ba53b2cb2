//! Whether the disks that a run writes to have room.

use std::path::PathBuf;

use super::{Repo, WorkspaceError};
use crate::process::free_space;

/// With less than this, hardly a commit can be made.
const FULL: u64 = 2 << 20;

/// With less than this, an install or a build may not fit.
const LOW: u64 = 512 << 20;

/// What programs print when a write finds no room.
const COMPLAINTS: &[&str] = &["No space left on device", "no space left on device", "ENOSPC", "Disk quota exceeded"];

/// Fails if a disk is full, or is low and the cause of what some program has `said`: a build that fails may take
/// its own files away again.
pub(crate) fn require(repo: &Repo, said: &str) -> Result<(), WorkspaceError> {
    let needed = if COMPLAINTS.iter().any(|complaint| said.contains(complaint)) { LOW } else { FULL };
    short_of(repo, needed).map_or(Ok(()), |(folder, _)| Err(WorkspaceError::DiskFull(folder)))
}

pub(crate) fn warning(repo: &Repo) -> Option<String> {
    let (folder, free) = short_of(repo, LOW)?;
    Some(format!("the disk that holds `{}` has only {} MiB free", folder.display(), free >> 20))
}

fn short_of(repo: &Repo, needed: u64) -> Option<(PathBuf, u64)> {
    let folders = [repo.worktrees_dir(), repo.common_dir(), repo.root(), &std::env::temp_dir()].map(PathBuf::from);
    folders.into_iter().find_map(|folder| {
        let free = folder.ancestors().find_map(free_space).filter(|&free| free < needed)?;
        Some((folder, free))
    })
}
