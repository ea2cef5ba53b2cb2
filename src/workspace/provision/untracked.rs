//! Asks git for files that it does not track.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use walkdir::WalkDir;

use super::ProvisionError;
use crate::text;

/// A folder with no more files than this is listed file by file, so that a task can still add to it.
const SMALL_FOLDER: usize = 50;

/// Those that fit the patterns of a file in gitignore syntax.
pub(super) fn matching(root: &Path, patterns: &str) -> Result<Vec<PathBuf>, ProvisionError> {
    let patterns = patterns.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    // Git matches nothing with `./.env`, which can only be meant as `/.env`.
    let flags = patterns.map(|pattern| {
        format!("--exclude={}", pattern.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(pattern))
    });
    let flags: Vec<_> = flags.collect();
    if flags.is_empty() {
        return Ok(Vec::new());
    }
    list(root, flags.iter().map(OsStr::new).chain([OsStr::new("--ignored")]))
}

/// Those among `paths` that git ignores.
pub(super) fn ignored(root: &Path, paths: &[PathBuf]) -> Result<Vec<PathBuf>, ProvisionError> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let flags = ["--ignored", "--exclude-standard", "--"].map(OsStr::new);
    let mut found = list(root, flags.into_iter().chain(paths.iter().map(|path| path.as_os_str())))?;
    found.retain(|path| paths.contains(path));
    Ok(found)
}

/// Those that `git add` would take.
pub(super) fn not_ignored(root: &Path) -> Result<Vec<PathBuf>, ProvisionError> {
    list(root, [OsStr::new("--exclude-standard")])
}

fn list<'a>(root: &Path, args: impl IntoIterator<Item = &'a OsStr>) -> Result<Vec<PathBuf>, ProvisionError> {
    let mut git = Command::new("git");
    git.args(["--literal-pathspecs", "ls-files", "-z", "--others", "--directory"]).args(args);
    git.current_dir(root)
        .stdin(Stdio::null())
        .env_remove("GIT_DIR")
        .env_remove("GIT_INDEX_FILE")
        .env_remove("GIT_WORK_TREE");
    let output = git.output().map_err(|error| ProvisionError::Listing(format!("could not start `git`: {error}")))?;
    if !output.status.success() {
        return Err(ProvisionError::Listing(text::one_line(&text::decode(&output.stderr), 300)));
    }
    let entries = output.stdout.split(|&byte| byte == 0).filter(|entry| !entry.is_empty());
    let mut paths: Vec<_> =
        entries.flat_map(|entry| files_or_folder(root, Path::new(OsStr::from_bytes(entry)))).collect();
    paths.sort();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));
    Ok(paths)
}

fn files_or_folder(root: &Path, path: &Path) -> Vec<PathBuf> {
    let path = path.components().as_path();
    let entries = WalkDir::new(root.join(path)).follow_root_links(false).into_iter().flatten();
    let files = entries.filter(|entry| !entry.file_type().is_dir()).take(SMALL_FOLDER + 1);
    let files: Vec<_> = files.filter_map(|file| Some(file.path().strip_prefix(root).ok()?.to_owned())).collect();
    if files.len() > SMALL_FOLDER { vec![path.to_owned()] } else { files }
}
