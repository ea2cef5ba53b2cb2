//! A run worked out to its last prompt, from the same schedule and the same scheduler as a real one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Serialize;

use super::planning::{PlanningOutline, outlines};
use super::rehearsal::Rehearsal;
use super::report::{Prospect, ReadingEstimate, Report, SharedFile};
use crate::diagnostic::{Diagnostic, Location};
use crate::error::Error;
use crate::event::State;
use crate::plan::PlanId;
use crate::project::{Isolation, Order, PhaseNumber, Project, SETTINGS_FILE};
use crate::prompt::Templates;
use crate::run::planning_setup::PlanningSetup;
use crate::schedule::{Forecast, PhaseIndex, PlanIndex, Policy, Schedule, Standing, budget_warnings};
use crate::spawn::Launches;
use crate::verify;
use crate::workspace::provision::Provision;

/// How far back in a wave to look for a plan with the same file. It only bounds the cost of the remark.
const NEIGHBOURS: usize = 64;

#[derive(Debug, Serialize)]
pub(crate) struct DryRun {
    #[serde(flatten)]
    pub report: Report,
    /// The plans that would run, phase by phase and wave by wave.
    pub waves: Vec<Vec<PlanId>>,
    pub phases: Vec<PhaseOutline>,
    /// The phases and gaps that would get plans first.
    pub planning: Vec<PlanningOutline>,
    /// The command would execute nothing.
    pub only_plans: bool,
    /// The first phase of `--through` that has no plans yet.
    pub stops_at_phase: Option<PhaseNumber>,
    pub schedule: Order,
    pub jobs: usize,
    pub forecast: Timing,
    /// For the tasks that would run, if each passed at once.
    pub reading: ReadingEstimate,
    /// What each worktree is given; null where plans run in the checkout itself.
    pub worktrees: Option<Vec<String>>,
    /// The build and tests that close each phase.
    pub project_checks: Vec<String>,
    /// The programs that a real run would find missing.
    pub missing: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct PhaseOutline {
    pub number: PhaseNumber,
    pub slug: String,
    pub path: PathBuf,
    /// The branch that GSD's `branching_strategy` asks for.
    pub branch: Option<String>,
    /// Each wave's places in the report's plans, whether they would run or not.
    #[serde(skip)]
    pub waves: Vec<(u32, Vec<PlanIndex>)>,
}

/// The length of the run, at one unit a task.
#[derive(Debug, Serialize)]
pub(crate) struct Timing {
    pub serial: usize,
    pub waves: usize,
    pub eager: usize,
    pub critical_path: Vec<PlanId>,
    pub critical_length: usize,
}

pub(crate) fn dry_run(
    project: &Project,
    schedule: &Schedule,
    planning: Option<&PlanningSetup>,
) -> Result<DryRun, Error> {
    let settings = &project.settings;
    let [waves, eager] = [Order::Waves, Order::Eager].map(|order| Forecast::new(schedule, Policy::new(project, order)));
    let policy = Policy::new(project, settings.schedule);
    let forecast = if policy.order == Order::Eager { &eager } else { &waves };
    let length = |plan: &PlanIndex| schedule[*plan].length();
    let ids = |plans: &[PlanIndex]| plans.iter().map(|&plan| schedule[plan].plan.id.clone()).collect();
    let critical_path = forecast.critical_path(schedule, policy);

    let mut report = Report::new(schedule);
    report.diagnostics.splice(..0, project.warnings.iter().cloned());
    let uncounted =
        |text| Diagnostic::warning("budget-cannot-count", &Location::file(PathBuf::from(SETTINGS_FILE)), text);
    report.diagnostics.extend(budget_warnings(project, schedule).into_iter().map(uncounted));
    let rehearsal = Rehearsal { project, templates: Templates::load(project)? };
    for (plan, scheduled) in report.plans.iter_mut().zip(&schedule.plans) {
        for (shown, launch) in plan.tasks.iter_mut().zip(rehearsal.launches(scheduled)?) {
            shown.launch = Some(launch);
        }
    }
    let running = forecast.starts.keys().flat_map(|plan| &report.plans[plan.0].tasks);
    let reading = running.filter_map(|task| task.launch.as_ref()?.reading).sum();
    let phases: Vec<_> =
        (0..schedule.phases.len()).map(|phase| outline(project, schedule, PhaseIndex(phase))).collect();
    let mut running_waves = Vec::new();
    for (_, plans) in phases.iter().flat_map(|phase| &phase.waves) {
        let mut running = Vec::new();
        for &plan in plans {
            report.plans[plan.0].prospect = Some(prospect(schedule, forecast, plan, &running));
            running.extend(forecast.starts.contains_key(&plan).then_some(plan));
        }
        running_waves.extend((!running.is_empty()).then(|| ids(&running)));
    }

    let in_worktrees = settings.isolation == Isolation::Worktree;
    let only_plans = planning.is_some_and(|setup| setup.only_plans);
    let planning =
        planning.map(|setup| outlines(setup, schedule, &rehearsal.templates)).transpose()?.unwrap_or_default();
    let mut missing = if only_plans { Vec::new() } else { missing_programs(project, schedule, forecast) };
    missing.extend(planning.first().and_then(|outline| outline.missing.clone()).filter(|why| !missing.contains(why)));
    Ok(DryRun {
        planning,
        only_plans,
        report,
        waves: if only_plans { Vec::new() } else { running_waves },
        phases,
        missing,
        stops_at_phase: schedule.unplanned.clone(),
        schedule: policy.order,
        jobs: policy.jobs,
        reading,
        forecast: Timing {
            serial: forecast.starts.keys().map(length).sum(),
            waves: waves.time,
            eager: eager.time,
            critical_length: critical_path.iter().map(length).sum(),
            critical_path: ids(&critical_path),
        },
        worktrees: in_worktrees.then(|| Provision::detect(project)).transpose()?.map(|provision| provision.describe()),
        project_checks: verify::project_commands(settings, &project.root)
            .into_iter()
            .map(|check| check.command)
            .collect(),
    })
}

fn missing_programs(project: &Project, schedule: &Schedule, forecast: &Forecast) -> Vec<String> {
    let assignments = forecast.starts.keys().flat_map(|&plan| &schedule[plan].assignments);
    let harnesses: BTreeMap<_, _> = assignments.map(|assigned| (assigned.harness.name(), &assigned.harness)).collect();
    let check = |harness| Launches::check(harness, project.settings.backend, project.settings.sandbox).err();
    let missing: BTreeSet<_> =
        harnesses.into_values().filter_map(check).map(|why| Error::from(why).to_string()).collect();
    missing.into_iter().collect()
}

fn outline(project: &Project, schedule: &Schedule, index: PhaseIndex) -> PhaseOutline {
    let phase = &schedule[index].phase;
    PhaseOutline {
        number: phase.number.clone(),
        slug: phase.slug.clone(),
        path: phase.dir.clone(),
        branch: project.gsd.branch_for(project, phase),
        waves: schedule.waves(index).into_iter().collect(),
    }
}

/// `neighbours` are the plans before it in its wave that would run.
fn prospect(schedule: &Schedule, forecast: &Forecast, plan: PlanIndex, neighbours: &[PlanIndex]) -> Prospect {
    let (standing, blocked_by) = (schedule[plan].standing, forecast.blocked.get(&plan).cloned());
    let starts_at = forecast.starts.get(&plan).copied();
    let files = schedule[plan].plan.files();
    let shared = |&other: &PlanIndex| {
        let (other, theirs) = (&schedule[other].plan.id, schedule[other].plan.files());
        let file = files.iter().find(|file| theirs.iter().any(|their| file.overlaps(their)))?;
        Some(SharedFile { with: other.clone(), file: (*file).clone() })
    };
    let state = match standing {
        Standing::Todo if blocked_by.is_none() => State::Pending,
        Standing::Todo | Standing::Halted => State::Blocked,
        Standing::Done => State::Done,
        Standing::Superseded | Standing::LeftOpen | Standing::FilteredOut => State::Skipped,
    };
    let takes_turns = starts_at.and_then(|_| neighbours.iter().rev().take(NEIGHBOURS).find_map(shared));
    Prospect { state, standing, blocked_by, starts_at, takes_turns }
}
