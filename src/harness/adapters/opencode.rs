//! OpenCode.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::event::Usage;
use crate::harness::adapter::{
    Adapter, Call, Capability, Invocation, MCP_SERVER, Profile, Screen, count_of, effort_word, text_of,
};
use crate::harness::models::Models;
use crate::harness::{Failure, Observed};

pub(super) const ADAPTER: &dyn Adapter = &OpenCode;

const CONFIG_VARIABLE: &str = "OPENCODE_CONFIG_CONTENT";

struct OpenCode;

impl Adapter for OpenCode {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "opencode",
            provider: None,
            models: Models::ByProvider,
            capability: Capability::FullRuntime,
            prints_events: true,
            takes_role: true,
            resumes: true,
            screen: Screen::WithoutHook,
            billing_variable: None,
            home_paths: &[".config/opencode", ".local/share/opencode", ".local/state/opencode"],
            home_variable: Some("XDG_DATA_HOME"),
            install: "npm install -g opencode-ai",
            cannot: &["show its own screen for a plan task", "resume a session that began on its own screen"],
        }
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

        let inherited = (call.variable)(CONFIG_VARIABLE).and_then(|text| serde_json::from_str(&text).ok());
        let mut config = inherited.unwrap_or_default();
        let permission = if call.read_only {
            json!({"edit": "deny", "bash": "deny"})
        } else {
            json!({"bash": {"git push*": "deny"}})
        };
        merge(&mut config, json!({"permission": permission}));
        // Left to ask, it would end the run at the first path outside the folder.
        let outside = json!({"*": "deny", format!("{}/*", call.scratch.display()): "allow"});
        merge(&mut config, json!({"permission": {"external_directory": outside}}));
        if let Some(role) = call.role {
            // Instructions add to its system prompt, whereas an agent's prompt would replace it.
            merge(&mut config, json!({"instructions": [run.file(call, "role.md", role)]}));
        }
        if let Some(mcp) = call.mcp {
            let server = json!({"type": "local", "command": mcp.words(), "environment": mcp.env});
            merge(&mut config, json!({"mcp": {MCP_SERVER: server}}));
        }
        run.set(CONFIG_VARIABLE, config);
        run
    }

    fn read_event(&self, event: &Value, seen: &mut Observed) {
        seen.note_session(&event["sessionID"]);
        let part = &event["part"];
        match text_of(&event["type"]) {
            "step_start" => seen.carry_on(),
            "tool_use" => seen.act(text_of(&part["tool"]), &part["state"]["input"]),
            "text" => seen.say(text_of(&part["text"])),
            "step_finish" => {
                let tokens = &part["tokens"];
                seen.usage += Usage {
                    input_tokens: count_of(tokens, &["input"])
                        .saturating_add(count_of(&tokens["cache"], &["read", "write"])),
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
