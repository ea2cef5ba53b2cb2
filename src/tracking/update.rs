//! One piece of news, and its effect on each tracking file.

use std::cell::OnceCell;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::document::Document;
use super::progress::{Latest, Standing};
use super::report::{Report, report_path};
use super::uat::{Uat, UatEdit, uat_path};
use super::{Status, markdown, requirements, roadmap, state, user_setup};
use crate::error::{At, FileError};
use crate::plan::Plan;
use crate::project::{Phase, Project, Roadmap};
use crate::text;

/// Makes a file's new bytes from its old ones. `None` is a file that is not there, or is left alone.
type Rewriter<'f> = &'f dyn Fn(Option<&[u8]>) -> Option<Vec<u8>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TrackingFile {
    State,
    Roadmap,
    Requirements,
}

impl TrackingFile {
    pub(crate) const ALL: [Self; 3] = [Self::State, Self::Roadmap, Self::Requirements];

    /// The one that is about `phase`, from the project root.
    pub(crate) fn path(self, phase: &Phase) -> PathBuf {
        phase.home().join(match self {
            Self::State => "STATE.md",
            Self::Roadmap => "ROADMAP.md",
            Self::Requirements => "REQUIREMENTS.md",
        })
    }
}

pub(crate) struct Update<'a> {
    project: &'a Project,
    phase: &'a Phase,
    /// The one that has just finished.
    plan: Option<&'a Plan>,
    /// What happened, in a few words.
    step: String,
    status: Option<Status>,
    requirements: Vec<String>,
    /// They were delivered, and no longer are.
    reopens_requirements: bool,
    latest: Latest,
    looks: UatEdit,
    now: Timestamp,
    /// Counted when the first file needs it.
    standing: OnceCell<Option<(Roadmap, Standing)>>,
}

impl<'a> Update<'a> {
    fn new(project: &'a Project, phase: &'a Phase, step: String, latest: Latest, now: Timestamp) -> Self {
        let (requirements, standing) = (Vec::new(), OnceCell::new());
        Self {
            project,
            phase,
            plan: None,
            step,
            status: None,
            requirements,
            reopens_requirements: false,
            latest,
            looks: UatEdit::default(),
            now,
            standing,
        }
    }

