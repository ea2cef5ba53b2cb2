//! Failures that are not the agent's, which use no attempt.

use serde_json::{Value, json};

use super::{RUN, first_task, one_task};
use crate::support::real::{Real, work};
use crate::support::{Sandbox, wait_until};

const STARTED: &str = r#"echo '{"type":"thread.started","thread_id":"t1"}'"#;
const SPOKE: &str = r#"echo '{"type":"item.completed","item":{"type":"agent_message","text":"Looking."}}'"#;
const DONE: &str = r#"touch 01-01-1.txt; echo '{"type":"turn.completed"}'; exit"#;
const NOTIFY: &str = "notify = 'cat >> \"$OUT/notices\"'";

fn failed(message: &str) -> String {
    format!(r#"echo '{{"type":"turn.failed","error":{{"message":"{message}"}}}}'; exit 1"#)
}

/// A Codex that runs `script` until it has been started `failures` times or `$OUT/mended` exists.
fn codex(settings: &str, failures: u32, script: &str) -> Sandbox {
    let sandbox = one_task(&format!("default_harness = \"codex\"\nreview = false\n{settings}"));
    let program = sandbox.bin.join("codex");
    let is_mended = format!(r#"[ -e "$OUT/mended" ] || [ "$(wc -l < "$OUT/calls")" -gt {failures} ]"#);
    sandbox.script(
        program,
        &format!("cat > /dev/null; echo \"$*\" | tail -1 >> \"$OUT/calls\"\nif {is_mended}; then {DONE}; fi\n{script}"),
    )
}

fn notices(sandbox: &Sandbox) -> Vec<Value> {
    let lines = std::fs::read_to_string(sandbox.out.join("notices")).unwrap_or_default();
    lines.lines().map_while(|line| serde_json::from_str(line).ok()).collect()
}

#[test]
fn an_outage_in_unknown_words_is_waited_out_and_announced_once() {
    let sandbox = codex(NOTIFY, 3, &format!("{STARTED}; {}", failed("Le service fait la sieste.")));
    assert_eq!(first_task(&sandbox.run(RUN).exits(0).says("fait la sieste"))["attempts"], 1);
    let events: Vec<_> = notices(&sandbox).iter().map(|notice| notice["event"].clone()).collect();
    assert_eq!((sandbox.calls().len(), json!(events)), (4, json!(["waiting", "finished"])));
}

#[test]
fn an_outage_that_lasts_pauses_the_run_and_the_same_command_finishes() {
    for before in [STARTED.to_owned(), format!("{STARTED}; {SPOKE}")] {
        let sandbox = codex("outage_timeout = \"2s\"", 99, &format!("{before}; {}", failed("stream disconnected")));
        let ran = sandbox.run(RUN).exits(3).says("outage_timeout").says("stream disconnected");
        assert_eq!((&ran.json()["state"], &first_task(&ran)["attempts"]), (&"paused".into(), &0.into()));
        sandbox.release("mended");
        sandbox.run(RUN).exits(0);
    }
}

#[test]
fn a_turn_that_is_broken_off_is_carried_on_in_its_session() {
    let sandbox = codex("", 1, &format!("{STARTED}; {SPOKE}; {}", failed("Le service fait la sieste.")));
    assert_eq!(first_task(&sandbox.run(RUN).exits(0))["attempts"], 1);
    assert!(sandbox.calls()[1].ends_with("resume t1 -"), "{:?}", sandbox.calls());
}

#[test]
fn an_outage_moves_work_to_the_fallback_harness() {
    let sandbox = one_task("fallback_harness = \"spare\"\nharness.spare.command = [\"touch\", \"01-01-1.txt\"]");
    assert_eq!(first_task(&sandbox.agent("exit 69").run(RUN).exits(0).says("using spare"))["harness"], "spare");
}

#[test]
fn a_reviewer_that_is_down_is_waited_for_when_the_fallback_cannot_review() {
    let settings = "review_harness = \"script\"\noutage_timeout = \"2s\"\nfallback_harness = \"spare\"\n\
                    harness.spare.command = [\"false\"]";
    let agent = r#"[ $PLANWAVE_PURPOSE = review ] || { work; exit; }
        [ -e "$OUT/mended" ] || exit 69; echo '{"findings": []}'"#;
    let sandbox = one_task(settings).agent(agent);
    sandbox.start(RUN).finish().exits(3).says("outage_timeout");
    assert!(!sandbox.has("01-01-1.txt"));
    sandbox.release("mended");
    assert_eq!(first_task(&sandbox.run(RUN).exits(0))["evidence"], json!(["gates", "review"]));
}

#[test]
fn a_launch_that_is_rejected_stops_its_plan_soon_with_the_cause() {
    for (script, cause) in [
        ("echo 'error: unexpected argument --nope' >&2; exit 2".to_owned(), "--nope"),
        (format!("{STARTED}; {}", failed("unexpected status 404: no gpt-0")), "gpt-0"),
    ] {
        let sandbox = codex("", 99, &script);
        assert_eq!(first_task(&sandbox.run(RUN).exits(1).says(cause))["attempts"], 0);
        sandbox.release("mended");
        sandbox.run(RUN).exits(0);
    }
}

#[test]
fn an_agent_that_worked_and_then_crashed_has_used_its_attempt() {
    for sign_of_work in [SPOKE, "sleep 0.05; echo half > draft.txt"] {
        let sandbox = codex("", 99, &format!("{STARTED}; {sign_of_work}; exit 1"));
        assert_eq!((first_task(&sandbox.run(RUN).exits(1))["attempts"].as_u64(), sandbox.calls().len()), (Some(1), 1));
    }
}

#[test]
fn a_lapsed_login_stops_the_run_at_once() {
    let sandbox = codex("", 99, &failed("Your access token could not be refreshed."));
    assert_eq!(first_task(&sandbox.run(RUN).exits(1).says("log in"))["attempts"], 0);
    assert_eq!(sandbox.calls().len(), 1);
}

#[test]
fn a_long_wait_for_a_limit_is_announced_when_it_begins() {
    let sandbox = one_task(NOTIFY).agent("echo 'try again in 3 days'; exit 75");
    let _run = sandbox.start(RUN);
    wait_until("`notify` has heard", || !notices(&sandbox).is_empty());
    let notice = &notices(&sandbox)[0];
    assert!(notice["event"] == "waiting" && notice["message"].as_str().unwrap().contains("usage limit"), "{notice}");
}

#[test]
fn real_claude_outlasts_a_provider_that_is_down() {
    let sandbox = one_task("default_harness = \"claude\"").env("CLAUDE_CODE_MAX_RETRIES", "0");
    let down = json!({"status": 503});
    let Some(real) = Real::new(sandbox, &["claude"], &[down.clone(), down, work()]) else { return };
    assert_eq!(first_task(&real.run(RUN).exits(0).says("cannot be reached"))["attempts"], 1);
}
