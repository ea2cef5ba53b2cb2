//! Finding every process of a tree and ending it, gently and then by force.
//!
//! A process belongs to a tree by descent from its keeper, or by a mark in its environment, which still holds when
//! the keeper is dead or cannot adopt orphans. Names are never matched.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;

use super::{ProcessId, platform};

pub(super) const MARK: &str = "PLANWAVE_TREE";
/// The mark of what planwave started to live on by itself, such as a run or another agent.
pub(super) const DETACHED: &str = "detached";
/// How long processes get to leave after SIGTERM.
pub(crate) const GRACE: Duration = Duration::from_secs(3);
/// A process that is stuck in the kernel outlasts even SIGKILL.
const GIVE_UP: Duration = Duration::from_secs(10);

pub(super) struct Entry {
    pub id: ProcessId,
    pub parent: u32,
}

pub(super) fn mark_of(keeper: &ProcessId) -> String {
    format!("{}/{}", keeper.pid, keeper.started)
}

/// Ends what is left of a tree whose keeper died.
pub(crate) fn end_abandoned(keeper: &ProcessId, root: Option<&ProcessId>, grace: Duration) {
    end(keeper, root.into_iter().cloned().collect(), grace, std::thread::sleep);
}

/// Ends a tree, of which some members may be `known`. `pause` passes the time between looks.
pub(super) fn end(keeper: &ProcessId, mut known: Vec<ProcessId>, grace: Duration, mut pause: impl FnMut(Duration)) {
    let start = Instant::now();
    let mut interval = Duration::from_millis(2);
    known = members(keeper, &known);
    for process in &known {
        process.signal(if grace.is_zero() { Signal::SIGKILL } else { Signal::SIGTERM });
        // A stopped process could not act on it.
        process.signal(Signal::SIGCONT);
    }
    while !known.is_empty() && start.elapsed() < grace + GIVE_UP {
        pause(interval);
        interval = (interval * 2).min(Duration::from_millis(100));
        known = members(keeper, &known);
        if start.elapsed() >= grace {
            for process in &known {
                process.signal(Signal::SIGKILL);
            }
        }
    }
}

fn members(keeper: &ProcessId, known: &[ProcessId]) -> Vec<ProcessId> {
    let mut others = platform::table();
    let marks: HashMap<_, _> = platform::marks(&others).into_iter().collect();
    let is_marked = |entry: &Entry, mark: &str| marks.get(&entry.id.pid).is_some_and(|found| found == mark);
    let keeper_lives = others.iter().any(|entry| entry.id == *keeper);
    others.retain(|entry| entry.id.pid != std::process::id() && !is_marked(entry, DETACHED));

    let mark = mark_of(keeper);
    let is_root = |entry: &mut Entry| {
        is_marked(entry, &mark) || known.contains(&entry.id) || (keeper_lives && entry.parent == keeper.pid)
    };
    let mut found: Vec<_> = others.extract_if(.., is_root).map(|entry| entry.id).collect();
    let mut next = 0;
    while let Some(parent) = found.get(next).map(|process| process.pid) {
        found.extend(others.extract_if(.., |entry| entry.parent == parent).map(|entry| entry.id));
        next += 1;
    }
    found
}
