//! Who plans in a run and what they are told, the same for a dry run and a real one.

use super::RunError;
use crate::error::Error;
use crate::harness::Harness;
use crate::project::{ModelChoice, Phase, Project};
use crate::prompt::{PlanningPrompt, Templates};
use crate::verify;

pub(crate) struct PlanningSetup<'a> {
    pub project: &'a Project,
    /// As the flags give them.
    pub harness: Option<&'a str>,
    pub model: Option<&'a str>,
    pub goal: Option<&'a str>,
    /// The command is `plan-phase`, with or without `--gaps`.
    pub only_plans: bool,
    pub gaps: bool,
    pub may_ask: bool,
}

impl<'a> PlanningSetup<'a> {
    pub(crate) fn planner(&self) -> Result<Harness, Error> {
        let (settings, named) = (&self.project.settings, self.project.settings.planner_harness.as_deref());
        let harness = Harness::named_or_default(named.or(self.harness), settings)?;
        // A `command` harness serves only where the setting names it.
        if named.is_none() && harness.is_command() { Err(RunError::NoPlanner.into()) } else { Ok(harness) }
    }

    /// `None` if the check is off, or nobody can do it.
    pub(crate) fn checker(&self) -> Result<Option<Harness>, Error> {
        let settings = &self.project.settings;
        let harness = Harness::for_judging(settings.review_harness.as_deref(), self.harness, settings)?;
        Ok(harness.filter(|_| self.project.gsd.plan_check))
    }

    pub(crate) fn planner_model(&self) -> Option<ModelChoice> {
        let flag = self.model.map(|model| ModelChoice::from(model.to_owned()));
        flag.or_else(|| self.project.settings.model.clone()).or_else(|| self.project.gsd.planner_model.clone())
    }

    pub(crate) fn prompt(&self, templates: &'a Templates, phase: &'a Phase) -> PlanningPrompt<'a> {
        let Self { project, goal, may_ask, .. } = *self;
        let commands = verify::project_commands(&project.settings, &project.root);
        let commands = commands.into_iter().map(|check| check.command).collect();
        PlanningPrompt { project, templates, phase, goal, commands, may_ask }
    }
}
