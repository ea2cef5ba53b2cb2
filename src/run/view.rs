//! A run as programs and displays see it. These shapes are promised; the stored records are not.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::attention::{self, Attention, Proof};
use super::spending::{self, PurposeSpending};
use crate::event::{
    AgentRun, Branch, CheckRun, Commit, Evidence, FailureCause, Finding, PhaseRecord, PhaseState, PlanRecord,
    PullRequest, Purpose, Question, RunCommand, RunId, RunState, Score, State, TaskRecord, Usage, Verdict,
};
use crate::plan::{Format, PlanId};
use crate::run::preview::BoxReport;
use crate::store::StoredRun;
use crate::text::Count;

#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = Run)]
pub(crate) struct RunView {
    pub run: RunId,
    pub state: RunState,
    /// The command that continues it.
    pub command: String,
    #[serde(skip)]
    pub started_by: RunCommand,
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
    /// Everything that a person should look at, the most urgent first.
    pub attention: Vec<Attention>,
    pub purposes: Vec<PurposeSpending>,
    pub phases: Vec<PhaseView>,
    pub plans: Vec<PlanView>,
    /// Null without `--pr`, and until it is opened.
    pub pull_request: Option<PullRequest>,
    /// Of that pull request's CI.
    pub repairs: Vec<PlanView>,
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
    /// How many of the statements that a verifier judged hold; null if none was judged.
    pub verified: Option<Score>,
    /// A repair of CI has changed the code since. In JSON, `attention` says so.
    #[serde(skip)]
    pub repaired_since: bool,
    #[schema(value_type = Option<String>)]
    pub verification: Option<PathBuf>,
    /// What its planner or plan checker waits for. `answer` takes the phase's number.
    pub question: Option<Question>,
    /// What the planner decided in the user's place.
    pub guesses: Vec<String>,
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
    pub format: Format,
    /// The open boxes of a task list that go to no agent.
    pub left_open: Vec<BoxReport>,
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
    /// Its tasks' commits, as a range for `git log`.
    pub commits: Option<String>,
    #[schema(value_type = Option<String>)]
    pub started: Option<Timestamp>,
    #[schema(value_type = Option<String>)]
    pub finished: Option<Timestamp>,
    pub cost_usd: Option<f64>,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub warnings: Vec<String>,
    /// The results of its own `<verification>` commands.
    pub checks: Vec<CheckRun>,
    /// What reviewers found, settled or not.
    pub findings: Vec<Finding>,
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
    /// Empty means that nothing but its agent vouches for it.
    pub evidence: Vec<Evidence>,
    /// What that comes to. Null for an unfinished task, a checkpoint, or work done outside planwave.
    pub proof: Option<Proof>,
    /// What planwave found suspicious.
    pub flags: Vec<String>,
    pub checks: Vec<CheckRun>,
    pub notes: Vec<String>,
    pub deviations: Vec<String>,
}

/// One launch of an agent.
#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = RunSession)]
pub(crate) struct SessionView {
    pub runtime_handle: String,
    pub purpose: Purpose,
    /// The task that it attempts or fixes.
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
    /// Why its work was rejected.
    pub rejection: Option<String>,
    pub cost_usd: Option<f64>,
}

impl RunView {
    pub(super) fn new(stored: StoredRun) -> Self {
        let Usage { input_tokens, output_tokens, cost_usd, .. } = stored.usage();
        let (attention, purposes) = (attention::of(&stored), spending::by_purpose(&stored));
        let StoredRun { run, phases, plans } = stored;
        let state = run.actual_state();
        Self {
            state,
            command: run.command(),
            started_by: run.started_by,
            run: run.id,
            branch: run.target,
            started: run.started,
            finished: run.finished,
            budget_usd: run.budget_usd,
            cost_usd,
            input_tokens,
            output_tokens,
            remarks: run.remarks,
            pull_request: run.pull_request,
            repairs: run.repairs.into_iter().map(|plan| PlanView::new(plan, state == RunState::Running)).collect(),
            attention,
            purposes,
            phases: phases.into_iter().map(PhaseView::new).collect(),
            plans: plans.into_iter().map(|plan| PlanView::new(plan, state == RunState::Running)).collect(),
        }
    }

    /// Its plans that have landed, and the repairs of CI that changed something.
    pub(crate) fn landed(&self) -> impl Iterator<Item = &PlanView> {
        let repairs = self.repairs.iter().filter(|repair| repair.commits.is_some());
        self.plans.iter().chain(repairs).filter(|plan| plan.has_landed())
    }

