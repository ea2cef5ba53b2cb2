//! Old failures, wrong gates and a plan's own verification.

use serde_json::json;

use super::{execute, first_plan, first_task, one_task, purposes, reviewed, statuses, with_suite};
use crate::support::{PlanFile, Sandbox};

const FILE: &str = "01-01-1.txt";

fn with_verification(sandbox: Sandbox, command: &str) -> Sandbox {
    let plan = PlanFile::new("01-01").task();
    sandbox
        .file(&plan.path(), format!("{}\n<verification>\n- `{command}` succeeds\n</verification>\n", plan.text()))
        .commit()
}

#[test]
fn a_plans_check_of_the_whole_project_gates_the_phase_unless_it_failed_before() {
    for (legacy, agent, status) in [("true", "work; echo false > tests/new.sh", 1), ("false", "work", 0)] {
        let sandbox = with_suite(Sandbox::new()).file("tests/legacy.sh", legacy).agent(agent);
        let ran = execute(&with_verification(sandbox, "pytest")).exits(status);
        assert_eq!(first_plan(&ran)["state"], "done");
        assert!(ran.json()["attention"].to_string().contains("`pytest`"), "{:#}", ran.json());
    }
}

#[test]
fn an_older_failure_is_reported_and_a_new_one_rejected() {
    let project =
        |agent| one_task(with_suite(Sandbox::new()).file("tests/legacy.sh", "false").agent(agent), FILE, "pytest");
    let task = first_task(&execute(&project("work")).exits(0));
    assert!(task["checks"][0]["waived"].as_str().unwrap().contains("already failed before the task"), "{task:#}");
    assert_eq!((&task["attempts"], &task["evidence"]), (&json!(1), &json!([])));
    assert_eq!(first_task(&execute(&project("work; echo false > tests/new.sh")))["state"], "failed");
}

#[test]
fn a_failure_that_the_task_may_be_about_is_never_waved_through() {
    let sandbox = with_suite(Sandbox::new()).file("tests/price.sh", "false").agent("echo x >> price.txt");
    let sandbox = one_task(sandbox, "price.txt", "pytest");
    let plan = first_plan(&execute(&sandbox));
    assert_eq!((&plan["state"], sandbox.calls().len()), (&json!("waiting"), 2));
    assert!(plan["question"]["text"].as_str().unwrap().contains("failed before the task too"));
}

#[test]
fn what_the_user_accepted_is_not_asked_again() {
    let plans = [
        PlanFile::new("01-01").task_on(FILE, "./missing.sh"),
        PlanFile::new("02-01").task_on("02-01-1.txt", "./missing.sh"),
    ];
    let sandbox = plans.into_iter().fold(Sandbox::new(), Sandbox::plan).commit();
    assert_eq!(first_plan(&execute(&sandbox))["state"], "waiting");
    sandbox.run(&["accept", "01-01"]).exits(0);
    execute(&sandbox).exits(0);
    let task = first_task(&sandbox.run(&["execute-phase", "2", "--json"]).exits(0));
    assert_eq!(task["checks"][0]["waived"], "the same failure was accepted before");
}

#[test]
fn an_accepted_failure_does_not_excuse_breaking_the_gate_again() {
    let plans = [
        PlanFile::new("01-01").task_on("price.txt", "grep -q 2 price.txt"),
        PlanFile::new("02-01").task_on("price.txt", "grep -q 2 price.txt"),
    ];
    let sandbox = Sandbox::new().file("price.txt", "1\n").agent("echo 3 > price.txt");
    let sandbox = plans.into_iter().fold(sandbox, Sandbox::plan).commit();
    assert_eq!(first_task(&execute(&sandbox))["state"], "failed");
    sandbox.run(&["accept", "01-01"]).exits(0);
    execute(&sandbox).exits(0);
    let sandbox = sandbox.file("price.txt", "2\n").commit();
    assert_eq!(first_task(&sandbox.run(&["execute-phase", "2", "--json"]))["state"], "failed");
}

