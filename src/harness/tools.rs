//! The tools that a role asks for, by Claude Code's names, and what they mean to any harness.

use serde::{Deserialize, Serialize};

/// Tools that any role may have. A list with neither these nor an [`Ability`]'s is written for another program.
const READING: [&str; 3] = ["Read", "Grep", "Glob"];

/// A role's `tools` and `disallowedTools`. Without either, the harness keeps its usual ones.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Tools {
    listed: Vec<String>,
    disallowed: Vec<String>,
}

/// What every harness has some tool for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ability {
    Edit,
    Shell,
    Web,
}

impl Ability {
    pub(super) const ALL: [Self; 3] = [Self::Edit, Self::Shell, Self::Web];

    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Edit => &["Edit", "Write", "MultiEdit", "NotebookEdit"],
            Self::Shell => &["Bash"],
            Self::Web => &["WebFetch", "WebSearch"],
        }
    }
}

impl Tools {
    pub(crate) fn new(listed: &[String], disallowed: &[String]) -> Self {
        let split = |items: &[String]| items.iter().flat_map(|item| words(item)).collect();
        Self { listed: split(listed), disallowed: split(disallowed) }
    }

    /// The same without editing and commands.
    pub(crate) fn read_only(&self) -> Self {
        let changing = [Ability::Edit, Ability::Shell].into_iter().flat_map(Ability::names).map(|&name| name.into());
        Self { listed: self.listed.clone(), disallowed: changing.chain(self.disallowed.clone()).collect() }
    }

    pub(super) fn listed(&self) -> &[String] {
        &self.listed
    }

    pub(super) fn disallowed(&self) -> &[String] {
        &self.disallowed
    }

    /// Whether the role names it, in whole or in part as `Bash(git *)` does.
    pub(super) fn asks_for(&self, ability: Ability) -> bool {
        self.lists_any(ability.names()) && !self.disallows(ability)
    }

    /// A list that leaves out the web does not forbid it, since the user's own settings may grant it to all roles.
    pub(super) fn forbids(&self, ability: Ability) -> bool {
        let is_limited = self.lists_any(&READING) || Ability::ALL.iter().any(|other| self.lists_any(other.names()));
        self.disallows(ability) || (is_limited && ability != Ability::Web && !self.lists_any(ability.names()))
    }

    /// Whether the only commands that it may run are those that its `Bash(…)` rules match.
    pub(super) fn limits_commands(&self) -> bool {
        self.asks_for(Ability::Shell) && !self.listed.iter().any(|tool| tool.eq_ignore_ascii_case("Bash"))
    }

    fn lists_any(&self, names: &[&str]) -> bool {
        let mut listed = self.listed.iter().filter_map(|tool| tool.split('(').next());
        listed.any(|tool| names.iter().any(|name| tool.eq_ignore_ascii_case(name)))
    }

    /// The first two names are the main tools, and a role that keeps one of them keeps the ability.
    fn disallows(&self, ability: Ability) -> bool {
        ability.names().iter().take(2).all(|name| self.disallowed.iter().any(|tool| tool.eq_ignore_ascii_case(name)))
    }
}

/// Names may also stand between spaces, and a rule in brackets may hold some.
fn words(item: &str) -> Vec<String> {
    let mut in_brackets = false;
    let parts = item.split(|c: char| {
        in_brackets = c == '(' || (in_brackets && c != ')');
        c.is_whitespace() && !in_brackets
    });
    parts.filter(|part| !part.is_empty()).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::Ability::{Edit, Shell, Web};
    use super::*;

    #[test]
    fn a_list_forbids_the_editing_and_the_commands_that_it_leaves_out() {
        for (listed, disallowed, forbidden) in [
            ("", "", &[][..]),
            ("*", "", &[]),
            ("pytest black", "", &[]),
            ("Read Write bash pytest", "", &[]),
            ("Read Grep", "", &[Edit, Shell]),
            ("Read Bash(git add *) WebFetch", "", &[Edit]),
            ("", "Write", &[]),
            ("", "Bash WebFetch WebSearch", &[Shell, Web]),
        ] {
            let tools = Tools::new(&[listed.into()], &[disallowed.into()]);
            let found: Vec<_> = Ability::ALL.into_iter().filter(|&ability| tools.forbids(ability)).collect();
            assert_eq!(found, forbidden, "{listed} without {disallowed}");
        }
    }
}
