//! Tickets, members and sessions.

use serde_json::json;

use super::clients::{Http, Mcp};
use super::{LINGERING, new_ticket, text};
use crate::support::{Sandbox, has, wait_until};

#[test]
fn a_ticket_lives_and_goes_over_http() {
    if !has("tmux") {
        return;
    }
    let sandbox = Sandbox::new();
    let server = Http::start(&sandbox);
    server.post("/tickets", json!({"title": " "})).fails(400, "validation_error");
    let id = text(&server.post("/tickets", json!({"title": "A page", "body": "Blue."})).is(201)["id"]);
    let changed = server.send(&format!("PUT /tickets/backlog/{id}"), &[], "{\"title\": \"Two pages\"}").is(200);
    assert_eq!([&changed["title"], &changed["body"]], ["Two pages", "Blue."]);
    server.post(&format!("/tickets/backlog/{id}/comments"), json!({"text": "Soon."})).is(201);
    server.post(&format!("/tickets/backlog/{id}/move"), json!({"to": "later"})).fails(400, "invalid_status");
    let moved = server.post(&format!("/tickets/backlog/{id}/move"), json!({"to": "review"})).is(200);
    assert_eq!(moved, sandbox.run(&["ticket", "show", &id, "--json"]).json());
    assert_eq!(server.ask("GET /tickets/review").is(200), json!({"tickets": [moved]}));
    server.ask(&format!("GET /tickets/backlog/{id}")).fails(404, "not_found");

    std::fs::remove_file(sandbox.bin.join("tmux")).unwrap();
    server.ask(&format!("POST /tickets/review/{id}/spawn")).fails(503, "tmux_unavailable");
    server.ask(&format!("DELETE /tickets/review/{id}")).is(204);
    assert_eq!(server.ask("GET /tickets").is(200), json!({"tickets": []}));
}

#[test]
fn a_member_is_launched_watched_and_stopped_over_http() {
    let sandbox = Sandbox::new().agent(&format!("echo hello; {LINGERING}"));
    let server = Http::start(&sandbox);
    let record = server.post("/launches", json!({"member": "tester", "task": "Test", "write_scope": ["a/**"]})).is(201);
    assert_eq!(record["write_scope"], json!(["a/**"]));
    let path = format!("/sessions/{}", text(&record["runtime_handle"]));
    wait_until("it has spoken", || server.ask(&format!("GET {path}/log")).body.contains("hello"));
    assert_eq!(server.ask("GET /sessions?active_only=true").is(200)["sessions"][0]["health"]["status"], "alive");
    server.ask(&format!("DELETE {path}")).is(204);
    assert_eq!(server.ask(&format!("GET {path}")).is(200)["runtime_state"], "stopped");
    for (state, count) in [("ended", 1), ("stopped", 1), ("active", 0), ("failed", 0)] {
        let listed = server.ask(&format!("GET /sessions?state={state}")).is(200);
        assert_eq!(listed["sessions"].as_array().unwrap().len(), count, "{state}");
    }
}

