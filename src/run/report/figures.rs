//! A run's figures in words, the same in the terminal and in Markdown.

use indicatif::HumanCount;
use jiff::{SignedDuration, Timestamp};

use crate::event::{PhaseState, RunState, Score};
use crate::run::attention::Proof;
use crate::run::spending::PurposeSpending;
use crate::run::view::{PhaseView, PlanView, RunView};
use crate::text::Count;

pub(crate) fn duration(seconds: i64) -> String {
    format!("{:#}", SignedDuration::from_secs(seconds))
}

pub(crate) fn dollars(cost: f64) -> String {
    format!("${cost:.2}")
}

pub(crate) fn totals(run: &RunView) -> String {
    let last_seen = run.finished.or((run.state == RunState::Running).then(Timestamp::now));
    let time = last_seen.map(|end| format!(", {}", duration(run.started.duration_until(end).as_secs())));
    let cost = run.cost_usd.map_or_else(|| "no cost reported".into(), dollars);
    let tokens = match (run.input_tokens, run.output_tokens) {
        (0, 0) => String::new(),
        (input, output) => format!(", {} tokens in and {} out", HumanCount(input), HumanCount(output)),
    };
    format!("run {} on {}{}, {cost}{tokens}", run.run, run.branch, time.unwrap_or_default())
}

/// Such as `2 proved, 1 unproved`. Empty if the plans have no task that needs proof.
pub(crate) fn proofs<'a>(plans: impl IntoIterator<Item = &'a PlanView> + Clone) -> String {
    let words = [(Proof::Proved, "proved"), (Proof::Reviewed, "only reviewed"), (Proof::Unproved, "unproved")];
    let tallies = words.into_iter().filter_map(|(proof, word)| {
        let count: usize = plans.clone().into_iter().map(|plan| plan.count(proof)).sum();
        (count > 0).then(|| format!("{count} {word}"))
    });
    tallies.collect::<Vec<_>>().join(", ")
}

pub(crate) fn verdict(phase: &PhaseView) -> String {
    match (phase.state, phase.verified) {
        (PhaseState::GapsFound, _) => format!("has {}", Count(phase.gaps.len(), "gap")),
        _ if !phase.unconfirmed.is_empty() => "waits for you to look at it".into(),
        (PhaseState::Open, _) => "is not verified yet".into(),
        (PhaseState::Passed, Some(Score { passed, total })) if phase.repaired_since => {
            format!("was verified, {passed} of {total}, before a repair of CI changed the code")
        }
        (PhaseState::Passed, Some(Score { passed, total })) => format!("is verified, {passed} of {total}"),
        (PhaseState::Passed, None) => "is closed, but nothing was verified".into(),
    }
}

/// The share of the input that came from the provider's cache.
pub(crate) fn cache_hits(spending: &PurposeSpending) -> Option<String> {
    spending.cached_input_tokens.saturating_mul(100).checked_div(spending.input_tokens).map(|share| format!("{share}%"))
}
