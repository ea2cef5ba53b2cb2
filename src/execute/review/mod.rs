//! From a plan's last task to its landing: its own verification, a reviewer, and rounds of fixes.
//!
//! `docs/proof.md` gives the rules. `settle` is pure, and says what a reviewer's answer makes of the findings.

mod answer;
mod diff;
mod ending;
mod fix;
mod prompt;
mod proofs;
mod reviewer;
mod settle;
mod verification;

pub(crate) use answer::Answer;
pub(super) use ending::{act_on_reply, ask, begin_round, end};
pub(super) use fix::Fixer;
pub(super) use reviewer::Reviewer;
pub(super) use verification::{run_proofs, verify_plan};
