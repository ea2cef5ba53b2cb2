//! Plans as `validate --json` shows them. The dry run adds to the same records.

use std::iter::Sum;
use std::path::PathBuf;

use serde::Serialize;

use crate::diagnostic::Diagnostic;
use crate::event::State;
use crate::plan::{BoxRole, Check, Checkbox, FilePattern, Format, PlanId, Task};
use crate::schedule::{Assignment, PhaseIndex, Schedule, ScheduledPlan, Standing};

/// Spelling out "all earlier waves" for every plan of a vast phase would take quadratic room.
const MOST_IMPLIED_DEPENDENCIES: usize = 64;

#[derive(Debug, Default, Serialize)]
pub(crate) struct Report {
    pub plans: Vec<PlanReport>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug, Serialize)]
pub(crate) struct PlanReport {
    pub id: PlanId,
    pub path: PathBuf,
    pub format: Format,
    pub title: String,
    pub wave: u32,
    pub depends_on: Vec<PlanId>,
    /// It names no neighbour, so it depends on every plan of an earlier wave.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub after_earlier_waves: bool,
    pub files_modified: Vec<FilePattern>,
    /// Only in a dry run.
    #[serde(flatten)]
    pub prospect: Option<Prospect>,
    pub tasks: Vec<TaskReport>,
    /// The open boxes of a task list that go to no agent.
    pub left_open: Vec<BoxReport>,
}

/// An open box of a task list that goes to no agent.
#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
#[schema(as = OpenBox)]
pub(crate) struct BoxReport {
    pub line: usize,
    pub text: String,
    pub why: BoxRole,
}

impl BoxReport {
    pub(crate) fn left_open<'a>(boxes: impl IntoIterator<Item = &'a Checkbox>) -> Vec<Self> {
        let open = boxes.into_iter().filter(|each| each.is_left_open());
        open.map(|each| Self { line: each.line, text: each.text.clone(), why: each.role }).collect()
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct TaskReport {
    pub number: u32,
    #[serde(rename = "type")]
    pub type_name: String,
    #[serde(skip)]
    pub is_checkpoint: bool,
    pub name: String,
    /// The first and the last, counted from 1.
    pub lines: [usize; 2],
    pub done: bool,
    #[serde(skip)]
    pub needs_agent: bool,
    pub specialist: Option<String>,
    pub agent: String,
    pub checks: Vec<CheckReport>,
    /// Only in a dry run.
    #[serde(flatten)]
    pub launch: Option<TaskLaunch>,
}

#[derive(Debug, Serialize)]
pub(crate) struct CheckReport {
    pub command: String,
    pub gate: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why_not: Option<String>,
}

/// What would become of one plan.
#[derive(Debug, Serialize)]
pub(crate) struct Prospect {
    pub state: State,
    pub standing: Standing,
    pub blocked_by: Option<PlanId>,
    /// At one unit a task.
    pub starts_at: Option<usize>,
    /// A plan of the same wave that names one of its files.
    pub takes_turns: Option<SharedFile>,
}

#[derive(Debug, Serialize)]
pub(crate) struct SharedFile {
    pub with: PlanId,
    pub file: FilePattern,
}

/// All null for a checkpoint, which launches nothing.
#[derive(Debug, Default, Serialize)]
pub(crate) struct TaskLaunch {
    /// Why this agent.
    pub why: Option<String>,
    pub harness: Option<String>,
    pub model: Option<String>,
    pub model_from: Option<String>,
    /// A shell line.
    pub command: Option<String>,
    /// Null where the harness takes the role as part of the prompt.
    pub role: Option<String>,
    pub prompt: Option<String>,
    /// It carries on the session of the task before.
    pub continues: Option<bool>,
    pub reading: Option<ReadingEstimate>,
}

/// In bytes.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub(crate) struct ReadingEstimate {
    /// With the role once for each session.
    pub prompts: u64,
    /// What `<files_to_read>` lists, as it is in the checkout now.
    pub files: u64,
    /// What is only named.
    pub available: u64,
}

impl Sum for ReadingEstimate {
    fn sum<I: Iterator<Item = Self>>(estimates: I) -> Self {
        estimates.fold(Self::default(), |total, each| Self {
            prompts: total.prompts + each.prompts,
            files: total.files + each.files,
            available: total.available + each.available,
        })
    }
}

impl Report {
    /// Lists the schedule's plans in its own order.
    pub(super) fn new(schedule: &Schedule) -> Self {
        let mut plans: Vec<_> = schedule.plans.iter().map(PlanReport::new).collect();
        for phase in (0..schedule.phases.len()).map(PhaseIndex) {
            let mut earlier: Vec<&PlanId> = Vec::new();
            for wave in schedule.waves(phase).values() {
                for &plan in wave.iter().filter(|&&plan| schedule[plan].after_earlier_waves && !earlier.is_empty()) {
                    plans[plan.0].after_earlier_waves = true;
                    plans[plan.0].depends_on.extend(earlier.iter().take(MOST_IMPLIED_DEPENDENCIES).copied().cloned());
                }
                let counted = wave.iter().filter(|&&plan| !schedule[plan].standing.is_superseded());
                earlier.extend(counted.map(|&plan| &schedule[plan].plan.id));
            }
        }
        Self { plans, diagnostics: schedule.diagnostics.clone() }
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

impl PlanReport {
    fn new(scheduled: &ScheduledPlan) -> Self {
        let plan = &scheduled.plan;
        let is_done = scheduled.standing == Standing::Done && !plan.format.is_list();
        let task = |(task, assignment)| TaskReport::new(task, assignment, is_done);
        Self {
            id: plan.id.clone(),
            path: plan.path.clone(),
            format: plan.format,
            title: plan.title.clone(),
            wave: scheduled.wave,
            depends_on: scheduled.depends_on.clone(),
            after_earlier_waves: false,
            files_modified: plan.files_modified.clone(),
            prospect: None,
            tasks: plan.tasks.iter().zip(&scheduled.assignments).map(task).collect(),
            left_open: BoxReport::left_open(plan.boxes()),
        }
    }
}

impl TaskReport {
    fn new(task: &Task, assignment: &Assignment, plan_is_done: bool) -> Self {
        let check = |check: &Check| CheckReport {
            command: check.command.clone(),
            gate: check.gate.is_some(),
            why_not: check.why_not.clone(),
        };
        Self {
            number: task.number,
            type_name: task.type_name.clone(),
            is_checkpoint: task.checkpoint().is_some(),
            name: task.name.clone(),
            lines: [*task.lines.start(), *task.lines.end()],
            done: plan_is_done || task.listed.done,
            needs_agent: task.needs_agent(),
            specialist: task.specialist.as_ref().map(|specialist| specialist.value.clone()),
            agent: assignment.agent.name.clone(),
            checks: task.checks.iter().map(check).collect(),
            launch: None,
        }
    }

    pub(crate) fn has_gate(&self) -> bool {
        self.checks.iter().any(|check| check.gate)
    }
}
