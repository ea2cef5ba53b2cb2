//! What a plan's SUMMARY.md says about it.

use std::path::Path;

use super::{Fields, Project};
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SummaryStatus {
    /// Any summary that does not say otherwise; most have no status at all.
    Complete,
    Halted,
    Superseded,
}

impl Project {
    /// `None` if there is no summary at this path from the root.
    pub(crate) fn summary_status(&self, summary: &Path) -> Option<SummaryStatus> {
        let text = text::read(&self.root.join(summary)).ok()?;
        Some(match Fields::split(&text).0.text("status").map(|status| status.to_lowercase()).as_deref() {
            Some("halted") => SummaryStatus::Halted,
            Some("superseded") => SummaryStatus::Superseded,
            _ => SummaryStatus::Complete,
        })
    }
}
