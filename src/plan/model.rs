//! A plan, as far as it could be read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{
    Check, Checkbox, FilePattern, Format, MendedLooks, MustHaves, PlanId, PlanListing, Service, Task, usual_summary,
};
use crate::diagnostic::Located;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub id: PlanId,
    #[serde(default)]
    pub format: Format,
    /// From the project root. The plans of a task list share it.
    pub path: PathBuf,
    /// One short line, for commit subjects.
    pub title: String,
    pub objective: String,
    /// SHA-256 of `text`, so the same however the file was saved. Ticks are left out.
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
    #[serde(default)]
    pub mended_looks: MendedLooks,
    pub superseded: bool,
    pub requirements: Vec<String>,
    pub write_scope: Vec<FilePattern>,
    pub must_haves: MustHaves,
    /// The paths after `@`, as written, GSD's own workflow files included.
    pub references: Vec<String>,
    pub text: String,
    /// Empty only if the file was refused.
    pub tasks: Vec<Task>,
    #[serde(default)]
    pub listed: PlanListing,
    /// The checks of the plan as a whole. A plan without `<task>` elements has them in its one task instead.
    #[serde(default)]
    pub verification: Vec<Check>,
}

impl Plan {
    /// A plan of which nothing is known yet but its name and its text.
    pub(crate) fn unread(path: &Path, text: &str) -> Self {
        let id = PlanId::of(path);
        Self {
            title: format!("Plan {id}"),
            id,
            format: Format::Gsd,
            listed: PlanListing::default(),
            path: path.to_owned(),
            objective: String::new(),
            digest: format!("{:x}", Sha256::digest(text.trim())),
            wave: None,
            depends_on: Vec::new(),
            files_modified: Vec::new(),
            files_deleted: Vec::new(),
            agent_hint: None,
            user_setup: Vec::new(),
            other_summary: None,
            autonomous: true,
            gap_closure: false,
            mended_looks: MendedLooks::None,
            superseded: false,
            requirements: Vec::new(),
            write_scope: Vec::new(),
            must_haves: MustHaves::default(),
            references: Vec::new(),
            text: text.to_owned(),
            tasks: Vec::new(),
            verification: Vec::new(),
        }
    }

    /// The file that says whether it is done, which only the runner may write.
    pub(crate) fn progress_path(&self) -> PathBuf {
        if self.format.is_list() { self.path.clone() } else { self.summary_path() }
    }

    pub(crate) fn boxes(&self) -> impl Iterator<Item = &Checkbox> {
        self.tasks.iter().flat_map(|task| &task.listed.boxes).chain(&self.listed.outside)
    }

    /// The boxes that its landing ticks.
    pub(crate) fn boxes_to_tick(&self) -> impl Iterator<Item = &Checkbox> {
        let boxes = self.tasks.iter().flat_map(|task| task.listed.boxes.iter().map(move |each| (task, each)));
        boxes.filter(|(task, each)| each.awaits_tick() && (task.needs_agent() || !each.is_due())).map(|(_, each)| each)
    }

    /// Whether an open task of a list names this very file, and so may well be about to edit it.
    pub(crate) fn hints_at(&self, path: &Path) -> bool {
        let mut hints = self.tasks.iter().filter(|task| task.needs_agent()).flat_map(|task| &task.listed.hints);
        path != self.path
            && !self.listed.companions.iter().any(|own| own == path)
            && hints.any(|hint| hint.literal() == Some(path))
    }

    /// Whether its files are a complete list, against which changes can be held.
    pub(crate) fn declares_files(&self) -> bool {
        !self.format.is_list() || self.tasks.iter().all(|task| !task.files.is_empty())
    }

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
