//! Asks git for files that it does not track.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::workspace::{Git, WorkspaceError, git};

const LIST: [&str; 4] = ["ls-files", "-z", "--others", "--directory"];

/// A folder with no more files than this is listed file by file, so that a task can still add to it.
const SMALL_FOLDER: usize = 50;

/// Those that fit the patterns of a file in gitignore syntax.
pub(super) fn matching(root: &Path, patterns: &str) -> Result<Vec<PathBuf>, WorkspaceError> {
    let patterns = patterns.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let flag = |pattern: &str| match pattern.strip_prefix("./") {
        // Git matches nothing with `./.env`, which can only be meant as `/.env`.
        Some(from_root) => format!("--exclude=/{from_root}"),
        None => format!("--exclude={pattern}"),
    };
    let flags: Vec<_> = patterns.map(flag).collect();
    if flags.is_empty() {
        return Ok(Vec::new());
    }
    list(root, flags.iter().map(String::as_str).chain(["--ignored"]))
}

/// Those that `git add` would take.
pub(super) fn not_ignored(root: &Path) -> Result<Vec<PathBuf>, WorkspaceError> {
    list(root, ["--exclude-standard"])
}

/// Those that git ignores, with a folder that is ignored whole as one path.
pub(super) fn ignored(root: &Path) -> Result<Vec<PathBuf>, WorkspaceError> {
    let output = Git::new(root).bytes(&[&LIST[..], &["--ignored", "--exclude-standard"]].concat())?;
    Ok(git::paths(&output).map(|path| path.components().collect()).collect())
}

/// Those that are, or lie in, any of `paths`.
pub(super) fn under(root: &Path, paths: &[PathBuf]) -> Result<Vec<PathBuf>, WorkspaceError> {
    let output = Git::new(root).on_paths(&["ls-files", "-z", "--others"], paths)?;
    // A path that ends in a slash is a repository of its own.
    let files = git::paths(&output).filter(|path| path.to_str().is_some_and(|path| !path.ends_with('/')));
    let files: Vec<_> = files.collect();
    let of_path = |path: &PathBuf| {
        let inside: Vec<_> =
            files.iter().filter(|file| file.starts_with(path)).map(|file| file.to_path_buf()).collect();
        let is_large = inside.len() > SMALL_FOLDER;
        let is_whole =
            || Git::new(root).on_paths(&["ls-files"], std::slice::from_ref(path)).is_ok_and(|t| t.is_empty());
        if is_large && is_whole() { vec![path.clone()] } else { inside }
    };
    Ok(paths.iter().flat_map(of_path).collect())
}

/// Those of `files` that git ignores, by their own name or their folder's.
pub(super) fn ignored_files(root: &Path, files: &[PathBuf]) -> Result<Vec<PathBuf>, WorkspaceError> {
    let output = Git::new(root).on_paths(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard"], files)?;
    Ok(files.iter().filter(|file| git::paths(&output).any(|listed| listed == *file)).cloned().collect())
}

/// Those among `paths`, or only those that git also ignores.
pub(super) fn among(root: &Path, paths: &[PathBuf], only_ignored: bool) -> Result<Vec<PathBuf>, WorkspaceError> {
    let flags: &[_] = if only_ignored { &["--ignored", "--exclude-standard"] } else { &[] };
    let output = Git::new(root).on_paths(&[&LIST, flags].concat(), paths)?;
    let is_listed = |path: &&PathBuf| git::paths(&output).any(|listed| path.starts_with(listed));
    Ok(paths.iter().filter(is_listed).cloned().collect())
}

fn list<'a>(root: &Path, flags: impl IntoIterator<Item = &'a str>) -> Result<Vec<PathBuf>, WorkspaceError> {
    let output = Git::new(root).bytes(&LIST.into_iter().chain(flags).collect::<Vec<_>>())?;
    let mut paths: Vec<_> = git::paths(&output).flat_map(|path| files_or_folder(root, path)).collect();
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
