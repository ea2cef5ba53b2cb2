//! The folders that worktrees lie in.
//!
//! Slot `N` is the folder `N` with one marker file beside it, renamed as the slot's state changes:
//! `N.claim` while it is being prepared, `N.lease` while a branch holds it, `N.free` afterwards.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Git, WorkspaceError};
use crate::error::At;
use crate::event::Branch;
use crate::process::{path_bytes, path_from_bytes};

pub(super) const CLAIM: &str = "claim";
pub(super) const LEASE: &str = "lease";
pub(super) const FREE: &str = "free";

/// The other files beside a slot: what it was supplied with, how it was set up, the stash before its agent began, and
/// the submodules that it was given.
pub(super) const SUPPLIED: &str = "supplied";
pub(super) const SET_UP: &str = "set-up";
pub(super) const STASH: &str = "stash";
pub(super) const SUBMODULES: &str = "submodules";

/// Lies beside a slot while a landing moves its files.
pub(super) const LANDING: &str = "landing";

/// Lies beside the slots, and names the project that they serve.
pub(super) const OWNER: &str = "project";

/// Lies in the project's state folder, and names the slots that were last used; from the project root if they lie in it.
pub(super) const LAST_USED: &str = "worktrees";

/// The folder in which the project's unfinished work is, if that is not `usual`: the setting has changed, or the
/// project has moved. A copy of the project does not get the original's.
pub(super) fn folder_in_use(git: &Git, root: &Path, state_dir: &Path, usual: &Path) -> Option<PathBuf> {
    let dir = path_in(&state_dir.join(LAST_USED)).map(|dir| root.join(dir)).filter(|dir| dir != usual)?;
    let owner = path_in(&dir.join(OWNER)).filter(|owner| owner == root || !owner.exists())?;
    let slots = [LEASE, FREE, CLAIM].map(|state| marked(&dir, state)).concat();
    if owner != root {
        let folders = slots.iter().map(|slot| slot.as_os_str());
        git.attempt(&["worktree", "repair"].map(OsStr::new).into_iter().chain(folders).collect::<Vec<_>>()).ok()?;
        note_path(root, &dir.join(OWNER));
    }
    (!slots.is_empty()).then_some(dir)
}

/// Whether `folder` is a slot of some pool, rather than a checkout of the user's.
pub(crate) fn is_slot(folder: &Path) -> bool {
    [LEASE, FREE, CLAIM].iter().any(|state| folder.with_extension(state).exists())
        && path_in(&folder.with_file_name(OWNER)).is_some()
}

/// The project that `root` is a leased copy of, if it is one.
pub(crate) fn owner_of(root: &Path) -> Option<PathBuf> {
    let slot = root.ancestors().find(|folder| folder.join(".git").exists())?;
    slot.with_extension(LEASE).exists().then(|| path_in(&slot.with_file_name(OWNER)))?
}

pub(super) fn marked(dir: &Path, state: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path());
    let marked = files.filter(|file| file.extension().is_some_and(|extension| extension == state));
    let mut slots: Vec<_> = marked.map(|marker| marker.with_extension("")).collect();
    slots.sort();
    slots
}

/// It only helps to find things, so failing to write it stops nothing. It is no link, because tools that walk the
/// project, such as `node --test`, stop at one that dangles or leads in a circle.
pub(super) fn note_path(target: &Path, at: &Path) {
    if at.is_symlink() || path_in(at).as_deref() != Some(target) {
        let draft = at.with_extension("new");
        let _ = fs::write(&draft, path_bytes(target)).and_then(|()| fs::rename(&draft, at));
    }
}

/// Version 0.1 made links.
fn path_in(note: &Path) -> Option<PathBuf> {
    fs::read_link(note).or_else(|_| fs::read(note).map(|bytes| path_from_bytes(&bytes).to_owned())).ok()
}

pub(super) fn holder(slot: &Path, state: &str) -> Option<Branch> {
    fs::read_to_string(slot.with_extension(state)).ok().map(Branch::named)
}

pub(super) fn mark(slot: &Path, state: &str, branch: &Branch) -> Result<(), WorkspaceError> {
    let marker = slot.with_extension(state);
    Ok(fs::write(&marker, branch.as_str()).at("write", &marker)?)
}

pub(super) fn rename(slot: &Path, from: &str, to: &str) -> Result<(), WorkspaceError> {
    let marker = slot.with_extension(from);
    Ok(fs::rename(&marker, slot.with_extension(to)).at("rename", &marker)?)
}

/// Whether there is a folder with anything in it.
pub(super) fn is_filled(folder: &Path) -> bool {
    fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some())
}
