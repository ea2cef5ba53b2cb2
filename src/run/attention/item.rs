//! One thing for a person to look at.

use serde::Serialize;
use utoipa::ToSchema;

use crate::event::{PhaseRecord, PlanRecord};
use crate::plan::PlanId;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub(crate) struct Attention {
    pub kind: Kind,
    pub section: Section,
    pub phase: Option<String>,
    pub plan: Option<PlanId>,
    pub task: Option<u32>,
    pub text: String,
    /// What to do about it, with the command.
    pub next: Option<String>,
}

/// In order of urgency. Later releases may add more.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[schema(as = AttentionKind)]
pub(crate) enum Kind {
    Question,
    Failed,
    Gap,
    /// The run does not go on until it is continued.
    Stopped,
    /// Something that only a person can confirm.
    Look,
    /// A step of a task list that is for a person.
    Manual,
    /// A task landed on its agent's word alone.
    Unproved,
    /// A task landed although one of its checks did not pass.
    Waived,
    /// A checkpoint was passed without asking.
    Unasked,
    /// A planner decided an open question in the user's place.
    Guess,
    /// planwave itself found something suspicious.
    Flag,
    Finding,
    Warning,
    /// Boxes of a task list that went to no agent.
    LeftOpen,
    Deviation,
    /// What an agent wrote in its report.
    Note,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[schema(as = AttentionSection)]
pub(crate) enum Section {
    /// It waits for a person.
    Waiting,
    Unproved,
    Warning,
}

impl Kind {
    fn section(self) -> Section {
        match self {
            Self::Question | Self::Failed | Self::Gap | Self::Stopped | Self::Look | Self::Manual => Section::Waiting,
            Self::Unproved | Self::Waived | Self::Unasked => Section::Unproved,
            Self::Guess
            | Self::Flag
            | Self::Finding
            | Self::Warning
            | Self::LeftOpen
            | Self::Deviation
            | Self::Note => Section::Warning,
        }
    }

    pub(super) fn about_run(self, text: impl Into<String>) -> Attention {
        let (section, text) = (self.section(), text.into());
        Attention { kind: self, section, phase: None, plan: None, task: None, text, next: None }
    }

    pub(super) fn about_phase(self, phase: &PhaseRecord, text: impl Into<String>) -> Attention {
        Attention { phase: Some(phase.number.clone()), ..self.about_run(text) }
    }

    pub(super) fn about_plan(self, plan: &PlanRecord, task: Option<u32>, text: impl Into<String>) -> Attention {
        Attention { phase: Some(plan.phase.clone()), plan: Some(plan.id.clone()), task, ..self.about_run(text) }
    }
}

impl Section {
    pub(crate) fn heading(self) -> &'static str {
        match self {
            Self::Waiting => "Needs you",
            Self::Unproved => "Unproved",
            Self::Warning => "Warnings",
        }
    }
}

impl Attention {
    pub(super) fn with_next(self, next: impl Into<String>) -> Self {
        Self { next: Some(next.into()), ..self }
    }

    /// Such as `07-02 task 1` or `phase 07`.
    pub(crate) fn subject(&self) -> String {
        match (&self.plan, self.task, &self.phase) {
            (Some(plan), Some(task), _) => format!("{plan} task {task}"),
            (Some(plan), None, _) => plan.to_string(),
            (None, _, Some(phase)) => format!("phase {phase}"),
            (None, _, None) => "the run".into(),
        }
    }
}
