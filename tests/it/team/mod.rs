//! Tickets, the architect, team members and their sessions.

mod cells;
mod conflicts;
mod desktop;
mod held;
mod landing;
mod launch;
mod real_claude;
mod screening;
mod tickets;

use serde_json::Value;

use crate::support::{Ran, Sandbox, wait_until};

/// Writes a file, says so, and stays until it is released.
const LINGERING: &str = "echo started >> notes.txt; touch \"$OUT/$PLANWAVE_SESSION\"; await go";

/// Runs a command that must succeed, with `--json`.
#[track_caller]
fn json(sandbox: &Sandbox, args: &[&str]) -> Value {
    sandbox.run(&[&["--json"], args].concat()).exits(0).json()
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

fn new_ticket(sandbox: &Sandbox, title: &str) -> String {
    text(&json(sandbox, &["ticket", "create", title, "--body", "The details."])["id"]).to_owned()
}

/// Launches an implementer, and returns the handle.
#[track_caller]
fn launch(sandbox: &Sandbox, flags: &[&str]) -> String {
    let record = sandbox.run(&[&["launch", "implementer", "--json", "--task", "Write it"], flags].concat()).json();
    text(&record["runtime_handle"]).to_owned()
}

/// Waits until a session is in the given state of the table, and returns its record.
#[track_caller]
fn once(sandbox: &Sandbox, handle: &str, state: &str) -> Value {
    let mut record = Value::Null;
    wait_until(&format!("the session is {state}"), || {
        record = json(sandbox, &["session", "show", handle]);
        record["state"] == state
    });
    record
}

fn tmux(sandbox: &Sandbox, args: &[&str]) -> String {
    Ran::from(sandbox.program("tmux").args(args).output().unwrap()).stdout.trim_end().to_owned()
}

/// Closes a session's window, as a user would.
fn orphan(sandbox: &Sandbox, handle: &str) {
    let record = json(sandbox, &["session", "show", handle]);
    tmux(
        sandbox,
        &["kill-window", "-t", &format!("{}:{}", text(&record["tmux_session"]), text(&record["tmux_window"]))],
    );
    once(sandbox, handle, "orphaned");
}

/// Asserts that no worktree is left, and no branch of ours but those with kept work.
#[track_caller]
fn assert_tidy(sandbox: &Sandbox) {
    assert_eq!(sandbox.git(&["worktree", "list"]).lines().count(), 1);
    let branches = sandbox.git(&["branch", "--list", "planwave/*"]);
    assert!(branches.lines().all(|branch| branch.contains("planwave/kept/")), "{branches}");
}
