//! OpenCode.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::event::Usage;
use crate::harness::adapter::{Adapter, Call, Capability, Invocation, MCP_SERVER, Profile, Screen, effort_word, Counts};
use crate::harness::json::{count_of, text_of};
use crate::harness::tools::Ability;
use crate::harness::models::Models;
use crate::harness::{Failure, Observed};

pub(super) const ADAPTER: &dyn Adapter = &OpenCode;

const CONFIG_VARIABLE: &str = "OPENCODE_CONFIG_CONTENT";
/// Only its words tell a refused tool from one that failed.
const REFUSALS: [&str; 2] = ["The user has specified a rule", "The user rejected permission"];

pub(super) const PROFILE: Profile = Profile {
            name: "opencode",
            provider: None,
            models: Models::ByProvider,
            capability: Capability::FullRuntime,
            counts: Counts::Cost,
            shows_replies: true,
            prints_events: true,
            takes_role: true,
            resumes: true,
            screen: Screen::WithoutHook,
            billing_variable: None,
            home_paths: &[".config/opencode", ".local/share/opencode", ".local/state/opencode"],
            home_variable: Some("XDG_DATA_HOME"),
            install: "npm install -g opencode-ai",
            cannot: &["show its own screen for a plan task", "resume a session that began on its own screen"],
};

struct OpenCode;

impl Adapter for OpenCode {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn invocation(&self, call: &Call) -> Invocation {
        let mut run = Invocation::default();
        if call.is_interactive() {
            run.push([format!("--prompt={}", call.prompt_argument())]);
        } else {
            // Without a title it spends a request on making one up.
            run.push(["run", "--format", "json", &format!("--title={}", call.title)]);
            run.option("--dir", call.workdir.display());
            run.optional("--variant", call.effort.map(effort_word));
            run.prompt_on_stdin = true;
        }
        run.optional("-m", call.model);
        run.optional("-s", call.resume);
        run.push(call.extra_args);

        let mut ours = json!({});
        if let Some(role) = call.role {
            // Instructions add to its system prompt, whereas an agent's prompt would replace it.
            ours["instructions"] = json!([run.file(call, "role.md", role)]);
        }
        if let Some(mcp) = call.mcp {
            ours["mcp"] = json!({MCP_SERVER: {"type": "local", "command": mcp.words(), "environment": mcp.env}});
        }
        configure(call, &mut run, ours);
        run
    }

    fn read_event(&self, event: &Value, seen: &mut Observed) {
        seen.note_session(&event["sessionID"]);
        let part = &event["part"];
        match text_of(&event["type"]) {
            "step_start" => seen.carry_on(),
            "tool_use" => read_tool_use(part, seen),
            "text" => seen.say(text_of(&part["text"])),
            "step_finish" => {
                let tokens = &part["tokens"];
                seen.usage += Usage {
                    input_tokens: count_of(tokens, &["input"])
                        .saturating_add(count_of(&tokens["cache"], &["read", "write"])),
                    cached_input_tokens: count_of(&tokens["cache"], &["read"]),
                    cache_write_tokens: count_of(&tokens["cache"], &["write"]),
                    output_tokens: count_of(tokens, &["output", "reasoning"]),
                    cost_usd: part["cost"].as_f64(),
                };
                if part["reason"] == "stop" {
                    seen.finish();
                }
            }
            "error" => seen.fail(failure(&event["error"])),
            _ => {}
        }
    }
}

/// Gives it the user's inherited settings, with the launch's permissions and `ours`.
pub(super) fn configure(call: &Call, run: &mut Invocation, ours: Value) {
    let inherited = (call.variable)(CONFIG_VARIABLE).and_then(|text| serde_json::from_str(&text).ok());
    let mut config = inherited.unwrap_or_default();
    for (ability, tool) in [(Ability::Edit, "edit"), (Ability::Shell, "bash"), (Ability::Web, "webfetch")] {
        if call.tools.forbids(ability) {
            // What the user's files allow its usual agent outranks the general rule.
            let denied = json!({tool: "deny"});
            merge(&mut config, json!({"permission": denied, "agent": {"build": {"permission": denied}}}));
        }
    }
    // Left to ask, it would end the run at the first path outside the folder.
    let [scratch, outbox] = [call.scratch, call.outbox].map(|folder| format!("{}/*", folder.display()));
    let outside = json!({"*": "deny", scratch: "allow", outbox: "allow"});
    merge(&mut config, json!({"permission": {"bash": {"git push*": "deny"}, "external_directory": outside}}));
    merge(&mut config, ours);
    run.set(CONFIG_VARIABLE, config);
}

fn read_tool_use(part: &Value, seen: &mut Observed) {
    let (tool, state) = (text_of(&part["tool"]), &part["state"]);
    seen.act(tool, &state["input"]);
    if REFUSALS.iter().any(|start| text_of(&state["error"]).starts_with(start)) {
        seen.deny(tool, &state["input"]);
    }
}

fn failure(error: &Value) -> Failure {
    let data = &error["data"];
    let message = format!("{}: {}", text_of(&error["name"]), text_of(&data["message"]));
    let wait = text_of(&data["responseHeaders"]["retry-after"]).parse().map(SignedDuration::from_secs);
    let resets_at = wait.ok().and_then(|wait| Timestamp::now().checked_add(wait).ok());
    Failure::from_error(&message, data["statusCode"].as_u64()).resetting_at(resets_at)
}

/// Adds our settings to the user's, which keep whatever they already decide.
fn merge(theirs: &mut Value, ours: Value) {
    match (theirs, ours) {
        (Value::Object(theirs), Value::Object(ours)) => {
            ours.into_iter().for_each(|(key, value)| merge(theirs.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(theirs), Value::Array(ours)) => theirs.extend(ours),
        (theirs, ours) if theirs.is_null() || ours == "deny" => *theirs = ours,
        _ => {}
    }
}
