//! From what the user typed to the phase that runs. A task list is a phase of one file.

use std::path::{Path, PathBuf};

use super::discover::{list_beside, lists_under};
use super::error::FormatError;
use super::list::{Place, TASKS_FILE, dialects};
use super::registry;
use crate::error::Error;
use crate::plan;
use crate::project::{PLANNING, Phase, Project, ProjectError};

/// The phase that `spec` names: one of GSD's, a plan or a list by its path, or a feature by its folder or its name.
pub(crate) fn phase(project: &Project, spec: &str) -> Result<Phase, Error> {
    let (of_gsd, path) = (project.phase(spec), project.locate(Path::new(spec)));
    let is_gsds = |phase: &Phase| {
        phase.dir.starts_with(PLANNING) || phase.plans.iter().any(|plan| list_at(project, plan).is_none())
    };
    if of_gsd.as_ref().is_ok_and(is_gsds) || spec.trim().is_empty() {
        return Ok(of_gsd?);
    }
    if let Some(list) = path.as_ref().and_then(|path| list_at(project, path)) {
        return Ok(list);
    }
    if let Some(folder) = sole_plan(project, spec).as_deref().and_then(Path::parent) {
        return Ok(project.phase_at(folder));
    }
    let mut lists = match &path {
        Some(path) if path.starts_with(PLANNING) => Vec::new(),
        Some(file) if project.root.join(file).is_file() => {
            let is_plan = plan::load(&project.root, file).is_ok_and(|text| dialects::is_gsd(&text));
            return if is_plan {
                Ok(one_file(project, file))
            } else {
                Err(FormatError::NoTasks(spec.to_owned()).into())
            };
        }
        Some(folder) => lists_under(&project.root, folder),
        None => {
            let is_named = |path: &Path| {
                path.parent().is_some_and(|folder| folder.ends_with(spec))
                    || path.file_stem().is_some_and(|stem| stem == spec)
                    || Place { root: &project.root, path }.name() == spec
            };
            lists_under(&project.root, Path::new("")).into_iter().filter(|(path, _)| is_named(path)).collect()
        }
    };
    match of_gsd {
        _ if lists.len() == 1 => Ok(one_file(project, &lists.remove(0).0)),
        _ if lists.len() > 1 => Err(FormatError::Choose(lists).into()),
        Err(ProjectError::NoPlanning(_) | ProjectError::NoSuchPhase { .. })
            if path.is_none() && looks_like_a_list(spec) =>
        {
            Err(FormatError::Missing(spec.to_owned()).into())
        }
        found => Ok(found?),
    }
}

/// The list that a file is or goes with, or that a feature's folder holds. `path` is from the root.
pub(crate) fn list_at(project: &Project, path: &Path) -> Option<Phase> {
    let root = &project.root;
    let file = if root.join(path).is_dir() {
        path.join(TASKS_FILE)
    } else {
        list_beside(root, path).unwrap_or(path.to_owned())
    };
    (root.join(&file).is_file() && registry::of_list(root, &file).is_some()).then(|| one_file(project, &file))
}

/// The file, if `spec` names one plan of a GSD phase.
pub(crate) fn sole_plan(project: &Project, spec: &str) -> Option<PathBuf> {
    project.locate(Path::new(spec)).filter(|path| {
        path.file_name().is_some_and(|name| plan::is_plan_file(&name.to_string_lossy()))
            && project.root.join(path).is_file()
            && list_at(project, path).is_none()
    })
}

/// The lists in `folder` and below.
pub(crate) fn lists(project: &Project, folder: &Path) -> Vec<Phase> {
    lists_under(&project.root, folder).iter().map(|(path, _)| one_file(project, path)).collect()
}

/// The answer to a run without a path where there is no roadmap: what could be run instead, if anything.
pub(crate) fn choice(project: &Project) -> Option<FormatError> {
    Some(lists_under(&project.root, Path::new(""))).filter(|lists| !lists.is_empty()).map(FormatError::Choose)
}

fn one_file(project: &Project, path: &Path) -> Phase {
    let name = Place { root: &project.root, path }.name();
    Phase { number: name.into(), slug: String::new(), dir: path.to_owned(), plans: vec![path.to_owned()] }
}

fn looks_like_a_list(spec: &str) -> bool {
    !spec.contains(PLANNING) && (spec.ends_with(".md") || spec.contains('/'))
}
