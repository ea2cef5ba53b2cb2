//! What there is to run in a project, and who could do it.

use std::path::{Path, PathBuf};

use serde::Serialize;
use utoipa::ToSchema;

use crate::format;
use crate::plan::Format;
use crate::project::{Phase, Project, SummaryStatus};
use crate::roster::Roster;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct Overview {
    name: String,
    #[schema(value_type = String)]
    root: PathBuf,
    phases: Vec<PhaseOverview>,
    /// The task lists of other tools.
    lists: Vec<ListOverview>,
    members: Vec<Member>,
}

#[derive(Debug, Serialize, ToSchema)]
struct ListOverview {
    name: String,
    /// What `run` takes.
    #[schema(value_type = String)]
    path: PathBuf,
    format: Format,
    tasks: usize,
    /// How many of them need no agent any more.
    done: usize,
}

#[derive(Debug, Serialize, ToSchema)]
struct PhaseOverview {
    /// Its number.
    phase: String,
    name: String,
    #[schema(value_type = String)]
    path: PathBuf,
    /// How many plans it has.
    plans: usize,
    /// How many of them need no more work.
    done: usize,
}

#[derive(Debug, Serialize, ToSchema)]
struct Member {
    name: String,
    description: String,
}

impl Overview {
    pub(crate) fn of(project: &Project) -> Self {
        let roster = Roster::load(project);
        let members = roster.members().into_iter().filter(|agent| agent.unavailable.is_none());
        Self {
            name: project.name(),
            root: project.root.clone(),
            phases: project.phases().into_iter().map(|phase| PhaseOverview::of(project, phase)).collect(),
            lists: format::lists(project, Path::new(""))
                .into_iter()
                .map(|list| ListOverview::of(project, list))
                .collect(),
            members: members
                .map(|agent| Member { name: agent.name.clone(), description: agent.description.clone() })
                .collect(),
        }
    }
}

impl PhaseOverview {
    fn of(project: &Project, phase: Phase) -> Self {
        let statuses = project.plan_statuses(&phase).into_iter().flatten();
        Self {
            phase: phase.number.to_string(),
            plans: phase.plans.len(),
            done: statuses.filter(|&status| SummaryStatus::is_final(status)).count(),
            name: phase.slug,
            path: phase.dir,
        }
    }
}

impl ListOverview {
    fn of(project: &Project, list: Phase) -> Self {
        let (plans, _) = format::of_phase(project, &list).read(project, &list.dir);
        let tasks = || plans.iter().flat_map(|plan| &plan.tasks);
        Self {
            name: list.number.to_string(),
            format: plans[0].format,
            tasks: tasks().count(),
            done: tasks().filter(|task| !task.needs_agent()).count(),
            path: list.dir,
        }
    }
}
