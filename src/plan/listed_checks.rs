//! The rules for checks, as task lists use them.

use super::Task;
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
    fn of_project(command: &str) -> Self {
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

impl Task {
    /// Makes the project's own build and tests its gates, unless they are already.
    pub(crate) fn add_project_gates<'a>(&mut self, commands: impl IntoIterator<Item = &'a str>) {
        for command in commands.into_iter().map(str::trim) {
            if !self.checks.iter().any(|check| check.command == command && check.gate.is_some()) {
                self.checks.retain(|check| check.command != command);
                self.checks.push(Check::of_project(command));
                self.listed.added_gates.push(command.to_owned());
            }
        }
    }
}
