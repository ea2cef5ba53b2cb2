//! The mark that a plan is done, in whatever form its format gives it.

use std::ffi::OsString;
use std::path::Path;

use crate::event::Commit;
use crate::format;
use crate::plan::Plan;
use crate::text;
use crate::workspace::{Repo, WorkspaceError};

/// What a file is to hold. It is asked while the landing has its turn, so two plans never edit the same version.
pub(crate) trait Contents {
    /// `None` stands for a missing file, and for leaving the file as it is.
    fn in_place_of(&self, old: Option<&[u8]>) -> Option<Vec<u8>>;
}

impl Contents for String {
    fn in_place_of(&self, old: Option<&[u8]>) -> Option<Vec<u8>> {
        old.is_none_or(|old| text::decode(old) != *self).then(|| self.clone().into_bytes())
    }
}

/// For the plan's [`progress_path`](Plan::progress_path).
pub(crate) struct DoneMark<'a> {
    pub plan: &'a Plan,
    pub summary: &'a dyn Fn() -> String,
}

impl Contents for DoneMark<'_> {
    fn in_place_of(&self, old: Option<&[u8]>) -> Option<Vec<u8>> {
        format::of(self.plan.format).mark_done(self.plan, old, self.summary)
    }
}

/// Whether `commit` says that the plan is done.
pub(crate) fn is_marked_in(repo: &Repo, commit: &Commit, plan: &Plan) -> Result<bool, WorkspaceError> {
    Ok(format::of(plan.format).is_marked(plan, file_in(repo, commit, &plan.progress_path())?.as_deref()))
}

/// A file as a checkout of `commit` would have it.
pub(crate) fn file_in(repo: &Repo, commit: &Commit, path: &Path) -> Result<Option<Vec<u8>>, WorkspaceError> {
    let mut object = OsString::from(format!("{commit}:./"));
    object.push(path);
    let read = || repo.git().bytes(&["cat-file".into(), "--filters".into(), object]);
    repo.has_file(commit, path)?.then(read).transpose()
}
