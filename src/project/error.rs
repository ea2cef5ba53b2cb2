//! Why a project, its settings or one of its phases could not be had.

use std::io;
use std::path::PathBuf;

use super::PhaseNumber;
use crate::error::{ErrorKind, Fault, FileError};
use crate::text;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ProjectError {
    #[error("there is no folder `{}`", .0.display())]
    NoFolder(PathBuf),
    #[error("could not read the settings in `{}`", path.display())]
    UnreadableSettings { path: PathBuf, source: io::Error },
    #[error("{}:{line}: {reason}\n{line:>5} | {written}", path.display())]
    BadSetting { path: PathBuf, line: usize, written: String, reason: String },
    #[error("`{name}` is `{value}`: {reason}")]
    BadVariable { name: String, value: String, reason: String },
    #[error("there is no `.planning` folder in `{}` or above it", .0.display())]
    NoPlanning(PathBuf),
    #[error("there is no phase `{spec}`")]
    NoSuchPhase { spec: String, near: Option<String>, current: Vec<PhaseNumber> },
    #[error("phase `{0}` is in the roadmap, but has not been planned")]
    Unplanned(PhaseNumber),
    #[error("`{spec}` fits several phases: {}", text::list(folders.iter().map(|folder| folder.display())))]
    AmbiguousPhase { spec: String, folders: Vec<PathBuf> },
    #[error("`{0}` is a file, not a phase")]
    NotAFolder(String),
    #[error("`{spec}` lies outside the project in `{}`", root.display())]
    OutsideProject { spec: String, root: PathBuf },
    #[error("phase `{last}` comes before phase `{first}`")]
    Backwards { first: PhaseNumber, last: PhaseNumber },
    #[error("`.mcp.json` cannot be extended: {0}")]
    BadMcpConfig(String),
    #[error(transparent)]
    File(#[from] FileError),
}

impl Fault for ProjectError {
    fn class(&self) -> (ErrorKind, &'static str) {
        match self {
            Self::NoFolder(_) | Self::NoPlanning(_) => (ErrorKind::NotFound, "no_project"),
            Self::UnreadableSettings { .. } | Self::BadSetting { .. } | Self::BadVariable { .. } => {
                (ErrorKind::Usage, "invalid_settings")
            }
            Self::NoSuchPhase { .. } | Self::Unplanned(_) => (ErrorKind::NotFound, "phase_not_found"),
            Self::BadMcpConfig(_) => (ErrorKind::Usage, "invalid_mcp_config"),
            Self::File(error) => error.class(),
            Self::AmbiguousPhase { .. } => (ErrorKind::Usage, "phase_ambiguous"),
            Self::NotAFolder(_) | Self::OutsideProject { .. } | Self::Backwards { .. } => {
                (ErrorKind::Usage, "invalid_phase")
            }
        }
    }

    fn help(&self) -> Option<String> {
        Some(match self {
            Self::NoFolder(_) | Self::UnreadableSettings { .. } | Self::BadSetting { .. } | Self::File(_) => {
                return None;
            }
            Self::BadMcpConfig(_) => "correct it and run this again; nothing was changed".into(),
            Self::BadVariable { name, .. } => format!("correct or unset `{name}`"),
            Self::NoPlanning(_) => {
                "run this in a project that GSD planned, name one with `-C DIR`, or try `planwave demo`".into()
            }
            Self::NoSuchPhase { near: Some(near), .. } => format!("did you mean `{near}`?"),
            Self::NoSuchPhase { current, .. } if current.is_empty() => {
                "`.planning/phases` holds no phases; plan one with `planwave run --goal TEXT` or `/gsd:plan-phase`"
                    .into()
            }
            Self::NoSuchPhase { current, .. } => format!("the current phases are {}", text::list(current)),
            Self::Unplanned(number) => {
                format!("plan it with `/gsd:plan-phase {number}` or `planwave plan-phase {number}`")
            }
            Self::AmbiguousPhase { .. } => "name one by its path".into(),
            Self::NotAFolder(_) => "name the folder that holds it; plans that have a summary are skipped".into(),
            Self::OutsideProject { .. } => "choose its project with `-C DIR`".into(),
            Self::Backwards { .. } => "`--through` names the last phase to run".into(),
        })
    }
}
