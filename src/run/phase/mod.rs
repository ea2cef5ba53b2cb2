//! A phase's own steps: opening it, checking the merged result after a wave, and closing it.

pub(super) mod branching;
mod closer;
mod gates;
mod merged;
mod missing_plans;
mod open;
mod papers;
mod sign_off;
mod truths;
mod verifier;

pub(super) use closer::PhaseCloser;
pub(super) use merged::MergedWork;
pub(super) use open::open;
