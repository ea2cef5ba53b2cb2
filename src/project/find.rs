//! Finds phase folders, and which of them the user means.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::paths::WORKSTREAMS;
use super::{PLANNING, Phase, PhaseNumber, Project, ProjectError, RoadmapPhase, slug_of};
use crate::diagnostic::{self, Diagnostic, Location};
use crate::plan::{self, PlanId};
use crate::text;

/// A phase may keep its plans in a folder of this name.
const NESTED: &str = "plans";

pub(crate) const MISNAMED: &str = "plan-misnamed";

impl Project {
    /// The current phases, in order: the active workstream's, if there is one.
    pub(crate) fn phases(&self) -> Vec<Phase> {
        self.phases_in(&self.home())
    }

    pub(crate) fn phases_in(&self, home: &Path) -> Vec<Phase> {
        let phases = self.current_folders(home).into_iter().map(|folder| self.phase_at(&folder.dir));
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
                folders.entry(self.phase_folder(dir).to_owned()).or_default().push(path.to_owned());
            }
        }
        let mut phases: Vec<_> =
            folders.into_iter().map(|(dir, plans)| Phase::new(dir, plans, &self.gsd.numbering)).collect();
        phases.sort_by(|a, b| (a.dir.parent(), &a.number).cmp(&(b.dir.parent(), &b.number)));
        phases
    }

    /// The phase with this number, folder name or path. Current phases outrank archived ones.
    pub(crate) fn phase(&self, spec: &str) -> Result<Phase, ProjectError> {
        self.phase_in(&self.home(), spec)
    }

    pub(super) fn phase_in(&self, home: &Path, spec: &str) -> Result<Phase, ProjectError> {
        let (spec, numbering) = (spec.trim(), &self.gsd.numbering);
        if spec.contains('/') || matches!(spec, "." | "..") {
            if let Some(phase) = self.phase_by_path(spec)? {
                return Ok(phase);
            }
        } else if spec.is_empty() {
            return Err(self.no_such_phase(spec));
        }
        // A shell completes a folder's name with a slash.
        let name = spec.trim_end_matches('/');
        let current = self.current_folders(home).into_iter().filter(|folder| folder.answers_to(name, numbering));
        let mut found: Vec<_> = current.map(|folder| self.phase_at(&folder.dir)).collect();
        if found.is_empty() {
            found = self.phases_elsewhere(home, name)?;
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

    /// Where no current folder answers: in a workstream if none is active, and last in an archive.
    fn phases_elsewhere(&self, home: &Path, name: &str) -> Result<Vec<Phase>, ProjectError> {
        let refuse_unplanned = |home: &Path| {
            let open = self.number_typed(name).filter(|number| self.roadmap_in(home).is_open(number));
            open.map_or(Ok(()), |number| Err(ProjectError::Unplanned(number)))
        };
        refuse_unplanned(home)?;
        let is_in_reach = |phase: &Phase| home == Path::new(PLANNING) || phase.home() == home;
        let mut found = self.all_phases();
        found.retain(|phase| is_in_reach(phase) && phase.answers_to(name, &self.gsd.numbering));
        if found.iter().any(|phase| self.is_tracked(phase)) {
            found.retain(|phase| self.is_tracked(phase));
        } else if home == Path::new(PLANNING) {
            self.folders_in(&home.join(WORKSTREAMS)).try_for_each(|stream| refuse_unplanned(&stream))?;
        }
        Ok(found)
    }

    /// `None` unless `spec` is only a number, as `7` and `Phase 7` are.
    pub(crate) fn number_typed(&self, spec: &str) -> Option<PhaseNumber> {
        self.gsd.numbering.split(spec.trim()).filter(|(_, slug)| slug.is_empty()).map(|(number, _)| number)
    }

    /// The phase in a folder, given from the root.
    pub(crate) fn phase_at(&self, dir: &Path) -> Phase {
        let dir = self.phase_folder(dir);
        Phase::new(dir.to_owned(), self.files_in(dir, plan::is_plan_file), &self.gsd.numbering)
    }

    /// The folder of a phase of the roadmap, which may have no plans or not exist yet.
    pub(crate) fn phase_for(&self, listed: &RoadmapPhase) -> Phase {
        self.phase_numbered(&listed.number, &listed.name)
    }

    /// The same for any number; `name` goes into the name of a new folder.
    pub(crate) fn phase_numbered(&self, number: &PhaseNumber, name: &str) -> Phase {
        let name = || self.gsd.numbering.folder_name(number, &slug_of(name));
        let found = self.phases().into_iter().filter(|phase| phase.number == *number);
        found
            .max_by_key(|phase| phase.plans.len())
            .unwrap_or_else(|| self.phase_at(&self.home().join("phases").join(name())))
    }

    /// Files with tasks that are named almost as plans are, and would otherwise be left out without a word.
    pub(crate) fn misnamed_plans(&self, phase: &Phase) -> Vec<Diagnostic> {
        let looks_like_one = |name: &str| {
            let lowercase = name.to_lowercase();
            let is_about_one =
                ["summary", "review", "check", "outline", "bounce"].iter().any(|word| lowercase.contains(word));
            lowercase.contains("plan") && lowercase.ends_with(".md") && !is_about_one && !plan::is_plan_file(name)
        };
        let misnamed = self.files_in(&phase.dir, looks_like_one).into_iter().filter_map(|path| {
            let id = PlanId::new(path.file_stem()?.to_string_lossy().replace(['_', ' '], "-"));
            let numbers = id.numbers().filter(|numbers| numbers.contains('-'))?;
            // A copy or a draft of a plan that is there does no harm.
            let is_missing = phase.plans.iter().all(|plan| PlanId::of(plan).numbers() != Some(numbers));
            let has_tasks = text::read(&self.root.join(&path)).is_ok_and(|text| text.contains("<task"));
            let error =
                Diagnostic::error(MISNAMED, &Location::file(&path), "this file has tasks, but not a plan's name");
            let help = format!("rename it to `{numbers}-PLAN.md`, or move it out of the phase's folder");
            (is_missing && has_tasks).then(|| error.with_help(help))
        });
        misnamed.chain(self.misplaced_plans(phase)).collect()
    }

    /// Plans in a folder of the phase that is not read. One named for a wave or a plan is a layout, and no attic.
    fn misplaced_plans(&self, phase: &Phase) -> Vec<Diagnostic> {
        let is_folder = |dir: &PathBuf| self.root.join(dir).is_dir() && self.phase_folder(dir) != phase.dir;
        let mut found = Vec::new();
        for dir in self.files_in(&phase.dir, |name| !name.starts_with('.')).into_iter().filter(is_folder) {
            let name = dir.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let is_layout =
                name.starts_with("wave") || name.starts_with("plan") || name.starts_with(phase.number.as_str());
            let is_missing = |path: &PathBuf| phase.plans.iter().all(|plan| PlanId::of(plan) != PlanId::of(path));
            for path in self.files_in(&dir, plan::is_plan_file).into_iter().filter(is_missing) {
                let (place, text) = (Location::file(&path), "this plan is in a folder that is not read");
                let diagnostic = if is_layout {
                    Diagnostic::error(MISNAMED, &place, text)
                } else {
                    Diagnostic::warning(MISNAMED, &place, text)
                };
                found.push(
                    diagnostic
                        .with_help(format!("move it into `{}` to run it, or out of that folder", phase.dir.display())),
                );
            }
        }
        found
    }

    /// The files of the phase in `dir` whose names are `wanted`.
    pub(crate) fn files_in(&self, dir: &Path, wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
        let nested = Some(dir.join(NESTED)).filter(|nested| self.phase_folder(nested) == dir);
        let mut files = Vec::new();
        for dir in std::iter::once(dir.to_owned()).chain(nested) {
            let names =
                fs::read_dir(self.root.join(&dir)).into_iter().flatten().flatten().map(|entry| entry.file_name());
            files.extend(names.filter(|name| wanted(&name.to_string_lossy())).map(|name| dir.join(name)));
        }
        files.sort();
        files
    }

    /// The folder of the phase whose plans are in `dir`.
    fn phase_folder<'a>(&self, dir: &'a Path) -> &'a Path {
        let is_phase =
            |dir: &&Path| self.gsd.numbering.split(&dir.file_name().unwrap_or_default().to_string_lossy()).is_some();
        dir.parent().filter(|_| dir.ends_with(NESTED)).filter(is_phase).unwrap_or(dir)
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

    /// The folders in `phases/`, and the current milestone's in `milestones/`, with their plans not yet listed.
    fn current_folders(&self, home: &Path) -> Vec<Phase> {
        let unlisted = |dir| Phase::new(dir, Vec::new(), &self.gsd.numbering);
        let mut phases: Vec<_> = self.folders_in(&home.join("phases")).map(unlisted).collect();
        let roadmap = std::cell::LazyCell::new(|| self.roadmap_in(home));
        for milestone in self.folders_in(&home.join("milestones")) {
            let folders = self.folders_in(&milestone).chain(self.folders_in(&milestone.join("phases")));
            for phase in folders.map(unlisted).filter(|phase| self.is_under_way(phase, &roadmap)) {
                if phases.iter().all(|other| other.number != phase.number) {
                    phases.push(phase);
                }
            }
        }
        phases.sort_by(|a, b| (&a.number, &a.dir).cmp(&(&b.number, &b.dir)));
        phases
    }

    fn folders_in(&self, parent: &Path) -> impl Iterator<Item = PathBuf> + use<> {
        let (entries, parent) =
            (fs::read_dir(self.root.join(parent)).into_iter().flatten().flatten(), parent.to_owned());
        entries.filter(|entry| entry.path().is_dir()).map(move |entry| parent.join(entry.file_name()))
    }

    pub(super) fn no_such_phase(&self, spec: &str) -> ProjectError {
        if !self.planning().is_dir() {
            return ProjectError::NoPlanning(self.directory.clone());
        }
        let phases = self.current_folders(&self.home());
        let names: Vec<_> = phases.iter().map(Phase::name).collect();
        let last_part = spec.trim_end_matches('/').rsplit('/').next().unwrap_or(spec);
        let near = match self.gsd.numbering.split(last_part) {
            // Every number is a near miss of another, so a number is only suggested with a wrong slug.
            Some((number, _)) => phases.iter().find(|phase| phase.number == number).map(Phase::name),
            None => diagnostic::suggest(last_part, phases.iter().map(|phase| phase.slug.as_str()))
                .and_then(|slug| names.iter().find(|name| name.ends_with(slug)).cloned()),
        };
        let current = phases.into_iter().map(|phase| phase.number).collect();
        ProjectError::NoSuchPhase { spec: spec.to_owned(), near, current }
    }
}
