//! Reads the plans of some phases and settles their order and their agents.

use std::collections::{HashMap, HashSet};
use std::iter::repeat;
use std::num::NonZero;
use std::panic::resume_unwind;
use std::path::Path;
use std::thread;

use super::assign::Assigner;
use super::catalogue::Folder;
use super::dependencies::{Dependency, Finder};
use super::waves::{self, Edge};
use super::{PhaseIndex, PlanIndex, Schedule, ScheduledPhase, ScheduledPlan, Selection, Standing};
use crate::diagnostic::{Diagnostic, Location};
use crate::format::{self, Progress};
use crate::harness::HarnessError;
use crate::plan::{self, Plan};
use crate::project::{PhaseEntry, Project};
use crate::roster::Roster;

impl Schedule {
    /// The schedule of a run, up to the first phase without plans. Problems in plans become its `diagnostics`.
    pub(crate) fn resolve(
        project: &Project,
        roster: &Roster,
        phases: Vec<PhaseEntry>,
        selection: &Selection,
    ) -> Result<Self, HarnessError> {
        let mut schedule = Self::survey(project, roster, phases, selection)?;
        schedule.refuse_shared_ids();
        for plan in schedule.plans.iter_mut().filter(|plan| plan.standing == Standing::Todo) {
            if selection.wave.is_some_and(|wave| wave != plan.wave)
                || (selection.gaps_only && !plan.plan.gap_closure)
                || selection.only.as_ref().is_some_and(|only| *only != plan.plan.path)
            {
                plan.standing = Standing::FilteredOut;
            }
        }
        Ok(schedule)
    }

    /// The same for phases that are only being checked, and so may come from several milestones.
    pub(crate) fn survey(
        project: &Project,
        roster: &Roster,
        phases: Vec<PhaseEntry>,
        selection: &Selection,
    ) -> Result<Self, HarnessError> {
        let mut schedule = Self { phases: Vec::new(), unplanned: None, plans: Vec::new(), diagnostics: Vec::new() };
        schedule.read(project, phases);
        let edges = schedule.link(project);
        waves::arrange(&mut schedule.plans, &edges, &mut schedule.diagnostics);
        let mut assigner = Assigner::new(project, roster, selection);
        for plan in &mut schedule.plans {
            let hint = plan.plan.agent_hint.as_ref();
            let assignments = plan.plan.tasks.iter().map(|task| assigner.assign(task, hint, &mut schedule.diagnostics));
            plan.assignments = assignments.collect::<Result<_, _>>()?;
        }
        let places = places(&schedule.plans);
        let place = |diagnostic: &Diagnostic| places.get(diagnostic.path.as_path()).copied();
        // GSD ignores a superseded plan, so nothing in it can be wrong.
        let counts = |plan: PlanIndex| !schedule.plans[plan.0].standing.is_superseded();
        schedule
            .diagnostics
            .retain(|diagnostic| diagnostic.code == waves::CYCLE || place(diagnostic).is_none_or(counts));
        schedule.diagnostics.sort_by_cached_key(|diagnostic| (place(diagnostic), diagnostic.line));
        Ok(schedule)
    }

    fn read(&mut self, project: &Project, entries: Vec<PhaseEntry>) {
        let mut indices = HashMap::new();
        for entry in entries {
            let Some(phase) = entry.folder else {
                self.unplanned = Some(entry.number);
                break;
            };
            let depends_on = entry.depends_on.iter().filter_map(|number| indices.get(number).copied()).collect();
            indices.insert(entry.number, PhaseIndex(self.phases.len()));
            self.phases.push(ScheduledPhase { plans: 0..0, phase, depends_on });
        }
        let phases = self.phases.iter().enumerate();
        let files: Vec<_> = phases.flat_map(|(index, each)| repeat(PhaseIndex(index)).zip(&each.phase.plans)).collect();
        let summaries: Vec<_> = self.phases.iter().map(|each| project.other_summaries(&each.phase)).collect();
        self.diagnostics.extend(self.phases.iter().flat_map(|each| project.misnamed_plans(&each.phase)));
        let read = map_in_parallel(&files, |&(phase, path)| {
            let (plans, diagnostics) = format::of_phase(project, &self.phases[phase.0].phase).read(project, path);
            let scheduled = plans.into_iter().map(|mut plan| {
                summaries[phase.0].tell(&mut plan);
                let standing = standing(project, &plan);
                ScheduledPlan::new(plan, phase, standing)
            });
            (scheduled.collect::<Vec<_>>(), diagnostics)
        });
        for (plans, diagnostics) in read {
            self.plans.extend(plans);
            self.diagnostics.extend(diagnostics);
        }
        let start_of = |phase: usize| self.plans.partition_point(|plan| plan.phase.0 < phase);
        for (index, phase) in self.phases.iter_mut().enumerate() {
            phase.plans = start_of(index)..start_of(index + 1);
        }
    }

