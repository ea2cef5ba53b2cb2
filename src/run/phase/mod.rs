//! A phase's own steps: opening it, checking the merged result after a wave, and closing it.

pub(super) mod branching;
mod closer;
mod merged;
mod open;
mod verifier;

pub(super) use closer::PhaseCloser;
pub(super) use merged::MergedWork;
pub(super) use open::open;
