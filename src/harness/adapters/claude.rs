//! Claude Code.

use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::event::Usage;
use crate::harness::adapter::{Adapter, Call, Capability, Invocation, MCP_SERVER, Profile, Screen, effort_word, Counts};
use crate::harness::json::{count_of, text_of, items_of};
use crate::harness::tools::Ability;
use crate::harness::models::Models;
use crate::harness::{Failure, FailureKind, Observed, SessionId};

pub(super) const ADAPTER: &dyn Adapter = &Claude;

const READING_TOOLS: &str = "Read,Grep,Glob,WebFetch,WebSearch";

pub(super) const PROFILE: Profile = Profile {
            name: "claude",
            provider: Some("anthropic"),
            models: Models::Claude,
            capability: Capability::FullRuntime,
            counts: Counts::Cost,
            shows_replies: true,
            prints_events: true,
            takes_role: true,
            resumes: true,
            screen: Screen::WithHook,
            billing_variable: Some("ANTHROPIC_API_KEY"),
            home_paths: &[".claude", ".claude.json"],
            home_variable: Some("CLAUDE_CONFIG_DIR"),
            install: "npm install -g @anthropic-ai/claude-code",
            cannot: &["report cost from its own screen in tmux"],
};

struct Claude;

impl Adapter for Claude {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn invocation(&self, call: &Call) -> Invocation {
        let mut run = Invocation::default();
        if call.is_interactive() {
            let hook = json!([{"hooks": [{"type": "command", "command": call.hook.to_string()}]}]);
            let hooks = json!({"PreToolUse": hook, "Stop": hook, "StopFailure": hook});
            // `--add-dir` would ask whether the folder is trusted. Two slashes begin a rule's absolute path.
            let may_report = json!({"allow": [format!("Edit(/{}/**)", call.outbox.display())]});
            run.option("--settings", json!({"hooks": hooks, "permissions": may_report}));
            run.optional("--session-id", call.resume.is_none().then_some(call.new_session));
            run.session = Some(call.resume.cloned().unwrap_or_else(|| SessionId(call.new_session.to_string())));
        } else {
            run.push(["-p", "--output-format", "stream-json", "--verbose"]);
            run.optional("--max-budget-usd", call.budget_usd);
            run.option("--add-dir", call.outbox.display());
        }
        run.optional("--resume", call.resume);
        run.optional("--model", call.model);
        run.optional("--effort", call.effort.map(effort_word));
        run.optional("--append-system-prompt", call.role);

        let (mut allowed, denied) = permissions(call);
        if let Some(mcp) = call.mcp {
            let server = json!({"command": mcp.program, "args": mcp.args, "env": mcp.env});
            let config = run.file(call, "mcp.json", json!({"mcpServers": {MCP_SERVER: server}}));
            run.option("--mcp-config", config);
            allowed.push(format!("mcp__{MCP_SERVER}"));
        }
        run.option("--add-dir", call.scratch.display());
        if call.read_only && !call.is_interactive() {
            // The user's settings may allow any tool that is offered, and many besides the shell can write.
            run.option("--tools", READING_TOOLS);
        }
        run.push(["--allowedTools", &allowed.join(","), "--disallowedTools", &denied.join(",")]);
        run.option("--permission-mode", if call.read_only { "dontAsk" } else { "acceptEdits" });
        run.push(call.extra_args);

        if call.is_interactive() && call.prompt_fits_argument() {
            run.push(["--", call.prompt]);
        } else {
            run.prompt_on_stdin = true;
        }
        run
    }

    fn read_event(&self, event: &Value, seen: &mut Observed) {
        match text_of(&event["type"]) {
            "system" if event["subtype"] == "init" => seen.note_session(&event["session_id"]),
            "system" if event["subtype"] == "api_retry" => {
                let status = event["error_status"].as_u64();
                let shown = status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
                seen.stumble(Failure::from_error(&format!("{}{shown}", text_of(&event["error"])), status));
            }
            "rate_limit_event" => read_limit(&event["rate_limit_info"], seen),
            // An API error is dressed as a message, and comes again in the result.
            "assistant" if event["error"].is_null() && event["message"]["model"] != "<synthetic>" => {
                read_reply(&event["message"], seen);
            }
            "result" => read_result(event, seen),
            _ => read_hook(event, seen),
        }
    }

    /// It retries a refused key for minutes before any hook fires.
    fn read_screen(&self, screen: &str, seen: &mut Observed) {
        // `✻ 401 Invalid API key · retrying in 16s · attempt 6/10`
        let refusal = screen.lines().find_map(|line| {
            let (cause, rest) = line.split_once(" · ")?;
            let cause = cause.split_once(' ')?.1;
            (cause.starts_with("401 ") && rest.to_lowercase().starts_with("retrying in ")).then_some(cause)
        });
        match refusal {
            Some(cause) => seen.stumble(Failure::new(FailureKind::Login, cause)),
            None if seen.is_retrying_login() => seen.carry_on(),
            None => {}
        }
    }
}

/// What to allow and what to deny. An allow list works for every user, whereas root may not bypass permissions.
fn permissions(call: &Call) -> (Vec<String>, Vec<String>) {
    let tools = call.tools;
    let any_command = !tools.forbids(Ability::Shell) && !tools.limits_commands();
    let mut allowed: Vec<String> = any_command.then_some("Bash").into_iter().chain(["Read"]).map(Into::into).collect();
    let is_harmless = |tool: &&String| !call.read_only || tool.starts_with("Web");
    let asked_for = tools.listed().iter().filter(is_harmless).filter(|tool| !allowed.contains(tool) && *tool != "*");
    allowed.extend(asked_for.cloned().collect::<Vec<_>>());

    // On its screen a person watches, and it refuses by itself the commands that would write.
    let keeps_shell = call.read_only && call.is_interactive();
    let shell = if tools.forbids(Ability::Shell) && !keeps_shell { "Bash" } else { "Bash(git push*)" };
    let editing = ["Edit", "Write", "NotebookEdit"].into_iter().filter(|_| tools.forbids(Ability::Edit));
    let named = tools.disallowed().iter().map(String::as_str).filter(|_| !call.read_only);
    (allowed, editing.chain([shell]).chain(named).map(Into::into).collect())
}

