//! Leasing worktrees. Free ones are reused, so that dependencies and build caches stay warm.
//!
//! Slot `N` is the folder `N` with one marker file beside it, renamed as the slot's state changes:
//! `N.claim` while it is being prepared, `N.lease` while a branch holds it, `N.free` afterwards.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::tree::git_dir_of;
use super::{Git, Repo, Supply, Tree, WorkspaceError};
use crate::error::At;
use crate::event::{Branch, Commit};
use crate::process::symlink;

const CLAIM: &str = "claim";
const LEASE: &str = "lease";
const FREE: &str = "free";

/// A link, beside the slots, to the project that they serve.
const OWNER: &str = "project";

/// A link, in the project's state folder, to the slots that were last used; from the project root if they lie in it.
const LAST_USED: &str = "worktrees";

pub(crate) struct Pool<'a> {
    repo: &'a Repo,
    dir: &'a Path,
}

impl<'a> Pool<'a> {
    pub(super) fn new(repo: &'a Repo, dir: &'a Path) -> Self {
        Self { repo, dir }
    }

    /// The worktree that `branch` holds, as it was left; else a clean one with the branch newly made at `start`.
    pub(crate) fn lease(&self, branch: &Branch, start: &Commit) -> Result<Tree, WorkspaceError> {
        if let Some(tree) = self.find(branch) {
            return Ok(tree);
        }
        let (slot, reusable) = self.claim(branch)?;
        let tree = Tree::leased(self.repo, &slot, branch.clone());
        if !reusable || tree.reset_to(start).is_err() {
            self.create(&slot, branch, start)?;
        }
        fs::create_dir_all(tree.dir()).at("create", tree.dir())?;
        rename(&slot, CLAIM, LEASE)?;
        Ok(tree)
    }

    /// A branch for work that is not kept. Other projects in the repository use the same labels.
    pub(crate) fn scratch_branch(&self, label: &str) -> Branch {
        Branch::for_work("scratch", &format!("{label}-{}", self.dir.file_name().unwrap_or_default().display()))
    }

    pub(crate) fn find(&self, branch: &Branch) -> Option<Tree> {
        self.leased().into_iter().find(|tree| tree.branch() == branch)
    }

    pub(crate) fn leased(&self) -> Vec<Tree> {
        let usable = self.marked(LEASE).into_iter().filter(|slot| git_dir_of(slot).is_some_and(|dir| dir.exists()));
        usable.filter_map(|slot| Some(Tree::leased(self.repo, &slot, holder(&slot, LEASE)?))).collect()
    }

    /// Frees a worktree for other work. Everything worth keeping must be committed, and the rest discarded.
    pub(crate) fn release(&self, tree: &Tree) -> Result<(), WorkspaceError> {
        let Some(slot) = &tree.slot else { return Ok(()) };
        Supply::of(tree).withdraw()?;
        rename(slot, LEASE, FREE)
    }

    /// Removes the free worktrees, and says how many there were.
    pub(crate) fn remove_free(&self) -> Result<usize, WorkspaceError> {
        let _turn = self.repo.lock_repository("worktrees")?;
        let free = self.marked(FREE);
        for slot in &free {
            self.remove(slot, FREE)?;
        }
        if [CLAIM, LEASE].iter().all(|state| self.marked(state).is_empty()) {
            let _ = fs::remove_file(self.dir.join(OWNER)).and_then(|()| fs::remove_dir(self.dir));
        }
        Ok(free.len())
    }

    /// Removes what a killed runner was inspecting or still preparing, and says how many worktrees that was.
    /// No later step need ask for those branches again. No runner may be at work.
    pub(crate) fn remove_abandoned(&self) -> Result<usize, WorkspaceError> {
        let _turn = self.repo.lock_repository("worktrees")?;
        let mut removed = 0;
        for state in [CLAIM, LEASE] {
            for slot in self.marked(state) {
                let is_abandoned = match holder(&slot, state).as_ref().and_then(Branch::kind) {
                    Some("scratch") => true,
                    // A marker that names nobody was cut short as it was written.
                    Some("plan") | None => state == CLAIM,
                    Some(_) => false,
                };
                if is_abandoned {
                    self.remove(&slot, state)?;
                    removed += 1;
                }
            }
        }
        Ok(removed)
    }

    /// Picks a slot, and says whether it holds a sound worktree.
    fn claim(&self, branch: &Branch) -> Result<(PathBuf, bool), WorkspaceError> {
        let _turn = self.repo.lock_repository("worktrees")?;
        fs::create_dir_all(self.dir).at("create", self.dir)?;
        link(self.repo.root(), &self.dir.join(OWNER));
        link(self.dir.strip_prefix(self.repo.root()).unwrap_or(self.dir), &self.repo.state_dir().join(LAST_USED));
        // A crash, or a user who deleted the folder, leaves a marker without a sound worktree.
        for state in [CLAIM, LEASE] {
            if let Some(slot) = self.marked(state).into_iter().find(|slot| holder(slot, state).as_ref() == Some(branch))
            {
                return rename(&slot, state, CLAIM).map(|()| (slot, false));
            }
        }
        let free = self.marked(FREE);
        let own = free.iter().find(|slot| holder(slot, FREE).as_ref() == Some(branch));
        if let Some(slot) = own.or(free.first()) {
            mark(slot, FREE, branch)?;
            return rename(slot, FREE, CLAIM).map(|()| (slot.clone(), slot.join(".git").exists()));
        }
        let unused = |slot: &PathBuf| [CLAIM, LEASE, ""].iter().all(|state| !slot.with_extension(state).exists());
        let slot = (1_u32..).map(|number| self.dir.join(number.to_string())).find(unused).expect("numbers do not end");
        mark(&slot, CLAIM, branch).map(|()| (slot, false))
    }

