//! What a plan has besides when it comes from a task list: its format, and its boxes.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::FilePattern;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Format {
    #[default]
    Gsd,
    SpecKit,
    Kiro,
    #[serde(rename = "openspec")]
    #[strum(to_string = "openspec")]
    OpenSpec,
    Superpowers,
    Ralphex,
    Checklist,
}

impl Format {
    /// Whether one file holds several plans, and their progress too.
    pub(crate) fn is_list(self) -> bool {
        self != Self::Gsd
    }
}

/// Empty for a plan that is a file of its own.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct PlanListing {
    /// How many lines introduce the whole list.
    pub header_lines: usize,
    /// The documents that go with the list, from the project root.
    pub companions: Vec<PathBuf>,
    /// The list's open boxes that belong to no task. Only its last plan has them.
    pub outside: Vec<Checkbox>,
}

/// Empty for a `<task>`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TaskListing {
    pub boxes: Vec<Checkbox>,
    /// Nothing but optional boxes is left of it.
    pub done: bool,
    /// It asks for more than a look, so an agent that changes nothing has not done it.
    pub must_edit: bool,
    /// Paths from its prose. They choose a specialist, and are no limit.
    pub hints: Vec<FilePattern>,
    /// Its lines without the boxes that are ticked or for no agent.
    pub to_do: String,
    /// No work of the list comes after it, so the project must be whole again.
    pub is_last: bool,
    /// The project's commands that it has as gates without naming them. They only guard against new failures.
    pub added_gates: Vec<String>,
    /// Those of its gates that earlier work of the list has broken, and that it must mend as the last task.
    pub to_mend: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Checkbox {
    /// Counted from 1.
    pub line: usize,
    /// Finds it again after the file has been edited.
    pub key: String,
    pub text: String,
    pub ticked: bool,
    pub role: BoxRole,
}

/// Whom a box is for. Only the first two are ever ticked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum BoxRole {
    Work,
    /// It only sums up the boxes under it.
    Parent,
    Optional,
    /// A step for a person.
    Manual,
    /// The list itself puts it off, or strikes it out.
    Deferred,
    /// A criterion or a reminder, outside every task.
    Outside,
}

impl Checkbox {
    /// Whether an agent is to do it.
    pub(crate) fn is_due(&self) -> bool {
        !self.ticked && self.role == BoxRole::Work
    }

    /// Whether it gets a tick when its plan lands.
    pub(crate) fn awaits_tick(&self) -> bool {
        !self.ticked && matches!(self.role, BoxRole::Work | BoxRole::Parent)
    }

    pub(crate) fn is_left_open(&self) -> bool {
        !self.ticked && !self.awaits_tick()
    }
}
