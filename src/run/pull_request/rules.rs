//! What follows from the state of a pull request's checks.

use crate::event::{Checks, Commit, PlanRecord, RunState};

/// Repairs of one run, unless `--retry` allows as many again.
pub(super) const MOST_REPAIRS: usize = 2;

/// All that the rule needs to know of a repair.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum RepairState {
    /// It was cut short, or something other than its agent failed.
    Unfinished,
    /// It ended without a commit, and the branch has not moved since.
    Fruitless,
    Over,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum NextRepair {
    Resume,
    Begin,
    GiveUp,
}

impl RepairState {
    pub(super) fn of(record: &PlanRecord, head: &Commit) -> Self {
        let is_given_up = record.question.is_some() || record.failure.as_ref().is_some_and(|failure| failure.exhausted);
        match &record.base {
            Some(base) if base != head => Self::Over,
            _ if is_given_up || record.landed.is_some() => Self::Fruitless,
            _ => Self::Unfinished,
        }
    }
}

/// `forgiven` repairs were made before the user passed `--retry`.
pub(super) fn next_repair(repairs: &[RepairState], forgiven: usize) -> NextRepair {
    let counted = repairs.get(forgiven..).unwrap_or_default();
    match (repairs.last(), counted.last()) {
        (Some(RepairState::Unfinished), _) => NextRepair::Resume,
        (_, Some(RepairState::Fruitless)) => NextRepair::GiveUp,
        _ if counted.len() >= MOST_REPAIRS => NextRepair::GiveUp,
        _ => NextRepair::Begin,
    }
}

/// How a run ends whose plans are all done.
pub(super) fn state_after(checks: Checks) -> RunState {
    match checks {
        Checks::Passed | Checks::None => RunState::Done,
        Checks::Failed => RunState::Failed,
        Checks::Pending | Checks::TimedOut => RunState::Paused,
    }
}

#[cfg(test)]
mod tests {
    use super::NextRepair::*;
    use super::RepairState::*;
    use super::*;

    #[test]
    fn repairs_end_by_their_count_or_when_one_changes_nothing() {
        for (repairs, forgiven, expected) in [
            (&[][..], 0, Begin),
            (&[Over], 0, Begin),
            (&[Over, Over], 0, GiveUp),
            (&[Over, Unfinished], 0, Resume),
            (&[Fruitless], 0, GiveUp),
            (&[Fruitless], 1, Begin),
            (&[Over, Over, Over], 2, Begin),
            (&[Over, Unfinished], 2, Resume),
        ] {
            assert_eq!(next_repair(repairs, forgiven), expected, "{repairs:?} {forgiven}");
        }
    }
}
