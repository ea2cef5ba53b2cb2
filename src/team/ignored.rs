//! Sorts what a session wrote in places that git ignores. It is in no diff, and would go with the worktree.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use walkdir::WalkDir;

use crate::area::{WorkArea, written_at};
use crate::plan::FilePattern;
use crate::workspace::{ByProduct, WorkspaceError};

#[derive(Debug, Default)]
pub(super) struct Ignored {
    /// Files that the write scope asks for.
    pub named: BTreeSet<PathBuf>,
    /// Files that may be work, or may be a build's output.
    pub others: BTreeSet<PathBuf>,
    /// Folders that are not worth keeping.
    pub caches: BTreeSet<PathBuf>,
}

impl Ignored {
    pub(super) fn written_since(
        area: &WorkArea,
        scope: &[FilePattern],
        since: Timestamp,
    ) -> Result<Self, WorkspaceError> {
        let (dir, mut found) = (area.tree.dir(), Self::default());
        for top in area.tree.ignored(None)? {
            let top = top.components().as_path();
            for entry in WalkDir::new(dir.join(top)).follow_root_links(false).into_iter().flatten() {
                let Ok(file) = entry.path().strip_prefix(dir) else { continue };
                if written_at(entry.path()) < Some(since) || area.supply.covers(file) {
                    continue;
                }
                let cache = ByProduct::known(dir, file);
                if scope.iter().any(|pattern| names(pattern, file, cache.unwrap_or(top))) {
                    found.named.insert(file.to_owned());
                } else if let Some(cache) = cache {
                    found.caches.extend((!area.is_provisioned(cache)).then(|| cache.to_path_buf()));
                } else if !is_our_copy(area, file) {
                    found.others.insert(file.to_owned());
                }
            }
        }
        // git lists a folder that holds only ignored files both whole and file by file.
        found.others.retain(|file| !found.named.contains(file));
        Ok(found)
    }
}

/// A file such as `.env` may have been copied in too shortly before the start to tell by its age.
fn is_our_copy(area: &WorkArea, file: &Path) -> bool {
    let read = |root: &Path| fs::read(root.join(file)).ok();
    area.is_provisioned(file) && read(area.tree.dir()) == read(area.machine.repo.root())
}

/// A pattern must spell out the `ignored` folder: `app/**` does not ask for `app/dist/`, and `app/dist/**` does.
/// A file that is ignored by itself is also named by a pattern such as `*.log`.
fn names(pattern: &FilePattern, file: &Path, ignored: &Path) -> bool {
    let written = Path::new(pattern.as_str());
    let by_file_name = || {
        let last = written.file_name().unwrap_or_default().to_string_lossy();
        last.contains(|c| c != '*')
            && file.file_name().is_some_and(|name| FilePattern::new(&last).matches(name.as_ref()))
    };
    pattern.matches(file) && (written.starts_with(ignored) || (file == ignored && by_file_name()))
}
