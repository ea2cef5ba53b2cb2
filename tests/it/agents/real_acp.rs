//! Each preset's real agent over the Agent Client Protocol, against the scripted model.

use serde_json::json;

use super::real_clis::completes_tasks_in_one_session;
use super::{RUN, first_task, one_task};
use crate::support::real::{Real, work};

#[test]
fn opencode_completes_a_task_and_resumes_its_session_for_the_next() {
    completes_tasks_in_one_session("opencode", "opencode-acp", "anthropic/claude-opus-4-5");
}

#[test]
fn gemini_completes_a_task_and_loads_its_session_for_the_next() {
    completes_tasks_in_one_session("gemini", "gemini-acp", "gemini-2.5-pro");
}

fn completes_a_task(program: &str, preset: &str) {
    let sandbox = one_task(&format!("default_harness = \"{preset}\""));
    let Some(real) = Real::new(sandbox, &[program], &[work()]) else { return };
    assert_eq!(first_task(&real.run(RUN).exits(0))["harness"], preset);
    assert!(real.has("01-01-1.txt"));
}

#[test]
fn claude_completes_a_task() {
    completes_a_task("claude-agent-acp", "claude-acp");
}

#[test]
fn codex_completes_a_task() {
    completes_a_task("codex-acp", "codex-acp");
}

#[test]
fn qwen_completes_a_task() {
    completes_a_task("qwen", "qwen-acp");
}

#[test]
fn a_bad_key_is_a_login_failure_whatever_the_harness_is_called() {
    let body = json!({"type": "error", "error": {"type": "authentication_error", "message": "invalid x-api-key"}});
    for command in ["opencode acp", "gemini --acp"] {
        let settings =
            format!("default_harness = \"mine\"\n[harness.mine]\nprotocol = \"acp\"\ncommand = \"{command}\"");
        let (program, steps) =
            (command.split_once(' ').unwrap().0, [json!({"status": 401, "body": body, "repeat": true})]);
        let Some(real) = Real::new(one_task(&settings), &[program], &steps) else { return };
        assert_eq!(first_task(&real.run(RUN).exits(1).says("login failed"))["attempts"], 0);
    }
}
