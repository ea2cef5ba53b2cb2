//! Answering what waits for a person's eyes.

use serde_json::json;

use super::clients::{Http, Mcp};
use crate::support::{PlanFile, Sandbox};

#[test]
fn looks_are_listed_rejected_and_approved() {
    let checkpoint = "<task type=\"checkpoint:human-verify\"><what-built>A page</what-built></task>";
    let sandbox = Sandbox::new().plan(PlanFile::new("01-01").task().raw_task(checkpoint)).commit();
    sandbox.run(&["execute-phase", "1", "--checkpoints", "defer"]).exits(0);
    let (server, mut mcp) = (Http::start(&sandbox), Mcp::start(&sandbox, &[]));
    let open = server.ask("GET /looks").is(200);
    assert_eq!(open["phases"][0]["looks"][0]["text"], "Verify: A page");
    assert_eq!(mcp.call("list_looks", json!({})).unwrap(), open);

    server.post("/phases/1/looks/2", json!({"approved": true})).fails(404, "look_not_found");
    server.post("/phases/1/looks/1", json!({"approved": false, "remark": " "})).fails(400, "validation_error");
    let rejected = server.post("/phases/1/looks/1", json!({"approved": false, "remark": "It is blank"})).is(200);
    assert_eq!([&rejected["status"], &rejected["looks"][0]["remark"]], ["gaps_found", "It is blank"]);
    let approved = mcp.call("answer_look", json!({"phase": 1, "number": 1, "approved": true})).unwrap();
    assert_eq!(approved["status"], "passed");
    assert_eq!(server.ask("GET /looks").is(200), json!({"phases": []}));
}
