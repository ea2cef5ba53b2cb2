//! Seeing calls through: launching, rejoining after a kill, and going again when the agent had no fair chance.

use std::time::Duration;

use serde::de::DeserializeOwned;

use super::ending::{self, LaunchEnd};
use super::{AgentCall, AgentHost, Grant, Suspension};
use crate::area::WorkArea;
use crate::error::Error;
use crate::event::{AgentEvent, AgentReport, AgentRun, Commit, Trouble, Verdict};
use crate::process::StopFlag;
use crate::spawn::{Launch, Launches};

/// Launches in a row that may end with nothing to judge.
const MAX_SETBACKS: u32 = 3;

/// Launches in a row that the provider may break off. Unlike those that it never answers, they cost money.
const MAX_BROKEN_OFF: usize = 8;

/// A harness that would not start may only have met another that was starting.
const PAUSE_AFTER_REJECTION: Duration = Duration::from_millis(500);

/// How often a question is put to an agent that crashes or answers nonsense.
const MAX_TRIES: usize = 2;

/// Makes the calls of one plan or phase.
#[derive(Debug, Default)]
pub(crate) struct Caller {
    /// Launches in a row that ended with nothing to judge.
    setbacks: u32,
}

#[derive(Debug)]
pub(crate) enum CallEnd {
    /// The call is open on the record, for the caller to judge.
    Reported(AgentReport),
    /// The call is closed, uses no attempt, and can be made again.
    Again,
    GaveUp(String),
    Suspended(Suspension),
}

#[derive(Debug)]
pub(crate) enum NoAnswer {
    /// The agent crashed or answered nonsense, each time. This says how, the last time.
    Silent(String),
    Suspended(Suspension),
}

impl Caller {
    /// Launches the call and waits for its end.
    pub(crate) fn start(
        &mut self,
        call: AgentCall,
        grant: Grant,
        area: &WorkArea,
        host: &mut dyn AgentHost,
    ) -> Result<CallEnd, Error> {
        let (request, run) = call.launch_in(area, grant.budget_usd);
        host.record(AgentEvent::Starting { run: Box::new(run.clone()) })?;
        let launch = area.machine.launches.start(&request)?;
        self.attend(&run, &launch, false, area, host)
    }

    /// Picks up an open call: one that an earlier runner started, was about to, or had not judged yet.
    pub(crate) fn rejoin(
        &mut self,
        run: &AgentRun,
        area: &WorkArea,
        host: &mut dyn AgentHost,
    ) -> Result<CallEnd, Error> {
        if let Some(report) = &run.report {
            return Ok(CallEnd::Reported(report.clone()));
        }
        match reopen(&area.machine.launches, run) {
            Some(launch) => self.attend(run, &launch, launch.outcome().is_some(), area, host),
            None => host.abandon("the agent is gone".into()).map(|()| CallEnd::Again),
        }
    }

    /// Gets the answer to a question about `commit`. One that is on the record is not paid for again.
    /// `is_whole` may refuse an answer that has the right shape.
    pub(crate) fn ask<T: DeserializeOwned>(
        &mut self,
        call: &AgentCall,
        commit: &Commit,
        area: &WorkArea,
        host: &mut dyn AgentHost,
        is_whole: impl Fn(&T) -> bool,
    ) -> Result<Result<T, NoAnswer>, Error> {
        let call = AgentCall { subject: Some(call.subject_at(commit)), ..call.clone() };
        let read = |report: &AgentReport| {
            let answer = report.answer.clone().filter(|_| report.trouble.is_none())?;
            serde_json::from_value::<T>(answer).ok().filter(&is_whole)
        };
        let mut calls = host.calls()?;
        let mut open = calls.pop_if(|run| run.verdict.is_none());
        if let Some(other) = open.take_if(|run| run.subject != call.subject) {
            dismiss(&other, &area.machine.launches, host)?;
        }
        let mut earlier = calls.iter().filter(|run| run.subject == call.subject);
        // From the record, since a wait for the budget or a limit may come between two tries. Asking anew gets as many.
        let mut tries = earlier.clone().filter(|run| run.verdict == Some(Verdict::Rejected)).count() % MAX_TRIES;
        if let Some(answer) = earlier.find_map(|run| read(run.report.as_ref()?)) {
            return Ok(Ok(answer));
        }
        loop {
            let mut end = match open.take() {
                Some(run) => self.rejoin(&run, area, host)?,
                None if area.stop.is_raised() => CallEnd::Suspended(Suspension::Stopped),
                None => match Grant::ask(host, &call.request.harness) {
                    Ok(grant) => self.start(call.clone(), grant, area, host)?,
                    Err(withheld) => CallEnd::Suspended(withheld),
                },
            };
            if let CallEnd::Reported(AgentReport { trouble: Some(trouble), .. }) = &end
                && trouble.transient
            {
                end = self.back_off(trouble, area.stop, host)?;
            }
            let report = match end {
                CallEnd::Reported(report) => report,
                CallEnd::Again => continue,
                CallEnd::GaveUp(reason) => return Ok(Err(NoAnswer::Silent(reason))),
                CallEnd::Suspended(suspension) => return Ok(Err(NoAnswer::Suspended(suspension))),
            };
            if let Some(answer) = read(&report) {
                self.note_progress();
                return host
                    .record(AgentEvent::Closed { verdict: Verdict::Accepted, reason: None })
                    .map(|()| Ok(answer));
            }
            let reason =
                report.trouble.map_or_else(|| "the agent's answer could not be read".into(), |trouble| trouble.what);
            host.record(AgentEvent::Closed { verdict: Verdict::Rejected, reason: Some(reason.clone()) })?;
            tries += 1;
            if tries == MAX_TRIES {
                return Ok(Err(NoAnswer::Silent(reason)));
            }
        }
    }

