//! Running `gh`, with nobody at the terminal.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::repository::Repository;
use super::{GithubError, Retry};
use crate::error::At;
use crate::process::{Ending, run_limited};
use crate::text;

const TIME_LIMIT: Duration = Duration::from_mins(3);
/// Each of these would change what `gh` prints.
const NOT_INHERITED: [&str; 4] = ["GH_DEBUG", "DEBUG", "GH_FORCE_TTY", "CLICOLOR_FORCE"];
const UNATTENDED: [(&str, &str); 3] = [("GH_PROMPT_DISABLED", "1"), ("GH_NO_UPDATE_NOTIFIER", "1"), ("NO_COLOR", "1")];

/// `gh`, aimed at one repository.
#[derive(Debug, Clone)]
pub(crate) struct Gh {
    program: PathBuf,
    dir: PathBuf,
    /// Left to itself, `gh` prefers a remote called `upstream` to the one that we push to.
    repository: Option<Repository>,
    pub(super) retry: Retry,
}

impl Gh {
    /// `addresses` are those of the remote, before and after git has rewritten them.
    pub(crate) fn new(dir: &Path, addresses: &[String], retry: &Retry) -> Result<Self, GithubError> {
        let program = which::which("gh").map_err(|_| GithubError::Missing)?;
        let repository = addresses.iter().find_map(|address| Repository::of(address));
        Ok(Self { program, dir: dir.to_owned(), repository, retry: retry.clone() })
    }

    pub(crate) fn require_login(&self) -> Result<(), GithubError> {
        let host = self.repository.as_ref().map(|repository| repository.host.as_str());
        let status = |flags: &[&str]| {
            let host = host.into_iter().flat_map(|host| ["--hostname", host]);
            self.run(&["auth", "status"].into_iter().chain(host).chain(flags.iter().copied()).collect::<Vec<_>>(), None)
        };
        // Another account may have lapsed, and older versions know of only one.
        match status(&["--active"]).or_else(|_| status(&[])) {
            Err(GithubError::Failed { said, .. }) => Err(GithubError::LoggedOut { host: host.map(Into::into), said }),
            other => other.map(drop),
        }
    }

    /// What a command about the repository prints.
    pub(super) fn call(&self, args: &[&str], input: Option<&str>) -> Result<String, GithubError> {
        self.retry.run(|| self.call_once(args, input))
    }

    pub(super) fn call_once(&self, args: &[&str], input: Option<&str>) -> Result<String, GithubError> {
        let repository = self.repository.as_ref().map(ToString::to_string);
        let aim = repository.iter().flat_map(|repository| ["--repo", repository]);
        self.run(&args.iter().copied().chain(aim).collect::<Vec<_>>(), input)
    }

    pub(super) fn json<T: DeserializeOwned>(&self, args: &[&str]) -> Result<T, GithubError> {
        serde_json::from_str(&self.call(args, None)?)
            .map_err(|error| failure(args, &format!("its answer cannot be read: {error}")))
    }

    pub(super) fn run(&self, args: &[&str], input: Option<&str>) -> Result<String, GithubError> {
        let stdout = tempfile::NamedTempFile::new().at("create a file in", &std::env::temp_dir())?;
        let mut command = Command::new("sh");
        // The answer goes to a file, because it must be neither cut short nor mixed with warnings.
        command.args(["-c", r#"exec "$@" > "$0""#]).arg(stdout.path()).arg(&self.program).args(args);
        command.current_dir(&self.dir).envs(UNATTENDED);
        // A token in the environment counts as a login only for this host.
        command.envs(self.repository.iter().map(|repository| ("GH_HOST", &repository.host)));
        for name in NOT_INHERITED {
            command.env_remove(name);
        }
        let finished =
            run_limited(command, input.map(str::as_bytes), TIME_LIMIT, &self.retry.stop).at("run", &self.program)?;
        let printed = text::read(stdout.path()).at("read", stdout.path())?;
        match finished.ending {
            Ending::Exited(0) => Ok(printed),
            Ending::TimedOut => Err(failure(args, "it does not answer")),
            _ => Err(failure(args, if finished.output.trim().is_empty() { &printed } else { &finished.output })),
        }
    }
}

pub(super) fn failure(args: &[&str], said: &str) -> GithubError {
    let words: Vec<_> = args.iter().copied().take(2).take_while(|word| !word.starts_with('-')).collect();
    GithubError::Failed { command: words.join(" "), said: text::one_line(said, 400) }
}
