//! The planning files that land with a plan or a phase: its summary, ticks or verification, and the tracking files.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Contents, Landing, Offer, Queue};
use crate::error::Error;
use crate::event::Commit;
use crate::tracking::{Update, rewrite};
use crate::workspace::{Committed, Notices, Snapshot, Tree};

pub(crate) struct CompletionFiles<'a, C = String> {
    pub path: PathBuf,
    pub contents: C,
    pub update: Update<'a>,
    pub message: String,
    /// The papers go into git only if this plan is there.
    pub plan: &'a Path,
    pub commit_docs: bool,
    /// What the tree holds that is not work.
    pub is_managed: &'a dyn Fn(&Path) -> bool,
    pub hook_limit: Duration,
}

impl Queue<'_> {
    /// Lands work with one more commit for its papers. Those that the checkout holds outside git, or with
    /// uncommitted edits, are edited there instead. Also returns a hook's objection to that commit, if any.
    pub(crate) fn land_with(
        &self,
        offer: &Offer,
        papers: &CompletionFiles<impl Contents>,
    ) -> Result<(Landing, Option<String>), Error> {
        // A plan in a worktree has just looked at the checkout, for stray edits.
        let checkout = if offer.tree.is_checkout() { Snapshot::take } else { Snapshot::take_or_reuse }(self.repo)?;
        let in_git = papers.commit_docs && !checkout.is_untracked(papers.plan);
        // A worktree that stands in for the checkout will be removed, so an edit to a file of git's must be committed.
        let stands_in = papers.commit_docs && self.repo.root() != self.repo.users_root();
        let must_commit = |path: &Path| stands_in && self.repo.has_file(offer.base, path).unwrap_or(false);
        let for_git = |path: &Path| !checkout.is_loose(path) && (in_git || must_commit(path));

        let mut objection = None;
        let landing = self.land(offer, |tree, merged| {
            Ok::<_, Error>(papers.commit(tree, &merged, &for_git)?.unwrap_or_else(|said| {
                objection = Some(said);
                merged
            }))
        })?;
        if matches!(landing, Landing::Landed { .. }) {
            let _one_writer = self.repo.lock("tracking")?;
            let wanted = |path: &Path| objection.is_some() || !for_git(path);
            match papers.update.write(self.repo.root(), &wanted) {
                Err(error) if papers.update.is_interim() => {
                    let notice = format!("{}; it is brought up to date when the phase closes", Error::from(error));
                    Notices::of(self.repo).add(self.target, &notice)?;
                }
                written => drop(written?),
            }
            papers.write_document(self.repo.root(), &wanted)?;
        }
        Ok((landing, objection))
    }
}

impl<C: Contents> CompletionFiles<'_, C> {
    fn commit(
        &self,
        tree: &Tree,
        merged: &Commit,
        wanted: &dyn Fn(&Path) -> bool,
    ) -> Result<Result<Commit, String>, Error> {
        let mut files = self.update.write(tree.dir(), wanted)?;
        files.extend(self.write_document(tree.dir(), wanted)?);
        if files.is_empty() {
            return Ok(Ok(merged.clone()));
        }
        // A landing that has begun is finished, even if the run is being stopped.
        Ok(match tree.commit_own(&files, &self.message, self.is_managed, self.hook_limit)? {
            Committed::Made(commit) => Ok(commit),
            Committed::Rejected(said) => tree.restore(merged, &files).map(|()| Err(said))?,
            Committed::Stopped => unreachable!("nobody holds the flag"),
        })
    }

    /// It comes after the tracking files, because it is the mark that all is done.
    fn write_document(&self, root: &Path, wanted: &dyn Fn(&Path) -> bool) -> Result<Option<PathBuf>, Error> {
        let has_changed = wanted(&self.path) && rewrite(&root.join(&self.path), &|old| self.contents.in_place_of(old))?;
        Ok(has_changed.then(|| self.path.clone()))
    }
}
