//! Any agent that speaks the Agent Client Protocol, and presets for the well-known ones.

use std::path::Path;

use serde_json::json;

use super::{claude, codex, gemini, opencode};
use crate::harness::acp::Turn;
use crate::harness::adapter::{
    Adapter, Call, Capability, Counts, Invocation, MCP_SERVER, Profile, Screen, effort_word,
};
use crate::harness::models::Models;

/// Ends a preset's name, since most of these agents have a harness of their own too.
const SUFFIX: &str = "-acp";

pub(in crate::harness) struct Acp {
    pub profile: Profile,
    /// Empty where the user must give it.
    pub command: &'static [&'static str],
    /// Sets what the protocol cannot: an agent need not ask before it acts.
    confine: fn(&Call, &mut Invocation),
}

const PROFILE: Profile = Profile {
    name: "acp",
    provider: None,
    models: Models::ByProvider,
    capability: Capability::LaunchConform,
    counts: Counts::Unknown,
    prints_events: true,
    shows_replies: true,
    takes_role: false,
    resumes: true,
    screen: Screen::None,
    billing_variable: None,
    home_paths: &[],
    home_variable: None,
    install: "",
    cannot: &["show its own screen in tmux"],
};

/// The profile of an agent that also has a harness of its own.
const fn like(own: &Profile, name: &'static str, install: &'static str) -> Profile {
    let Profile { provider, models, counts, billing_variable, home_paths, home_variable, .. } = *own;
    Profile { name, install, provider, models, counts, billing_variable, home_paths, home_variable, ..PROFILE }
}

pub(in crate::harness) static ANY: Acp = Acp { profile: PROFILE, command: &[], confine: |_, _| {} };

pub(in crate::harness) static PRESETS: [Acp; 5] = [
    Acp {
        profile: like(&claude::PROFILE, "claude-acp", "npm install -g @agentclientprotocol/claude-agent-acp"),
        command: &["claude-agent-acp"],
        confine: |_, _| {},
    },
    Acp {
        profile: like(&codex::PROFILE, "codex-acp", "npm install -g @agentclientprotocol/codex-acp"),
        command: &["codex-acp"],
        confine: |_, _| {},
    },
    Acp {
        profile: like(&opencode::PROFILE, "opencode-acp", opencode::PROFILE.install),
        command: &["opencode", "acp"],
        confine: |call, run| opencode::configure(call, run, json!({})),
    },
    Acp {
        profile: like(&gemini::PROFILE, "gemini-acp", gemini::PROFILE.install),
        command: &["gemini", "--acp"],
        confine: |call, run| {
            run.set(gemini::TRUST_VARIABLE, true);
            gemini::open_folders(call, run);
            gemini::forbid_tools(call, run);
        },
    },
    Acp {
        profile: Profile {
            name: "qwen-acp",
            counts: Counts::Nothing,
            home_paths: &[".qwen"],
            install: "npm install -g @qwen-code/qwen-code",
            ..PROFILE
        },
        command: &["qwen", "--acp"],
        confine: |_, _| {},
    },
];

pub(in crate::harness) fn preset(name: &str) -> Option<&'static Acp> {
    PRESETS.iter().find(|preset| preset.profile.name == name)
}

/// The preset for a harness's program, or else for its name.
pub(in crate::harness) fn serving(name: &str, program: Option<&str>) -> &'static Acp {
    let runs = |program: &str| PRESETS.iter().find(|preset| Path::new(program).ends_with(preset.command[0]));
    program.and_then(runs).or_else(|| preset(name)).or_else(|| preset(&format!("{name}{SUFFIX}"))).unwrap_or(&ANY)
}

impl Adapter for Acp {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn invocation(&self, call: &Call) -> Invocation {
        let turn = Turn {
            workdir: call.workdir.to_owned(),
            prompt: call.prompt.to_owned(),
            resume: call.resume.cloned(),
            model: call.model.map(str::to_owned),
            effort: call.effort.map(effort_word),
            read_only: call.read_only,
            tools: call.tools.clone(),
            mcp: call.mcp.map(|server| (MCP_SERVER.to_owned(), server.clone())),
            auth_method: None,
        };
        let mut run = Invocation { turn: Some(turn), ..Invocation::default() };
        (self.confine)(call, &mut run);
        run.push(call.extra_args);
        run
    }
}
