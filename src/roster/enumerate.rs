//! Writes `available_agents.md`.

use std::path::Path;

use jiff::Timestamp;

use super::{Agent, Roster, Source};
use crate::error::{At, FileError};
use crate::project::Project;
use crate::text;

/// Writes the agents that are installed or defined now to `output`, and returns them.
pub(crate) fn enumerate(project: &Project, output: &Path) -> Result<Vec<Agent>, FileError> {
    let roster = Roster::load(project);
    // GSD reads the same file, and could not start one of our built-in roles.
    let agents = roster.defined().iter().filter(|agent| agent.source != Source::BuiltIn && agent.unavailable.is_none());
    let agents: Vec<_> = agents.cloned().collect();
    let lines: String = agents.iter().map(|agent| format!("- **{}**: {}\n", agent.name, agent.description)).collect();
    let document = format!(
        "# Available Specialists\n\n_Generated: {:.3}_\n\n## Installed Specialists\n\n{}\n## Usage\n\n\
         Give a task to one of these with a `specialist:` line inside its `<task>`. Other tasks go to `gsd-executor`.\n",
        Timestamp::now(),
        if lines.is_empty() { "_None found._\n" } else { &lines },
    );
    text::write_atomically(output, document).at("write", output)?;
    Ok(agents)
}
