//! Claude Code's event stream, played by a script for what the real program cannot be made to do on demand.

use super::{RUN, first_task, one_task};
use crate::support::Sandbox;

const INIT: &str = r#"echo '{"type":"system","subtype":"init","session_id":"s1"}'"#;
const WORK: &str = "cat > /dev/null; touch 01-01-1.txt";

fn claude(script: &str) -> Sandbox {
    let sandbox = one_task("default_harness = \"claude\"\nreview = false");
    let program = sandbox.bin.join("claude");
    sandbox.script(program, &format!("echo \"$*\" >> \"$OUT/args\"\n{INIT}\n{script}"))
}

fn result(text: &str, cost: f64) -> String {
    format!(
        r#"echo '{{"type":"result","subtype":"success","is_error":false,"result":"{text}","total_cost_usd":{cost}}}'"#
    )
}

#[test]
fn the_last_of_two_results_counts() {
    let sandbox = claude(&format!("{WORK}\n{}\necho not json\n{}", result("first", 0.01), result("rate limit", 0.04)));
    let task = first_task(&sandbox.run(RUN).exits(0));
    assert_eq!((&task["cost_usd"], &task["attempts"]), (&0.04.into(), &1.into()));
}

#[test]
fn an_agent_that_prints_its_result_and_never_exits_is_ended_and_its_work_kept() {
    let sandbox = claude(&format!("{WORK}\n{}\nsleep 600", result("done", 0.01)));
    sandbox.start(RUN).finish().exits(0);
    assert!(sandbox.has("01-01-1.txt"));
}

#[test]
fn a_disabled_account_stops_the_run_with_the_reason() {
    let error = r#"{"type":"result","subtype":"success","is_error":true,"terminal_reason":"api_error",
        "api_error_status":400,"result":"This organization has been disabled."}"#;
    let sandbox = claude(&format!("echo '{}'; exit 1", error.replace('\n', "")));
    let sandbox = sandbox.settings("default_harness = \"claude\"\nmax_attempts = 3");
    assert_ne!(sandbox.run(RUN).says("This organization has been disabled").code, Some(0));
    assert_eq!(sandbox.read(sandbox.out.join("args")).matches("stream-json").count(), 1);
}

#[test]
fn an_inherited_key_brings_a_warning_about_billing() {
    let sandbox = claude(&format!("{WORK}\n{}", result("done", 0.01))).env("ANTHROPIC_API_KEY", "dummy");
    sandbox.run(RUN).exits(0).says("`ANTHROPIC_API_KEY` is set");
}

#[test]
fn a_built_in_harness_can_be_given_another_program() {
    let sandbox =
        one_task("").script("tools/wrapper", &format!("echo \"$1 $2\" > \"$OUT/args\"; {WORK}; {}", result("", 0.5)));
    let sandbox = sandbox.settings(
        "default_harness = \"claude\"\nreview = false\n[harness.claude]\ncommand = [\"./tools/wrapper\", \"x\"]",
    );
    let sandbox = sandbox.commit();
    assert_eq!(first_task(&sandbox.run(&[RUN, &["-C", "tools"]].concat()).exits(0))["cost_usd"], 0.5);
    assert_eq!(sandbox.read(sandbox.out.join("args")), "x -p\n");
}
