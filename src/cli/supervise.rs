//! The ways in which planwave runs itself.

use std::process::ExitCode;

/// Handles an internal call before the command line is built, which keeps supervisors small.
pub(super) fn intercept() -> Option<ExitCode> {
    None
}
