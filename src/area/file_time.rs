//! Telling when a file was written.

use std::fs;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;

/// The clock that stamps files lags by a few milliseconds.
pub(super) const STAMP_LAG: Duration = Duration::from_millis(10);

/// When a file was last written, at the latest.
pub(crate) fn written_at(file: &Path) -> Option<Timestamp> {
    let stamped = file.symlink_metadata().ok().filter(fs::Metadata::is_file)?.modified().ok()?;
    (stamped + STAMP_LAG).try_into().ok()
}

/// When a missing file went, at the latest, which only the nearest folder that is left can tell.
pub(super) fn removed_at(file: &Path) -> Option<Timestamp> {
    let stamped = file.ancestors().find_map(|folder| folder.metadata().ok())?.modified().ok()?;
    (stamped + STAMP_LAG).try_into().ok()
}
