//! What the CLI, HTTP and MCP need to know about any module's error.

use std::fmt::{self, Display};

/// Decides the exit status and the HTTP status.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ErrorKind {
    /// The request or the set-up is wrong; nothing was started.
    Usage,
    NotFound,
    /// The request is fine, but not in the present state.
    Conflict,
    /// A program or server that is needed is missing.
    Unavailable,
    /// Plans have errors.
    InvalidPlans,
    /// Something broke on the way.
    Failed,
}

/// Implemented by each module's error enum.
pub(crate) trait Fault: std::error::Error {
    /// The kind, and a stable `snake_case` code for programs.
    fn class(&self) -> (ErrorKind, &'static str);

    /// What the user can do next.
    fn help(&self) -> Option<String> {
        None
    }
}

/// Any [`Fault`], ready to be shown.
#[derive(Debug, Clone)]
pub(crate) struct Error {
    pub kind: ErrorKind,
    pub code: &'static str,
    pub message: String,
    pub help: Option<String>,
}

impl<F: Fault> From<F> for Error {
    fn from(fault: F) -> Self {
        let (kind, code) = fault.class();
        let causes = std::iter::successors(Some(&fault as &dyn std::error::Error), |e| e.source());
        let message = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
        Self { kind, code, message, help: fault.help() }
    }
}

impl Error {
    /// For an error that stops work which the next run takes up again.
    pub(crate) fn with_way_on(mut self) -> Self {
        self.help.get_or_insert_with(|| "once that is mended, run the same command again".into());
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

/// A file operation that failed, with the path that `io::Error` leaves out.
#[derive(Debug, thiserror::Error)]
#[error("could not {verb} `{}`", path.display())]
pub(crate) struct FileError {
    verb: &'static str,
    path: std::path::PathBuf,
    source: std::io::Error,
}

impl Fault for FileError {
    fn class(&self) -> (ErrorKind, &'static str) {
        (ErrorKind::Failed, "io_error")
    }
}

/// `fs::read(&path).at("read", &path)?`
pub(crate) trait At<T> {
    fn at(self, verb: &'static str, path: &std::path::Path) -> Result<T, FileError>;
}

impl<T> At<T> for std::io::Result<T> {
    fn at(self, verb: &'static str, path: &std::path::Path) -> Result<T, FileError> {
        self.map_err(|source| FileError { verb, path: path.to_owned(), source })
    }
}
