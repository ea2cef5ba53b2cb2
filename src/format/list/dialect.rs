//! What sets one kind of task list apart from the others.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::document::Document;
use super::outline::Group;
use crate::diagnostic::Diagnostic;
use crate::plan::{Check, Format};

/// The name that tools give a feature's list, in a folder that is named after the feature.
pub(crate) const TASKS_FILE: &str = "tasks.md";

/// A plan's id is in each commit's subject.
const NAME_LENGTH: usize = 28;
const MOST_IN_FOLDER: usize = 30;

pub(crate) trait Dialect: Sync {
    fn format(&self) -> Format;

    /// Whether a list at this place is of this kind, whatever it holds.
    fn owns(&self, _place: Place) -> bool {
        false
    }

    /// Whether the text is of this kind, wherever it lies.
    fn recognises(&self, document: &Document) -> bool;

    fn groups<'a>(&self, document: &Document<'a>) -> Vec<Group<'a>>;

    /// The files that its own tool has an agent read first, from the root.
    fn companions(&self, _place: Place, _document: &Document) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The checks that apply after every task.
    fn shared_checks(&self, _document: &Document) -> Vec<Check> {
        Vec::new()
    }

    /// The labels of tasks that its tool has recorded as done in some other file.
    fn finished_elsewhere(&self, _place: Place) -> Vec<String> {
        Vec::new()
    }

    /// What would make its own tool hesitate to start.
    fn warnings(&self, _place: Place) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// What its tool writes in a box.
    fn tick(&self) -> u8 {
        b'x'
    }
}

/// Where a list lies.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub root: &'a Path,
    /// From the root.
    pub path: &'a Path,
}

impl Place<'_> {
    /// The feature's name or the file's, without a date, in a form that suits branches and commit subjects.
    pub(crate) fn name(self) -> String {
        let feature = self.path.parent().filter(|_| self.path.ends_with(TASKS_FILE)).and_then(Path::file_name);
        let name = feature.or(self.path.file_stem()).unwrap_or_default().to_string_lossy().to_lowercase();
        let words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let is_number = |word: &str, digits| word.len() == digits && word.parse::<u32>().is_ok();
        let undated = match &words[..] {
            [date, rest @ ..] if is_number(date, 8) && !rest.is_empty() => rest,
            [year, month, day, rest @ ..]
                if is_number(year, 4) && is_number(month, 2) && is_number(day, 2) && !rest.is_empty() =>
            {
                rest
            }
            all => all,
        };
        let name = undated.join("-");
        let short = &name[..name.floor_char_boundary(NAME_LENGTH + 1)];
        let short = short.rsplit_once('-').filter(|_| name.len() > NAME_LENGTH).map_or(short, |(words, _)| words);
        // A bare number would pass for one of GSD's phases.
        let is_wordy = short.contains('-') || !short.starts_with(|c: char| c.is_ascii_digit());
        if is_wordy && !short.is_empty() { short.to_owned() } else { format!("list{short}") }
    }

    /// Whether it is a `tasks.md` in a feature's folder, at most `depth` folders below `home`.
    pub(super) fn is_feature_in(self, home: &str, depth: usize) -> bool {
        // The project's root may be the feature's folder itself, where nothing marks another.
        let whole = self.root.join(self.path);
        whole.ends_with(TASKS_FILE) && whole.ancestors().skip(2).take(depth).any(|folder| folder.ends_with(home))
    }

    /// The files that exist among `names`, which are beside the list. A folder stands for what it holds.
    pub(super) fn beside(self, names: &[&str]) -> Vec<PathBuf> {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        names.iter().flat_map(|name| self.files_at(&folder.join(name))).collect()
    }

    /// The same for a name in the nearest folder above the list that has it.
    pub(super) fn above(self, name: &str) -> Vec<PathBuf> {
        let mut found = self.path.ancestors().skip(1).map(|folder| self.files_at(&folder.join(name)));
        found.find(|files| !files.is_empty()).unwrap_or_default()
    }

    fn files_at(self, path: &Path) -> Vec<PathBuf> {
        let entries = WalkDir::new(self.root.join(path)).sort_by_file_name().into_iter().flatten();
        let files =
            entries.filter(|entry| entry.path().is_file() && !entry.file_name().as_encoded_bytes().starts_with(b"."));
        files
            .filter_map(|file| Some(file.path().strip_prefix(self.root).ok()?.to_owned()))
            .take(MOST_IN_FOLDER)
            .collect()
    }
}
