//! One piece of news, and its effect on each tracking file.

use std::cell::OnceCell;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::document::Document;
use super::progress::Standing;
use super::{Status, markdown, requirements, roadmap, state};
use crate::error::{At, FileError};
use crate::plan::Plan;
use crate::project::{PLANNING, Phase, Project};
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TrackingFile {
    State,
    Roadmap,
    Requirements,
}

impl TrackingFile {
    pub(crate) const ALL: [Self; 3] = [Self::State, Self::Roadmap, Self::Requirements];

    /// From the project root.
    pub(crate) fn path(self) -> PathBuf {
        Path::new(PLANNING).join(match self {
            Self::State => "STATE.md",
            Self::Roadmap => "ROADMAP.md",
            Self::Requirements => "REQUIREMENTS.md",
        })
    }
}

pub(crate) struct Update<'a> {
    project: &'a Project,
    phase: &'a Phase,
    /// What happened, in a few words.
    step: String,
    status: Option<Status>,
    requirements: Vec<String>,
    also_done: Vec<PathBuf>,
    now: Timestamp,
    /// Counted when the first file needs it.
    standing: OnceCell<Standing>,
}

impl<'a> Update<'a> {
    /// `also_done` holds the paths of plans that have landed, but whose summary is not in the checkout yet.
    pub(crate) fn plan_finished(
        project: &'a Project,
        phase: &'a Phase,
        plan: &Plan,
        also_done: &[PathBuf],
        now: Timestamp,
    ) -> Self {
        let step = format!("Completed {}", plan.path.file_name().unwrap_or_default().display());
        let also_done = [also_done, std::slice::from_ref(&plan.path)].concat();
        Self { project, phase, step, status: None, requirements: Vec::new(), also_done, now, standing: OnceCell::new() }
    }

    /// `requirements` are ticked only if the phase passed.
    pub(crate) fn phase_closed(
        project: &'a Project,
        phase: &'a Phase,
        requirements: &[String],
        status: Status,
        also_done: &[PathBuf],
        now: Timestamp,
    ) -> Self {
        let outcome = match status {
            Status::Passed => "verified",
            Status::HumanNeeded => "awaits human verification",
            Status::GapsFound => "has gaps",
        };
        let step = format!("Phase {} {outcome}", phase.number);
        let (requirements, also_done) = (requirements.to_vec(), also_done.to_vec());
        Self { project, phase, step, status: Some(status), requirements, also_done, now, standing: OnceCell::new() }
    }

    /// Edits the copy of `file` whose full path is `at`, and says whether it changed. A missing file stays missing.
    pub(crate) fn apply(&self, file: TrackingFile, at: &Path) -> Result<bool, FileError> {
        let old = match std::fs::read(at) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
            read => read.at("read", at)?,
        };
        let new = self.edited(file, &old);
        if new != old {
            text::write_atomically(at, &new).at("write", at)?;
        }
        Ok(new != old)
    }

    pub(crate) fn edited(&self, file: TrackingFile, old: &[u8]) -> Vec<u8> {
        let mut document = Document::parse(old);
        // GSD's tracking files describe the phases in this folder, not quick tasks or archives.
        if !self.phase.dir.starts_with(Path::new(PLANNING).join("phases")) || document.to_bytes() != old {
            return old.to_vec();
        }
        let standing =
            self.standing.get_or_init(|| Standing::count(self.project, self.phase, self.status, &self.also_done));
        match file {
            TrackingFile::State => state::update(&mut document, standing, &self.step, self.now),
            TrackingFile::Roadmap => roadmap::update(&mut document, standing, &markdown::date(self.now)),
            TrackingFile::Requirements if standing.is_complete() => {
                requirements::complete(&mut document, &self.requirements)
            }
            TrackingFile::Requirements => {}
        }
        document.to_bytes()
    }
}
