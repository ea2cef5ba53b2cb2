//! From a request to what its supervisor must do.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::environment::NOT_INHERITED;
use super::folder::{Folder, Record};
use super::tmux::Window;
use super::{HOOK_COMMAND, LaunchRequest};
use crate::event::Usage;
use crate::harness::{Call, Harness, Invocation, SessionId, Surface, Turn};
use crate::process::{CommandSpec, own_executable};
use crate::project::Backend;

const REPORT_FILE: &str = "report.json";

/// It may hold keys, so the supervisor deletes the file as it reads it.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct LaunchSpec {
    pub command: CommandSpec,
    pub workdir: PathBuf,
    pub backend: Backend,
    /// Whether the agent draws its own screen, so that its output cannot be read.
    pub interactive: bool,
    pub prompt_on_stdin: bool,
    /// What to ask over the Agent Client Protocol.
    pub turn: Option<Turn>,
    pub harness: Harness,
    pub model: Option<String>,
    pub read_only: bool,
    pub outbox: PathBuf,
    pub session: Option<SessionId>,
    pub earlier_usage: Usage,
    pub limits: Limits,
    pub on_exit: Option<CommandSpec>,
    pub window: Option<Window>,
    /// Files of ours in the working folder.
    pub lent: Vec<PathBuf>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Limits {
    pub idle: Option<Duration>,
    pub total: Option<Duration>,
    pub budget_usd: Option<f64>,
    /// Whether the launch outlasts the agent's turn.
    pub stays_open: bool,
}

/// What has to be in place before the spec can be launched.
pub(super) struct Needs {
    pub files: Vec<(PathBuf, String)>,
    pub also_writes: Vec<PathBuf>,
}

impl Record for LaunchSpec {
    const FILE: &str = "orders.json";
}

impl LaunchSpec {
    /// A spec whose program has yet to be located, and put in its window or sandbox.
    pub(super) fn draft(request: &LaunchRequest, folder: &Folder) -> (Self, Needs) {
        let interactive = request.backend == Backend::Tmux && request.harness.has_screen(request.conversation);
        let prompt = request.full_prompt();
        let (mut command, mut run) = match request.backend {
            Backend::Desktop => (CommandSpec::default(), Invocation { prompt_on_stdin: true, ..Invocation::default() }),
            _ => (request.harness.program(), invocation(request, folder, &prompt, interactive)),
        };
        run.files.push((folder.prompt(), prompt.into_owned()));

        command.args.append(&mut run.args);
        let paths = [
            ("PWD", &request.workdir),
            ("PLANWAVE_REPORT", &folder.outbox().join(REPORT_FILE)),
            ("PLANWAVE_PROMPT_FILE", &folder.prompt()),
        ];
        command.env.extend(paths.map(|(name, path)| (name.to_owned(), path.display().to_string())));
        command.env.insert("PLANWAVE_SESSION".into(), request.handle.to_string());
        command.env.extend(request.role.iter().map(|role| ("PLANWAVE_AGENT".into(), role.name.clone())));
        command.env.extend(request.env.clone().into_iter().chain(run.env));
        command.env_remove.extend(NOT_INHERITED.iter().map(|&name| name.to_owned()));

        let spec = Self {
            command,
            workdir: request.workdir.clone(),
            backend: request.backend,
            interactive,
            prompt_on_stdin: run.prompt_on_stdin,
            turn: run.turn,
            harness: request.harness.clone(),
            model: request.model.clone(),
            read_only: request.read_only,
            outbox: folder.outbox(),
            session: run.session.or_else(|| Some(request.resume.as_ref()?.session.clone())),
            earlier_usage: request.resume.as_ref().map(|resume| resume.usage_so_far).unwrap_or_default(),
            limits: Limits::of(request, interactive),
            on_exit: request.on_exit.clone(),
            window: None,
            lent: run.lent,
        };
        (spec, Needs { files: run.files, also_writes: run.also_writes })
    }

    pub(super) fn report_file(&self) -> PathBuf {
        self.outbox.join(REPORT_FILE)
    }

    /// With the cost by the user's prices, where the harness gave none.
    pub(super) fn priced(&self, usage: Usage) -> Usage {
        self.harness.priced(self.model.as_deref(), usage)
    }

    /// Removes what the launch had outside its own folder.
    pub(super) fn clear_up(&self) {
        let _ = std::fs::remove_dir_all(&self.outbox);
        for path in &self.lent {
            let _ = std::fs::remove_file(path);
            // Only an empty folder goes.
            let _ = path.parent().filter(|&folder| folder != self.workdir).map(std::fs::remove_dir);
        }
    }
}

impl Limits {
    fn of(request: &LaunchRequest, interactive: bool) -> Self {
        // A person drives the app, and may take any time.
        let watched = request.backend != Backend::Desktop;
        Self {
            idle: request.idle_timeout.filter(|_| watched),
            total: request.time_limit.filter(|_| watched),
            budget_usd: request.budget_usd,
            stays_open: !watched || (interactive && request.conversation),
        }
    }
}

fn invocation(request: &LaunchRequest, folder: &Folder, prompt: &str, interactive: bool) -> Invocation {
    let events_file = folder.events();
    request.harness.invocation(&Call {
        surface: if interactive { Surface::Interactive } else { Surface::Headless },
        title: &request.title,
        workdir: &request.workdir,
        prompt,
        prompt_file: &folder.prompt(),
        role: request.separate_role(),
        model: request.model.as_deref(),
        effort: request.effort,
        read_only: request.read_only,
        tools: &if request.read_only { request.tools.read_only() } else { request.tools.clone() },
        mcp: request.mcp.as_ref(),
        resume: request.resume.as_ref().map(|resume| &resume.session),
        new_session: request.handle.session_uuid(),
        budget_usd: request.budget_usd,
        files_to_read: &request.files_to_read,
        files_to_write: &request.files_to_write,
        scratch: &folder.scratch(),
        outbox: &folder.outbox(),
        events_file: &events_file,
        hook: &CommandSpec::new(own_executable()).args([HOOK_COMMAND.into(), events_file.to_string_lossy()]),
        extra_args: request.harness.extra_args(),
        variable: &|name| request.harness.variable(name),
    })
}