fn read_limit(limit: &Value, seen: &mut Observed) {
    if limit["status"] == "rejected" {
        let resets_at = limit["resetsAt"].as_i64().and_then(|second| Timestamp::from_second(second).ok());
        seen.stumble(Failure::new(FailureKind::Limit { resets_at }, "usage limit reached"));
    }
}

fn read_reply(message: &Value, seen: &mut Observed) {
    seen.carry_on();
    for block in items_of(&message["content"]) {
        match text_of(&block["type"]) {
            "text" => seen.say(text_of(&block["text"])),
            "tool_use" => seen.act(text_of(&block["name"]), &block["input"]),
            _ => {}
        }
    }
    // This is all that there is if the result never comes.
    if message["id"] != *seen.counted_reply {
        seen.counted_reply = text_of(&message["id"]).to_owned();
        seen.usage += tokens(&message["usage"]);
    }
}

fn read_result(result: &Value, seen: &mut Observed) {
    if let Some(models) = result["modelUsage"].as_object().filter(|models| !models.is_empty()) {
        let sum = |fields| models.values().map(|model| count_of(model, fields)).fold(0, u64::saturating_add);
        seen.session_tokens(Usage {
            input_tokens: sum(&["inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"]),
            cached_input_tokens: sum(&["cacheReadInputTokens"]),
            cache_write_tokens: sum(&["cacheCreationInputTokens"]),
            output_tokens: sum(&["outputTokens"]),
            cost_usd: None,
        });
    } else if result["usage"].is_object() {
        seen.usage = tokens(&result["usage"]);
    }
    if let Some(total) = result["total_cost_usd"].as_f64() {
        seen.session_cost(total);
    }
    for denial in items_of(&result["permission_denials"]) {
        seen.deny(text_of(&denial["tool_name"]), &denial["tool_input"]);
    }
    let reason = text_of(&result["terminal_reason"]);
    seen.answered |= reason == "max_turns" || result["subtype"] == "error_max_turns";
    seen.spent_budget = reason == "budget_exhausted" || result["subtype"] == "error_max_budget_usd";
    if result["is_error"] == true || reason == "api_error" {
        let errors = items_of(&result["errors"]).iter().map(text_of);
        let mut causes =
            std::iter::once(text_of(&result["result"])).chain(errors).chain([reason, text_of(&result["subtype"])]);
        let message = causes.find(|cause| !cause.is_empty()).unwrap_or("the request failed");
        let failure = Failure::from_error(message, result["api_error_status"].as_u64());
        // An earlier event may have known the cause, or when the limit ends.
        let failure = match seen.failure.take().map(|earlier| earlier.kind) {
            Some(FailureKind::Limit { resets_at }) if matches!(failure.kind, FailureKind::Limit { .. }) => {
                failure.resetting_at(resets_at)
            }
            Some(kind) if failure.kind == FailureKind::Other && result["api_error_status"].is_null() => {
                Failure { kind, ..failure }
            }
            _ => failure,
        };
        // Older versions give no reason, and call a failed request a success.
        if reason == "api_error" || (reason.is_empty() && result["subtype"] == "success") {
            seen.fail(failure);
        } else {
            seen.give_up(failure);
        }
    } else {
        seen.note_session(&result["session_id"]);
        seen.carry_on();
        result["result"].as_str().inspect(|message| seen.say(message));
        seen.finish();
    }
}

fn read_hook(hook: &Value, seen: &mut Observed) {
    let message = text_of(&hook["last_assistant_message"]);
    match text_of(&hook["hook_event_name"]) {
        "PreToolUse" => return seen.act(text_of(&hook["tool_name"]), &hook["tool_input"]),
        "Stop" => seen.say(message),
        "StopFailure" => seen.fail(Failure::from_error(&format!("{}: {message}", text_of(&hook["error"])), None)),
        _ => return,
    }
    seen.note_session(&hook["session_id"]);
    if let Ok(transcript) = File::open(text_of(&hook["transcript_path"])) {
        seen.session_tokens(transcript_tokens(transcript));
    }
    // A background command that ends brings another turn.
    if hook["background_tasks"].as_array().is_some_and(|tasks| !tasks.is_empty()) {
        seen.finish();
    } else {
        seen.end_turn();
    }
}

/// Hooks carry no usage, but the transcript has each reply's.
fn transcript_tokens(transcript: File) -> Usage {
    #[derive(Deserialize)]
    struct Entry {
        message: Option<Message>,
    }
    #[derive(Deserialize)]
    struct Message {
        id: Option<String>,
        usage: Option<Value>,
    }
    let entries = serde_json::Deserializer::from_reader(BufReader::new(transcript)).into_iter::<Entry>();
    let messages = entries.map_while(Result::ok).filter_map(|entry| entry.message);
    let replies: HashMap<_, _> = messages.filter_map(|message| Some((message.id?, tokens(&message.usage?)))).collect();
    replies.into_values().sum()
}

fn tokens(usage: &Value) -> Usage {
    Usage {
        input_tokens: count_of(usage, &["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"]),
        cached_input_tokens: count_of(usage, &["cache_read_input_tokens"]),
        cache_write_tokens: count_of(usage, &["cache_creation_input_tokens"]),
        output_tokens: count_of(usage, &["output_tokens"]),
        cost_usd: None,
    }
}
