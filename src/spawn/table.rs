//! What a request to spawn means, given the state of the last session: the one table for every interface.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::{ErrorKind, Fault};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum SessionState {
    /// There is no session.
    Normal,
    Active,
    /// Its window or its supervisor vanished before it ended.
    Orphaned,
    Ended,
}

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    schemars::JsonSchema,
    strum::Display,
    utoipa::ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Mode {
    /// Start a session, or focus the active one
    #[default]
    Normal,
    /// Continue an orphaned session
    Resume,
    /// Drop an orphaned or ended session and start a new one
    Fresh,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Decision {
    Spawn,
    /// Return the session that is running.
    Focus,
    Resume,
    /// End the old session, then spawn.
    Replace,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum StateError {
    #[error("there is no session to resume")]
    NothingToResume,
    #[error("there is no session to clear")]
    NothingToClear,
    #[error("the session is still active")]
    Active,
    #[error("the session is orphaned: its window is gone, but it never ended")]
    Orphaned,
    #[error("the session has ended and cannot be resumed")]
    Ended,
    #[error("unknown mode `{0}`")]
    InvalidMode(String),
}

pub(crate) fn decide(state: SessionState, mode: Mode) -> Result<Decision, StateError> {
    match (state, mode) {
        (SessionState::Normal, Mode::Normal) => Ok(Decision::Spawn),
        (SessionState::Normal, Mode::Resume) => Err(StateError::NothingToResume),
        (SessionState::Normal, Mode::Fresh) => Err(StateError::NothingToClear),
        (SessionState::Active, Mode::Normal) => Ok(Decision::Focus),
        (SessionState::Active, Mode::Resume | Mode::Fresh) => Err(StateError::Active),
        (SessionState::Orphaned, Mode::Normal) => Err(StateError::Orphaned),
        (SessionState::Orphaned, Mode::Resume) => Ok(Decision::Resume),
        (SessionState::Orphaned, Mode::Fresh) => Ok(Decision::Replace),
        (SessionState::Ended, Mode::Normal | Mode::Fresh) => Ok(Decision::Spawn),
        (SessionState::Ended, Mode::Resume) => Err(StateError::Ended),
    }
}

impl FromStr for Mode {
    type Err = StateError;

    fn from_str(text: &str) -> Result<Self, StateError> {
        clap::ValueEnum::from_str(text, false).map_err(|_| StateError::InvalidMode(text.to_owned()))
    }
}

impl Fault for StateError {
    fn class(&self) -> (ErrorKind, &'static str) {
        match self {
            Self::NothingToResume => (ErrorKind::Usage, "no_session_to_resume"),
            Self::NothingToClear => (ErrorKind::Usage, "no_session_to_clear"),
            Self::Active => (ErrorKind::Conflict, "session_active"),
            Self::Orphaned => (ErrorKind::Conflict, "session_orphaned"),
            Self::Ended => (ErrorKind::Usage, "session_ended"),
            Self::InvalidMode(_) => (ErrorKind::Usage, "invalid_mode"),
        }
    }

    fn help(&self) -> Option<String> {
        let help = match self {
            Self::NothingToResume | Self::NothingToClear | Self::Ended => "mode `normal` starts a new one",
            Self::Active => "mode `normal` focuses it, and `planwave session stop` ends it",
            Self::Orphaned => "mode `resume` continues it, and mode `fresh` starts over",
            Self::InvalidMode(_) => "use `normal`, `resume` or `fresh`",
        };
        Some(help.to_owned())
    }
}
