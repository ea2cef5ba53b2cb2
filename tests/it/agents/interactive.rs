//! Plan tasks on the agents' own screens, in real tmux.

use std::fs;

use serde_json::json;

use super::{AWKWARD, RUN_IN_TMUX, first_handle, first_task, health, one_task, tmux, with_specialist};
use crate::support::real::{Real, work};
use crate::support::wait_until;

const AGENT_PANE: &str = "=project:01-01-task-1";

fn completes_on_its_own_screen(cli: &str, banner: &str, role: &str) {
    let sandbox = with_specialist(one_task(&format!("default_harness = \"{cli}\"")), role);
    let step = json!({"shell": "until [ -e $OUT/go ]; do sleep 0.1; done; touch 01-01-1.txt"});
    let Some(real) = Real::new(sandbox, &[cli], &[step]) else { return };
    let run = real.start(RUN_IN_TMUX);
    wait_until("the model is asked", || !real.requests().is_empty());
    wait_until("its screen shows", || {
        tmux(&real, &["capture-pane", "-p", "-S", "-", "-t", AGENT_PANE]).contains(banner)
    });
    assert_eq!(health(&real, &first_handle(&real)), "alive");
    real.release("go");

    assert_eq!(first_task(&run.finish().exits(0))["attempts"], 1);
    assert!(real.has("01-01-1.txt") && !real.out.join("ran").exists());
    assert!(real.requests()[0].text.contains(role));
}

#[test]
fn claude_completes_a_task() {
    completes_on_its_own_screen("claude", "accept edits on", AWKWARD);
}

#[test]
fn claude_takes_a_prompt_too_long_for_an_argument() {
    completes_on_its_own_screen("claude", "accept edits on", &vec![AWKWARD; 2600].join("\n"));
}

#[test]
fn claude_writes_its_report_without_a_dialog() {
    let args = json!({"file_path": "$1", "content": r#"{"status": "question", "notes": "Red or blue?"}"#});
    let steps = [
        json!({"shell": "echo \"report at $PLANWAVE_REPORT\""}),
        json!({"tool": "Write", "args": args, "match": r"report at (/\S+\.json)"}),
    ];
    let Some(real) = Real::new(one_task("default_harness = \"claude\""), &["claude"], &steps) else { return };
    real.start(RUN_IN_TMUX).finish().exits(3).says("Red or blue?");
}

#[test]
fn codex_completes_a_task() {
    completes_on_its_own_screen("codex", "Ask Codex", AWKWARD);
}

#[test]
fn claudes_trust_dialog_shows_as_waiting_and_is_left_to_the_user() {
    let Some(real) = Real::new(one_task("default_harness = \"claude\""), &["claude"], &[work()]) else { return };
    fs::write(real.home.join(".claude.json"), r#"{"hasCompletedOnboarding": true}"#).unwrap();
    let run = real.start(RUN_IN_TMUX);
    let handle = first_handle(&real);
    wait_until("it is waiting", || health(&real, &handle) == "waiting");
    assert!(real.requests().is_empty());

    // The dialog ignores keys in its first moments.
    wait_until("trust is chosen", || {
        let chosen = tmux(&real, &["capture-pane", "-p", "-t", AGENT_PANE])
            .lines()
            .any(|line| line.contains('❯') && line.contains("Yes"));
        if !chosen {
            tmux(&real, &["send-keys", "-t", AGENT_PANE, "Down"]);
            std::thread::sleep(std::time::Duration::from_secs(1));
        }
        chosen
    });
    tmux(&real, &["send-keys", "-t", AGENT_PANE, "Enter"]);
    run.finish().exits(0);
}

#[test]
fn a_bad_key_on_claudes_screen_stops_the_run() {
    let steps = [json!({"status": 401, "repeat": true})];
    let Some(real) = Real::new(one_task("default_harness = \"claude\""), &["claude"], &steps) else { return };
    assert_ne!(real.start(RUN_IN_TMUX).finish().says("scripted 401").code, Some(0));
    assert!(real.requests().len() < 10);
}
