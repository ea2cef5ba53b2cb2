//! The HTTP API and the MCP server.

mod cells;
mod clients;
mod guards;
mod looks;
mod manual;
mod outsiders;
mod planning;
mod runs;
mod stdio;
mod team;
mod undo;

use serde_json::Value;

use crate::support::{PlanFile, Sandbox};

/// Says that it has started, and stays until it is released.
const LINGERING: &str = "touch \"$OUT/$PLANWAVE_SESSION\"; await go";

fn one_plan() -> Sandbox {
    Sandbox::new().plan(PlanFile::new("01-01").task()).commit()
}

#[track_caller]
fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text")).to_owned()
}

fn new_ticket(sandbox: &Sandbox) -> String {
    text(&sandbox.run(&["ticket", "create", "Add a page", "--json"]).exits(0).json()["id"])
}
