//! Those of git's settings that decide how a commit can go wrong.

use super::{Git, WorkspaceError};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Config {
    pub signs: bool,
    /// git refuses files whose line ends would not come back as they are.
    pub guards_line_ends: bool,
}

impl Config {
    pub(super) fn read(git: &Git) -> Result<Self, WorkspaceError> {
        let query = ["config", "--show-scope", "--get-regexp", r"^(commit\.gpgsign|core\.safecrlf)$"];
        Ok(Self::parse(&git.find(&query)?.unwrap_or_default()))
    }

    /// The last value counts, but for the one that each of our git calls sets.
    fn parse(listing: &str) -> Self {
        let is_on = |key: &str| {
            let settings = listing.lines().filter_map(|line| line.split_once('\t'));
            let settings = settings.filter(|setting| *setting != ("command", "core.safecrlf false"));
            let value = settings.filter_map(|(_, setting)| setting.strip_prefix(key)).next_back();
            value.is_some_and(|value| ["", " true", " yes", " on", " 1"].contains(&&*value.to_lowercase()))
        };
        Self { signs: is_on("commit.gpgsign"), guards_line_ends: is_on("core.safecrlf") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_last_word_counts() {
        for (listing, signs, guards_line_ends) in [
            ("", false, false),
            ("global\tcommit.gpgsign true\nlocal\tcommit.gpgsign false", false, false),
            ("local\tcommit.gpgsign\nlocal\tcore.safecrlf warn", true, false),
            ("local\tcore.safecrlf On\ncommand\tcore.safecrlf false", false, true),
        ] {
            assert_eq!(Config::parse(listing), Config { signs, guards_line_ends }, "{listing}");
        }
    }
}
