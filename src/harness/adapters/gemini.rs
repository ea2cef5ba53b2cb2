//! Gemini CLI.

use std::path::Path;

use serde_json::{Value, json};

use crate::harness::adapter::{Adapter, Call, Capability, Invocation, MCP_SERVER, Profile, Screen, Counts};
use crate::harness::json::{count_of, text_of};
use crate::harness::tools::Ability;
use crate::harness::models::Models;
use crate::harness::{Failure, FailureKind, Observed, SessionId};
use crate::process::CommandSpec;
use crate::text;

pub(super) const ADAPTER: &dyn Adapter = &Gemini;

pub(super) const TRUST_VARIABLE: &str = "GEMINI_CLI_TRUST_WORKSPACE";
const LOGIN_STATUS: i32 = 41;
/// Hides the settings that we lend from git, and marks them as ours.
const IGNORE: &str = "# Written by planwave for one session.\n/.gitignore\n/settings.json\n";

pub(super) const PROFILE: Profile = Profile {
            name: "gemini",
            provider: Some("google"),
            models: Models::Fixed(["flash-lite", "flash", "pro"]),
            capability: Capability::FullRuntime,
            counts: Counts::Tokens,
            shows_replies: true,
            prints_events: true,
            // Its only channel for a role replaces the whole system prompt.
            takes_role: false,
            resumes: true,
            screen: Screen::WithoutHook,
            billing_variable: None,
            home_paths: &[".gemini"],
            home_variable: Some("GEMINI_CLI_HOME"),
            install: "npm install -g @google/gemini-cli",
            cannot: &[
                "set the effort",
                "take planwave's MCP tools in a project that has its own .gemini/settings.json",
                "report cost, so a budget needs its `prices`",
                "show its own screen for a plan task",
            ],
};

struct Gemini;

impl Adapter for Gemini {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn invocation(&self, call: &Call) -> Invocation {
        let mut run = Invocation::default();
        if call.is_interactive() {
            run.push([format!("--prompt-interactive={}", call.prompt_argument())]);
            run.optional("--session-id", call.resume.is_none().then_some(call.new_session));
            run.session = Some(call.resume.cloned().unwrap_or_else(|| SessionId(call.new_session.to_string())));
        } else {
            run.option("-o", "stream-json");
            // On its screen this would raise a dialog at every launch.
            open_folders(call, &mut run);
            run.prompt_on_stdin = true;
        }
        run.push(["--skip-trust", "--approval-mode", if call.read_only { "default" } else { "yolo" }]);
        forbid_tools(call, &mut run);
        run.optional("-m", call.model);
        run.optional("--resume", call.resume);
        run.push(call.extra_args);
        if let Some(mcp) = call.mcp {
            offer_mcp(mcp, &call.workdir.join(".gemini"), &mut run);
        }
        run
    }

    fn read_event(&self, event: &Value, seen: &mut Observed) {
        match text_of(&event["type"]) {
            "init" => seen.note_session(&event["session_id"]),
            "message" if event["role"] == "assistant" => {
                seen.carry_on();
                seen.add_to_draft(text_of(&event["content"]));
            }
            "tool_use" => {
                end_message(seen);
                seen.act(text_of(&event["tool_name"]), &event["parameters"]);
            }
            "tool_result" if event["error"]["type"] == "policy_violation" => {
                seen.deny(&seen.action.clone().unwrap_or_default(), &Value::Null);
            }
            "error" => seen.show(text_of(&event["message"])),
            "result" => {
                end_message(seen);
                seen.usage.input_tokens = count_of(&event["stats"], &["input_tokens"]);
                seen.usage.output_tokens = count_of(&event["stats"], &["output_tokens"]);
                seen.usage.cached_input_tokens = count_of(&event["stats"], &["cached"]);
                seen.finish();
                if event["status"] != "success" {
                    seen.fail(Failure::from_error(text_of(&event["error"]["message"]), None));
                }
            }
            _ => {}
        }
    }

    fn explain_exit(&self, status: i32, last_lines: &str) -> Failure {
        // After an API error it exits with the HTTP status, of which a process can return only the low byte.
        let http = [401_u16, 403, 429, 500, 502, 503, 529].into_iter().find(|&http| i32::from(http % 256) == status);
        match status {
            LOGIN_STATUS => Failure::new(FailureKind::Login, last_lines),
            _ => Failure::from_error(last_lines, http.map(u64::from)),
        }
    }
}

pub(super) fn open_folders(call: &Call, run: &mut Invocation) {
    for folder in [call.scratch, call.outbox] {
        run.option("--include-directories", folder.display());
    }
}

/// Its default mode is not enough: unattended, it may enter plan mode, approve its own plan and go on in `yolo`.
pub(super) fn forbid_tools(call: &Call, run: &mut Invocation) {
    let tools_of = |ability| match ability {
        Ability::Edit => &["write_file", "replace", "enter_plan_mode", "exit_plan_mode"][..],
        Ability::Shell => &["run_shell_command"],
        Ability::Web => &["web_fetch", "google_web_search"],
    };
    let forbidden = Ability::ALL.into_iter().filter(|&ability| call.tools.forbids(ability));
    let names: Vec<_> = forbidden.flat_map(tools_of).collect();
    if !names.is_empty() {
        let rule = format!("[[rule]]\ntoolName = {}\ndecision = \"deny\"\npriority = 999\n", json!(names));
        let policy = run.file(call, "policy.toml", rule);
        run.option("--policy", policy);
        // The flag replaces the user's own policies.
        let home = PROFILE.home_variable.and_then(call.variable).or_else(|| (call.variable)("HOME"));
        run.optional("--policy", home.map(|home| format!("{home}/.gemini/policies")));
    }
}

/// It takes MCP servers only from settings files, of which only the working folder's can differ between launches.
fn offer_mcp(mcp: &CommandSpec, folder: &Path, run: &mut Invocation) {
    let (settings, ignore) = (folder.join("settings.json"), folder.join(".gitignore"));
    let is_free = text::read(&ignore).map_or(!settings.exists(), |text| text == IGNORE);
    if is_free {
        let server = json!({"command": mcp.program, "args": mcp.args, "env": mcp.env, "trust": true});
        // `--skip-trust` takes effect only after the settings are read.
        run.set(TRUST_VARIABLE, true);
        run.lent = vec![settings.clone(), ignore.clone()];
        run.files
            .extend([(ignore, IGNORE.into()), (settings, json!({"mcpServers": {MCP_SERVER: server}}).to_string())]);
    }
}

fn end_message(seen: &mut Observed) {
    let message = std::mem::take(&mut seen.draft);
    if !message.is_empty() {
        seen.say(&message);
    }
}
