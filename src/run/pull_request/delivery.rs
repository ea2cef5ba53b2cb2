//! The end of a run with `--pr`: push, open or update the pull request, wait for CI and repair it.
//!
//! Each step first asks git or GitHub whether it is needed, so a runner may be killed anywhere.

use super::branch::take_in_remote;
use super::description::describe;
use super::earlier::{phases_on, unfinished_on};
use super::remote::Remote;
use super::repair::{Repair, Repaired};
use super::rules::{NextRepair, RepairState, next_repair, state_after};
use super::wait::{Wait, Waited};
use crate::error::Error;
use crate::event::{Branch, Checks, Commit, PhaseRecord, PullRequest, RunEvent, RunState, State};
use crate::github::{Check, CheckSummary, Pull, PullState, Retry};
use crate::process::StopFlag;
use crate::run::live::RunContext;
use crate::scope::is_ci_file;
use crate::text;

/// How often others may push during the wait, as a bot that formats does.
const MOST_OVERTAKINGS: usize = 3;

/// How a run ends, and why.
pub(crate) type Ending = (RunState, Vec<String>);

pub(crate) struct Delivery<'a> {
    run: &'a RunContext,
    remote: Remote,
    branch: Branch,
    /// How the run would end without its pull request.
    state: RunState,
    remarks: Vec<String>,
}

impl<'a> Delivery<'a> {
    /// No failure here is an error of the run: its work is on the branch, and the same command tries again.
    pub(crate) fn deliver(run: &'a RunContext, (state, mut remarks): Ending) -> Ending {
        let branch = run.target();
        let safe = format!("the work so far is on the branch `{branch}`");
        if run.halt.stop.is_raised() && matches!(state, RunState::Cancelled | RunState::Interrupted) {
            remarks.push(safe);
            return (state, remarks);
        }
        // A run that has halted by itself, as for a login, still has work to show.
        let stop = if run.halt.stop.is_raised() { StopFlag::default() } else { run.halt.stop.clone() };
        let delivered = Remote::open(&run.machine.repo, &run.project.settings.remote, &Retry::until(&stop))
            .and_then(|remote| Self { run, remote, branch, state, remarks: remarks.clone() }.publish());
        delivered.unwrap_or_else(|error| {
            let halted = run.halt.state().filter(|_| stop.is_raised());
            remarks.extend(halted.is_none().then(|| error.to_string()).into_iter().chain([safe]));
            (halted.unwrap_or(RunState::Failed), remarks)
        })
    }

    fn publish(mut self) -> Result<Ending, Error> {
        if let Some(index) = self.run.recorder.stored()?.run.repairs.len().checked_sub(1) {
            Repair { run: self.run, index }.conclude_if_landed(&self.head()?)?;
        }
        let Some(mut pull) = self.open()? else {
            self.remarks.push("there is no new work, so no pull request was opened".into());
            return Ok((self.state, self.remarks));
        };
        let mut shown = self.show(&pull, Checks::Pending, &[])?;
        let (is_done, has_looks) = (self.state == RunState::Done, self.has_open_looks()?);
        let unfinished = unfinished_on(&self.run.recorder.store, &self.branch, &self.run.recorder.run.id)?;
        let is_held = has_looks || !unfinished.is_empty();
        if is_done {
            match self.see_through(&mut pull, is_held)? {
                Some(last) => shown = last,
                None => return Ok((self.state, self.remarks)),
            }
            self.state = self.run.halt.state().unwrap_or(self.state);
            self.remarks.extend(self.run.halt.remark());
            if self.state == RunState::Done {
                self.state = state_after(shown.checks);
            }
        } else if !pull.is_draft {
            self.set_draft(&mut pull, true)?;
            shown = self.show(&pull, Checks::Pending, &[])?;
        }
        self.remarks.push(shown.describe());
        self.remarks.extend(has_looks.then(|| self.way_to_looks()).into_iter().chain(unfinished));
        // After a halt, `gh` would be stopped at once.
        if self.run.halt.state().is_none() {
            let is_ready = is_done && !is_held && shown.checks != Checks::Failed;
            self.remote.gh.describe_pull(&pull, &describe(self.run, self.state, &self.remarks, is_ready)?)?;
        }
        Ok((self.state, self.remarks))
    }

