//! One attempt at a task as a launch request. The dry run shows exactly what a run would send.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::session::Session;
use crate::plan::{Plan, Task};
use crate::project::{ScopePolicy, Settings};
use crate::prompt::{History, Prompt, PromptError, TaskPrompt, Templates, Workplace};
use crate::schedule::Assignment;
use crate::spawn::{Handle, LaunchRequest, Role};
use crate::verify;

pub(crate) struct Brief<'a> {
    pub plan: &'a Plan,
    pub task: &'a Task,
    pub assignment: &'a Assignment,
    pub attempt: u32,
    pub workdir: &'a Path,
    pub project_root: &'a Path,
    /// Earlier tasks' notes, and the user's answers.
    pub notes: &'a [String],
    /// What failed in the last attempt, or what the user asked for at a checkpoint.
    pub feedback: Option<&'a str>,
    pub known_failures: &'a [String],
    pub old_failures: &'a [String],
    /// Partial work is in the folder.
    pub interrupted: bool,
    /// The one that the launch carries on.
    pub session: Option<&'a Session>,
}

impl Brief<'_> {
    pub(crate) fn prompt(&self, settings: &Settings, templates: &Templates) -> Result<Prompt, PromptError> {
        let &Self { plan, task, assignment, attempt, workdir, project_root, .. } = self;
        let &Self { notes, feedback, known_failures, old_failures, interrupted, .. } = self;
        // A skill in a folder that git ignores is only in the checkout.
        let locate =
            |skill: &PathBuf| if workdir.join(skill).exists() { skill.clone() } else { project_root.join(skill) };
        let prompt = TaskPrompt {
            plan,
            task,
            place: Workplace { dir: workdir, localise: &|text| verify::localise(text, workdir, project_root) },
            skills: &assignment.agent.skills.iter().map(locate).collect::<Vec<_>>(),
            write_scope: &assignment.write_scope,
            strict_scope: settings.scope == ScopePolicy::Strict,
            history: History {
                attempt,
                notes,
                feedback,
                known_failures,
                old_failures,
                interrupted,
                session_tasks: self.session_tasks(),
            },
        };
        prompt.render(templates)
    }

    fn session_tasks(&self) -> &[u32] {
        self.session.map_or(&[], |session| &session.tasks)
    }

    /// The caller adds what only a run knows: `budget_usd`, `writable` and the worktree's `env`.
    pub(crate) fn request(&self, prompt: Prompt, settings: &Settings, handle: Handle) -> LaunchRequest {
        let &Self { plan, task, assignment, attempt, workdir, project_root, .. } = self;
        // A role that travels inside the prompt is already in the session.
        let needs_role = assignment.harness.takes_role() || self.session_tasks().is_empty();
        let agent = &assignment.agent;
        let env = [
            ("PLANWAVE_PLAN", plan.id.to_string()),
            ("PLANWAVE_TASK", task.number.to_string()),
            ("PLANWAVE_ATTEMPT", attempt.to_string()),
            ("PLANWAVE_AGENT", agent.name.clone()),
        ];
        LaunchRequest {
            title: format!("{} task {}", plan.id, task.number),
            backend: settings.backend,
            role: needs_role.then(|| Role { name: agent.name.clone(), text: agent.role.clone() }),
            tools: assignment.tools(),
            model: assignment.model.clone(),
            effort: assignment.effort,
            resume: self.session.map(|session| session.resume.clone()),
            env: BTreeMap::from(env.map(|(name, value)| (name.to_owned(), value))),
            files_to_read: prompt.files_to_read,
            files_to_write: prompt.files_to_write,
            idle_timeout: Some(settings.idle_timeout),
            time_limit: Some(settings.task_timeout),
            sandbox: settings.sandbox,
            repository: project_root.to_owned(),
            ..LaunchRequest::new(handle, assignment.harness.clone(), workdir, prompt.text)
        }
    }
}
