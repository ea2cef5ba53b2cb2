//! Why a path gave no plans to run.

use std::path::PathBuf;

use crate::error::{ErrorKind, Fault};
use crate::plan::Format;
use crate::text;

#[derive(Debug, thiserror::Error)]
pub(crate) enum FormatError {
    #[error("there is no file or folder `{0}`")]
    Missing(String),
    #[error("`{0}` is neither a plan nor a task list")]
    NoTasks(String),
    #[error("name the task list to run; these were found:{}", listing(.0))]
    Choose(Vec<(PathBuf, Format)>),
}

fn listing(lists: &[(PathBuf, Format)]) -> String {
    let line =
        |(path, format): &(PathBuf, Format)| format!("\n  {} ({format})", text::printable(&path.to_string_lossy()));
    lists.iter().map(line).collect()
}

impl Fault for FormatError {
    fn class(&self) -> (ErrorKind, &'static str) {
        match self {
            Self::Missing(_) => (ErrorKind::NotFound, "plan_not_found"),
            Self::NoTasks(_) => (ErrorKind::Usage, "invalid_phase"),
            Self::Choose(_) => (ErrorKind::Usage, "plan_ambiguous"),
        }
    }

    fn help(&self) -> Option<String> {
        Some(match self {
            Self::Missing(_) => "`planwave validate` lists the plans that it finds".into(),
            Self::NoTasks(_) => "write each task as `- [ ] text`, outside code blocks and comments".into(),
            Self::Choose(lists) => {
                let first = text::printable(&lists.first()?.0.to_string_lossy());
                format!("for example, `planwave run {}`", shlex::try_quote(&first).ok()?)
            }
        })
    }
}
