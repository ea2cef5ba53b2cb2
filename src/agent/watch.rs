//! Following one launch, and turning what it does into events.

use jiff::Timestamp;

use crate::error::Error;
use crate::event::{AgentEvent, AgentReport, AgentRun, Claim, Trouble};
use crate::harness::{Failure, FailureKind};
use crate::process::StopFlag;
use crate::spawn::{Ending, Launch, LaunchRequest, Launches, Outcome, ReportStatus};
use crate::text;

const NOTES_WIDTH: usize = 4000;

/// What the end of a launch calls for.
pub(crate) enum CallEnd {
    /// The report is recorded, and the work can be judged.
    Judge,
    Stopped,
    Limited {
        resets_at: Option<Timestamp>,
    },
    LoginFailed {
        message: String,
    },
    /// The agent had no fair chance.
    Again {
        reason: String,
    },
}

/// The record of a launch that is about to start.
pub(crate) fn announce(request: &LaunchRequest, agent: &str) -> AgentRun {
    AgentRun {
        handle: request.handle.to_string(),
        agent: agent.to_owned(),
        harness: request.harness.name().to_owned(),
        model: request.model.clone(),
        started: Timestamp::now(),
        ..AgentRun::default()
    }
}

/// `None` if it never started, or started on another machine.
pub(crate) fn reopen(launches: &Launches, run: &AgentRun) -> Option<Launch> {
    launches.open(&run.handle.parse().ok()?)
}

/// Waits for the end, and returns the agent's final message and what to do next.
pub(crate) fn watch(
    launch: &Launch,
    stop: &StopFlag,
    mut record: impl FnMut(AgentEvent) -> Result<(), Error>,
) -> Result<(String, CallEnd), Error> {
    let outcome = launch.wait(stop, |progress| {
        // Losing progress is no reason to abandon an agent; a broken store shows at its end.
        let _ = record(AgentEvent::Active { action: progress.action, usage: progress.usage });
    });
    let end = end(&outcome);
    let session_lost = matches!(outcome.failure, Some(Failure { kind: FailureKind::SessionLost, .. }));
    record(AgentEvent::Ended {
        usage: outcome.usage,
        session: outcome.session.as_ref().filter(|_| !session_lost).map(ToString::to_string),
        report: matches!(end, CallEnd::Judge).then(|| report(&outcome)),
    })?;
    Ok((outcome.final_message, end))
}

fn end(outcome: &Outcome) -> CallEnd {
    let again = |reason: &str| CallEnd::Again { reason: reason.into() };
    match (&outcome.failure, &outcome.ending) {
        (Some(Failure { kind: FailureKind::Login, message }), _) => CallEnd::LoginFailed { message: message.clone() },
        (Some(Failure { kind: FailureKind::Limit { resets_at }, .. }), _) => CallEnd::Limited { resets_at: *resets_at },
        (Some(Failure { kind: FailureKind::SessionLost, .. }), _) => again("the harness had lost its session"),
        (_, Ending::Stopped) => CallEnd::Stopped,
        (_, Ending::Lost) => again("the agent vanished"),
        (_, Ending::BudgetSpent) => again("the agent used up the budget"),
        _ => CallEnd::Judge,
    }
}

fn report(outcome: &Outcome) -> AgentReport {
    let claim = match outcome.report.as_ref().map(|report| report.status) {
        None | Some(ReportStatus::Done) => Claim::Done,
        Some(ReportStatus::AlreadySatisfied) => Claim::AlreadySatisfied,
        Some(ReportStatus::Question) => Claim::Question,
        Some(ReportStatus::GateWrong) => Claim::GateWrong,
    };
    let notes = outcome.report.as_ref().map(|report| text::printable(report.notes.trim())).unwrap_or_default();
    AgentReport { claim, notes: notes.chars().take(NOTES_WIDTH).collect(), trouble: trouble(outcome) }
}

fn trouble(outcome: &Outcome) -> Option<Trouble> {
    let transient = matches!(outcome.failure, Some(Failure { kind: FailureKind::Transient, .. }));
    let (what, cut_short) = match outcome.ending {
        Ending::IdleTimeout => ("the agent timed out: it was silent for longer than `idle_timeout`".into(), true),
        Ending::TimeLimit => ("the agent timed out: it ran for longer than `task_timeout`".into(), true),
        Ending::Exited(status) if status != 0 => (format!("the agent exited with status {status}"), transient),
        _ => outcome.failure.as_ref().map(|_| ("the agent failed".to_owned(), transient))?,
    };
    let said =
        outcome.failure.as_ref().map(|failure| text::one_line(&failure.message, 500)).filter(|said| !said.is_empty());
    Some(Trouble { what: said.map_or_else(|| what.clone(), |said| format!("{what} ({said})")), cut_short, transient })
}
