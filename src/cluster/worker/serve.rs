//! A worker: what it offers, and taking jobs until it is told to stop.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::secrets::Secrets;
use super::worker_dir::WorkerDir;
use crate::area::Machine;
use crate::cluster::ClusterError;
use crate::cluster::queue::Queues;
use crate::cluster::remote::Remote;
use crate::cluster::temporal::Server;
use crate::error::Error;
use crate::harness::Harness;
use crate::process::host_name;
use crate::project::{Project, Settings};
use crate::spawn::Launches;
use crate::workspace::Repo;

#[derive(Debug, clap::Args)]
pub(crate) struct WorkerRequest {
    /// The Temporal server, such as localhost:7233
    #[arg(long, value_name = "ADDRESS")]
    pub temporal: String,
    /// How many plans this worker runs at once
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<usize>,
    /// Offer this harness, and not all that are installed; may be repeated
    #[arg(long, value_name = "NAME")]
    pub harness: Vec<String>,
    /// What runs call this worker [default: host name and process id]
    #[arg(long, value_name = "NAME")]
    pub name: Option<String>,
}

pub(crate) struct Worker {
    pub name: String,
    pub jobs: usize,
    pub harnesses: Vec<Harness>,
    pub(super) settings: Settings,
    pub(super) machine: Machine,
    pub(super) remote: Remote,
    pub(super) worker_dir: WorkerDir,
    pub(super) secrets: Secrets,
    /// Tells whoever watches the worker what it does.
    pub(super) say: Box<dyn Fn(&str) + Send + Sync>,
    server: Server,
    queues: Vec<String>,
}

impl Worker {
    /// Checks everything that a job will need, so that a worker which starts can also finish.
    pub(crate) fn new(
        project: &Project,
        request: WorkerRequest,
        say: impl Fn(&str) + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let settings = project.settings.clone();
        let jobs = Some(request.jobs.unwrap_or(settings.jobs)).filter(|&jobs| jobs > 0).ok_or(ClusterError::NoSlots)?;
        let server = Server::connect(&request.temporal)?;
        let repo = Repo::open(project)?;
        repo.require_identity()?;
        let remote = Remote::new(repo.git(), &settings.remote).checked()?;

        let chosen: Vec<_> =
            request.harness.iter().map(|name| Harness::named(name, &settings)).collect::<Result<_, _>>()?;
        let harnesses = if chosen.is_empty() { Harness::installed(&settings) } else { chosen };
        harnesses.iter().try_for_each(|harness| Launches::check(harness, settings.backend, settings.sandbox))?;
        let names: BTreeSet<_> = harnesses.iter().map(|harness| harness.name().to_owned()).collect();
        let queues = Queues::of(&repo)?.within(&names)?;

        let name = request.name.unwrap_or_else(|| format!("{}-{}", host_name(), std::process::id()));
        let mut machine = Machine::new(project, repo)?;
        machine.worker = Some(name.clone());
        let (worker_dir, secrets) = (WorkerDir::take(project, &machine)?, Secrets::of(&settings));
        Ok(Self {
            name,
            jobs,
            harnesses,
            settings,
            machine,
            remote,
            worker_dir,
            secrets,
            say: Box::new(say),
            server,
            queues,
        })
    }

    /// Returns after SIGINT or SIGTERM, once the jobs at hand have been handed back with their work.
    pub(crate) fn serve(self) -> Result<(), Error> {
        let worker = Arc::new(self);
        Ok(worker.server.serve(&worker.name, &worker.queues, worker.jobs, worker.clone())?)
    }
}
