//! Opens a project's sessions, and gives each job the part of them that it needs.

use super::control::Control;
use super::draft::Drafter;
use super::held::HeldWork;
use super::launch::Launcher;
use super::records::Records;
use super::retry::Retrier;
use super::sessions::Sessions;
use super::settle::Settler;
use super::spawn::Spawner;
use super::start::Starter;
use crate::error::Error;
use crate::project::Project;
use crate::spawn::Launches;
use crate::workspace::Repo;

/// Any number may be open at once, in any threads and processes.
#[derive(Debug)]
pub(crate) struct Team {
    project: Project,
    repo: Repo,
    records: Records,
    launches: Launches,
}

impl Team {
    pub(crate) fn open(project: &Project) -> Result<Self, Error> {
        let repo = Repo::open(project)?;
        let (records, launches) = (Records::open(&repo)?, crate::area::launches(&repo));
        Ok(Self { project: project.clone(), repo, records, launches })
    }

    /// Finds sessions and looks at them.
    pub(crate) fn sessions(&self) -> Sessions<'_> {
        let Self { project, records, launches, .. } = self;
        Sessions { project, records, launches, settler: self.settler() }
    }

    /// Stops and concludes them.
    pub(crate) fn control(&self) -> Control<'_> {
        let Self { project, repo, records, launches } = self;
        Control { project, repo, records, launches, sessions: self.sessions(), settler: self.settler() }
    }

    /// Gives work to members.
    pub(crate) fn launcher(&self) -> Launcher<'_> {
        let Self { project, records, .. } = self;
        Launcher { project, records, drafter: self.drafter(), starter: self.starter(), settler: self.settler() }
    }

    /// Starts, focuses or resumes the architect and tickets' agents.
    pub(crate) fn spawner(&self) -> Spawner<'_> {
        let Self { project, records, launches, .. } = self;
        let (drafter, starter, settler, control) = (self.drafter(), self.starter(), self.settler(), self.control());
        Spawner { project, records, launches, drafter, starter, settler, control }
    }

    /// Shows, lands or discards the work that did not land.
    pub(crate) fn held(&self) -> HeldWork<'_> {
        let Self { project, repo, records, .. } = self;
        HeldWork { project, repo, records, sessions: self.sessions(), settler: self.settler() }
    }

    /// Gives an unfinished job to a new agent.
    pub(crate) fn retrier(&self) -> Retrier<'_> {
        Retrier { drafter: self.drafter(), starter: self.starter(), control: self.control(), spawner: self.spawner() }
    }

    /// Takes a record to a running agent.
    pub(crate) fn starter(&self) -> Starter<'_> {
        let Self { project, repo, records, launches } = self;
        Starter { project, repo, records, launches }
    }

    /// Closes the sessions whose agents have ended.
    pub(crate) fn settler(&self) -> Settler<'_> {
        let Self { project, repo, records, launches } = self;
        Settler { project, repo, records, launches }
    }

    fn drafter(&self) -> Drafter<'_> {
        Drafter { project: &self.project, repo: &self.repo }
    }
}
