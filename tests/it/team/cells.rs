//! The table of states and modes, on real tmux.

use std::fs;

use serde_json::Value;

use super::{LINGERING, assert_tidy, json, new_ticket, once, orphan, text, tmux};
use crate::support::{Sandbox, has};

/// Walks through all twelve cells with a command that takes `--mode`.
fn walk_the_table(sandbox: &Sandbox, command: &[&str]) {
    let with = |mode| [command, &["--mode", mode]].concat();
    let refuses = |mode, code: &str| {
        assert_eq!(sandbox.run(&[&with(mode)[..], &["--json"]].concat()).exits(2).json()["code"], code);
    };
    let starts = |mode| {
        let spawned = json(sandbox, &with(mode));
        assert_eq!((text(&spawned["state"]), &spawned["created"]), ("active", &Value::Bool(true)));
        sandbox.await_mark(text(&spawned["session_id"]));
        text(&spawned["session_id"]).to_owned()
    };

    refuses("resume", "no_session_to_resume");
    refuses("fresh", "no_session_to_clear");
    let first = starts("normal");

    let window = tmux(sandbox, &["display", "-p", "-t", "project:", "#W"]);
    tmux(sandbox, &["new-window", "-t", "project:", "-n", "elsewhere", "sleep 600"]);
    let focused = json(sandbox, &with("normal"));
    assert_eq!((text(&focused["session_id"]), &focused["created"]), (&*first, &Value::Bool(false)));
    assert_eq!(tmux(sandbox, &["display", "-p", "-t", "project:", "#W"]), window);
    refuses("resume", "session_active");
    refuses("fresh", "session_active");

    orphan(sandbox, &first);
    refuses("normal", "session_orphaned");
    let resumed = starts("resume");
    assert_eq!(once(sandbox, &resumed, "active")["resumed_from"], first);
    once(sandbox, &first, "ended");
    orphan(sandbox, &resumed);
    let replacement = starts("fresh");

    json(sandbox, &["session", "stop", &replacement]);
    refuses("resume", "session_ended");
    json(sandbox, &["session", "stop", &starts("normal")]);
    json(sandbox, &["session", "stop", &starts("fresh")]);
    assert_eq!(sandbox.calls().len(), 5);
    assert_eq!(tmux(sandbox, &["list-windows", "-F", "#W"]), "elsewhere");
    assert_tidy(sandbox);
}

#[test]
fn the_architect_follows_the_table() {
    if !has("tmux") {
        return;
    }
    walk_the_table(&Sandbox::new().agent(LINGERING), &["architect"]);
}

#[test]
fn a_ticket_follows_the_table() {
    if !has("tmux") {
        return;
    }
    let sandbox = Sandbox::new().agent(LINGERING);
    walk_the_table(&sandbox, &["ticket", "spawn", &new_ticket(&sandbox, "Add a login page")]);
}

#[test]
fn each_gets_its_prompt_its_window_and_its_own_tools() {
    if !has("tmux") {
        return;
    }
    let sandbox =
        Sandbox::new().agent("cp \"$PLANWAVE_MCP_CONFIG\" \"$OUT/mcp\"; touch \"$OUT/$PLANWAVE_SESSION\"; await go");
    let id = new_ticket(&sandbox, "Add a very long login page");
    let root = sandbox.root.to_str().unwrap();
    let cases = [
        (&["architect"][..], "architect", "the architect of project", ["--role", "architect"]),
        (&["ticket", "spawn", &id[..6]], "add-a-very-long-logi", "The details.", ["--ticket", &id]),
    ];
    for (command, window, words, [flag, value]) in cases {
        let spawned = json(&sandbox, command);
        sandbox.await_mark(text(&spawned["session_id"]));
        assert_eq!([text(&spawned["tmux_session"]), text(&spawned["tmux_window"])], ["project", window]);
        assert!(sandbox.prompt("--").contains(words));
        let config: Value = serde_json::from_str(&sandbox.read("../out/mcp")).unwrap();
        assert_eq!(config["mcpServers"]["planwave"]["args"], serde_json::json!(["-C", root, "mcp", flag, value]));
    }
    assert_eq!(json(&sandbox, &["ticket", "show", &id])["status"], "progress");
}

