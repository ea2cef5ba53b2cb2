//! What planwave finds in a folder, and the one command to type next. Looking changes nothing.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::error::Error;
use crate::event::{LookState, RunRecord, RunState};
use crate::format::{self, Progress};
use crate::harness::Harness;
use crate::process::CommandSpec;
use crate::project::{Phase, Project, SummaryStatus};
use crate::run::{OpenLooks, PhaseLooks};
use crate::store::Store;
use crate::workspace::Repo;

#[derive(Debug, Serialize)]
pub(crate) struct Orientation {
    pub root: PathBuf,
    /// Null outside a git repository, or without a branch.
    pub branch: Option<String>,
    pub plans: usize,
    pub plans_done: usize,
    /// The roadmap's phases that are not ticked off.
    pub open_phases: Vec<String>,
    /// Task lists in other formats that have work left.
    pub lists: Vec<PathBuf>,
    /// The default, if it is installed.
    pub harness: Option<String>,
    pub last_run: Option<RunState>,
    pub next: Next,
}

#[derive(Debug, Serialize)]
pub(crate) struct Next {
    pub command: String,
    pub why: &'static str,
}

impl Orientation {
    pub(crate) fn of(project: &Project) -> Result<Self, Error> {
        let repo = Repo::open(project).ok();
        let last_run = match repo.as_ref().filter(|repo| repo.state_dir().exists()) {
            Some(repo) => Store::open(repo)?.runs()?.into_iter().next(),
            None => None,
        };
        let phases = project.phases();
        let is_done = |status: &Option<SummaryStatus>| status.is_some_and(SummaryStatus::is_final);
        let undone = |phase: &Phase| project.plan_statuses(phase).iter().filter(|status| !is_done(status)).count();
        let plans: usize = phases.iter().map(|phase| phase.plans.len()).sum();
        let mut found = Self {
            root: project.root.clone(),
            branch: repo.as_ref().and_then(|repo| repo.current_branch().ok()).map(|branch| branch.to_string()),
            plans,
            plans_done: plans - phases.iter().map(undone).sum::<usize>(),
            open_phases: project.roadmap().unfinished().map(|phase| phase.number.to_string()).collect(),
            lists: open_lists(project),
            harness: installed_default(project),
            last_run: last_run.as_ref().map(RunRecord::actual_state),
            next: Next::new(&["demo"], "shows a whole run in a scratch project, without a model"),
        };
        let next_phase = phases.iter().find(|phase| undone(phase) > 0).map(|phase| phase.number.to_string());
        if repo.is_some() || plans > 0 {
            found.next = found.in_a_project(project, last_run.as_ref(), next_phase.as_deref());
        }
        Ok(found)
    }

    fn in_a_project(&self, project: &Project, last_run: Option<&RunRecord>, next_phase: Option<&str>) -> Next {
        const PREVIEW: &str = "shows what would happen; without `--dry-run` it does it";
        match (self.last_run, last_run) {
            (Some(RunState::Running), _) => return Next::new(&["status"], "shows how far the run has come"),
            (Some(RunState::Paused | RunState::Failed), _) => return Next::new(&["report"], "says what the run needs"),
            (Some(RunState::Interrupted), Some(run)) => {
                return Next { command: run.command(), why: "continues the run" };
            }
            (Some(_), _) if has_looks(project) => return Next::new(&["uat"], "asks about what waits for your eyes"),
            _ => {}
        }
        match (next_phase, self.lists.first()) {
            _ if self.branch.is_none() || self.harness.is_none() => {
                Next::new(&["doctor"], "says how to get what is missing")
            }
            _ if !self.open_phases.is_empty() => Next::new(&["run", "--dry-run"], PREVIEW),
            (Some(phase), _) => Next::new(&["execute-phase", phase, "--dry-run"], PREVIEW),
            (None, Some(list)) => Next::new(&["run", &list.to_string_lossy(), "--dry-run"], PREVIEW),
            (None, None) => Next::new(&["run", "--goal", "what you want built"], "plans it, builds it and checks it"),
        }
    }
}

impl Next {
    fn new(args: &[&str], why: &'static str) -> Self {
        Self { command: CommandSpec::new("planwave").args(args.iter().copied()).to_string(), why }
    }
}

fn has_looks(project: &Project) -> bool {
    let is_pending = |phase: &PhaseLooks| phase.looks.iter().any(|look| look.state == LookState::Pending);
    OpenLooks::of(project, None).is_ok_and(|open| open.elsewhere.is_some() || open.phases.iter().any(is_pending))
}

fn installed_default(project: &Project) -> Option<String> {
    let harness = Harness::default_for(&project.settings).ok()?;
    harness.locate().is_ok().then(|| harness.name().to_owned())
}

pub(super) fn open_lists(project: &Project) -> Vec<PathBuf> {
    // Outside a repository this may be a home folder, which would take long to search.
    if !project.root.ancestors().any(|folder| folder.join(".git").exists()) {
        return Vec::new();
    }
    let has_work = |(path, kind): &(PathBuf, _)| {
        let format = format::of(*kind);
        format.read(project, path).0.iter().any(|plan| format.progress(project, plan) == Progress::Open)
    };
    format::lists_under(&project.root, Path::new("")).into_iter().filter(has_work).map(|(path, _)| path).collect()
}
