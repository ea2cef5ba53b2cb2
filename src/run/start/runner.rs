//! A run that has begun, with the lock that makes this process its runner.

use std::fs::File;
use std::process::Command;
use std::sync::Arc;

use super::prepare::{Begun, Prepared};
use crate::error::{At, Error};
use crate::event::{RunEvent, RunState};
use crate::process::{self, Awake, ProcessId};
use crate::run::drive::{self, Observer, PassEnd, PlanWatcher};
use crate::run::live::RunContext;
use crate::run::lock::RunLock;
use crate::run::{RunError, RunRequest, RunView, pull_request};

/// Followed by the id of the last entry that the new runner need not act on.
pub(crate) const ADOPT_FLAG: &str = "adopt-after";

pub(crate) struct Runner {
    run: Arc<RunContext>,
    lock: RunLock,
    /// The last entry that was there before this runner.
    first_after: i64,
}

impl Runner {
    /// Checks the set-up and records the run as started.
    pub(crate) fn begin(prepared: Prepared) -> Result<Self, Error> {
        let stand_in = prepared.project.has_stand_in().then(|| prepared.project.clone());
        let begun = prepared.begin().inspect_err(|_| _ = stand_in.as_ref().map(pull_request::abandon));
        let Begun { context, lock, first_after } = begun?;
        Ok(Self { run: Arc::new(context), lock, first_after })
    }

    pub(crate) fn view(&self) -> Result<RunView, Error> {
        self.run.recorder.view()
    }

    /// Runs until nothing more can be done without a person.
    pub(crate) fn drive(mut self, observer: &mut dyn Observer) -> Result<RunView, Error> {
        let _awake = self.run.project.settings.keep_awake.then(Awake::keep);
        let mut earlier_changes = Vec::new();
        loop {
            let watcher = PlanWatcher::new(Arc::clone(&self.run), earlier_changes);
            match drive::pass(&self.run, watcher, self.first_after, observer)? {
                PassEnd::Finished(view) => return Ok(*view),
                PassEnd::Outdated { request, changes } => {
                    (self, earlier_changes) = (self.start_over(*request)?, changes)
                }
            }
        }
    }

    /// The same run on the plans as they are now. The lock is held throughout.
    fn start_over(self, request: RunRequest) -> Result<Self, Error> {
        let (project, recorder) = (self.run.project.clone(), Arc::clone(&self.run.recorder));
        // The witness of its git calls must go first, or its successor would wait for it.
        drop(self.run);
        Prepared::again(project.clone(), request, self.lock).and_then(Self::begin).or_else(|error| {
            let _ = project.has_stand_in().then(|| pull_request::abandon(&project));
            recorder.record_run(RunEvent::Finished { state: RunState::Failed, remarks: vec![error.to_string()] })?;
            Err(error)
        })
    }

    /// Hands the run to a process of its own, which outlives this one.
    pub(crate) fn detach(self) -> Result<RunView, Error> {
        let log = self.run.machine.repo.state_dir().join("runner.log");
        let output = File::create(&log).at("create", &log)?;
        let (request, mut arguments) = (&self.run.request, self.run.request.arguments());
        // The phase as typed may be a path from another folder.
        let root = self.run.project.users_root();
        let named = request.sole_plan(&self.run.project).unwrap_or_else(|| self.run.recorder.run.phase.clone());
        let phase = Some(root.join(named));
        let phase = phase.filter(|phase| !request.phase.is_empty() && phase.exists());
        arguments.drain(..usize::from(phase.is_some()));
        let mut command = Command::new(process::own_executable());
        command.arg(request.command.to_string()).args(phase).args(arguments).arg("-C").arg(root);
        command.args(self.run.project.config_file.iter().flat_map(|file| ["--config".as_ref(), file.as_os_str()]));
        command.args(self.run.request.retry.then_some("--retry")).arg(format!("--{ADOPT_FLAG}={}", self.first_after));
        command.current_dir(root).env_remove("PLANWAVE_TOKEN");

        let spawn = || {
            command.stdin(self.lock.share()?).stdout(output.try_clone()?).stderr(output);
            process::spawn_detached(command)
        };
        let mut child = spawn().map_err(RunError::Runner)?;
        if let Some(owner) = ProcessId::of(child.id()) {
            self.run.recorder.record_run(RunEvent::HandedOver { owner })?;
        }
        // A server lives on, and must not collect zombies.
        std::thread::spawn(move || child.wait());
        self.view()
    }
}