#[test]
fn a_field_is_honoured_or_refused_by_its_name() {
    let sandbox = Sandbox::new().agent(LINGERING);
    let server = Http::start(&sandbox);
    let id = text(&server.post("/tickets", json!({"title": "A page", "assignee": "tester"})).is(201)["id"]);
    let (update, spawn) = (format!("PUT /tickets/backlog/{id}"), format!("POST /tickets/backlog/{id}/spawn"));
    for (line, body, field) in [
        (update.as_str(), json!({"status": "done"}), "status"),
        (&update, json!({"body": null}), "body"),
        ("POST /tickets", json!({"title": "A", "status": "done"}), "status"),
        (&spawn, json!({"write_scope": ["docs"]}), "write_scope"),
        (&format!("{spawn}?mdoe=fresh"), json!({}), "mdoe"),
        (&format!("{spawn}?mode=fresh"), json!({"mode": "resume"}), "mode"),
        ("POST /launches", json!({"member": "tester", "task": "Test", "write_scope": "src"}), "write_scope"),
        ("POST /launches", json!({"member": "tester", "task": 1}), "task"),
    ] {
        let reply = server.send(line, &[], &body.to_string());
        reply.fails(400, "validation_error");
        assert!(reply.body.contains(field), "{reply:?}");
    }
    let changed = server.send(&update, &[], r#"{"description": "Blue.", "assignee": null}"#).is(200);
    assert_eq!(json!([changed["title"], changed["body"], changed["assignee"]]), json!(["A page", "Blue.", null]));

    server.send(&spawn, &[], r#"{"mode": "resume"}"#).fails(400, "no_session_to_resume");
    server.post("/architect/spawn", json!({"mode": "fresh"})).fails(400, "no_session_to_clear");
    let session = server.send(&spawn, &[], r#"{"backend": "headless", "model": "mine"}"#).is(201)["session"].take();
    assert_eq!([&session["backend"], &session["model"]], ["headless", "mine"]);
    server.ask(&format!("DELETE /tickets/progress/{id}")).fails(409, "session_active");
    server.ask(&format!("DELETE /sessions/{id}")).is(204);
}

#[test]
fn a_status_and_a_file_name_tell_copies_apart() {
    let copies = ["backlog/a", "backlog/b", "done/a"].map(|name| format!(".planning/tickets/{name}.md"));
    let sandbox = copies.iter().fold(Sandbox::new(), |sandbox, path| sandbox.file(path, "---\nid: T-1\n---\n"));
    let server = Http::start(&sandbox);
    assert_eq!(server.post("/tickets/done/T-1/comments", json!({"text": "Old"})).is(201)["path"], copies[2]);
    server.ask("DELETE /tickets/backlog/b.md").is(204);
    assert_eq!(copies.map(|path| sandbox.has(path)), [true, false, true]);
}

#[test]
fn a_teammate_needs_a_good_name_that_is_free() {
    let sandbox = Sandbox::new().agent(LINGERING);
    let mut mcp = Mcp::start(&sandbox, &[]);
    let spawn = |mcp: &mut Mcp, name: &str| {
        let arguments =
            json!({"name": name, "prompt": "Read it", "template": "reviewer", "custom_instructions": "Be brief"});
        mcp.call("spawn_teammate", arguments)
    };
    for name in ["../a", "team-lead", ""] {
        assert_eq!(spawn(&mut mcp, name), Err("validation_error".into()));
    }
    sandbox.await_mark(&text(&spawn(&mut mcp, "rita").unwrap()["runtime_handle"]));
    assert!(["Read it", "Be brief"].iter().all(|words| sandbox.prompt("--").contains(words)));
    assert_eq!(spawn(&mut mcp, "rita"), Err("name_taken".into()));
    assert_eq!(mcp.call("check_all_agents_health", json!({})).unwrap()["agents"][0]["status"], "alive");
    mcp.call("force_kill_teammate", json!({"agent_name": "rita"})).unwrap();
    assert_eq!(mcp.call("check_agent_health", json!({"agent_name": "rita"})).unwrap()["status"], "dead");
}

#[test]
fn a_tickets_agent_reaches_only_its_own_ticket() {
    if !has("tmux") {
        return;
    }
    let sandbox = Sandbox::new().agent(&format!("echo done > page.txt; {LINGERING}"));
    let (own, other) = (new_ticket(&sandbox), new_ticket(&sandbox));
    sandbox.await_mark(&text(&sandbox.run(&["ticket", "spawn", &own, "--json"]).json()["session_id"]));
    let mut mcp = Mcp::start(&sandbox, &["--ticket", &own]);
    assert_eq!(mcp.tools(), ["add_ticket_comment", "conclude_session", "move_ticket", "read_ticket"]);
    let unoffered = mcp.request("tools/call", json!({"name": "delete_ticket", "arguments": {"id": other}}));
    assert_eq!(unoffered["error"]["code"], -32602);
    assert_eq!(mcp.call("move_ticket", json!({"id": other, "status": "done"})), Err("validation_error".into()));
    assert_eq!(mcp.call("read_ticket", json!({"colour": "blue"})), Err("validation_error".into()));
    assert_eq!(mcp.call("add_ticket_comment", json!({"text": "Nearly"})).unwrap()["id"], own);
    std::fs::remove_dir_all(sandbox.root.join(".planning/tickets")).unwrap();
    mcp.call("conclude_session", json!({"summary": "Wrote the page"})).unwrap();
    assert_eq!(sandbox.read("page.txt"), "done\n");
}
