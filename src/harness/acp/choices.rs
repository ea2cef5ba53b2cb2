//! Setting a session's mode, model and effort, from what the agent offers.

use serde_json::{Value, json};

use super::Turn;
use crate::harness::json::{items_of, text_of};

/// Modes in which an agent asks us, rather than a model of its own or nobody. The first on offer is taken.
const READING_MODES: &[&str] = &["read-only", "readonly", "ask", "default"];
const WORKING_MODES: &[&str] = &["default", "workspace-write"];

/// One request to make before the prompt.
#[derive(Debug)]
pub(super) struct Choice {
    /// Such as "the model `opus`".
    pub what: String,
    pub method: &'static str,
    pub params: Value,
}

/// `session` is the agent's answer on opening the session.
pub(super) fn mode(turn: &Turn, session: &Value) -> Option<Choice> {
    let mut wanted = if turn.read_only { READING_MODES } else { WORKING_MODES }.iter();
    let modes = &session["modes"];
    if modes.is_null() {
        let option = option_of(session, "mode")?;
        return Some(set_option("mode", option, wanted.find_map(|mode| offered(option, mode))?));
    }
    let mode = wanted.find(|&&mode| items_of(&modes["availableModes"]).iter().any(|known| known["id"] == mode))?;
    let params = json!({"modeId": mode});
    let choice = Choice { what: format!("the mode `{mode}`"), method: "session/set_mode", params };
    (modes["currentModeId"] != *mode).then_some(choice)
}

/// A model that is not on offer is asked for all the same, since agents also take aliases.
pub(super) fn model(model: &str, session: &Value) -> Choice {
    match option_of(session, "model") {
        Some(option) => set_option("model", option, offered(option, model).unwrap_or(model)),
        None => {
            let known = items_of(&session["models"]["availableModels"]);
            let id = known.iter().find(|known| is_named(known, "modelId", model)).map(|known| &known["modelId"]);
            let params = json!({"modelId": id.map_or(model, text_of)});
            Choice { what: format!("the model `{model}`"), method: "session/set_model", params }
        }
    }
}

pub(super) fn effort(effort: &str, session: &Value) -> Option<Choice> {
    let option = option_of(session, "thought_level")?;
    Some(set_option("effort", option, offered(option, effort)?))
}

fn option_of<'a>(session: &'a Value, category: &str) -> Option<&'a Value> {
    items_of(&session["configOptions"]).iter().find(|option| option["category"] == category || option["id"] == category)
}

/// The option's value by that name. Values may stand in groups.
fn offered<'a>(option: &'a Value, name: &str) -> Option<&'a str> {
    let entries = items_of(&option["options"]).iter();
    let mut values = entries.flat_map(|entry| std::iter::once(entry).chain(items_of(&entry["options"])));
    values.find(|value| is_named(value, "value", name))?["value"].as_str()
}

/// Some agents want a model's name without its provider's.
fn is_named(entry: &Value, id: &str, name: &str) -> bool {
    let bare = name.split_once('/').map_or(name, |(_, bare)| bare);
    entry[id] == name || entry[id] == bare || text_of(&entry["name"]).eq_ignore_ascii_case(name)
}

fn set_option(noun: &str, option: &Value, value: &str) -> Choice {
    let params = json!({"configId": option["id"], "value": value});
    Choice { what: format!("the {noun} `{value}`"), method: "session/set_config_option", params }
}
