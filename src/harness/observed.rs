//! What an agent's output has told so far.

use std::fmt::{self, Display};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Failure, FailureKind};
use crate::event::Usage;
use crate::text;

pub(super) const KEPT_WORDS: usize = 32 * 1024;
const KEPT_DENIALS: usize = 20;
/// How long a program may stay silent after its final result before it is ended.
const AFTER_RESULT: Duration = Duration::from_secs(10);
/// One refusal may only mean that a token needs refreshing.
const AFTER_FIRST_REFUSAL: Duration = Duration::from_secs(15);

/// A harness's own name for a conversation, which it can resume.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub(crate) struct SessionId(pub String);

impl Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Observed {
    pub session: Option<SessionId>,
    /// Of this launch only.
    pub usage: Usage,
    pub action: Option<String>,
    pub final_message: String,
    pub message_before: String,
    /// The latest failure that the agent has not recovered from.
    pub failure: Option<Failure>,
    /// Set once nothing more is expected: how long the program may now stay silent.
    pub patience: Option<Duration>,
    /// The program stopped at the spending cap that it was given.
    pub spent_budget: bool,
    /// The tools that it was refused, each with its main argument.
    pub denied: Vec<String>,
    /// What the user should hear of the launch.
    pub warnings: Vec<String>,
    /// The model has replied.
    pub(super) answered: bool,
    /// The program blames `failure` on a request to the model.
    pub(super) request_failed: bool,
    /// A message that comes in pieces.
    pub(super) draft: String,
    /// What the session had used before this launch.
    pub(super) earlier_usage: Usage,
    /// The id of the reply last counted, for programs that repeat its usage with each part.
    pub(super) counted_reply: String,
    /// Readable lines for the log.
    pub(super) shown: String,
}

impl Observed {
    pub(super) fn note_session(&mut self, id: &Value) {
        // It comes back as an argument, so it must not read as a flag.
        if let Some(id) = id.as_str().filter(|id| !id.is_empty() && !id.starts_with('-')) {
            self.session = Some(SessionId(id.to_owned()));
        }
    }

    pub(super) fn show(&mut self, line: &str) {
        if !line.trim().is_empty() {
            self.shown.extend([line.trim_end(), "\n"]);
        }
    }

    /// The model answered, so earlier trouble is over.
    pub(super) fn carry_on(&mut self) {
        (self.failure, self.patience) = (None, None);
        (self.answered, self.request_failed) = (true, false);
    }

    pub(super) fn say(&mut self, message: &str) {
        self.carry_on();
        if message != self.final_message {
            self.show(message);
            self.message_before = std::mem::replace(&mut self.final_message, message.into());
        }
    }

    pub(super) fn add_to_draft(&mut self, piece: &str) {
        self.draft.push_str(piece);
        if self.draft.len() > 2 * KEPT_WORDS {
            self.draft.drain(..self.draft.ceil_char_boundary(self.draft.len() - KEPT_WORDS));
        }
    }

    /// The agent uses a tool. `input` is its main argument, or all of them.
    pub(super) fn act(&mut self, tool: &str, input: &Value) {
        self.carry_on();
        let action = action(tool, input);
        self.show(&format!("> {action}"));
        self.action = Some(action);
    }

    /// The agent was refused a tool.
    pub(super) fn deny(&mut self, tool: &str, input: &Value) {
        let action = action(tool, input);
        if !self.denied.contains(&action) && self.denied.len() < KEPT_DENIALS {
            self.show(&format!("! refused: {action}"));
            self.denied.push(action);
        }
    }

    pub(super) fn warn(&mut self, warning: String) {
        self.show(&format!("! {warning}"));
        self.warnings.push(warning);
    }

    /// A request failed, and the program may try again.
    pub(super) fn stumble(&mut self, failure: Failure) {
        let refused = |failure: &Failure| failure.kind == FailureKind::Login;
        let again = self.failure.as_ref().is_some_and(refused);
        self.patience = refused(&failure).then_some(if again { Duration::ZERO } else { AFTER_FIRST_REFUSAL });
        self.show(&format!("! {}", failure.message));
        self.action = Some(format!("retrying: {}", text::one_line(&failure.message, 200)));
        (self.failure, self.request_failed) = (Some(failure), true);
    }

    pub(super) fn is_retrying_login(&self) -> bool {
        self.patience == Some(AFTER_FIRST_REFUSAL)
    }

    /// A request has failed for good.
    pub(super) fn fail(&mut self, failure: Failure) {
        self.give_up(failure);
        self.request_failed = true;
    }

    /// The program has stopped for a reason of its own.
    pub(super) fn give_up(&mut self, failure: Failure) {
        self.show(&format!("! {}", failure.message));
        (self.failure, self.request_failed) = (Some(failure), false);
        self.finish();
    }

    /// The final result is in, and the program should exit by itself.
    pub(super) fn finish(&mut self) {
        self.patience = Some(AFTER_RESULT);
    }

    /// An interactive turn is over; the program will wait for a person.
    pub(super) fn end_turn(&mut self) {
        self.patience = Some(Duration::ZERO);
    }

    /// Takes token counts that cover the whole session, resumes included.
    pub(super) fn session_tokens(&mut self, total: Usage) {
        // A total below the earlier one means that the program started counting again.
        let added =
            |count: fn(Usage) -> u64| count(total).checked_sub(count(self.earlier_usage)).unwrap_or(count(total));
        self.usage = Usage {
            input_tokens: added(|usage| usage.input_tokens),
            cached_input_tokens: added(|usage| usage.cached_input_tokens),
            cache_write_tokens: added(|usage| usage.cache_write_tokens),
            output_tokens: added(|usage| usage.output_tokens),
            cost_usd: self.usage.cost_usd,
        };
    }

    /// Takes a cost that covers the whole session, resumes included.
    pub(super) fn session_cost(&mut self, total: f64) {
        // Rounded, so that subtracting leaves no stray digits.
        let added = ((total - self.earlier_usage.cost_usd.unwrap_or_default()) * 1e9).round() / 1e9;
        self.usage.cost_usd = Some(if added < 0.0 { total.max(0.0) } else { added.abs() });
    }
}

fn action(tool: &str, input: &Value) -> String {
    const TELLING: [&str; 8] = ["command", "file_path", "filePath", "path", "pattern", "url", "query", "description"];
    let subject = input.as_str().or_else(|| TELLING.iter().find_map(|&key| input[key].as_str()));
    text::one_line(&format!("{tool} {}", subject.unwrap_or_default()), 200)
}
