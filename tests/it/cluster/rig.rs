//! A real Temporal server, a bare remote and workers in their own clones, around a scratch project.

use std::fs;
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Condvar, Mutex, PoisonError};

use serde_json::Value;

use crate::support::{Ran, Running, Sandbox, available, in_checkout, wait_until};

/// Workers are timed out by the clock, so servers must not starve each other.
const MOST_AT_ONCE: usize = 2;
static IN_USE: (Mutex<usize>, Condvar) = (Mutex::new(0), Condvar::new());

pub(crate) struct Rig {
    server: Option<Running>,
    pub project: Sandbox,
    pub address: String,
}

impl Rig {
    /// Pushes the project's `main` to a new remote. `None` if the server is not installed.
    pub(crate) fn around(project: Sandbox) -> Option<Self> {
        if !available("the Temporal server", program().exists()) {
            return None;
        }
        let in_use = IN_USE.0.lock().unwrap_or_else(PoisonError::into_inner);
        *IN_USE.1.wait_while(in_use, |in_use| *in_use >= MOST_AT_ONCE).unwrap_or_else(PoisonError::into_inner) += 1;
        let mut rig = Self { server: None, project, address: String::new() };

        let remote = rig.path("remote.git");
        rig.project.git(&["init", "-q", "--bare", &remote]);
        rig.project.git(&["remote", "add", "origin", &remote]);
        rig.project.git(&["push", "-q", "origin", "main"]);
        // Another test may take a port between our finding it and the server's binding it.
        let started = (0..5).any(|_| {
            rig.address = unused_address();
            rig.start_server()
        });
        assert!(started, "{:?}", rig.server.as_ref().map(Running::so_far));
        Some(rig)
    }

    /// False if it ended at once.
    pub(crate) fn start_server(&mut self) -> bool {
        let (ip, port) = self.address.split_once(':').unwrap();
        let mut command = self.project.program(program());
        command.args(["server", "start-dev", "--headless", "--namespace", "team", "--ip", ip, "--port", port]);
        command.args(["--db-filename", &self.path("temporal.db")]);
        let mut server = Running::start(command);
        wait_until("the server is up", || server.has_ended() || server.so_far().stdout.contains(&format!(":{port}")));
        !self.server.insert(server).has_ended()
    }

    pub(crate) fn kill_server(&mut self) {
        self.server = None;
    }

    /// Runs Temporal's own command line against the server.
    pub(crate) fn temporal(&self, args: &[&str]) -> Ran {
        let output = self.project.program(program()).args(args).args(["--address", &self.address]).output();
        Ran::from(output.unwrap()).exits(0)
    }

    /// A worker with one slot, in a clone named after it. Its agents find its name in `$WORKER`.
    pub(crate) fn worker_command(&self, name: &str) -> Command {
        let clone = self.path(name);
        if !fs::exists(&clone).unwrap() {
            self.project.git(&["clone", "-q", &self.path("remote.git"), &clone]);
        }
        let mut command = self.project.planwave(&["worker", "--temporal", &self.address, "--jobs=1", "--name", name]);
        command.current_dir(clone).env("WORKER", name);
        command
    }

    pub(crate) fn worker(&self, name: &str) -> Running {
        ready(self.worker_command(name))
    }

    pub(crate) fn start(&self, flags: &[&str]) -> Running {
        self.project.start(&[&["execute-phase", "1", "--json", "--temporal", &self.address], flags].concat())
    }

    pub(crate) fn run(&self, flags: &[&str]) -> Ran {
        self.start(flags).finish()
    }

    pub(crate) fn status(&self) -> Value {
        self.project.run(&["status", "--json"]).json()
    }

    /// Every ref of the remote, with its commit.
    pub(crate) fn remote_refs(&self) -> String {
        self.project.git(&["ls-remote", "--refs", "origin"])
    }

    pub(crate) fn path(&self, name: &str) -> String {
        self.project.beside(name).to_str().unwrap().to_owned()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        *IN_USE.0.lock().unwrap_or_else(PoisonError::into_inner) -= 1;
        IN_USE.1.notify_one();
    }
}

/// Starts a worker and waits until it says so.
pub(crate) fn ready(command: Command) -> Running {
    let mut worker = Running::start(command);
    wait_until("the worker is ready", || worker.has_ended() || worker.so_far().stderr.contains("is ready"));
    worker.so_far().says("is ready");
    worker
}

pub(crate) fn unused_address() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

fn program() -> PathBuf {
    in_checkout("target/tools/temporal/bin/temporal")
}
