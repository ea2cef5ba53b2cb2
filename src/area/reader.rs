//! Undoing what was changed by a check, or by an agent that was only to read.

use super::WorkArea;
use crate::error::Error;
use crate::event::Commit;

impl WorkArea<'_> {
    /// Makes a worktree what it was at `commit`, its branch included. The user's checkout is left as it is.
    pub(crate) fn return_to(&self, commit: &Commit) -> Result<(), Error> {
        if !self.tree.is_checkout() && self.discard_leftovers()? != *commit {
            self.tree.reset_to(commit)?;
        }
        Ok(())
    }
}
