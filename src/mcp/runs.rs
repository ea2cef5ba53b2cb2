//! Tools that check plans, and start and steer runs.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::tool::{Effect, NoArguments, Route, tool};
use crate::event::{RunCommand, RunId};
use crate::run::{self, Continuation, Overview, RunRequest, RunView, Runs, StartReply, Started, preview};
use crate::spawn::LogRange;

/// Below the minute after which many clients give up on a call.
const LONGEST_WAIT_SECONDS: u64 = 45;
/// Of each agent's log, in bytes. A model pays for every one.
const LOG_END: LogRange = LogRange::Tail(16 << 10);

#[derive(Deserialize, JsonSchema)]
struct Validate {
    /// A phase (`7`, a folder name or a path) or a plan file. Leave it out to check every current phase.
    #[serde(default, alias = "path", alias = "target", deserialize_with = "run::optional_phase_spec")]
    phase: Option<String>,
    /// Check every plan under `.planning/`, archives included.
    #[serde(default)]
    all: bool,
}

#[derive(Deserialize, JsonSchema)]
struct WhichRun {
    /// The id that execute_phase returned. Leave it out for the latest run.
    #[serde(default, alias = "run_id", alias = "id")]
    #[schemars(with = "Option<String>")]
    run: Option<RunId>,
}

#[derive(Deserialize, JsonSchema)]
struct Watch {
    /// The id that execute_phase returned. Leave it out for the latest run.
    #[serde(default, alias = "run_id", alias = "id")]
    #[schemars(with = "Option<String>")]
    run: Option<RunId>,
    /// Wait up to this many seconds, at most 45, for the run or one of its plans to change state.
    #[serde(default)]
    wait_seconds: u64,
}

#[derive(Deserialize, JsonSchema)]
struct Continue {
    /// Leave it out for the latest run.
    #[serde(default, alias = "run_id", alias = "id")]
    #[schemars(with = "Option<String>")]
    run: Option<RunId>,
    /// Give failed tasks a new set of attempts.
    #[serde(default)]
    retry: bool,
    /// A new budget, in US dollars.
    budget: Option<f64>,
}

#[derive(Deserialize, JsonSchema)]
struct Answer {
    /// `approved` or another plain yes lets the plan go on. For a decision, give the option's id. Anything else goes
    /// to an agent, as a change to make.
    #[serde(alias = "answer")]
    text: String,
    /// The question's `task`. With it, an answer that is sent twice cannot settle the next question.
    task: Option<u32>,
    /// The waiting plan, such as `07-02`. Needed only when several are waiting.
    #[serde(alias = "plan_id")]
    plan: Option<String>,
    /// Leave it out for the latest run.
    #[serde(default, alias = "run_id", alias = "id")]
    #[schemars(with = "Option<String>")]
    run: Option<RunId>,
}

#[derive(Deserialize, JsonSchema)]
struct Accept {
    /// The plan whose work was rejected, such as `07-02`.
    #[serde(alias = "plan_id")]
    plan: String,
    /// Why, for the plan's summary.
    reason: Option<String>,
    /// Leave it out for the latest run.
    #[serde(default, alias = "run_id")]
    #[schemars(with = "Option<String>")]
    run: Option<RunId>,
}

#[derive(Deserialize, JsonSchema)]
struct WhichLog {
    /// Such as `07-02`.
    #[serde(alias = "plan_id")]
    plan: String,
    /// The task's number. Leave it out for all of the plan's.
    task: Option<u32>,
    /// Leave it out for the latest run.
    #[serde(default, alias = "run_id")]
    #[schemars(with = "Option<String>")]
    run: Option<RunId>,
}

/// The run's JSON, led by a sentence that sums it up.
#[derive(Serialize)]
struct Report {
    summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
    #[serde(flatten)]
    run: RunView,
}

impl From<RunView> for Report {
    fn from(run: RunView) -> Self {
        Self { summary: run.headline(), notice: None, run }
    }
}

impl From<Started> for Report {
    fn from(started: Started) -> Self {
        let StartReply { run, notice } = started.into();
        Self { notice, ..run.into() }
    }
}

