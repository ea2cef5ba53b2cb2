//! Taking pieces of work out of a worktree's files, without committing.

use std::path::{Path, PathBuf};

use super::commits::Piece;
use super::error::UndoError;
use crate::error::Error;
use crate::event::Commit;
use crate::process::path_from_bytes;
use crate::workspace::{Repo, Tree};

/// Files for which `is_spared` holds stay as they are at `tip`, and cannot conflict.
pub(super) fn revert(
    repo: &Repo,
    tree: &Tree,
    tip: &Commit,
    pieces: &[Piece],
    is_spared: &dyn Fn(&Path) -> bool,
) -> Result<(), Error> {
    let git = tree.git().without_hooks();
    let differing = |filter: &[&str]| {
        let listing = git.bytes(&[&["diff", "-z", "--name-only", "--no-renames", "--no-relative"], filter].concat())?;
        let paths = listing.split(|&byte| byte == 0).filter(|path| !path.is_empty());
        Ok::<Vec<PathBuf>, Error>(paths.map(|path| repo.project_path(path_from_bytes(path))).collect())
    };
    for Piece { plan, before, after } in pieces {
        // As one commit, work that was merged or mended on its way is reverted whole.
        let files = format!("{after}^{{tree}}");
        let whole = git.run(&["commit-tree", "--no-gpg-sign", "-p", before.as_str(), "-m", plan.as_str(), &files])?;
        let reverted = git.run(&["-c", "rerere.enabled=false", "revert", "--no-commit", &whole]);
        git.run(&["revert", "--quit"])?;
        let mut conflicts = differing(&["--diff-filter=U"])?;
        if conflicts.is_empty() {
            reverted?;
        }
        conflicts.retain(|path| !is_spared(path));
        conflicts.dedup();
        if !conflicts.is_empty() {
            return Err(UndoError::Conflict { plan: plan.clone(), files: conflicts }.into());
        }
        let spared: Vec<_> = differing(&["--cached"])?.into_iter().filter(|path| is_spared(path)).collect();
        git.on_paths(&["reset", "-q", tip.as_str()], &spared)?;
        tree.restore(tip, &spared)?;
    }
    Ok(())
}
