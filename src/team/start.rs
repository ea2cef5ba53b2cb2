//! Takes a queued record to a running agent, or leaves nothing behind.

use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::own_command::own_command;
use super::place::Place;
use super::record::Record;
use super::records::Records;
use super::ticket::now;
use super::{Session, SessionKind, Tickets};
use crate::area::Machine;
use crate::error::{At, Error};
use crate::harness::Harness;
use crate::process::{StopFlag, spawn_detached};
use crate::project::{Backend, PLANNING, Project};
use crate::spawn::{Handle, LaunchRequest, Launches, RuntimeState, SessionState};
use crate::workspace::{Repo, Snapshot};

const STOP_POLL: Duration = Duration::from_millis(100);
/// A start that takes longer, such as one that installs dependencies, is reported as queued.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub(crate) struct Starter<'a> {
    pub(super) project: &'a Project,
    pub(super) repo: &'a Repo,
    pub(super) records: &'a Records,
    pub(super) launches: &'a Launches,
}

impl Starter<'_> {
    /// Starts a session while the caller waits. After a failure, the session has never existed.
    pub(super) fn start_now(&self, mut record: Record) -> Result<Record, Error> {
        let _lock = self.records.lock(record.handle())?;
        self.records.save(&mut record)?;
        self.start(&mut record).inspect_err(|_| _ = self.records.forget(record.handle()))?;
        Ok(record)
    }

    /// Has the session started by a process that outlives this one, and waits a moment for that.
    pub(super) fn queue(&self, mut record: Record) -> Result<Session, Error> {
        let handle = record.handle().clone();
        // There is no worktree to wait for, and the user wants the app's pid.
        if !record.session.confined {
            return Ok(self.start_now(record)?.session);
        }
        let lock = self.records.lock(&handle)?;
        self.records.save(&mut record)?;
        let start = own_command(self.project, &["session", "start", handle.as_str()]);
        let mut command = start.to_command();
        // It inherits the lock, so the record is never queued with nobody to start it.
        command.stdin(lock).stdout(Stdio::null()).stderr(Stdio::null());
        let spawned = spawn_detached(command).at("start", &start.program);
        let mut starter = spawned.inspect_err(|_| _ = self.records.forget(&handle))?;
        let (finished, wait) = mpsc::channel();
        thread::spawn(move || finished.send(starter.wait().is_ok()));
        let _ = wait.recv_timeout(PATIENCE);
        Ok(self.records.get(&handle)?.session)
    }

    /// Starts what [`Self::queue`] queued, in the process that inherited its lock. Nobody is waiting for an error,
    /// so it goes into the record.
    pub(crate) fn start_queued(&self, handle: &Handle) -> Result<(), Error> {
        let mut record = self.records.get(handle)?;
        if record.session.runtime_state != RuntimeState::Queued {
            return Ok(());
        }
        let Err(error) = self.start(&mut record) else { return Ok(()) };
        let session = &mut record.session;
        (session.state, session.stopped_at, session.workdir) = (SessionState::Ended, Some(now()), None);
        if self.records.stop_request(handle).exists() {
            (session.runtime_state, session.stop_reason) = (RuntimeState::Stopped, Some("was stopped".into()));
        } else {
            (session.runtime_state, session.failure_reason) = (RuntimeState::Failed, Some(error.to_string()));
        }
        self.records.save(&mut record)
    }

    fn start(&self, record: &mut Record) -> Result<(), Error> {
        let started = self.prepare_and_start(record);
        // A resumed session's worktree holds the work of the one before.
        if let (Err(_), Some(place), None) = (&started, &record.place, &record.session.resumed_from) {
            let _ = place.give_back_unused(self.repo);
        }
        started
    }

    fn prepare_and_start(&self, record: &mut Record) -> Result<(), Error> {
        let mut request = self.request(record)?;
        if let Some(place) = &mut record.place {
            let warnings =
                self.unless_stopped(&request.handle.clone(), |stop| self.prepare_worktree(place, &mut request, stop))?;
            record.session.warnings.extend(warnings);
        }
        if record.mcp.is_some() && request.sandbox {
            request.writable.extend([self.repo.common_dir().to_owned(), Tickets::of(self.project).ensure_folder()?]);
        }
        record.session.workdir = Some(request.workdir.clone());
        record.session.runtime_state = RuntimeState::Starting;
        self.records.save(record)?;

        let launch = self.launches.start(&request)?;
        record.session.observe(&launch);
        if record.session.pid.is_some() {
            record.session.runtime_state = RuntimeState::Running;
        }
        self.records.save(record).inspect_err(|_| drop(launch.stop(true)))
    }

    fn request(&self, record: &Record) -> Result<LaunchRequest, Error> {
        let (session, settings, root) = (&record.session, &self.project.settings, &self.project.root);
        let handle = record.handle();
        let unattended = session.backend == Backend::Headless;
        let mcp = record.mcp.as_ref().map(|args| {
            let mut server = own_command(self.project, &[]).args(args);
            // Some harnesses give a server none of their own environment.
            server.env.insert("PLANWAVE_SESSION".into(), handle.to_string());
            server
        });
        let member = ("PLANWAVE_AGENT".to_owned(), session.team_member_slug.clone());
        let item = ("PLANWAVE_TICKET".to_owned(), session.workitem_id.clone().unwrap_or_default());
        Ok(LaunchRequest {
            title: if session.kind == SessionKind::Member { &session.team_member_slug } else { &session.title }.clone(),
            backend: session.backend,
            role: record.role.clone(),
            tools: record.tools.clone(),
            model: session.model.clone(),
            effort: session.effort,
            read_only: session.kind == SessionKind::Architect,
            mcp,
            resume: record.resume.clone(),
            env: [member, item].into(),
            idle_timeout: unattended.then_some(settings.idle_timeout),
            time_limit: unattended.then_some(settings.task_timeout),
            budget_usd: settings.budget,
            sandbox: settings.sandbox,
            conversation: !unattended,
            on_exit: Some(own_command(self.project, &["session", "settle", handle.as_str()])),
            ..LaunchRequest::new(handle.clone(), Harness::named(&session.harness, settings)?, root, &record.prompt)
        })
    }

    /// Leases the worktree, makes it ready to build, and moves the request into it. Returns warnings.
    fn prepare_worktree(
        &self,
        place: &mut Place,
        request: &mut LaunchRequest,
        stop: &StopFlag,
    ) -> Result<Vec<String>, Error> {
        let machine = Machine::new(self.project, self.repo.clone())?;
        let mut area = machine.area(self.repo.pool().lease(&place.branch, &place.base)?, stop);
        let private = !self.project.gsd.commit_docs || self.repo.ignores(&Path::new(PLANNING).join("SUMMARY.md"))?;
        area.supply.refresh(&Snapshot::take(self.repo)?, private, &[])?;
        let warnings = area.provide()?;
        place.provisioned.clone_from(&area.provisioned.paths);
        place.ready_at.get_or_insert_with(now);
        area.equip(request);
        area.tree.dir().clone_into(&mut request.workdir);
        Ok(warnings)
    }

    /// Runs `work` with a flag that rises when somebody wants the session stopped.
    fn unless_stopped<T>(&self, handle: &Handle, work: impl FnOnce(&StopFlag) -> T) -> T {
        let (stop, request) = (StopFlag::default(), self.records.stop_request(handle));
        thread::scope(|scope| {
            scope.spawn(|| {
                while !stop.is_raised() && !request.exists() {
                    stop.sleep(STOP_POLL);
                }
                stop.raise();
            });
            let result = work(&stop);
            stop.raise();
            result
        })
    }
}
