//! Tracked files whose edits git was told to overlook, by `--skip-worktree` or `--assume-unchanged`.

use std::fs;
use std::path::{Path, PathBuf};

use super::paths::git_dir_of;
use super::{Tree, WorkspaceError};
use crate::process::path_from_bytes;

const HEADER: usize = 12;
/// Where an entry's flags are, after its file's times and sizes and a SHA-1.
const FLAGS: usize = 60;

/// Makes git look at every file of the worktree at `slot` again, and says whether it had overlooked any.
pub(super) fn reveal(tree: &Tree, slot: &Path) -> Result<bool, WorkspaceError> {
    let index = git_dir_of(slot).and_then(|git_dir| fs::read(git_dir.join("index")).ok());
    if index.is_none_or(|index| is_plain(&index)) {
        return Ok(false);
    }
    let git = tree.git().at(slot).without_hooks();
    // A damaged index lists nothing, and is made anew by whoever needs it.
    let listing = git.attempt(&["ls-files", "-v", "-z"])?.stdout;
    let entries = listing.split(|&byte| byte == 0).filter_map(|entry| entry.split_at_checked(2));
    let hidden = entries.filter(|(tag, _)| tag[0] == b'S' || tag[0].is_ascii_lowercase());
    let files: Vec<PathBuf> = hidden.map(|(_, path)| path_from_bytes(path).to_owned()).collect();
    for flag in ["--no-skip-worktree", "--no-assume-unchanged"] {
        git.on_paths(&["update-index", flag], &files)?;
    }
    Ok(!files.is_empty())
}

/// Whether the index surely marks no file, which spares a git call. Only later versions than 2 can skip one.
fn is_plain(index: &[u8]) -> bool {
    let Some(&[b'D', b'I', b'R', b'C', 0, 0, 0, 2, a, b, c, d]) = index.get(..HEADER) else { return false };
    let next = |at: usize, _| {
        let &[high, low] = index.get(at + FLAGS..at + FLAGS + 2)? else { return None };
        // The rest of the flags is the name's length, and one to eight zeros fill the entry.
        let end = FLAGS + 2 + usize::from(u16::from_be_bytes([high, low]));
        (high < 0x10 && index.get(at + end) == Some(&0)).then_some(at + (end + 8) / 8 * 8)
    };
    (0..u32::from_be_bytes([a, b, c, d])).try_fold(HEADER, next).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::Git;

    #[test]
    fn an_ordinary_index_needs_no_git_call() {
        let folder = tempfile::tempdir().unwrap();
        let git = Git::new(folder.path());
        (1..=9).for_each(|length| fs::write(folder.path().join("x".repeat(length)), "").unwrap());
        git.run(&["init", "-q", "--object-format=sha1"]).unwrap();
        git.run(&["add", "-f", "."]).unwrap();
        for (change, expected) in [
            (&["--index-version", "2"][..], true),
            (&["--assume-unchanged", "xxxxxxxxx"], false),
            (&["--no-assume-unchanged", "xxxxxxxxx"], true),
            (&["--skip-worktree", "x"], false),
        ] {
            git.run(&[&["update-index"], change].concat()).unwrap();
            assert_eq!(is_plain(&fs::read(folder.path().join(".git/index")).unwrap()), expected, "{change:?}");
        }
    }
}
