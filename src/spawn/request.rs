//! What to start: a plan's task, a ticket, a team member and the architect all come down to this.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Handle;
use crate::event::Usage;
use crate::harness::{Harness, MAX_ARGUMENT, SessionId, Tools};
use crate::process::CommandSpec;
use crate::project::{Backend, Effort};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct LaunchRequest {
    pub handle: Handle,
    /// Names the tmux window and the harness's session.
    pub title: String,
    pub harness: Harness,
    pub backend: Backend,
    /// Absolute.
    pub workdir: PathBuf,
    pub prompt: String,
    pub role: Option<Role>,
    /// Those that the role asks for.
    pub tools: Tools,
    pub model: Option<String>,
    pub effort: Option<Effort>,
    pub read_only: bool,
    /// The MCP server to offer the agent.
    pub mcp: Option<CommandSpec>,
    pub resume: Option<Resume>,
    pub env: BTreeMap<String, String>,
    /// The files that the prompt names, for a harness that cannot open files by itself.
    pub files_to_read: Vec<PathBuf>,
    pub files_to_write: Vec<PathBuf>,
    pub idle_timeout: Option<Duration>,
    pub time_limit: Option<Duration>,
    pub budget_usd: Option<f64>,
    pub sandbox: bool,
    /// What a sandboxed agent may write besides `workdir`, such as git's folders.
    pub writable: Vec<PathBuf>,
    /// The main checkout: closed to a sandboxed agent, and the tmux session's name.
    pub repository: PathBuf,
    /// In tmux, the agent stays open after a turn.
    pub conversation: bool,
    /// Started once the outcome is recorded, unless the launch was lost.
    pub on_exit: Option<CommandSpec>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Role {
    pub name: String,
    pub text: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Resume {
    pub session: SessionId,
    /// The sum over the session's earlier launches, which some harnesses report again.
    pub usage_so_far: Usage,
}

impl LaunchRequest {
    /// A headless launch without limits.
    pub(crate) fn new(
        handle: Handle,
        harness: Harness,
        workdir: impl Into<PathBuf>,
        prompt: impl Into<String>,
    ) -> Self {
        let workdir = workdir.into();
        Self {
            title: harness.name().to_owned(),
            handle,
            harness,
            backend: Backend::Headless,
            repository: workdir.clone(),
            workdir,
            prompt: prompt.into(),
            role: None,
            tools: Tools::default(),
            model: None,
            effort: None,
            read_only: false,
            mcp: None,
            resume: None,
            env: BTreeMap::new(),
            files_to_read: Vec::new(),
            files_to_write: Vec::new(),
            idle_timeout: None,
            time_limit: None,
            budget_usd: None,
            sandbox: false,
            writable: Vec::new(),
            conversation: false,
            on_exit: None,
        }
    }

    /// The prompt as the agent gets it: the role comes first where it has no channel of its own.
    pub(crate) fn full_prompt(&self) -> Cow<'_, str> {
        match self.role.as_ref().filter(|role| !role.text.trim().is_empty() && self.separate_role().is_none()) {
            Some(Role { name, text }) => {
                format!("<role name=\"{name}\">\n{}\n</role>\n\n{}", text.trim(), self.prompt).into()
            }
            None => self.prompt.as_str().into(),
        }
    }

    /// The role's text, if it travels apart from the prompt.
    pub(super) fn separate_role(&self) -> Option<&str> {
        let has_channel = self.harness.takes_role() && self.backend != Backend::Desktop;
        let text = self.role.as_ref()?.text.trim();
        (has_channel && !text.is_empty() && text.len() <= MAX_ARGUMENT && !text.contains('\0')).then_some(text)
    }
}
