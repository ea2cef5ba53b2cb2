//! Feeding a program's output to its adapter, in bounded memory.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::acp::Client;
use super::adapter::Adapter;
use super::blame::{self, Reach};
use super::observed::KEPT_WORDS;
use super::{Failure, FailureKind, Observed, SessionId, Turn, adapters};
use crate::event::Usage;
use crate::process::Tail;
use crate::text;

/// JavaScript writes this where it has cut a text inside an emoji, and it is no valid JSON string.
static HALF_CHARACTER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)\\ud[89a-f][0-9a-f]{2}").expect("the pattern is valid"));

const KEPT_ERRORS: usize = 4 * 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    Stdout,
    Stderr,
    /// The file that hooks write to.
    Events,
    /// What an interactive program's pane showed last.
    Screen,
}

/// What the supervisor knows of a launch's end, beside its output.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Ended {
    /// The exit status, if the program left by itself.
    pub status: Option<i32>,
    /// It was ended after a silence that no model's thinking explains.
    pub after_long_silence: bool,
    /// It drew its own screen, so its replies could not be read.
    pub interactive: bool,
}

pub(crate) struct Reader {
    /// Set if the program talks back.
    client: Option<Client>,
    adapter: &'static dyn Adapter,
    seen: Observed,
    /// The end of standard output, without its events.
    words: Tail,
    errors: Tail,
}

impl Reader {
    pub(crate) fn new(harness: &str, session: Option<SessionId>, earlier_usage: Usage) -> Self {
        Self {
            client: None,
            adapter: adapters::named(harness),
            seen: Observed { session, earlier_usage, ..Observed::default() },
            words: Tail::new(KEPT_WORDS),
            errors: Tail::new(KEPT_ERRORS),
        }
    }

    /// The same, for a program that is given its turn over the Agent Client Protocol.
    pub(crate) fn asking(self, turn: Turn) -> Self {
        Self { client: Some(Client::new(turn)), adapter: &adapters::acp::ANY, ..self }
    }

    /// What to write to the program now.
    pub(crate) fn take_outgoing(&mut self) -> String {
        self.client.as_mut().map(Client::take_outgoing).unwrap_or_default()
    }

    /// Asks a program that talks back to stop. Says whether an answer is to come.
    pub(crate) fn cancel(&mut self) -> bool {
        self.client.as_mut().is_some_and(Client::cancel)
    }

    /// Whether a program that talks back has given its last answer.
    pub(crate) fn turn_is_over(&self) -> bool {
        self.client.as_ref().is_some_and(Client::is_over)
    }

    pub(crate) fn seen(&self) -> &Observed {
        &self.seen
    }

    /// Reads whole lines, and returns them as a person would want to see them.
    pub(crate) fn read(&mut self, source: Source, mut lines: &str) -> String {
        let may_hold_events = match source {
            Source::Stdout | Source::Screen => self.adapter.profile().prints_events,
            Source::Stderr => false,
            Source::Events => true,
        };
        while may_hold_events && let Some(start) = start_of_object(lines) {
            self.read_text(source, &lines[..start]);
            let end = lines[start..].find('\n').map_or(lines.len(), |length| start + length + 1);
            let line = &lines[start..end];
            let mended = |_| serde_json::from_str(&HALF_CHARACTER.replace_all(line, "\u{fffd}"));
            match serde_json::from_str::<Value>(line).or_else(mended) {
                Ok(event) => match &mut self.client {
                    Some(client) => client.receive(&event, &mut self.seen),
                    None => self.adapter.read_event(&event, &mut self.seen),
                },
                Err(_) => self.read_text(source, line),
            }
            lines = &lines[end..];
        }
        self.read_text(source, lines);
        std::mem::take(&mut self.seen.shown)
    }

    /// Reads an interactive screen that has changed.
    pub(crate) fn read_screen(&mut self, screen: &str) {
        self.adapter.read_screen(screen, &mut self.seen);
    }

    fn read_text(&mut self, source: Source, lines: &str) {
        if lines.is_empty() {
            return;
        }
        self.seen.shown.push_str(lines);
        if source == Source::Stdout { &mut self.words } else { &mut self.errors }.push(lines.as_bytes());
        self.adapter.read_text(lines, &mut self.seen);
    }

    /// What the output amounts to. `changed_files` is asked only if the launch failed without showing any work.
    pub(crate) fn conclude(mut self, ended: Ended, changed_files: impl FnOnce() -> bool) -> Observed {
        self.client.as_ref().inspect(|client| client.conclude(ended.status, &mut self.seen));
        let words = self.words.text();
        if self.seen.final_message.is_empty() {
            words.trim().clone_into(&mut self.seen.final_message);
        }
        let explained = self.seen.failure.as_ref().is_some_and(|failure| failure.kind != FailureKind::Other);
        if let Some(status) = ended.status.filter(|&status| status != 0 && !explained) {
            let last_lines = format!("{}\n{}", last_words(&self.errors.text()), last_words(&words));
            let Failure { kind, message } = self.adapter.explain_exit(status, last_lines.trim());
            let mut messages = self.seen.failure.take().map(|known| known.message).into_iter().chain([message]);
            let message = messages.find(|message| !message.is_empty());
            let message = message.unwrap_or_else(|| format!("exited with status {status}"));
            self.seen.failure = Some(Failure { kind, message });
        }
        self.lay_blame(ended, changed_files);
        self.seen
    }

    fn lay_blame(&mut self, ended: Ended, changed_files: impl FnOnce() -> bool) {
        let seen = &mut self.seen;
        if seen.failure.is_none() && !ended.after_long_silence {
            return;
        }
        let reach = if seen.answered || seen.usage.output_tokens > 0 || changed_files() {
            Reach::Answered
        } else if self.adapter.profile().shows_replies && !ended.interactive {
            Reach::Unanswered
        } else {
            Reach::Unknown
        };
        if let Some(failure) = &mut seen.failure {
            // A cause that we cannot name may lie in the session itself.
            if reach == Reach::Unanswered && matches!(failure.kind, FailureKind::Other | FailureKind::Rejected) {
                seen.session = None;
            }
            failure.kind = blame::settle(failure.kind, reach, seen.request_failed);
        } else if reach == Reach::Unanswered {
            // Some programs wait for a provider without a word.
            seen.failure = Some(Failure::new(FailureKind::Outage, "the model never answered"));
        }
    }
}

fn start_of_object(lines: &str) -> Option<usize> {
    if lines.starts_with('{') { Some(0) } else { lines.find("\n{").map(|index| index + 1) }
}

/// The last few lines that say something, which a stack trace's frames do not.
fn last_words(output: &str) -> String {
    let output = text::printable(output);
    let telling = output.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("    at "));
    text::last_lines(&telling.collect::<Vec<_>>().join("\n"), 4).to_owned()
}
