//! Reading what an agent says and does during its turn.

use std::collections::HashMap;

use serde_json::Value;

use crate::event::Usage;
use crate::harness::Observed;
use crate::harness::json::{count_of, text_of};
use crate::text;

#[derive(Debug, Default)]
pub(super) struct Updates {
    /// The calls under way, by id. Each message about one holds only what has changed.
    calls: HashMap<String, ToolCall>,
    message_id: Value,
    /// It thought or used a tool, so its words were not just an error in disguise.
    pub has_worked: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct ToolCall {
    pub kind: String,
    /// Its command, or else its title.
    pub subject: String,
}

impl Updates {
    pub(super) fn read(&mut self, update: &Value, seen: &mut Observed) {
        match text_of(&update["sessionUpdate"]) {
            "agent_message_chunk" => {
                let id = &update["messageId"];
                if !id.is_null() && *id != self.message_id {
                    end_message(seen);
                    self.message_id = id.clone();
                }
                let piece = text_of(&update["content"]["text"]);
                seen.carry_on();
                seen.add_to_draft(piece);
                seen.shown.push_str(piece);
            }
            "agent_thought_chunk" | "plan" => {
                self.has_worked = true;
                seen.carry_on();
            }
            "tool_call" | "tool_call_update" => {
                // A call may report its end after the last words have begun.
                if !self.calls.contains_key(text_of(&update["toolCallId"])) && update["sessionUpdate"] == "tool_call" {
                    end_message(seen);
                }
                self.note_call(update, seen);
            }
            _ => read_cost(update, seen),
        }
    }

    /// All that is known of the call by now.
    pub(super) fn note_call(&mut self, update: &Value, seen: &mut Observed) -> ToolCall {
        self.has_worked = true;
        let id = text_of(&update["toolCallId"]);
        let known = self.calls.remove(id).unwrap_or_default();
        let command = &update["rawInput"]["command"];
        let joined = command.as_array().map(|words| words.iter().map(text_of).collect::<Vec<_>>().join(" "));
        let subject = command.as_str().or(joined.as_deref()).or(update["title"].as_str());
        let call = ToolCall {
            kind: update["kind"].as_str().unwrap_or(&known.kind).to_owned(),
            subject: subject.unwrap_or(&known.subject).to_owned(),
        };
        if call != known {
            seen.act(&call.kind, &call.subject.as_str().into());
        }
        if !matches!(text_of(&update["status"]), "completed" | "failed") {
            self.calls.insert(id.to_owned(), call.clone());
        }
        call
    }
}

/// The cost is the session's running total. The tokens beside it are the size of its context, not what was spent.
pub(super) fn read_cost(update: &Value, seen: &mut Observed) {
    let cost = &update["cost"];
    if update["sessionUpdate"] == "usage_update" && text_of(&cost["currency"]).eq_ignore_ascii_case("USD") {
        cost["amount"].as_f64().inspect(|&total| seen.session_cost(total));
    }
}

/// Agents differ on whether `inputTokens` holds the cached ones, which the total settles.
pub(super) fn read_tokens(usage: &Value, seen: &mut Observed) {
    let output = count_of(usage, &["outputTokens"]);
    let beside_input = count_of(usage, &["outputTokens", "thoughtTokens"]);
    let input = count_of(usage, &["inputTokens"]).max(count_of(usage, &["totalTokens"]).saturating_sub(beside_input));
    seen.usage += Usage {
        input_tokens: input,
        cached_input_tokens: count_of(usage, &["cachedReadTokens"]),
        cache_write_tokens: count_of(usage, &["cachedWriteTokens"]),
        output_tokens: output.max(count_of(usage, &["totalTokens"]).saturating_sub(input)),
        cost_usd: None,
    };
}

/// The pieces are in the log already.
pub(super) fn end_message(seen: &mut Observed) {
    let message = std::mem::take(&mut seen.draft);
    if !message.is_empty() && !message.ends_with('\n') {
        seen.shown.push('\n');
    }
    if !message.trim().is_empty() {
        seen.action = Some(text::one_line(text::last_lines(&message, 1), 200));
        seen.message_before = std::mem::replace(&mut seen.final_message, message);
    }
}
