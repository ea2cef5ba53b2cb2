//! What the benchmarks need from outside: real projects, and GSD itself.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Sandbox, in_checkout};

/// Each subfolder of `BENCH_CORPUS` that has a `.planning/`.
pub(crate) fn projects() -> Result<Vec<PathBuf>, String> {
    let missing = || "set BENCH_CORPUS to a folder of GSD projects".to_owned();
    let corpus = std::env::var_os("BENCH_CORPUS").and_then(|path| fs::canonicalize(path).ok()).ok_or_else(missing)?;
    let projects: Vec<_> = sorted(&corpus).into_iter().filter(|path| path.join(".planning").is_dir()).collect();
    Some(projects).filter(|projects| !projects.is_empty()).ok_or_else(missing)
}

/// The unpacked `get-shit-done-cc` package.
pub(crate) fn gsd() -> Result<PathBuf, String> {
    let folder = std::env::var_os("BENCH_GSD").map_or_else(|| in_checkout("target/tools/gsd"), PathBuf::from);
    fs::canonicalize(folder).map_err(|_| "run .ci/install/gsd.sh, or set BENCH_GSD".to_owned())
}

pub(crate) fn program(name: &str) -> Result<PathBuf, String> {
    which::which(name).map_err(|_| format!("`{name}` is not installed"))
}

/// The folders of a project's current phases.
pub(crate) fn phases(project: &Path) -> Vec<PathBuf> {
    sorted(&project.join(".planning/phases")).into_iter().filter(|phase| !plans(phase).is_empty()).collect()
}

pub(crate) fn plans(phase: &Path) -> Vec<PathBuf> {
    sorted(phase).into_iter().filter(|path| path.to_string_lossy().ends_with("PLAN.md")).collect()
}

/// Every folder of a project that holds plans, archives included.
pub(crate) fn plan_folders(sandbox: &Sandbox, project: &Path) -> Vec<String> {
    let report = sandbox.run(&["-C", &project.to_string_lossy(), "validate", "--all", "--json"]).json();
    let paths = items(&report["plans"]).iter().filter_map(|plan| plan["path"].as_str()?.rsplit_once('/'));
    let mut folders: Vec<_> = paths.map(|(folder, _)| folder.to_owned()).collect();
    folders.dedup();
    folders
}

/// A dry run, which runs none of the project's commands.
pub(crate) fn dry_run(sandbox: &Sandbox, project: &Path, args: &[&str]) -> Value {
    let project = project.to_str().expect("a UTF-8 path");
    sandbox.run(&[&["-C", project, "execute-phase", "--dry-run", "--json"], args].concat()).json()
}

#[track_caller]
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().expect("a list")
}

fn sorted(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
