//! Starting, following and steering runs.

use std::io::{BufRead, BufReader};

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use super::clients::{Http, Mcp};
use super::{one_plan, text};
use crate::support::{PlanFile, Sandbox, wait_until};

const SLOW: &str = "touch \"$OUT/started\"; await go; echo working; work";
const CHECKPOINT: &str = "<task type=\"checkpoint:human-verify\"><what-built>A page</what-built></task>";

fn events(server: &Http, run: &str, after: &str) -> Vec<Value> {
    let stream = server.send(&format!("GET /runs/{run}/events"), &[("Last-Event-ID", after)], "");
    assert!(stream.head.contains("text/event-stream"), "{stream:?}");
    let field = |name| stream.body.lines().filter_map(move |line| line.strip_prefix(name));
    let events: Vec<Value> = field("data: ").map(|data| serde_json::from_str(data).unwrap()).collect();
    assert!(field("id: ").eq(events.iter().map(|event| event["id"].to_string())));
    events
}

#[test]
fn starting_returns_at_once_and_a_repeat_finds_the_same_run() {
    let sandbox = one_plan().agent(SLOW).plan(PlanFile::new("02-01").task()).commit();
    let (server, mut mcp) = (Http::start(&sandbox), Mcp::start(&sandbox, &[]));
    let run = text(&server.post("/runs", json!({"phase": "1"})).is(202)["run"]);
    sandbox.await_mark("started");
    assert_eq!(server.post("/runs", json!({"phase": 1})).is(200)["run"], run);
    assert_eq!(mcp.call("execute_phase", json!({"phase": "01"})).unwrap()["run"], run);
    server.post("/runs", json!({"phase": "2"})).fails(409, "runner_active");

    assert_eq!(server.ask(&format!("DELETE /runs/{run}")).is(200)["state"], "cancelled");
    assert_eq!(mcp.call("continue_run", json!({})).unwrap()["state"], "running");
    assert_eq!(mcp.call("cancel_run", json!({"run_id": run})).unwrap()["state"], "cancelled");
}

#[test]
fn a_run_survives_its_server_which_an_open_stream_does_not_hold_up() {
    let sandbox = one_plan().agent(SLOW);
    let server = Http::start(&sandbox);
    let run = text(&server.post("/runs", json!({"phase": "1"})).is(202)["run"]);
    sandbox.await_mark("started");
    let mut stream = BufReader::new(server.open(&format!("GET /runs/{run}/events"), &[], "")).lines();
    assert!(stream.any(|line| line.unwrap().starts_with("data: ")));
    server.process.signal(Signal::SIGINT);
    server.process.finish().exits(130);

    let server = Http::start(&sandbox);
    assert_eq!(server.ask("GET /runs").is(200)["runs"][0]["state"], "running");
    sandbox.release("go");
    server.await_run(&run, "done");
    assert_eq!(server.ask(&format!("GET /runs/{run}")).is(200), sandbox.run(&["status", "--json"]).json());
    let task = |part| text(&server.ask(&format!("GET /runs/{run}/plans/01-01/tasks/1/{part}")).is(200)[part]);
    assert!(task("diff").contains("+01-01-1"));
    assert!(server.ask(&format!("GET /runs/{run}/plans/01-01/tasks/1/log")).body.contains("working"));
    assert_eq!(server.ask("GET /project").is(200)["phases"][0]["done"], 1);
}

#[test]
fn the_stream_follows_a_run_to_its_end_and_resumes_from_last_event_id() {
    let sandbox = one_plan();
    let server = Http::start(&sandbox);
    let run = text(&server.post("/runs", json!({"phase": "1"})).is(202)["run"]);
    let all = events(&server, &run, "");
    assert_eq!(all.last().unwrap()["message"], "run done");
    for seen in [0, 2, all.len() - 1] {
        assert_eq!(events(&server, &run, &all[seen]["id"].to_string()), all[seen + 1..]);
    }
    server.ask("GET /runs/nothing/events").fails(404, "not_found");
}

