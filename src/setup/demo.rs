//! The scratch project of `planwave demo`.

use std::fs;
use std::path::PathBuf;

use crate::error::{At, Error};
use crate::project::{Project, Settings};
use crate::run::RunError;
use crate::text;
use crate::workspace::Git;

/// Each file's place in the project, and its source under `templates/demo/`.
macro_rules! files {
    ($($path:literal <- $source:literal,)*) => {
        [$(($path, include_str!(concat!("../../templates/demo/", $source)))),*]
    };
}

pub(crate) const GOAL: &str = "Count and rank words";

const FILES: [(&str, &str); 10] = files![
    "planwave.toml" <- "planwave.toml",
    "scripted-agent.sh" <- "scripted-agent.sh",
    ".claude/agents/shell-pro.md" <- "shell-pro.md",
    ".claude/agents/tech-writer.md" <- "tech-writer.md",
    ".planning/available_agents.md" <- "available_agents.md",
    "prepared/01-01-PLAN.md" <- "01-01-PLAN.md",
    "prepared/01-02-PLAN.md" <- "01-02-PLAN.md",
    "prepared/01-03-PLAN.md" <- "01-03-PLAN.md",
    "prepared/01-04-PLAN.md" <- "01-04-PLAN.md",
    "prepared/01-05-PLAN.md" <- "01-05-PLAN.md",
];

/// Makes the project in `dir`, which must be new or empty, or else in a new temporary folder.
pub(crate) fn create(dir: Option<PathBuf>) -> Result<Project, Error> {
    let root = match dir {
        Some(dir) if fs::read_dir(&dir).is_ok_and(|mut entries| entries.next().is_some()) => {
            return Err(RunError::Invalid("the demo needs a new or empty folder").into());
        }
        Some(dir) => dir,
        None => tempfile::Builder::new()
            .prefix("planwave-demo-")
            .tempdir()
            .at("create a folder in", &std::env::temp_dir())?
            .keep(),
    };
    for (path, contents) in FILES {
        let path = root.join(path);
        text::write_atomically(&path, contents).at("write", &path)?;
    }

    let git = Git::new(&root).without_hooks();
    git.run(&["init", "-q", "--initial-branch=main"])?;
    // The demo must work before git has been told who the user is.
    for (key, value) in
        [("user.name", "planwave demo"), ("user.email", "demo@example.com"), ("commit.gpgsign", "false")]
    {
        git.run(&["config", key, value])?;
    }
    git.run(&["add", "--all", "--force"])?;
    git.run(&["commit", "-q", "-m", "chore: set up the demo"])?;

    let mut project = Project::discover(&root, None)?;
    // Whatever the user's own settings say, no other agent may be started, and nobody notified.
    let settings = &mut project.settings;
    let Settings { default_harness, planner_harness, review_harness, verifier_harness, .. } = settings;
    for harness in [default_harness, planner_harness, review_harness, verifier_harness] {
        *harness = Some("scripted".into());
    }
    (settings.fallback_harness, settings.conflict_harness, settings.notify) = (None, None, None);
    settings.worktree_dir = Some(std::env::temp_dir());
    Ok(project)
}
