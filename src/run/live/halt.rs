//! Stopping a whole run, and remembering why.

use std::sync::{Mutex, OnceLock, PoisonError};

use crate::event::RunState;
use crate::process::StopFlag;

#[derive(Default)]
pub(crate) struct Halt {
    /// Every agent and check watches it.
    pub stop: StopFlag,
    reason: OnceLock<(RunState, Option<String>)>,
    pauses: Mutex<Vec<String>>,
}

impl Halt {
    /// Stops every agent and check, and ends the run in `state`. The first reason stands.
    pub(crate) fn raise(&self, state: RunState, remark: Option<String>) {
        self.reason.get_or_init(|| (state, remark));
        self.stop.raise();
    }

    /// Lets all other work go on, and then leaves the run paused with this remark.
    pub(crate) fn pause_at_the_end(&self, remark: String) {
        self.pauses.lock().unwrap_or_else(PoisonError::into_inner).push(remark);
    }

    pub(crate) fn pauses(&self) -> Vec<String> {
        self.pauses.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn state(&self) -> Option<RunState> {
        self.reason.get().map(|(state, _)| *state)
    }

    pub(crate) fn remark(&self) -> Option<String> {
        self.reason.get()?.1.clone()
    }
}
