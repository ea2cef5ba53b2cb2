//! What the end of a launch means.

use jiff::Timestamp;

use super::answer::answer_in;
use crate::event::{AgentReport, Claim, Purpose, Trouble};
use crate::harness::{Failure, FailureKind};
use crate::spawn::{Ending, Outcome, ReportStatus};
use crate::text;

const NOTES_WIDTH: usize = 4000;

/// The status after `SIGKILL`, which comes from outside the agent.
const KILLED: i32 = 137;

pub(super) enum LaunchEnd {
    /// The agent had its chance, and what it did can be judged.
    Reported(AgentReport),
    Stopped,
    Limited {
        resets_at: Option<Timestamp>,
    },
    LoginFailed {
        message: String,
    },
    /// The provider never answered.
    Unreachable {
        message: String,
    },
    /// The harness or the provider would not take the launch.
    Rejected {
        message: String,
    },
    /// The agent had no fair chance.
    Unfair {
        reason: &'static str,
    },
}

impl LaunchEnd {
    pub(super) fn of(outcome: &Outcome, purpose: Purpose) -> Self {
        match (&outcome.failure, &outcome.ending) {
            (Some(Failure { kind: FailureKind::Login, message }), _) => Self::LoginFailed { message: message.clone() },
            (Some(Failure { kind: FailureKind::Limit { resets_at }, .. }), _) => {
                Self::Limited { resets_at: *resets_at }
            }
            (Some(Failure { kind: FailureKind::SessionLost, .. }), _) => {
                Self::Unfair { reason: "the harness had lost its session" }
            }
            (Some(Failure { kind: FailureKind::Outage, message }), _) => Self::Unreachable { message: message.clone() },
            (Some(Failure { kind: FailureKind::Rejected, message }), _) => Self::Rejected { message: message.clone() },
            (_, Ending::Stopped) => Self::Stopped,
            (_, Ending::Lost) => Self::Unfair { reason: "the agent vanished" },
            (_, Ending::Exited(KILLED)) => Self::Unfair { reason: "the agent was killed, perhaps for lack of memory" },
            (_, Ending::BudgetSpent) => Self::Unfair { reason: "the agent used up the budget" },
            _ => Self::Reported(report(outcome, purpose)),
        }
    }
}

/// The session that a later launch may carry on.
pub(super) fn session(outcome: &Outcome) -> Option<String> {
    let is_lost = matches!(outcome.failure, Some(Failure { kind: FailureKind::SessionLost, .. }));
    outcome.session.as_ref().filter(|_| !is_lost).map(ToString::to_string)
}

fn report(outcome: &Outcome, purpose: Purpose) -> AgentReport {
    let claim = match outcome.report.as_ref().map(|report| report.status) {
        None | Some(ReportStatus::Done) => Claim::Done,
        Some(ReportStatus::AlreadySatisfied) => Claim::AlreadySatisfied,
        Some(ReportStatus::Question) => Claim::Question,
        Some(ReportStatus::GateWrong) => Claim::GateWrong,
    };
    let notes = outcome.report.as_ref().map(|report| text::printable(report.notes.trim())).unwrap_or_default();
    let answer = purpose.answer_key().and_then(|key| answer_in(key, &outcome.report_text, &outcome.final_message));
    let admits_failure = outcome.report.as_ref().is_some_and(|report| report.admits_failure);
    AgentReport {
        claim,
        notes: notes.chars().take(NOTES_WIDTH).collect(),
        admits_failure,
        trouble: trouble(outcome),
        answer,
    }
}

fn trouble(outcome: &Outcome) -> Option<Trouble> {
    let transient = matches!(outcome.failure, Some(Failure { kind: FailureKind::Transient, .. }));
    let (what, cut_short) = match outcome.ending {
        Ending::IdleTimeout => ("the agent timed out: it was silent for longer than `idle_timeout`".into(), true),
        Ending::TimeLimit => ("the agent timed out: it ran for longer than `task_timeout`".into(), true),
        Ending::Exited(status) if status != 0 => (format!("the agent exited with status {status}"), transient),
        _ => outcome.failure.as_ref().map(|_| ("the agent failed".to_owned(), transient))?,
    };
    let said = outcome
        .failure
        .as_ref()
        .map(|failure| text::one_line(&failure.message, 500))
        .filter(|said| !what.ends_with(said));
    Some(Trouble { what: said.map_or_else(|| what.clone(), |said| format!("{what} ({said})")), cut_short, transient })
}
