//! Whether a gate may be run more often than its plan asks, and whether that is of any use.

use std::path::Path;

use super::Check;
use super::program::{Call, Role};
use super::shell;

impl Check {
    pub(crate) fn is_repeatable(&self) -> bool {
        self.gate.as_ref().is_some_and(|gate| !gate.side_effects)
    }

    /// As the gate of a task that only writes tests does.
    pub(crate) fn wants_tests_to_fail(&self) -> bool {
        self.command.starts_with("! ") && self.command.contains("test") && !self.only_looks()
    }

    /// Whether a change to any of `files` could alter its result.
    pub(crate) fn may_read<'p>(&self, mut files: impl Iterator<Item = &'p Path>) -> bool {
        !reads_only_named_files(&self.command) || files.any(|path| names(&self.command, path))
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

/// As `test -f a.txt` and `grep -q word a.txt` do.
fn reads_only_named_files(command: &str) -> bool {
    let is_plain = |step: &str| {
        let mut words = step.split_whitespace();
        let is_recursive = |word: &str| word.starts_with('-') && word.contains(['r', 'R']);
        matches!(words.next(), Some("test" | "[" | "grep")) && !words.any(is_recursive)
    };
    !command.contains(['$', '`', '*', '?', '{', '|', ';', '\n', '<']) && command.split("&&").all(is_plain)
}

/// By its name, or as a folder that holds it and ends a path in the command.
fn names(command: &str, path: &Path) -> bool {
    let mut last_parts = command.split([' ', '"', '\'']).filter_map(|word| Path::new(word).file_name());
    last_parts.any(|part| path.iter().any(|own| own == part))
        || path.file_name().is_some_and(|name| command.contains(&*name.to_string_lossy()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_looks_at_files_are_known_not_to_read_others() {
        assert!(["test -f a.txt", "grep -q x a.txt && [ -s b.txt ]"].into_iter().all(reads_only_named_files));
        assert!(
            !["grep -rq x src", "grep x *.js", "test -n \"$(ls)\"", "node a.js"]
                .into_iter()
                .any(reads_only_named_files)
        );
        assert!(
            names("test ! -e src/old", Path::new("src/old/a.js")) && !names("test -f src/a.js", Path::new("src/b.js"))
        );
    }
}
