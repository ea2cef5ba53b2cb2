//! When a phase gets plans, and when the loop between planner and checks ends.

use super::faults::{Fault, Weight};
use crate::event::{Planning, PlanningEvent, Question, QuestionKind};
use crate::text::Count;

/// Drafts that the planner may write before a person has to step in.
const MAX_ROUNDS: u32 = 3;

/// Of faults in a message to the user.
const MOST_SHOWN: usize = 5;

fn is_last_round(planning: &Planning) -> bool {
    planning.rounds >= MAX_ROUNDS || planning.unchanged
}

/// What follows from the faults that code has found in the draft.
pub(super) fn after_validation(planning: &Planning, found: &[Fault]) -> PlanningEvent {
    let texts = |least: Weight| -> Vec<_> {
        found.iter().filter(|fault| fault.weight >= least).map(|fault| fault.text.clone()).collect()
    };
    match (found.iter().map(|fault| fault.weight).max(), is_last_round(planning)) {
        (None | Some(Weight::Advice), _) | (Some(Weight::Warning), true) => PlanningEvent::Validated,
        (Some(Weight::Warning | Weight::Error), false) => PlanningEvent::Faulted { faults: texts(Weight::Advice) },
        (Some(Weight::Error), true) => {
            let rounds = Count(planning.rounds as usize, "round");
            let reason = format!("after {rounds}, the draft still has faults: {}", abridged(&texts(Weight::Error)));
            PlanningEvent::GaveUp { reason, faults: texts(Weight::Advice) }
        }
    }
}

/// What follows from the plan checker's blocking findings. A checker can be wrong, so the user has the last word.
pub(super) fn after_check(planning: &Planning, objections: Vec<String>) -> PlanningEvent {
    if objections.is_empty() {
        return PlanningEvent::Approved;
    }
    let question = is_last_round(planning).then(|| {
        let text = format!(
            "The plan checker still objects: {}. Answer \"approved\" to use the plans as they are, or tell the planner what to do.",
            abridged(&objections).trim_end_matches('.')
        );
        Question { task: 0, kind: QuestionKind::HumanVerify, text, options: Vec::new() }
    });
    PlanningEvent::Objected { objections, question }
}

/// Why a run plans no more for a phase's gaps, if it does not. `changed` is whether the last plans changed any file.
pub(super) fn end_of_gap_rounds(planning: &Planning, allowed: u32, changed: bool) -> Option<String> {
    if allowed == 0 {
        Some("`gap_rounds` is 0".into())
    } else if planning.gap_rounds >= allowed {
        Some(format!(
            "gaps remain after {} of gap plans; `--retry` allows more",
            Count(planning.gap_rounds as usize, "round")
        ))
    } else {
        (planning.gap_rounds > 0 && !changed)
            .then(|| "the last gap plans changed nothing; `--retry` allows more".into())
    }
}

fn abridged(faults: &[String]) -> String {
    let more = faults.len().checked_sub(MOST_SHOWN).filter(|&more| more > 0).map(|more| format!("and {more} more"));
    faults.iter().take(MOST_SHOWN).cloned().chain(more).collect::<Vec<_>>().join("; ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn step(event: &PlanningEvent) -> String {
        let asks = matches!(event, PlanningEvent::Objected { question: Some(_), .. });
        if asks { "asked".into() } else { serde_json::to_value(event).unwrap()["step"].as_str().unwrap().into() }
    }

    #[test]
    fn faults_go_back_until_the_rounds_end_or_nothing_changes() {
        for (weight, rounds, unchanged, expected) in [
            (Weight::Advice, 1, false, "validated"),
            (Weight::Warning, 2, false, "faulted"),
            (Weight::Warning, 3, false, "validated"),
            (Weight::Warning, 2, true, "validated"),
            (Weight::Error, 2, false, "faulted"),
            (Weight::Error, 2, true, "gave-up"),
            (Weight::Error, 3, false, "gave-up"),
        ] {
            let planning = Planning { rounds, unchanged, ..Planning::default() };
            let event = after_validation(&planning, &[Fault { weight, text: "x".into() }]);
            assert_eq!(step(&event), expected, "{weight:?} in round {rounds}");
        }
    }

    #[test]
    fn standing_objections_go_to_the_user() {
        for (objections, rounds, expected) in [(0, 3, "approved"), (1, 2, "objected"), (1, 3, "asked")] {
            let event = after_check(&Planning { rounds, ..Planning::default() }, vec!["x".into(); objections]);
            assert_eq!(step(&event), expected);
        }
    }

    #[test]
    fn gap_rounds_end_by_their_count_or_when_one_changes_nothing() {
        for (gap_rounds, allowed, changed, ends) in
            [(0, 0, true, true), (0, 2, false, false), (1, 2, true, false), (1, 2, false, true), (2, 2, true, true)]
        {
            let planning = Planning { gap_rounds, ..Planning::default() };
            assert_eq!(end_of_gap_rounds(&planning, allowed, changed).is_some(), ends, "{gap_rounds} of {allowed}");
        }
    }
}
