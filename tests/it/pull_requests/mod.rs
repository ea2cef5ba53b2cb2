//! `--pr`, with the real `gh`, a bare remote and a stand-in for GitHub.

mod branches;
mod checks;
mod kills;
mod refusals;
mod roadmap;

use crate::support::github::Github;
use crate::support::{PlanFile, Sandbox};

const RUN: &[&str] = &["execute-phase", "1", "--pr", "--json"];

const GREEN: &str = "true";
const RED_UNTIL_FIXED: &str = "test -f fix.txt || { echo 'FAIL: fix.txt is missing ```'; exit 1; }";

fn two_plans() -> Sandbox {
    Sandbox::new().plan(PlanFile::new("01-01").task()).plan(PlanFile::new("01-02").after("01-01").task()).commit()
}

/// An agent that does each task, and runs `script` when it is asked to repair CI.
fn repairing(script: &str) -> Sandbox {
    two_plans().agent(&format!("if [ \"$PLANWAVE_PURPOSE\" = repair-ci ]; then {script}; else work; fi"))
}

fn branch_of(github: &Github) -> String {
    github.pulls().pop().unwrap()["headRefName"].as_str().unwrap().to_owned()
}

/// The user's branch is as the remote has it, and their checkout is clean and alone.
#[track_caller]
fn assert_left_alone(github: &Github) {
    assert_eq!(github.git(&["status", "--porcelain", "--branch"]), "## main...origin/main");
    assert_eq!(github.git(&["worktree", "list"]).lines().count(), 1);
}
