//! Tying a worktree to its repository again, after `rm .git`, `git init` or `git worktree prune`.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::paths::{git_dir_of, remove};
use super::slot::is_filled;
use super::{Repo, WorkspaceError, kept};
use crate::error::At;
use crate::event::Branch;
use crate::process::path_bytes;

/// Both ways, because git gives the name of a pruned worktree's folder to the next that asks.
pub(super) fn is_linked(slot: &Path) -> bool {
    git_dir_of(slot).is_some_and(|git_dir| serves(&git_dir, slot))
}

/// No file of the worktree is changed. What differs from `branch` then shows as uncommitted.
pub(super) fn mend(repo: &Repo, slot: &Path, branch: &Branch) -> Result<(), WorkspaceError> {
    if is_linked(slot) || !is_filled(slot) {
        return Ok(());
    }
    let link = slot.join(".git");
    if link.is_dir() {
        kept::keep(repo, branch, slot, &[".git".into()], |_, folder| {
            format!("a new repository was made in place of the worktree's; its `.git` is kept in {folder}")
        })?;
    }
    let git_dir = match git_dirs_for(repo, slot).find(|git_dir| serves(git_dir, slot)) {
        Some(git_dir) => git_dir,
        None => register(repo, slot, branch)?,
    };
    remove(&link).at("remove", &link)?;
    Ok(fs::write(&link, [b"gitdir: ", path_bytes(&git_dir), b"\n"].concat()).at("write", &link)?)
}

/// Makes git forget a worktree whose folder is gone.
pub(super) fn forget(repo: &Repo, slot: &Path) -> Result<(), WorkspaceError> {
    Ok(git_dirs_for(repo, slot).try_for_each(|git_dir| remove(&git_dir).at("remove", &git_dir))?)
}

/// The folders in which git keeps its files for a worktree at `slot`.
fn git_dirs_for(repo: &Repo, slot: &Path) -> impl Iterator<Item = PathBuf> {
    let known = fs::read_dir(repo.common_dir().join("worktrees")).into_iter().flatten().flatten();
    known.map(|entry| entry.path()).filter(move |git_dir| names(git_dir, slot))
}

fn serves(git_dir: &Path, slot: &Path) -> bool {
    git_dir.join("HEAD").exists() && names(git_dir, slot)
}

/// `slot` itself need not exist.
fn names(git_dir: &Path, slot: &Path) -> bool {
    let real = |top: &Path| Some(top.parent()?.canonicalize().ok()?.join(top.file_name()?));
    let link = fs::read_to_string(git_dir.join("gitdir")).map(|link| git_dir.join(link.trim_end()));
    link.ok().and_then(|link| real(link.parent()?)).is_some_and(|top| Some(top) == real(slot))
}

/// git adds a worktree only in an empty folder, so it gets one beside the slot and its files are taken from there.
fn register(repo: &Repo, slot: &Path, branch: &Branch) -> Result<PathBuf, WorkspaceError> {
    let (git, spare) = (repo.git().without_hooks(), slot.with_extension("relink"));
    remove(&spare).at("remove", &spare)?;
    if repo.tip(branch)?.is_none() {
        git.run(&["update-ref", &branch.reference(), "HEAD"])?;
    }
    let add = ["-c", "core.sparseCheckout=false", "worktree", "add", "-q", "--force", "--force", "--no-checkout"];
    git.bytes(&[&add.map(OsStr::new)[..], &[spare.as_os_str(), branch.as_str().as_ref()]].concat())?;
    git.at(&spare).run(&["read-tree", "HEAD"])?;
    let git_dir = git_dir_of(&spare).unwrap_or_default().canonicalize().at("read", &spare)?;
    let back = git_dir.join("gitdir");
    fs::write(&back, [path_bytes(&slot.canonicalize().at("read", slot)?), b"/.git\n"].concat()).at("write", &back)?;
    remove(&spare).at("remove", &spare)?;
    Ok(git_dir)
}
