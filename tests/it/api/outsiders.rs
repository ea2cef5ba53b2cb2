//! Other people's programs as clients: the official MCP SDK, Claude Code and schemathesis.

use std::path::PathBuf;

use serde_json::json;

use super::clients::Http;
use super::{new_ticket, one_plan};
use crate::support::available;
use crate::support::real::Real;
use crate::support::{Ran, Sandbox, in_checkout, wait_until};

fn installed(program: &str) -> Option<PathBuf> {
    let path = in_checkout(&format!("target/tools/api/bin/{program}"));
    available("what .ci/install/api.sh installs", path.exists()).then_some(path)
}

fn official_client(sandbox: &Sandbox, args: &[&str]) {
    let Some(python) = installed("python") else { return };
    let output = sandbox.program(python).arg(in_checkout("tests/it/api/client.py")).args(args).output().unwrap();
    Ran::from(output).exits(0).says("served by planwave");
}

#[test]
fn the_official_client_calls_every_tool_over_stdio() {
    official_client(&one_plan(), &["stdio", env!("CARGO_BIN_EXE_planwave")]);
}

#[test]
fn the_official_client_calls_every_tool_over_http() {
    let sandbox = one_plan();
    let server = Http::start(&sandbox);
    official_client(&sandbox, &["http", &format!("http://127.0.0.1:{}/mcp", server.port), &server.token]);
}

#[test]
fn claude_code_creates_a_ticket_through_the_generated_config() {
    let steps = [json!({"tool": "mcp__planwave__create_ticket", "args": {"title": "Add a login page"}})];
    let Some(real) = Real::new(Sandbox::new(), &["claude"], &steps) else { return };
    real.run(&["architect", "--harness", "claude", "--backend", "headless"]).exits(0);
    wait_until("the architect ends", || {
        real.run(&["session", "show", "architect", "--json"]).json()["state"] == "ended"
    });
    assert_eq!(real.run(&["ticket", "list", "--json"]).json()["tickets"][0]["title"], "Add a login page");
    // Claude Code names MCP tools in the prompt, and sends a schema only when the model asks for it.
    let told: String = real.requests().into_iter().map(|request| request.text).collect();
    assert!(told.contains("mcp__planwave__spawn_session") && !told.contains("mcp__planwave__execute_phase"), "{told}");
}

#[test]
fn schemathesis_finds_no_server_error_and_nothing_undocumented() {
    let Some(schemathesis) = installed("schemathesis") else { return };
    let sandbox = one_plan();
    sandbox.run(&["execute-phase", "1"]).exits(0);
    new_ticket(&sandbox);
    // Requests hold made-up addresses, so the server gets a network of its own that has only loopback.
    let Some(isolated) = Real::new(sandbox, &[], &[]) else { return };
    let server = Http::of(isolated.planwave(&Http::SERVE));
    let as_user = if nix::unistd::geteuid().is_root() { &[][..] } else { &["--user", "--preserve-credentials"] };
    let mut command = isolated.program(which::which("nsenter").unwrap());
    command.current_dir(&isolated.out).args(["--net", "--target", &server.process.pid().to_string()]).args(as_user);
    command.arg(schemathesis).args(["run", &format!("http://127.0.0.1:{}/openapi.json", server.port)]);
    command.args(["--header", &format!("Authorization: Bearer {}", server.token), "--request-timeout", "120"]);
    command.args(["--phases", "coverage,fuzzing", "--max-examples", "10", "--seed", "1"]);
    command.args(["--suppress-health-check", "all", "--checks"]);
    command.arg("not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance");
    println!("{}", Ran::from(command.output().unwrap()).exits(0).stdout);
}
