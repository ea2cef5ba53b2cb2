//! The process between [`run_limited`](super::run_limited) and its command.
//!
//! Its standard input is a socket to the caller. When that closes, because time is up or the caller died, it ends the
//! command's whole tree.

use std::ffi::OsString;
use std::io::{self, Read, Seek, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::time::Duration;

use nix::sys::signal::Signal;

use super::detach::leave_session;
use super::{Ending, Event, GRACE, ProcessId, ProcessTree};

/// The first argument; then come the length of the command's input, and the command.
pub(crate) const GUARD_COMMAND: &str = "__guard";

/// How the command ended, or the system's error number if it could not start.
pub(super) type Verdict = Result<Ending, i32>;

pub(crate) fn guard(args: &[OsString]) -> io::Result<()> {
    // Done here, since a hook before `exec` would make the caller copy all its memory for each check.
    leave_session()?;
    let caller = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let verdict: Verdict =
        keep(args, caller.try_clone()?).map_err(|error| error.raw_os_error().unwrap_or(nix::libc::EINVAL));
    (&caller).write_all(&serde_json::to_vec(&verdict)?)
}

fn keep(args: &[OsString], mut caller: UnixStream) -> io::Result<Ending> {
    let [length, program, args @ ..] = args else { return Err(io::ErrorKind::InvalidInput.into()) };
    let mut command = Command::new(program);
    command.args(args).stdin(input(&mut caller, length.to_string_lossy().parse().map_err(io::Error::other)?)?);

    let keeper = ProcessId::current();
    let mut tree = ProcessTree::spawn(command, keeper.clone(), false)?;
    std::thread::spawn(move || {
        let _ = caller.read(&mut [0]);
        keeper.signal(Signal::SIGTERM);
    });
    let ending = loop {
        match tree.next(Duration::MAX, &mut |_, _| {}) {
            Some(Event::Ended(ending)) => break ending,
            Some(Event::Signal { number, .. }) => break Ending::Signalled(number),
            None => {}
        }
    };
    tree.end(GRACE, &mut |_, _| {});
    Ok(ending)
}

/// A file, unlike a pipe, needs no writer to wait for a command that may never read it.
fn input(caller: &mut UnixStream, length: u64) -> io::Result<Stdio> {
    if length == 0 {
        return Ok(Stdio::null());
    }
    let mut file = tempfile::tempfile()?;
    io::copy(&mut caller.take(length), &mut file)?;
    file.rewind()?;
    Ok(file.into())
}
