//! Where a branch stands, read from git's own files, because a run asks that several times for each plan.
//!
//! A ref that git has just written is a file with one id in it, and it outranks any packed copy. For every other
//! form (packed, symbolic, reftable) these functions give no answer, and the caller asks git.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use super::{Repo, Tip};
use crate::event::Branch;
use crate::event::Commit;

impl Repo {
    pub(crate) fn peek(&self, branch: &Branch) -> Option<Commit> {
        commit_in(&fs::read_to_string(self.common_dir().join(branch.reference())).ok()?)
    }

    /// `true` only if git surely has no such branch.
    pub(super) fn plainly_lacks(&self, branch: &Branch) -> bool {
        let (git, reference) = (self.common_dir(), branch.reference());
        let is_unpacked = || match fs::read_to_string(git.join("packed-refs")) {
            Ok(packed) => !packed.contains(&format!(" {reference}\n")),
            Err(error) => error.kind() == ErrorKind::NotFound,
        };
        // In this order, because git packs a ref before it removes the file.
        git.join("refs/heads").is_dir() && !git.join(&reference).is_file() && is_unpacked()
    }

    /// The branch that the user's checkout is on, if that has a commit.
    pub(super) fn peek_current_branch(&self) -> Option<Branch> {
        branch_in(&fs::read_to_string(self.git_dir().join("HEAD")).ok()?).filter(|branch| self.peek(branch).is_some())
    }

    /// The tip of `branch`, if that is what the user's checkout is on.
    pub(crate) fn peek_checked_out(&self, branch: &Branch) -> Option<Tip> {
        let commit = self.peek(&self.peek_current_branch().filter(|current| current == branch)?)?;
        Some(Tip {
            commit,
            checked_out_in: self.root().ancestors().nth(self.prefix().iter().count()).map(Path::to_owned),
        })
    }

    /// A rebase detaches `HEAD`, so the branch looks free to move; but the rebase would then fail or undo the move.
    pub(crate) fn is_being_rebased(&self, branch: &Branch) -> bool {
        let linked = fs::read_dir(self.common_dir().join("worktrees")).into_iter().flatten().flatten();
        let git_dirs = linked.map(|entry| entry.path()).chain([self.common_dir().to_owned()]);
        let mut notes =
            git_dirs.flat_map(|dir| ["merge", "apply"].map(|how| dir.join(format!("rebase-{how}/head-name"))));
        notes.any(|note| fs::read_to_string(note).is_ok_and(|name| name.trim_end() == branch.reference()))
    }

    /// `HEAD` of the checkout or worktree that `git_dir` belongs to.
    pub(super) fn peek_head(&self, git_dir: &Path) -> Option<Commit> {
        let head = fs::read_to_string(git_dir.join("HEAD")).ok()?;
        branch_in(&head).map_or_else(|| commit_in(&head), |branch| self.peek(&branch))
    }
}

fn branch_in(head: &str) -> Option<Branch> {
    head.strip_prefix("ref: refs/heads/")?.strip_suffix('\n').map(Branch::named)
}

fn commit_in(file: &str) -> Option<Commit> {
    let id = file.strip_suffix('\n')?;
    (matches!(id.len(), 40 | 64) && id.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| Commit::new(id))
}
