//! Phase folders, and which of them the user means.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::{PLANNING, PhaseNumber, Project, ProjectError};
use crate::{diagnostic, plan};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Phase {
    pub number: PhaseNumber,
    /// The folder's name after the number.
    pub slug: String,
    /// From the project root, like `plans`.
    pub dir: PathBuf,
    /// In order of name.
    pub plans: Vec<PathBuf>,
}

impl Phase {
    fn new(dir: PathBuf, mut plans: Vec<PathBuf>) -> Self {
        plans.sort();
        let name = dir.file_name().unwrap_or_default().to_string_lossy();
        let (number, slug) = PhaseNumber::split(&name).unwrap_or_else(|| (name.to_string().into(), &name));
        Self { number, slug: slug.to_owned(), dir: dir.clone(), plans }
    }

    /// The folder's name, such as `07-desktop`.
    pub(crate) fn name(&self) -> String {
        self.dir.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    fn answers_to(&self, spec: &str) -> bool {
        let by_number = PhaseNumber::split(spec).is_some_and(|(number, slug)| {
            // A quick task's number is not a phase's.
            let quick = self.dir.starts_with(Path::new(PLANNING).join("quick"));
            number == self.number && if slug.is_empty() { !quick } else { slug.eq_ignore_ascii_case(&self.slug) }
        });
        by_number || spec.eq_ignore_ascii_case(&self.slug)
    }
}

impl Project {
    /// The phases in `.planning/phases`, in order.
    pub(crate) fn phases(&self) -> Vec<Phase> {
        let phases = self.current_folders().into_iter().map(|folder| self.phase_at(&folder.dir));
        phases.filter(|phase| phase.number.is_numeric() || !phase.plans.is_empty()).collect()
    }

    /// Every folder with plans anywhere under `.planning`, archives and quick tasks included.
    pub(crate) fn all_phases(&self) -> Vec<Phase> {
        let mut folders: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
        for entry in WalkDir::new(self.planning()).follow_links(true).into_iter().flatten() {
            if !entry.file_type().is_dir()
                && plan::is_plan_file(&entry.file_name().to_string_lossy())
                && let Ok(path) = entry.path().strip_prefix(&self.root)
                && let Some(dir) = path.parent()
            {
                folders.entry(dir.to_owned()).or_default().push(path.to_owned());
            }
        }
        let mut phases: Vec<_> = folders.into_iter().map(|(dir, plans)| Phase::new(dir, plans)).collect();
        phases.sort_by(|a, b| (a.dir.parent(), &a.number).cmp(&(b.dir.parent(), &b.number)));
        phases
    }

    /// The phase with this number, folder name or path. Current phases outrank archived ones.
    pub(crate) fn phase(&self, spec: &str) -> Result<Phase, ProjectError> {
        let spec = spec.trim();
        if spec.contains('/') || matches!(spec, "." | "..") {
            if let Some(phase) = self.phase_by_path(spec)? {
                return Ok(phase);
            }
        } else if spec.is_empty() {
            return Err(self.no_such_phase(spec));
        }
        // A shell completes a folder's name with a slash.
        let name = spec.trim_end_matches('/');
        let current = self.current_folders().into_iter().filter(|folder| folder.answers_to(name));
        let mut found: Vec<_> = current.map(|folder| self.phase_at(&folder.dir)).collect();
        if found.is_empty() {
            if let Some(number) = PhaseNumber::parse(name).filter(|number| self.roadmap().is_open(number)) {
                return Err(ProjectError::Unplanned(number));
            }
            found = self.all_phases().into_iter().filter(|phase| phase.answers_to(name)).collect();
        }
        if found.is_empty() {
            found.extend(self.phase_by_path(spec)?.filter(|phase| !phase.plans.is_empty()));
        }
        // A renamed phase often leaves an empty twin behind.
        if found.iter().any(|phase| !phase.plans.is_empty()) {
            found.retain(|phase| !phase.plans.is_empty());
        }
        match found.len() {
            0 => Err(self.no_such_phase(spec)),
            1 => Ok(found.remove(0)),
            _ => Err(ProjectError::AmbiguousPhase {
                spec: spec.to_owned(),
                folders: found.into_iter().map(|phase| phase.dir).collect(),
            }),
        }
    }

    /// The phase in a folder, given from the root.
    pub(crate) fn phase_at(&self, dir: &Path) -> Phase {
        let names = fs::read_dir(self.root.join(dir)).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let plans = names.filter(|name| plan::is_plan_file(&name.to_string_lossy())).map(|name| dir.join(name));
        Phase::new(dir.to_owned(), plans.collect())
    }

    fn phase_by_path(&self, spec: &str) -> Result<Option<Phase>, ProjectError> {
        match self.locate(Path::new(spec)) {
            Some(dir) if self.root.join(&dir).is_dir() => Ok(Some(self.phase_at(&dir))),
            Some(_) => Err(ProjectError::NotAFolder(spec.to_owned())),
            None if self.directory.join(spec).exists() => {
                Err(ProjectError::OutsideProject { spec: spec.to_owned(), root: self.root.clone() })
            }
            None => Ok(None),
        }
    }

    /// The folders in `.planning/phases`, with their plans not yet listed.
    fn current_folders(&self) -> Vec<Phase> {
        let parent = Path::new(PLANNING).join("phases");
        let entries = fs::read_dir(self.root.join(&parent)).into_iter().flatten().flatten();
        let folders = entries.filter(|entry| entry.path().is_dir());
        let mut phases: Vec<_> = folders.map(|entry| Phase::new(parent.join(entry.file_name()), Vec::new())).collect();
        phases.sort_by(|a, b| (&a.number, &a.dir).cmp(&(&b.number, &b.dir)));
        phases
    }

    pub(super) fn no_such_phase(&self, spec: &str) -> ProjectError {
        if !self.planning().is_dir() {
            return ProjectError::NoPlanning(self.directory.clone());
        }
        let phases = self.current_folders();
        let names: Vec<_> = phases.iter().map(Phase::name).collect();
        let last_part = spec.trim_end_matches('/').rsplit('/').next().unwrap_or(spec);
        let near = match PhaseNumber::split(last_part) {
            // Every number is a near miss of another, so a number is only suggested with a wrong slug.
            Some((number, _)) => phases.iter().find(|phase| phase.number == number).map(Phase::name),
            None => diagnostic::suggest(last_part, phases.iter().map(|phase| phase.slug.as_str()))
                .and_then(|slug| names.iter().find(|name| name.ends_with(slug)).cloned()),
        };
        let current = phases.into_iter().map(|phase| phase.number).collect();
        ProjectError::NoSuchPhase { spec: spec.to_owned(), near, current }
    }
}
