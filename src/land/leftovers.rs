//! The files that a failed fast-forward leaves in the user's checkout. git would take them for the user's edits.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::error::At;
use crate::event::Commit;
use crate::process::path_from_bytes;
use crate::workspace::{Git, WorkspaceError};

/// The files that differ between two commits, as they stand in a checkout that is still at the first.
#[derive(Debug, Default)]
pub(super) struct Leftovers {
    /// They hold what the delivery brings, or its beginning, so removing them loses nothing.
    ours: Vec<PathBuf>,
    /// Those of them that git should have in the checkout.
    tracked: Vec<PathBuf>,
    /// Whether any file holds something else.
    pub has_others: bool,
}

impl Leftovers {
    /// A file that was cut short is ours only if it was written after `began`.
    pub(super) fn find(
        git: &Git,
        top: &Path,
        (from, to): (&Commit, &Commit),
        began: SystemTime,
    ) -> Result<Self, WorkspaceError> {
        let raw = ["-z", "--raw", "--no-abbrev", "--no-renames"];
        let difference = git.bytes(&[&["diff-tree", "-r"][..], &raw, &[from.as_str(), to.as_str()]].concat())?;
        // An earlier delivery may have brought an earlier version.
        let log = ["log", "--format=", "--no-show-signature", "--diff-merges=first-parent"];
        let history = git.bytes(&[&log[..], &raw, &[&format!("{from}..{to}"), "--"]].concat())?;
        let mut versions = BTreeMap::<_, HashSet<_>>::new();
        for change in changes(&history) {
            versions.entry(change.path).or_default().insert(change.new);
        }

        let mut found = Self::default();
        let is_file = |change: &Change| top.join(change.path).symlink_metadata().is_ok_and(|file| file.is_file());
        let present: Vec<_> = changes(&difference).filter(is_file).collect();
        let paths: Vec<_> = present.iter().map(|change| change.path.to_owned()).collect();
        let hashes = git.on_paths(&["hash-object"], &paths)?;
        for (change, hash) in present.iter().zip(String::from_utf8_lossy(&hashes).lines()) {
            if hash == change.old {
                continue;
            }
            let file = top.join(change.path);
            let is_new = file.metadata().and_then(|file| file.modified()).is_ok_and(|written| written >= began);
            let is_cut_short = || {
                let whole = git.bytes(&["cat-file", "blob", change.new]);
                is_new && fs::read(&file).is_ok_and(|part| whole.is_ok_and(|whole| whole.starts_with(&part)))
            };
            if versions.get(change.path).is_some_and(|known| known.contains(hash)) || is_cut_short() {
                found.ours.push(change.path.to_owned());
                found.tracked.extend(change.old.contains(|digit| digit != '0').then(|| change.path.to_owned()));
            } else {
                found.has_others = true;
            }
        }
        Ok(found)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.ours.is_empty()
    }

    pub(super) fn take_back(&self, git: &Git, top: &Path) -> Result<(), WorkspaceError> {
        for file in self.ours.iter().map(|path| top.join(path)) {
            fs::remove_file(&file).at("remove", &file)?;
        }
        // What stopped the delivery may stop this too, and a file that is missing is in nobody's way.
        let _ = git.without_hooks().on_paths(&["checkout-index", "-q", "--index"], &self.tracked);
        Ok(())
    }
}

/// One path's object ids before and after.
struct Change<'a> {
    path: &'a Path,
    old: &'a str,
    new: &'a str,
}

/// Reads git's `--raw -z` listing.
fn changes(listing: &[u8]) -> impl Iterator<Item = Change<'_>> {
    let mut fields = listing.split(|&byte| byte == 0).filter(|field| !field.is_empty());
    std::iter::from_fn(move || {
        let mut ids = str::from_utf8(fields.next()?).ok()?.split(' ').skip(2);
        Some(Change { old: ids.next()?, new: ids.next()?, path: path_from_bytes(fields.next()?) })
    })
}
