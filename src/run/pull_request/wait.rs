//! Waiting for the checks of one commit.

use std::time::{Duration, Instant};

use crate::error::Error;
use crate::event::Commit;
use crate::github::{CheckSummary, Gh, PullState};
use crate::process::StopFlag;
use crate::workspace::Repo;

const SHORTEST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);
/// Just after a push, a repository with CI shows no checks either.
const FIRST_CHECK_LIMIT: Duration = Duration::from_mins(2);
/// The same where no file asks for CI, though an app may still report.
const FIRST_CHECK_LIMIT_WITHOUT_CI: Duration = Duration::from_secs(8);
/// How long `gh` may keep failing.
const OUTAGE_LIMIT: Duration = Duration::from_mins(10);

pub(super) struct Wait<'a> {
    pub gh: &'a Gh,
    pub repo: &'a Repo,
    pub pull: u64,
    pub head: &'a Commit,
    pub expects_checks: bool,
    pub limit: Duration,
    pub stop: &'a StopFlag,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Waited {
    /// `Pending` if time ran out or the run was stopped.
    Checks(CheckSummary),
    /// Somebody else has pushed to the branch.
    Overtaken,
    NoLongerOpen(PullState),
}

impl Wait<'_> {
    pub(super) fn run(&self) -> Result<Waited, Error> {
        let first_check = if self.expects_checks { FIRST_CHECK_LIMIT } else { FIRST_CHECK_LIMIT_WITHOUT_CI };
        let (began, mut answered, mut last) = (Instant::now(), Instant::now(), None);
        loop {
            let is_late = began.elapsed() >= self.limit;
            let mut pause = (began.elapsed() / 4).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
            match self.look() {
                Err(error) if is_late || answered.elapsed() > OUTAGE_LIMIT => return Err(error),
                Err(_) => {}
                Ok(seen) => {
                    let is_open = match seen {
                        Waited::Checks(CheckSummary::Pending) => true,
                        Waited::Checks(CheckSummary::NoneRan) => began.elapsed() < first_check,
                        _ => false,
                    };
                    // Seen twice, because a quick check can end before a slow one is listed.
                    if if is_open { is_late } else { last.as_ref() == Some(&seen) } {
                        return Ok(seen);
                    }
                    pause = if is_open { pause } else { pause.min(LONGEST_PAUSE / 2) };
                    (answered, last) = (Instant::now(), Some(seen));
                }
            }
            if self.stop.sleep(pause) {
                return Ok(Waited::Checks(CheckSummary::Pending));
            }
        }
    }

    fn look(&self) -> Result<Waited, Error> {
        let pull = self.gh.pull(self.pull)?;
        Ok(match &pull.head {
            _ if pull.state != PullState::Open => Waited::NoLongerOpen(pull.state),
            // The checks are still those of the commit before our push.
            Some(theirs) if theirs != self.head && self.repo.contains(self.head, theirs)? => {
                Waited::Checks(CheckSummary::Pending)
            }
            Some(theirs) if theirs != self.head => Waited::Overtaken,
            _ => Waited::Checks(self.gh.checks(self.pull, self.head)?),
        })
    }
}
