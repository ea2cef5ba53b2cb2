//! Real agent CLIs, pointed at a scripted model in a network namespace that has only loopback.
//!
//! ```ignore
//! let steps = [json!({"when": "01-01-PLAN", "shell": "touch a.txt"}), json!({"text": "done"})];
//! let Some(real) = Real::new(Sandbox::new().plan(..).commit(), &["claude"], &steps) else { return };
//! real.run(&["execute-phase", "1", "--harness", "claude"]).exits(0);
//! assert!(real.requests()[0].text.contains("the role"));
//! ```
//!
//! `fixtures/model/script.py` describes the steps. Claude Code calls an MCP tool `mcp__planwave__NAME`.

use std::fs::{self, File};
use std::ops::Deref;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use serde_json::{Value, json};

use super::network::Isolated;
use super::{Ran, Running, Sandbox, available, in_checkout};

const KEY: &str = "dummy-key";

/// A sandbox whose `PATH` has some real CLIs. However they are started, they run inside the namespace.
pub(crate) struct Real {
    sandbox: Sandbox,
    model: Isolated,
    /// The CLIs are heavy, so tests take turns, across processes too.
    _turn: File,
}

/// What the model was asked.
#[derive(Debug, Deserialize)]
pub(crate) struct Request {
    pub route: String,
    pub model: String,
    role: String,
    pub tools: Vec<String>,
    /// Every string in the request, one after another.
    pub text: String,
}

/// A step that does any task of [`PlanFile::task`](super::PlanFile::task), once in each session. Not for Aider.
pub(crate) fn work() -> Value {
    let mark = "scripted-work";
    json!({"shell": format!("echo {mark} >> $PLANWAVE_PLAN-$PLANWAVE_TASK.txt"), "unless": mark, "repeat": true})
}

impl Real {
    /// `None` means that the test is skipped.
    pub(crate) fn new(mut sandbox: Sandbox, clis: &[&str], steps: &[Value]) -> Option<Self> {
        let installed = clis.iter().all(|cli| program_of(cli).exists());
        if !available("an agent CLI", installed) || !Isolated::is_possible() {
            return None;
        }
        let turn = File::create(Path::new(env!("CARGO_TARGET_TMPDIR")).join("agent-clis.lock")).unwrap();
        turn.lock().unwrap();

        let script = sandbox.out.join("model-script.json");
        fs::write(&script, json!(steps).to_string()).unwrap();
        let requests = sandbox.out.join("model-requests.jsonl");
        let model = Isolated::serve("fixtures/model/server.py", &[script.as_os_str(), requests.as_os_str()]);

        symlink(program_of("node"), sandbox.bin.join("node")).unwrap();
        for cli in clis {
            sandbox = point_at_model(model.install(sandbox, cli, &program_of(cli)), cli, &model.url);
        }
        Some(Self { sandbox, model, _turn: turn })
    }

    /// planwave inside the namespace, as is any tmux server that it starts.
    pub(crate) fn planwave(&self, args: &[&str]) -> Command {
        let enter = self.model.enter();
        let mut command = self.sandbox.program(&enter[0]);
        command.args(&enter[1..]).arg(env!("CARGO_BIN_EXE_planwave")).args(args);
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Ran {
        self.planwave(args).output().unwrap().into()
    }

    pub(crate) fn start(&self, args: &[&str]) -> Running {
        Running::start(self.planwave(args))
    }

    /// The requests of working agents so far, without side errands such as naming a session.
    pub(crate) fn requests(&self) -> Vec<Request> {
        self.requests_of("worker")
    }

    /// The same for a `reviewer` or a `verifier`.
    pub(crate) fn requests_of(&self, role: &str) -> Vec<Request> {
        let log = fs::read_to_string(self.out.join("model-requests.jsonl")).unwrap_or_default();
        let requests = log.lines().map_while(|line| serde_json::from_str::<Request>(line).ok());
        requests.filter(|request| request.role == role).collect()
    }
}

impl Deref for Real {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

fn program_of(cli: &str) -> PathBuf {
    let folder = match cli {
        "aider" => "aider/bin",
        "claude-agent-acp" | "codex-acp" | "qwen" => "acp/node_modules/.bin",
        _ => "agents/node_modules/.bin",
    };
    in_checkout(&format!("target/tools/{folder}/{cli}"))
}

/// Sets a CLI up as a user who is logged in, has seen its welcome and trusts the project would have it.
fn point_at_model(sandbox: Sandbox, cli: &str, url: &str) -> Sandbox {
    let (home, root) = (sandbox.home.display().to_string(), sandbox.root.display().to_string());
    match cli {
        "claude" | "claude-agent-acp" => {
            let state = json!({"hasCompletedOnboarding": true, "projects": {root: {"hasTrustDialogAccepted": true}}});
            let sandbox = sandbox.file(&format!("{home}/.claude.json"), state.to_string());
            let sandbox = sandbox.env("ANTHROPIC_BASE_URL", url).env("ANTHROPIC_AUTH_TOKEN", KEY);
            sandbox.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
        }
        "codex" | "codex-acp" => {
            let config = format!(
                "model_provider = \"scripted\"\ncheck_for_update_on_startup = false\n\
                 [model_providers.scripted]\nname = \"scripted\"\nbase_url = \"{url}/v1\"\n\
                 env_key = \"SCRIPTED_KEY\"\nwire_api = \"responses\"\n\
                 [projects.{root:?}]\ntrust_level = \"trusted\"\n"
            );
            sandbox.file(&format!("{home}/.codex/config.toml"), config).env("SCRIPTED_KEY", KEY)
        }
        "opencode" => {
            let provider = json!({"anthropic": {"options": {"baseURL": format!("{url}/v1"), "apiKey": KEY}}});
            let config = json!({"provider": provider, "model": "anthropic/claude-sonnet-4-5"});
            sandbox.env("OPENCODE_CONFIG_CONTENT", config.to_string()).env("OPENCODE_DISABLE_MODELS_FETCH", "1")
        }
        "gemini" => {
            let auth = json!({"auth": {"selectedType": "gemini-api-key"}});
            let settings = json!({"security": auth, "model": {"name": "gemini-2.5-flash"}});
            let sandbox = sandbox.file(&format!("{home}/.gemini/settings.json"), settings.to_string());
            sandbox.env("GOOGLE_GEMINI_BASE_URL", url).env("GEMINI_API_KEY", KEY)
        }
        "qwen" => {
            let sandbox = sandbox.env("OPENAI_BASE_URL", format!("{url}/v1")).env("OPENAI_API_KEY", KEY);
            sandbox.env("OPENAI_MODEL", "scripted")
        }
        "aider" => {
            let sandbox = sandbox.env("OPENAI_API_BASE", format!("{url}/v1")).env("OPENAI_API_KEY", KEY);
            sandbox.env("AIDER_MODEL", "openai/gpt-4o").env("LITELLM_LOCAL_MODEL_COST_MAP", "True")
        }
        _ => panic!("`{cli}` is not an agent CLI"),
    }
}
