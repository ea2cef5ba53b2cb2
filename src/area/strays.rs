//! Noticing that an agent may have written to the user's files.

use std::path::{Path, PathBuf};

use super::{FILES_NAMED, WorkArea};
use crate::error::Error;
use crate::event::AgentRun;
use crate::project::PLANNING;
use crate::text;
use crate::workspace::Snapshot;

/// The user's own edits look the same as an agent's, so nothing is counted and nothing is undone.
pub(crate) struct StrayWatch {
    /// The user's checkout when it was last looked at.
    pub checkout: Snapshot,
}

impl StrayWatch {
    /// Warns of what has changed in the checkout since the last look, and returns the warning.
    pub(crate) fn look(&mut self, area: &mut WorkArea, last: Option<&AgentRun>) -> Result<Option<String>, Error> {
        let now = Snapshot::take(&area.machine.repo)?;
        let warning = if area.tree.is_checkout() {
            self.shared_files(&now, last.map_or(&[], |run| &run.foreign))
        } else {
            self.outside_worktree(&now, area)?
        };
        self.checkout = now;
        area.warnings.extend(warning.clone());
        Ok(warning)
    }

    fn outside_worktree(&self, now: &Snapshot, area: &WorkArea) -> Result<Option<String>, Error> {
        let mut files: Vec<PathBuf> = now.written_since(&self.checkout).map(Path::to_owned).collect();
        if now.head != self.checkout.head {
            let range = format!("{}..{}", self.checkout.head, now.head);
            files.extend(area.machine.repo.files_touched(&[&range, "--not", "--branches=planwave/run"])?);
        }
        // The runner itself writes there, and ticks an uncommitted task list, of which the worktree has a copy.
        files.retain(|path| !path.starts_with(PLANNING) && !area.supply.covers(path));
        files.sort();
        files.dedup();
        let named = text::short_list(files.iter().map(|file| file.display()), FILES_NAMED);
        Ok((!files.is_empty()).then(|| {
            format!(
                "{named} changed in the main checkout while the agent ran; if that was not you, \
                 the agent left its worktree. It does not count as the task's work, and was left alone"
            )
        }))
    }

    /// In the checkout itself, a file that was already dirty is never committed, whoever writes to it.
    fn shared_files(&self, now: &Snapshot, foreign: &[PathBuf]) -> Option<String> {
        let is_foreign = |path: &&Path| foreign.iter().any(|file| file == path) && !path.starts_with(PLANNING);
        let named =
            text::list(now.written_since(&self.checkout).filter(is_foreign).take(FILES_NAMED).map(Path::display));
        (!named.is_empty())
            .then(|| format!("your uncommitted {named} changed while the agent ran, and stays uncommitted"))
    }
}
