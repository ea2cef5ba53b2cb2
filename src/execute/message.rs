//! Commit messages in GSD's form: `type(NN-MM): description`.

use super::Job;
use crate::event::Change;
use crate::plan::{CheckpointKind, Plan, Task, changelog, without_label};
use crate::text;

const SUBJECT_WIDTH: usize = 72;
/// What a description gets however long its plan's id is.
const LEAST_WIDTH: usize = 24;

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
    // What changes at a look is a correction, whatever the checkpoint is called.
    let (kind, built) = if task.checkpoint().is_some_and(|checkpoint| checkpoint.kind == CheckpointKind::HumanVerify) {
        ("fix", format!("revise after the user's look: {}", description(&changelog::of_plan(plan))))
    } else {
        let built = description(&changelog::of_task(plan, task));
        (commit_type(&built, changes), built)
    };
    let start = format!("{kind}({}): ", plan.id);
    let short = changelog::shortened(&built, SUBJECT_WIDTH.saturating_sub(start.len()).max(LEAST_WIDTH));
    let body = if short == built { String::new() } else { format!("{}\n\n", wrapped(&format!("In full: {built}."))) };
    let mut message = format!("{start}{short}\n\n{body}Planwave-Task: {}/{}", plan.id, task.number);
    if task.checkpoint().is_none() {
        message += &format!("\nPlanwave-Agent: {}", text::one_line(agent, SUBJECT_WIDTH));
    }
    message
}

/// `problems` are those that the fix is to mend.
pub(super) fn for_fix(plan: &Plan, task: &Task, problems: &[&str]) -> String {
    let built = changelog::shortened(&description(&changelog::of_task(plan, task)), 45);
    let subject = format!("fix({}): correct \"{built}\"", plan.id);
    let body: String =
        problems.iter().flat_map(|problem| ["- ".into(), text::one_line(problem, 96), "\n".into()]).collect();
    format!("{subject}\n\n{body}\nPlanwave-Task: {}/{}", plan.id, task.number)
}

pub(super) fn for_merge(job: &Job) -> String {
    format!("Merge branch '{}' into plan {}", job.target, job.plan.plan.id)
}

/// In lines that commit linters accept.
fn wrapped(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| line.len() + word.len() < SUBJECT_WIDTH) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(text::one_line(word, SUBJECT_WIDTH)),
        }
    }
    lines.join("\n")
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
