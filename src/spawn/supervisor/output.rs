//! Everything that an agent shows: its two streams, its hooks' events and its screen.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

use super::input::Input;
use super::lines::Lines;
use super::log::Log;
use crate::harness::{Reader, Source};
use crate::process::{Stopwatch, Stream};
use crate::spawn::health;
use crate::spawn::tmux::Pane;
use crate::text;

const SOURCES: [Source; 3] = [Source::Stdout, Source::Stderr, Source::Events];
/// A megabyte of events at a time, so that a flood of them cannot keep the limits from being checked.
const EVENT_READS: usize = 64;

pub(super) struct Output {
    pub reader: Reader,
    /// Started with the agent.
    pub clock: Stopwatch,
    /// Open while an agent that talks back has its turn.
    input: Option<Input>,
    log: Log,
    /// One for each of [`SOURCES`].
    lines: [Lines; 3],
    events_path: PathBuf,
    events: Option<File>,
    /// Whether the log is also shown in the pane, because the agent has no screen of its own.
    echo: bool,
    screen: String,
    /// When it last printed something or fired a hook.
    spoke_at: Duration,
    /// The same, or when its screen last changed.
    active_at: Duration,
}

impl Output {
    pub(super) fn new(reader: Reader, log: Log, events_path: PathBuf, echo: bool) -> Self {
        let (input, lines, events, screen, spoke_at, active_at) = Default::default();
        Self {
            reader,
            clock: Stopwatch::start(),
            input,
            log,
            lines,
            events_path,
            events,
            echo,
            screen,
            spoke_at,
            active_at,
        }
    }

    /// Opens the conversation with an agent that talks back.
    pub(super) fn talk_over(&mut self, input: Input) {
        self.lines[Source::Stdout as usize] = Lines::of_messages();
        self.input = Some(input);
        self.reply();
    }

    /// Asks an agent that talks back to stop. Says whether an answer is to come.
    pub(super) fn cancel(&mut self) -> bool {
        let is_awaited = self.reader.cancel();
        self.reply();
        is_awaited
    }

    fn reply(&mut self) {
        if let Some(input) = self.input.take() {
            input.send(self.reader.take_outgoing());
            // The end of its input tells it to leave.
            self.input = (!self.reader.turn_is_over()).then_some(input);
        }
    }

    /// Whether the agent has said its last word. A spinner or a clock on its screen does not put that off.
    pub(super) fn is_done(&self) -> bool {
        self.reader.seen().patience.is_some_and(|patience| self.clock.since(self.spoke_at) >= patience)
    }

    pub(super) fn silence(&self) -> Duration {
        self.clock.since(self.active_at)
    }

    pub(super) fn on_stream(&mut self, stream: Stream, bytes: &[u8]) {
        self.push(if stream == Stream::Stdout { Source::Stdout } else { Source::Stderr }, bytes);
    }

    pub(super) fn read_events(&mut self) {
        let Some(mut file) = self.events.take().or_else(|| File::open(&self.events_path).ok()) else { return };
        let mut buffer = [0; 16 * 1024];
        for _ in 0..EVENT_READS {
            match file.read(&mut buffer) {
                Ok(count) if count > 0 => self.push(Source::Events, &buffer[..count]),
                _ => break,
            }
        }
        self.events = Some(file);
    }

    pub(super) fn look_at(&mut self, pane: &Pane) {
        let screen = pane.capture();
        if screen != self.screen && !screen.trim().is_empty() {
            if !self.echo {
                self.reader.read_screen(&screen);
            }
            self.screen = screen;
            self.active_at = self.clock.elapsed();
        }
    }

    /// Shows a question that waits on an unfinished line.
    pub(super) fn show_pending_prose(&mut self) {
        for source in [Source::Stdout, Source::Stderr] {
            if self.lines[source as usize].holds_prose() {
                self.flush(source);
            }
        }
    }

    /// Makes the log's time of change the agent's last sign of life, which is what health checks read.
    pub(super) fn record_activity(&self) {
        self.log.touch();
    }

    /// What the agent is doing, as one printable line.
    pub(super) fn action(&self) -> Option<String> {
        match health::dialog(&self.screen) {
            Some(question) => Some(format!("waiting at a dialog in tmux: {question}")),
            None => self.reader.seen().action.as_deref().map(|action| text::one_line(action, 200)),
        }
    }

    /// Reads what is left, once the agent is gone.
    pub(super) fn finish(mut self) -> Reader {
        self.read_events();
        SOURCES.into_iter().for_each(|source| self.flush(source));
        if !self.echo && !self.screen.is_empty() {
            // The pane is about to close, and may hold the only word on what went wrong.
            let lines = self.screen.lines().map(str::trim_end).filter(|line| !line.is_empty());
            let screen: String = lines.flat_map(|line| [line, "\n"]).collect();
            self.read(Source::Screen, &screen);
        }
        self.log.close();
        self.reader
    }

    fn push(&mut self, source: Source, bytes: &[u8]) {
        self.spoke_at = self.clock.elapsed();
        self.active_at = self.spoke_at;
        if let Some(lines) = self.lines[source as usize].push(bytes) {
            self.read(source, &lines);
        }
    }

    fn flush(&mut self, source: Source) {
        if let Some(line) = self.lines[source as usize].flush() {
            self.read(source, &line);
        }
    }

    fn read(&mut self, source: Source, lines: &str) {
        let shown = self.reader.read(source, lines);
        self.reply();
        self.log.write(&shown);
        if self.echo {
            let _ = io::stdout().write_all(text::printable(&shown).as_bytes());
        }
    }
}
