//! What a machine brings to every job, and a folder on it that is ready for agents and checks.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::error::Error;
use crate::event::Commit;
use crate::plan::FilePattern;
use crate::process::StopFlag;
use crate::project::Project;
use crate::spawn::{LaunchRequest, Launches};
use crate::verify::Site;
use crate::workspace::provision::{Provision, Provisioned};
use crate::workspace::{Repo, Stash, Supply, Tree};

#[derive(Debug, Clone)]
pub(crate) struct Machine {
    pub repo: Repo,
    pub launches: Launches,
    /// Its name, in a run that has several machines.
    pub worker: Option<String>,
    /// The project root where the plans were written, which their absolute paths mean.
    pub plans_root: PathBuf,
    pub(super) provision: Provision,
}

impl Machine {
    pub(crate) fn new(project: &Project, repo: Repo) -> Result<Self, Error> {
        let (provision, plans_root) = (Provision::detect(project)?, repo.users_root().to_owned());
        Ok(Self { launches: launches(&repo), provision, plans_root, repo, worker: None })
    }

    /// Nothing is installed or supplied yet.
    pub(crate) fn area<'a>(&'a self, tree: Tree, stop: &'a StopFlag) -> WorkArea<'a> {
        let (supply, provisioned) = (Supply::of(&tree), Provisioned::default());
        WorkArea { machine: self, supply, tree, provisioned, declared: Vec::new(), stop, warnings: Vec::new() }
    }

    /// Runs `inspect` in a worktree at `commit`, of which nothing is kept. `label` must be the caller's own.
    pub(crate) fn inspect<T>(
        &self,
        label: &str,
        commit: &Commit,
        stop: &StopFlag,
        inspect: impl FnOnce(&mut WorkArea) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (pool, branch) = (self.repo.pool(), self.repo.pool().scratch_branch(label));
        let left_over = pool.find(&branch).is_some();
        let mut area = self.area(pool.lease(&branch, commit)?, stop);
        if left_over {
            area.tree.clear_stale_locks();
            area.supply.withdraw()?;
            area.tree.reset_to(commit)?;
        }
        let found = area.provide().and_then(|_| inspect(&mut area));
        area.supply = Supply::of(&area.tree);
        area.discard_leftovers()?;
        pool.release(&area.tree)?;
        found
    }
}

/// Where this project's launches keep their files.
pub(crate) fn launches(repo: &Repo) -> Launches {
    Launches::new(repo.state_dir().join("launches"))
}

pub(crate) struct WorkArea<'a> {
    pub machine: &'a Machine,
    pub tree: Tree,
    pub supply: Supply,
    pub provisioned: Provisioned,
    /// The files that the plan at work here names. They count as work even if git ignores them.
    pub(super) declared: Vec<FilePattern>,
    pub stop: &'a StopFlag,
    /// What the user is still to be told. Whoever keeps the record takes them.
    pub warnings: Vec<String>,
}

impl WorkArea<'_> {
    /// Brings dependencies up to date, and returns what is worth a warning.
    pub(crate) fn provide(&mut self) -> Result<Vec<String>, Error> {
        let provision = &self.machine.provision;
        if self.tree.is_checkout() {
            self.provisioned.env = provision.env_in_place(self.tree.dir());
        } else {
            self.provisioned = provision.apply(self.tree.dir(), self.stop)?;
        }
        self.tree.give_hooks(&self.provisioned.env);
        Ok(std::mem::take(&mut self.provisioned.warnings))
    }

    /// [`Self::provide`], with its warnings kept for the user.
    pub(crate) fn prepare(&mut self) -> Result<(), Error> {
        let warnings = self.provide()?;
        self.warnings.extend(warnings);
        Ok(())
    }

    /// Whether we put `path` there, so that it must be neither committed nor removed.
    pub(crate) fn is_managed(&self, path: &Path) -> bool {
        self.supply.covers(path) || self.is_provisioned(path)
    }

    pub(crate) fn is_provisioned(&self, path: &Path) -> bool {
        self.provisioned.paths.iter().any(|provisioned| path.starts_with(provisioned))
    }

    /// Gives a launch what working in this folder takes.
    pub(crate) fn equip(&self, request: &mut LaunchRequest) {
        // Without the note, a stash entry that the agent takes is not given back; that stops no work.
        let _ = Stash::note_before_agent(&self.tree);
        request.workdir = self.tree.dir().to_owned();
        request.env.extend(self.provisioned.env.clone());
        request.repository = self.machine.repo.root().to_owned();
        request.writable = self.tree.git_dirs();
    }

    pub(crate) fn site(&self, timeout: Duration) -> Site<'_> {
        let (workdir, project_root) = (self.tree.dir(), &self.machine.plans_root);
        Site { workdir, project_root, env: &self.provisioned.env, timeout, stop: self.stop, files: &[] }
    }

    pub(crate) fn uncommitted(&self) -> Result<Vec<PathBuf>, Error> {
        Ok(self.tree.uncommitted(&|path| self.is_managed(path))?)
    }

    /// Removes all that is uncommitted, unless this is the user's checkout, and gives `HEAD`.
    pub(crate) fn discard_leftovers(&self) -> Result<Commit, Error> {
        Ok(self.tree.discard_leftovers(&|path| self.is_managed(path))?)
    }

    /// Keeps unjudged work on the branch, so that a worktree is not its only copy. The checkout needs no such care.
    pub(crate) fn shelve(&self) -> Result<(), Error> {
        if self.tree.is_checkout() {
            return Ok(());
        }
        Ok(self.tree.shelve(&|path| self.is_managed(path))?)
    }
}
