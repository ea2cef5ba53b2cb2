//! The launch record, its states, and who is started.

use serde_json::{Value, json};

use super::{LINGERING, assert_tidy, json, launch, new_ticket, once, text};
use crate::support::{PlanFile, Sandbox, has, wait_until};

const CORA: &str = "---\nkind: TeamMember\nmetadata:\n  id: TEAMMEMBER-cora\nspec:\n  type: ai-agent\n  name: Cora\n  \
                    slug: cora\n  default_role: ROLE-product-manager\n  default_seniority: senior\n  active: true\n---\n";

fn with_cora() -> Sandbox {
    Sandbox::new()
        .settings("[harness.script]\nprovider = \"acme\"\nmodels.powerful = \"big-1\"\n")
        .file("context/team-members/cora/team-member.md", CORA)
        .file("context/team-members/cora/persona.md", "Always ask why.\n")
}

#[test]
fn the_record_comes_at_once_and_its_state_follows_the_agent() {
    let sandbox =
        with_cora().agent(LINGERING).env("PLANWAVE_SETUP", "until [ -e \"$OUT/ready\" ]; do sleep 0.02; done");
    let record = json(&sandbox, &["launch", "TEAMMEMBER-cora", "--task", "Plan", "--write-scope", "notes.txt"]);
    let expected = json!({
        "team_member_id": "TEAMMEMBER-cora", "harness": "script", "provider": "acme", "model": "big-1", "effort": "high",
        "runtime_state": "queued", "workitem_id": null, "write_scope": ["notes.txt"], "can_write_context": false,
        "can_use_mcp": false, "confined": true,
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&record[key], value, "{key}");
    }
    let handle = text(&record["runtime_handle"]);
    assert!(handle.starts_with("TMRT-") && handle.contains("-cora-"));

    sandbox.release("ready");
    wait_until("it runs", || json(&sandbox, &["session", "show", handle])["runtime_state"] == "running");
    assert_eq!(json(&sandbox, &["session", "health", handle])["status"], "alive");
    sandbox.release("go");
    assert_eq!(once(&sandbox, handle, "ended")["runtime_state"], "stopped");
    assert_eq!(json(&sandbox, &["session", "health", handle])["status"], "dead");
    assert!(sandbox.prompt("--").contains("You are Cora, senior product manager.\n\nAlways ask why."));
}

#[test]
fn a_start_that_fails_or_is_stopped_gives_its_worktree_back() {
    let sandbox = Sandbox::new().settings("setup = 'echo no network; exit 1'");
    let failed = once(&sandbox, &launch(&sandbox, &[]), "ended");
    assert!(
        failed["runtime_state"] == "failed" && text(&failed["failure_reason"]).contains("no network"),
        "{failed:#}"
    );

    let sandbox = sandbox.settings("setup = 'sleep 600'");
    assert_eq!(json(&sandbox, &["session", "stop", &launch(&sandbox, &[])])["runtime_state"], "stopped");
    assert_eq!(sandbox.calls().len(), 0);
    assert_tidy(&sandbox);
}

#[test]
fn stopping_is_idempotent_and_keeps_the_work() {
    for flags in [&[][..], &["--force"]] {
        let sandbox = Sandbox::new().agent(LINGERING);
        let handle = launch(&sandbox, &[]);
        sandbox.await_mark(&handle);
        let stop = || json(&sandbox, &[&["session", "stop", &handle[handle.len() - 8..]], flags].concat());
        let stopped = stop();
        assert_eq!(json!([stopped["runtime_state"], stopped["work"]["not_landed"]]), json!(["stopped", ["notes.txt"]]));
        assert_eq!(stop(), stopped);
        assert_eq!(json(&sandbox, &["session", "list", "--active"])["sessions"], json!([]));
        sandbox.run(&["session", "conclude", &handle]).exits(2).says("has ended");
    }
}

