//! Reading plans, as `validate` shows it.

mod corpus;
mod limits;
mod reading;

use serde_json::Value;

fn items(list: &Value) -> &[Value] {
    list.as_array().expect("a list")
}

fn gates(task: &Value) -> impl Iterator<Item = &Value> {
    items(&task["checks"]).iter().filter(|check| check["gate"] == true)
}
