//! The git remote that a pull request's branch is pushed to. No push is ever forced.

use std::time::Duration;

use super::error::PullError;
use crate::error::Error;
use crate::event::{Branch, Commit};
use crate::github::{Gh, Retry};
use crate::process::{Ending, run_limited};
use crate::text;
use crate::workspace::{Git, Repo};

const ANSWER_LIMIT: Duration = Duration::from_mins(1);
/// A `pre-push` hook may run the whole test suite.
const TRANSFER_LIMIT: Duration = Duration::from_mins(30);

pub(super) struct Remote {
    pub name: String,
    pub gh: Gh,
    git: Git,
    retry: Retry,
}

impl Remote {
    /// Nothing is sent yet.
    pub(super) fn open(repo: &Repo, name: &str, retry: &Retry) -> Result<Self, Error> {
        let git = repo.git().clone();
        let rewritten = git.run(&["ls-remote", "--get-url", "--", name])?;
        // git takes a name that it does not know for an address.
        if rewritten == name && !name.contains([':', '/']) {
            return Err(PullError::NoRemote(name.into()).into());
        }
        let written = git.run(&["config", "--default", name, "--get", &format!("remote.{name}.url")]);
        let gh = Gh::new(repo.root(), &[rewritten, written.unwrap_or_default()], retry)?;
        Ok(Self { name: name.into(), gh, git, retry: retry.clone() })
    }

    /// The branch to open a pull request against: the user's own if the remote has it, or else its default.
    pub(super) fn base_for(&self, users: &Branch) -> Result<Branch, PullError> {
        let listing = self.look_up(&["HEAD", &users.reference()])?;
        let default = || listing.lines().find_map(|line| line.strip_prefix("ref: refs/heads/")?.strip_suffix("\tHEAD"));
        match commit_in(&listing, users) {
            Some(_) => Ok(users.clone()),
            None => {
                default().map(Branch::named).ok_or(PullError::NoBase { remote: self.name.clone(), base: users.clone() })
            }
        }
    }

    /// Where the remote's branch stands, with its commits fetched. `None` if it has no such branch.
    pub(super) fn fetch(&self, branch: &Branch) -> Result<Option<Commit>, Error> {
        let Some(commit) = commit_in(&self.look_up(&[&branch.reference()])?, branch) else { return Ok(None) };
        if !self.git.ask(&["cat-file", "-e", commit.as_str()])? {
            let fetch = ["fetch", "-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
            self.call(&fetch, &[&branch.reference()], TRANSFER_LIMIT).map_err(|said| self.unreachable(said))?;
        }
        Ok(Some(commit))
    }

    pub(super) fn push(&self, branch: &Branch) -> Result<(), PullError> {
        let refspec = format!("{0}:{0}", branch.reference());
        let refused = |said| PullError::Refused { remote: self.name.clone(), branch: branch.clone(), said };
        self.call(&["push", "-q", "--no-follow-tags", "--set-upstream"], &[&refspec], TRANSFER_LIMIT)
            .map(drop)
            .map_err(refused)
    }

    fn look_up(&self, references: &[&str]) -> Result<String, PullError> {
        self.call(&["ls-remote", "--symref"], references, ANSWER_LIMIT).map_err(|said| self.unreachable(said))
    }

    fn unreachable(&self, said: String) -> PullError {
        PullError::Unreachable { remote: self.name.clone(), said }
    }

    /// What git printed, or what it said of its failure.
    fn call(&self, options: &[&str], references: &[&str], limit: Duration) -> Result<String, String> {
        self.retry.run(|| self.call_once(options, references, limit))
    }

    fn call_once(&self, options: &[&str], references: &[&str], limit: Duration) -> Result<String, String> {
        let mut command = self.git.command();
        command.args(options).args(["--", &self.name]).args(references);
        let finished = run_limited(command, None, limit, &self.retry.stop).map_err(|error| error.to_string())?;
        match finished.ending {
            Ending::Exited(0) => Ok(finished.output),
            Ending::TimedOut => Err("it does not answer".into()),
            _ => Err(text::one_line(text::last_lines(&finished.output, 12), 800)),
        }
    }
}

fn commit_in(listing: &str, branch: &Branch) -> Option<Commit> {
    let mut references = listing.lines().filter_map(|line| line.split_once('\t'));
    references.find(|(_, name)| *name == branch.reference()).map(|(commit, _)| Commit::new(commit))
}