#[test]
fn twenty_simultaneous_spawns_start_one_agent() {
    if !has("tmux") {
        return;
    }
    let sandbox = Sandbox::new().agent(LINGERING);
    let id = new_ticket(&sandbox, "Once");
    let racers: Vec<_> = (0..20).map(|_| sandbox.start(&["ticket", "spawn", &id, "--json"])).collect();
    let answers: Vec<_> = racers.into_iter().map(|racer| racer.finish().exits(0).json()).collect();
    assert_eq!(answers.iter().filter(|answer| answer["created"] == true).count(), 1);
    assert!(answers.iter().all(|answer| answer["session_id"] == answers[0]["session_id"]));
    sandbox.await_mark(text(&answers[0]["session_id"]));
    assert_eq!(sandbox.calls().len(), 1);
}

#[test]
fn a_failed_spawn_leaves_nothing_behind() {
    if !has("tmux") {
        return;
    }
    let sandbox = Sandbox::new().agent(LINGERING);
    let id = new_ticket(&sandbox, "Never");
    let before = json(&sandbox, &["ticket", "show", &id]);
    let fails = |sandbox: &Sandbox, exit, code: &str| {
        for command in [&["ticket", "spawn", &id, "--json"][..], &["architect", "--json"]] {
            assert_eq!(sandbox.run(command).exits(exit).json()["code"], code);
            let resume = sandbox.run(&[command, &["--mode", "resume"]].concat()).exits(2);
            assert_eq!(resume.json()["code"], "no_session_to_resume");
        }
        assert_eq!(json(sandbox, &["ticket", "show", &id]), before);
        assert_eq!(json(sandbox, &["session", "list"])["sessions"], serde_json::json!([]));
        assert_tidy(sandbox);
    };
    fs::remove_file(sandbox.bin.join("tmux")).unwrap();
    fails(&sandbox, 2, "tmux_unavailable");
    fails(&sandbox.script("../bin/tmux", "echo 'no space left' >&2; exit 1"), 1, "spawn_error");
}

#[test]
fn resuming_keeps_the_worktree_even_through_a_failed_try() {
    if !has("tmux") {
        return;
    }
    let sandbox = Sandbox::new().agent(LINGERING);
    let id = new_ticket(&sandbox, "Go on");
    sandbox.await_mark(text(&json(&sandbox, &["ticket", "spawn", &id])["session_id"]));
    orphan(&sandbox, &id);

    fs::rename(sandbox.bin.join("tmux"), sandbox.out.join("tmux")).unwrap();
    let sandbox = sandbox.script("../bin/tmux", "exit 1");
    for mode in ["resume", "fresh"] {
        sandbox.run(&["ticket", "spawn", &id, "--mode", mode]).exits(1);
    }
    fs::rename(sandbox.out.join("tmux"), sandbox.bin.join("tmux")).unwrap();

    sandbox.await_mark(text(&json(&sandbox, &["ticket", "spawn", &id, "--mode", "resume"])["session_id"]));
    json(&sandbox, &["session", "conclude", &id, "--summary", "Both halves."]);
    assert_eq!(sandbox.read("notes.txt"), "started\nstarted\n");
    let ticket = json(&sandbox, &["ticket", "show", &id]);
    assert_eq!([text(&ticket["status"]), text(&ticket["comments"][0]["text"])], ["done", "Both halves."]);
    assert_tidy(&sandbox);
}

#[test]
fn starting_afresh_keeps_the_old_work_on_a_branch() {
    if !has("tmux") {
        return;
    }
    let sandbox = Sandbox::new().agent(LINGERING);
    let id = new_ticket(&sandbox, "Again");
    let first = text(&json(&sandbox, &["ticket", "spawn", &id])["session_id"]).to_owned();
    sandbox.await_mark(&first);
    orphan(&sandbox, &first);
    sandbox.run(&["ticket", "spawn", &id, "--mode", "fresh"]).exits(0).says("kept on `planwave/kept/");
    let branch = once(&sandbox, &first, "ended")["work"]["kept_on"].take();
    assert_eq!(sandbox.git(&["show", &format!("{}:notes.txt", text(&branch))]), "started");
    assert!(!sandbox.has("notes.txt"));
}