#[test]
fn a_checkpoint_is_answered_over_either_interface() {
    let plan = PlanFile::new("01-01").with("autonomous: false").task().raw_task(CHECKPOINT).raw_task(CHECKPOINT);
    let sandbox = Sandbox::new().plan(plan).commit();
    let (server, mut mcp) = (Http::start(&sandbox), Mcp::start(&sandbox, &[]));
    let run = text(&mcp.call("execute_phase", json!({"phase": 1, "jobs": 3})).unwrap()["run"]);
    wait_until("it pauses", || mcp.call("get_run", json!({"wait_seconds": 9})).unwrap()["state"] == "paused");

    assert_eq!(mcp.call("answer_checkpoint", json!({"text": "approved"})).unwrap()["live"], false);
    let continued = server.ask(&format!("POST /runs/{run}/continue")).is(202);
    assert!(text(&continued["command"]).contains("--jobs=3"));
    server.await_run(&run, "paused");

    let answer = || server.post(&format!("/runs/{run}/answer"), json!({"answer": "approved"}));
    answer().is(200);
    answer().fails(409, "not_waiting");
    server.post("/runs", json!({"phase": "1"})).is(202);
    server.await_run(&run, "done");
}

#[test]
fn plans_and_settings_are_read_for_each_request() {
    let sandbox = one_plan();
    let (server, mut mcp) = (Http::start(&sandbox), Mcp::start(&sandbox, &[]));
    assert_eq!(server.post("/dry-run", json!({"phase": "1"})).is(200)["waves"], json!([["01-01"]]));
    let broken = PlanFile::new("01-02").after("01-09").task();
    sandbox.write(&broken.path(), broken.text());
    server.post("/runs", json!({"phase": "1"})).fails(422, "invalid_plans");
    assert_eq!(mcp.call("validate_plans", json!({})).unwrap(), sandbox.run(&["validate", "--json"]).json());
    sandbox.write("planwave.toml", "jobs = ");
    server.ask("GET /runs").fails(400, "invalid_settings");
    assert_eq!(Mcp::start(&sandbox, &[]).call("get_run", json!({})), Err("invalid_settings".into()));
}

#[test]
fn the_report_is_the_same_over_every_interface() {
    let sandbox = Sandbox::new().plan(PlanFile::new("01-01").task().raw_task(CHECKPOINT)).commit();
    let run = text(&sandbox.run(&["execute-phase", "1", "--json"]).exits(3).json()["run"]);
    let (server, report) = (Http::start(&sandbox), sandbox.run(&["report", "--json"]).json());
    assert_eq!(report["attention"][0]["kind"], "question");
    assert_eq!(server.ask(&format!("GET /runs/{run}/report")).is(200), report);
    assert_eq!(Mcp::start(&sandbox, &[]).call("get_report", json!({})).unwrap(), report);
    server.ask("GET /runs/nonsense/report").fails(404, "not_found");
}

#[test]
fn a_task_list_is_offered_and_runs_over_http_and_mcp() {
    let lists = [("specs/001-a/tasks.md", "- [ ] T001 Write it\n"), ("TODO.md", "- [ ] Write it\n- [ ] Manual test\n")];
    let sandbox = lists.iter().fold(Sandbox::new(), |sandbox, (path, text)| sandbox.file(path, text)).commit();
    let (server, mut mcp) = (Http::start(&sandbox), Mcp::start(&sandbox, &[]));
    let offered = || server.ask("GET /project").is(200)["lists"][1].clone();
    assert_eq!(offered(), json!({"name": "001-a", "path": lists[0].0, "format": "spec-kit", "tasks": 1, "done": 0}));

    let run = text(&server.post("/runs", json!({"command": "run", "path": "specs/001-a"})).is(202)["run"]);
    server.await_run(&run, "done");
    assert_eq!(offered()["done"], 1);
    wait_until("the runner has left", || mcp.call("execute_phase", json!({"phase": "TODO.md"})).is_ok());
    let run = text(&sandbox.run(&["status", "--json"]).json()["run"]);
    server.await_run(&run, "done");
    let plan = &server.ask(&format!("GET /runs/{run}")).is(200)["plans"][0];
    assert_eq!(plan["left_open"], json!([{"line": 2, "text": "Manual test", "why": "manual"}]));
    assert_eq!(sandbox.read("TODO.md"), "- [x] Write it\n- [ ] Manual test\n");
}
