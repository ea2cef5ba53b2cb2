//! Finds a task's checks, and decides which of them can judge it.
//!
//! A check is a gate only when both the command and what it should do are plain. `prose` cuts commands out of
//! sentences and `expectation` reads what they should do; `shell` parses them; `program`, `english` and `hazard` say
//! what each one is; `script`, `pipeline` and `stage` write the script whose status is the verdict. Nothing here runs
//! anything.

mod by_hand;
mod catalogue;
mod effects;
mod english;
mod expectation;
mod extract;
mod fails_when;
mod gate;
mod hazard;
mod measure;
mod message;
mod outcome;
mod pipeline;
mod program;
mod prose;
mod repeat;
mod scratch;
mod script;
mod shell;
mod stage;
#[cfg(test)]
mod tests;
mod wording;

pub(super) use extract::{Evidence, extract};
pub(crate) use gate::{Check, Expect, Gate, Sign, Steps};
pub(crate) use outcome::{FailedItem, TestOutcome};