    /// `also_done` holds the paths of plans that have landed, but whose summary is not in the checkout yet.
    pub(crate) fn plan_finished(
        project: &'a Project,
        phase: &'a Phase,
        plan: &'a Plan,
        also_done: &[PathBuf],
        now: Timestamp,
    ) -> Self {
        let step = format!("Completed {}", plan.path.file_name().unwrap_or_default().display());
        let latest = Latest { done: [also_done, std::slice::from_ref(&plan.path)].concat(), undone: Vec::new() };
        Self { plan: Some(plan), ..Self::new(project, phase, step, latest, now) }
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
            Status::Passed => "complete",
            Status::HumanNeeded => "awaits human verification",
            Status::GapsFound => "has gaps",
        };
        let step = format!("Phase {} {outcome}", phase.number);
        let latest = Latest { done: also_done.to_vec(), undone: Vec::new() };
        Self {
            status: Some(status),
            requirements: requirements.to_vec(),
            ..Self::new(project, phase, step, latest, now)
        }
    }

    /// `plans` may also be other phases'. Those of `phase` are open again, and so are their requirements.
    pub(crate) fn plans_undone(project: &'a Project, phase: &'a Phase, plans: &[&Plan], now: Timestamp) -> Self {
        let own = plans.iter().filter(|plan| phase.plans.contains(&plan.path));
        let ids: Vec<_> = own.clone().map(|plan| plan.id.as_str()).collect();
        let requirements = own.flat_map(|plan| plan.requirements.clone()).collect();
        let latest = Latest { done: Vec::new(), undone: plans.iter().map(|plan| plan.path.clone()).collect() };
        Self { requirements, ..Self::new(project, phase, format!("Undid {}", ids.join(", ")), latest, now) }.reopening()
    }

    /// For a phase that had passed, so that its requirements were ticked.
    pub(crate) fn reopening(self) -> Self {
        Self { reopens_requirements: true, ..self }
    }

    pub(crate) fn with_looks(self, looks: UatEdit) -> Self {
        Self { looks, ..self }
    }

    /// Whether the checkout's roadmap or requirements would change.
    pub(crate) fn ticks_something(&self) -> bool {
        let root = &self.project.root;
        [TrackingFile::Roadmap, TrackingFile::Requirements].into_iter().any(|file| {
            std::fs::read(root.join(file.path(self.phase))).is_ok_and(|old| self.edited_under(root, file, &old) != old)
        })
    }

    /// Whether another follows that counts anew, and so makes up for this one.
    pub(crate) fn is_interim(&self) -> bool {
        self.plan.is_some_and(|plan| plan.user_setup.is_empty()) && self.looks.is_empty()
    }

    /// Brings the `wanted` files under `root` up to date, and gives those that changed. A missing tracking file
    /// stays missing.
    pub(crate) fn write(&self, root: &Path, wanted: &dyn Fn(&Path) -> bool) -> Result<Vec<PathBuf>, FileError> {
        let mut changed = Vec::new();
        let mut edit = |path: PathBuf, edited: Rewriter| {
            if wanted(&path) && rewrite(&root.join(&path), edited)? {
                changed.push(path);
            }
            Ok::<_, FileError>(())
        };
        for file in TrackingFile::ALL {
            edit(file.path(self.phase), &|old| Some(self.edited_under(root, file, old?)))?;
        }
        // It has no folder for documents of its own.
        if self.phase.is_one_file() {
            return Ok(changed);
        }
        if let Some(plan) = self.plan.filter(|plan| !plan.user_setup.is_empty()) {
            edit(user_setup::setup_path(self.phase), &|old| {
                Some(user_setup::extended(old, self.phase, plan, self.now))
            })?;
        }
        if let Some(plan) = self.plan {
            edit(report_path(root, self.phase), &|old| {
                Some(Report::parse(&text::decode(old?)).outdated_by(&plan.id)?.into_bytes())
            })?;
        }
        if !self.looks.is_empty() {
            edit(uat_path(root, self.phase), &|old| {
                let mut uat = Uat::parse(old, self.phase);
                uat.apply(&self.looks, self.now);
                uat.finish(self.now)
            })?;
        }
        Ok(changed)
    }

    /// What the checkout's `file` would become.
    #[cfg(test)]
    pub(super) fn edited(&self, file: TrackingFile, old: &[u8]) -> Vec<u8> {
        self.edited_under(&self.project.root, file, old)
    }

    fn edited_under(&self, root: &Path, file: TrackingFile, old: &[u8]) -> Vec<u8> {
        let (mut document, project) = (Document::parse(old), self.project);
        let counted = self.standing.get_or_init(|| self.count(root)).as_ref();
        let Some((listed, standing)) = counted.filter(|_| document.to_bytes() == old) else { return old.to_vec() };
        match file {
            TrackingFile::State => state::update(&mut document, standing, &project.gsd.numbering, &self.step, self.now),
            TrackingFile::Roadmap => {
                let own = project.read_roadmap(&self.phase.home(), &document.text());
                roadmap::update(&mut document, own.get(&self.phase.number), standing, &markdown::date(self.now));
            }
            TrackingFile::Requirements if standing.is_complete() => {
                let delivered = requirements::delivered(project, listed, self.phase, standing, &self.requirements);
                requirements::complete(&mut document, &delivered);
            }
            TrackingFile::Requirements if !self.reopens_requirements => {}
            TrackingFile::Requirements => requirements::reopen(&mut document, &self.requirements),
        }
        document.to_bytes()
    }

    /// `None` for a phase that the tracking files are not about.
    fn count(&self, root: &Path) -> Option<(Roadmap, Standing)> {
        if !self.project.is_tracked(self.phase) {
            return None;
        }
        // The merged tree knows of phases whose completion has not reached the checkout.
        let path = TrackingFile::Roadmap.path(self.phase);
        let text = [root, &self.project.root].iter().find_map(|root| text::read(&root.join(&path)).ok());
        let roadmap = self.project.read_roadmap(&self.phase.home(), &text.unwrap_or_default());
        let standing = Standing::count(self.project, &roadmap, self.phase, self.status, &self.latest);
        Some((roadmap, standing))
    }
}

/// Says whether the file changed. `edited` is given `None` for a missing file, and gives `None` to leave it.
pub(crate) fn rewrite(at: &Path, edited: Rewriter) -> Result<bool, FileError> {
    let old = match std::fs::read(at) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        read => Some(read.at("read", at)?),
    };
    let Some(new) = edited(old.as_deref()).filter(|new| old.as_ref() != Some(new)) else { return Ok(false) };
    text::write_atomically(at, &new).at("write", at).map(|()| true)
}
