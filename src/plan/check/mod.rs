//! Finds a task's checks, and decides which of them can judge it.

mod gate;

pub(crate) use gate::{Check, Expect, Gate};

/// What a task says about how to check it.
#[derive(Default)]
pub(super) struct Evidence<'a> {
    pub automated: &'a [String],
    pub verify: &'a str,
    pub criteria: &'a str,
    pub name: &'a str,
    pub done: &'a str,
}

pub(super) fn extract(evidence: &Evidence) -> Vec<Check> {
    let gate = |command: &String| Gate { script: command.clone(), expect: Expect::Success, project_wide: false };
    let check = |command: &String| Check { command: command.clone(), gate: Some(gate(command)), why_not: None };
    evidence.automated.iter().map(check).collect()
}
