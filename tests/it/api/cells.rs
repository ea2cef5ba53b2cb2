//! The twelve states and modes, through each interface, on real tmux.

use serde_json::{Value, json};

use super::clients::{Http, Mcp};
use super::{LINGERING, new_ticket, text};
use crate::support::{Ran, Sandbox, has, wait_until};

/// `spawn` takes a mode, and returns the reply or the error's code.
fn walk_the_table(sandbox: &Sandbox, mut spawn: impl FnMut(&str) -> Result<Value, String>) {
    let mut cell = |mode: &str, expected: &str| match spawn(mode) {
        Ok(spawned) => {
            let outcome = match (&spawned["created"], &spawned["session"]["resumed_from"]) {
                (Value::Bool(false), _) => "focused",
                (_, Value::Null) => "started",
                _ => "resumed",
            };
            assert_eq!((outcome, &*text(&spawned["state"])), (expected, "active"));
            sandbox.await_mark(&text(&spawned["session_id"]));
            spawned
        }
        Err(code) => {
            assert_eq!(code, expected);
            Value::Null
        }
    };
    let stop = |spawned: Value| drop(sandbox.run(&["session", "stop", &text(&spawned["session_id"])]).exits(0));
    let orphan = |spawned: Value| {
        let window = format!("{}:{}", text(&spawned["tmux_session"]), text(&spawned["tmux_window"]));
        Ran::from(sandbox.program("tmux").args(["kill-window", "-t", &window]).output().unwrap()).exits(0);
        let show = ["session", "show", &text(&spawned["session_id"]), "--json"];
        wait_until("the session is orphaned", || sandbox.run(&show).json()["state"] == "orphaned");
    };

    cell("resume", "no_session_to_resume");
    cell("fresh", "no_session_to_clear");
    let first = cell("normal", "started");

    assert_eq!(cell("normal", "focused")["session_id"], first["session_id"]);
    cell("resume", "session_active");
    cell("fresh", "session_active");

    orphan(first);
    cell("normal", "session_orphaned");
    orphan(cell("resume", "resumed"));
    stop(cell("fresh", "started"));

    cell("resume", "session_ended");
    stop(cell("normal", "started"));
    stop(cell("fresh", "started"));
    assert_eq!(sandbox.calls().len(), 5);
}

fn over_http(server: &Http, path: &str, mode: &str) -> Result<Value, String> {
    let reply = server.ask(&format!("POST {path}/spawn?mode={mode}"));
    let body = reply.is(reply.status);
    let status = match body["code"].as_str() {
        None if body["created"] == true => 201,
        None => 200,
        Some("session_active" | "session_orphaned") => 409,
        Some(_) => 400,
    };
    assert_eq!(reply.status, status, "{body}");
    if status < 400 { Ok(body) } else { Err(text(&body["code"])) }
}

#[test]
fn a_ticket_over_the_command_line() {
    if !has("tmux") {
        return;
    }
    let sandbox = Sandbox::new().agent(LINGERING);
    let id = new_ticket(&sandbox);
    walk_the_table(&sandbox, |mode| {
        let ran = sandbox.run(&["ticket", "spawn", &id, "--mode", mode, "--json"]);
        if ran.code == Some(0) { Ok(ran.json()) } else { Err(text(&ran.exits(2).json()["code"])) }
    });
}

#[test]
fn a_ticket_over_http() {
    if !has("tmux") {
        return;
    }
    let sandbox = Sandbox::new().agent(LINGERING);
    let (id, server) = (new_ticket(&sandbox), Http::start(&sandbox));
    walk_the_table(&sandbox, |mode| {
        let status = if sandbox.calls().is_empty() { "backlog" } else { "progress" };
        over_http(&server, &format!("/tickets/{status}/{id}"), mode)
    });
}

#[test]
fn a_ticket_over_mcp() {
    if !has("tmux") {
        return;
    }
    let sandbox = Sandbox::new().agent(LINGERING);
    let (id, mut mcp) = (new_ticket(&sandbox), Mcp::start(&sandbox, &["--role", "architect"]));
    walk_the_table(&sandbox, |mode| mcp.call("spawn_session", json!({"ticket_id": id, "mode": mode})));
}

#[test]
fn the_architect_over_http() {
    if !has("tmux") {
        return;
    }
    let sandbox = Sandbox::new().agent(LINGERING);
    let server = Http::start(&sandbox);
    assert_eq!(server.ask("GET /architect").is(200), json!({"state": "normal"}));
    server.ask("POST /architect/spawn?mode=again").fails(400, "invalid_mode");
    walk_the_table(&sandbox, |mode| over_http(&server, "/architect", mode));
    assert_eq!(server.ask("GET /architect").is(200)["state"], "ended");
}

#[test]
fn twenty_simultaneous_spawns_start_one_agent() {
    if !has("tmux") {
        return;
    }
    let sandbox = Sandbox::new().agent(LINGERING);
    let server = Http::start(&sandbox);
    // From `backlog`, a latecomer finds the ticket moved; from `progress`, it finds the session.
    for (round, (status, late)) in [("backlog", &[200, 404][..]), ("progress", &[200])].into_iter().enumerate() {
        let id = new_ticket(&sandbox);
        sandbox.run(&["ticket", "move", &id, status]).exits(0);
        let line = format!("POST /tickets/{status}/{id}/spawn");
        let replies: Vec<_> = std::thread::scope(|scope| {
            let racers: Vec<_> = (0..20).map(|_| scope.spawn(|| server.ask(&line))).collect();
            racers.into_iter().map(|racer| racer.join().unwrap()).collect()
        });
        let (created, others): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 201);
        assert!(created.len() == 1 && others.iter().all(|reply| late.contains(&reply.status)), "{replies:?}");
        sandbox.await_mark(&text(&created[0].is(201)["session_id"]));
        assert_eq!(sandbox.calls().len(), round + 1);
    }
}
