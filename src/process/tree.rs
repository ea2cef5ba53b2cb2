//! Keeping one command and everything that it starts.
//!
//! A keeper adopts orphans, reaps every child and takes over the signals, so it must be a process of its own.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{SigSet, SigmaskHow, Signal, killpg};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::{Pid, getpgrp, tcgetpgrp, tcsetpgrp};

use super::sweep::{self, MARK};
use super::{Ending, ProcessId, platform};

const HANDLED: [Signal; 4] = [Signal::SIGTERM, Signal::SIGINT, Signal::SIGHUP, Signal::SIGUSR1];
/// Bounds the last reading, in case something that we must not end holds a pipe and keeps writing.
const LAST_READS: usize = 1024;
/// Each read is decoded and copied several times, so its size sets the memory that a noisy agent costs.
const READ_SIZE: usize = 4 * 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stream {
    Stdout,
    Stderr,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Event {
    /// The command itself ended; what it started may live on.
    Ended(Ending),
    /// The keeper was asked to stop, or lost its terminal.
    Signal {
        number: i32,
        /// Whether that was [`Request::StopNow`](super::Request::StopNow).
        is_urgent: bool,
    },
}

/// What the helper threads tell the keeper: the first of two bytes on a pipe.
mod notice {
    pub(super) const EXITED: u8 = 0;
    pub(super) const KILLED: u8 = 1;
    pub(super) const SIGNAL: u8 = 2;
    pub(super) const CHILDLESS: u8 = 3;
}

pub(crate) struct ProcessTree {
    keeper: ProcessId,
    root: Pid,
    pipes: Vec<(Stream, File)>,
    notices: PipeReader,
    adopts_orphans: bool,
    /// Known without a look at the process table, which is the usual case.
    is_empty: bool,
}

impl ProcessTree {
    /// Starts `command` in its own process group. With `foreground`, that group gets the terminal.
    /// Call this before starting any thread: only later threads leave the signals to us.
    pub(crate) fn spawn(mut command: Command, keeper: ProcessId, foreground: bool) -> io::Result<Self> {
        let adopts_orphans = platform::adopt_orphans();
        let (notices, from_reaper) = io::pipe()?;
        let from_signals = from_reaper.try_clone()?;
        command.env(MARK, sweep::mark_of(&keeper)).process_group(0);
        if foreground {
            give_terminal(&mut command)?;
        }
        let child = command.spawn()?;
        let root = Pid::from_raw(child.id().cast_signed());

        // Not earlier, because the command would inherit the mask.
        let handled = SigSet::from_iter(HANDLED);
        (handled | Signal::SIGTTOU).thread_block()?;
        thread::Builder::new().spawn(move || reap(root, foreground, from_reaper))?;
        thread::Builder::new().spawn(move || {
            while let Ok(signal) = handled.wait() {
                let _ = (&from_signals).write_all(&[notice::SIGNAL, signal as u8]);
            }
        })?;

        let stdout = child.stdout.map(|pipe| (Stream::Stdout, OwnedFd::from(pipe).into()));
        let stderr = child.stderr.map(|pipe| (Stream::Stderr, OwnedFd::from(pipe).into()));
        let pipes = stdout.into_iter().chain(stderr).collect();
        Ok(Self { keeper, root, pipes, notices, adopts_orphans, is_empty: false })
    }

    /// The command's own process, while it lives.
    pub(crate) fn root(&self) -> Option<ProcessId> {
        ProcessId::of(self.root.as_raw().cast_unsigned())
    }

    /// Waits for an event, or for output, which goes to `on_output`; at most for `timeout`.
    pub(crate) fn next(&mut self, timeout: Duration, on_output: &mut dyn FnMut(Stream, &[u8])) -> Option<Event> {
        let pipes = self.pipes.iter().map(|(_, pipe)| pipe.as_fd());
        let ready = readable(std::iter::once(self.notices.as_fd()).chain(pipes), timeout);
        self.read_pipes(&ready[1..], on_output);
        if ready[0] { self.read_notices() } else { None }
    }

    /// Ends whatever is left, by force after `grace`, and hands over its last output.
    pub(crate) fn end(&mut self, grace: Duration, on_output: &mut dyn FnMut(Stream, &[u8])) {
        if !self.is_empty {
            sweep::end(&self.keeper.clone(), Vec::new(), grace, |pause| {
                let start = Instant::now();
                while start.elapsed() < pause && !self.is_empty {
                    self.next(pause, on_output);
                }
            });
        }
        if !self.adopts_orphans {
            // macOS hides the environment of its own programs, so the mark does not find an orphaned `/bin/sleep`.
            let _ = killpg(self.root, Signal::SIGKILL);
        }
        for _ in 0..LAST_READS {
            let ready = readable(self.pipes.iter().map(|(_, pipe)| pipe.as_fd()), Duration::ZERO);
            if !ready.contains(&true) {
                break;
            }
            self.read_pipes(&ready, on_output);
        }
    }

    fn read_pipes(&mut self, ready: &[bool], on_output: &mut dyn FnMut(Stream, &[u8])) {
        let mut ready = ready.iter();
        let mut buffer = [0; READ_SIZE];
        self.pipes.retain_mut(|(stream, pipe)| {
            if ready.next() != Some(&true) {
                return true;
            }
            let count = pipe.read(&mut buffer).unwrap_or(0);
            if count > 0 {
                on_output(*stream, &buffer[..count]);
            }
            count > 0
        });
    }

    fn read_notices(&mut self) -> Option<Event> {
        let mut buffer = [0; 32];
        let count = self.notices.read(&mut buffer).ok()?;
        let (mut ended, mut signalled) = (None, None);
        for &[kind, value] in buffer[..count].as_chunks().0 {
            match kind {
                notice::EXITED => ended = Some(Ending::Exited(value.into())),
                notice::KILLED => ended = Some(Ending::Signalled(value.into())),
                notice::SIGNAL => signalled = Signal::try_from(i32::from(value)).ok(),
                _ => self.is_empty = self.adopts_orphans,
            }
        }
        let signalled =
            signalled.map(|signal| Event::Signal { number: signal as i32, is_urgent: signal == Signal::SIGUSR1 });
        signalled.or(ended.map(Event::Ended))
    }
}

/// Has the command take our terminal before its program starts. Afterwards would be too late: tmux leaves SIGTTIN
/// ignored, so a read from the background does not wait for the terminal, but fails.
#[expect(unsafe_code, reason = "the standard library has no other way to act between `fork` and `exec`")]
fn give_terminal(command: &mut Command) -> io::Result<()> {
    let terminal = io::stdin().as_fd().try_clone_to_owned()?;
    let take = move || {
        let before = SigSet::from(Signal::SIGTTOU).thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
        // If the window has closed, the keeper hears of it by a signal.
        let _ = tcsetpgrp(&terminal, getpgrp());
        Ok(before.thread_set_mask()?)
    };
    // SAFETY: these calls are async-signal-safe, and the closure neither allocates nor locks.
    unsafe { command.pre_exec(take) };
    Ok(())
}

fn reap(root: Pid, foreground: bool, mut notices: PipeWriter) {
    let flags = foreground.then_some(WaitPidFlag::WUNTRACED);
    loop {
        let mut message = match waitpid(None, flags) {
            Ok(WaitStatus::Exited(pid, status)) if pid == root => vec![notice::EXITED, status as u8],
            Ok(WaitStatus::Signaled(pid, signal, _)) if pid == root => vec![notice::KILLED, signal as u8],
            // After Ctrl-Z there is no shell here to type `fg` in.
            Ok(WaitStatus::Stopped(pid, _)) if pid == root => {
                let _ = killpg(root, Signal::SIGCONT);
                continue;
            }
            Err(Errno::ECHILD) => return,
            _ => continue,
        };
        let last = std::iter::repeat_with(|| waitpid(None, Some(WaitPidFlag::WNOHANG)))
            .find(|result| matches!(result, Ok(WaitStatus::StillAlive) | Err(_)));
        if last == Some(Err(Errno::ECHILD)) {
            message.extend([notice::CHILDLESS, 0]);
        }
        let _ = notices.write_all(&message);
    }
}

/// Waits until one of the files has data or has ended, and says which have.
pub(super) fn readable<'a>(files: impl IntoIterator<Item = BorrowedFd<'a>>, timeout: Duration) -> Vec<bool> {
    let mut files: Vec<_> = files.into_iter().map(|file| PollFd::new(file, PollFlags::POLLIN)).collect();
    let milliseconds = timeout.as_micros().div_ceil(1000);
    // An interrupted wait reads as an early time-out, which every caller allows for.
    let _ = poll(&mut files, PollTimeout::try_from(milliseconds).unwrap_or(PollTimeout::MAX));
    files.iter().map(|file| file.any() == Some(true)).collect()
}

/// Whether the terminal on standard input has hung up.
pub(crate) fn terminal_is_gone() -> bool {
    tcgetpgrp(io::stdin()).is_err()
}
