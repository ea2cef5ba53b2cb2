//! Writing to an agent that talks back.

use std::io::{PipeWriter, Write};
use std::sync::mpsc::{self, Sender};
use std::thread;

/// An agent's standard input, which is closed when this is dropped.
pub(super) struct Input(Sender<String>);

impl Input {
    /// A thread does the writing, because an agent that does not read must not keep its limits from being checked.
    pub(super) fn new(mut pipe: PipeWriter) -> Self {
        let (sender, lines) = mpsc::channel::<String>();
        thread::spawn(move || lines.iter().try_for_each(|lines| pipe.write_all(lines.as_bytes())));
        Self(sender)
    }

    /// If the agent is gone, its exit says so.
    pub(super) fn send(&self, lines: String) {
        if !lines.is_empty() {
            let _ = self.0.send(lines);
        }
    }
}
