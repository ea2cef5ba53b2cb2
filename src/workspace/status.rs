//! Reading `git status`.

use std::path::{Path, PathBuf};

use super::paths::from_project;
use super::{Git, WorkspaceError};
use crate::event::Branch;
use crate::event::Commit;
use crate::process::path_from_bytes;

#[derive(Debug)]
pub(super) struct Status {
    pub head: Commit,
    /// `None` when `HEAD` is detached.
    pub branch: Option<Branch>,
    pub entries: Vec<Entry>,
}

#[derive(Debug)]
pub(super) struct Entry {
    pub path: PathBuf,
    pub state: FileState,
    pub staged: bool,
    /// A submodule or a repository of its own.
    pub nested: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum FileState {
    New,
    Modified,
    Deleted,
    Conflicted,
    Ignored,
}

impl Status {
    /// Each untracked file is listed. So are ignored files and folders, without their contents.
    pub(super) fn read(git: &Git, prefix: &Path) -> Result<Self, WorkspaceError> {
        let options = ["--branch", "--no-ahead-behind", "--untracked-files=all", "--no-renames", "--ignored=matching"];
        let output =
            git.bytes(&[&["status", "--porcelain=v2", "-z", "--ignore-submodules=none"][..], &options].concat())?;

        let mut status = Self { head: Commit::new(""), branch: None, entries: Vec::new() };
        for record in output.split(|&byte| byte == 0) {
            if let Some(commit) = record.strip_prefix(b"# branch.oid ") {
                status.head = Commit::new(String::from_utf8_lossy(commit));
            } else if let Some(name) = record.strip_prefix(b"# branch.head ") {
                status.branch = (name != b"(detached)").then(|| Branch::named(String::from_utf8_lossy(name)));
            } else {
                status.entries.extend(Entry::parse(prefix, record));
            }
        }
        Ok(status)
    }
}

impl Entry {
    fn parse(prefix: &Path, record: &[u8]) -> Option<Self> {
        let (fields, state, staged, submodule) = match record {
            [b'?', ..] => (2, FileState::New, false, false),
            [b'!', ..] => (2, FileState::Ignored, false, false),
            [b'u', ..] => (11, FileState::Conflicted, true, false),
            [b'1', _, index, file, _, kind, ..] => {
                let state = match (index, file) {
                    (b'D', _) | (_, b'D') => FileState::Deleted,
                    (b'A', _) | (_, b'A') => FileState::New,
                    _ => FileState::Modified,
                };
                (9, state, *index != b'.' || *file == b'A', *kind == b'S')
            }
            _ => return None,
        };
        let path = record.splitn(fields, |&byte| byte == b' ').last()?;
        // git lists an untracked folder, instead of its files, only when that is a repository.
        let nested = submodule || (state == FileState::New && path.ends_with(b"/"));
        Some(Self { path: from_project(prefix, path_from_bytes(path)), state, staged, nested })
    }
}
