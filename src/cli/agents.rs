//! `planwave agents`: write and show the roster.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde::Serialize;
use serde_json::json;

use super::context::Context;
use super::output::Exit;
use super::table::Table;
use crate::error::Error;
use crate::project::{Effort, ModelChoice};
use crate::roster::{self, Agent, ROSTER_FILE, Roster, Source};
use crate::text::Count;

/// Write or show the roster of specialists and team members
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  planwave agents list        See who can take tasks, and where each is defined
  planwave agents enumerate   Write the roster after installing an agent or a plugin")]
pub(super) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Write the roster from the project's agents, your own and those of installed plugins
    Enumerate {
        /// Write to FILE instead of .planning/available_agents.md
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Show the roster
    List,
}

#[derive(Serialize)]
struct Listed<'a> {
    name: &'a str,
    description: &'a str,
    source: Source,
    path: Option<&'a Path>,
    harness: Option<&'a str>,
    model: Option<&'a ModelChoice>,
    effort: Option<Effort>,
    write_scope: Vec<&'a str>,
}

impl<'a> From<&'a Agent> for Listed<'a> {
    fn from(agent: &'a Agent) -> Self {
        Self {
            name: &agent.name,
            description: &agent.description,
            source: agent.source,
            path: agent.path.as_deref(),
            harness: agent.harness.as_deref(),
            model: agent.model.as_ref(),
            effort: agent.effort,
            write_scope: agent.write_scope.iter().map(|pattern| pattern.as_str()).collect(),
        }
    }
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let project = context.project()?;
        match self.action {
            Action::Enumerate { output } => {
                let path = output.map_or_else(|| project.root.join(ROSTER_FILE), |path| project.directory.join(path));
                let agents = roster::enumerate(&project, &path)?;
                if agents.is_empty() {
                    context.out.warn("found no agents in `.claude/agents`, here or at home, or in a plugin");
                }
                let path = path.strip_prefix(&project.root).unwrap_or(&path);
                let written = json!({"path": path, "agents": agents.iter().map(Listed::from).collect::<Vec<_>>()});
                let count = Count(agents.len(), "specialist");
                context.out.result(&written, |_| format!("Wrote {count} to {}", path.display()));
            }
            Action::List => list(context, &Roster::load(&project)),
        }
        Ok(Exit::Done)
    }
}

fn list(context: &Context, roster: &Roster) {
    let members = roster.members().into_iter().filter(|agent| agent.unavailable.is_none());
    let takes_tasks = |agent: &Listed<'_>| roster.get(agent.name).is_some_and(|found| found.name == agent.name);
    let (agents, unlisted): (Vec<_>, Vec<_>) = members.map(Listed::from).partition(takes_tasks);
    context.out.result(&json!({"agents": agents, "unlisted": unlisted}), |_| {
        if unlisted.is_empty() {
            return table(&agents);
        }
        format!("{}\nNot in {ROSTER_FILE}, so only for `planwave launch`:\n{}", table(&agents), table(&unlisted))
    });
}

fn table(agents: &[Listed<'_>]) -> String {
    let mut table = Table::new(["NAME", "FROM", "HARNESS", "MODEL", "DESCRIPTION"]);
    for agent in agents {
        let model = agent.model.map(ToString::to_string).unwrap_or_default();
        table.row([
            agent.name,
            &agent.source.to_string(),
            agent.harness.unwrap_or_default(),
            &model,
            agent.description,
        ]);
    }
    table.to_string()
}
