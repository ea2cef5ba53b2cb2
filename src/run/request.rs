//! What a user asks of a run. The CLI, HTTP and MCP all fill in this one type.

use std::path::{Path, PathBuf};

use clap::{Args, FromArgMatches, ValueEnum};
use serde::de::{self, Deserializer};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::planning_setup::PlanningSetup;
use super::preview::{self, DryRun};
use super::{RunError, goal, stretch};
use crate::cluster;
use crate::error::Error;
use crate::event::{RunCommand, RunRecord};
use crate::format;
use crate::project::{Backend, Checkpoints, Isolation, ModelChoice, Order, Phase, PhaseEntry, PhaseNumber, Project};
use crate::roster::Roster;
use crate::schedule::{Schedule, Selection};
use crate::verify;

/// Those that `plan-phase` takes.
const PLANNING_FLAGS: [&str; 5] = ["--harness", "--model", "--budget", "--gaps", "--auto"];

const EXPECTED_PHASE: &str = "expected a phase, such as \"7\"";

#[derive(Debug, Clone, Default, Serialize, Deserialize, Args, schemars::JsonSchema, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct RunRequest {
    /// `execute-phase` if left out. `run` also plans phases and gaps, and needs no `phase`; `plan-phase` only plans
    #[arg(skip)]
    #[serde(default)]
    pub command: RunCommand,
    /// A number such as 7, 07 or 2.1, a folder name or a path
    #[serde(default, alias = "path", deserialize_with = "phase_spec_or_empty")]
    pub phase: String,
    /// For `run`: add a phase with this goal to the roadmap, and run it
    #[arg(long, value_name = "TEXT", hide = true, allow_hyphen_values = true)]
    pub goal: Option<String>,
    /// Go on through later phases, up to and including this one
    #[arg(long, value_name = "PHASE")]
    #[serde(default, deserialize_with = "optional_phase_spec")]
    pub through: Option<String>,
    /// Run only this wave
    #[arg(long, value_name = "N", conflicts_with = "through")]
    pub wave: Option<u32>,
    /// Run only plans with `gap_closure: true`
    #[arg(long, alias = "gaps")]
    #[serde(default, alias = "gaps")]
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
    /// Leave your branch alone: push the work, open a pull request, wait for its CI and repair that
    #[arg(long)]
    #[serde(default)]
    pub pr: bool,
    /// Run plans on the workers of this Temporal server
    #[arg(long, value_name = "ADDRESS")]
    pub temporal: Option<String>,
    /// The phases that the run has covered so far. They stay part of it when they are finished.
    #[arg(skip)]
    #[serde(skip)]
    pub begun: Vec<PhaseNumber>,
}

