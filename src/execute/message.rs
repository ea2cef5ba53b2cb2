//! Commit messages in GSD's form: `type(NN-MM): description`.

use super::Job;
use crate::event::Change;
use crate::plan::{Plan, Task, without_label};
use crate::text;

const SUBJECT_WIDTH: usize = 72;

/// The first word of a task's name, and the type that it implies.
const TYPES: [(&str, &[&str]); 6] = [
    ("fix", &["fix", "correct", "repair", "resolve"]),
    ("test", &["test", "tests", "red"]),
    ("refactor", &["refactor", "rename", "move", "extract", "simplify", "split"]),
    ("perf", &["optimise", "optimize", "speed"]),
    ("docs", &["document", "docs"]),
    ("chore", &["install", "configure", "upgrade", "bump", "scaffold", "remove", "delete"]),
];

pub(super) fn for_task(plan: &Plan, task: &Task, agent: &str, changes: &[Change]) -> String {
    let description = description(&task.name);
    let subject = format!("{}({}): {description}", commit_type(&description, changes), plan.id);
    let mut message =
        format!("{}\n\nPlanwave-Task: {}/{}", text::one_line(&subject, SUBJECT_WIDTH), plan.id, task.number);
    if task.checkpoint().is_none() {
        message += &format!("\nPlanwave-Agent: {}", text::one_line(agent, SUBJECT_WIDTH));
    }
    message
}

/// `problems` are those that the fix is to mend.
pub(super) fn for_fix(plan: &Plan, task: &Task, problems: &[&str]) -> String {
    let subject = format!("fix({}): correct \"{}\"", plan.id, text::one_line(&description(&task.name), 45));
    let body: String =
        problems.iter().flat_map(|problem| ["- ".into(), text::one_line(problem, 96), "\n".into()]).collect();
    format!("{subject}\n\n{body}\nPlanwave-Task: {}/{}", plan.id, task.number)
}

pub(super) fn for_merge(job: &Job) -> String {
    format!("Merge branch '{}' into plan {}", job.target, job.plan.plan.id)
}

/// The name without `Task 1:`, in the case and punctuation that commit linters ask for.
fn description(name: &str) -> String {
    let name = without_label(name).trim_end_matches('.');
    let mut letters = name.chars();
    let first = letters.next().unwrap_or(' ');
    // `API` and `OAuth` keep their capitals.
    let is_plain_word = !letters.clone().take_while(|c| c.is_alphanumeric()).any(char::is_uppercase);
    if is_plain_word { first.to_lowercase().chain(letters).collect() } else { name.to_owned() }
}

fn commit_type(description: &str, changes: &[Change]) -> &'static str {
    let verb = description.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default().to_lowercase();
    let all = |fits: fn(&str) -> bool| {
        !changes.is_empty() && changes.iter().all(|c| fits(&c.path.to_string_lossy().to_lowercase()))
    };
    let is_test = |path: &str| path.split(['/', '.', '_', '-']).any(|part| matches!(part, "test" | "tests" | "spec"));
    match TYPES.iter().find(|(_, verbs)| verbs.contains(&verb.as_str())) {
        _ if all(|path| path.ends_with(".md")) => "docs",
        Some((commit_type, _)) => commit_type,
        None if all(is_test) => "test",
        None => "feat",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::ChangeKind;

    #[test]
    fn the_subject_follows_the_name_and_the_files() {
        for (name, file, expected) in [
            ("Task 1: Add the backend.", "a.rs", "feat: add the backend"),
            ("Task 2b: Fix login: retry once", "a.rs", "fix: fix login: retry once"),
            ("Task 2 (GREEN): Parse dates", "a.rs", "feat: parse dates"),
            ("Task queue: add retries", "a.rs", "feat: task queue: add retries"),
            ("OAuth callback", "src/latest.ts", "feat: OAuth callback"),
            ("Cover the parser", "src/parser.test.ts", "test: cover the parser"),
            ("Fix a typo", "README.md", "docs: fix a typo"),
        ] {
            let (description, changes) =
                (description(name), [Change { path: file.into(), kind: ChangeKind::Modified }]);
            assert_eq!(format!("{}: {description}", commit_type(&description, &changes)), expected);
        }
    }
}
