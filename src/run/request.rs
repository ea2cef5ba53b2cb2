//! What a user asks of a run. The CLI, HTTP and MCP all fill in this one type.

use clap::{Args, FromArgMatches, ValueEnum};
use serde::de::{self, Deserializer};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::RunError;
use super::preview::{self, DryRun};
use crate::cluster;
use crate::error::Error;
use crate::project::{Backend, Checkpoints, Isolation, ModelChoice, Order, PhaseEntry, Project};
use crate::roster::Roster;
use crate::schedule::{Schedule, Selection};

const EXPECTED_PHASE: &str = "expected a phase, such as \"7\"";

#[derive(Debug, Clone, Default, Serialize, Deserialize, Args, schemars::JsonSchema, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct RunRequest {
    /// A number such as 7, 07 or 2.1, a folder name or a path
    #[serde(deserialize_with = "phase_spec")]
    pub phase: String,
    /// Go on through later phases, up to and including this one
    #[arg(long, value_name = "PHASE")]
    #[serde(default, deserialize_with = "optional_phase_spec")]
    pub through: Option<String>,
    /// Run only this wave
    #[arg(long, value_name = "N", conflicts_with = "through")]
    pub wave: Option<u32>,
    /// Run only plans with `gap_closure: true`
    #[arg(long)]
    #[serde(default)]
    pub gaps_only: bool,
    /// How many plans may run at once
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<usize>,
    /// The agent CLI for every task
    #[arg(long, value_name = "NAME")]
    pub harness: Option<String>,
    /// The model for every task: fast, standard, powerful, or a model's own name
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
    /// Where agents run: headless or tmux
    #[arg(long, value_name = "KIND", hide_possible_values = true)]
    pub backend: Option<Backend>,
    /// Where plans work: each in a worktree, or one at a time in your checkout
    #[arg(long, value_name = "KIND")]
    pub isolation: Option<Isolation>,
    /// When plans start: wave by wave, or as soon as their dependencies have landed
    #[arg(long, value_name = "KIND")]
    pub schedule: Option<Order>,
    /// Approve ordinary checkpoints and take the first option of decisions
    #[arg(long)]
    #[serde(default)]
    pub auto: bool,
    /// What to do at a checkpoint that asks for a look: wait, leave it for `planwave uat`, or approve it
    #[arg(long, value_name = "HOW", conflicts_with = "auto")]
    pub checkpoints: Option<Checkpoints>,
    /// Pause once the run has cost this many US dollars
    #[arg(long, value_name = "USD")]
    pub budget: Option<f64>,
    /// Give failed tasks a new set of attempts
    #[arg(long)]
    #[serde(default)]
    pub retry: bool,
    /// Run plans on the workers of this Temporal server
    #[arg(long, value_name = "ADDRESS")]
    pub temporal: Option<String>,
}

impl RunRequest {
    /// The project with this request's flags in place of its settings.
    pub(crate) fn applied_to(&self, mut project: Project) -> Result<Project, Error> {
        let settings = &mut project.settings;
        settings.jobs = self.jobs.unwrap_or(settings.jobs);
        settings.backend = self.backend.unwrap_or(settings.backend);
        settings.isolation = self.isolation.unwrap_or(settings.isolation);
        settings.schedule = self.schedule.unwrap_or(settings.schedule);
        settings.budget = self.budget.or(settings.budget);
        let auto = |is_set: bool| is_set.then_some(Checkpoints::Auto);
        let chosen = self.checkpoints.or(auto(self.auto)).or(settings.checkpoints).or(auto(settings.auto));
        settings.checkpoints = Some(chosen.unwrap_or(Checkpoints::Ask));
        settings.auto = chosen == Some(Checkpoints::Auto);
        if settings.jobs == 0 {
            return Err(RunError::Invalid("`--jobs` must be at least 1").into());
        }
        if settings.budget.is_some_and(|budget| !budget.is_finite() || budget < 0.0) {
            return Err(RunError::Invalid("`--budget` must be an amount of dollars, such as 40").into());
        }
        if settings.backend == Backend::Desktop {
            return Err(
                RunError::Invalid("plans run on the `headless` or `tmux` backend; `desktop` is for `launch`").into()
            );
        }
        if self.temporal.is_some() {
            cluster::require_support()?;
            if settings.isolation == Isolation::None {
                return Err(
                    RunError::Invalid("workers cannot work in your checkout; use `--isolation worktree`").into()
                );
            }
            // The setting is about one machine. Each plan on offer may spend, so a budget keeps them few.
            if self.jobs.is_none() && settings.budget.is_none() {
                settings.jobs = settings.jobs.max(cluster::PLANS_ON_OFFER);
            }
        }
        // In one folder, nobody could tell whose change is whose.
        if settings.isolation == Isolation::None {
            settings.jobs = 1;
        }
        Ok(project)
    }

