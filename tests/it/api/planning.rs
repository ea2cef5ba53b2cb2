//! Planning a phase, and running a roadmap or a goal.

use serde_json::json;

use super::clients::{Http, Mcp};
use super::text;
use crate::runs::planning::{purposes, shop};

#[test]
fn a_phase_is_planned_and_the_roadmap_run_over_either_interface() {
    let sandbox = shop("[ $CALL = plan-01-1 ] && report question 'May guests shop?' && exit");
    let (server, mut mcp) = (Http::start(&sandbox), Mcp::start(&sandbox, &[]));
    let dry_run = server.post("/dry-run", json!({"command": "run"})).is(200);
    assert_eq!(dry_run["planning"].as_array().unwrap().len(), 2);

    let run = text(&mcp.call("plan_phase", json!({"phase": 1})).unwrap()["run"]);
    server.await_run(&run, "paused");
    assert_eq!(mcp.call("get_run", json!({})).unwrap()["phases"][0]["question"]["text"], "May guests shop?");
    server.post(&format!("/runs/{run}/answer"), json!({"text": "yes"})).is(200);
    mcp.call("continue_run", json!({})).unwrap();
    server.await_run(&run, "done");
    assert_eq!(purposes(&sandbox), "plan-01 plan-01 check-plans-01");

    let run = text(&server.post("/runs", json!({"command": "run", "budget": 5})).is(202)["run"]);
    server.await_run(&run, "done");
    let run = text(&mcp.call("run_roadmap", json!({"goal": "--help the shopper"})).unwrap()["run"]);
    server.await_run(&run, "done");
    assert!(["01", "02", "03"].iter().all(|phase| sandbox.has(format!("{phase}-01-1.txt"))));
}

#[test]
fn a_request_without_an_aim_is_refused() {
    let sandbox = shop("");
    let server = Http::start(&sandbox);
    for request in [
        json!({}),
        json!({"command": "plan-phase"}),
        json!({"goal": "Sell gifts"}),
        json!({"command": "run", "goal": "Sell gifts", "phase": 1}),
        json!({"command": "deploy"}),
    ] {
        server.post("/runs", request).fails(400, "validation_error");
    }
    assert_eq!(purposes(&sandbox), "");
}
