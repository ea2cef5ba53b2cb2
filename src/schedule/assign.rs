//! Chooses the agent, the harness and the model for each task.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Selection;
use crate::diagnostic::{Diagnostic, Located, Location, suggest};
use crate::harness::{Harness, HarnessError, Tools};
use crate::plan::{FilePattern, Task};
use crate::project::{Effort, ModelChoice, ModelClass, Project, Settings};
use crate::roster::{Agent, EXECUTOR, ROSTER_FILE, Roster};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Assignment {
    pub agent: Agent,
    pub why: Why,
    pub harness: Harness,
    /// As this harness names it; `None` leaves the choice to the harness.
    pub model: Option<String>,
    /// To resolve again for a fallback harness.
    pub model_choice: Option<ModelChoice>,
    pub model_origin: Origin,
    /// Nobody chose the model, so a stronger one may take its place.
    #[serde(default)]
    pub may_escalate: bool,
    pub effort: Option<Effort>,
    /// The agent's own limit; empty means none.
    pub write_scope: Vec<FilePattern>,
}

impl Assignment {
    /// As it is for one attempt, counted from 1: the last of several may take the next stronger class.
    pub(crate) fn for_attempt(&self, attempt: u32, settings: &Settings) -> Cow<'_, Self> {
        let is_last = attempt > 1 && attempt >= settings.max_attempts;
        let may_escalate = settings.escalate && self.may_escalate && !self.harness.is_given_a_model();
        let stronger = ModelChoice::Class(match self.model_choice {
            Some(ModelChoice::Class(ModelClass::Fast)) => ModelClass::Standard,
            _ => ModelClass::Powerful,
        });
        match self.harness.model(&stronger).filter(|_| is_last && may_escalate) {
            Some(model) => Cow::Owned(Self { model: Some(model), model_choice: Some(stronger), ..self.clone() }),
            None => Cow::Borrowed(self),
        }
    }

    pub(crate) fn tools(&self) -> Tools {
        Tools::new(&self.agent.tools, &self.agent.disallowed_tools)
    }
}

/// Why a task got its agent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Why {
    NoSpecialist,
    Named,
    Hinted,
    Routed { file: String, pattern: String },
    Unavailable(String),
}

impl Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSpecialist => f.write_str("no specialist named"),
            Self::Named => f.write_str("named by the task"),
            Self::Hinted => f.write_str("the plan's agent_hint"),
            Self::Routed { file, pattern } => write!(f, "{file} matches {pattern}"),
            Self::Unavailable(name) => write!(f, "{name} is not available"),
        }
    }
}

/// Who chose the model, from the highest rank to the lowest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
pub(crate) enum Origin {
    #[strum(to_string = "--model")]
    Flag,
    /// Its `[specialist]` table, else its role file.
    #[strum(to_string = "the agent's own")]
    Agent,
    #[strum(to_string = "the model setting")]
    Settings,
    #[strum(to_string = "GSD's profile")]
    Profile,
}

pub(super) struct Assigner<'a> {
    project: &'a Project,
    roster: &'a Roster,
    selection: &'a Selection,
    /// Finding the default searches `PATH`, so each harness is looked up once.
    harnesses: HashMap<Option<&'a str>, Harness>,
    /// Specialists with a mistake in their route or their role, for which one warning is enough.
    reported: HashSet<&'a str>,
}

impl<'a> Assigner<'a> {
    pub(super) fn new(project: &'a Project, roster: &'a Roster, selection: &'a Selection) -> Self {
        Self { project, roster, selection, harnesses: HashMap::new(), reported: HashSet::new() }
    }

