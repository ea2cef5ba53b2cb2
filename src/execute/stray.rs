//! Noticing that an agent may have worked in the user's checkout instead of its worktree.

use std::path::{Path, PathBuf};

use super::executor::PlanExecutor;
use crate::error::Error;
use crate::project::PLANNING;
use crate::text;
use crate::workspace::Snapshot;

pub(super) const FILES_NAMED: usize = 10;

impl PlanExecutor<'_> {
    /// Names what changed in the checkout since the last look. The user's own edits look the same,
    /// so nothing is counted and nothing is undone.
    pub(super) fn report_strays(&mut self) -> Result<Option<String>, Error> {
        if self.area.tree.is_checkout() {
            return self.report_shared_files();
        }
        let repo = &self.area.machine.repo;
        let now = Snapshot::take(repo)?;
        let mut files: Vec<PathBuf> = now.written_since(&self.checkout).map(Path::to_owned).collect();
        if now.head != self.checkout.head {
            let range = format!("{}..{}", self.checkout.head, now.head);
            files.extend(repo.files_touched(&[&range, "--not", "--branches=planwave/run"])?);
        }
        // The runner itself writes there.
        files.retain(|path| !path.starts_with(PLANNING));
        files.sort();
        files.dedup();
        self.checkout = now;
        if files.is_empty() {
            return Ok(None);
        }
        let named = text::short_list(files.iter().map(|file| file.display()), FILES_NAMED);
        let text = format!(
            "{named} changed in the main checkout while the agent ran; if that was not you, \
             the agent left its worktree. It does not count as the task's work, and was left alone"
        );
        self.warn(text.clone()).map(|()| Some(text))
    }

    /// In the checkout itself, a file that was already dirty is never committed, whoever writes to it.
    fn report_shared_files(&mut self) -> Result<Option<String>, Error> {
        let now = Snapshot::take(&self.area.machine.repo)?;
        let is_foreign =
            |path: &&Path| self.record.agents.last().is_some_and(|run| run.foreign.iter().any(|file| file == path));
        let written = now.written_since(&self.checkout).filter(is_foreign).filter(|path| !path.starts_with(PLANNING));
        let named = text::list(written.take(FILES_NAMED).map(Path::display));
        self.checkout = now;
        if named.is_empty() {
            return Ok(None);
        }
        let text = format!("your uncommitted {named} changed while the agent ran, and stays uncommitted");
        self.warn(text.clone()).map(|()| Some(text))
    }
}