#[test]
fn a_ticket_or_work_item_starts_its_assignee_and_stays_where_it_is() {
    let item = "---\nmetadata:\n  id: BACK-7\nspec:\n  title: Price it\n  state: backlog\n  assignee: TEAMMEMBER-cora\n---\nIn euros.\n";
    let sandbox = with_cora().file("context/workitems/2026/BACK-7-price.md", item).agent("true");
    let id = new_ticket(&sandbox, "Name it");
    sandbox.run(&["launch", "--ticket", &id]).exits(2).says("has no assignee");
    json(&sandbox, &["ticket", "update", &id, "--assignee", "cora"]);

    for (id, words) in [(id.as_str(), "The details."), ("BACK-7", "In euros.")] {
        let record = json(&sandbox, &["launch", "--ticket", id]);
        assert_eq!([text(&record["team_member_slug"]), text(&record["workitem_id"])], ["cora", id]);
        once(&sandbox, id, "ended");
        assert!(sandbox.prompt("--").contains(words));
    }
    assert_eq!(json(&sandbox, &["ticket", "show", &id])["status"], "backlog");
    assert_eq!(sandbox.read("context/workitems/2026/BACK-7-price.md"), item);
}

#[test]
fn a_launch_that_cannot_work_is_refused_and_records_nothing() {
    let sandbox = with_cora().file("context/team-members/kai/team-member.md", "---\nname: Kai\nactive: false\n---\n");
    let cases = [
        (&["coar", "--task", "x"][..], "did you mean `cora`?"),
        (&["kai", "--task", "x"], "`kai` is inactive"),
        (&["cora", "--task", " "], "needs a task"),
        (&["cora", "--ticket", "../../README"], "no ticket"),
        (&["cora", "--task", "x", "--harness", "codex"], "not installed"),
        (&["cora", "--task", "x", "--write-scope", "../up"], "nothing inside the project"),
    ];
    for (args, reason) in cases {
        sandbox.run(&[&["launch"], args].concat()).exits(2).says(reason);
    }
    assert_eq!(json(&sandbox, &["session", "list"])["sessions"], json!([]));
    sandbox.run(&["session", "show", "../sessions"]).exits(2).says("no session");
}

#[test]
fn a_task_arrives_intact_and_mcp_only_when_granted() {
    if !has("tmux") {
        return;
    }
    let task = "-- it's \"$(touch pwned)\" `id` {{ x }}\nsecond line; \\";
    for (backend, grant) in [("headless", None), ("tmux", Some("--can-use-mcp"))] {
        let sandbox = Sandbox::new().agent("cat \"${PLANWAVE_MCP_CONFIG:-/dev/null}\" > \"$OUT/mcp\"");
        let args: Vec<_> =
            ["launch", "tester", "--task", task, "--backend", backend].into_iter().chain(grant).collect();
        let record = once(&sandbox, text(&json(&sandbox, &args)["runtime_handle"]), "ended");
        assert!(sandbox.prompt("--").contains(task));
        assert_eq!(record["work"]["landed"], json!([]));
        let config: Value = serde_json::from_str(&sandbox.read("../out/mcp")).unwrap_or_default();
        assert_eq!(config["mcpServers"]["planwave"]["args"], json!(grant.map(|_| json!(["-C", sandbox.root, "mcp"]))));
    }
}

#[test]
fn the_log_can_be_followed_to_the_end() {
    let sandbox = Sandbox::new().agent("printf 'one \\033[2J\\n'; await go; echo two; touch a.txt");
    let following = sandbox.start(&["session", "log", "-f", &launch(&sandbox, &[])]);
    wait_until("the first line shows", || following.so_far().stdout.contains("one"));
    sandbox.release("go");
    assert!(!following.finish().exits(0).says("two").says("a.txt").stdout.contains('\x1b'));
}

#[test]
fn a_plans_task_is_a_session_too() {
    let sandbox =
        Sandbox::new().plan(PlanFile::new("01-01").task()).agent("touch \"$OUT/started\"; await go; work").commit();
    let run = sandbox.start(&["execute-phase", "1"]);
    sandbox.await_mark("started");
    let listed = json(&sandbox, &["session", "list", "--active"])["sessions"][0].take();
    assert_eq!([text(&listed["kind"]), text(&listed["team_member_id"])], ["task", "gsd-executor"]);
    assert_eq!(json(&sandbox, &["session", "health", text(&listed["runtime_handle"])])["status"], "alive");
    sandbox.release("go");
    run.finish().exits(0);
}
