//! One step of a plan: work for an agent, or a stop for a person.

use std::ops::RangeInclusive;
use std::path::Path;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Check, Checkbox, FilePattern, TaskListing};
use crate::diagnostic::Located;
use crate::diagnostic::Location;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Task {
    /// Its place in the plan, counted from 1, checkpoints included.
    pub number: u32,
    /// The `type` attribute as written; `auto` if there is none.
    pub type_name: String,
    pub kind: TaskKind,
    /// One line, with its `Task 1:` prefix if it has one. Never empty.
    pub name: String,
    /// The opening tag.
    pub location: Location,
    pub lines: RangeInclusive<usize>,
    /// The whole element, as written. In a task list, its lines with every box open.
    pub text: String,
    /// As written. An empty value, `null` and `none` are no specialist, and a checkpoint has none.
    pub specialist: Option<Located<String>>,
    pub files: Vec<FilePattern>,
    pub read_first: Vec<String>,
    pub tdd: bool,
    pub precondition: Option<String>,
    /// What only a person can confirm.
    pub human_checks: Vec<String>,
    pub checks: Vec<Check>,
    #[serde(default)]
    pub listed: TaskListing,
}

impl Task {
    /// Work for an agent, of which nothing more is known yet.
    pub(crate) fn plain(
        number: u32,
        name: String,
        location: Location,
        lines: RangeInclusive<usize>,
        text: String,
    ) -> Self {
        Self {
            number,
            type_name: "auto".to_owned(),
            kind: TaskKind::Work,
            name,
            location,
            lines,
            text,
            specialist: None,
            files: Vec::new(),
            read_first: Vec::new(),
            tdd: false,
            precondition: None,
            human_checks: Vec::new(),
            checks: Vec::new(),
            listed: TaskListing::default(),
        }
    }

    /// False if its boxes are all ticked, or for no agent.
    pub(crate) fn needs_agent(&self) -> bool {
        let TaskListing { boxes, done, .. } = &self.listed;
        !done && (boxes.is_empty() || boxes.iter().any(Checkbox::is_due))
    }

    /// What its agent is asked for, and so what its work is held against.
    pub(crate) fn request(&self) -> &str {
        if self.listed.to_do.is_empty() { &self.text } else { &self.listed.to_do }
    }

    /// What it asks for, without its files and checks.
    pub(crate) fn action(&self) -> &str {
        let inside = self.text.split_once("<action>").and_then(|(_, rest)| rest.split_once("</action>"));
        inside.map_or(self.request(), |(action, _)| action).trim()
    }

    /// Whether its request has the file's name, or one such as `README` without the extension.
    pub(crate) fn names_file(&self, path: &Path) -> bool {
        let [name, stem] = [path.file_name(), path.file_stem()].map(|part| part.unwrap_or_default().to_string_lossy());
        self.request().to_lowercase().contains(&name.to_lowercase())
            || (!stem.contains(char::is_lowercase) && self.request().contains(&*stem))
    }

    /// The boxes that its agent is to do.
    pub(crate) fn due_boxes(&self) -> impl Iterator<Item = &Checkbox> {
        self.listed.boxes.iter().filter(|each| each.is_due() && !self.listed.done)
    }

    /// Whether an attempt that changes nothing has fallen short.
    pub(crate) fn expects_changes(&self) -> bool {
        self.listed.must_edit || !self.files.is_empty()
    }

    pub(crate) fn checkpoint(&self) -> Option<&Checkpoint> {
        match &self.kind {
            TaskKind::Work => None,
            TaskKind::Checkpoint(checkpoint) => Some(checkpoint),
        }
    }
}

/// A task's name without `Task 1:`, `Task B:` or `Task 2 (GREEN):`. In `Task queue: add retries` that is no label.
pub(crate) fn without_label(name: &str) -> &str {
    let is_label = |label: &str| {
        let lowercase = label.to_lowercase();
        lowercase.strip_prefix("task").is_some_and(|rest| {
            let mark = rest.split_whitespace().next().unwrap_or_default().trim_start_matches('#');
            mark.starts_with(|c: char| c.is_ascii_digit())
                || (mark.len() <= 1 && !rest.starts_with(char::is_alphabetic))
        })
    };
    let labelled = name.split_once(':').filter(|(label, rest)| is_label(label) && !rest.trim().is_empty());
    labelled.map_or(name, |(_, rest)| rest).trim()
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum TaskKind {
    Work,
    Checkpoint(Checkpoint),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub(crate) struct Checkpoint {
    pub kind: CheckpointKind,
    /// `gate="blocking-human"`: no automatic answer may pass it.
    pub blocking_human: bool,
    /// What the person is asked, without markup.
    pub question: String,
    pub options: Vec<Choice>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum CheckpointKind {
    HumanVerify,
    Decision,
    HumanAction,
}

/// One option of a decision.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub(crate) struct Choice {
    pub id: String,
    pub name: String,
}
