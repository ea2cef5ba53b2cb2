//! Members in the desktop app, for which a script stands in.

use std::fs;

use super::{json, once, text};
use crate::support::Sandbox;

const LAUNCH: &[&str] = &["launch", "reviewer", "--backend", "desktop", "--task", "Read \"$(this)\"\nclosely"];

#[test]
fn the_app_runs_unconfined_in_the_checkout_until_it_is_stopped() {
    let app = "echo \"$$ $# $PWD\" > \"$OUT/seen\"; touch \"$OUT/open\"; while [ -d \"$OUT\" ]; do sleep 0.05; done";
    let sandbox = Sandbox::new().script("../home/.local/bin/opencode-desktop", app);
    let record = sandbox.run(&[LAUNCH, &["--json"]].concat()).exits(0).says("unconfined").json();
    let handle = text(&record["runtime_handle"]);
    sandbox.await_mark("open");
    assert_eq!(sandbox.read("../out/seen"), format!("{} 0 {}\n", record["pid"], sandbox.root.display()));
    assert_eq!(record["confined"], false);
    let prompt = fs::read_to_string(text(&record["prompt_file"])).unwrap();
    assert!(prompt.contains(LAUNCH[5]) && prompt.contains("You review"));

    assert_eq!(json(&sandbox, &["session", "health", handle])["status"], "alive");
    sandbox.run(&["session", "attach", handle]).exits(2).says("no tmux window");
    json(&sandbox, &["session", "stop", handle]);
    assert_eq!(once(&sandbox, handle, "ended")["runtime_state"], "stopped");
    assert_eq!(json(&sandbox, &["session", "health", handle])["status"], "dead");
}

#[test]
fn a_wrong_app_path_is_an_error_with_no_fallback() {
    let sandbox =
        Sandbox::new().script("../bin/opencode-desktop", "true").env("OPENCODE_DESKTOP_BINARY", "/no/such/app");
    sandbox.run(LAUNCH).exits(2).says("`OPENCODE_DESKTOP_BINARY`");
}
