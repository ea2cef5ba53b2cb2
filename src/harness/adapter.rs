//! What every adapter provides. Adapters start nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;
use uuid::Uuid;

use super::models::Models;
use super::{Failure, Observed, SessionId, Tools, Turn};
use crate::process::CommandSpec;
use crate::project::Effort;

/// Linux refuses an argument of more than 128 KiB; this leaves room for quoting.
pub(crate) const MAX_ARGUMENT: usize = 60 * 1024;
/// What agents call the MCP server that a launch gives them.
pub(super) const MCP_SERVER: &str = "planwave";

pub(super) trait Adapter: Sync {
    fn profile(&self) -> &Profile;

    fn invocation(&self, call: &Call) -> Invocation;

    /// Reads one JSON line from the program's output or its events file.
    fn read_event(&self, _event: &Value, _seen: &mut Observed) {}

    /// Reads whole lines of output that are not JSON.
    fn read_text(&self, _text: &str, _seen: &mut Observed) {}

    /// Reads the program's own screen, for what its hooks do not tell in time.
    fn read_screen(&self, _screen: &str, _seen: &mut Observed) {}

    /// Explains a non-zero exit that no event has explained, given the last lines printed.
    fn explain_exit(&self, _status: i32, last_lines: &str) -> Failure {
        Failure::from_error(last_lines, None)
    }
}

/// What is known about a harness without running it.
pub(super) struct Profile {
    /// Also the program's name.
    pub name: &'static str,
    /// `None` where the user chooses.
    pub provider: Option<&'static str>,
    pub models: Models,
    pub capability: Capability,
    pub counts: Counts,
    /// Whether standard output is JSON events, rather than the agent's own words.
    pub prints_events: bool,
    /// Whether its output tells a model's reply from its own words.
    pub shows_replies: bool,
    /// Whether role text has its own channel; otherwise it opens the prompt.
    pub takes_role: bool,
    pub resumes: bool,
    pub screen: Screen,
    /// A variable that makes the program bill an API key although the user is logged in.
    pub billing_variable: Option<&'static str>,
    /// What the program writes under the home folder, which a sandbox must allow.
    pub home_paths: &'static [&'static str],
    /// The variable that moves those files elsewhere.
    pub home_variable: Option<&'static str>,
    pub install: &'static str,
    pub cannot: &'static [&'static str],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Capability {
    /// A member can be named for it, but nothing can be started.
    IdentityOnly,
    /// Starts with a role and a model, and can be watched and stopped.
    LaunchConform,
    /// Also takes MCP tools, resumes sessions and has a screen to type in.
    FullRuntime,
}

/// What the program says of its spending when it runs headless.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Counts {
    Cost,
    Tokens,
    Nothing,
    /// It is the user's own.
    Unknown,
}

/// Whether the program has an interactive screen that can start with a prompt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Screen {
    None,
    /// It does not say when a turn is over, so it suits only conversations.
    WithoutHook,
    WithHook,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Surface {
    Headless,
    Interactive,
}

/// One launch, as an adapter sees it.
pub(crate) struct Call<'a> {
    pub surface: Surface,
    pub title: &'a str,
    pub workdir: &'a Path,
    pub prompt: &'a str,
    /// Holds `prompt`.
    pub prompt_file: &'a Path,
    pub role: Option<&'a str>,
    pub model: Option<&'a str>,
    pub effort: Option<Effort>,
    pub read_only: bool,
    /// The role's, less what a read-only launch must not have.
    pub tools: &'a Tools,
    pub mcp: Option<&'a CommandSpec>,
    pub resume: Option<&'a SessionId>,
    /// For programs that let the caller name a new session.
    pub new_session: Uuid,
    pub budget_usd: Option<f64>,
    /// For programs that cannot open files by themselves.
    pub files_to_read: &'a [PathBuf],
    pub files_to_write: &'a [PathBuf],
    /// A private folder that the agent may write in.
    pub scratch: &'a Path,
    /// Where it may write its report. Unlike `scratch`, this is not under `.git`, which harnesses protect.
    pub outbox: &'a Path,
    /// A file in `scratch` whose JSON lines are read as events.
    pub events_file: &'a Path,
    /// Appends its last argument, or else its input, to `events_file`.
    pub hook: &'a CommandSpec,
    /// The user's own arguments for this harness.
    pub extra_args: &'a [String],
    /// Looks up a variable as the program would inherit it.
    pub variable: &'a dyn Fn(&str) -> Option<String>,
}

impl Call<'_> {
    pub(super) fn is_interactive(&self) -> bool {
        self.surface == Surface::Interactive
    }

    /// The prompt where only an argument can carry it; one that is too long is pointed to.
    pub(super) fn prompt_argument(&self) -> String {
        if self.prompt_fits_argument() {
            self.prompt.to_owned()
        } else {
            format!("Read all of {} and do what it says.", self.prompt_file.display())
        }
    }

    pub(super) fn prompt_fits_argument(&self) -> bool {
        self.prompt.len() <= MAX_ARGUMENT && !self.prompt.contains('\0')
    }
}

/// How to run the program.
#[derive(Debug, Default)]
pub(crate) struct Invocation {
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// To be written before it starts.
    pub files: Vec<(PathBuf, String)>,
    /// Those of `files` that lie in the working folder, to be removed when it ends.
    pub lent: Vec<PathBuf>,
    /// Outside the working folder and the scratch folder.
    pub also_writes: Vec<PathBuf>,
    pub prompt_on_stdin: bool,
    /// What to ask of it over the Agent Client Protocol, instead.
    pub turn: Option<Turn>,
    /// Where the program will not print it.
    pub session: Option<SessionId>,
}

impl Invocation {
    pub(super) fn push(&mut self, args: impl IntoIterator<Item = impl ToString>) {
        self.args.extend(args.into_iter().map(|arg| arg.to_string()));
    }

    pub(super) fn option(&mut self, flag: &str, value: impl ToString) {
        self.args.extend([flag.to_owned(), value.to_string()]);
    }

    pub(super) fn optional(&mut self, flag: &str, value: Option<impl ToString>) {
        if let Some(value) = value {
            self.option(flag, value);
        }
    }

    pub(super) fn set(&mut self, variable: &str, value: impl ToString) {
        self.env.insert(variable.to_owned(), value.to_string());
    }

    /// Adds a file to the scratch folder, and returns its path.
    pub(super) fn file(&mut self, call: &Call, name: &str, contents: impl ToString) -> String {
        let path = call.scratch.join(name);
        self.files.push((path.clone(), contents.to_string()));
        path.display().to_string()
    }
}

/// The word that most programs use for an effort.
pub(super) fn effort_word(effort: Effort) -> String {
    if effort == Effort::ExtraHigh { "xhigh".into() } else { effort.to_string() }
}