    /// One sentence on where the run stands.
    pub(crate) fn headline(&self) -> String {
        let count = |state| self.plans.iter().filter(|plan| plan.state == state).count();
        let others = [State::Running, State::Failed, State::Blocked, State::Waiting, State::Skipped];
        let others =
            others.into_iter().filter(|&state| count(state) > 0).map(|state| format!(", {} {state}", count(state)));
        let phases = match self.phases.as_slice() {
            [first, .., last] => format!("Phases {} to {}", first.phase, last.phase),
            phases => phases.iter().map(PhaseView::label).collect(),
        };
        if self.plans.is_empty() {
            return format!("{phases} {}: no plans yet", self.state);
        }
        let state = match self.state {
            RunState::Done if self.started_by == RunCommand::PlanPhase => {
                return format!("{phases} is planned: {} to run", Count(count(State::Pending), "plan"));
            }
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
    /// Such as `Phase 07`. A task list goes by its path.
    pub(crate) fn label(&self) -> String {
        let is_list = self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"));
        if is_list { self.path.display().to_string() } else { format!("Phase {}", self.phase) }
    }

    fn new(record: PhaseRecord) -> Self {
        let state = record.shown_state();
        let PhaseRecord { number, dir, gaps, unconfirmed, verified, repaired_since, report, agents, planning, .. } =
            record;
        let (question, guesses) = (planning.question().cloned(), planning.guesses);
        let sessions = agents.into_iter().map(SessionView::new).collect();
        Self {
            phase: number,
            path: dir,
            state,
            gaps,
            unconfirmed,
            verified,
            repaired_since,
            verification: report,
            question,
            guesses,
            sessions,
        }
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
        let commits = commit_range(&record).map(|(from, to)| format!("{}..{}", from.short(), to.short()));
        let failure = record.failure.filter(|_| record.state == State::Failed);
        Self {
            id: record.id,
            state: record.state,
            title: record.title,
            path: record.path,
            format: record.format,
            left_open: BoxReport::left_open(&record.boxes),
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
            commits,
            started: record.started,
            finished: record.finished,
            cost_usd,
            input_tokens,
            output_tokens,
            warnings: record.warnings,
            checks: record.review.checks,
            findings: record.review.findings,
            tasks,
            sessions: record.agents.into_iter().map(SessionView::new).collect(),
        }
    }

    /// A plan that was done before planwave saw it has not.
    pub(crate) fn has_landed(&self) -> bool {
        self.state == State::Done && self.commit.is_some()
    }

    /// How many of its tasks have this proof.
    pub(crate) fn count(&self, proof: Proof) -> usize {
        self.tasks.iter().filter(|task| task.proof == Some(proof)).count()
    }

    /// From its start to its landing, waits included.
    pub(crate) fn seconds(&self) -> Option<i64> {
        Some(self.started?.duration_until(self.finished?).as_secs())
    }
}

/// Between these two lies the plan's own work, and nothing that it took in from others. `None` if it has none.
pub(super) fn commit_range(record: &PlanRecord) -> Option<(&Commit, &Commit)> {
    let first = record.tasks.iter().flat_map(|task| &task.work).next()?;
    // In the checkout, `base` moves on each time that the plan is taken up again.
    let from =
        if record.place.as_ref().is_some_and(|place| place.in_place) { &first.base } else { record.base.as_ref()? };
    Some((from, record.head.as_ref()?)).filter(|(from, to)| from != to)
}

impl TaskView {
    fn new(plan: &PlanRecord, task: &TaskRecord) -> Self {
        let Usage { input_tokens, output_tokens, cost_usd, .. } = plan.usage_of(task.number);
        let shares_plans_state =
            matches!(plan.state, State::Done | State::Skipped | State::Blocked) && task.state != State::Done;
        Self {
            number: task.number,
            state: match task.state {
                _ if task.left_open => State::Skipped,
                _ if shares_plans_state => plan.state,
                own => own,
            },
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
            evidence: task.evidence.iter().copied().collect(),
            proof: Proof::of(task),
            flags: task.flags.clone(),
            checks: task.checks.clone(),
            notes: task.notes.clone(),
            deviations: task.work.iter().flat_map(|work| work.deviations.clone()).collect(),
        }
    }
}

impl SessionView {
    fn new(run: AgentRun) -> Self {
        Self {
            purpose: run.purpose(),
            runtime_handle: run.handle,
            task: run.task,
            agent: run.agent,
            harness: run.harness,
            model: run.model,
            worker: run.worker,
            started: run.started,
            ended: run.ended,
            action: run.action,
            verdict: run.verdict,
            rejection: run.rejection,
            cost_usd: run.usage.cost_usd,
        }
    }
}
