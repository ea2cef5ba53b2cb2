//! What a `command` harness is given, and how it answers.

use std::os::unix::fs::PermissionsExt;

use super::{AWKWARD, RUN, RUN_IN_TMUX, first_task, launch_folders, one_task, with_specialist};
use crate::support::has;

#[test]
fn a_huge_awkward_prompt_arrives_intact_headless_and_in_tmux() {
    if !has("tmux") {
        return;
    }
    let role = vec![AWKWARD; 2600].join("\n");
    assert!(role.len() > 200_000);
    for run in [RUN, RUN_IN_TMUX] {
        let sandbox = with_specialist(one_task(""), &role);
        sandbox.run(run).exits(0);
        assert!(sandbox.prompt("01-01-1-1").contains(&role));
        assert!(!sandbox.out.join("ran").exists());
    }
}

#[test]
fn the_specialists_role_model_and_plan_arrive() {
    let sandbox = one_task("[harness.script.models]\npowerful = \"big-1\"")
        .agent(r#"work; echo "$PLANWAVE_AGENT $PLANWAVE_MODEL" > "$OUT/who""#);
    let sandbox = with_specialist(sandbox, "You write careful Python.");
    let task = first_task(&sandbox.run(RUN).exits(0));
    assert_eq!((&task["agent"], &task["harness"]), (&"python-pro".into(), &"script".into()));
    assert_eq!(sandbox.read(sandbox.out.join("who")), "python-pro big-1\n");
    let prompt = sandbox.prompt("01-01-1-1");
    assert!(prompt.contains("You write careful Python.") && prompt.contains("01-01-PLAN.md"), "{prompt}");
}

#[test]
fn nesting_markers_are_dropped_and_secrets_stay_off_the_disk() {
    if !has("tmux") {
        return;
    }
    for run in [RUN, RUN_IN_TMUX] {
        let sandbox = one_task("").agent(r#"work; env > "$OUT/env""#);
        let sandbox = sandbox.env("CLAUDECODE", "1").env("PLANWAVE_TOKEN", "t").env("MY_KEY", "s3cret-value");
        sandbox.run(run).exits(0);
        let env = sandbox.read(sandbox.out.join("env"));
        assert!(env.contains("MY_KEY=s3cret-value") && !env.contains("CLAUDECODE") && !env.contains("PLANWAVE_TOKEN"));

        let folder = &launch_folders(&sandbox)[0];
        assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
        assert!(!folder.join("orders.json").exists());
        let found = sandbox.program("grep").args(["-rl", "s3cret-value", ".git"]).output().unwrap().stdout;
        assert_eq!(String::from_utf8_lossy(&found), "");
    }
}

#[test]
fn a_missing_program_is_refused_before_anything_starts() {
    let sandbox = one_task("");
    let ran = sandbox.run(&["execute-phase", "1", "--harness", "codex"]).exits(2);
    ran.says("harness `codex` is not installed").says("npm install -g @openai/codex");
    sandbox.run(&["execute-phase", "1", "--harness", "clod"]).exits(2).says("unknown harness `clod`");
    assert!(launch_folders(&sandbox).is_empty());
}

#[test]
fn a_report_may_end_the_output_and_carry_the_cost() {
    let report = r#"{"status": "already-satisfied", "notes": "It was there.", "cost_usd": 0.25}"#;
    let sandbox = one_task("").file("01-01-1.txt", "").commit().agent(&format!("echo Looked.; printf '%s' '{report}'"));
    assert_eq!(first_task(&sandbox.run(RUN).exits(0))["cost_usd"], 0.25);
}

#[test]
fn a_login_failure_stops_the_run_at_the_first_try() {
    for agent in ["echo 'the key was revoked' >&2; exit 77", "echo 'Invalid API key: the key was revoked'; exit 1"] {
        let sandbox = one_task("").settings("max_attempts = 3").agent(agent);
        let ran = sandbox.run(RUN).says("the key was revoked");
        assert_ne!(ran.code, Some(0));
        assert_eq!(sandbox.calls().len(), 1);
    }
}

#[test]
fn a_usage_limit_is_waited_out_without_using_an_attempt() {
    for refusal in ["echo 'try again in 1s'; exit 75", "echo 'Usage limit reached. Resets in 1 second.'; exit 1"] {
        let agent = format!(r#"if [ -e "$OUT/refused" ]; then work; else touch "$OUT/refused"; {refusal}; fi"#);
        let sandbox = one_task("").agent(&agent);
        assert_eq!(first_task(&sandbox.run(RUN).exits(0))["attempts"], 1);
        assert_eq!(sandbox.calls().len(), 2);
    }
}

#[test]
fn success_that_writes_about_limits_is_success() {
    let sandbox = one_task("").agent("work; echo 'Added the 429 page: usage limit reached, or invalid API key'");
    sandbox.run(RUN).exits(0);
    assert_eq!(sandbox.calls().len(), 1);
}
