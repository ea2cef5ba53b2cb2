//! What is found before any agent starts, and what is found too late for that.

use std::fs;

use super::{GREEN, RUN, assert_left_alone, two_plans};
use crate::support::Sandbox;
use crate::support::github::Github;

#[track_caller]
fn assert_refused(sandbox: &Sandbox, command: &mut std::process::Command, code: &str, remedy: &str) {
    let ran = crate::support::Ran::from(command.output().unwrap());
    assert_eq!(ran.exits(2).says(remedy).json()["code"], code);
    assert_eq!((sandbox.calls().len(), sandbox.git(&["branch", "--list", "planwave/*"])), (0, String::new()));
}

#[test]
fn a_missing_remote_or_gh_is_found_first() {
    let sandbox = two_plans();
    assert_refused(&sandbox, &mut sandbox.planwave(RUN), "no_remote", "git remote add origin");
    sandbox.git(&["remote", "add", "origin", sandbox.beside("gone.git").to_str().unwrap()]);
    assert_refused(&sandbox, &mut sandbox.planwave(RUN), "gh_unavailable", "gh auth login");
    assert_refused(&sandbox, sandbox.planwave(RUN).arg("--isolation=none"), "validation_error", "--isolation worktree");
}

#[test]
fn a_missing_login_or_repository_is_found_first() {
    let Some(github) = Github::new(two_plans(), Some(GREEN)) else { return };
    assert_refused(&github, github.planwave(RUN).env_remove("GH_TOKEN"), "gh_logged_out", "gh auth login");
    assert_refused(&github, github.planwave(RUN).env("GH_TOKEN", "lapsed"), "gh_logged_out", "gh auth login");
    github.remote_git(&["update-ref", "-d", "refs/heads/main"]);
    assert_refused(&github, &mut github.planwave(RUN), "no_remote", "git push origin main");
    fs::remove_dir_all(&github.remote).unwrap();
    assert_refused(&github, &mut github.planwave(RUN), "remote_unavailable", "git ls-remote origin");
}

#[test]
fn a_refused_push_keeps_the_work_for_the_next_try() {
    let Some(github) = Github::new(two_plans(), Some(GREEN)) else { return };
    let hook = github.remote.join("hooks/pre-receive");
    let _ = Sandbox::bare().script(&hook, "echo 'Pushes are frozen' >&2; exit 1");
    github.run(RUN).exits(1).says("Pushes are frozen").says("the work so far is on the branch `planwave/pr/main-");
    assert!(github.pulls().is_empty());
    assert_left_alone(&github);
    // Without the flag, the work would be done and paid for again.
    github.run(&["execute-phase", "1"]).exits(2).says("pass `--pr` again");

    fs::remove_file(hook).unwrap();
    github.run(RUN).exits(0);
    assert_eq!((github.calls().len(), github.pulls().len()), (2, 1));
}

#[test]
fn server_errors_leave_exactly_one_pull_request() {
    let Some(github) = Github::new(two_plans(), Some(GREEN)) else { return };
    github.release("502-before");
    github.release("502-after");
    github.run(RUN).exits(0);
    assert!(github.only_pull()["isDraft"] == false && !github.out.join("502-after").exists());
}

#[test]
fn without_drafts_the_title_says_that_it_is_not_ready() {
    let sandbox = two_plans().settings("max_attempts = 1").commit().agent("[ $ID = 01-01-1 ] && work");
    let Some(github) = Github::new(sandbox, Some(GREEN)) else { return };
    github.release("no-drafts");
    github.run(RUN).exits(1);
    let pull = github.only_pull();
    assert_eq!(pull["title"], "Not ready: Phase 01: work");
    assert!(pull["body"].as_str().unwrap().starts_with("**This is not ready to merge.**"), "{pull}");

    fs::write(github.out.join("agent.sh"), "touch 01-02-1.txt").unwrap();
    github.run(&[RUN, &["--retry"]].concat()).exits(0);
    assert_eq!(github.only_pull()["title"], "Phase 01: work");
}
