//! What can be wrong with a request about tickets, members or sessions.

use std::path::PathBuf;

use crate::error::{ErrorKind, Fault, FileError};
use crate::spawn::Handle;
use crate::text;

#[derive(Debug, thiserror::Error)]
pub(crate) enum TeamError {
    #[error("{0}")]
    Invalid(String),
    #[error("unknown status `{0}`")]
    InvalidStatus(String),
    #[error("there is no ticket `{0}`")]
    NoTicket(String),
    #[error("`{}` fits several tickets: {}", .0, text::list(.1.iter().map(|path| path.display())))]
    AmbiguousTicket(String, Vec<PathBuf>),
    #[error("another ticket is already at `{}`", .0.display())]
    TicketInTheWay(PathBuf),
    #[error("the `comments` in `{}` are no list, and a new one would overwrite them", .0.display())]
    UnreadableComments(PathBuf),
    #[error("`{}` is not in UTF-8, and a change would damage its text", .0.display())]
    TicketEncoding(PathBuf),
    #[error("several tickets have the id `{}`: {}", .0, text::list(.1.iter().map(|path| path.display())))]
    SharedId(String, Vec<PathBuf>),
    #[error("session `{0}` is still open on this ticket")]
    TicketInUse(Handle),
    #[error("`{0}` has no assignee")]
    Unassigned(String),
    #[error("there is no team member `{name}`")]
    NoMember { name: String, near: Option<String> },
    #[error("`{name}` {reason}, and cannot be launched")]
    MemberUnavailable { name: String, reason: String },
    #[error("a teammate named `{0}` is already at work")]
    NameTaken(String),
    #[error("there is no session `{0}`")]
    NoSession(String),
    #[error("`{}` fits several sessions: {}", .0, text::list(.1))]
    AmbiguousSession(String, Vec<Handle>),
    #[error("session `{0}` has no tmux window")]
    NoWindow(Handle),
    #[error("session `{0}` has ended")]
    Ended(Handle),
    #[error("session `{0}` is a plan's task, which its run judges and lands")]
    BelongsToRun(Handle),
    #[error("session `{0}` has no work that is kept or held")]
    NothingHeld(Handle),
    #[error("the work cannot land yet: {0}")]
    StillHeld(String),
    #[error("session `{0}` is at work, is the architect, or has been retried already")]
    NoRetry(Handle),
    #[error(transparent)]
    File(#[from] FileError),
}

impl Fault for TeamError {
    fn class(&self) -> (ErrorKind, &'static str) {
        match self {
            Self::Invalid(_) | Self::BelongsToRun(_) => (ErrorKind::Usage, "validation_error"),
            Self::InvalidStatus(_) => (ErrorKind::Usage, "invalid_status"),
            Self::NoTicket(_) | Self::NoMember { .. } | Self::NoSession(_) => (ErrorKind::NotFound, "not_found"),
            Self::AmbiguousTicket(..) | Self::AmbiguousSession(..) => (ErrorKind::Usage, "ambiguous_id"),
            Self::TicketInTheWay(_) | Self::UnreadableComments(_) | Self::TicketEncoding(_) | Self::SharedId(..) => {
                (ErrorKind::Conflict, "ticket_conflict")
            }
            Self::TicketInUse(_) => (ErrorKind::Conflict, "session_active"),
            Self::Unassigned(_) => (ErrorKind::Usage, "no_assignee"),
            Self::MemberUnavailable { .. } => (ErrorKind::Usage, "member_unavailable"),
            Self::NameTaken(_) => (ErrorKind::Conflict, "name_taken"),
            Self::NoWindow(_) => (ErrorKind::Conflict, "no_window"),
            Self::Ended(_) => (ErrorKind::Usage, "session_ended"),
            Self::NothingHeld(_) => (ErrorKind::Conflict, "nothing_held"),
            Self::StillHeld(_) => (ErrorKind::Conflict, "work_held"),
            Self::NoRetry(_) => (ErrorKind::Conflict, "cannot_retry"),
            Self::File(error) => error.class(),
        }
    }

    fn help(&self) -> Option<String> {
        Some(match self {
            Self::Invalid(_) | Self::BelongsToRun(_) | Self::File(_) => return None,
            Self::InvalidStatus(_) => "use `backlog`, `progress`, `review` or `done`".into(),
            Self::NoTicket(_) => "`planwave ticket list` shows the ids".into(),
            Self::AmbiguousTicket(..) => "name it by one of these paths".into(),
            Self::SharedId(..) => {
                "an agent finds its ticket by that, so give each file a name and an `id` of its own".into()
            }
            Self::TicketEncoding(_) => "save it as UTF-8".into(),
            Self::TicketInUse(handle) => format!("conclude it, or run `planwave session stop {handle}`"),
            Self::TicketInTheWay(_) => "rename one of the two files".into(),
            Self::UnreadableComments(_) => "make them a YAML list, each with an `author` and a `text`".into(),
            Self::Unassigned(_) => "assign it, or name the member to launch".into(),
            Self::NoMember { near: Some(near), .. } => format!("did you mean `{near}`?"),
            Self::NoMember { .. } | Self::MemberUnavailable { .. } => "`planwave agents list` shows the team".into(),
            Self::NameTaken(_) => "choose another name, or stop that teammate".into(),
            Self::NoSession(_) | Self::AmbiguousSession(..) => "`planwave session list` shows the handles".into(),
            Self::NoWindow(handle) => format!("`planwave session log {handle}` shows what it printed"),
            Self::Ended(handle) | Self::NothingHeld(handle) | Self::NoRetry(handle) => {
                format!("`planwave session show {handle}` says where its work is")
            }
            Self::StillHeld(_) => "clear the way and land it again, or retry the session".into(),
        })
    }
}
