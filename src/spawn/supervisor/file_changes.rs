//! Seeing from its folder that an agent is at work.

use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

/// Bounds the search in a huge tree.
const FILES_SEARCHED: usize = 100_000;

/// The age of something in `folder` that changed within `period`.
pub(super) fn recent_change(folder: &Path, period: Duration) -> Option<Duration> {
    entries(folder).filter_map(|entry| entry.modified().ok()?.elapsed().ok()).find(|&age| age < period)
}

/// Whether a file was written after `time`. Folders do not count, since harnesses make and remove some of their own.
pub(super) fn written_since(folder: &Path, time: SystemTime) -> bool {
    // A date in the future is nobody's work.
    let now = SystemTime::now();
    entries(folder)
        .any(|entry| entry.is_file() && entry.modified().is_ok_and(|modified| time < modified && modified <= now))
}

fn entries(folder: &Path) -> impl Iterator<Item = Metadata> {
    let entries = WalkDir::new(folder).into_iter().filter_entry(|entry| entry.file_name() != ".git").flatten();
    entries.take(FILES_SEARCHED).filter_map(|entry| entry.metadata().ok())
}
