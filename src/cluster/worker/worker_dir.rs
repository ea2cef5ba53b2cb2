//! What a worker keeps in its clone, and clearing that away even when the worker is killed.
//!
//! Each worker process locks a folder of its own. Its branches and refs begin with that folder's name.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

use crate::area::Machine;
use crate::error::{At, Error};
use crate::event::Branch;
use crate::execute;
use crate::process::{own_executable, spawn_detached};
use crate::project::Project;
use crate::workspace::{Repo, Tree};

/// Makes `planwave worker` call [`outlive`] instead.
pub(crate) const OUTLIVE_FLAG: &str = "outlive";

/// Held while folders are made or cleared away, so that a new one is never taken for a dead worker's.
const LOCK: &str = "workers";

pub(super) struct WorkerDir {
    name: String,
    jobs_begun: AtomicU32,
    _lock: File,
}

/// The place of one turn at one job.
pub(super) struct JobDir {
    pub supplies: PathBuf,
    pub branch: Branch,
    /// The local copy of the job's ref.
    pub reference: String,
}

impl WorkerDir {
    pub(super) fn take(project: &Project, machine: &Machine) -> Result<Self, Error> {
        let _turn = machine.repo.lock(LOCK)?;
        // After a power cut, nobody has outlived the last worker.
        for folder in subfolders(&workers_dir(&machine.repo)) {
            if File::open(&folder).is_ok_and(|lock| lock.try_lock().is_ok()) {
                clear_away(machine, &folder)?;
            }
        }
        let name = format!("{:.8}", uuid::Uuid::new_v4().simple().to_string());
        let folder = workers_dir(&machine.repo).join(&name);
        let lock = fs::create_dir_all(&folder).and_then(|()| File::open(&folder)).at("create", &folder)?;
        lock.lock().at("lock", &folder)?;

        let mut command = Command::new(own_executable());
        command.args(["worker", "--temporal=", &format!("--{OUTLIVE_FLAG}={name}")]).current_dir(&project.root);
        command.args(project.config_file.iter().flat_map(|file| ["--config".as_ref(), file.as_os_str()]));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        spawn_detached(command).at("start", &own_executable())?;
        Ok(Self { name, jobs_begun: AtomicU32::new(0), _lock: lock })
    }

    pub(super) fn job_dir(&self, repo: &Repo) -> Result<JobDir, Error> {
        let label = format!("{}-{}", self.name, self.jobs_begun.fetch_add(1, Ordering::Relaxed));
        let job_dir = JobDir::at(workers_dir(repo).join(&self.name).join(label));
        fs::create_dir_all(&job_dir.supplies).at("create", &job_dir.supplies)?;
        Ok(job_dir)
    }
}

/// Waits for a worker's end, and then ends its agents: their work can no longer be used, but would still cost money.
pub(crate) fn outlive(project: &Project, worker_dir: &str) -> Result<(), Error> {
    let machine = Machine::new(project, Repo::open(project)?)?;
    let folder = workers_dir(&machine.repo).join(worker_dir);
    let lock = File::open(&folder).at("open", &folder)?;
    lock.lock().at("lock", &folder)?;
    clear_away(&machine, &folder)
}

impl JobDir {
    fn at(supplies: PathBuf) -> Self {
        let label = supplies.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self {
            branch: Branch::for_work("worker", &label),
            reference: format!("refs/planwave/worker/{label}"),
            supplies,
        }
    }

    pub(super) fn tree(&self, repo: &Repo) -> Option<Tree> {
        repo.pool().find(&self.branch)
    }

    /// Ends any agent that is still in it or in its copy, frees their worktrees and forgets them.
    pub(super) fn clear(&self, machine: &Machine) -> Result<(), Error> {
        let (repo, launches) = (&machine.repo, &machine.launches);
        let copy = repo.pool().find(&repo.pool().scratch_branch(&execute::copy_label(&self.branch)));
        for tree in copy.iter().chain(&self.tree(repo)) {
            for launch in launches.handles().iter().filter_map(|handle| launches.open(handle)) {
                if launch.about().is_some_and(|about| about.workdir == tree.dir()) {
                    launch.stop(false);
                }
            }
            tree.clear_stale_locks();
            // Whatever was not sent back is kept on this machine.
            repo.pool().release_detached(tree)?;
        }
        let branches = copy.iter().map(Tree::branch).chain([&self.branch]);
        for reference in branches.map(Branch::reference).chain([self.reference.clone()]) {
            repo.git().without_hooks().run(&["update-ref", "-d", &reference])?;
        }
        Ok(fs::remove_dir_all(&self.supplies).at("remove", &self.supplies)?)
    }
}

fn clear_away(machine: &Machine, folder: &Path) -> Result<(), Error> {
    let cleared = Vec::from_iter(subfolders(folder).map(|supplies| JobDir::at(supplies).clear(machine)));
    cleared.into_iter().collect::<Result<(), _>>()?;
    // It is gone already if a new worker was quicker.
    let _ = fs::remove_dir(folder);
    Ok(())
}

fn workers_dir(repo: &Repo) -> PathBuf {
    repo.state_dir().join("workers")
}

fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
