//! Feeding a program's output to its adapter, in bounded memory.

use serde_json::Value;

use super::adapter::Adapter;
use super::observed::KEPT_WORDS;
use super::{Failure, FailureKind, Observed, SessionId, adapters};
use crate::event::Usage;
use crate::process::Tail;
use crate::text;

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

pub(crate) struct Reader {
    adapter: &'static dyn Adapter,
    seen: Observed,
    /// The end of standard output, without its events.
    words: Tail,
    errors: Tail,
}

impl Reader {
    pub(crate) fn new(harness: &str, session: Option<SessionId>, earlier_usage: Usage) -> Self {
        Self {
            adapter: adapters::named(harness),
            seen: Observed { session, earlier_usage, ..Observed::default() },
            words: Tail::new(KEPT_WORDS),
            errors: Tail::new(KEPT_ERRORS),
        }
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
            match serde_json::from_str::<Value>(&lines[start..end]) {
                Ok(event) => self.adapter.read_event(&event, &mut self.seen),
                Err(_) => self.read_text(source, &lines[start..end]),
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

    /// What the output amounts to. `status` is the exit status, if the program left by itself.
    pub(crate) fn conclude(mut self, status: Option<i32>) -> Observed {
        let words = self.words.text();
        if self.seen.final_message.is_empty() {
            words.trim().clone_into(&mut self.seen.final_message);
        }
        let explained = self.seen.failure.as_ref().is_some_and(|failure| failure.kind != FailureKind::Other);
        if let Some(status) = status.filter(|&status| status != 0 && !explained) {
            let last_lines = format!("{}\n{}", last_words(&self.errors.text()), last_words(&words));
            let Failure { kind, message } = self.adapter.explain_exit(status, last_lines.trim());
            let mut messages = self.seen.failure.take().map(|known| known.message).into_iter().chain([message]);
            let message = messages.find(|message| !message.is_empty());
            let message = message.unwrap_or_else(|| format!("exited with status {status}"));
            self.seen.failure = Some(Failure { kind, message });
        }
        self.seen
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
