//! Works out which plans the user means, and checks them among their neighbours.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Report;
use crate::error::{Error, ErrorKind, Fault};
use crate::format;
use crate::plan::is_plan_file;
use crate::project::{MISNAMED, PLANNING, Phase, PhaseEntry, Project, ProjectError};
use crate::roster::Roster;
use crate::schedule::{CYCLE, Schedule, Selection};

#[derive(Debug, thiserror::Error)]
#[error("there is no file `{0}`")]
struct NoSuchFile(String);

impl Fault for NoSuchFile {
    fn class(&self) -> (ErrorKind, &'static str) {
        (ErrorKind::NotFound, "plan_not_found")
    }
}

/// Checks phases and files; with neither, every current phase, or the task lists of a project without phases.
/// `all` adds every plan under `.planning/`.
pub(crate) fn validate(project: &Project, targets: &[String], all: bool) -> Result<Report, Error> {
    let mut own = Batch::new(project.clone());
    let mut others = BTreeMap::new();
    if all || targets.is_empty() {
        if project.planning().is_dir() {
            own.add_phases(if all { project.all_phases() } else { project.phases() });
        } else if !own.add_lists_under(Path::new("")) {
            return Err(ProjectError::NoPlanning(project.directory.clone()).into());
        }
    }
    for target in targets {
        let typed = project.directory.join(target);
        let folder = if typed.is_dir() { &typed } else { typed.parent().unwrap_or(&typed) };
        // A path may lead into another project, such as a package of a monorepo.
        let root = if typed.exists() { Project::find_root(folder)? } else { project.root.clone() };
        if root == project.root || project.locate(&typed).is_some_and(|path| path.starts_with(PLANNING)) {
            own.add(target)?;
            continue;
        }
        let batch = match others.entry(root) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Batch::new(Project::discover(folder, project.config_file.as_deref())?)),
        };
        batch.add(&typed.to_string_lossy())?;
    }
    let mut report = own.check()?;
    for batch in others.into_values() {
        let more = batch.check()?;
        report.plans.extend(more.plans);
        report.diagnostics.extend(more.diagnostics);
    }
    Ok(report)
}

/// [`validate`] for a caller who may name nothing outside the project.
pub(crate) fn validate_within(project: &Project, targets: &[String], all: bool) -> Result<Report, Error> {
    let is_outside =
        |target: &&String| project.directory.join(target).exists() && project.locate(target.as_ref()).is_none();
    match targets.iter().find(is_outside) {
        Some(spec) => Err(ProjectError::OutsideProject { spec: spec.clone(), root: project.root.clone() }.into()),
        None => validate(project, targets, all),
    }
}

/// What was asked for within one project.
struct Batch {
    project: Project,
    /// Whole folders are read, because a plan's order depends on its neighbours.
    folders: BTreeMap<PathBuf, Phase>,
    wanted: HashSet<PathBuf>,
}

impl Batch {
    fn new(project: Project) -> Self {
        Self { project, folders: BTreeMap::new(), wanted: HashSet::new() }
    }

    fn add(&mut self, target: &str) -> Result<(), Error> {
        let typed = Path::new(target);
        let is_path = target.contains('/') || target.starts_with('.');
        let located = self.project.locate(typed);
        if let Some(list) = located.as_ref().and_then(|path| format::list_at(&self.project, path)) {
            self.add_phases([list]);
            return Ok(());
        }
        match located {
            Some(path) if self.project.root.join(&path).is_file() => self.add_file(path),
            Some(dir)
                if (is_path || self.project.phase(target).is_err()) && self.project.phase_at(&dir).plans.is_empty() =>
            {
                self.add_lists_under(&dir);
                self.add_phases(self.project.all_phases().into_iter().filter(|phase| phase.dir.starts_with(&dir)));
            }
            None if is_path && typed.extension().is_some_and(is_file_ending) || target.ends_with(".md") => {
                self.add_missing(target)?;
            }
            _ => self.add_phases([format::phase(&self.project, target)?]),
        }
        Ok(())
    }

    /// Says whether there are any.
    fn add_lists_under(&mut self, folder: &Path) -> bool {
        let lists = format::lists(&self.project, folder);
        let any = !lists.is_empty();
        self.add_phases(lists);
        any
    }

    fn add_phases(&mut self, phases: impl IntoIterator<Item = Phase>) {
        for phase in phases {
            self.wanted.extend(phase.plans.iter().cloned());
            self.folders.entry(phase.dir.clone()).or_insert(phase);
        }
    }

    /// A hook hands over whatever changed under `.planning/`, so there only plans count. Elsewhere, any name will do.
    fn add_file(&mut self, path: PathBuf) {
        if path.starts_with(PLANNING) && !names_a_plan(&path) {
            return;
        }
        let dir = path.parent().unwrap_or(&path);
        let folder = self.folders.entry(dir.to_owned()).or_insert_with(|| self.project.phase_at(dir));
        if let Err(place) = folder.plans.binary_search(&path) {
            folder.plans.insert(place, path.clone());
        }
        self.wanted.insert(path);
    }

    /// A hook may also name what a commit deletes. The plans left beside a deleted one may have needed it.
    fn add_missing(&mut self, target: &str) -> Result<(), NoSuchFile> {
        let typed = Path::new(target);
        if typed.iter().any(|part| part == PLANNING) && !names_a_plan(typed) {
            return Ok(());
        }
        let mut committed = Command::new("git");
        committed.current_dir(&self.project.directory).args(["cat-file", "-e", &format!("HEAD:./{target}")]);
        if !committed.output().is_ok_and(|output| output.status.success()) {
            return Err(NoSuchFile(target.to_owned()));
        }
        let dir = typed.parent().and_then(|dir| self.project.locate(dir));
        self.add_phases(dir.map(|dir| self.project.phase_at(&dir)));
        Ok(())
    }

    fn check(self) -> Result<Report, Error> {
        let Self { project, folders, wanted } = self;
        let mut phases: Vec<_> = folders.into_values().collect();
        phases.sort_by(|a, b| (a.dir.parent(), &a.number).cmp(&(b.dir.parent(), &b.number)));
        let phases = phases.into_iter().map(PhaseEntry::from).collect();
        let schedule = Schedule::survey(&project, &Roster::load(&project), phases, &Selection::default())?;
        let mut report = Report::new(&schedule);
        report.plans.retain(|plan| wanted.contains(&plan.path));
        // A cycle is reported at only one of its plans, and leaves the order of all in doubt.
        report
            .diagnostics
            .retain(|diagnostic| wanted.contains(&diagnostic.path) || [CYCLE, MISNAMED].contains(&diagnostic.code));
        report.diagnostics.splice(..0, project.warnings);
        Ok(report)
    }
}

fn names_a_plan(path: &Path) -> bool {
    path.file_name().is_some_and(|name| is_plan_file(&name.to_string_lossy()))
}

/// `.json` ends a file's name, but `.1-hotfix` ends a phase's.
fn is_file_ending(extension: &std::ffi::OsStr) -> bool {
    extension.as_encoded_bytes().iter().all(u8::is_ascii_alphabetic)
}
