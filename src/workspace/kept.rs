//! Keeping copies of files that no commit holds, and saying where.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::paths::{are_alike, git_dir_of};
use super::{Git, Notices, Repo, WorkspaceError};
use crate::error::At;
use crate::event::Branch;
use crate::process::symlink;
use crate::text;

const FILES_NAMED: usize = 10;

/// Keeps those of `files` in `dir` of which there is no copy yet, in the checkout or among the kept ones.
pub(super) fn keep_work(
    repo: &Repo,
    branch: &Branch,
    dir: &Path,
    files: impl IntoIterator<Item = PathBuf>,
) -> Result<(), WorkspaceError> {
    let earlier: Vec<_> = fs::read_dir(home(repo)).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    let has_copy = |path: &PathBuf| {
        let file = dir.join(path);
        let is_delivered = dir != repo.root() && are_alike(&file, &repo.root().join(path));
        is_delivered || earlier.iter().any(|folder| are_alike(&file, &place_in(folder, path)))
    };
    let files: Vec<_> = files.into_iter().filter(|path| !has_copy(path)).collect();
    keep(repo, branch, dir, &files, |files, folder| {
        format!("no commit holds {files} as left in the worktree, and your checkout does not; kept in {folder}")
    })
}

/// Copies files, links and folders from `dir` to a new folder. `notice` gets their names and that folder's, quoted.
pub(super) fn keep(
    repo: &Repo,
    branch: &Branch,
    dir: &Path,
    files: &[PathBuf],
    notice: impl FnOnce(&str, &str) -> String,
) -> Result<(), WorkspaceError> {
    if files.is_empty() {
        return Ok(());
    }
    let label = branch.as_str().rsplit('/').next().unwrap_or_default();
    let mut folders = (1_u32..).map(|number| home(repo).join(format!("{label}-{number}")));
    let folder = folders.find(|folder| !folder.exists()).expect("numbers do not end");
    fs::create_dir_all(&folder).at("create", &folder)?;
    // Said first, because a copy that exists is not made again.
    let names = text::short_list(files.iter().map(|file| file.display()), FILES_NAMED);
    Notices::of(repo).add(branch, &notice(&names, &text::list([folder.display()])))?;
    for path in files {
        let (from, to) = (dir.join(path), place_in(&folder, path));
        copy_all(&from, &to).at("keep a copy of", &from)?;
        // A submodule's commits lie with the worktree's git files, and would go with those.
        if let Some(git_dir) = git_dir_of(&from).filter(|git_dir| !from.is_symlink() && git_dir.is_dir()) {
            let own = to.join(".git");
            fs::remove_file(&own).and_then(|()| copy_all(&git_dir, &own)).at("keep a copy of", &git_dir)?;
            let config = own.join("config").to_string_lossy().into_owned();
            Git::new(repo.root()).attempt(&["config", "--file", &config, "--unset", "core.worktree"])?;
        }
    }
    Ok(())
}

fn home(repo: &Repo) -> PathBuf {
    repo.state_dir().join("kept")
}

/// A file above the project root must stay inside the folder too.
fn place_in(folder: &Path, path: &Path) -> PathBuf {
    folder.iter().chain(path.iter().map(|part| if part == ".." { "above".as_ref() } else { part })).collect()
}

fn copy_all(from: &Path, to: &Path) -> io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    for entry in WalkDir::new(from).follow_root_links(false) {
        let entry = entry?;
        let copy: PathBuf = to.components().chain(entry.path().components().skip(from.components().count())).collect();
        match entry.file_type() {
            kind if kind.is_dir() => fs::create_dir_all(copy)?,
            kind if kind.is_symlink() => symlink(fs::read_link(entry.path())?, copy)?,
            kind if kind.is_file() => drop(fs::copy(entry.path(), copy)?),
            // Sockets and pipes belong to running programs.
            _ => {}
        }
    }
    Ok(())
}
