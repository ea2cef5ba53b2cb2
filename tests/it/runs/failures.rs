//! Attempts, and the ways out of a failure.

use super::{RUN, project, run_with, simple, states, summary, task_commits};
use crate::support::{PlanFile, Sandbox};

fn doomed() -> PlanFile {
    simple("01-01").task_on("01-01-2.txt", "sh check.sh")
}

fn failing() -> Sandbox {
    project([doomed(), simple("01-02").after("01-01")]).file("check.sh", "echo 'expected 4, got 5'; exit 1").commit()
}

#[test]
fn the_attempt_cap_holds_across_runs_and_each_retry_is_told_why() {
    let sandbox = failing();
    for _ in 0..2 {
        let run = sandbox.run(RUN).exits(1).json();
        let task = &run["plans"][0]["tasks"][1];
        assert_eq!((task["attempts"].as_u64(), task["checks"][0]["result"].as_str()), (Some(3), Some("failed")));
        assert_eq!((states(&run).as_str(), sandbox.calls().len()), ("failed blocked", 4));
    }
    assert!(
        !sandbox.prompt("01-01-2-1").contains("expected 4")
            && sandbox.prompt("01-01-2-3").contains("expected 4, got 5")
    );
    assert!(!sandbox.has("01-01-1.txt"));
    sandbox.run(&["logs", "01-01", "2"]).exits(0).says("expected 4, got 5");
}

#[test]
fn the_attempt_cap_survives_a_runner_killed_between_attempts() {
    let sandbox =
        failing().agent(r#"work; touch "$OUT/at-$ID-$PLANWAVE_ATTEMPT"; [ "$PLANWAVE_ATTEMPT" != 2 ] || await go"#);
    let running = sandbox.start(RUN);
    sandbox.await_mark("at-01-01-2-2");
    drop(running);
    sandbox.release("go");
    sandbox.run(RUN).exits(1);
    assert_eq!(sandbox.calls().len(), 4);
}

#[test]
fn retry_sees_what_the_user_mended_and_repeats_no_finished_task() {
    let sandbox = failing();
    sandbox.run(RUN).exits(1);
    let sandbox = sandbox.file("check.sh", "true").commit();
    assert_eq!(states(&run_with(&sandbox, &["--retry"]).exits(0).json()), "done done");
    assert_eq!(sandbox.calls()[4..], ["01-01-2", "01-02-1"]);
    assert_eq!(sandbox.git(&["show", "--name-only", "--format=", ":/write 01-01-2.txt"]), "01-01-2.txt");
}

#[test]
fn a_changed_plan_is_tried_again() {
    let sandbox = failing();
    sandbox.run(RUN).exits(1);
    let sandbox = sandbox.plan(simple("01-01").task()).commit();
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.calls()[4..], ["01-01-2", "01-02-1"]);
}

#[test]
fn accept_keeps_the_work_on_the_record() {
    let sandbox = failing();
    sandbox.run(&["accept", "01-01"]).exits(2).says("no run yet");
    sandbox.run(RUN).exits(1);
    sandbox.run(&["accept", "01-02"]).exits(2).says("no rejected work");
    sandbox.run(&["accept", "01-01", "--reason", "five is right"]).exits(0);
    sandbox.run(&["execute-phase", "1"]).exits(0).says("`sh check.sh` failed; accepted by the user: five is right");
    assert_eq!((sandbox.calls().len(), task_commits(&sandbox).len()), (5, 3));
    assert!(sandbox.read(summary("01-01")).contains("five is right"));
}

#[test]
fn a_disputed_gate_becomes_a_question_and_uses_no_attempt() {
    let sandbox = failing().agent(r#"work; [ "$ID" != 01-01-2 ] || report gate-wrong "the test expects the old sum""#);
    let run = sandbox.run(RUN).exits(3).json();
    let plan = &run["plans"][0];
    assert!(
        plan["question"]["text"].as_str().unwrap().contains("the test expects the old sum")
            && plan["tasks"][1]["attempts"] == 0
    );
    sandbox.run(&["answer", "01-01", "accept"]).exits(0);
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.calls(), ["01-01-1", "01-01-2", "01-02-1"]);
}

#[test]
fn a_disputed_build_that_already_failed_is_waived_and_one_that_did_not_is_not() {
    for (build, exit) in [("exit 1", 0), ("test ! -f 01-01-1.txt", 3)] {
        let sandbox = project([PlanFile::new("01-01").task_on("01-01-1.txt", "npm run build")]);
        let npm = sandbox.bin.join("npm");
        let sandbox = sandbox.script(npm, build).agent(r#"work; report gate-wrong "it was broken already""#);
        let check = &sandbox.run(RUN).exits(exit).json()["plans"][0]["tasks"][0]["checks"][0];
        assert_eq!((check["result"].as_str(), check["waived"].is_string()), (Some("failed"), exit == 0));
    }
}

#[test]
fn a_gate_that_could_not_run_is_run_again_without_an_agent() {
    let sandbox = project([PlanFile::new("01-01").task_on("01-01-1.txt", "pytest -q tests/test_a.py")]);
    assert_eq!(sandbox.run(RUN).exits(3).json()["plans"][0]["tasks"][0]["checks"][0]["result"], "could-not-run");
    let pytest = sandbox.bin.join("pytest");
    let sandbox = sandbox.script(pytest, "true");
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.calls().len(), 1);
}
