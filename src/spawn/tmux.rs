//! The tmux backend: a named window on the user's own server, whose pane runs the supervisor.
//!
//! tmux is given neither the prompt nor the environment, and no key is ever sent.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::environment::NOT_INHERITED;
use super::handle::slug;
use super::{LaunchRequest, SpawnError};
use crate::process::{CommandSpec, mark_detached, printed_by};
use crate::text;

/// These describe the terminal, so the pane's own values hold rather than the starter's.
const TERMINAL_VARIABLES: [&str; 8] =
    ["TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLORTERM", "COLUMNS", "LINES"];
const TRIES: u32 = 5;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Pane {
    pub session: String,
    pub window: String,
    /// Such as `%7`. Unlike a name, it still holds after the user splits, moves or renames things.
    pub id: String,
    tmux: PathBuf,
    socket: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Window {
    pub tmux: PathBuf,
    pub session: String,
    pub name: String,
    /// The starter's whole environment, because the tmux server's may be days old.
    pub environment: Vec<(OsString, OsString)>,
}

pub(super) fn locate() -> Result<PathBuf, SpawnError> {
    which::which("tmux").map_err(|_| SpawnError::TmuxMissing)
}

pub(super) fn window_for(request: &LaunchRequest) -> Result<Window, SpawnError> {
    let project = request.repository.file_name().unwrap_or_default().to_string_lossy();
    let session = project.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    Ok(Window {
        tmux: locate()?,
        session: if session.is_empty() { "planwave".into() } else { session },
        name: slug(&request.title, 20),
        environment: env::vars_os().filter(|(name, _)| !TERMINAL_VARIABLES.iter().any(|known| name == known)).collect(),
    })
}

/// Opens the window, without taking the user away from theirs, and returns the pid of `command`.
pub(super) fn open(window: &Window, command: &CommandSpec, folder: &Path) -> Result<u32, SpawnError> {
    let create = |how: &[&str]| {
        let mut tmux = Command::new(&window.tmux);
        // Given as several words, a command runs without a shell.
        tmux.args(how).args(["-d", "-n", &window.name, "-P", "-F", "#{pane_pid}", "--"]).args(command.words());
        // If this starts the server, the user's later windows inherit its environment.
        for name in NOT_INHERITED {
            tmux.env_remove(name);
        }
        mark_detached(tmux.current_dir(folder));
        let pid = run(&mut tmux)?;
        pid.trim().parse().map_err(|_| SpawnError::Tmux(format!("`{}` is not a pid", text::one_line(&pid, 80))))
    };
    let attempt = || {
        create(&["new-window", "-t", &format!("={}:", window.session)])
            .or_else(|_| create(&["new-session", "-s", &window.session, "-x", "160", "-y", "50"]))
    };
    // Another launch may be creating the session, or closing the server's last window, at this moment.
    for tried in 1..TRIES {
        match attempt() {
            Ok(pid) => return Ok(pid),
            Err(_) => std::thread::sleep(Duration::from_millis(20) * tried),
        }
    }
    attempt()
}

impl Window {
    /// The starter's environment, with the terminal variables of the pane that we are in.
    pub(super) fn environment_in_pane(&self) -> impl Iterator<Item = (OsString, OsString)> {
        let own = TERMINAL_VARIABLES.into_iter().filter_map(|name| Some((name.into(), env::var_os(name)?)));
        self.environment.iter().cloned().chain(own)
    }
}

impl Pane {
    /// The pane that we are in.
    pub(super) fn current(window: &Window) -> Option<Self> {
        Some(Self {
            session: window.session.clone(),
            window: window.name.clone(),
            id: env::var("TMUX_PANE").ok()?,
            tmux: window.tmux.clone(),
            socket: current_socket()?,
        })
    }

    /// The visible text; empty if the pane is gone.
    pub(super) fn capture(&self) -> String {
        printed_by(self.command("capture-pane").args(["-p", "-J"]).to_command())
    }

    /// Closes the pane, which `remain-on-exit` would otherwise keep.
    pub(super) fn close(&self) {
        printed_by(self.command("kill-pane").to_command());
    }

    pub(super) fn focus(&self) -> Result<(), SpawnError> {
        run(&mut self.command("select-window").args([";", "select-pane", "-t", &self.id]).to_command()).map(drop)
    }

    pub(super) fn attach_command(&self) -> CommandSpec {
        let inside = current_socket().is_some_and(|socket| socket == self.socket);
        self.command(if inside { "switch-client" } else { "attach-session" })
    }

    fn command(&self, verb: &str) -> CommandSpec {
        CommandSpec::new(&self.tmux).args(["-S", &self.socket, verb, "-t", &self.id])
    }
}

/// `TMUX` holds the socket, the server's pid and the session's number.
fn current_socket() -> Option<String> {
    env::var("TMUX").ok()?.rsplitn(3, ',').nth(2).map(str::to_owned)
}

fn run(tmux: &mut Command) -> Result<String, SpawnError> {
    let output = tmux.stdin(Stdio::null()).output().map_err(|error| SpawnError::Tmux(error.to_string()))?;
    // It exits with 0 when it cannot start a server.
    let only_complained = output.stdout.is_empty() && !output.stderr.is_empty();
    if output.status.success() && !only_complained {
        Ok(text::decode(&output.stdout))
    } else {
        Err(SpawnError::Tmux(text::one_line(&text::decode(&output.stderr), 300)))
    }
}
