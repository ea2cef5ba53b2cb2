//! The two output streams and the exit status.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::ColorChoice;
use console::style;
use serde::Serialize;
use serde_json::json;

use crate::diagnostic::Diagnostic;
use crate::error::{Error, ErrorKind};
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Done = 0,
    /// Work failed, plans have errors or verification found gaps.
    Failed = 1,
    /// Wrong usage or set-up; nothing was started.
    Usage = 2,
    /// Waiting for a person or a budget.
    Paused = 3,
    Interrupted = 130,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// Results go to stdout, everything else to stderr. A closed pipe is not an error.
#[derive(Debug, Clone, Copy)]
pub(super) struct Output {
    pub json: bool,
    pub verbose: bool,
    pub quiet: bool,
}

impl Output {
    pub(super) fn new(json: bool, verbose: bool, quiet: bool, color: ColorChoice) -> Self {
        if color != ColorChoice::Auto {
            console::set_colors_enabled(color == ColorChoice::Always);
            console::set_colors_enabled_stderr(color == ColorChoice::Always);
        }
        Self { json, verbose, quiet }
    }

    /// Prints a command's result: `value` with `--json`, else what `human` makes of it.
    pub(super) fn result<T: Serialize>(self, value: &T, human: impl FnOnce(&T) -> String) {
        if self.json {
            print_json(value);
        } else {
            print_line(human(value).trim_end());
        }
    }

    /// Prints a remark on stderr, unless `--quiet`.
    pub(super) fn note(self, message: impl Display) {
        if !self.quiet {
            eprint_line(message);
        }
    }

    pub(super) fn warn(self, message: impl Display) {
        let label = style("warning").for_stderr().yellow().bold();
        self.note(format_args!("{label}: {}", text::printable(&message.to_string())));
    }

    pub(super) fn fail(self, error: &Error) -> Exit {
        let label = style("error").for_stderr().red().bold();
        eprint_line(format_args!("{label}: {}", text::printable(&error.message)));
        if let Some(help) = &error.help {
            let label = style("help").for_stderr().cyan().bold();
            eprint_line(format_args!("{label}: {}", text::printable(help)));
        }
        if self.json {
            print_json(&json!({"error": error.to_string(), "code": error.code}));
        }
        match error.kind {
            ErrorKind::Usage | ErrorKind::NotFound | ErrorKind::Conflict | ErrorKind::Unavailable => Exit::Usage,
            ErrorKind::InvalidPlans | ErrorKind::Failed => Exit::Failed,
        }
    }
}

/// Shows help, the version or a usage error. `--json` holds even though the flags did not parse.
pub(super) fn refuse_usage(error: &clap::Error) -> Exit {
    let _ = error.print();
    if !error.use_stderr() {
        return Exit::Done;
    }
    if std::env::args_os().any(|arg| arg == "--json") {
        print_json(&json!({"error": error.to_string().trim_end(), "code": "usage"}));
    }
    Exit::Usage
}

/// Prints a line on stdout, and says whether anyone is still reading.
pub(super) fn print_line(line: impl Display) -> bool {
    writeln!(io::stdout().lock(), "{line}").is_ok()
}

pub(super) fn eprint_line(line: impl Display) {
    let _ = writeln!(io::stderr().lock(), "{line}");
}

fn print_json(value: &impl Serialize) {
    let mut stdout = io::BufWriter::new(io::stdout().lock());
    let _ = serde_json::to_writer_pretty(&mut stdout, value);
    let _ = writeln!(stdout);
}

/// Prints diagnostics on stderr; with `--quiet`, only the errors.
pub(super) fn show_diagnostics(out: Output, diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics.iter().filter(|diagnostic| diagnostic.is_error() || !out.quiet) {
        eprint_line(diagnostic.render(console::colors_enabled_stderr()) + "\n");
    }
}
