//! What a phase's planner asks, and what it decided without asking.

use super::item::{Attention, Kind};
use crate::event::PhaseRecord;
use crate::store::StoredRun;

pub(super) fn questions(stored: &StoredRun) -> Vec<Attention> {
    let ask = |phase: &PhaseRecord| {
        let next = format!("answer with `planwave answer {} \"…\"`", phase.number);
        Some(Kind::Question.about_phase(phase, &phase.planning.question()?.text).with_next(next))
    };
    stored.phases.iter().filter_map(ask).collect()
}

pub(super) fn guesses(stored: &StoredRun) -> Vec<Attention> {
    let mut items = Vec::new();
    for phase in &stored.phases {
        let guesses = phase.planning.guesses.iter();
        items.extend(guesses.map(|guess| Kind::Guess.about_phase(phase, format!("the planner's guess: {guess}"))));
    }
    items
}
