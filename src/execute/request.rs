//! One attempt at a task as a launch request. The dry run shows exactly what a run would send.

use std::collections::BTreeMap;
use std::path::Path;

use crate::plan::{Plan, Task};
use crate::project::{ScopePolicy, Settings};
use crate::prompt::{History, PromptError, TaskPrompt, Templates, Workplace};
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
    /// Partial work is in the folder.
    pub interrupted: bool,
    /// The launch resumes the session that did the previous task, so it needs no introduction.
    pub continuing: bool,
}

/// The caller adds what only a run knows: `resume`, `budget_usd`, `writable` and the worktree's `env`.
pub(crate) fn task_request(
    brief: &Brief,
    settings: &Settings,
    templates: &Templates,
    handle: Handle,
) -> Result<LaunchRequest, PromptError> {
    let &Brief { plan, task, assignment, attempt, workdir, project_root, .. } = brief;
    let &Brief { notes, feedback, known_failures, interrupted, continuing, .. } = brief;
    let prompt = TaskPrompt {
        plan,
        task,
        place: Workplace { dir: workdir, localise: &|text| verify::localise(text, workdir, project_root) },
        write_scope: &assignment.write_scope,
        strict_scope: settings.scope == ScopePolicy::Strict,
        history: History { attempt, notes, feedback, known_failures, interrupted, continuing },
    };
    let prompt = prompt.render(templates)?;
    let agent = &assignment.agent;
    let env = [
        ("PLANWAVE_PLAN", plan.id.to_string()),
        ("PLANWAVE_TASK", task.number.to_string()),
        ("PLANWAVE_ATTEMPT", attempt.to_string()),
        ("PLANWAVE_AGENT", agent.name.clone()),
    ];
    Ok(LaunchRequest {
        title: format!("{} task {}", plan.id, task.number),
        backend: settings.backend,
        role: Some(Role { name: agent.name.clone(), text: agent.role.clone() }),
        model: assignment.model.clone(),
        effort: assignment.effort,
        env: BTreeMap::from(env.map(|(name, value)| (name.to_owned(), value))),
        files_to_read: prompt.files_to_read,
        files_to_write: prompt.files_to_write,
        idle_timeout: Some(settings.idle_timeout),
        time_limit: Some(settings.task_timeout),
        sandbox: settings.sandbox,
        repository: project_root.to_owned(),
        ..LaunchRequest::new(handle, assignment.harness.clone(), workdir, prompt.text)
    })
}
