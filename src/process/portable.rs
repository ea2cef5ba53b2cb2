//! What `ps` tells about processes, on systems without `/proc` such as macOS.

use std::process::Command;

use super::sweep::{Entry, MARK};
use super::{ProcessId, printed_by};

const COLUMNS: &str = "pid=,ppid=,stat=,lstart=";

/// Orphans go to `init` here, so only their mark finds them.
pub(super) fn adopt_orphans() -> bool {
    false
}

pub(super) fn start_time(pid: u32) -> Option<String> {
    Some(entry(&ps(&["-o", COLUMNS, "-p", &pid.to_string()]))?.id.started)
}

/// Every live process.
pub(super) fn table() -> Vec<Entry> {
    let mut table: Vec<_> = ps(&["-A", "-o", COLUMNS]).lines().filter_map(entry).collect();
    // `ps` lists itself, as a child of ours that is gone by now.
    table.retain(|entry| entry.parent != std::process::id() || start_time(entry.id.pid).is_some());
    table
}

/// The processes that carry a mark, with its value.
pub(super) fn marks(_table: &[Entry]) -> Vec<(u32, String)> {
    let marked = |line: &str| {
        let mut words = line.split_whitespace();
        let pid = words.next()?.parse().ok()?;
        Some((pid, words.rev().find_map(|word| word.strip_prefix(MARK)?.strip_prefix('='))?.to_owned()))
    };
    ps(&["axeww", "-o", "pid=,command="]).lines().filter_map(marked).collect()
}

fn ps(args: &[&str]) -> String {
    // A start time must read the same to every caller.
    let mut ps = Command::new("/bin/ps");
    ps.args(args).env("LC_ALL", "C").env("TZ", "UTC");
    printed_by(ps)
}

fn entry(line: &str) -> Option<Entry> {
    let mut fields = line.split_whitespace();
    let (pid, parent) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    let zombie = fields.next()?.starts_with('Z');
    (!zombie).then(|| Entry { id: ProcessId { pid, started: fields.collect::<Vec<_>>().join("-") }, parent })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ps_shows_a_child_with_its_parent_and_mark() {
        let mut child = Command::new("sleep").arg("600").env(MARK, "7/x").spawn().unwrap();
        let (table, started) = (table(), start_time(child.id()));
        let marks = marks(&table);
        child.kill().unwrap();
        child.wait().unwrap();

        let entry = table.iter().find(|entry| entry.id.pid == child.id()).unwrap();
        assert_eq!((entry.parent, Some(&entry.id.started)), (std::process::id(), started.as_ref()));
        assert!(marks.contains(&(child.id(), "7/x".into())));
        assert_eq!(start_time(child.id()), None);
        assert!(!adopt_orphans());
    }
}
