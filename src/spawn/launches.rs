//! Starting launches, and finding them again.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use super::folder::{Claim, Folder, Status};
use super::spec::{LaunchSpec, Needs};
use super::{About, Handle, Launch, LaunchRequest, Outcome, SUPERVISE_COMMAND, SpawnError, desktop, sandbox, tmux};
use crate::error::At;
use crate::harness::Harness;
use crate::process::{CommandSpec, ProcessId, own_executable, spawn_self_detached};
use crate::project::Backend;

/// How long a supervisor may take to appear on a very busy machine.
const START_LIMIT: Duration = Duration::from_secs(60);

/// The folder that holds one folder per launch.
#[derive(Debug, Clone)]
pub(crate) struct Launches(PathBuf);

impl Launches {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self(folder)
    }

    /// Checks that everything a launch would need is installed, so that a caller can refuse before it starts work.
    pub(crate) fn check(harness: &Harness, backend: Backend, sandboxed: bool) -> Result<(), SpawnError> {
        if backend == Backend::Desktop {
            return desktop::discover().map(drop);
        }
        harness.locate()?;
        if backend == Backend::Tmux {
            tmux::locate()?;
        }
        if sandboxed {
            sandbox::locate()?;
        }
        Ok(())
    }

    /// The agent's command, with nothing written or started.
    pub(crate) fn preview(&self, request: &LaunchRequest) -> CommandSpec {
        let folder = self.folder(&request.handle);
        let (spec, needs) = LaunchSpec::draft(request, &folder);
        if request.sandbox {
            sandbox::confine(spec.command, "bwrap".into(), request, &folder, &needs)
        } else {
            spec.command
        }
    }

    /// Starts an agent under a supervisor that outlives the caller. A failure leaves nothing behind.
    pub(crate) fn start(&self, request: &LaunchRequest) -> Result<Launch, SpawnError> {
        let folder = self.folder(&request.handle);
        let _starting = folder.begin().at("create", &folder.0)?;
        if folder.has::<Claim>() || folder.has_supervisor() {
            return Err(SpawnError::AlreadyStarted(request.handle.clone()));
        }
        let (mut spec, needs) = LaunchSpec::draft(request, &folder);
        match start_in(&folder, request, &mut spec, &needs) {
            Ok(()) => Ok(Launch::new(folder)),
            Err(error) => {
                spec.clear_up();
                let _ = fs::remove_dir_all(&folder.0);
                Err(error)
            }
        }
    }

    /// Finds a launch again. `None` means that its agent never started and never will, even if the starter was
    /// killed half-way.
    pub(crate) fn open(&self, handle: &Handle) -> Option<Launch> {
        let folder = self.folder(handle);
        let _settled = folder.await_starter().ok()?;
        (!call_off(&folder)).then(|| Launch::new(folder))
    }

    /// Every launch that has a folder, in the order of the second in which it was named.
    pub(crate) fn handles(&self) -> Vec<Handle> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let mut handles: Vec<_> = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        handles.sort();
        handles
    }

    /// Deletes the folders, logs included, of the launches that are over and that `keep` does not want.
    pub(crate) fn prune(&self, keep: impl Fn(&Handle) -> bool) {
        for handle in self.handles() {
            if !keep(&handle) && self.open(&handle).is_none_or(|launch| launch.outcome().is_some()) {
                let _ = fs::remove_dir_all(self.folder(&handle).0);
            }
        }
    }

    fn folder(&self, handle: &Handle) -> Folder {
        Folder(self.0.join(handle.as_str()))
    }
}

fn start_in(folder: &Folder, request: &LaunchRequest, spec: &mut LaunchSpec, needs: &Needs) -> Result<(), SpawnError> {
    fs::metadata(&request.workdir).at("enter", &request.workdir)?;
    folder.make_outbox().at("create", &spec.outbox)?;
    for (path, contents) in &needs.files {
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, contents)).at("write", path)?;
    }
    if request.backend == Backend::Desktop {
        spec.command.program = desktop::discover()?;
    } else {
        spec.command.program = request.harness.locate()?;
        if request.sandbox {
            sandbox::prepare(&request.harness);
            spec.command = sandbox::confine(spec.command.clone(), sandbox::locate()?, request, folder, needs);
        }
    }
    if request.backend == Backend::Tmux {
        spec.window = Some(tmux::window_for(request)?);
    }
    folder.write(&About::of(request)).at("write", &folder.path_of::<About>())?;
    folder.write(&*spec).at("write", &folder.path_of::<LaunchSpec>())?;

    let supervisor = CommandSpec::new(own_executable()).args([SUPERVISE_COMMAND.into(), folder.0.to_string_lossy()]);
    let pid = match &spec.window {
        Some(window) => tmux::open(window, &supervisor, &request.repository)?,
        None => start_detached(folder, &supervisor)?,
    };
    // Nothing more is needed of a headless launch, and a run starts many.
    if request.backend == Backend::Headless { Ok(()) } else { await_agent(folder, ProcessId::of(pid)) }
}

