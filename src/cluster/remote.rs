//! Moving a job's ref to and from the git remote. Every change names the commit that it expects to replace.

use std::time::Duration;

use super::ClusterError;
use crate::error::Error;
use crate::event::{Commit, JobId};
use crate::process::{Ending, StopFlag, run_limited};
use crate::text;
use crate::workspace::Git;

const ANSWER_LIMIT: Duration = Duration::from_secs(15);
/// The first push may hold the project's whole history.
const TRANSFER_LIMIT: Duration = Duration::from_mins(15);
/// The pauses before trying a failed transfer again.
const PAUSES: [Duration; 3] = [Duration::from_millis(200), Duration::from_secs(1), Duration::from_secs(4)];

#[derive(Debug, Clone)]
pub(super) struct Remote {
    git: Git,
    pub name: String,
}

impl Remote {
    /// Our refs are not what the user's hooks, such as tests before a push, are about.
    pub(super) fn new(git: &Git, name: &str) -> Self {
        Self { git: git.without_hooks(), name: name.to_owned() }
    }

    /// Makes sure that the remote answers.
    pub(super) fn checked(self) -> Result<Self, ClusterError> {
        self.look_up("HEAD", &StopFlag::default()).map(|_| self)
    }

    /// Copies the job's ref to the local ref `into`. `None` if the remote has no such job.
    pub(super) fn fetch(&self, job: &JobId, into: &str, stop: &StopFlag) -> Result<Option<Commit>, Error> {
        let options = ["fetch", "-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap="];
        let refspec = format!("+{}:{into}", job.reference());
        let found = persist(stop, || match self.call(&options, &refspec, TRANSFER_LIMIT, stop) {
            Ok(_) => Ok(true),
            Err(error) => self.look_up(&job.reference(), stop)?.map_or(Ok(false), |_| Err(error)),
        })?;
        Ok(found.then(|| self.git.run(&["rev-parse", into]).map(Commit::new)).transpose()?)
    }

    /// Moves the job's ref if it is still at `from`, and says whether it was. `None` is no ref at all.
    pub(super) fn swap(
        &self,
        job: &JobId,
        from: Option<&Commit>,
        to: Option<&Commit>,
        stop: &StopFlag,
    ) -> Result<bool, ClusterError> {
        let reference = job.reference();
        let lease = format!("--force-with-lease={reference}:{}", from.map_or("", Commit::as_str));
        let options = ["push", "-q", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", &lease];
        let refspec = format!("{}:{reference}", to.map_or("", Commit::as_str));
        persist(stop, || match self.call(&options, &refspec, TRANSFER_LIMIT, stop) {
            Ok(_) => Ok(true),
            // Only the ref itself tells a refusal from a lost answer.
            Err(error) => match self.look_up(&reference, stop)?.as_ref() {
                now if now == from => Err(error),
                now => Ok(now == to),
            },
        })
    }

    fn look_up(&self, reference: &str, stop: &StopFlag) -> Result<Option<Commit>, ClusterError> {
        let listing = self.call(&["ls-remote"], reference, ANSWER_LIMIT, stop)?;
        let mut refs = listing.lines().filter_map(|line| line.split_once('\t'));
        Ok(refs.find(|(_, name)| *name == reference).map(|(commit, _)| Commit::new(commit)))
    }

    fn call(&self, options: &[&str], refs: &str, limit: Duration, stop: &StopFlag) -> Result<String, ClusterError> {
        let mut command = self.git.command();
        command.args(options).args(["--", &self.name, refs]);
        let reason = match run_limited(command, None, limit, stop) {
            Ok(finished) => match finished.ending {
                Ending::Exited(0) => return Ok(finished.output),
                Ending::TimedOut => "it does not answer".into(),
                _ => text::one_line(finished.output.split("\n\n").next().unwrap_or_default(), 400),
            },
            Err(error) => error.to_string(),
        };
        Err(ClusterError::NoRemote { remote: self.name.clone(), reason })
    }
}

fn persist<T>(stop: &StopFlag, attempt: impl Fn() -> Result<T, ClusterError>) -> Result<T, ClusterError> {
    let mut pauses = PAUSES.into_iter();
    loop {
        match (attempt(), pauses.next()) {
            (Err(_), Some(pause)) if !stop.sleep(pause) => {}
            (result, _) => return result,
        }
    }
}
