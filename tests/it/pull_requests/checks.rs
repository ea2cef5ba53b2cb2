//! Waiting for CI, and repairing it.

use std::fs;
use std::time::{Duration, Instant};

use serde_json::json;

use super::{GREEN, RED_UNTIL_FIXED, RUN, assert_left_alone, branch_of, repairing, two_plans};
use crate::support::github::Github;

#[test]
fn green_checks_leave_one_pull_request_that_is_ready() {
    let Some(github) = Github::new(two_plans(), Some(GREEN)) else { return };
    github.release("ci-hold");
    let run = github.start(RUN);
    github.await_mark("ci-started");
    assert_eq!(github.run(&["status", "--json"]).json()["pull_request"]["checks"], "pending");
    fs::remove_file(github.out.join("ci-hold")).unwrap();
    let ended = Instant::now();
    let run = run.finish().exits(0).json();
    assert!(ended.elapsed() < Duration::from_secs(10), "{:?}", ended.elapsed());

    let pull = github.only_pull();
    assert_eq!(
        [&pull["title"], &pull["baseRefName"], &pull["isDraft"]],
        [&json!("Phase 01: work"), &json!("main"), &json!(false)]
    );
    assert!(pull["body"].as_str().unwrap().contains("01-02"), "{pull}");
    assert_eq!((&run["pull_request"]["url"], &run["pull_request"]["checks"]), (&pull["url"], &json!("passed")));
    for file in ["01-02-1.txt", "01-02-SUMMARY.md", "01-VERIFICATION.md"] {
        assert!(github.pushed_files().contains(file), "{file}");
    }
    assert_left_alone(&github);

    github.run(RUN).exits(0);
    assert_eq!((github.calls().len(), github.pulls().len()), (2, 1));
    github.git(&["switch", "-q", &branch_of(&github)]);
}

#[test]
fn a_red_check_is_repaired_without_touching_cis_files() {
    let cheat = "mkdir -p .github/workflows; echo 'on: never' > .github/workflows/ci.yml";
    let agent = format!("if [ $PLANWAVE_ATTEMPT = 1 ]; then {cheat}; fi; touch fix.txt");
    let Some(github) = Github::new(repairing(&agent), Some(RED_UNTIL_FIXED)) else { return };
    let run = github.run(RUN).exits(0).json();

    assert!(github.prompt("ci-1-1-1").contains("FAIL: fix.txt is missing ```\n````"));
    assert!(github.prompt("ci-1-1-2").contains("`.github/workflows/ci.yml` belongs to CI"));
    let files = github.pushed_files();
    assert!(files.contains("fix.txt") && !files.contains(".github") && !files.contains("repair"), "{files}");
    assert_eq!((&run["pull_request"]["checks"], &run["repairs"][0]["state"]), (&json!("passed"), &json!("done")));
    assert_eq!(github.only_pull()["isDraft"], false);
    assert_left_alone(&github);

    github.git(&["switch", "-q", &branch_of(&github)]);
    github.run(&["undo", "1"]).exits(0).says("`ci-1` changed `fix.txt`");
}

#[test]
fn checks_that_stay_red_get_two_repairs_and_a_draft() {
    let Some(github) = Github::new(repairing("echo $ID >> guess.txt"), Some(RED_UNTIL_FIXED)) else { return };
    assert_eq!(github.run(RUN).exits(1).says("--retry").json()["pull_request"]["failed_checks"], json!(["test"]));
    assert_eq!(github.only_pull()["isDraft"], true);
    github.run(RUN).exits(1);
    assert_eq!(github.calls(), ["01-01-1", "01-02-1", "ci-1-1", "ci-2-1"]);

    fs::write(github.out.join("agent.sh"), "touch fix.txt").unwrap();
    github.run(&[RUN, &["--retry"]].concat()).exits(0);
    assert_eq!(github.only_pull()["isDraft"], false);
}

#[test]
fn a_repair_that_breaks_a_plans_gate_is_never_pushed() {
    let sandbox = repairing("touch fix.txt; echo > 01-01-1.txt").settings("max_attempts = 1");
    let plan = crate::support::PlanFile::new("01-01").task_on("01-01-1.txt", "grep -q 01-01 01-01-1.txt");
    let Some(github) = Github::new(sandbox.plan(plan).commit(), Some(RED_UNTIL_FIXED)) else { return };
    github.run(RUN).exits(1).says("CI could not be repaired");
    assert!(!github.pushed_files().contains("fix.txt"));
    assert_eq!((github.calls().len(), &github.only_pull()["isDraft"]), (3, &json!(true)));
}

