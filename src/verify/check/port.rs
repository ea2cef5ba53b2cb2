//! Checks run side by side, and two may want the same port. One that lost runs again, alone.

use std::net::{Ipv4Addr, Ipv6Addr, TcpListener};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::process::StopFlag;

const CLASHES: &[&str] = &[
    "eaddrinuse",
    "addrinuse",
    "address already in use",
    "port is already allocated",
    "is already in use",
    "was already in use",
];
const POLL: Duration = Duration::from_millis(50);

static CHECKS: Mutex<Checks> = Mutex::new(Checks { running: 0, reserved: false });

struct Checks {
    running: usize,
    /// One check runs alone, or waits to.
    reserved: bool,
}

fn checks() -> MutexGuard<'static, Checks> {
    CHECKS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The right to run one check in this process. Waiting for it ends when `stop` is raised.
pub(super) struct Turn {
    alone: bool,
}

impl Turn {
    pub(super) fn take(alone: bool, stop: &StopFlag) -> Option<Self> {
        let wait_until = |ready: &dyn Fn(&mut Checks) -> bool| {
            while !ready(&mut checks()) {
                stop.sleep(POLL);
                if stop.is_raised() {
                    return None;
                }
            }
            Some(())
        };
        wait_until(&|checks| {
            let is_free = !checks.reserved;
            if is_free {
                (checks.running, checks.reserved) = (checks.running + 1, alone);
            }
            is_free
        })?;
        let turn = Self { alone };
        wait_until(&|checks| !alone || checks.running == 1)?;
        Some(turn)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut checks = checks();
        checks.running -= 1;
        checks.reserved &= !self.alone;
    }
}

/// A check could not listen.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Clash {
    /// Not every language says which.
    pub port: Option<u16>,
}

impl Clash {
    pub(super) fn find(output: &str) -> Option<Self> {
        let output = output.to_lowercase();
        // A test that is only named after the error has not met it, and "that name is already in use" is no port.
        let is_complaint = |line: &&str| {
            CLASHES.iter().any(|text| line.contains(text))
                && ["addr", "port "].iter().any(|subject| line.contains(subject) && !line.contains("email"))
                && !["✓", "✔", "ok ", "# subtest", "test "].iter().any(|mark| line.trim_start().starts_with(mark))
        };
        let complaints: Vec<&str> = output.lines().filter(is_complaint).collect();
        let port = complaints.iter().find_map(|line| port_in(line));
        (!complaints.is_empty()).then_some(Self { port })
    }

    /// Whether the port is known to be free, now that the check has ended.
    pub(super) fn is_over(&self) -> bool {
        self.port.is_some_and(|port| {
            let results = [
                TcpListener::bind((Ipv4Addr::LOCALHOST, port)).err(),
                TcpListener::bind((Ipv6Addr::LOCALHOST, port)).err(),
            ];
            !results.iter().flatten().any(|error| error.kind() == std::io::ErrorKind::AddrInUse)
        })
    }
}

/// As in `:::3000`, `port 3000` and `('127.0.0.1', 3000)`.
fn port_in(line: &str) -> Option<u16> {
    let after_marks = [":", "port ", "', "].into_iter().flat_map(|mark| line.split(mark).skip(1));
    let mut numbers = after_marks.filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
    numbers.find(|&port| port >= 1024)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clash_is_told_from_other_talk_of_use() {
        for (line, expected) in [
            ("Error: listen EADDRINUSE: address already in use :::3000", Some(Some(3000))),
            ("listen tcp 127.0.0.1:8080: bind: address already in use", Some(Some(8080))),
            ("Port 5173 is already in use", Some(Some(5173))),
            ("OSError: [Errno 98] Address already in use", Some(None)),
            ("✓ reports EADDRINUSE", None),
            ("expected 'Email address already in use'", None),
            ("that name is already in use", None),
        ] {
            assert_eq!(Clash::find(line).map(|clash| clash.port), expected, "{line}");
        }
    }
}