    /// Reads the plans. A dry run shows this schedule, and a run follows it.
    pub(crate) fn schedule(&self, project: &Project) -> Result<Schedule, Error> {
        let first = project.phase(&self.phase)?;
        if first.plans.is_empty() {
            return Err(RunError::NoPlans(first.dir).into());
        }
        let phases = match &self.through {
            Some(last) => project.phases_through(&first, last)?,
            None => vec![PhaseEntry::from(first)],
        };
        let model = self.model.clone().map(ModelChoice::from);
        let selection = Selection { wave: self.wave, gaps_only: self.gaps_only, harness: self.harness.clone(), model };
        let schedule = Schedule::resolve(project, &Roster::load(project), phases, &selection)?;
        match self.wave {
            Some(wave) if !schedule.has_errors() && !schedule.plans.iter().any(|plan| plan.wave == wave) => {
                let waves = schedule.plans.iter().map(|plan| plan.wave).collect();
                Err(RunError::NoSuchWave { wave, waves }.into())
            }
            _ => Ok(schedule),
        }
    }

    /// What `execute-phase --dry-run` shows.
    pub(crate) fn dry_run(&self, project: Project) -> Result<DryRun, Error> {
        let project = self.applied_to(project)?;
        preview::dry_run(&project, &self.schedule(&project)?)
    }

    /// The reverse of [`Self::arguments`].
    pub(super) fn from_arguments(arguments: &[String]) -> Result<Self, RunError> {
        let parser = Self::augment_args(clap::Command::new("execute-phase").no_binary_name(true));
        let request = parser.try_get_matches_from(arguments).and_then(|matches| Self::from_arg_matches(&matches));
        request.map_err(|_| RunError::Invalid("the run's options cannot be read; start its phase again instead"))
    }

    /// The arguments of `execute-phase` that ask for the same, `--retry` apart.
    pub(crate) fn arguments(&self) -> Vec<String> {
        fn name(value: impl ValueEnum) -> Option<String> {
            value.to_possible_value().map(|value| value.get_name().to_owned())
        }
        let values = [
            ("through", self.through.clone()),
            ("wave", self.wave.map(|wave| wave.to_string())),
            ("jobs", self.jobs.map(|jobs| jobs.to_string())),
            ("harness", self.harness.clone()),
            ("model", self.model.clone()),
            ("backend", self.backend.and_then(name)),
            ("isolation", self.isolation.and_then(name)),
            ("schedule", self.schedule.and_then(name)),
            ("checkpoints", self.checkpoints.and_then(name)),
            ("budget", self.budget.map(|budget| budget.to_string())),
            ("temporal", self.temporal.clone()),
        ];
        let values = values.into_iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value?)));
        let switches = [("--gaps-only", self.gaps_only), ("--auto", self.auto && self.checkpoints.is_none())];
        let switches = switches.into_iter().filter(|(_, on)| *on).map(|(flag, _)| flag.to_owned());
        std::iter::once(self.phase.clone()).chain(values).chain(switches).collect()
    }
}

/// Scripts and models write `7` as readily as `"7"`.
pub(crate) fn optional_phase_spec<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    match Value::deserialize(input)? {
        Value::Null => Ok(None),
        Value::String(spec) => Ok(Some(spec)),
        Value::Number(number) => Ok(Some(number.to_string())),
        _ => Err(de::Error::custom(EXPECTED_PHASE)),
    }
}

pub(crate) fn phase_spec<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    optional_phase_spec(input)?.ok_or_else(|| de::Error::custom(EXPECTED_PHASE))
}
