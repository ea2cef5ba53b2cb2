//! Runs spread over workers, on a real Temporal server.

mod dashboard;
mod failures;
mod parity;
mod review;
mod rig;
mod setup;
mod steering;

use serde_json::Value;

use crate::support::Sandbox;

const CHECKPOINT: &str = "<task type=\"checkpoint:human-verify\" gate=\"blocking\">\n<what-built>A file</what-built>\n\
                          <how-to-verify>Read it.</how-to-verify>\n</task>";

/// The workers of a plan's launches, in order.
fn workers_of(plan: &Value) -> Vec<&str> {
    plan["sessions"].as_array().unwrap().iter().map(|session| session["worker"].as_str().unwrap()).collect()
}

/// Each task has one commit on the user's branch, and was accepted once.
#[track_caller]
fn assert_landed_once(project: &Sandbox, tasks: &[&str]) {
    let events = project.run(&["logs", "--json"]).json();
    for id in tasks {
        let file = format!("{id}.txt");
        assert_eq!(project.git(&["log", "--no-merges", "--format=%s", "--", &file]).lines().count(), 1, "{id}");
        assert_eq!(project.read(&file).lines().count(), 1, "{id}");
        let accepted = events["events"].as_array().unwrap().iter().map(|entry| &entry["event"]).filter(|event| {
            event["event"]["type"] == "accepted"
                && format!("{}-{}", event["plan"].as_str().unwrap(), event["event"]["task"]) == *id
        });
        assert_eq!(accepted.count(), 1, "{id}");
    }
}
