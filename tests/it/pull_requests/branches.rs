//! The pull request's branch, beside the user's and the remote's.

use std::fs;

use serde_json::json;

use super::{GREEN, RUN, assert_left_alone, branch_of, two_plans};
use crate::support::github::Github;
use crate::support::{PlanFile, Sandbox, wait_until};

const SECOND: &[&str] = &["execute-phase", "2", "--pr"];

fn two_phases() -> Sandbox {
    two_plans().plan(PlanFile::new("02-01").after("01-02").task()).commit()
}

#[test]
fn a_later_phase_joins_the_open_pull_request_with_everyones_commits() {
    let Some(github) = Github::new(two_phases(), Some(GREEN)) else { return };
    github.run(RUN).exits(0);
    let (branch, tree) = (branch_of(&github), format!("{}^{{tree}}", branch_of(&github)));
    let suggestion = github.remote_git(&["commit-tree", "-p", &branch, "-m", "A reviewer's", &tree]);
    github.remote_git(&["update-ref", &format!("refs/heads/{branch}"), &suggestion]);
    github.write("mine.txt", "mine");
    github.git(&["add", "mine.txt"]);
    github.git(&["commit", "-q", "-m", "Mine"]);
    github.run(&["execute-phase", "1", "--pr", "--dry-run"]).exits(0).says("this dry run does not see");

    github.run(SECOND).exits(0);
    let (pull, log) = (github.only_pull(), github.remote_git(&["log", "--format=%s", &branch]));
    assert!(log.contains("A reviewer's") && log.contains("Mine") && github.pushed_files().contains("02-01-1.txt"));
    assert!(["01-02", "02-01"].iter().all(|plan| pull["body"].as_str().unwrap().contains(plan)), "{pull}");
    assert_eq!(pull["title"], "Phases 01 to 02: work, work");
}

#[test]
fn after_a_squash_merge_the_next_phase_gets_a_new_pull_request() {
    let Some(github) = Github::new(two_phases(), Some(GREEN)) else { return };
    github.run(RUN).exits(0);
    let (mut pull, first) = (github.only_pull(), branch_of(&github));
    let squash = github.remote_git(&["commit-tree", "-p", "main", "-m", "Phase 1", &format!("{first}^{{tree}}")]);
    github.remote_git(&["update-ref", "refs/heads/main", &squash]);
    (pull["state"], pull["mergeCommit"]) = (json!("MERGED"), json!({"oid": squash}));
    fs::write(github.out.join("pulls.json"), json!([pull]).to_string()).unwrap();

    github.run(SECOND).exits(2).says("git pull");
    github.git(&["pull", "-q"]);
    github.run(SECOND).exits(0);
    assert_ne!(branch_of(&github), first);
    let added = github.remote_git(&["log", "--format=%s", &format!("main..{}", branch_of(&github))]);
    assert!(added.contains("02-01") && !added.contains("01-02"), "{added}");
    assert_left_alone(&github);
}

#[test]
fn files_outside_git_reach_the_agents_and_come_back() {
    let sandbox = Sandbox::new().file(".gitignore", ".planning/\n.env\n.worktreeinclude\ndata.csv\n");
    let sandbox = sandbox.file(".env", "KEY=1\n").file(".worktreeinclude", ".env\n").file("data.csv", "1\n");
    let plan = PlanFile::new("01-01").task_on("01-01-1.txt", "test -f 01-01-1.txt && test -f data.csv");
    let sandbox = sandbox.plan(plan).commit().agent("test -f .env && work");
    let Some(github) = Github::new(sandbox, Some(GREEN)) else { return };
    github.run(RUN).exits(0);
    assert!(github.has(".planning/phases/01-work/01-01-SUMMARY.md") && !github.has("01-01-1.txt"));
    assert_eq!(github.pushed_files(), ".gitignore\n01-01-1.txt\nREADME.md");
    assert_left_alone(&github);
}

