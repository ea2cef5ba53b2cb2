//! The roles that planwave ships, which a project can replace in `.planning/templates/roles`.

use std::path::Path;

use super::{Agent, Source};
use crate::text;

/// Runs every task that has no specialist.
pub(crate) const EXECUTOR: &str = "gsd-executor";
pub(super) const VERIFIER: &str = "verifier";
pub(super) const OVERRIDES: &str = ".planning/templates/roles";

const TEMPLATES: [(&str, &str); 4] = [
    ("implementer", include_str!("../../templates/roles/implementer.md")),
    ("researcher", include_str!("../../templates/roles/researcher.md")),
    ("reviewer", include_str!("../../templates/roles/reviewer.md")),
    ("tester", include_str!("../../templates/roles/tester.md")),
];

pub(super) fn executor(root: &Path) -> Agent {
    role(root, EXECUTOR, include_str!("../../templates/roles/gsd-executor.md"))
}

pub(super) fn verifier(root: &Path) -> Agent {
    role(root, VERIFIER, include_str!("../../templates/roles/verifier.md"))
}

/// The general-purpose team members.
pub(super) fn templates() -> impl Iterator<Item = Agent> {
    TEMPLATES.into_iter().map(|(name, text)| Agent::parse(name, text, Source::BuiltIn))
}

fn role(root: &Path, name: &str, shipped: &str) -> Agent {
    let path = root.join(OVERRIDES).join(format!("{name}.md"));
    match text::read(&path) {
        Ok(text) => Agent { name: name.to_owned(), path: Some(path), ..Agent::parse(name, &text, Source::Project) },
        Err(_) => Agent::parse(name, shipped, Source::BuiltIn),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_role_that_every_task_pays_for_stays_short() {
        assert!((500..1300).contains(&executor(Path::new("/nowhere")).role.len()));
    }
}