    fn create(&self, slot: &Path, branch: &Branch, start: &Commit) -> Result<(), WorkspaceError> {
        let git = self.repo.git().without_hooks();
        {
            // git cannot register two worktrees at once, but filling them can overlap.
            let _turn = self.repo.lock_repository("worktrees")?;
            self.remove_folder(slot)?;
            let add = ["worktree", "add", "-q", "--force", "--force", "--no-checkout", "--detach"].map(OsStr::new);
            git.bytes(&[&add[..], &[slot.as_os_str(), start.as_str().as_ref()]].concat())?;
        }
        Tree::leased(self.repo, slot, branch.clone()).reset_to(start)
    }

    fn remove(&self, slot: &Path, state: &str) -> Result<(), WorkspaceError> {
        self.remove_folder(slot)?;
        let marker = slot.with_extension(state);
        Ok(fs::remove_file(&marker).at("remove", &marker)?)
    }

    /// Never `git worktree prune`, which would also forget the user's own worktrees on unmounted disks.
    fn remove_folder(&self, slot: &Path) -> Result<(), WorkspaceError> {
        let _ = fs::remove_file(Supply::manifest_path(slot));
        if slot.exists() {
            // This does not follow links, so nothing that was linked in is harmed.
            fs::remove_dir_all(slot).at("remove", slot)?;
        }
        let remove = ["worktree", "remove", "--force", "--force"].map(OsStr::new);
        // It fails for a folder that git never knew, which is as good.
        self.repo.git().attempt(&[&remove[..], &[slot.as_os_str()]].concat()).map(drop)
    }

    fn marked(&self, state: &str) -> Vec<PathBuf> {
        marked(self.dir, state)
    }
}

/// The folder in which the project's unfinished work is, if that is not `usual`: the setting has changed, or the
/// project has moved. A copy of the project does not get the original's.
pub(super) fn folder_in_use(git: &Git, root: &Path, state_dir: &Path, usual: &Path) -> Option<PathBuf> {
    let dir = fs::read_link(state_dir.join(LAST_USED)).ok().map(|dir| root.join(dir)).filter(|dir| dir != usual)?;
    let owner = fs::read_link(dir.join(OWNER)).ok().filter(|owner| owner == root || !owner.exists())?;
    let slots = [LEASE, FREE, CLAIM].map(|state| marked(&dir, state)).concat();
    if owner != root {
        let folders = slots.iter().map(|slot| slot.as_os_str());
        git.attempt(&["worktree", "repair"].map(OsStr::new).into_iter().chain(folders).collect::<Vec<_>>()).ok()?;
        link(root, &dir.join(OWNER));
    }
    (!slots.is_empty()).then_some(dir)
}

/// Whether `folder` is a slot of some pool, rather than a checkout of the user's.
pub(crate) fn is_slot(folder: &Path) -> bool {
    folder.with_file_name(OWNER).is_symlink()
        && [LEASE, FREE, CLAIM].iter().any(|state| folder.with_extension(state).exists())
}

/// The project that `root` is a leased copy of, if it is one.
pub(crate) fn owner_of(root: &Path) -> Option<PathBuf> {
    let slot = root.ancestors().find(|folder| folder.join(".git").exists())?;
    fs::read_link(slot.with_file_name(OWNER)).ok().filter(|_| slot.with_extension(LEASE).exists())
}

fn marked(dir: &Path, state: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path());
    let marked = files.filter(|file| file.extension().is_some_and(|extension| extension == state));
    let mut slots: Vec<_> = marked.map(|marker| marker.with_extension("")).collect();
    slots.sort();
    slots
}

/// Such a link only helps to find things, so failing to make it stops nothing.
fn link(target: &Path, at: &Path) {
    if fs::read_link(at).ok().as_deref() != Some(target) {
        let _ = fs::remove_file(at);
        let _ = symlink(target, at);
    }
}

fn holder(slot: &Path, state: &str) -> Option<Branch> {
    fs::read_to_string(slot.with_extension(state)).ok().map(Branch::named)
}

fn mark(slot: &Path, state: &str, branch: &Branch) -> Result<(), WorkspaceError> {
    let marker = slot.with_extension(state);
    Ok(fs::write(&marker, branch.as_str()).at("write", &marker)?)
}

fn rename(slot: &Path, from: &str, to: &str) -> Result<(), WorkspaceError> {
    let marker = slot.with_extension(from);
    Ok(fs::rename(&marker, slot.with_extension(to)).at("rename", &marker)?)
}
