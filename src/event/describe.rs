//! Each event as one line for people, the same in every display.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::{
    AgentEvent, CheckResult, CheckRun, Event, PhaseEvent, PlanEvent, PlanningEvent, Purpose, ReviewEvent, Revision,
    RunEvent, RunState,
};
use crate::text::{self, Count};

const WIDTH: usize = 300;

/// How much a line matters, and which way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Tone {
    /// Only of interest while it is going on.
    Detail,
    Plain,
    Good,
    Attention,
    Bad,
}

impl Event {
    /// A printable line that begins with the plan or phase it is about.
    pub(crate) fn describe(&self) -> (Tone, String) {
        let (subject, (tone, line)) = match self {
            Self::Run { event } => (String::new(), event.describe()),
            Self::Phase { phase, event, .. } => (format!("phase {phase} "), event.describe()),
            Self::Plan { plan, event, .. } | Self::Repair { plan, event, .. } => (format!("{plan} "), event.describe()),
        };
        (tone, text::one_line(&format!("{subject}{line}"), WIDTH))
    }
}

impl RunEvent {
    pub(crate) fn describe(&self) -> (Tone, String) {
        match self {
            Self::Started { resumed: false, target } => (Tone::Plain, format!("starting; work lands on {target}")),
            Self::Started { resumed: true, target } => (Tone::Plain, format!("continuing; work lands on {target}")),
            Self::Recalled { plans, .. } => (Tone::Detail, format!("has {}", Count(plans.len(), "plan"))),
            Self::HandedOver { owner } => (Tone::Detail, format!("goes on as process {}", owner.pid)),
            Self::Switched { target } => (Tone::Plain, format!("switched to branch {target}")),
            Self::Warning { text } => (Tone::Attention, format!("warning: {text}")),
            Self::FailedBefore { check } => (Tone::Detail, format!("tells its agents that `{}` fails", check.command)),
            Self::Limited { harness, until, fallback } => {
                let plan = fallback.as_ref().map_or("waiting".into(), |fallback| format!("using {fallback}"));
                (Tone::Attention, format!("{harness} has reached a usage limit; {plan} until {}", local_time(*until)))
            }
            Self::Unreachable { harness, message, until } => {
                let until = local_time(*until);
                (
                    Tone::Attention,
                    format!("{harness} could not be reached ({message}); trying until {until} at the latest"),
                )
            }
            Self::PullRequest { pull_request } => (Tone::Plain, pull_request.describe()),
            Self::RepairBegan { record } => (Tone::Plain, format!("repairing CI as plan {}", record.id)),
            Self::CancelRequested => (Tone::Attention, "cancelling".into()),
            Self::Stopping => {
                (Tone::Attention, "is stopping its agents; their work is kept. Ctrl-C again leaves at once".into())
            }
            Self::Finished { state: RunState::Done, .. } => (Tone::Good, "run done".into()),
            Self::Finished { state: RunState::Failed, .. } => (Tone::Bad, "run failed".into()),
            Self::Finished { state, .. } => (Tone::Attention, format!("run {state}")),
        }
    }
}

impl PhaseEvent {
    fn describe(&self) -> (Tone, String) {
        match self {
            Self::Restated { state, .. } => (Tone::Detail, format!("is {state}")),
            Self::Planning { planning } => planning.describe(),
            Self::Opened { base } => (Tone::Detail, format!("starts from {}", base.short())),
            Self::Checking { command } => (Tone::Plain, format!("running `{command}`")),
            Self::BaselineTaken { check } => {
                (Tone::Plain, format!("before the phase: `{}` {}", check.command, check.result))
            }
            Self::WaveChecked { wave, broken } if broken.is_empty() => {
                (Tone::Detail, format!("wave {wave} broke nothing"))
            }
            Self::WaveChecked { wave, broken } => {
                let commands = text::list(broken.iter().map(|check| &check.command));
                (Tone::Attention, format!("after wave {wave}, {commands} fails; later agents are told"))
            }
            Self::Agent { agent } => agent.describe(),
            Self::Judged { judgement } => {
                (Tone::Detail, format!("had {} judged", Count(judgement.rulings.len(), "statement")))
            }
            Self::Repaired => (Tone::Detail, "was verified before this repair of CI".into()),
            Self::Closed { gaps, unconfirmed, .. } if gaps.is_empty() && !unconfirmed.is_empty() => {
                (Tone::Attention, format!("waits for {}; see `planwave uat`", Count(unconfirmed.len(), "look")))
            }
            Self::Closed { gaps, verified: Some(score), .. } if gaps.is_empty() => {
                (Tone::Good, format!("closed without gaps; {} of {} verified", score.passed, score.total))
            }
            Self::Closed { gaps, .. } if gaps.is_empty() => (Tone::Good, "closed without gaps".into()),
            Self::Closed { gaps, .. } => (Tone::Bad, format!("has {}", Count(gaps.len(), "gap"))),
        }
    }
}

