//! Leasing worktrees. Free ones are reused, so that dependencies and build caches stay warm.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::account::{self, Loose};
use super::paths::remove;
use super::slot::{
    CLAIM, FREE, LANDING, LAST_USED, LEASE, OWNER, SET_UP, STASH, SUBMODULES, SUPPLIED, holder, is_filled, mark,
    marked, note_path, rename,
};
use super::{Notices, Repo, Stash, Supply, Tree, WorkspaceError, relink};
use crate::error::At;
use crate::event::{Branch, Commit};

pub(crate) struct Pool<'a> {
    repo: &'a Repo,
    dir: &'a Path,
}

impl Repo {
    pub(crate) fn pool(&self) -> Pool<'_> {
        Pool { repo: self, dir: self.worktrees_dir() }
    }
}

impl Pool<'_> {
    /// The worktree that `branch` holds, as it was left; else a clean one with the branch newly made at `start`.
    pub(crate) fn lease(&self, branch: &Branch, start: &Commit) -> Result<Tree, WorkspaceError> {
        if let Some(tree) = self.find(branch) {
            return tree.mend_link().map(|()| tree);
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
        // Whoever uses the tree meets the error, if its link cannot be mended now.
        self.leased().into_iter().find(|tree| tree.branch() == branch).inspect(|tree| _ = tree.mend_link())
    }

    pub(crate) fn leased(&self) -> Vec<Tree> {
        let usable = self.marked(LEASE).into_iter().filter(|slot| is_filled(slot));
        usable.filter_map(|slot| Some(Tree::leased(self.repo, &slot, holder(&slot, LEASE)?))).collect()
    }

    /// The branches whose worktrees are in use or being prepared.
    pub(super) fn held_branches(&self) -> Vec<Branch> {
        let of_state = |state| {
            self.marked(state).into_iter().filter(|slot| is_filled(slot)).filter_map(move |slot| holder(&slot, state))
        };
        [CLAIM, LEASE].into_iter().flat_map(of_state).collect()
    }

    /// Frees a worktree for other work. What is left in it is [accounted for](account) first.
    pub(crate) fn release(&self, tree: &Tree) -> Result<(), WorkspaceError> {
        let Some(slot) = &tree.slot else { return Ok(()) };
        empty(tree).and_then(|()| rename(slot, LEASE, FREE))
    }

    /// The same for a branch that goes on elsewhere, so that no folder may stay on it.
    pub(crate) fn release_detached(&self, tree: &Tree) -> Result<(), WorkspaceError> {
        empty(tree)?;
        tree.visit(&Commit::new("HEAD"))?;
        self.release(tree)
    }

    /// Says that a landing begins to move the tree's files, or has left them in order.
    pub(crate) fn note_landing(tree: &Tree, is_under_way: bool) -> Result<(), WorkspaceError> {
        let Some(note) = tree.slot.as_ref().map(|slot| slot.with_extension(LANDING)) else { return Ok(()) };
        let noted = if is_under_way { fs::write(&note, "") } else { remove(&note) };
        Ok(noted.at("write", &note)?)
    }

    /// Puts a tree back on its branch, if a landing broke off there. What it left would pass for a person's edits.
    pub(crate) fn take_back_landing(tree: &Tree) -> Result<(), WorkspaceError> {
        if tree.slot.as_ref().is_some_and(|slot| slot.with_extension(LANDING).exists()) {
            account::clear(tree, Loose::Kept)?;
            tree.force_checkout(&[tree.branch().as_str()])?;
        }
        Self::note_landing(tree, false)
    }

    /// Removes the free worktrees, and says how many there were.
    pub(crate) fn remove_free(&self) -> Result<usize, WorkspaceError> {
        let _turn = self.repo.lock_repository("worktrees")?;
        let free = self.marked(FREE);
        for slot in &free {
            self.clear_again(slot)?;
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
        note_path(self.repo.users_root(), &self.dir.join(OWNER));
        note_path(
            self.dir.strip_prefix(self.repo.users_root()).unwrap_or(self.dir),
            &self.repo.state_dir().join(LAST_USED),
        );
        // A crash, or a user who deleted the folder, leaves a marker without a worktree that anyone has worked in.
        for state in [CLAIM, LEASE] {
            if let Some(slot) = self.marked(state).into_iter().find(|slot| holder(slot, state).as_ref() == Some(branch))
            {
                return rename(&slot, state, CLAIM).map(|()| (slot, false));
            }
        }
        let free = self.marked(FREE);
        let own = free.iter().find(|slot| holder(slot, FREE).as_ref() == Some(branch));
        if let Some(slot) = own.or(free.first()) {
            self.clear_again(slot)?;
            mark(slot, FREE, branch)?;
            return rename(slot, FREE, CLAIM).map(|()| (slot.clone(), relink::is_linked(slot)));
        }
        let unused = |slot: &PathBuf| [CLAIM, LEASE, ""].iter().all(|state| !slot.with_extension(state).exists());
        let slot = (1_u32..).map(|number| self.dir.join(number.to_string())).find(unused).expect("numbers do not end");
        mark(&slot, CLAIM, branch).map(|()| (slot, false))
    }

    /// Someone may have written in a free worktree since. One that git cannot read is moved away whole.
    fn clear_again(&self, slot: &Path) -> Result<(), WorkspaceError> {
        let branch = holder(slot, FREE).filter(|branch| branch.kind().is_some());
        let tree = Tree::leased(self.repo, slot, branch.unwrap_or_else(|| self.scratch_branch("free")));
        if !is_filled(slot) || account::clear(&tree, Loose::Kept).is_ok() {
            return Ok(());
        }
        let apart = slot.with_extension(format!("kept-{}", Timestamp::now().as_millisecond()));
        let text = format!("git could not read a worktree whose work was over; it is kept as `{}`", apart.display());
        Notices::of(self.repo).add(tree.branch(), &text)?;
        Ok(fs::rename(slot, &apart).at("rename", slot)?)
    }

    fn create(&self, slot: &Path, branch: &Branch, start: &Commit) -> Result<(), WorkspaceError> {
        let git = self.repo.git().without_hooks();
        {
            // git cannot register two worktrees at once, but filling them can overlap.
            let _turn = self.repo.lock_repository("worktrees")?;
            self.remove_folder(slot)?;
            let add = ["worktree", "add", "-q", "--force", "--force", "--no-checkout", "--detach"].map(OsStr::new);
            // A sparse worktree would let an agent write a file anew that it should have edited.
            let whole = ["-c", "core.sparseCheckout=false"].map(OsStr::new);
            git.bytes(&[&whole[..], &add, &[slot.as_os_str(), start.as_str().as_ref()]].concat())?;
        }
        Tree::leased(self.repo, slot, branch.clone()).reset_to(start)
    }

    fn remove(&self, slot: &Path, state: &str) -> Result<(), WorkspaceError> {
        // A removal that is cut short must not leave what looks like a worktree.
        rename(slot, state, CLAIM)?;
        let marker = slot.with_extension(CLAIM);
        fs::write(&marker, "").at("write", &marker)?;
        self.remove_folder(slot)?;
        Ok(fs::remove_file(&marker).at("remove", &marker)?)
    }

    /// Only for a slot that was cleared, that holds work which is not kept, or that nobody has worked in.
    /// Never `git worktree prune`, which would also forget the user's own worktrees on unmounted disks.
    fn remove_folder(&self, slot: &Path) -> Result<(), WorkspaceError> {
        for note in [SUPPLIED, SET_UP, STASH, SUBMODULES, LANDING] {
            let _ = fs::remove_file(slot.with_extension(note));
        }
        if slot.exists() {
            // This does not follow links, so nothing that was linked in is harmed.
            fs::remove_dir_all(slot).at("remove", slot)?;
        }
        relink::forget(self.repo, slot)
    }

    fn marked(&self, state: &str) -> Vec<PathBuf> {
        marked(self.dir, state)
    }
}

fn empty(tree: &Tree) -> Result<(), WorkspaceError> {
    Pool::note_landing(tree, false)?;
    Stash::settle_unjudged(tree)?;
    Supply::of(tree).withdraw()?;
    account::clear(tree, Loose::of(tree.branch()))
}