/// The supervisor inherits its lock, so there is no moment at which it exists without holding it.
fn start_detached(folder: &Folder, supervisor: &CommandSpec) -> Result<u32, SpawnError> {
    let mut command = supervisor.to_command();
    command.stdin(folder.lock_as_supervisor().at("lock", &folder.0)?).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = spawn_self_detached(command).at("start", &supervisor.program)?;
    let pid = child.id();
    // A server that starts agents for days must not collect zombies.
    thread::spawn(move || child.wait());
    Ok(pid)
}

fn await_agent(folder: &Folder, supervisor: Option<ProcessId>) -> Result<(), SpawnError> {
    let start = Instant::now();
    while !folder.has::<Status>() && supervisor.as_ref().is_some_and(ProcessId::is_alive) {
        if start.elapsed() > START_LIMIT {
            return if call_off(folder) { Err(SpawnError::CouldNotStart("it took too long".into())) } else { Ok(()) };
        }
        thread::sleep((start.elapsed() / 10).clamp(Duration::from_micros(200), Duration::from_millis(20)));
    }
    match folder.read::<Outcome>().and_then(|outcome| outcome.failure) {
        Some(failure) if !folder.has::<Status>() => Err(SpawnError::CouldNotStart(failure.message)),
        _ if call_off(folder) => Err(SpawnError::CouldNotStart("its supervisor ended at once".into())),
        _ => Ok(()),
    }
}

/// Takes back a spec that no supervisor has claimed, so that a late one finds nothing to do. Says whether it did.
fn call_off(folder: &Folder) -> bool {
    let lock = folder.lock_if_unsupervised();
    let unclaimed = !matches!(lock, Ok(None)) && !folder.has::<Claim>();
    if unclaimed {
        let _ = fs::remove_file(folder.path_of::<LaunchSpec>());
    }
    unclaimed
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::StopFlag;
    use crate::project::{HarnessSettings, Settings};
    use crate::spawn::Ending;

    #[test]
    fn a_start_that_was_cut_short_is_called_off_and_can_be_made_again_once() {
        let scratch = tempfile::tempdir().unwrap();
        let command = Some(["sh", "-c", "echo ran >> calls"].map(String::from).to_vec());
        let mut settings = Settings::default();
        settings.harness.insert("script".into(), HarnessSettings { command, ..HarnessSettings::default() });
        let harness = Harness::named("script", &settings).unwrap();
        let request = LaunchRequest::new(Handle::new("test"), harness, scratch.path(), "Work.");
        let launches = Launches::new(scratch.path().join("launches"));
        assert!(launches.open(&request.handle).is_none());

        // What a starter leaves if it is killed while tmux is opening the window.
        let folder = launches.folder(&request.handle);
        drop(folder.begin().unwrap());
        fs::write(folder.prompt(), "").unwrap();
        folder.write(&LaunchSpec::draft(&request, &folder).0).unwrap();
        assert!(launches.open(&request.handle).is_none());
        let mut late = CommandSpec::new(own_executable()).args([SUPERVISE_COMMAND]).to_command();
        assert!(late.arg(&folder.0).stdin(folder.lock_as_supervisor().unwrap()).status().unwrap().success());
        drop(late);
        folder.await_supervisor_exit();
        assert!(launches.open(&request.handle).is_none());

        launches.start(&request).unwrap();
        let reopened = launches.open(&request.handle).unwrap();
        assert_eq!(reopened.wait(&StopFlag::default(), drop).ending, Ending::Exited(0));
        assert!(matches!(launches.start(&request), Err(SpawnError::AlreadyStarted(_))));
        assert_eq!(fs::read_to_string(scratch.path().join("calls")).unwrap(), "ran\n");
    }
}