#[test]
fn the_reviewer_settles_a_disputed_gate() {
    let task = "work; report gate-wrong 'it looks for the wrong file'";
    let agrees = reviewed(task, r#"say '{"findings": [], "wrong_gates": ["test -f other.txt"]}'"#, ":");
    let sandbox = one_task(agrees, FILE, "test -f other.txt");
    let task_view = first_task(&execute(&sandbox).exits(0));
    assert_eq!(task_view["checks"][0]["waived"], "the reviewer found this check wrong");
    assert!(sandbox.prompt("review-1").contains("it looks for the wrong file"));

    let sandbox = one_task(reviewed(task, "approve", "touch other.txt"), FILE, "test -f other.txt");
    let ran = execute(&sandbox).exits(0);
    assert_eq!((&*purposes(&sandbox), statuses(&ran)), ("task review fix review", vec![json!("fixed")]));
    assert_eq!(first_task(&ran)["checks"][0]["result"], "passed");
}

#[test]
fn a_gate_that_a_fix_broke_is_no_longer_evidence() {
    let review = r#"[ $N = 1 ] && say '{"findings": [{"problem": "it is too low", "blocking": true}]}' || approve"#;
    let sandbox = reviewed("echo 2 > price.txt", review, "echo 3 > price.txt").file("price.txt", "1\n");
    let sandbox = one_task(sandbox, "price.txt", "grep -q 2 price.txt");
    assert_eq!(first_plan(&execute(&sandbox))["state"], "waiting");
    sandbox.run(&["accept", "01-01"]).exits(0);
    assert_eq!(first_task(&execute(&sandbox).exits(0))["evidence"], json!([]));
}

#[test]
fn a_gate_that_cannot_run_goes_to_no_fix_and_is_tried_again() {
    let sandbox = one_task(reviewed("work", "approve", ":"), FILE, "ruff check .");
    assert_eq!(first_plan(&execute(&sandbox))["question"]["kind"], "finding");
    let ruff = sandbox.bin.join("ruff");
    let sandbox = sandbox.script(ruff, "true");
    execute(&sandbox).exits(0);
    assert_eq!(purposes(&sandbox), "task review");
}

#[test]
fn a_disputed_gate_that_the_user_mends_in_the_plan_is_run() {
    let sandbox = one_task(reviewed("work", "approve", "touch other.txt"), FILE, "ruff check .");
    assert_eq!(first_plan(&execute(&sandbox))["state"], "waiting");
    let sandbox = one_task(sandbox, FILE, "test -f other.txt");
    execute(&sandbox).exits(0);
    assert_eq!(purposes(&sandbox), "task review fix review");
}

#[test]
fn a_plans_own_verification_is_fixed_before_it_lands() {
    let agent = "[ $PLANWAVE_PURPOSE = fix ] && echo ready > state.txt || work";
    let sandbox = with_verification(Sandbox::new().agent(agent), "grep -q ready state.txt");
    assert_eq!(statuses(&execute(&sandbox).exits(0)), ["fixed"]);
    assert_eq!(sandbox.git(&["show", "HEAD:state.txt"]), "ready");

    let agent = "[ $PLANWAVE_PURPOSE = fix ] && report gate-wrong 'there is no such file' || work";
    let sandbox = with_verification(Sandbox::new().agent(agent), "grep -q ready state.txt");
    assert!(first_plan(&execute(&sandbox))["question"]["text"].as_str().unwrap().contains("there is no such file"));
    assert!(!sandbox.has(FILE));
}

#[test]
fn the_whole_suite_in_a_verification_gates_only_the_phase() {
    let sandbox = with_verification(with_suite(Sandbox::new()).file("tests/legacy.sh", "false"), "pytest");
    execute(&sandbox).exits(0);
    assert_eq!(sandbox.calls(), ["01-01-1"]);
}
