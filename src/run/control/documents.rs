//! What a run wrote for people: a plan's summary and a phase's verification.

use std::path::{Path, PathBuf};

use serde::Serialize;
use utoipa::ToSchema;

use super::runs::Runs;
use crate::error::Error;
use crate::event::RunId;
use crate::project::Project;
use crate::run::RunError;
use crate::{plan, text};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub(crate) struct Document {
    /// Without its frontmatter. Null if it has not been written.
    markdown: Option<String>,
}

impl Document {
    pub(crate) fn summary(project: &Project, run: &RunId, plan: &str) -> Result<Self, Error> {
        let runs = Runs::open(project)?;
        let record = runs.plan(Some(run), plan, None)?;
        Self::read(&runs, run, Some(summary_of(project, &record.path)))
    }

    pub(crate) fn verification(project: &Project, run: &RunId, phase: &str) -> Result<Self, Error> {
        let runs = Runs::open(project)?;
        let record = runs.stored(Some(run))?.phases.into_iter().find(|record| record.number == phase);
        Self::read(&runs, run, record.ok_or_else(|| RunError::UnknownPhase(phase.to_owned()))?.report)
    }

    /// From the checkout, or else from the branch that the run lands on.
    fn read(runs: &Runs, run: &RunId, path: Option<PathBuf>) -> Result<Self, Error> {
        let Some(path) = path else { return Ok(Self { markdown: None }) };
        let on_branch = format!("{}:./{}", runs.record(Some(run))?.target.reference(), path.display());
        let text = text::read(&runs.repo.root().join(&path)).ok();
        let text = text.or_else(|| runs.repo.git().run(&["show", &on_branch]).ok());
        Ok(Self { markdown: text.map(|text| without_frontmatter(&text).trim().to_owned()) })
    }
}

pub(super) fn summary_of(project: &Project, plan: &Path) -> PathBuf {
    plan::read(&project.root, plan).0.summary_path()
}

fn without_frontmatter(text: &str) -> &str {
    text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n")).map_or(text, |(_, body)| body)
}
