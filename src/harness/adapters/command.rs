//! Any program of the user's: the prompt on standard input, everything else in variables.

use serde_json::json;

use crate::harness::adapter::{Adapter, Call, Capability, Counts, Invocation, MCP_SERVER, Profile, Screen};
use crate::harness::models::Models;
use crate::harness::{Failure, FailureKind, Observed};
use crate::text;

pub(super) const ADAPTER: &dyn Adapter = &UserCommand;

/// `EX_UNAVAILABLE`, `EX_TEMPFAIL` and `EX_NOPERM` of sysexits.h.
const OUTAGE_STATUS: i32 = 69;
const LIMIT_STATUS: i32 = 75;
const LOGIN_STATUS: i32 = 77;

const PROFILE: Profile = Profile {
    name: "command",
    provider: None,
    models: Models::Fixed(["fast", "standard", "powerful"]),
    capability: Capability::LaunchConform,
    counts: Counts::Unknown,
    shows_replies: false,
    prints_events: false,
    takes_role: false,
    resumes: false,
    screen: Screen::None,
    billing_variable: None,
    home_paths: &[],
    home_variable: None,
    install: "",
    cannot: &["resume a session", "show its own screen in tmux"],
};

struct UserCommand;

impl Adapter for UserCommand {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn invocation(&self, call: &Call) -> Invocation {
        let mut run = Invocation { prompt_on_stdin: true, ..Invocation::default() };
        run.push(call.extra_args);
        let mcp_config = call.mcp.map(|mcp| {
            let server = json!({"command": mcp.program, "args": mcp.args, "env": mcp.env});
            run.file(call, "mcp.json", json!({"mcpServers": {MCP_SERVER: server}}))
        });
        let variables = [
            ("PLANWAVE_MODEL", call.model.map(str::to_owned)),
            ("PLANWAVE_EFFORT", call.effort.map(|effort| effort.to_string())),
            ("PLANWAVE_READ_ONLY", call.read_only.then(|| "1".into())),
            ("PLANWAVE_TOOLS", Some(call.tools.listed().join(",")).filter(|tools| !tools.is_empty())),
            ("PLANWAVE_MCP_CONFIG", mcp_config),
        ];
        run.env.extend(variables.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))));
        run
    }

    fn read_text(&self, lines: &str, seen: &mut Observed) {
        let last = text::last_lines(lines, 1);
        if !last.is_empty() {
            seen.action = Some(last.chars().take(200).collect());
        }
    }

    fn explain_exit(&self, status: i32, last_lines: &str) -> Failure {
        match status {
            OUTAGE_STATUS => Failure::new(FailureKind::Outage, last_lines),
            LIMIT_STATUS => Failure::new(FailureKind::Limit { resets_at: None }, last_lines),
            LOGIN_STATUS => Failure::new(FailureKind::Login, last_lines),
            _ => Failure::from_output(last_lines),
        }
    }
}