    /// Sets `depends_on` and `waits_outside`, and returns the edges within the schedule.
    fn link(&mut self, project: &Project) -> Vec<Vec<Edge>> {
        let folders: Vec<_> = self.phases.iter().map(|phase| Folder::new(&phase.phase)).collect();
        let finder = Finder::new(project);
        let places = places(&self.plans);
        let mut finished_outside = HashMap::new();
        let mut links = Vec::new();
        for ScheduledPlan { plan, phase, .. } in &self.plans {
            let (mut depends_on, mut edges, mut waits_outside) = (Vec::new(), Vec::new(), None);
            let mut seen = HashSet::new();
            for entry in &plan.depends_on {
                // Plans that share a file name each other by their exact ids.
                let mut beside = self.plans_of(*phase).filter(|_| plan.format.is_list());
                if let Some(to) = beside.find(|&other| self[other].plan.id.as_str() == entry.value) {
                    depends_on.push(self[to].plan.id.clone());
                    edges.push(Edge { to, location: entry.location.clone() });
                    continue;
                }
                let found = finder.find(&Dependency { entry, plan, folder: &folders[phase.0] }, &mut self.diagnostics);
                for other in found.into_iter().filter(|other| seen.insert(&other.path)) {
                    depends_on.push(other.id.clone());
                    if let Some(&to) = places.get(other.path.as_path()) {
                        edges.push(Edge { to, location: entry.location.clone() });
                    } else if !*finished_outside.entry(&other.path).or_insert_with(|| is_finished(project, &other.path))
                    {
                        waits_outside.get_or_insert_with(|| other.id.clone());
                    }
                }
            }
            links.push((depends_on, waits_outside, edges));
        }
        let linked = self.plans.iter_mut().zip(links).map(|(plan, (depends_on, waits_outside, edges))| {
            (plan.depends_on, plan.waits_outside) = (depends_on, waits_outside);
            edges
        });
        linked.collect()
    }

    /// A run's records, branches and answers go by id.
    fn refuse_shared_ids(&mut self) {
        let mut first_with = HashMap::new();
        for Plan { id, path, .. } in self.plans.iter().map(|plan| &plan.plan) {
            let first = *first_with.entry(id).or_insert(path);
            if first != path {
                let message = format!("plan `{id}` has the same id as `{}`", first.display());
                let error = Diagnostic::error("duplicate-plan-id", &Location::file(path), message);
                self.diagnostics
                    .push(error.with_help("name the files as in `07-02-PLAN.md`, or run one phase at a time"));
            }
        }
    }
}

/// Parsing is nearly all of what `validate` does, so each core takes a share of the plans.
fn map_in_parallel<T: Sync, U: Send>(items: &[T], map: impl Fn(&T) -> U + Sync) -> Vec<U> {
    const LEAST_SHARE: usize = 2;
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let mut shares = items.chunks(items.len().div_ceil(cores).max(LEAST_SHARE));
    let map_share = |share: &[T]| share.iter().map(&map).collect::<Vec<_>>();
    thread::scope(|scope| {
        let own = shares.next().unwrap_or_default();
        let helpers: Vec<_> = shares.map(|share| scope.spawn(move || map_share(share))).collect();
        let mut mapped = map_share(own);
        mapped
            .extend(helpers.into_iter().flat_map(|helper| helper.join().unwrap_or_else(|panic| resume_unwind(panic))));
        mapped
    })
}

fn places(plans: &[ScheduledPlan]) -> HashMap<&Path, PlanIndex> {
    plans.iter().enumerate().map(|(index, plan)| (plan.plan.path.as_path(), PlanIndex(index))).collect()
}

fn standing(project: &Project, plan: &Plan) -> Standing {
    match format::of(plan.format).progress(project, plan) {
        Progress::Open => Standing::Todo,
        Progress::Done => Standing::Done,
        Progress::Halted => Standing::Halted,
        Progress::Superseded => Standing::Superseded,
        Progress::LeftOpen => Standing::LeftOpen,
    }
}

/// An archived milestone has shipped, whatever became of its summaries.
fn is_finished(project: &Project, path: &Path) -> bool {
    let phase = project.phase_at(path.parent().unwrap_or(path));
    !project.is_tracked(&phase) || {
        let mut plan = plan::read(&project.root, path).0;
        project.other_summaries(&phase).tell(&mut plan);
        standing(project, &plan).is_finished()
    }
}