impl PlanEvent {
    fn describe(&self) -> (Tone, String) {
        match self {
            Self::Started { place, .. } => match &place.worker {
                Some(worker) => (Tone::Plain, format!("runs on {worker}")),
                None => (Tone::Detail, format!("works in {}", place.dir.display())),
            },
            Self::Revised { revision } => (Tone::Detail, revision.describe()),
            Self::Dispatched { .. } => (Tone::Detail, "waits for a worker".into()),
            Self::Returned { .. } => (Tone::Detail, "is back from the cluster".into()),
            Self::CaughtUp { base, .. } => (Tone::Plain, format!("merged in {}", base.short())),
            Self::Agent { agent } => agent.describe(),
            Self::Rebased { base, .. } => {
                (Tone::Plain, format!("moved onto {}, as its first base is gone", base.short()))
            }
            Self::Checking { task, command } => (Tone::Detail, format!("task {task} checking `{command}`")),
            Self::BaselineTaken { task, .. } => (Tone::Detail, format!("task {task} runs its gates beforehand")),
            Self::Rejected { task, reason, .. } => {
                (Tone::Attention, format!("task {task} rejected: {}", first_line(reason)))
            }
            Self::Abandoned { reason } => (Tone::Attention, format!("{reason}; no attempt used")),
            Self::SummaryOffered { .. } => (Tone::Detail, "the agent wrote a summary".into()),
            Self::Accepted { task, work, checks, finished, assessment, .. } => {
                let is_doubted = !assessment.disputes.is_empty();
                let what = if is_doubted {
                    "left to the reviewer"
                } else if *finished {
                    "done"
                } else {
                    "revised"
                };
                let commit = if work.head == work.base { "no change" } else { work.head.short() };
                (
                    if is_doubted { Tone::Attention } else { Tone::Good },
                    format!("task {task} {what} ({commit}{})", tally(checks)),
                )
            }
            Self::Asked { question, .. } => {
                (Tone::Attention, format!("task {} needs an answer: {}", question.task, first_line(&question.text)))
            }
            Self::Answered { text } => (Tone::Plain, format!("answered: {text}")),
            Self::Review { review } => review.describe(),
            Self::Redirected { task, .. } => (Tone::Detail, format!("task {task} goes back to an agent")),
            Self::Overruled { reason } => (Tone::Plain, format!("accepted as it is: {reason}")),
            Self::Warning { text } => (Tone::Attention, format!("warning: {text}")),
            Self::Cleaned => (Tone::Plain, "gave up its worktree; its branch is kept".into()),
            Self::Suspended => (Tone::Detail, "suspended".into()),
            Self::Failed { failure } => (Tone::Bad, format!("failed: {}", first_line(&failure.reason))),
            Self::Blocked { by } => (Tone::Attention, format!("blocked by {by}")),
            Self::Landed { commit } => (Tone::Good, format!("landed ({})", commit.short())),
        }
    }
}

impl PlanningEvent {
    fn describe(&self) -> (Tone, String) {
        let first = |items: &[String]| items.first().cloned().unwrap_or_default();
        match self {
            Self::Began { gaps } if gaps.is_empty() => (Tone::Plain, "is being planned".into()),
            Self::Began { gaps } => (Tone::Plain, format!("gets plans for {}", Count(gaps.len(), "gap"))),
            Self::Drafted { question: Some(question), .. } | Self::Objected { question: Some(question), .. } => {
                (Tone::Attention, format!("needs an answer: {}", question.text))
            }
            Self::Drafted { draft, .. } => (Tone::Plain, format!("has a draft of {}", Count(draft.len(), "plan"))),
            Self::Faulted { faults } | Self::Objected { objections: faults, .. } => {
                (Tone::Attention, format!("draft sent back with {}: {}", Count(faults.len(), "fault"), first(faults)))
            }
            Self::Validated => (Tone::Detail, "draft is valid".into()),
            Self::Approved => (Tone::Detail, "draft is approved".into()),
            Self::Answered { text } => (Tone::Plain, format!("answered: {text}")),
            Self::Held { reason } => (Tone::Attention, format!("gets no plans now: {reason}")),
            Self::GaveUp { reason, .. } => (Tone::Bad, format!("could not be planned: {reason}")),
            Self::Resumed { .. } => (Tone::Detail, "planning may go on".into()),
            Self::Dropped => (Tone::Detail, "no longer needs its draft".into()),
            Self::Landed { .. } => (Tone::Good, "has new plans".into()),
        }
    }
}