    /// `hint` is the plan's `agent_hint`.
    pub(super) fn assign(
        &mut self,
        task: &Task,
        hint: Option<&Located<String>>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Assignment, HarnessError> {
        let (agent, why) = self.hinted(task, hint, warnings).unwrap_or_else(|| self.agent(task, warnings));
        if let Some(message) = agent.effort_warning().filter(|_| self.reported.insert(&agent.name)) {
            warnings.push(Diagnostic::warning("unknown-effort", &task.location, message));
        }
        let harness = self.harness(self.selection.harness.as_deref().or(agent.harness.as_deref()))?;
        let choices = [
            (Origin::Flag, &self.selection.model),
            (Origin::Agent, &agent.model),
            (Origin::Settings, &self.project.settings.model),
        ];
        let chosen = choices.into_iter().find(|(_, choice)| choice.is_some());
        let (model_origin, model_choice) = chosen.unwrap_or((Origin::Profile, &self.project.gsd.executor_model));
        Ok(Assignment {
            agent: agent.clone(),
            why,
            model: model_choice.as_ref().and_then(|choice| harness.model(choice)),
            harness,
            model_choice: model_choice.clone(),
            model_origin,
            may_escalate: model_origin == Origin::Profile && !self.project.gsd.executor_model_is_fixed,
            effort: agent.effort,
            write_scope: agent.write_scope.clone(),
        })
    }

    /// A task's own specialist outranks the hint, and the hint outranks routing by file.
    fn hinted(
        &self,
        task: &Task,
        hint: Option<&Located<String>>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Option<(&'a Agent, Why)> {
        let hint = hint.filter(|_| self.project.gsd.agent_hints && task.specialist.is_none())?;
        let agent = self.roster.get(&hint.value);
        let warning = agent.is_none().then(|| self.unavailable(&hint.value, &hint.location));
        warnings.extend(warning.filter(|warning| !warnings.contains(warning)));
        Some((agent?, Why::Hinted))
    }

    fn agent(&mut self, task: &Task, warnings: &mut Vec<Diagnostic>) -> (&'a Agent, Why) {
        let route = if task.specialist.is_none() && task.checkpoint().is_none() { self.route(task) } else { None };
        let (name, location, why) = match (&task.specialist, &route) {
            (Some(named), _) => (named.value.as_str(), &named.location, Why::Named),
            (None, Some((name, why))) => (*name, &task.location, why.clone()),
            (None, None) => return (self.roster.executor(), Why::NoSpecialist),
        };
        if let Some(agent) = self.roster.get(name) {
            return (agent, why);
        }
        if route.as_ref().is_none_or(|(name, _)| self.reported.insert(name)) {
            warnings.push(self.unavailable(name, location));
        }
        (self.roster.executor(), Why::Unavailable(name.to_owned()))
    }

    /// The specialist whose patterns take most of the task's files; of equals, the first in the settings.
    fn route(&self, task: &Task) -> Option<(&'a str, Why)> {
        let bids = self.project.settings.specialist.iter().filter_map(|(name, specialist)| {
            let mut taken = task.files.iter().chain(&task.listed.hints).filter_map(|file| {
                let pattern = specialist.files.iter().find(|pattern| pattern.matches(Path::new(file.as_str())))?;
                Some(Why::Routed { file: file.to_string(), pattern: pattern.to_string() })
            });
            taken.next().map(|why| (name.as_str(), why, taken.count()))
        });
        bids.min_by_key(|(_, _, more)| Reverse(*more)).map(|(name, why, _)| (name, why))
    }

    fn unavailable(&self, name: &str, location: &Location) -> Diagnostic {
        let help = match (self.roster.member(name), suggest(name, self.roster.names().chain([EXECUTOR]))) {
            (Some(Agent { unavailable: Some(reason), .. }), _) => reason.clone(),
            (None, Some(near)) => format!("did you mean `{near}`?"),
            _ if self.roster.is_listed() => {
                format!("`{ROSTER_FILE}` does not list it; `planwave agents enumerate` rewrites that file")
            }
            _ => "define it in `.claude/agents/`; `planwave agents list` shows who is available".into(),
        };
        let message = format!("specialist `{name}` is not available, so the task falls back to `{EXECUTOR}`");
        Diagnostic::warning("specialist-unavailable", location, message).with_help(help)
    }

    fn harness(&mut self, name: Option<&'a str>) -> Result<Harness, HarnessError> {
        if !self.harnesses.contains_key(&name) {
            let settings = &self.project.settings;
            let harness = Harness::named_or_default(name, settings)?;
            self.harnesses.insert(name, harness);
        }
        Ok(self.harnesses[&name].clone())
    }
}
