//! `execute-phase`, and the commands that watch and steer it.

mod checkpoints;
mod edits;
mod failures;
mod faults;
mod git;
mod in_place;
mod kept;
mod landing;
mod money;
mod obstacles;
mod outside_git;
mod phases;
pub(crate) mod planning;
mod planning_files;
mod readiness;
mod released;
mod report;
mod resume;
mod rewrites;
mod soak;
mod store;
mod terminal;
mod undo;
mod visits;
mod waves;

use serde_json::Value;

use crate::support::{PlanFile, Ran, Sandbox};

const RUN: &[&str] = &["execute-phase", "1", "--json"];

/// A committed project with these plans.
fn project(plans: impl IntoIterator<Item = PlanFile>) -> Sandbox {
    plans.into_iter().fold(Sandbox::new(), Sandbox::plan).commit()
}

/// A plan with one task that the default agent satisfies.
fn simple(id: &str) -> PlanFile {
    PlanFile::new(id).task()
}

fn run_with(sandbox: &Sandbox, flags: &[&str]) -> Ran {
    sandbox.run(&[RUN, flags].concat())
}

fn status(sandbox: &Sandbox) -> Value {
    sandbox.run(&["status", "--json"]).exits(0).json()
}

/// The state of each plan, separated by spaces.
fn states(run: &Value) -> String {
    run["plans"].as_array().unwrap().iter().map(|plan| plan["state"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

/// The `PLAN/TASK` of each task commit on the current branch, oldest first.
fn task_commits(sandbox: &Sandbox) -> Vec<String> {
    let trailers =
        sandbox.git(&["log", "--reverse", "--topo-order", "--format=%(trailers:key=Planwave-Task,valueonly)"]);
    trailers.split_whitespace().map(str::to_owned).collect()
}

fn summary(plan: &str) -> String {
    format!(".planning/phases/{}-work/{plan}-SUMMARY.md", &plan[..2])
}

#[track_caller]
fn assert_no_litter(sandbox: &Sandbox) {
    let worktrees = sandbox.git(&["worktree", "list"]);
    assert_eq!(worktrees.lines().count(), 1, "{worktrees}");
    assert_eq!(sandbox.git(&["branch", "--list", "planwave/*"]), "");
}

/// `doctor` replays each stored run's events, and compares the result with its records.
#[track_caller]
pub(crate) fn assert_log_explains_records(sandbox: &Sandbox) {
    let findings = sandbox.run(&["doctor", "--json"]).says("project").stdout;
    assert!(!findings.contains("do not give its records"), "{findings}");
}

/// Whether the process whose id an agent wrote to `$OUT/NAME` is running.
fn is_running(sandbox: &Sandbox, name: &str) -> bool {
    let pid = sandbox.read(sandbox.out.join(name));
    let state = sandbox.program("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap().stdout;
    !state.is_empty() && !state.starts_with(b"Z")
}
