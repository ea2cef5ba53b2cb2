//! The ways in which planwave runs itself.

use std::process::ExitCode;

use super::output::eprint_line;
use crate::{process, spawn};

/// Handles an internal call before the command line is built, which keeps supervisors small.
pub(super) fn intercept() -> Option<ExitCode> {
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    let (command, args) = args.split_first()?;
    let result = match command.to_str()? {
        process::GUARD_COMMAND => process::guard(args),
        spawn::SUPERVISE_COMMAND => match args.split_last() {
            Some((last, args)) if last == process::DETACH_ARGUMENT => {
                process::leave_session().and_then(|()| spawn::supervise(args))
            }
            _ => spawn::supervise(args),
        },
        spawn::HOOK_COMMAND => spawn::hook(args),
        _ => return None,
    };
    Some(
        result
            .inspect_err(|error| eprint_line(format_args!("planwave: {error}")))
            .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS),
    )
}
