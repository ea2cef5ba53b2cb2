//! The prompt for one task of a plan.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::reading::{Reading, Workplace};
use super::{PromptError, Templates};
use crate::plan::{Expect, FilePattern, Plan, PlanId, Task};
use crate::text;

/// The agent reads the plan anyway; the prompt repeats only enough of its aim to set the scene.
const OBJECTIVE_WIDTH: usize = 300;

/// A longer task of a list is mostly code, and is read in the file instead.
const LONGEST_QUOTE: usize = 12_000;

/// What has happened before this launch.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub(crate) struct History<'a> {
    pub attempt: u32,
    /// Earlier tasks' notes, and the user's answers.
    pub notes: &'a [String],
    /// What failed in the last attempt, or what the user asked for at a checkpoint.
    pub feedback: Option<&'a str>,
    pub known_failures: &'a [String],
    /// The project's commands that failed before the run.
    pub old_failures: &'a [String],
    /// Partial work is in the folder.
    pub interrupted: bool,
    /// The tasks that the same harness session has been given. It has the rules, and has read their files.
    #[serde(skip)]
    pub session_tasks: &'a [u32],
}

pub(crate) struct TaskPrompt<'a> {
    pub plan: &'a Plan,
    pub task: &'a Task,
    pub place: Workplace<'a>,
    /// Files that come with the agent's role.
    pub skills: &'a [PathBuf],
    /// The agent's own; the plan may have another.
    pub write_scope: &'a [FilePattern],
    /// Any undeclared file fails the attempt.
    pub strict_scope: bool,
    pub history: History<'a>,
}

/// A prompt, and the files that it names.
pub(crate) struct Prompt {
    pub text: String,
    /// All that the task needs, even if the session has read it.
    pub files_to_read: Vec<PathBuf>,
    /// Those that this prompt asks for, and those that it only names.
    pub listed: Vec<PathBuf>,
    pub available: Vec<PathBuf>,
    pub files_to_write: Vec<PathBuf>,
}

/// The variables of `task.md`, as `docs/scheduling.md` lists them.
#[derive(Serialize)]
struct Values<'a> {
    plan: &'a PlanId,
    plan_path: &'a Path,
    objective: String,
    number: u32,
    task_count: usize,
    name: String,
    first_line: usize,
    last_line: usize,
    list: Option<ListValues>,
    checkpoint: bool,
    tdd: bool,
    precondition: Option<String>,
    workdir: &'a Path,
    absolute_paths: bool,
    continuing: bool,
    reading: String,
    files_to_read: Vec<PathBuf>,
    files_to_write: Vec<PathBuf>,
    write_scopes: Vec<&'a [FilePattern]>,
    strict_scope: bool,
    gates: Vec<GateValues>,
    other_checks: bool,
    #[serde(flatten)]
    history: History<'a>,
}

/// For a task from a task list.
#[derive(Serialize)]
struct ListValues {
    header_lines: usize,
    to_do: Option<String>,
    /// The lines of the task's boxes that are done, or for no agent.
    other_boxes: Vec<usize>,
    is_last: bool,
}

#[derive(Serialize)]
struct GateValues {
    command: String,
    expectation: Option<&'static str>,
}

impl TaskPrompt<'_> {
    pub(crate) fn render(&self, templates: &Templates) -> Result<Prompt, PromptError> {
        let &Self { plan, task, ref place, skills, write_scope, strict_scope, history } = self;
        let localise = place.localise;
        let gates = task.checks.iter().filter_map(|check| {
            let expectation = match check.gate.as_ref()?.expect {
                Expect::Success => None,
                Expect::NoMatches => Some("must find nothing"),
                Expect::NoOutput => Some("must print nothing"),
            };
            Some(GateValues { command: localise(&check.command), expectation })
        });
        let texts = task.checks.iter().map(|check| &check.command).chain([&task.text]);
        let whole = Reading::for_task(plan, task, skills, place);
        let files_to_read = whole.must.clone();
        let earlier = plan.tasks.iter().filter(|task| history.session_tasks.contains(&task.number));
        let reading = earlier.fold(whole, |left, task| left.without(&Reading::for_task(plan, task, skills, place)));
        // A project's own template may know only `files_to_read`, and would then hide the rest.
        let is_sorted = templates.uses("task", "reading");
        let mut listed: Vec<PathBuf> = reading.all().cloned().collect();
        let available = listed.split_off(if is_sorted { reading.must.len() } else { listed.len() });
        let values = Values {
            plan: &plan.id,
            plan_path: &plan.path,
            objective: text::one_line(&localise(first_paragraph(&plan.objective)), OBJECTIVE_WIDTH),
            number: task.number,
            task_count: plan.tasks.len(),
            name: localise(&task.name),
            first_line: *task.lines.start(),
            last_line: *task.lines.end(),
            list: plan.format.is_list().then(|| ListValues {
                header_lines: plan.listed.header_lines,
                is_last: task.listed.is_last,
                to_do: (task.request().len() <= LONGEST_QUOTE).then(|| localise(task.request())),
                other_boxes: task
                    .listed
                    .boxes
                    .iter()
                    .filter(|each| !each.awaits_tick())
                    .map(|each| each.line)
                    .collect(),
            }),
            checkpoint: task.checkpoint().is_some(),
            tdd: task.tdd,
            precondition: task.precondition.as_deref().map(localise),
            workdir: place.dir,
            absolute_paths: texts.into_iter().any(|text| localise(text) != *text),
            continuing: !history.session_tasks.is_empty(),
            reading: reading.render(templates)?,
            files_to_read: listed,
            files_to_write: task.files.iter().filter_map(|file| place.relative(file.as_str())).collect(),
            write_scopes: [&plan.write_scope, write_scope].into_iter().filter(|scope| !scope.is_empty()).collect(),
            strict_scope: strict_scope && plan.declares_files(),
            gates: gates.collect(),
            other_checks: task.checks.iter().any(|check| check.gate.is_none()),
            history,
        };
        let text = templates.render("task", &values)?;
        Ok(Prompt {
            text,
            files_to_read,
            listed: values.files_to_read,
            available,
            files_to_write: values.files_to_write,
        })
    }
}

fn first_paragraph(text: &str) -> &str {
    text.trim().split("\n\n").next().unwrap_or_default()
}
