//! A plan, as far as it could be read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Check, FilePattern, MustHaves, PlanId, Service, Task, usual_summary};
use crate::diagnostic::Located;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub id: PlanId,
    /// From the project root.
    pub path: PathBuf,
    /// One short line, for commit subjects.
    pub title: String,
    pub objective: String,
    /// SHA-256 of `text`, so the same however the file was saved.
    pub digest: String,
    /// As declared.
    pub wave: Option<Located<u32>>,
    /// As written, unresolved.
    pub depends_on: Vec<Located<String>>,
    pub files_modified: Vec<FilePattern>,
    #[serde(default)]
    pub files_deleted: Vec<FilePattern>,
    /// The agent for every task that names no specialist.
    #[serde(default)]
    pub agent_hint: Option<Located<String>>,
    #[serde(default)]
    pub user_setup: Vec<Service>,
    /// Its summary, where one exists under another name than the usual.
    #[serde(default)]
    pub other_summary: Option<PathBuf>,
    /// As declared; a plan with a checkpoint stops there whatever this says.
    pub autonomous: bool,
    pub gap_closure: bool,
    pub superseded: bool,
    pub requirements: Vec<String>,
    pub write_scope: Vec<FilePattern>,
    pub must_haves: MustHaves,
    /// The paths after `@`, as written, GSD's own workflow files included.
    pub references: Vec<String>,
    pub text: String,
    /// Empty only if the file was refused.
    pub tasks: Vec<Task>,
    /// The checks of the plan as a whole. A plan without `<task>` elements has them in its one task instead.
    #[serde(default)]
    pub verification: Vec<Check>,
}

impl Plan {
    /// Where GSD expects this plan's summary, from the project root.
    pub(crate) fn summary_path(&self) -> PathBuf {
        self.other_summary.clone().unwrap_or_else(|| usual_summary(&self.path))
    }

    /// `files_modified`, `files_deleted` and the files of every task, each once.
    pub(crate) fn files(&self) -> Vec<&FilePattern> {
        let mut seen = HashSet::new();
        let of_tasks = self.tasks.iter().flat_map(|task| &task.files);
        let declared = self.files_modified.iter().chain(&self.files_deleted);
        declared.chain(of_tasks).filter(|file| seen.insert(file.as_str())).collect()
    }

    /// Whether the plan names a file: by pattern, by path, by base name or by a folder that holds it.
    pub(crate) fn mentions(&self, path: &Path) -> bool {
        let named = |name: &str| self.followers_of(name).any(ends_word);
        // A folder counts only where it is the whole path, or `src/a.rs` would mention all of `src`.
        // One plain word such as `docs` needs its slash to be told from prose.
        let folder_named = |folder: &str| {
            self.followers_of(folder).any(|rest| match rest.strip_prefix('/') {
                Some(inside) => ends_word(inside.trim_start_matches(['*', '/'])),
                None => ends_word(rest) && (folder.contains('/') || rest.starts_with('`')),
            })
        };
        let mut folders = path.ancestors().skip(1).filter_map(Path::to_str).filter(|folder| !folder.is_empty());
        self.files().iter().any(|file| file.matches(path))
            || path.file_name().is_some_and(|name| named(&name.to_string_lossy()))
            || folders.any(folder_named)
    }

    /// What follows each place where `name` starts a word or a part of a path.
    fn followers_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let starts_word = |&(index, _): &(usize, &str)| !self.text[..index].ends_with(|c| c == '.' || is_in_name(c));
        self.text.match_indices(name).filter(starts_word).map(|(index, _)| &self.text[index + name.len()..])
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-')
}

/// Whether a name is complete before `rest`; a full stop may end the sentence.
fn ends_word(rest: &str) -> bool {
    !rest.strip_prefix('.').unwrap_or(rest).starts_with(|c| is_in_name(c) || matches!(c, '/' | '[' | '{'))
}