    /// Closes the open call, so that the provider is given time to recover.
    pub(crate) fn back_off(
        &mut self,
        trouble: &Trouble,
        stop: &StopFlag,
        host: &mut dyn AgentHost,
    ) -> Result<CallEnd, Error> {
        let calls = host.calls()?;
        let reports = calls.iter().rev().filter_map(|run| run.report.as_ref());
        let broken_off = reports.take_while(|report| report.was_broken_off()).count();
        host.abandon(trouble.what.clone())?;
        Ok(match calls.last() {
            _ if stop.is_raised() => CallEnd::Suspended(Suspension::Stopped),
            // The user who runs the command again gets as many more.
            Some(run) if broken_off % MAX_BROKEN_OFF != 0 => CallEnd::Suspended(Suspension::Unreachable {
                harness: run.harness.clone(),
                message: trouble.what.clone(),
            }),
            Some(_) => CallEnd::GaveUp(format!("{}, {broken_off} times in a row", trouble.what)),
            None => CallEnd::GaveUp(trouble.what.clone()),
        })
    }

    /// Work was accepted, so the setbacks before it no longer count.
    pub(crate) fn note_progress(&mut self) {
        self.setbacks = 0;
    }

    fn attend(
        &mut self,
        run: &AgentRun,
        launch: &Launch,
        ended_unwatched: bool,
        area: &WorkArea,
        host: &mut dyn AgentHost,
    ) -> Result<CallEnd, Error> {
        let outcome = launch.wait(area.stop, |progress| {
            // Losing progress is no reason to abandon an agent; a broken store shows at its end.
            let _ = host.record(AgentEvent::Active { action: progress.action, usage: progress.usage });
        });
        let end = LaunchEnd::of(&outcome, run.purpose());
        let report = if let LaunchEnd::Reported(report) = &end { Some(report.clone()) } else { None };
        host.record(AgentEvent::Ended { usage: outcome.usage, session: ending::session(&outcome), report })?;
        // An agent that was ended by force may have been in the middle of a git call.
        area.tree.clear_stale_locks();
        outcome.warnings.into_iter().try_for_each(|warning| host.warn(warning))?;

        let harness = run.harness.clone();
        let (reason, end) = match end {
            LaunchEnd::Reported(report) => return Ok(CallEnd::Reported(report)),
            LaunchEnd::Unfair { reason } => return self.set_back(reason.into(), host),
            LaunchEnd::Rejected { message } => {
                area.stop.sleep(PAUSE_AFTER_REJECTION);
                return self.set_back(format!("`{harness}` failed before its model answered ({message})"), host);
            }
            LaunchEnd::Unreachable { message } => {
                ("the provider did not answer", CallEnd::Suspended(Suspension::Unreachable { harness, message }))
            }
            LaunchEnd::Stopped if area.stop.is_raised() => {
                ("the agent was stopped", CallEnd::Suspended(Suspension::Stopped))
            }
            LaunchEnd::Stopped if ended_unwatched => ("the agent was stopped", CallEnd::Again),
            LaunchEnd::Stopped => {
                ("the agent was stopped", CallEnd::GaveUp("its agent was stopped from outside the run".into()))
            }
            LaunchEnd::Limited { resets_at } => {
                ("the agent met a usage limit", CallEnd::Suspended(Suspension::Limited { harness, resets_at }))
            }
            LaunchEnd::LoginFailed { message } => {
                ("the agent could not log in", CallEnd::Suspended(Suspension::LoginFailed { harness, message }))
            }
        };
        host.abandon(reason.into()).map(|()| end)
    }

    /// Lets the call go again without using an attempt, but not for ever.
    fn set_back(&mut self, reason: String, host: &mut dyn AgentHost) -> Result<CallEnd, Error> {
        self.setbacks += 1;
        host.abandon(reason.clone())?;
        if self.setbacks > MAX_SETBACKS {
            return Ok(CallEnd::GaveUp(format!("{reason}, {} times in a row", self.setbacks)));
        }
        Ok(CallEnd::Again)
    }
}

/// `None` if it never started, or started on another machine.
pub(crate) fn reopen(launches: &Launches, run: &AgentRun) -> Option<Launch> {
    launches.open(&run.handle.parse().ok()?)
}

/// Closes an open call whose answer is no longer wanted. What it has cost still counts.
pub(crate) fn dismiss(run: &AgentRun, launches: &Launches, host: &mut dyn AgentHost) -> Result<(), Error> {
    if let Some(launch) = reopen(launches, run).filter(|_| run.ended.is_none()) {
        host.record(AgentEvent::Ended { usage: launch.stop(false).usage, session: None, report: None })?;
    }
    host.record(AgentEvent::Closed { verdict: Verdict::Interrupted, reason: None })
}
