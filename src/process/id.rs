//! Naming a process so that a later one with the same pid is not mistaken for it.

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde::{Deserialize, Serialize};

use super::platform;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ProcessId {
    pub pid: u32,
    /// When it started, in a form that only needs to compare equal.
    pub started: String,
}

/// What one process can ask of another that it shares nothing with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Request {
    /// Leave, giving your own children time to.
    Stop,
    /// Leave at once. Only the keeper of a [`ProcessTree`](super::ProcessTree) understands it.
    StopNow,
    /// Go on, if somebody has suspended you.
    Continue,
    /// Cannot be refused.
    Kill,
}

impl ProcessId {
    pub(crate) fn current() -> Self {
        let pid = std::process::id();
        Self::of(pid).unwrap_or(Self { pid, started: String::new() })
    }

    /// The live process with this pid.
    pub(crate) fn of(pid: u32) -> Option<Self> {
        Some(Self { pid, started: platform::start_time(pid)? })
    }

    /// False for a zombie, and for another process that now has the pid.
    pub(crate) fn is_alive(&self) -> bool {
        platform::start_time(self.pid).is_some_and(|started| started == self.started)
    }

    /// Says whether this very process was still there to be asked.
    pub(crate) fn ask(&self, request: Request) -> bool {
        self.signal(match request {
            Request::Stop => Signal::SIGTERM,
            Request::StopNow => Signal::SIGUSR1,
            Request::Continue => Signal::SIGCONT,
            Request::Kill => Signal::SIGKILL,
        })
    }

    /// Sends a signal if this very process is still there, and says whether it was.
    pub(super) fn signal(&self, signal: Signal) -> bool {
        // To `kill`, zero and negative numbers mean whole groups.
        let pid = i32::try_from(self.pid).ok().filter(|&pid| pid > 0);
        pid.is_some_and(|pid| self.is_alive() && kill(Pid::from_raw(pid), signal).is_ok())
    }
}

pub(crate) fn is_root() -> bool {
    nix::unistd::geteuid().is_root()
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn a_reused_pid_is_not_signalled() {
        let mut child = Command::new("sleep").arg("600").spawn().unwrap();
        let id = ProcessId::of(child.id()).unwrap();
        let earlier = ProcessId { started: "long ago".into(), ..id.clone() };
        assert!(!earlier.is_alive() && !earlier.signal(Signal::SIGKILL));
        assert!(id.signal(Signal::SIGKILL));
        // Not yet waited for, it is a zombie.
        while id.is_alive() {
            std::thread::yield_now();
        }
        assert!(!child.wait().unwrap().success());
    }
}
