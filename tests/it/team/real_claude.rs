//! Members and tickets with the real Claude Code, against the scripted model.

use serde_json::json;

use super::{json, new_ticket, once, orphan, text};
use crate::support::real::Real;
use crate::support::{Sandbox, wait_until};

#[test]
fn a_members_role_and_model_reach_the_model_and_its_scope_holds() {
    let role = "---\nname: cora\nharness: claude\nmodel: fast\nwrite_scope: [docs]\n---\nYou only write docs.\n";
    let steps = [json!({"shell": "mkdir docs && touch docs/a.md b.txt"}), json!({"text": "Wrote the page."})];
    let Some(real) = Real::new(Sandbox::new().file(".claude/agents/cora.md", role), &["claude"], &steps) else {
        return;
    };
    real.run(&["launch", "cora", "--task", "Describe it"]).exits(0);

    let record = once(&real, "cora", "ended");
    assert_eq!([text(&record["provider"]), text(&record["result"])], ["anthropic", "Wrote the page."]);
    assert!(real.has("docs/a.md") && !real.has("b.txt"));
    let request = &real.requests()[0];
    assert!(request.model.contains("haiku") && request.text.contains("You only write docs."));
    assert!(!request.tools.iter().any(|tool| tool.contains("planwave")));
}

#[test]
fn an_orphaned_ticket_resumes_its_conversation() {
    let steps = [
        json!({"shell": "echo first > a.txt"}),
        json!({"text": "The password is swordfish."}),
        json!({"when": "was interrupted", "shell": "echo second >> a.txt; touch \"$OUT/resumed\""}),
        json!({"text": "Finished.", "repeat": true}),
    ];
    let Some(real) = Real::new(Sandbox::new(), &["claude"], &steps) else { return };
    let id = new_ticket(&real, "Two sittings");
    let spawned = real.run(&["ticket", "spawn", &id, "--harness", "claude", "--json"]).exits(0).json();
    let remembered = || {
        let files = walkdir::WalkDir::new(real.home.join(".claude/projects")).into_iter().flatten();
        files.filter_map(|file| std::fs::read_to_string(file.path()).ok()).any(|saved| saved.contains("swordfish"))
    };
    wait_until("Claude Code has saved its first turn", remembered);
    orphan(&real, text(&spawned["session_id"]));

    real.run(&["ticket", "spawn", &id, "--mode", "resume"]).exits(0);
    real.await_mark("resumed");
    assert!(real.requests().last().unwrap().text.contains("swordfish"));
    json(&real, &["session", "conclude", &id]);
    assert_eq!(real.read("a.txt"), "first\nsecond\n");
}
