//! The plan of one task that a repair of CI follows. Its file is there only while the repair lasts.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::error::{At, Error};
use crate::event::{CheckResult, Commit};
use crate::plan::{self, Check, Expect, Gate, PlanId};
use crate::project::ModelChoice;
use crate::roster::Roster;
use crate::run::live::RunContext;
use crate::schedule::{self, PhaseIndex, ScheduledPlan, Selection};
use crate::text;
use crate::verify::{self, ProjectCommand};

/// Not under `.planning/`, which a project with a task list does not have.
pub(super) const FOLDER: &str = ".planwave-repair";
const TEXT: &str = include_str!("../../../templates/repair-ci-plan.md");

pub(super) struct RepairPlan {
    pub scheduled: ScheduledPlan,
    /// What its agent is told of the failure.
    pub failure: String,
    folder: PathBuf,
}

impl RepairPlan {
    pub(super) fn id(index: usize) -> PlanId {
        PlanId::new(format!("ci-{}", index + 1))
    }

    pub(super) fn write(run: &RunContext, index: usize, head: &Commit, log: &str) -> Result<Self, Error> {
        let (project, request, id) = (&run.project, &run.request, Self::id(index));
        let mut plan = plan::parse(&Path::new(FOLDER).join(format!("{id}-PLAN.md")), TEXT).0;
        plan.id = id;
        plan.tasks[0].checks = passing_gates(run, head)?;
        let file = project.root.join(&plan.path);

        let model = request.model.clone().map(ModelChoice::from);
        let selection = Selection { harness: request.harness.clone(), model, ..Selection::default() };
        let phase = PhaseIndex(run.schedule.phases.len() - 1);
        let scheduled = schedule::alone(project, &Roster::load(project), &selection, plan, phase)?;
        let failure = run.templates.render("repair-ci", &json!({"log": log, "fence": fence_for(log)}))?;
        text::write_atomically(&file, TEXT).at("write", &file)?;
        Ok(Self { scheduled, failure, folder: project.root.join(FOLDER) })
    }
}

impl Drop for RepairPlan {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

/// What the repair must not break. A gate that fails already was outdated by a later plan, or cannot pass here.
fn passing_gates(run: &RunContext, head: &Commit) -> Result<Vec<Check>, Error> {
    let settings = &run.project.settings;
    let as_check = |ProjectCommand { command, .. }| {
        let gate = Gate { project_wide: true, ..Gate::new(command.clone(), Expect::Success) };
        Check { command, gate: Some(gate), why_not: None }
    };
    run.machine.inspect("repair-ci", head, &run.halt.stop, |area| {
        let mut checks: Vec<_> =
            verify::project_commands(settings, area.tree.dir()).into_iter().map(as_check).collect();
        for check in run.schedule.plans.iter().flat_map(|plan| &plan.plan.tasks).flat_map(|task| &task.checks) {
            let is_harmless = check.gate.as_ref().is_some_and(|gate| !gate.side_effects);
            if is_harmless && !checks.iter().any(|known| known.command == check.command) {
                checks.push(check.clone());
            }
        }
        let site = area.site(settings.check_timeout);
        checks.retain(|check| verify::run_check(check, &site).result == CheckResult::Passed);
        Ok(checks)
    })
}

/// Longer than any in the log, so that the log cannot end its own block.
fn fence_for(log: &str) -> String {
    "`".repeat(log.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1)
}
