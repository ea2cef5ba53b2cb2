//! How far a plan has come: the fold of its events, and all that resuming it needs.

use std::collections::BTreeSet;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    AgentRun, Baseline, Branch, Change, ChangeKind, CheckRun, Commit, Dispatch, Evidence, Failure, Question, Reply,
    ReviewRecord, ReviewStage, Usage, Work,
};
use crate::plan::{Checkbox, Format, Plan, PlanId};

/// Of a plan or a task.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum State {
    #[default]
    Pending,
    Running,
    Waiting,
    Done,
    Failed,
    Blocked,
    /// Superseded, or filtered out.
    Skipped,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct PlanRecord {
    pub id: PlanId,
    pub path: PathBuf,
    #[serde(default)]
    pub format: Format,
    /// Of a task list: those that its landing ticks, and those that it leaves open.
    #[serde(default)]
    pub boxes: Vec<Checkbox>,
    pub title: String,
    pub digest: String,
    pub phase: String,
    pub wave: u32,
    pub depends_on: Vec<PlanId>,
    pub state: State,
    pub tasks: Vec<TaskRecord>,
    pub agents: Vec<AgentRun>,
    pub place: Option<Place>,
    /// Set while it is with a cluster.
    #[serde(default)]
    pub dispatch: Option<Dispatch>,
    /// Its worktree was removed, so only its branch is left.
    pub cleaned: bool,
    /// Its worktree holds unfinished work on a task that an edit to the plan has removed or put off.
    #[serde(default)]
    pub displaced: bool,
    /// The latest commit of the run that the plan's branch holds.
    pub base: Option<Commit>,
    /// Where the next task starts.
    pub head: Option<Commit>,
    pub landed: Option<Commit>,
    pub started: Option<Timestamp>,
    pub finished: Option<Timestamp>,
    /// Since when its folder has been left to a person, by a question or a failure.
    #[serde(default)]
    pub stopped: Option<Timestamp>,
    pub question: Option<Question>,
    pub failure: Option<Failure>,
    pub blocked_by: Option<PlanId>,
    /// A summary that an agent wrote, as material for ours.
    pub agent_summary: Option<String>,
    pub warnings: Vec<String>,
    #[serde(default)]
    pub review: ReviewRecord,
    /// Failures that the user or a reviewer has accepted.
    #[serde(default)]
    pub excused: Vec<CheckRun>,
}

/// Where a plan's work is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Place {
    pub branch: Branch,
    pub dir: PathBuf,
    /// The work happens in the user's checkout.
    pub in_place: bool,
    pub worker: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TaskRecord {
    pub number: u32,
    pub type_name: String,
    pub name: String,
    pub digest: String,
    /// As the task names them.
    pub files: Vec<String>,
    /// Of a task list: the keys of the boxes that its agent is given, or was.
    pub boxes: Vec<String>,
    pub state: State,
    /// It counts as done only because none of its open boxes is for an agent.
    pub left_open: bool,
    pub agent: String,
    pub harness: String,
    pub model: Option<String>,
    /// Those that were judged.
    pub attempts: u32,
    /// The latest results.
    pub checks: Vec<CheckRun>,
    /// What the next attempt is told.
    pub feedback: Option<String>,
    /// What the last attempt that did not pass changed, and which of those changes the next must start without.
    #[serde(serialize_with = "super::lossy::paths")]
    pub touched: Vec<PathBuf>,
    #[serde(serialize_with = "super::lossy::paths")]
    pub forbidden: Vec<PathBuf>,
    /// An answer that has not been acted on.
    pub reply: Option<Reply>,
    /// The user's reason for taking the work as it is.
    pub overruled: Option<String>,
    /// More than one for a checkpoint that was sent back, and after fixes.
    pub work: Vec<Work>,
    pub notes: Vec<String>,
    pub baseline: Option<Baseline>,
    pub evidence: BTreeSet<Evidence>,
    /// What planwave found suspicious, a sentence each.
    pub flags: Vec<String>,
    /// It is a checkpoint whose look was put off until the morning.
    pub deferred: bool,
}

impl PlanRecord {
    /// Of a plan that has not been started, and whose tasks are not filled in yet.
    pub(crate) fn new(plan: &Plan) -> Self {
        Self {
            id: plan.id.clone(),
            path: plan.path.clone(),
            format: plan.format,
            boxes: Vec::new(),
            title: plan.title.clone(),
            digest: plan.digest.clone(),
            phase: String::new(),
            wave: 0,
            depends_on: Vec::new(),
            state: State::Pending,
            tasks: Vec::new(),
            agents: Vec::new(),
            place: None,
            dispatch: None,
            cleaned: false,
            displaced: false,
            base: None,
            head: None,
            landed: None,
            started: None,
            finished: None,
            stopped: None,
            question: None,
            failure: None,
            blocked_by: None,
            agent_summary: None,
            warnings: Vec::new(),
            review: ReviewRecord::default(),
            excused: Vec::new(),
        }
    }

    /// The first task that is not done.
    pub(crate) fn current_task(&self) -> Option<&TaskRecord> {
        self.tasks.iter().find(|task| task.state != State::Done)
    }

    /// The task whose attempt or fix may have left uncommitted work in the folder.
    pub(crate) fn task_in_progress(&self) -> Option<&TaskRecord> {
        let in_fix = self.review.to_fix.first().filter(|_| self.review.stage == ReviewStage::Fixing);
        self.current_task().or_else(|| self.tasks.iter().find(|task| Some(&task.number) == in_fix))
    }

    /// The agent whose work has not been judged.
    pub(crate) fn open_agent(&self) -> Option<&AgentRun> {
        self.agents.last().filter(|run| run.verdict.is_none())
    }

    pub(crate) fn agents_of(&self, task: u32) -> impl DoubleEndedIterator<Item = &AgentRun> {
        self.agents.iter().filter(move |run| run.task == Some(task))
    }

    pub(crate) fn usage_of(&self, task: u32) -> Usage {
        self.agents_of(task).map(|run| run.usage).sum()
    }

    pub(crate) fn works(&self) -> impl Iterator<Item = &Work> {
        self.tasks.iter().flat_map(|task| &task.work)
    }

    /// The notes of the tasks up to `last`, which hold the user's answers too.
    pub(crate) fn notes_through(&self, last: u32) -> Vec<String> {
        let so_far = self.tasks.iter().take(last as usize);
        so_far.flat_map(|task| task.notes.iter().map(|note| format!("Task {}: {note}", task.number))).collect()
    }

    /// Whether an agent has had any of its tasks.
    pub(crate) fn was_worked_on(&self) -> bool {
        self.tasks.iter().any(|task| task.attempts > 0) || self.changes().next().is_some()
    }

    pub(crate) fn outputs(&self) -> impl Iterator<Item = PathBuf> {
        self.works().flat_map(|work| work.outputs.clone())
    }

    pub(crate) fn created_files(&self) -> Vec<PathBuf> {
        self.changes().filter(|change| change.kind == ChangeKind::Added).map(|change| change.path.clone()).collect()
    }

    pub(crate) fn changes(&self) -> impl Iterator<Item = &Change> {
        self.works().flat_map(|work| &work.changes)
    }
}

impl TaskRecord {
    /// `None` if the task changed nothing.
    pub(crate) fn commit(&self) -> Option<&Commit> {
        self.work.iter().rev().find(|work| work.head != work.base && !work.is_fix).map(|work| &work.head)
    }
}
