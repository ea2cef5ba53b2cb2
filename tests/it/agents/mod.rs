//! Harnesses, backends and the supervisor.

mod acp;
mod command;
mod desktop;
mod escalation;
mod interactive;
mod limits;
mod listing;
mod orphans;
mod outages;
mod prices;
mod real_acp;
mod real_clis;
mod real_review;
mod sandbox;
mod streams;
mod tmux;
mod tools;

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::{PlanFile, Ran, Sandbox, wait_until};

const RUN: &[&str] = &["execute-phase", "1", "--json"];
const RUN_IN_TMUX: &[&str] = &["execute-phase", "1", "--json", "--backend", "tmux"];

/// Would run something, or lose something, in any shell line or as keystrokes.
const AWKWARD: &str = "it's \"quoted\" $(touch $OUT/ran) `touch $OUT/ran` \\n; C-c #{pane_id} é\n\nsecond line;";

/// One plan of one task, with one attempt.
fn one_task(settings: &str) -> Sandbox {
    Sandbox::new().settings(&format!("max_attempts = 1\n{settings}")).plan(PlanFile::new("01-01").task()).commit()
}

/// Gives the project the specialist `python-pro`, who takes every `.txt` file.
fn with_specialist(sandbox: Sandbox, role: &str) -> Sandbox {
    let file = format!("---\nname: python-pro\ndescription: Writes Python\nmodel: opus\n---\n{role}\n");
    let settings = format!("{}\n[specialist.python-pro]\nfiles = [\"*.txt\"]\n", sandbox.read("planwave.toml"));
    sandbox.file(".claude/agents/python-pro.md", file).settings(&settings).commit()
}

fn first_task(ran: &Ran) -> Value {
    ran.json()["plans"][0]["tasks"][0].clone()
}

/// The pids that an agent wrote to `$OUT/NAME`, once it has.
fn pids(sandbox: &Sandbox, name: &str) -> Vec<String> {
    let read = || fs::read_to_string(sandbox.out.join(name)).unwrap_or_default();
    wait_until(&format!("`{name}` is written"), || read().ends_with('\n'));
    read().split_whitespace().map(str::to_owned).collect()
}

fn is_alive(sandbox: &Sandbox, pid: &str) -> bool {
    let state = sandbox.program("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
    state.trim_ascii().first().is_some_and(|&state| state != b'Z')
}

/// The folder of every launch so far, oldest first.
fn launch_folders(sandbox: &Sandbox) -> Vec<PathBuf> {
    let logs = walkdir::WalkDir::new(sandbox.root.join(".git")).sort_by_file_name().into_iter().flatten();
    logs.filter(|entry| entry.file_name() == "output.log").map(|log| log.path().parent().unwrap().to_owned()).collect()
}

/// The handle of the first launch, once it has started.
fn first_handle(sandbox: &Sandbox) -> String {
    wait_until("an agent has started", || !launch_folders(sandbox).is_empty());
    launch_folders(sandbox)[0].file_name().unwrap().to_string_lossy().into_owned()
}

fn health(sandbox: &Sandbox, handle: &str) -> Value {
    sandbox.run(&["session", "health", handle, "--json"]).json()["status"].clone()
}

/// tmux, on the sandbox's own server.
#[track_caller]
fn tmux(sandbox: &Sandbox, args: &[&str]) -> String {
    Ran::from(sandbox.program("tmux").args(args).output().unwrap()).exits(0).stdout.trim_end().to_owned()
}
