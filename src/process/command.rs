//! A command as a value, which can be shown, stored and compared.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::Read;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CommandSpec {
    pub program: PathBuf,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub env_remove: Vec<String>,
}

impl CommandSpec {
    pub(crate) fn new(program: impl Into<PathBuf>) -> Self {
        Self { program: program.into(), ..Self::default() }
    }

    pub(crate) fn args(mut self, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    /// The program, then its arguments.
    pub(crate) fn words(&self) -> Vec<String> {
        std::iter::once(self.program.to_string_lossy().into_owned()).chain(self.args.iter().cloned()).collect()
    }

    pub(crate) fn to_command(&self) -> Command {
        let mut command = Command::new(&self.program);
        self.apply_to(&mut command);
        command
    }

    /// Adds the arguments and the changes to the environment.
    pub(crate) fn apply_to(&self, command: &mut Command) {
        for name in &self.env_remove {
            command.env_remove(name);
        }
        command.args(&self.args).envs(&self.env);
    }
}

/// What a short command prints; empty if it fails to start. Unlike `Command::output`, this works in the keeper of a
/// [`ProcessTree`](super::ProcessTree), whose reaper may take the exit status first.
pub(crate) fn printed_by(mut command: Command) -> String {
    let mut bytes = Vec::new();
    if let Ok(mut child) = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn() {
        let _ = child.stdout.take().map(|mut stdout| stdout.read_to_end(&mut bytes));
        let _ = child.wait();
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A quoted shell line. The environment is left out, because it may hold keys.
impl Display for CommandSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = |c: char| c.is_ascii_alphanumeric() || "-_./:,+@=".contains(c);
        let quote = |word: String| {
            if !word.is_empty() && word.chars().all(plain) {
                word
            } else {
                format!("'{}'", word.replace('\'', r"'\''"))
            }
        };
        f.write_str(&self.words().into_iter().map(quote).collect::<Vec<_>>().join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_the_shown_line_back_unchanged() {
        let words = ["it's", "$(date) `id`", "a\nb", "", "*", "--x=y"];
        let line = CommandSpec::new("printf").args(["<%s>"]).args(words).to_string();
        let printed = Command::new("sh").args(["-c", &line]).output().unwrap().stdout;
        assert_eq!(String::from_utf8(printed).unwrap(), words.map(|word| format!("<{word}>")).concat());
    }
}
