//! Telling the agent's own failures from the provider's and the program's, by what happened rather than by wording.

use super::FailureKind;

/// Whether the model ever came into it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// It spoke or used a tool, or files changed.
    Answered,
    /// The harness shows each reply, and showed none.
    Unanswered,
    /// The harness does not show its replies.
    Unknown,
}

/// The kind that a failure has in the end. `request_failed` says that the program itself blamed a request to the model.
pub(super) fn settle(kind: FailureKind, reach: Reach, request_failed: bool) -> FailureKind {
    match (kind, reach) {
        (FailureKind::Transient, Reach::Unanswered | Reach::Unknown) => FailureKind::Outage,
        (FailureKind::Other, Reach::Unanswered) if request_failed => FailureKind::Outage,
        (FailureKind::Other, Reach::Unanswered) => FailureKind::Rejected,
        (FailureKind::Other, Reach::Answered) if request_failed => FailureKind::Transient,
        // Such as a conversation that the agent let grow too long.
        (FailureKind::Rejected, Reach::Answered | Reach::Unknown) => FailureKind::Other,
        _ => kind,
    }
}

#[cfg(test)]
mod tests {
    use super::FailureKind::{Login, Other, Outage, Rejected, Transient};
    use super::Reach::{Answered, Unanswered, Unknown};
    use super::*;

    #[test]
    fn a_failure_before_any_answer_is_never_the_agents() {
        for (kind, reach, request_failed, expected) in [
            (Transient, Unanswered, false, Outage),
            (Transient, Unknown, false, Outage),
            (Transient, Answered, true, Transient),
            (Other, Unanswered, true, Outage),
            (Other, Unanswered, false, Rejected),
            (Other, Answered, true, Transient),
            (Other, Answered, false, Other),
            (Other, Unknown, false, Other),
            (Rejected, Unanswered, true, Rejected),
            (Rejected, Answered, true, Other),
            (Login, Unanswered, true, Login),
        ] {
            assert_eq!(settle(kind, reach, request_failed), expected, "{kind:?} {reach:?} {request_failed}");
        }
    }
}
