//! Finds the files that a plan names in the folder where its agent works.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use crate::text;

/// A larger file is named, but not searched for lines to quote.
const LARGEST_TEXT: u64 = 1 << 20;

/// Where GSD installs its workflows. They tell an agent to run the whole plan and keep the books itself.
const GSD_INSTALLS: &[&str] = &["get-shit-done", "gsd-core"];

/// The folder in which an agent works.
pub(crate) struct Workplace<'a> {
    pub dir: &'a Path,
    /// Rewrites the absolute paths in a plan's text so that they lead into `dir`.
    pub localise: &'a dyn Fn(&str) -> String,
}

impl Workplace<'_> {
    /// A path as a plan wrote it, from the working folder; `None` if it leads elsewhere.
    pub(in crate::prompt) fn relative(&self, written: &str) -> Option<PathBuf> {
        let path = PathBuf::from(if written.starts_with('/') { (self.localise)(written) } else { written.into() });
        let parts = path.strip_prefix(self.dir).unwrap_or(&path).components();
        let inside = |part| matches!(part, Component::Normal(_)).then_some(part);
        let path: PathBuf = parts.filter(|part| *part != Component::CurDir).map(inside).collect::<Option<_>>()?;
        (!path.as_os_str().is_empty()).then_some(path)
    }

    /// Plans often name a neighbour, such as `07-CONTEXT.md`, without its folder.
    pub(super) fn find(&self, written: &str, folder: &Path) -> Option<PathBuf> {
        let path = self.relative(without_lines(written))?;
        let neighbour = folder.join(&path);
        [path, neighbour].into_iter().find(|path| self.dir.join(path).exists())
    }

    /// `None` for a folder, or for what is not there.
    pub(super) fn size(&self, path: &Path) -> Option<u64> {
        self.dir.join(path).metadata().ok().filter(|file| file.is_file()).map(|file| file.len())
    }

    pub(super) fn text(&self, path: &Path) -> Option<String> {
        self.size(path).filter(|&size| size <= LARGEST_TEXT).and_then(|_| text::read(&self.dir.join(path)).ok())
    }

    /// The files of a folder, in order, without its plans, of which there may be thousands.
    pub(super) fn files_in(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.dir.join(folder)).into_iter().flatten().flatten();
        let is_other = |name: &OsString| !name.as_encoded_bytes().ends_with(b"-PLAN.md");
        let mut files: Vec<_> =
            entries.map(|entry| entry.file_name()).filter(is_other).map(|name| folder.join(name)).collect();
        files.sort_unstable_by(|a: &PathBuf, b| a.as_os_str().cmp(b.as_os_str()));
        files
    }
}

pub(super) fn is_gsd_workflow(path: &str) -> bool {
    let parts: Vec<_> = path.split(['/', '\\']).collect();
    let is_tool_folder = |part: &str| part.starts_with('.') && part.len() > 2;
    let inside_tool = parts.iter().skip_while(|part| !is_tool_folder(part)).take(3);
    inside_tool.into_iter().any(|part| GSD_INSTALLS.contains(part))
}

/// `src/a.rs:10-20` and `notes.md#usage` name whole files.
pub(super) fn without_lines(written: &str) -> &str {
    written.trim_start_matches('@').split([':', '#']).next().unwrap_or(written)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gsd_installs_are_told_from_a_project_of_that_name() {
        for path in [
            "/Users/me/.claude/get-shit-done/workflows/execute-plan.md",
            "C:\\Users\\me\\.claude/get-shit-done/templates/summary.md",
            "./.claude/gsd-core/workflows/execute-plan.md",
            "~/.config/opencode/get-shit-done/workflows/execute-plan.md",
        ] {
            assert!(is_gsd_workflow(path), "{path}");
        }
        assert!(!is_gsd_workflow("/home/me/get-shit-done/src/main.js"));
    }
}
