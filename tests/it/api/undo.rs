//! Undoing over HTTP and MCP.

use serde_json::json;

use super::clients::{Http, Mcp};
use super::one_plan;
use crate::support::PlanFile;

#[test]
fn both_servers_refuse_and_undo_as_the_command_does() {
    let sandbox = one_plan().plan(PlanFile::new("01-02").after("01-01").task()).commit();
    let (http, mut mcp) = (Http::start(&sandbox), Mcp::start(&sandbox, &[]));
    sandbox.run(&["execute-phase", "1"]).exits(0);
    http.post("/undo", json!({"target": "01-01"})).fails(409, "has_dependants");
    http.post("/undo", json!({"target": 9})).fails(404, "phase_not_found");
    assert_eq!(mcp.call("undo", json!({"target": "01-01"})), Err("has_dependants".into()));

    assert_eq!(mcp.call("undo", json!({"plan": "01-02"})).unwrap()["plans"], json!(["01-02"]));
    assert_eq!(http.post("/undo", json!({"target": 1})).is(200)["plans"], json!(["01-01"]));
    assert!(!sandbox.has("01-01-1.txt") && !sandbox.has("01-02-1.txt"));
}