#[test]
fn a_detached_run_delivers_too() {
    let Some(github) = Github::new(two_plans(), Some(GREEN)) else { return };
    let phase = github.root.join(".planning/phases/01-work");
    github.run(&["execute-phase", phase.to_str().unwrap(), "--pr", "--detach"]).exits(0);
    wait_until("it ends", || github.run(&["status", "--json"]).json()["state"] != "running");
    assert_eq!(github.run(&["status", "--json"]).json()["pull_request"]["checks"], "passed");
    assert_left_alone(&github);
}

#[test]
fn deferred_looks_make_a_draft_until_they_are_approved_on_the_branch() {
    let look = "<task type=\"checkpoint:human-verify\"><name>The cart page</name><how-to-verify>Open /cart</how-to-verify></task>";
    let sandbox = Sandbox::new().plan(PlanFile::new("01-01").task().raw_task(look)).commit();
    let Some(github) = Github::new(sandbox, Some(GREEN)) else { return };
    let run = [RUN, &["--checkpoints", "defer"]].concat();
    github.run(&run).exits(0).says("run `git switch planwave/pr/main-");
    let pull = github.only_pull();
    assert_eq!(github.run(&["status", "--json"]).json()["pull_request"]["checks"], "passed");
    assert!(pull["isDraft"] == true && pull["body"].as_str().unwrap().contains("cart"), "{pull}");

    github.git(&["switch", "-q", &branch_of(&github)]);
    github.run(&["uat", "1", "--approve", "1"]).exits(0);
    github.run(&run).exits(0);
    assert_eq!(github.remote_git(&["rev-parse", &branch_of(&github)]), github.git(&["rev-parse", "HEAD"]));
    assert_eq!((&github.only_pull()["isDraft"], github.calls().len()), (&json!(false), 1));
}

#[test]
fn summaries_outside_git_stop_a_run_until_their_work_is_merged() {
    let sandbox = Sandbox::new().file(".gitignore", ".planning/\n").plan(PlanFile::new("01-01").task());
    let Some(github) = Github::new(sandbox.plan(PlanFile::new("02-01").task()).commit(), Some(GREEN)) else { return };
    github.run(RUN).exits(0);
    let branch = branch_of(&github);
    github.run(&["execute-phase", "2"]).exits(2).says(&format!("its work is only on `{branch}`"));

    github.git(&["merge", "-q", "--squash", &branch]);
    github.git(&["commit", "-q", "-m", "Phase 1"]);
    github.run(&["execute-phase", "2"]).exits(0);
    assert_eq!(github.calls(), ["01-01-1", "02-01-1"]);
}

#[test]
fn an_earlier_runs_failure_keeps_the_pull_request_a_draft() {
    let sandbox = two_plans().plan(PlanFile::new("02-01").task()).commit();
    let sandbox = sandbox.agent(r#"[ $PLANWAVE_PLAN != 01-02 ] || [ -e "$OUT/able" ] && work"#);
    let Some(github) = Github::new(sandbox, Some(GREEN)) else { return };
    github.run(RUN).exits(1);
    github.run(SECOND).exits(0).says("phase 01, which is not finished; `planwave execute-phase 1 --pr`");
    let pull = github.only_pull();
    assert!(pull["isDraft"] == true && pull["body"].as_str().unwrap().contains("earlier run's work"), "{pull}");

    github.release("able");
    github.run(&[RUN, &["--retry"]].concat()).exits(0);
    let pull = github.only_pull();
    assert!(pull["isDraft"] == false && !pull["body"].as_str().unwrap().contains("earlier run's work"), "{pull}");
}

#[test]
fn work_that_waits_in_a_pull_request_is_not_done_again_beside_it() {
    let Some(github) = Github::new(two_plans(), Some(GREEN)) else { return };
    github.run(RUN).exits(0);
    let branch = branch_of(&github);
    github.run(&["execute-phase", "1"]).exits(2).says(&format!("plan 01-01 is already done on `{branch}`"));
    github.git(&["branch", "-D", &branch]);
    github.run(&["execute-phase", "1"]).exits(0);
    assert_eq!(github.calls().len(), 4);
}
