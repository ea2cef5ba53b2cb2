//! Work that did not land is read, landed after all, retried or discarded, and a ticket has one agent at a time.

use super::{LINGERING, assert_tidy, json, launch, new_ticket, once, text};
use crate::support::Sandbox;

const STRAYS: &str = "echo inside > a.txt; echo outside > stray.txt; rm README.md";

#[test]
fn work_outside_the_scope_is_shown_and_landed() {
    let sandbox = Sandbox::new().agent(STRAYS);
    let handle = launch(&sandbox, &["--write-scope", "a.txt"]);
    once(&sandbox, &handle, "ended");
    let diff = sandbox.run(&["session", "diff", &handle]).exits(0).says("+outside").says("-A project.");
    assert!(!diff.stdout.contains("+inside"));

    let work = json(&sandbox, &["session", "land", &handle])["work"].take();
    assert!(work["kept_on"].is_null() && work["not_landed"] == serde_json::json!([]), "{work}");
    assert_eq!(sandbox.git(&["ls-files"]), "a.txt\nstray.txt");
    assert_eq!(sandbox.git(&["branch", "--list", "planwave/*"]), "");
    sandbox.run(&["session", "land", &handle]).exits(2).says("no work that is kept or held");
}

#[test]
fn discarded_work_can_still_be_found_by_its_commit() {
    let sandbox = Sandbox::new().agent(STRAYS);
    let handle = launch(&sandbox, &["--write-scope", "a.txt"]);
    let branch = once(&sandbox, &handle, "ended")["work"]["kept_on"].take();
    let commit = sandbox.git(&["rev-parse", text(&branch)]);
    sandbox.run(&["session", "discard", &handle]).exits(0).says(&commit);
    assert_eq!(sandbox.git(&["branch", "--list", "planwave/*"]), "");
    assert!(sandbox.has("a.txt") && !sandbox.has("stray.txt"));
}

#[test]
fn a_conflict_refuses_the_landing_and_a_retry_starts_from_both_sides() {
    let sandbox = Sandbox::new().agent("touch \"$OUT/began\"; await go; echo agent >> README.md; echo once >> new.txt");
    let handle = launch(&sandbox, &[]);
    sandbox.await_mark("began");
    let sandbox = sandbox.file("README.md", "A project.\nuser\n").commit();
    sandbox.release("go");
    let kept = once(&sandbox, &handle, "ended")["work"].take();
    sandbox.run(&["session", "land", &handle]).exits(2).says("conflicts with `main`");
    assert_eq!(json(&sandbox, &["session", "show", &handle])["work"], kept);

    let retry = json(&sandbox, &["session", "retry", &handle]);
    once(&sandbox, text(&retry["runtime_handle"]), "ended");
    assert_eq!([sandbox.read("README.md"), sandbox.read("new.txt")], ["A project.\nuser\nagent\n", "once\nonce\n"]);
    let prompt = sandbox.read(text(&json(&sandbox, &["session", "show", "implementer"])["prompt_file"]));
    assert!(prompt.contains("conflicts with `main`") && prompt.contains(text(&kept["kept_on"])), "{prompt}");
    sandbox.run(&["session", "retry", &handle]).exits(2).says("retried already");
    assert_tidy(&sandbox);
}

#[test]
fn a_ticket_has_one_agent_at_a_time() {
    let sandbox = Sandbox::new().agent(LINGERING);
    let id = new_ticket(&sandbox, "Wanted");
    let (as_member, as_own) = (["launch", "tester", "--ticket", &id], ["ticket", "spawn", &id]);
    for (first, second) in [(&as_member[..], &as_own[..]), (&as_own, &as_member), (&as_member, &as_member)] {
        sandbox.run(first).exits(0);
        assert_eq!(sandbox.run(&[second, &["--json"]].concat()).exits(2).json()["code"], "session_active");
        sandbox.run(&["session", "stop", &id, "--force"]).exits(0);
    }
}
