//! Which repository a git remote's address means to `gh`.

use std::fmt::{self, Display};
use std::sync::LazyLock;

use regex::Regex;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Repository {
    pub host: String,
    /// `owner/name`
    pub path: String,
}

impl Repository {
    /// `None` for a folder, and for a host that only the user's SSH settings explain: `gh` reads those itself.
    pub(super) fn of(address: &str) -> Option<Self> {
        static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
            let host = r"(?:[^/]*@)?([\w-]+(?:\.[\w-]+)*\.[a-zA-Z]+)";
            let path = r"([\w.-]+/[\w.-]+?)(?:\.git)?/?";
            Regex::new(&format!(r"^(?:[a-z+]+://{host}(?::\d+)?/|{host}:/?){path}$")).expect("the pattern is valid")
        });
        let parts = ADDRESS.captures(address.trim())?;
        let host = parts.get(1).or(parts.get(2))?.as_str().to_lowercase();
        let host = if host.ends_with(".github.com") { "github.com".into() } else { host };
        Some(Self { host, path: parts[3].to_owned() })
    }
}

/// As `gh --repo` takes it.
impl Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.host, self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_address_gives_the_same_repository() {
        for (address, expected) in [
            ("https://github.com/ann/shop.git", Some("github.com/ann/shop")),
            ("https://x-access-token:secret@GitHub.com/ann/shop.js/", Some("github.com/ann/shop.js")),
            ("git@github.com:ann/shop.git", Some("github.com/ann/shop")),
            ("ssh://git@ssh.github.com:443/ann/shop", Some("github.com/ann/shop")),
            ("git@git.example.org:ann/shop", Some("git.example.org/ann/shop")),
            ("git@work:ann/shop.git", None),
            ("git@github.com-work:ann/shop.git", None),
            ("/srv/git/shop.git", None),
            ("file:///srv/shop.git", None),
        ] {
            assert_eq!(Repository::of(address).map(|found| found.to_string()).as_deref(), expected, "{address}");
        }
    }
}
