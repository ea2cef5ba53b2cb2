//! Chooses the files that an agent should read for a task.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use crate::plan::{Plan, Task};

/// What every fresh agent should know, where the project has it.
const BACKGROUND: &[&str] =
    &[".planning/STATE.md", ".planning/config.json", "CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", "GEMINI.md"];

/// Where GSD installs its workflows. They tell an agent to run the whole plan and keep the books itself.
const GSD_INSTALLS: &[&str] = &["get-shit-done", "gsd-core"];

/// The folder in which an agent works.
pub(crate) struct Workplace<'a> {
    pub dir: &'a Path,
    /// Rewrites the absolute paths in a plan's text so that they lead into `dir`.
    pub localise: &'a dyn Fn(&str) -> String,
}

impl Workplace<'_> {
    /// A path as a plan wrote it, from the working folder; `None` if it leads elsewhere.
    pub(super) fn relative(&self, written: &str) -> Option<PathBuf> {
        let path = PathBuf::from(if written.starts_with('/') { (self.localise)(written) } else { written.into() });
        let parts = path.strip_prefix(self.dir).unwrap_or(&path).components();
        let inside = |part| matches!(part, Component::Normal(_)).then_some(part);
        let path: PathBuf = parts.filter(|part| *part != Component::CurDir).map(inside).collect::<Option<_>>()?;
        (!path.as_os_str().is_empty()).then_some(path)
    }

    /// Plans often name a neighbour, such as `07-CONTEXT.md`, without its folder.
    fn find(&self, written: &str, plan: &Plan) -> Option<PathBuf> {
        let path = self.relative(written)?;
        let neighbour = plan.path.parent()?.join(&path);
        [path, neighbour].into_iter().find(|path| self.dir.join(path).is_file())
    }
}

/// The plan, then each useful file that exists, once. An agent that is `continuing` has read the background.
pub(super) fn files_to_read(plan: &Plan, task: &Task, place: &Workplace, continuing: bool) -> Vec<PathBuf> {
    let background = BACKGROUND.iter().map(PathBuf::from).filter(|path| !continuing && place.dir.join(path).is_file());
    let references = plan.references.iter().filter(|_| !continuing);
    let named = task.read_first.iter().chain(references).filter(|written| !is_gsd_workflow(written));
    let named = named.filter_map(|written| place.find(without_lines(written), plan));
    let mut seen = HashSet::new();
    [plan.path.clone()].into_iter().chain(background).chain(named).filter(|path| seen.insert(path.clone())).collect()
}

fn is_gsd_workflow(path: &str) -> bool {
    let parts: Vec<_> = path.split(['/', '\\']).collect();
    let is_tool_folder = |part: &str| part.starts_with('.') && part.len() > 2;
    let inside_tool = parts.iter().skip_while(|part| !is_tool_folder(part)).take(3);
    inside_tool.into_iter().any(|part| GSD_INSTALLS.contains(part))
}

/// `src/a.rs:10-20` and `notes.md#usage` name whole files.
fn without_lines(written: &str) -> &str {
    written.trim_start_matches('@').split([':', '#']).next().unwrap_or(written)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gsd_installs_are_told_from_a_project_of_that_name() {
        for path in [
            "/Users/me/.claude/get-shit-done/workflows/execute-plan.md",
            "C:\\Users\\me\\.claude/get-shit-done/templates/summary.md",
            "./.claude/gsd-core/workflows/execute-plan.md",
            "~/.config/opencode/get-shit-done/workflows/execute-plan.md",
        ] {
            assert!(is_gsd_workflow(path), "{path}");
        }
        assert!(!is_gsd_workflow("/home/me/get-shit-done/src/main.js"));
    }
}
