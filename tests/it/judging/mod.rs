//! Verdicts, scope, the files written for GSD, and worktrees that can build.

mod checks;
mod closing;
mod gate_output;
mod managers;
mod node;
mod python;
mod scope;
pub(crate) mod toolchain;
mod tracking;
mod worktrees;

use serde_json::Value;

use crate::support::{PlanFile, Ran, Sandbox};

const SUMMARY: &str = ".planning/phases/01-work/01-01-SUMMARY.md";
const VERIFICATION: &str = ".planning/phases/01-work/01-VERIFICATION.md";

/// A committed phase of one task.
fn one_task(sandbox: Sandbox, files: &str, check: &str) -> Sandbox {
    sandbox.plan(PlanFile::new("01-01").task_on(files, check)).commit()
}

fn execute(sandbox: &Sandbox) -> Ran {
    sandbox.run(&["execute-phase", "1", "--json"])
}

fn first_task(ran: &Ran) -> Value {
    ran.json()["plans"][0]["tasks"][0].clone()
}

/// Asserts that the phase succeeds, and that every check in it ran and passed.
#[track_caller]
fn assert_all_checks_pass(sandbox: &Sandbox) {
    let run = execute(sandbox).exits(0).json();
    let tasks = run["plans"].as_array().unwrap().iter().flat_map(|plan| plan["tasks"].as_array().unwrap());
    let checks: Vec<_> = tasks.flat_map(|task| task["checks"].as_array().unwrap()).collect();
    assert!(!checks.is_empty() && checks.iter().all(|check| check["result"] == "passed"), "{checks:#?}");
}

/// The files outside `.planning` that the phase's commits touched.
fn committed(sandbox: &Sandbox) -> Vec<String> {
    let base = sandbox.git(&["log", "-1", "--format=%H", "--grep=^Set up$"]);
    sandbox.git(&["diff", "--name-only", &base, "HEAD", "--", ":!.planning"]).lines().map(Into::into).collect()
}

#[track_caller]
pub(crate) fn frontmatter(sandbox: &Sandbox, path: &str) -> Value {
    let text = sandbox.read(path);
    let yaml = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n")).expect("frontmatter").0;
    serde_yaml::from_str(yaml).unwrap_or_else(|error| panic!("{error}:\n{text}"))
}
