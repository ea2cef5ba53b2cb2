//! The lines that a plan needs from each of GSD's files.

use serde_json::Value;

use super::excerpt::{self, Statement};
use super::topic::Topic;
use crate::project::outline::{self, Place, Places};

/// Bytes of quotation from each file.
const STATE_BUDGET: usize = 900;
const ROADMAP_BUDGET: usize = 800;
const REQUIREMENTS_BUDGET: usize = 800;

/// What later work builds on, as frontmatter keys and as headings.
const LEGACY: &[&str] = &["provides", "decision", "pattern"];
const WORTH_KNOWING: &[&str] = &["accomplishment", "deviation", "issues", "next", "account", "built", "note"];
const BOOKKEEPING: &[&str] = &[
    "performance",
    "self-check",
    "metrics",
    "requires",
    "key-files",
    "key_files",
    "files created",
    "commits",
    "tags",
    "affects",
];

/// The keys of `config.json` that bear on how work is done. The others steer GSD or the runner.
const CONFIG_KEYS: &[&str] =
    &["/response_language", "/workflow/tdd_mode", "/workflow/build_command", "/workflow/test_command"];

/// Standing decisions and open concerns.
pub(super) fn of_state(state: &str, topic: &Topic) -> Vec<String> {
    let statements = excerpt::statements(state);
    let start = |statement: &Statement| match () {
        () if statement.is_under(&["blocker", "concern", "constraint", "pitfall"]) => Some(0.5),
        () if statement.is_under(&["decision"]) => Some(0.01),
        () if statement.is_under(&["roadmap", "todo", "quick", "metrics", "session"]) => None,
        () => statement.is_under(&["context", "note", "pattern"]).then_some(-1.0),
    };
    excerpt::pick(&scored(&statements, start), topic, STATE_BUDGET)
}

/// The phase's goal, and then as many of its success criteria as fit.
pub(super) fn of_roadmap(roadmap: &str, folder: &str, topic: &Topic) -> Vec<String> {
    let section = phase_section(roadmap, folder);
    let statements = excerpt::statements(&section);
    let label = |statement: &Statement| outline::undecorated(&statement.text).to_lowercase();
    let criteria = section.to_lowercase().contains("success criteria");
    let start = |statement: &Statement| match label(statement) {
        label if label.starts_with("goal") => Some(1000.0),
        _ => (criteria && !statement.text.starts_with(['*', '[', '|']) && !statement.text.starts_with("Plans"))
            .then_some(0.01),
    };
    excerpt::pick(&scored(&statements, start), topic, ROADMAP_BUDGET)
}

/// What stands under the heading of the phase whose folder has this name.
pub(super) fn phase_section(roadmap: &str, folder: &str) -> String {
    let mut places = Places::default();
    let mut lines = roadmap.lines().filter(|line| places.next(line) == Place::Body);
    let is_own = |line: &str| {
        let (level, title) = outline::heading(line)?;
        let written = outline::undecorated(title).strip_prefix("Phase ")?.split([':', ' ', '*']).next()?;
        let number = number_parts(written);
        (!number.is_empty() && number_parts(folder).starts_with(&number)).then_some(level)
    };
    let Some(level) = lines.find_map(is_own) else { return String::new() };
    let inside = |line: &&str| outline::heading(line).is_none_or(|(next, _)| next > level);
    lines.take_while(inside).flat_map(|line| [line, "\n"]).collect()
}

/// The numbers in `07.1`, `2-01` or `SHOP-07-cart`, without their padding.
fn number_parts(name: &str) -> Vec<&str> {
    let is_number = |part: &&str| part.starts_with(|c: char| c.is_ascii_digit());
    let parts = name.split('-').skip_while(|part| !is_number(part)).take_while(is_number);
    parts.map(|part| part.trim_start_matches('0').trim_end_matches('.')).collect()
}

pub(super) fn of_requirements(requirements: &str, ids: &[String], topic: &Topic) -> Vec<String> {
    let defines = |item: &&str| {
        let first = outline::undecorated(item).split(['*', ':', ' ']).next();
        ids.iter().any(|id| Some(id.as_str()) == first)
    };
    let items = requirements.lines().filter_map(|line| Some(outline::checkbox(line)?.1.trim())).filter(defines);
    excerpt::pick(&items.map(|item| (item, 1.0)).collect::<Vec<_>>(), topic, REQUIREMENTS_BUDGET)
}

/// What was built and decided, and whatever else touches the topic.
pub(super) fn of_summary(summary: &str, topic: &Topic, budget: usize) -> Vec<String> {
    let statements = excerpt::statements(summary);
    let start = |statement: &Statement| match () {
        () if statement.is_under(&["requires", "key-files", "key_files"]) => None,
        () if statement.is_under(LEGACY) => Some(2.0),
        () if statement.is_under(WORTH_KNOWING) => Some(0.5),
        // planwave's own summaries keep each agent's notes among the commits.
        () if statement.is_quoted => Some(2.0),
        () if statement.is_under(BOOKKEEPING) || statement.in_frontmatter => None,
        () => Some(0.01),
    };
    excerpt::pick(&scored(&statements, start), topic, budget)
}

pub(super) fn of_config(config: &str) -> Vec<String> {
    let config: Value = serde_json::from_str(config).unwrap_or_default();
    let line = |key: &&str| {
        let value = config
            .pointer(key)
            .filter(|value| **value == true || value.as_str().is_some_and(|text| !text.is_empty()))?;
        Some(excerpt::quotable(&format!("{}: {value}", key[1..].replace('/', "."))))
    };
    CONFIG_KEYS.iter().filter_map(line).collect()
}

fn scored(statements: &[Statement], start: impl Fn(&Statement) -> Option<f64>) -> Vec<(&str, f64)> {
    statements.iter().filter_map(|statement| Some((statement.text.as_str(), start(statement)?))).collect()
}