impl RunRequest {
    /// The project with this request's flags in place of its settings.
    pub(crate) fn applied_to(&self, mut project: Project) -> Result<Project, Error> {
        self.check_aim()?;
        let settings = &mut project.settings;
        settings.jobs = self.jobs.unwrap_or(settings.jobs);
        settings.backend = self.backend.unwrap_or(settings.backend);
        settings.isolation = self.isolation.unwrap_or(settings.isolation);
        settings.schedule = self.schedule.unwrap_or(settings.schedule);
        settings.budget = self.budget.or(settings.budget);
        let auto = |is_set: bool| is_set.then_some(Checkpoints::Auto);
        let chosen = self.checkpoints.or(auto(self.auto)).or(settings.checkpoints).or(auto(settings.auto));
        let usual = if self.command == RunCommand::Run { Checkpoints::Defer } else { Checkpoints::Ask };
        settings.checkpoints = Some(chosen.unwrap_or(usual));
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
        if self.pr && settings.isolation == Isolation::None {
            return Err(RunError::Invalid("`--pr` leaves your checkout alone; use `--isolation worktree`").into());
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

    fn check_aim(&self) -> Result<(), RunError> {
        let refusal = match (self.command, &self.goal) {
            (RunCommand::Run, None) => return Ok(()),
            (RunCommand::Run, Some(goal)) if goal.trim().is_empty() => "the goal is empty",
            (RunCommand::Run, Some(_)) if !self.phase.is_empty() || self.through.is_some() => {
                "a goal is a phase of its own, so it takes no path, phase or `--through`"
            }
            (RunCommand::Run, Some(_)) if self.wave.is_some() || self.gaps_only => {
                "`--wave` and `--gaps-only` pick among a phase's plans, so they take a phase and not a goal"
            }
            (RunCommand::Run, Some(_)) => return Ok(()),
            (_, Some(_)) => "a goal is for `run`, as in `planwave run --goal TEXT`",
            (_, None) if self.phase.is_empty() => "missing field `phase`: name one, such as 7",
            (_, None) => return Ok(()),
        };
        Err(RunError::Invalid(refusal))
    }

    /// Whether the command may call the planner.
    pub(crate) fn plans(&self) -> bool {
        self.command != RunCommand::ExecutePhase
    }

    /// The phase that was asked for; `None` if the roadmap decides.
    pub(crate) fn first_phase(&self, project: &Project) -> Result<Option<Phase>, Error> {
        Ok(match &self.goal {
            Some(goal) => Some(goal::phase(project, goal, self.begun.first())?),
            None if self.is_for_roadmap() => None,
            None if self.plans() => Some(stretch::named(project, &self.phase)?),
            None => match format::phase(project, &self.phase) {
                Ok(list) if list.is_one_file() => Some(list),
                _ => Some(project.phase(&self.phase)?),
            },
        })
    }

    /// The one plan of a GSD phase that `run` was given, from the root.
    pub(crate) fn sole_plan(&self, project: &Project) -> Option<PathBuf> {
        format::sole_plan(project, &self.phase).filter(|_| self.command == RunCommand::Run && self.through.is_none())
    }

    pub(super) fn is_for_roadmap(&self) -> bool {
        self.command == RunCommand::Run && self.phase.is_empty() && self.goal.is_none()
    }

    /// Whether `run` is what this request, whose first phase is in `folder`, goes on with.
    pub(crate) fn continues(&self, run: &RunRecord, folder: Option<&Path>) -> bool {
        let was_for_roadmap =
            || run.started_by == RunCommand::Run && Self::of(run).is_ok_and(|earlier| earlier.is_for_roadmap());
        run.started_by == self.command
            && folder.map_or_else(was_for_roadmap, |folder| run.phase == folder && !was_for_roadmap())
    }

    /// Whether `run` was for another goal. Goals that begin alike get the same folder.
    pub(super) fn rewords(&self, run: &RunRecord) -> bool {
        let earlier = || Self::of(run).ok()?.goal;
        self.goal.as_ref().is_some_and(|own| earlier().is_some_and(|earlier| !goal::is_same(own, &earlier)))
    }

    fn phases(&self, project: &Project) -> Result<Vec<PhaseEntry>, Error> {
        Ok(match (self.first_phase(project)?, self.through.as_deref(), self.command) {
            (Some(first), Some(_), _) if first.is_one_file() => {
                return Err(
                    RunError::Invalid("`--through` is for the phases of a roadmap, and a task list has none").into()
                );
            }
            (Some(first), _, RunCommand::ExecutePhase) if first.plans.is_empty() => {
                return Err(RunError::NoPlans(first.dir).into());
            }
            (Some(first), Some(last), RunCommand::ExecutePhase) => project.phases_through(&first, last)?,
            (Some(first), None, _) | (Some(first), _, RunCommand::PlanPhase) => vec![PhaseEntry::from(first)],
            (first, last, _) => project.in_order(stretch::of_roadmap(project, first.as_ref(), last, &self.begun)?),
        })
    }

    /// Reads the plans. A dry run shows this schedule, and a run follows it.
    pub(crate) fn schedule(&self, project: &Project) -> Result<Schedule, Error> {
        let phases = self.phases(project)?;
        let gaps_only = self.gaps_only && self.command != RunCommand::PlanPhase;
        let model = self.model.clone().map(ModelChoice::from);
        let only = self.sole_plan(project);
        let selection = Selection { wave: self.wave, gaps_only, only, harness: self.harness.clone(), model };
        let mut schedule = Schedule::resolve(project, &Roster::load(project), phases, &selection)?;
        for task in schedule.plans.iter_mut().flat_map(|each| &mut each.plan.tasks).filter(|task| task.listed.is_last) {
            task.add_project_gates(
                verify::project_commands(&project.settings, &project.root).iter().map(|each| each.command.as_str()),
            );
        }
        match self.wave {
            Some(_) if schedule.plans.is_empty() => Err(RunError::NoPlans(schedule.phases[0].phase.dir.clone()).into()),
            Some(wave) if !schedule.has_errors() && !schedule.plans.iter().any(|plan| plan.wave == wave) => {
                let waves = schedule.plans.iter().map(|plan| plan.wave).collect();
                Err(RunError::NoSuchWave { wave, waves }.into())
            }
            _ => Ok(schedule),
        }
    }

    /// What `--dry-run` shows.
    pub(crate) fn dry_run(&self, project: Project) -> Result<DryRun, Error> {
        let project = self.applied_to(project)?;
        let schedule = self.schedule(&project)?;
        let mut dry_run = preview::dry_run(&project, &schedule, self.planning(&project).as_ref())?;
        if self.pr {
            dry_run.report.diagnostics.extend(preview::unseen_work(&project, &schedule));
        }
        Ok(dry_run)
    }

    /// `None` for a command that never plans.
    pub(crate) fn planning<'a>(&'a self, project: &'a Project) -> Option<PlanningSetup<'a>> {
        self.plans().then(|| self.planning_setup(project))
    }

    pub(crate) fn planning_setup<'a>(&'a self, project: &'a Project) -> PlanningSetup<'a> {
        PlanningSetup {
            project,
            harness: self.harness.as_deref(),
            model: self.model.as_deref(),
            goal: self.goal.as_deref(),
            only_plans: self.command == RunCommand::PlanPhase,
            gaps: self.gaps_only,
            may_ask: project.settings.checkpoints == Some(Checkpoints::Ask),
        }
    }

    /// The reverse of [`Self::arguments`].
    pub(super) fn of(run: &RunRecord) -> Result<Self, RunError> {
        let parser = Self::augment_args(clap::Command::new("run").no_binary_name(true));
        let parser = parser.mut_arg("phase", |arg| arg.required(false).default_value(""));
        let request = parser.try_get_matches_from(&run.arguments).and_then(|matches| Self::from_arg_matches(&matches));
        let request = request.map(|request| Self { command: run.started_by, ..request });
        request.map_err(|_| RunError::Invalid("the run's options cannot be read; start its phase again instead"))
    }

    /// The arguments of its command that ask for the same, `--retry` apart.
    pub(crate) fn arguments(&self) -> Vec<String> {
        fn name(value: impl ValueEnum) -> Option<String> {
            value.to_possible_value().map(|value| value.get_name().to_owned())
        }
        let values = [
            ("goal", self.goal.clone()),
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
        let only_plans = self.command == RunCommand::PlanPhase;
        let gaps = if only_plans { "--gaps" } else { "--gaps-only" };
        let switches = [(gaps, self.gaps_only), ("--auto", self.auto && self.checkpoints.is_none()), ("--pr", self.pr)];
        let switches = switches.into_iter().filter(|(_, on)| *on).map(|(flag, _)| flag.to_owned());
        let applies = |flag: &String| !only_plans || PLANNING_FLAGS.iter().any(|known| flag.starts_with(known));
        let phase = Some(self.phase.clone()).filter(|phase| !phase.is_empty());
        phase.into_iter().chain(values.chain(switches).filter(applies)).collect()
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

fn phase_spec_or_empty<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    Ok(optional_phase_spec(input)?.unwrap_or_default())
}
