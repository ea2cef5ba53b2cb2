//! The rules for checks, as task lists use them.

use super::check::{self, Check, Evidence, Expect, Gate, Steps};

impl Check {
    /// Those that a passage of Markdown mentions.
    pub(crate) fn all_in(passage: &str) -> Vec<Self> {
        check::extract(&Evidence { verify: passage.trim(), ..Evidence::default() })
    }

    /// For a text that is known to be meant as a command.
    pub(crate) fn of_command(command: &str) -> Vec<Self> {
        check::extract(&Evidence { automated: &[command.to_owned()], ..Evidence::default() })
    }

    /// For a command from the settings, which is trusted as written.
    pub(crate) fn of_project(command: &str) -> Self {
        let gate = Gate {
            script: command.to_owned(),
            expect: Expect::Success,
            project_wide: true,
            side_effects: false,
            steps: Steps::default(),
            signs: Vec::new(),
        };
        Self { command: command.to_owned(), gate: Some(gate), why_not: None }
    }

    pub(crate) fn without_gate(self, why: &str) -> Self {
        Self { gate: None, why_not: self.why_not.or_else(|| Some(why.to_owned())), ..self }
    }

    pub(crate) fn is_project_wide(&self) -> bool {
        self.gate.as_ref().is_some_and(|gate| gate.project_wide)
    }
}