    /// Whether a phase on the branch waits for a person's approval. A task list has no file that could take it.
    fn has_open_looks(&self) -> Result<bool, Error> {
        let store = &self.run.recorder.store;
        let waits = |phase: PhaseRecord| phase.report.is_some() && !phase.unconfirmed.is_empty();
        for phase in phases_on(store, &self.branch)? {
            if store.latest_part(&phase.dir)?.is_some_and(waits) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What is left for a person to look at is on the branch, and so is the file that lists it.
    fn way_to_looks(&self) -> String {
        let (project, command) = (&self.run.project, self.run.recorder.run.command());
        let switch = (project.root != project.users_root()).then(|| format!("`git switch {}`, ", self.branch));
        format!(
            "it is not ready until its looks are approved: run {}`planwave uat` and then `{command}`",
            switch.unwrap_or_default()
        )
    }

    /// Pushes, and gives the branch's open pull request. `None` if there is nothing to put in one.
    fn open(&self) -> Result<Option<Pull>, Error> {
        let (repo, gh) = (&self.run.machine.repo, &self.remote.gh);
        // Open looks make a draft only after the checks, since many projects run fewer on a draft.
        let description = describe(self.run, self.state, &self.remarks, self.state == RunState::Done)?;
        if let Some(pull) = gh.open_pull(&self.branch)? {
            self.push()?;
            gh.describe_pull(&pull, &description)?;
            return Ok(Some(pull));
        }
        let base = self.remote.base_for(&self.branch.pull_request_from().unwrap_or(self.branch.clone()))?;
        let has_landed = self.run.recorder.stored()?.plans.iter().any(|plan| plan.state == State::Done);
        let head = self.head()?;
        if !has_landed || self.remote.fetch(&base)?.map_or(Ok(false), |base| repo.contains(&base, &head))? {
            return Ok(None);
        }
        self.push()?;
        Ok(Some(gh.create_pull(&self.branch, &base, &description)?))
    }

    /// Waits and repairs until the checks have their last result. `None` if somebody merges the pull request meanwhile.
    /// `is_held` says that it is not ready, whatever they give.
    fn see_through(&mut self, pull: &mut Pull, is_held: bool) -> Result<Option<PullRequest>, Error> {
        let forgiven = if self.run.request.retry { self.run.recorder.stored()?.run.repairs.len() } else { 0 };
        let mut overtakings = 0;
        loop {
            let (checks, failed) = match self.wait(pull)? {
                Waited::NoLongerOpen(state) => {
                    let is_merged = state == PullState::Merged;
                    self.state = if is_merged { RunState::Done } else { RunState::Failed };
                    let what = if is_merged { "merged" } else { "closed" };
                    self.remarks.push(format!("pull request {} was {what} before its checks had ended", pull.url));
                    return Ok(None);
                }
                Waited::Overtaken if overtakings < MOST_OVERTAKINGS => {
                    overtakings += 1;
                    self.push()?;
                    continue;
                }
                Waited::Overtaken => (Checks::Pending, Vec::new()),
                Waited::Checks(CheckSummary::Pending) if self.run.halt.stop.is_raised() => {
                    (Checks::Pending, Vec::new())
                }
                Waited::Checks(CheckSummary::Pending) => (Checks::TimedOut, Vec::new()),
                Waited::Checks(CheckSummary::Unfinished(unfinished)) => (Checks::Failed, unfinished),
                Waited::Checks(CheckSummary::Passed) => (Checks::Passed, Vec::new()),
                // Many projects run no CI on a draft.
                Waited::Checks(CheckSummary::NoneRan)
                    if pull.is_draft && self.has_ci()? && self.set_draft(pull, false)? =>
                {
                    continue;
                }
                Waited::Checks(CheckSummary::NoneRan) => (Checks::None, Vec::new()),
                Waited::Checks(CheckSummary::Failed(failed)) => {
                    self.set_draft(pull, true)?;
                    self.show(pull, Checks::Failed, &failed)?;
                    if self.repair(&failed, forgiven)? {
                        self.push()?;
                        self.show(pull, Checks::Pending, &[])?;
                        continue;
                    }
                    (Checks::Failed, failed)
                }
            };
            let has_ended = !matches!(checks, Checks::Pending | Checks::TimedOut);
            if has_ended || is_held && !self.run.halt.stop.is_raised() {
                self.set_draft(pull, is_held || checks == Checks::Failed)?;
            }
            return self.show(pull, checks, &failed).map(Some);
        }
    }

    /// Says whether there is a new commit to push.
    fn repair(&mut self, failed: &[Check], forgiven: usize) -> Result<bool, Error> {
        let (head, repairs) = (self.head()?, self.run.recorder.stored()?.run.repairs);
        let states: Vec<_> = repairs.iter().map(|record| RepairState::of(record, &head)).collect();
        let index = match next_repair(&states, forgiven) {
            NextRepair::Resume => repairs.len() - 1,
            NextRepair::Begin => repairs.len(),
            NextRepair::GiveUp => {
                self.remarks.push("CI is still red, and no repair is left; `--retry` allows two more".into());
                return Ok(false);
            }
        };
        let log = self.remote.gh.failure_log(failed, &head);
        match (Repair { run: self.run, index }).make(&head, &log)? {
            Repaired::Landed => return Ok(true),
            Repaired::No(why) => self.remarks.push(format!("CI could not be repaired: {why}")),
            Repaired::OverBudget => {
                self.state = RunState::Paused;
                self.remarks.push("the budget leaves nothing for repairing CI; raise `--budget` to go on".into());
            }
            Repaired::Stopped => {}
        }
        Ok(false)
    }

    fn wait(&self, pull: &Pull) -> Result<Waited, Error> {
        let (run, head) = (self.run, &self.head()?);
        let (gh, repo, stop) = (&self.remote.gh, &run.machine.repo, &run.halt.stop);
        let (expects_checks, limit) = (self.has_ci()?, run.project.settings.ci_timeout);
        Wait { gh, repo, pull: pull.number, head, expects_checks, limit, stop }.run()
    }

    fn push(&self) -> Result<(), Error> {
        let repo = &self.run.machine.repo;
        take_in_remote(repo, &repo.checkout(self.branch.clone()), &self.remote)?;
        Ok(self.remote.push(&self.branch)?)
    }

    /// Says whether it is now so. Not every repository has drafts, which is no reason to stop.
    fn set_draft(&self, pull: &mut Pull, is_draft: bool) -> Result<bool, Error> {
        if pull.is_draft != is_draft {
            match self.remote.gh.set_draft(pull, is_draft) {
                Ok(()) => pull.is_draft = is_draft,
                Err(error) => self.run.recorder.warn(error.to_string())?,
            }
        }
        Ok(pull.is_draft == is_draft)
    }

    /// Puts the pull request on the record.
    fn show(&self, pull: &Pull, checks: Checks, failed: &[Check]) -> Result<PullRequest, Error> {
        let pull_request = PullRequest {
            number: pull.number,
            url: pull.url.clone(),
            branch: self.branch.clone(),
            head: self.head()?,
            draft: pull.is_draft,
            checks,
            failed_checks: failed.iter().map(|check| text::one_line(&check.name, 100)).collect(),
        };
        if self.run.recorder.stored()?.run.pull_request.as_ref() != Some(&pull_request) {
            self.run.recorder.record_run(RunEvent::PullRequest { pull_request: pull_request.clone() })?;
        }
        Ok(pull_request)
    }

    fn head(&self) -> Result<Commit, Error> {
        let repo = &self.run.machine.repo;
        Ok(repo.tip(&self.branch)?.map_or_else(|| repo.head(), |tip| Ok(tip.commit))?)
    }

    fn has_ci(&self) -> Result<bool, Error> {
        let files =
            self.run.machine.repo.git().run(&["ls-tree", "-r", "--full-tree", "--name-only", self.branch.as_str()])?;
        Ok(files.lines().any(|file| is_ci_file(file.as_ref())))
    }
}
