//! An agent's one try at merging a session's work with what landed while it ran.
//!
//! It works in a worktree of its own, so that whatever becomes of it, the session's still holds just the session's work.

use std::path::PathBuf;

use serde_json::json;

use super::Session;
use super::draft::branch_of;
use crate::agent::{AgentCall, AgentHost, CallEnd, Caller, Grant, Permit, Suspension};
use crate::area::{Machine, Resolution, WorkArea};
use crate::error::Error;
use crate::event::{AgentEvent, AgentRun, Commit, MergeConflict, Purpose};
use crate::harness::Harness;
use crate::land::{Landing, Offer, Queue};
use crate::process::StopFlag;
use crate::project::Project;
use crate::prompt::Templates;
use crate::scope::Scope;
use crate::text;
use crate::workspace::{Committed, Merge};

pub(super) struct Resolver<'a> {
    pub project: &'a Project,
    pub machine: &'a Machine,
    pub queue: Queue<'a>,
    pub session: &'a Session,
    pub scope: Scope<'a>,
    /// For the merge commit.
    pub message: &'a str,
}

/// A session has no run to record the call in. The launch is listed among the sessions, with its own cost.
struct Unrecorded {
    budget_usd: Option<f64>,
}

impl AgentHost for Unrecorded {
    fn calls(&self) -> Result<Vec<AgentRun>, Error> {
        Ok(Vec::new())
    }

    fn record(&mut self, event: AgentEvent) -> Result<(), Error> {
        if let (AgentEvent::Ended { usage, .. }, Some(left)) = (event, &mut self.budget_usd) {
            *left -= usage.cost_usd.unwrap_or(0.0);
        }
        Ok(())
    }

    fn permit(&self, _harness: &str) -> Permit {
        match self.budget_usd {
            Some(left) if left <= 0.0 => Permit::Withheld,
            budget_usd => Permit::Granted { budget_usd },
        }
    }
}

impl Resolver<'_> {
    /// As for a plan, a `command` harness is never assumed to be able to.
    pub(super) fn harness(&self) -> Result<Option<Harness>, Error> {
        let (settings, named) = (&self.project.settings, &self.project.settings.conflict_harness);
        let harness = Harness::named(named.as_ref().unwrap_or(&self.session.harness), settings)?;
        Ok(Some(harness).filter(|harness| named.is_some() || !harness.is_command()))
    }

    /// Merges the session's `head` and offers the result, or says why there is none.
    pub(super) fn land(&self, harness: &Harness, head: &Commit) -> Result<Result<Landing, String>, Error> {
        let (repo, launches) = (&self.machine.repo, &self.machine.launches);
        let (branch, stop) = (branch_of(self.session, "merge"), StopFlag::default());
        let tree = repo.pool().lease(&branch, head)?;
        // An earlier try may have been killed, and its agent left behind.
        let all = launches.handles().into_iter().filter_map(|handle| launches.open(&handle));
        for launch in all.filter(|launch| launch.about().is_some_and(|about| about.workdir == tree.dir())) {
            launch.stop(true);
        }
        let mut area = self.machine.area(tree, &stop);
        let landed = self.merge_and_land(harness, head, &mut area);
        Resolution { area: &mut area }.abandon(head)?;
        area.tree.visit(head)?;
        repo.pool().release(&area.tree)?;
        repo.git().without_hooks().attempt(&["branch", "-q", "-D", branch.as_str()])?;
        landed
    }

    fn merge_and_land(
        &self,
        harness: &Harness,
        head: &Commit,
        area: &mut WorkArea,
    ) -> Result<Result<Landing, String>, Error> {
        area.tree.reset_to(head)?;
        area.provide()?;
        let base = self.queue.start_point()?;
        let merged = match area.tree.merge(&base, self.message)? {
            Merge::Clean(merged) => merged,
            Merge::Conflict(files) => match self.resolve(harness, &base, files, area)? {
                Ok(merged) => merged,
                Err(why) => return Ok(Err(text::one_line(&why, 400))),
            },
        };
        let offer = Offer { tree: &area.tree, base: &base, head: &merged, message: self.message };
        self.queue.land(&offer, |_, commit| Ok::<_, Error>(commit)).map(Ok)
    }

    fn resolve(
        &self,
        harness: &Harness,
        theirs: &Commit,
        files: Vec<PathBuf>,
        area: &mut WorkArea,
    ) -> Result<Result<Commit, String>, Error> {
        let (session, settings) = (self.session, &self.project.settings);
        let values = json!({"plan": null, "task": session.task.as_ref().unwrap_or(&session.title), "files": files});
        let prompt = Templates::load(self.project)?.render("conflict", &values)?;
        let label = format!("{}-merge", session.team_member_slug);
        let mut call =
            AgentCall::new(Purpose::Resolve, &label, MergeConflict::RESOLVER, harness.clone(), prompt, settings);
        call.request.model = session.model.clone().filter(|_| harness.name() == session.harness);
        let conflict = Resolution { area }.begin(theirs, files)?;
        if let Some(why) = self.call(&call, area)? {
            return Ok(Err(why));
        }
        let approved = match (Resolution { area }).judge(&conflict, &self.scope)? {
            Ok(approved) => approved,
            Err(why) => return Ok(Err(why)),
        };
        Ok(match area.commit(&approved, self.message, settings.check_timeout)? {
            Committed::Made(merged) => (Resolution { area }).lost_work(&conflict, &merged)?.map_or(Ok(merged), Err),
            Committed::Rejected(said) => Err(format!("a commit hook rejected the result: {said}")),
            Committed::Stopped => Err("the commit was interrupted".into()),
        })
    }

    /// Returns what went wrong, if the agent did not come to its end. Nobody is there to wait for a limit to lift.
    fn call(&self, call: &AgentCall, area: &WorkArea) -> Result<Option<String>, Error> {
        let budget_usd = self.project.settings.budget.map(|budget| budget - self.session.usage.cost_usd.unwrap_or(0.0));
        let (mut caller, mut host) = (Caller::default(), Unrecorded { budget_usd });
        loop {
            let end = match Grant::ask(&host, &call.request.harness) {
                Ok(grant) => caller.start(call.clone(), grant, area, &mut host)?,
                Err(withheld) => CallEnd::Suspended(withheld),
            };
            return Ok(match end {
                CallEnd::Reported(report) => report.trouble.map(|trouble| trouble.what),
                CallEnd::Again => continue,
                CallEnd::GaveUp(why) => Some(why),
                CallEnd::Suspended(Suspension::Withheld { .. }) => Some("the budget is spent".into()),
                CallEnd::Suspended(_) => Some(format!("`{}` cannot be used now", call.request.harness.name())),
            });
        }
    }
}