impl Revision {
    fn describe(&self) -> String {
        match self {
            Self::Forgotten { .. } => "starts afresh".into(),
            Self::Rewound { task, .. } => format!("goes back to task {task}"),
            Self::Placed { wave, .. } => format!("is in wave {wave}"),
            Self::Edited { tasks, .. } => format!("has {} now", Count(tasks.len(), "task")),
            Self::Listed { .. } => "has other boxes now".into(),
            Self::Reopened { .. } => "gets new attempts".into(),
            Self::Stands { state, .. } => format!("is {state}"),
            Self::Undone => "was undone".into(),
            Self::WarningWithdrawn { text } => format!("no longer warns that {text}"),
        }
    }
}

impl ReviewEvent {
    fn describe(&self) -> (Tone, String) {
        match self {
            Self::Outdated { task, command } => {
                (Tone::Attention, format!("task {task} no longer passes `{}`", first_line(command)))
            }
            Self::Checked { checks, .. } => (Tone::Detail, format!("ran {} of its own", Count(checks.len(), "check"))),
            Self::Read { commit: None, .. } => (Tone::Detail, "has nothing new for a reviewer".into()),
            Self::Read { findings, .. } => match &findings.iter().filter(|it| it.stands()).collect::<Vec<_>>()[..] {
                [] => (Tone::Good, "reviewed: nothing blocks".into()),
                all => (Tone::Attention, format!("reviewed: {}: {}", Count(all.len(), "finding"), all[0].problem)),
            },
            Self::RoundBegun { tasks, .. } => {
                (Tone::Detail, format!("has findings about {}", Count(tasks.len(), "task")))
            }
            Self::Fixed { task, work: Some(work), .. } => {
                (Tone::Plain, format!("fix of task {task} committed ({})", work.head.short()))
            }
            Self::Fixed { task, .. } => (Tone::Attention, format!("fix of task {task} changed nothing")),
            Self::FixRejected { task, reason, .. } => {
                (Tone::Attention, format!("fix of task {task} undone: {}", first_line(reason)))
            }
            Self::Ended { .. } => (Tone::Detail, "is ready to land".into()),
        }
    }
}

impl AgentEvent {
    fn describe(&self) -> (Tone, String) {
        match self {
            Self::Starting { run } => {
                let task = match (run.purpose(), run.task) {
                    (Purpose::Fix, Some(task)) => format!("fix of task {task} "),
                    (_, Some(task)) => format!("task {task} "),
                    (Purpose::Review, None) => "review ".into(),
                    (_, None) => String::new(),
                };
                let model = run.model.as_ref().map_or_else(String::new, |model| format!(", {model}"));
                (Tone::Plain, format!("{task}started: {} ({}{model})", run.agent, run.harness))
            }
            Self::Active { action, .. } => (Tone::Detail, action.clone().unwrap_or_else(|| "working".into())),
            Self::Ended { .. } => (Tone::Detail, "the agent has ended".into()),
            Self::Closed { reason: Some(reason), .. } => (Tone::Attention, first_line(reason).into()),
            Self::Closed { reason: None, .. } => (Tone::Detail, "the agent has answered".into()),
        }
    }
}

fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%a %H:%M:%S %Z").to_string()
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

fn tally(checks: &[CheckRun]) -> String {
    let passed = checks.iter().filter(|check| check.result == CheckResult::Passed).count();
    let waived = checks.iter().filter(|check| check.waived.is_some()).count();
    match (passed, waived) {
        (0, 0) => ", not checked".into(),
        (_, 0) => format!(", {} passed", Count(passed, "check")),
        _ => format!(", {} passed, {waived} waived", Count(passed, "check")),
    }
}