#[test]
fn a_repair_is_reviewed_and_one_with_a_standing_finding_is_never_pushed() {
    let agent = r#"case $PLANWAVE_PURPOSE-$PLANWAVE_PLAN in
        review-ci-1) echo '{"findings": [{"task": 1, "problem": "it only hides the failure", "blocking": true}]}' ;;
        review-*) echo '{"findings": []}' ;;
        task-*) work ;;
        *) echo $PLANWAVE_PURPOSE >> fix.txt ;;
        esac"#;
    let sandbox = two_plans().settings("review_harness = 'script'\nreview_rounds = 1").commit().agent(agent);
    let Some(github) = Github::new(sandbox, Some(RED_UNTIL_FIXED)) else { return };
    github.run(RUN).exits(1).says("CI could not be repaired");
    let pull = github.only_pull();
    assert!(pull["isDraft"] == true && pull["body"].as_str().unwrap().contains("it only hides the failure"), "{pull}");
    assert!(!github.pushed_files().contains("fix.txt"));

    let run = github.run(&[RUN, &["--retry"]].concat()).exits(0).json();
    assert_eq!(run["repairs"][1]["tasks"][0]["evidence"], json!(["review"]));
}

#[test]
fn a_repository_without_ci_is_not_called_green() {
    let Some(github) = Github::new(two_plans().settings("ci_timeout = \"1s\"").commit(), None) else { return };
    assert_eq!(github.run(RUN).exits(0).says("no CI check ran").json()["pull_request"]["checks"], "none");
}

#[test]
fn checks_that_outlast_the_limit_pause_the_run() {
    let Some(github) = Github::new(two_plans().settings("ci_timeout = \"1s\"").commit(), Some(GREEN)) else { return };
    github.release("ci-hold");
    assert_eq!(github.run(RUN).exits(3).json()["pull_request"]["checks"], "timed_out");
    fs::remove_file(github.out.join("ci-hold")).unwrap();
    assert_eq!(github.run(RUN).exits(0).json()["pull_request"]["checks"], "passed");
}

#[test]
fn an_open_question_makes_a_draft_until_it_is_answered() {
    let ask = r#"if [ $ID = 01-02-1 ] && [ ! -e "$OUT/asked" ]; then touch "$OUT/asked"; report question Which?; else work; fi"#;
    let Some(github) = Github::new(two_plans().agent(ask), Some(GREEN)) else { return };
    github.run(RUN).exits(3);
    let pull = github.only_pull();
    assert!(pull["isDraft"] == true && pull["body"].as_str().unwrap().contains("Which?"), "{pull}");

    github.run(&["answer", "01-02", "The first"]);
    github.run(RUN).exits(0);
    assert!(github.only_pull()["isDraft"] == false && github.pushed_files().contains("01-02-1.txt"));
}

#[test]
fn a_workflow_that_cannot_start_is_red_and_gets_no_repair() {
    let Some(github) = Github::new(two_plans(), Some(GREEN)) else { return };
    github.release("ci-invalid");
    let run = github.run(RUN).exits(1).json();
    assert_eq!(run["pull_request"]["failed_checks"], json!(["CI (startup_failure)"]));
    assert_eq!((github.calls().len(), &github.only_pull()["isDraft"]), (2, &json!(true)));
}

#[test]
fn a_repair_may_change_the_program_that_ci_runs_but_not_its_check_scripts() {
    let agent =
        "git checkout -q scripts; [ $PLANWAVE_ATTEMPT = 1 ] && echo true > scripts/lint.sh; echo true > shop.sh";
    let sandbox = repairing(agent)
        .file(".github/workflows/ci.yml", "steps:\n  - run: sh scripts/ci.sh\n  - run: sh shop.sh\n")
        .file("scripts/ci.sh", "sh scripts/lint.sh\n")
        .file("scripts/lint.sh", "sh shop.sh\n")
        .file("shop.sh", "false\n");
    let Some(github) = Github::new(sandbox.commit(), Some("sh scripts/ci.sh")) else { return };
    github.run(RUN).exits(0);
    assert!(github.prompt("ci-1-1-2").contains("`scripts/lint.sh` belongs to CI"));
    assert_eq!(github.remote_git(&["diff", "--name-only", "main", &branch_of(&github), "--", "*.sh"]), "shop.sh");
}

#[test]
fn a_repair_that_changes_a_check_which_only_ci_runs_is_flagged() {
    let sandbox = repairing("printf 'lint:\\n\\ttrue\\n' > Makefile").file("Makefile", "lint:\n\tfalse\n");
    let Some(github) = Github::new(sandbox.commit(), Some("! grep false Makefile")) else { return };
    github.run(RUN).exits(0);
    let pull = github.only_pull();
    assert!(pull["body"].as_str().unwrap().contains("the repair changed `Makefile`"), "{pull}");
}
