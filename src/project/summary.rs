//! What a plan's SUMMARY.md says about it.

use std::path::Path;

use super::Project;
use crate::plan::frontmatter;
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
        Some(match top_level_value(&text, "status").map(|status| status.to_lowercase()).as_deref() {
            Some("halted") => SummaryStatus::Halted,
            Some("superseded") => SummaryStatus::Superseded,
            _ => SummaryStatus::Complete,
        })
    }
}

/// One line of frontmatter, read alone because the rest is often not valid YAML.
pub(super) fn top_level_value(text: &str, key: &str) -> Option<String> {
    let matter = frontmatter::split(text).0?;
    let value = matter.lines().find_map(|line| line.strip_prefix(key)?.trim_start().strip_prefix(':'))?;
    serde_yaml::from_str(value).ok()
}
