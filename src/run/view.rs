//! A run as programs and displays see it. These shapes are promised; the stored records are not.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use crate::event::{
    AgentRun, Branch, CheckRun, Commit, FailureCause, PhaseRecord, PhaseState, PlanRecord, Question, RunId, RunState,
    State, TaskRecord, Usage, Verdict,
};
use crate::plan::PlanId;
use crate::store::StoredRun;
use crate::text::Count;

#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = Run)]
pub(crate) struct RunView {
    pub run: RunId,
    pub state: RunState,
    /// The command that continues it.
    pub command: String,
    /// Where its work lands.
    pub branch: Branch,
    #[schema(value_type = String)]
    pub started: Timestamp,
    #[schema(value_type = Option<String>)]
    pub finished: Option<Timestamp>,
    pub budget_usd: Option<f64>,
    /// Null if no harness has reported a cost.
    pub cost_usd: Option<f64>,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Why it stopped or waits, apart from its plans' own reasons.
    pub remarks: Vec<String>,
    pub phases: Vec<PhaseView>,
    pub plans: Vec<PlanView>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = RunPhase)]
pub(crate) struct PhaseView {
    pub phase: String,
    #[schema(value_type = String)]
    pub path: PathBuf,
    pub state: PhaseState,
    pub gaps: Vec<String>,
    /// What is left for a person to confirm.
    pub unconfirmed: Vec<String>,
    #[schema(value_type = Option<String>)]
    pub verification: Option<PathBuf>,
    pub sessions: Vec<SessionView>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = RunPlan)]
pub(crate) struct PlanView {
    pub id: PlanId,
    pub state: State,
    pub title: String,
    #[schema(value_type = String)]
    pub path: PathBuf,
    pub phase: String,
    pub wave: u32,
    pub depends_on: Vec<PlanId>,
    /// Why it failed.
    pub reason: Option<String>,
    pub cause: Option<FailureCause>,
    /// It stays failed until its plan changes, `--retry` is passed or its work is accepted.
    pub out_of_attempts: bool,
    pub blocked_by: Option<PlanId>,
    pub question: Option<Question>,
    /// Where its work is until it lands.
    #[schema(value_type = Option<String>)]
    pub folder: Option<PathBuf>,
    pub branch: Option<Branch>,
    pub worker: Option<String>,
    /// The commit with which it landed; null for a plan that planwave did not run.
    pub commit: Option<Commit>,
    pub cost_usd: Option<f64>,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub warnings: Vec<String>,
    pub tasks: Vec<TaskView>,
    pub sessions: Vec<SessionView>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = RunTask)]
pub(crate) struct TaskView {
    pub number: u32,
    pub state: State,
    #[serde(rename = "type")]
    pub type_name: String,
    pub name: String,
    pub agent: String,
    pub harness: String,
    pub model: Option<String>,
    pub attempts: u32,
    pub commit: Option<Commit>,
    pub cost_usd: Option<f64>,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub checks: Vec<CheckRun>,
    pub notes: Vec<String>,
    pub deviations: Vec<String>,
}

/// One launch of an agent.
#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = RunSession)]
pub(crate) struct SessionView {
    pub runtime_handle: String,
    /// Null for a verifier, or an agent that resolves a conflict.
    pub task: Option<u32>,
    pub agent: String,
    pub harness: String,
    pub model: Option<String>,
    pub worker: Option<String>,
    #[schema(value_type = String)]
    pub started: Timestamp,
    #[schema(value_type = Option<String>)]
    pub ended: Option<Timestamp>,
    /// What it is doing now.
    pub action: Option<String>,
    pub verdict: Option<Verdict>,
    pub cost_usd: Option<f64>,
}

impl RunView {
    pub(super) fn new(stored: StoredRun) -> Self {
        let Usage { input_tokens, output_tokens, cost_usd, .. } = stored.usage();
        let StoredRun { run, phases, plans } = stored;
        let state = run.actual_state();
        Self {
            state,
            command: run.command(),
            run: run.id,
            branch: run.target,
            started: run.started,
            finished: run.finished,
            budget_usd: run.budget_usd,
            cost_usd,
            input_tokens,
            output_tokens,
            remarks: run.remarks,
            phases: phases.into_iter().map(PhaseView::new).collect(),
            plans: plans.into_iter().map(|plan| PlanView::new(plan, state == RunState::Running)).collect(),
        }
    }

