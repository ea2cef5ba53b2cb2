//! A launch that has started: waiting for it, looking at it and stopping it, from any process.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::folder::{Claim, Folder, Progress, Status};
use super::tmux::Pane;
use super::{About, Ending, Health, Log, Outcome, SessionState, SpawnError, health};
use crate::harness::SessionId;
use crate::process::{CommandSpec, GRACE, Request, StopFlag, end_abandoned};

/// Callers store each report, so a chatty agent must not bring many.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(500);
/// How long a supervisor gets to end its agent before it is killed itself.
const STOP_LIMIT: Duration = Duration::from_secs(20);

#[derive(Debug, Clone)]
pub(crate) struct Launch {
    folder: Folder,
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    schemars::JsonSchema,
    strum::Display,
    strum::EnumString,
    utoipa::ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum RuntimeState {
    /// Recorded, but not yet handed to a backend
    Queued,
    Starting,
    Running,
    /// Finished, or was stopped
    Stopped,
    Failed,
}

impl Launch {
    pub(super) fn new(folder: Folder) -> Self {
        Self { folder }
    }

    /// Waits for the end. Raising `stop` stops the agent.
    pub(crate) fn wait(&self, stop: &StopFlag, mut on_progress: impl FnMut(Progress)) -> Outcome {
        let (on_vacancy, woken) = mpsc::channel();
        let (on_stop, folder) = (on_vacancy.clone(), self.folder.clone());
        let _watch = stop.watch(move || _ = on_stop.send(()));
        thread::spawn(move || {
            folder.await_supervisor_exit();
            let _ = on_vacancy.send(());
        });
        let mut shown = Progress::default();
        while woken.recv_timeout(PROGRESS_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            if let Some(Status { progress, .. }) = self.folder.read().filter(|status: &Status| status.progress != shown)
            {
                shown = progress.clone();
                on_progress(progress);
            }
        }
        if stop.is_raised() { self.stop(false) } else { self.settle(GRACE) }
    }

    /// `None` while it runs.
    pub(crate) fn outcome(&self) -> Option<Outcome> {
        (!self.folder.has_supervisor()).then(|| self.settle(GRACE))
    }

    /// Has the supervisor end the agent shortly, without waiting: for a caller that runs under that very agent.
    pub(crate) fn request_stop(&self) {
        let _ = fs::write(self.folder.stop_request(), "");
    }

    /// Ends the agent and all that it started: at once with `force`, else after a grace period. It may have ended
    /// before.
    pub(crate) fn stop(&self, force: bool) -> Outcome {
        if self.folder.has_supervisor() {
            // A supervisor that has not yet made itself known looks for this before it starts the agent.
            self.request_stop();
            self.ask_supervisor(if force { Request::StopNow } else { Request::Stop });
            self.ask_supervisor(Request::Continue);
            let start = Instant::now();
            while self.folder.has_supervisor() && start.elapsed() < STOP_LIMIT {
                thread::sleep(Duration::from_millis(5));
            }
            if self.folder.has_supervisor() {
                self.ask_supervisor(Request::Kill);
            }
        }
        self.settle(if force { Duration::ZERO } else { GRACE })
    }

    fn ask_supervisor(&self, request: Request) {
        self.folder.read::<Claim>().inspect(|claim| _ = claim.supervisor.ask(request));
    }

    /// The outcome, once the supervisor has left. If it died without one, this ends what remains of its agent.
    fn settle(&self, grace: Duration) -> Outcome {
        if let Some(outcome) = self.folder.read() {
            return outcome;
        }
        let Status { agent, session, progress } = self.folder.read().unwrap_or_default();
        if let Some(claim) = self.folder.read::<Claim>() {
            end_abandoned(&claim.supervisor, agent.as_ref(), grace);
        }
        let _ = fs::remove_dir_all(self.folder.outbox());
        let ending = if self.folder.stop_request().exists() { Ending::Stopped } else { Ending::Lost };
        let outcome = Outcome { session, usage: progress.usage, ..Outcome::bare(ending) };
        let _ = self.folder.write(&outcome);
        outcome
    }

    pub(crate) fn state(&self) -> RuntimeState {
        match self.outcome() {
            Some(outcome) if outcome.failure_reason().is_some() => RuntimeState::Failed,
            Some(_) => RuntimeState::Stopped,
            None if self.folder.has::<Status>() => RuntimeState::Running,
            None => RuntimeState::Starting,
        }
    }

    pub(crate) fn session_state(&self) -> SessionState {
        match self.outcome().map(|outcome| outcome.ending) {
            None => SessionState::Active,
            Some(Ending::Lost) => SessionState::Orphaned,
            Some(_) => SessionState::Ended,
        }
    }

    pub(crate) fn health(&self) -> Health {
        health::check(&self.folder, self.outcome())
    }

    pub(crate) fn about(&self) -> Option<About> {
        self.folder.read()
    }

    pub(crate) fn ended_at(&self) -> Option<Timestamp> {
        self.folder.path_of::<Outcome>().metadata().and_then(|file| file.modified()).ok()?.try_into().ok()
    }

    /// What it is doing and has used; once it has ended, only the latter.
    pub(crate) fn progress(&self) -> Progress {
        match self.folder.read::<Outcome>() {
            Some(outcome) => Progress { action: None, usage: outcome.usage },
            None => self.folder.read::<Status>().unwrap_or_default().progress,
        }
    }

    /// The harness's session, as far as it is known by now.
    pub(crate) fn session(&self) -> Option<SessionId> {
        self.folder
            .read::<Outcome>()
            .and_then(|outcome| outcome.session)
            .or_else(|| self.folder.read::<Status>()?.session)
    }

    /// The pid that the agent, or the desktop app, started with.
    pub(crate) fn pid(&self) -> Option<u32> {
        Some(self.folder.read::<Status>()?.agent?.pid)
    }

    /// Where it was put, on the tmux backend.
    pub(crate) fn pane(&self) -> Option<Pane> {
        self.folder.read::<Claim>()?.pane
    }

    /// Makes its window the current one of its tmux session. Other backends have nothing to focus.
    pub(crate) fn focus(&self) -> Result<(), SpawnError> {
        self.live_pane().map_or(Ok(()), |pane| pane.focus())
    }

    /// The command that brings its window to the caller's terminal, while it has one.
    pub(crate) fn attach_command(&self) -> Option<CommandSpec> {
        Some(self.live_pane()?.attach_command())
    }

    /// A new tmux server gives out the old pane ids again, so one is trusted only while its supervisor lives.
    fn live_pane(&self) -> Option<Pane> {
        self.pane().filter(|_| self.folder.has_supervisor())
    }

    pub(crate) fn prompt_path(&self) -> PathBuf {
        self.folder.prompt()
    }

    /// Readable, but untrusted: [`Self::transcript`] is safe to print.
    pub(crate) fn log_path(&self) -> PathBuf {
        self.folder.log()
    }

    /// Adds to the log of a launch that has ended. The record holds the same words, so a failure loses nothing.
    pub(crate) fn annotate(&self, remark: &str) {
        let _ = File::options()
            .append(true)
            .create(true)
            .open(self.folder.log())
            .and_then(|mut log| writeln!(log, "\n{remark}"));
    }

    pub(crate) fn transcript(&self, offset: u64) -> (String, u64) {
        Log(self.log_path()).transcript(offset)
    }
}
