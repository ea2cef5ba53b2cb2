//! What the server refuses. Every request goes to the test's own server on loopback; only its headers lie.

use serde_json::json;

use super::clients::{Http, Mcp};
use super::{LINGERING, one_plan, text};
use crate::support::{PlanFile, Ran, has};

#[test]
fn every_route_but_health_needs_the_token() {
    let sandbox = one_plan();
    let server = Http::start(&sandbox);
    let document = server.ask("GET /openapi.json").is(200);
    let mut lines = vec!["POST /mcp".to_owned(), "GET /nowhere".to_owned()];
    for (path, methods) in document["paths"].as_object().unwrap().iter().filter(|(path, _)| *path != "/health") {
        let path = path.replace(['{', '}'], "");
        lines.extend(methods.as_object().unwrap().keys().map(|method| format!("{} {path}", method.to_uppercase())));
    }
    for line in &lines {
        for credentials in ["", "Bearer", "Bearer wrong", &format!("Bearer {}0", server.token), &server.token] {
            server.send(line, &[("Authorization", credentials)], "").fails(401, "unauthorized");
        }
    }
    assert_eq!(server.send("GET /health", &[("Authorization", "")], "").is(200)["status"], "ok");
}

#[test]
fn a_foreign_host_or_origin_is_refused_everywhere() {
    let sandbox = one_plan();
    let server = Http::start(&sandbox);
    let other_site = format!("http://site.invalid:{}", server.port);
    for line in ["GET /", "GET /health", "GET /runs", "POST /mcp", "GET /nowhere"] {
        for host in ["", "site.invalid", "localhost.site.invalid", "site.invalid@localhost"] {
            server.send(line, &[("Host", host)], "").fails(403, "forbidden_host");
        }
        for origin in ["null", "http://127.0.0.1:1", &other_site] {
            server.send(line, &[("Origin", origin)], "").fails(403, "forbidden_origin");
        }
    }
    let tunnelled = server.send("GET /runs", &[("Host", "localhost:9"), ("Origin", "http://localhost:9")], "");
    tunnelled.is(200);
    assert!(["nosniff", "frame-ancestors 'none'", "no-store"].iter().all(|words| tunnelled.head.contains(words)));
}

#[test]
fn every_error_has_one_form() {
    let sandbox = one_plan();
    let server = Http::start(&sandbox);
    let too_large = " ".repeat((1 << 20) + 1);
    for (line, body, status, code) in [
        ("GET /nowhere", "", 404, "not_found"),
        ("PATCH /runs", "", 405, "method_not_allowed"),
        ("GET /mcp", "", 405, "method_not_allowed"),
        ("GET /runs?limit=many", "", 400, "validation_error"),
        ("GET /runs/%FF", "", 400, "validation_error"),
        ("POST /runs", "{\"phase\": ", 400, "invalid_json"),
        ("POST /runs", "[\"1\"]", 400, "invalid_json"),
        ("POST /runs", "", 400, "validation_error"),
        ("POST /runs", "{\"phase\": \"1\", \"dry_run\": true}", 400, "validation_error"),
        ("POST /runs", "{\"phase\": \"9\"}", 404, "phase_not_found"),
        ("POST /runs", &too_large, 413, "body_too_large"),
        ("POST /mcp", &too_large, 413, "body_too_large"),
        ("POST /launches", "{\"member\": \"tester\", \"task\": \"a\", \"write_scopes\": []}", 400, "validation_error"),
    ] {
        server.send(line, &[], body).fails(status, code);
    }
    assert!(sandbox.calls().is_empty());
}

#[test]
fn nothing_outside_the_project_can_be_named() {
    let sandbox = one_plan()
        .file("../other/.planning/phases/01-work/01-01-PLAN.md", PlanFile::new("01-01").task().text())
        .file("../note.md", "# A note\n");
    let (server, mut mcp) = (Http::start(&sandbox), Mcp::start(&sandbox, &[]));
    let absolute = sandbox.beside("other/.planning/phases/01-work").display().to_string();
    for phase in ["../other/.planning/phases/01-work", &absolute] {
        server.post("/runs", json!({"phase": phase})).fails(400, "invalid_phase");
        server.post("/dry-run", json!({"phase": phase})).fails(400, "invalid_phase");
        assert_eq!(mcp.call("validate_plans", json!({"phase": phase})), Err("invalid_phase".into()));
    }
    for route in ["/tickets/backlog", "/sessions", "/runs"] {
        server.ask(&format!("DELETE {route}/..%2F..%2F..%2F..%2Fnote")).fails(404, "not_found");
    }
    assert!(sandbox.has("../note.md"));
}

#[test]
fn the_users_token_is_used_and_reaches_no_agent() {
    if !has("tmux") {
        return;
    }
    let agent = format!("env >> \"$OUT/env\"; [ -z \"$PLANWAVE_PLAN\" ] || {{ work; exit; }}; {LINGERING}");
    let sandbox = one_plan().agent(&agent).env("PLANWAVE_TOKEN", "my-own-token");
    let server = Http::start(&sandbox);
    assert_eq!(server.token, "my-own-token");
    server.await_run(&text(&server.post("/runs", json!({"phase": "1"})).is(202)["run"]), "done");
    sandbox.await_mark(&text(&server.ask("POST /architect/spawn").is(201)["session_id"]));
    let tmux = Ran::from(sandbox.program("tmux").args(["show-environment", "-g"]).output().unwrap()).exits(0);
    assert!(!(sandbox.read("../out/env") + &tmux.stdout).contains("my-own-token"));
    sandbox.run(&["serve", "--port", &server.port.to_string()]).exits(2).says("--port 0");
}
