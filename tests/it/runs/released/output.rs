//! The JSON of the same commands on the same project, then and now.

use std::mem::discriminant;

use serde_json::{Map, Value};

use super::{RUN, first_loss, project, read_fixture, run_released, write_fixture};
use crate::support::{Ran, Sandbox};

const FIXTURE: &str = "released/output.json";

/// Under other keys, text holds times, ids, paths and wording.
const FIXED_TEXT: [&str; 14] = [
    "state", "type", "scope", "step", "kind", "result", "verdict", "claim", "code", "id", "plan", "phase", "agent",
    "standing",
];

/// Takes a run through a rejected attempt, a failure, a question and its end.
fn outputs(run: fn(&Sandbox, &[&str]) -> Ran) -> (Sandbox, Value) {
    let mut sandbox = project().agent("[ $ID = 01-02-2 ] || work");
    let mut outputs = Map::new();
    let mut keep = |sandbox: &Sandbox, name: &str, args: &[&str], code| {
        outputs.insert(name.into(), run(sandbox, args).exits(code).json());
    };
    keep(&sandbox, "validate", &["validate", "--json"], 0);
    keep(&sandbox, "dry-run", &[RUN, &["--dry-run"]].concat(), 0);
    keep(&sandbox, "error", &["execute-phase", "9", "--json"], 2);
    keep(&sandbox, "failed", RUN, 1);
    sandbox = sandbox.agent("work");
    keep(&sandbox, "paused", &[RUN, &["--retry"]].concat(), 3);
    keep(&sandbox, "answer", &["answer", "01-02", "approved", "--json"], 0);
    keep(&sandbox, "done", RUN, 0);
    keep(&sandbox, "events", &["logs", "--json"], 0);
    keep(&sandbox, "logs", &["logs", "01-01", "--json"], 0);
    keep(&sandbox, "clean", &["clean", "--json"], 0);
    (sandbox, outputs.into())
}

fn is_alike(key: &str, then: &Value, now: &Value) -> bool {
    match then {
        Value::Null => true,
        Value::Bool(_) => then == now,
        Value::String(_) if FIXED_TEXT.contains(&key) => then == now,
        _ => discriminant(then) == discriminant(now),
    }
}

#[test]
fn todays_json_and_events_hold_all_that_the_release_printed() {
    let (sandbox, now) = outputs(Sandbox::run);
    let then = serde_json::from_str(&read_fixture(&sandbox, FIXTURE)).unwrap();
    assert_eq!(first_loss("", &then, &now, is_alike), None);
}

#[test]
#[ignore = "writes a fixture"]
fn record() {
    let (sandbox, outputs) = outputs(run_released);
    write_fixture(&sandbox, FIXTURE, &format!("{outputs:#}\n"));
}
