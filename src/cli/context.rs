//! The global flags, and what every command gets from them.

use std::path::PathBuf;

use clap::ColorChoice;

use super::output::Output;
use crate::error::Error;
use crate::project::Project;
use crate::workspace;

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub(super) struct Globals {
    /// Work as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// Read settings from FILE instead of planwave.toml
    #[arg(long, global = true, value_name = "FILE", env = "PLANWAVE_CONFIG")]
    config: Option<PathBuf>,
    /// Print one JSON document on stdout
    #[arg(long, global = true)]
    json: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
    /// Show more detail
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    verbose: u8,
    /// Show only results and errors
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    quiet: bool,
}

pub(super) struct Context {
    pub out: Output,
    /// Where the user stands, after `-C`.
    pub directory: PathBuf,
    pub config: Option<PathBuf>,
}

impl Context {
    pub(super) fn new(globals: Globals) -> Self {
        Self {
            out: Output::new(globals.json, globals.verbose > 0, globals.quiet, globals.color),
            directory: globals.directory.unwrap_or_else(|| ".".into()),
            config: globals.config,
        }
    }

    /// The project, after showing what was odd in its settings. Someone who went into a plan's worktree to look
    /// at its work still means the real project.
    pub(super) fn project(&self) -> Result<Project, Error> {
        let mut project = self.project_unreported()?;
        if let Some(owner) = workspace::owner_of(&project.root) {
            project = Project::discover(&owner, self.config.as_deref())?;
        }
        for warning in &project.warnings {
            self.out.note(warning.render(console::colors_enabled_stderr()));
        }
        Ok(project)
    }

    pub(super) fn project_without_settings(&self) -> Result<Project, Error> {
        let root = Project::find_root(&self.directory)?;
        Ok(Project::without_settings(workspace::owner_of(&root).unwrap_or(root)))
    }

    /// For a command that reports `project.warnings` among its own findings.
    pub(super) fn project_unreported(&self) -> Result<Project, Error> {
        Ok(Project::discover(&self.directory, self.config.as_deref())?)
    }
}
