//! Watching a running agent until there is a reason to end it.

use std::time::{Duration, Instant};

use super::file_changes::recent_change;
use super::output::Output;
use crate::process::{self, Event, GRACE, ProcessTree, Stopwatch, terminal_is_gone};
use crate::spawn::folder::{Folder, Status};
use crate::spawn::spec::LaunchSpec;
use crate::spawn::tmux::Pane;
use crate::spawn::{Ending, Progress};

/// How often limits, hooks and progress are looked at. The agent's exit is noticed at once.
const TICK: Duration = Stopwatch::INTERVAL;
const SCREEN_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct Watch<'a> {
    folder: &'a Folder,
    spec: &'a LaunchSpec,
    pane: Option<&'a Pane>,
    status: Status,
    ticked: Instant,
    looked: Instant,
    /// When the agent is last known to have changed a file, by the output's clock.
    wrote: Duration,
}

impl<'a> Watch<'a> {
    pub(super) fn new(folder: &'a Folder, spec: &'a LaunchSpec, pane: Option<&'a Pane>, tree: &ProcessTree) -> Self {
        let status = Status { agent: tree.root(), session: spec.session.clone(), progress: Progress::default() };
        let _ = folder.write(&status);
        let now = Instant::now();
        Self { folder, spec, pane, status, ticked: now, looked: now, wrote: Duration::ZERO }
    }

    /// Returns why the launch is over, and how long its processes get to leave.
    pub(super) fn until_over(mut self, tree: &mut ProcessTree, output: &mut Output) -> (Ending, Duration) {
        loop {
            let event = tree.next(TICK.saturating_sub(self.ticked.elapsed()), &mut |stream, bytes| {
                output.on_stream(stream, bytes);
            });
            let ending = match event {
                Some(Event::Signal { is_urgent: true, .. }) => return (self.interruption(), Duration::ZERO),
                Some(Event::Signal { .. }) => Some(self.interruption()),
                // A closing window ends the agent too, and the two may be noticed in either order.
                Some(Event::Ended(_)) if self.pane.is_some() && terminal_is_gone() => Some(self.interruption()),
                Some(Event::Ended(process::Ending::Exited(status))) => Some(Ending::Exited(status)),
                Some(Event::Ended(process::Ending::Signalled(signal))) => Some(Ending::Exited(128 + signal)),
                _ if self.ticked.elapsed() >= TICK => self.tick(output),
                _ => None,
            };
            if let Some(ending) = ending {
                return (ending, GRACE);
            }
        }
    }

    /// A signal that nobody asked for is a closed window or a shutdown, after which the work can be resumed.
    fn interruption(&self) -> Ending {
        if self.folder.stop_request().exists() { Ending::Stopped } else { Ending::Lost }
    }

    fn tick(&mut self, output: &mut Output) -> Option<Ending> {
        output.read_events();
        if self.looked.elapsed() >= SCREEN_INTERVAL {
            self.looked = Instant::now();
            if output.silence() >= TICK {
                output.show_pending_prose();
            }
            self.pane.inspect(|pane| output.look_at(pane));
        }
        if output.silence() <= self.ticked.elapsed() {
            output.record_activity();
        }
        self.ticked = Instant::now();
        self.publish(output);
        if self.folder.stop_request().exists() { Some(Ending::Stopped) } else { self.reason_to_end(output) }
    }

    fn publish(&mut self, output: &Output) {
        let seen = output.reader.seen();
        let progress = Progress { action: output.action(), usage: self.spec.priced(seen.usage) };
        if progress != self.status.progress || seen.session != self.status.session {
            (self.status.progress, self.status.session) = (progress, seen.session.clone());
            let _ = self.folder.write(&self.status);
        }
    }

    fn reason_to_end(&mut self, output: &Output) -> Option<Ending> {
        let (limits, seen) = (self.spec.limits, output.reader.seen());
        let has_finished = seen.patience.is_some() && !limits.stays_open;
        let overspent =
            limits.budget_usd.zip(self.status.progress.usage.cost_usd).is_some_and(|(budget, cost)| cost >= budget);
        let limit = if limits.total.is_some_and(|total| output.clock.elapsed() >= total) {
            Some(Ending::TimeLimit)
        } else if limits.idle.is_some_and(|idle| output.silence() >= idle && !self.wrote_within(idle, &output.clock)) {
            Some(Ending::IdleTimeout)
        } else {
            (overspent && !has_finished).then_some(Ending::BudgetSpent)
        };
        let is_done = has_finished && (limit.is_some() || output.is_done());
        if is_done { Some(Ending::TurnComplete) } else { limit }
    }

    /// An agent that prints nothing during a long build or edit is still at work.
    fn wrote_within(&mut self, period: Duration, clock: &Stopwatch) -> bool {
        if clock.since(self.wrote) >= period
            && let Some(age) = recent_change(&self.spec.workdir, period)
        {
            self.wrote = clock.elapsed().saturating_sub(age);
            return true;
        }
        clock.since(self.wrote) < period
    }
}
