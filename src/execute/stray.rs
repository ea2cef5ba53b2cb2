//! Noticing that an agent may have worked in the user's checkout instead of its worktree.

use std::path::{Path, PathBuf};

use super::desk::Desk;
use crate::error::Error;
use crate::project::PLANNING;
use crate::text;
use crate::workspace::Snapshot;

const FILES_NAMED: usize = 10;

impl Desk<'_> {
    /// Names what changed in the checkout since the last look. The user's own edits look the same,
    /// so nothing is counted and nothing is undone.
    pub(super) fn report_strays(&mut self) -> Result<Option<String>, Error> {
        if self.bench.tree.is_checkout() {
            return Ok(None);
        }
        let repo = &self.bench.station.repo;
        let now = Snapshot::take(repo)?;
        let mut files: Vec<PathBuf> = now.written_since(&self.checkout).map(Path::to_owned).collect();
        if now.head != self.checkout.head {
            let range = format!("{}..{}", self.checkout.head, now.head);
            files.extend(repo.files_touched(&[&range, "--not", "--branches=planwave/run"])?);
        }
        // The runner itself writes there.
        files.retain(|path| !path.starts_with(PLANNING));
        self.checkout = now;
        if files.is_empty() {
            return Ok(None);
        }
        let more =
            if files.len() > FILES_NAMED { format!(" and {} more", files.len() - FILES_NAMED) } else { String::new() };
        let named = text::list(files.iter().take(FILES_NAMED).map(|file| file.display()));
        let text = format!(
            "{named}{more} changed in the main checkout while the agent ran; if that was not you, \
             the agent left its worktree. It does not count as the task's work, and was left alone"
        );
        self.warn(text.clone()).map(|()| Some(text))
    }
}
