//! Codex CLI.

use serde_json::Value;
use toml::Value as Toml;

use crate::event::Usage;
use crate::harness::adapter::{Adapter, Call, Capability, Invocation, MCP_SERVER, Profile, Screen, effort_word, Counts};
use crate::harness::json::{count_of, text_of};
use crate::harness::tools::Ability;
use crate::harness::models::{self, Models};
use crate::harness::{Failure, Observed};

pub(super) const ADAPTER: &dyn Adapter = &Codex;

/// Codex gives a server few variables. These lead ours to the user's tmux and settings.
const MCP_VARIABLES: [&str; 4] = ["TMUX", "TMUX_TMPDIR", "XDG_CONFIG_HOME", "PLANWAVE_SESSION"];

pub(super) const PROFILE: Profile = Profile {
            name: "codex",
            provider: Some("openai"),
            models: Models::Fixed(models::OPENAI),
            capability: Capability::FullRuntime,
            counts: Counts::Tokens,
            shows_replies: true,
            prints_events: true,
            takes_role: true,
            resumes: true,
            screen: Screen::WithHook,
            billing_variable: Some("CODEX_API_KEY"),
            home_paths: &[".codex"],
            home_variable: Some("CODEX_HOME"),
            install: "npm install -g @openai/codex",
            cannot: &["report cost, so a budget needs its `prices`", "report tokens from its own screen in tmux"],
};

struct Codex;

impl Adapter for Codex {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn invocation(&self, call: &Call) -> Invocation {
        let mut run = Invocation::default();
        if call.is_interactive() {
            // Its daemon would outlive the window.
            run.push(["--no-daemon", "-a", "never"]);
            configure(&mut run, "notify", call.hook.words());
        } else {
            run.push(["exec", "--json", "--skip-git-repo-check"]);
            configure(&mut run, "approval_policy", "never");
        }
        // A resumed session otherwise works in its first folder, and read-only.
        run.option("-C", call.workdir.display());
        // It reads files through its shell, so only a role with neither can be held to its tools.
        if call.tools.forbids(Ability::Edit) && call.tools.forbids(Ability::Shell) {
            run.option("-s", "read-only");
        } else {
            // This opens the temporary folder, and the outbox with it. Were the outbox added by name, a resumed
            // session would remember it, and fail every command once it is gone.
            run.option("-s", "workspace-write");
            run.option("--add-dir", call.scratch.display());
        }
        if call.tools.asks_for(Ability::Web) || call.tools.forbids(Ability::Web) {
            configure(&mut run, "web_search", if call.tools.forbids(Ability::Web) { "disabled" } else { "live" });
        }
        run.optional("-m", call.model);
        if let Some(effort) = call.effort {
            configure(&mut run, "model_reasoning_effort", effort_word(effort));
        }
        if let Some(role) = call.role {
            configure(&mut run, "developer_instructions", role);
        }
        if let Some(mcp) = call.mcp {
            let key = |field| format!("mcp_servers.{MCP_SERVER}.{field}");
            configure(&mut run, &key("command"), mcp.program.display().to_string());
            configure(&mut run, &key("args"), mcp.args.clone());
            configure(&mut run, &key("env"), mcp.env.clone());
            configure(&mut run, &key("env_vars"), MCP_VARIABLES.to_vec());
            configure(&mut run, &key("default_tools_approval_mode"), "approve");
        }
        run.push(call.extra_args);
        run.optional("resume", call.resume);
        if call.is_interactive() {
            run.push(["--", &call.prompt_argument()]);
        } else {
            run.push(["-"]);
            run.prompt_on_stdin = true;
        }
        run
    }

    fn read_event(&self, event: &Value, seen: &mut Observed) {
        let item = &event["item"];
        match (text_of(&event["type"]), text_of(&item["type"])) {
            ("thread.started", _) => seen.note_session(&event["thread_id"]),
            ("item.started", "command_execution") => seen.act("shell", &item["command"]),
            ("item.started", "mcp_tool_call") => seen.act(text_of(&item["tool"]), &item["arguments"]),
            ("item.completed", "command_execution") if item["status"] == "declined" => {
                seen.deny("shell", &item["command"]);
            }
            ("item.completed", "reasoning") => seen.carry_on(),
            ("item.completed", "file_change") => seen.act("edit", &item["changes"][0]),
            ("item.completed", "agent_message") => seen.say(text_of(&item["text"])),
            ("item.completed", "error") => seen.show(text_of(&item["message"])),
            ("error", _) => seen.stumble(Failure::from_error(cause_of_retry(text_of(&event["message"])), None)),
            ("turn.failed", _) => seen.fail(Failure::from_error(text_of(&event["error"]["message"]), None)),
            ("turn.completed", _) => {
                let usage = &event["usage"];
                seen.session_tokens(Usage {
                    input_tokens: count_of(usage, &["input_tokens"]),
                    cached_input_tokens: count_of(usage, &["cached_input_tokens"]),
                    cache_write_tokens: count_of(usage, &["cache_write_input_tokens"]),
                    output_tokens: count_of(usage, &["output_tokens"]),
                    cost_usd: None,
                });
                seen.carry_on();
                seen.finish();
            }
            ("agent-turn-complete", _) if !is_title_thread(event) => {
                seen.note_session(&event["thread-id"]);
                seen.say(text_of(&event["last-assistant-message"]));
                seen.end_turn();
            }
            _ => {}
        }
    }
}

/// The bracket of `Reconnecting... 1/5 (cause)`, or else the whole message.
fn cause_of_retry(message: &str) -> &str {
    let cause = || message.strip_prefix("Reconnecting")?.split_once('(')?.1.strip_suffix(')');
    cause().unwrap_or(message)
}

fn configure(run: &mut Invocation, key: &str, value: impl Into<Toml>) {
    run.option("-c", format!("{key}={}", value.into()));
}

/// Codex names a session in a thread of its own, whose end is announced like any other.
fn is_title_thread(notice: &Value) -> bool {
    text_of(&notice["input-messages"][0]).starts_with("Generate a concise, single-line task title")
}
