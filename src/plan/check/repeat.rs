//! Whether a gate may be run more often than its plan asks, and whether that leaves anything behind.

use super::Check;
use super::program::{Call, Role};
use super::shell;

impl Check {
    pub(crate) fn is_repeatable(&self) -> bool {
        self.gate.as_ref().is_some_and(|gate| !gate.side_effects)
    }

    /// Whether it only searches and tests files, so that it runs no code and writes nothing.
    pub(crate) fn only_looks(&self) -> bool {
        let Some(script) = self.gate.as_ref().and_then(|gate| shell::parse(&gate.script)) else { return false };
        let mut commands = script.commands();
        commands.all(|command| {
            let call = Call::of(command);
            let is_harmless = matches!(call.role(), Role::Searches | Role::Probes)
                || ["", "cd", "echo", "exit", "false", "head", "set", "tail", "true", "wc"].contains(&call.program);
            is_harmless && command.target.is_none_or(|file| file == "/dev/null") && !call.has_arg(&["-exec", "-delete"])
        })
    }
}