    /// One sentence on where the run stands.
    pub(crate) fn headline(&self) -> String {
        let count = |state| self.plans.iter().filter(|plan| plan.state == state).count();
        let others = [State::Running, State::Failed, State::Blocked, State::Waiting, State::Skipped];
        let others =
            others.into_iter().filter(|&state| count(state) > 0).map(|state| format!(", {} {state}", count(state)));
        let phases = match self.phases.as_slice() {
            [first, .., last] => format!("Phases {} to {}", first.phase, last.phase),
            phases => phases.iter().map(|phase| format!("Phase {}", phase.phase)).collect(),
        };
        let state = match self.state {
            RunState::Done if self.phases.iter().any(|phase| phase.state != PhaseState::Passed) => {
                "is partly done".into()
            }
            state => state.to_string(),
        };
        let plans = Count(self.plans.len(), "plan");
        format!("{phases} {state}: {} of {plans} done{}", count(State::Done), others.collect::<String>())
    }
}

impl PhaseView {
    fn new(record: PhaseRecord) -> Self {
        let PhaseRecord { number, dir, state, gaps, unconfirmed, report, agents, .. } = record;
        let sessions = agents.into_iter().map(SessionView::new).collect();
        Self { phase: number, path: dir, state, gaps, unconfirmed, verification: report, sessions }
    }
}

impl PlanView {
    fn new(mut record: PlanRecord, run_is_live: bool) -> Self {
        if record.state == State::Running && !run_is_live {
            record.enter(State::Pending);
        }
        let Usage { input_tokens, output_tokens, cost_usd, .. } = record.agents.iter().map(|run| run.usage).sum();
        let tasks = record.tasks.iter().map(|task| TaskView::new(&record, task)).collect();
        let place = record.place.as_ref().filter(|_| record.state != State::Done);
        let last_worker = record.agents.last().and_then(|agent| agent.worker.clone());
        let failure = record.failure.filter(|_| record.state == State::Failed);
        Self {
            id: record.id,
            state: record.state,
            title: record.title,
            path: record.path,
            phase: record.phase,
            wave: record.wave,
            depends_on: record.depends_on,
            out_of_attempts: failure.as_ref().is_some_and(|failure| failure.exhausted),
            cause: failure.as_ref().map(|failure| failure.cause),
            reason: failure.map(|failure| failure.reason),
            blocked_by: record.blocked_by,
            question: record.question,
            folder: place.filter(|_| !record.cleaned && record.dispatch.is_none()).map(|place| place.dir.clone()),
            branch: place.map(|place| place.branch.clone()),
            worker: record.place.and_then(|place| place.worker).or(last_worker),
            commit: record.landed,
            cost_usd,
            input_tokens,
            output_tokens,
            warnings: record.warnings,
            tasks,
            sessions: record.agents.into_iter().map(SessionView::new).collect(),
        }
    }
}

impl TaskView {
    fn new(plan: &PlanRecord, task: &TaskRecord) -> Self {
        let Usage { input_tokens, output_tokens, cost_usd, .. } = plan.usage_of(task.number);
        let shares_plans_state =
            matches!(plan.state, State::Done | State::Skipped | State::Blocked) && task.state != State::Done;
        Self {
            number: task.number,
            state: if shares_plans_state { plan.state } else { task.state },
            type_name: task.type_name.clone(),
            name: task.name.clone(),
            agent: task.agent.clone(),
            harness: task.harness.clone(),
            model: task.model.clone(),
            attempts: task.attempts,
            commit: task.commit().cloned(),
            cost_usd,
            input_tokens,
            output_tokens,
            checks: task.checks.clone(),
            notes: task.notes.clone(),
            deviations: task.work.iter().flat_map(|work| work.deviations.clone()).collect(),
        }
    }
}

impl SessionView {
    fn new(run: AgentRun) -> Self {
        let AgentRun { handle, task, agent, harness, model, worker, started, ended, action, verdict, usage, .. } = run;
        Self {
            runtime_handle: handle,
            task,
            agent,
            harness,
            model,
            worker,
            started,
            ended,
            action,
            verdict,
            cost_usd: usage.cost_usd,
        }
    }
}