pub(super) fn tools() -> Vec<Route> {
    vec![
        tool(
            "get_project",
            Effect::Reads,
            "List the project's phases, each with how many plans it has and how many are done, and its team members.",
            |project, NoArguments {}| Ok(Overview::of(&project)),
        ),
        tool(
            "validate_plans",
            Effect::Reads,
            "Check GSD plans without running anything. Returns `plans`, with their waves, tasks and checks, and \
             `diagnostics`, each with a file and line. A diagnostic of severity `error` keeps the phase from running.",
            |project, Validate { phase, all }| preview::validate_within(&project, phase.as_slice(), all),
        ),
        tool(
            "dry_run_phase",
            Effect::Reads,
            "Show what execute_phase would do with the same arguments, and start nothing: the waves, and each task's \
             agent, harness, model, checks and whole prompt. Set `command` to `run` or `plan-phase` for \
             what run_roadmap or plan_phase would do. The result is long; validate_plans is shorter.",
            |project, request: RunRequest| request.dry_run(project),
        ),
        tool(
            "execute_phase",
            Effect::Starts,
            "Start executing a phase's plans with coding agents, which commit to the current branch. Returns at once, \
             with the run's id in `run`; follow it with get_run. Calling again is safe: it finds the run that is going, \
             or continues a stopped one, and never repeats a finished plan.",
            |project, request| run::start(project, request).map(Report::from),
        ),
        tool(
            "run_roadmap",
            Effect::Starts,
            "Carry out the rest of the roadmap: plan each phase that has no plans, execute, review and verify it, and \
             close its gaps. With `goal`, do that for one sentence, in any git repository; with `phase`, for one phase, \
             plan file or feature folder. Set `budget` if the user gave one. Returns at once, like execute_phase.",
            |project, request| {
                run::start(project, RunRequest { command: RunCommand::Run, ..request }).map(Report::from)
            },
        ),
        tool(
            "plan_phase",
            Effect::Starts,
            "Have agents write and check the plans of `phase`, or with `gaps_only` plans for its gaps, and commit them. \
             Nothing is executed. Returns at once; follow it with get_run. A phase with a `question` is answered with \
             answer_checkpoint, giving its number as `plan`.",
            |project, request| {
                run::start(project, RunRequest { command: RunCommand::PlanPhase, ..request }).map(Report::from)
            },
        ),
        tool(
            "get_run",
            Effect::Reads,
            "Show where a run stands. `state` is running, done, failed, paused, cancelled or interrupted. A plan that \
             is `waiting` has a `question` for answer_checkpoint; one that `failed` has a `reason`. To follow a run, \
             call this repeatedly with `wait_seconds`.",
            |project, Watch { run, wait_seconds }| {
                let patience = Duration::from_secs(wait_seconds.min(LONGEST_WAIT_SECONDS));
                Runs::open(&project)?.view_once_changed(run.as_ref(), patience).map(Report::from)
            },
        ),
        tool(
            "get_report",
            Effect::Reads,
            "Report on a run: what needs the user and the command for it, what landed without proof, what agents and \
             reviewers warned of, what landed and what it cost. Show the user its `markdown`.",
            |project, WhichRun { run }| Ok(run::Report::new(&Runs::open(&project)?.view(run.as_ref())?)),
        ),
        tool(
            "get_plan_log",
            Effect::Reads,
            "Read the end of what each of a plan's agents printed, for instance to learn why a task failed.",
            |project, WhichLog { plan, task, run }| {
                Ok(json!({"logs": Runs::open(&project)?.logs(run.as_ref(), &plan, task, None, LOG_END)?}))
            },
        ),
        tool(
            "answer_checkpoint",
            Effect::Starts,
            "Answer the `question` of a waiting plan. Checkpoints are meant for the user: put the question to them and \
             pass on their words. If `live` is false in the result, the run has paused, and continue_run makes it go on.",
            |project, Answer { text, task, plan, run }| {
                Runs::open(&project)?.answer(run.as_ref(), plan.as_deref(), task, &text)
            },
        ),
        tool(
            "accept_work",
            Effect::Starts,
            "Overrule a failed check and keep the task's work. Do so only if the user says that the check is wrong; the \
             plan's summary records it. If `live` is false in the result, continue_run makes the run go on.",
            |project, Accept { plan, reason, run }| {
                Runs::open(&project)?.accept(run.as_ref(), &plan, reason.as_deref())
            },
        ),
        tool(
            "continue_run",
            Effect::Starts,
            "Make a paused, failed, cancelled or interrupted run go on, with the options that it was last given. \
             Returns at once.",
            |project, Continue { run, retry, budget }| {
                run::start_again(project, run.as_ref(), &Continuation { retry, budget }).map(Report::from)
            },
        ),
        tool(
            "cancel_run",
            Effect::Cancels,
            "Stop a run and its agents. Their work is kept, and continue_run takes it up again.",
            |project, WhichRun { run }| Runs::open(&project)?.cancel(run.as_ref()).map(Report::from),
        ),
    ]
}
