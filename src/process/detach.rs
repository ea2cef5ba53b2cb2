//! Starting processes that outlive their starter.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use nix::sys::signal::SigSet;
use nix::unistd::setsid;

use super::sweep::{DETACHED, MARK};

/// Starts a process that neither Ctrl-C, a closed terminal nor the end of a supervising agent reaches.
/// The caller chooses its standard streams.
pub(crate) fn spawn_detached(mut command: Command) -> io::Result<Child> {
    mark_detached(&mut command);
    in_own_session(&mut command).spawn()
}

/// As a supervisor's last argument, makes it call [`leave_session`] before anything else.
pub(crate) const DETACH_ARGUMENT: &str = "__detach";

/// [`spawn_detached`] for a supervisor. It detaches itself, which spares the caller a
/// copy of all its memory.
pub(crate) fn spawn_self_detached(mut command: Command) -> io::Result<Child> {
    mark_detached(&mut command);
    command.arg(DETACH_ARGUMENT).spawn()
}

/// Exempts what the command starts from being ended with the agent that we may be running under.
pub(crate) fn mark_detached(command: &mut Command) {
    command.env(MARK, DETACHED);
}

/// Keeps Ctrl-C from the command, which still has our terminal.
pub(crate) fn in_own_group(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

/// Leaves the terminal, and the process group that its signals go to.
pub(crate) fn leave_session() -> io::Result<()> {
    // A supervisor blocks signals, and its children would inherit that.
    SigSet::empty().thread_set_mask()?;
    setsid()?;
    Ok(())
}

#[expect(unsafe_code, reason = "the standard library has no stable way to call `setsid`")]
fn in_own_session(command: &mut Command) -> &mut Command {
    // SAFETY: both calls are async-signal-safe, and the function neither allocates nor locks.
    unsafe { command.pre_exec(leave_session) }
}
