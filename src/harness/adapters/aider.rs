//! Aider, which prints only text and exits 0 whatever happened.

use std::path::PathBuf;

use serde_json::Value;

use crate::event::Usage;
use crate::harness::adapter::{Adapter, Call, Capability, Invocation, Profile, Screen, Counts};
use crate::harness::json::{count_of};
use crate::harness::models::Models;
use crate::harness::{Failure, Observed, SessionId};
use crate::project::Effort;
use crate::text;

pub(super) const ADAPTER: &dyn Adapter = &Aider;

/// Ask nothing, commit nothing and leave no files of its own in the project.
const UNATTENDED: &[&str] = &[
    "--yes-always",
    "--no-pretty",
    "--no-stream",
    "--no-fancy-input",
    "--no-detect-urls",
    "--no-check-update",
    "--no-show-release-notes",
    "--no-show-model-warnings",
    "--no-analytics",
    "--no-auto-lint",
    "--no-auto-commits",
    "--no-dirty-commits",
    "--no-gitignore",
    "--map-tokens=0",
];

const PROFILE: Profile = Profile {
            name: "aider",
            provider: None,
            models: Models::ByProvider,
            capability: Capability::LaunchConform,
            counts: Counts::Cost,
            shows_replies: true,
            prints_events: false,
            takes_role: true,
            resumes: true,
            screen: Screen::None,
            billing_variable: None,
            home_paths: &[".aider"],
            home_variable: None,
            install: "pip install aider-chat",
            cannot: &["run commands", "use MCP tools", "show its own screen in tmux"],
};

struct Aider;

impl Adapter for Aider {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn invocation(&self, call: &Call) -> Invocation {
        let mut run = Invocation::default();
        run.push(UNATTENDED);
        // Otherwise it breaks the lines of an error or a report at column 80.
        run.set("COLUMNS", 100_000);
        run.option("--message-file", call.prompt_file.display());
        run.option("--analytics-log", call.events_file.display());
        run.option("--input-history-file", call.scratch.join("input-history").display());

        // Its session is its history file.
        let history = call.resume.map_or_else(|| call.scratch.join("history.md"), |session| PathBuf::from(&session.0));
        run.option("--chat-history-file", history.display());
        run.push(call.resume.map(|_| "--restore-chat-history"));
        run.session = Some(SessionId(history.display().to_string()));
        run.also_writes.push(history);

        run.optional("--model", call.model);
        run.optional("--reasoning-effort", call.effort.map(|effort| effort.min(Effort::High)));
        if call.read_only {
            run.push(["--chat-mode", "ask", "--dry-run"]);
        }
        let role = call.role.map(|role| run.file(call, "role.md", role));
        run.optional("--read", role);
        let files_to_write: Vec<_> = call.files_to_write.iter().map(|path| call.workdir.join(path)).collect();
        let files_to_read = call.files_to_read.iter().map(|path| call.workdir.join(path));
        for path in files_to_read.filter(|path| path.is_file() && !files_to_write.contains(path)) {
            run.option("--read", path.display());
        }
        // It would create the missing ones, and an empty file could pass for work.
        for path in files_to_write.iter().filter(|path| path.is_file()) {
            run.option("--file", path.display());
        }
        run.push(call.extra_args);
        run
    }

    fn read_event(&self, event: &Value, seen: &mut Observed) {
        if event["event"] == "message_send" {
            let counts = &event["properties"];
            seen.usage += Usage {
                input_tokens: count_of(counts, &["prompt_tokens"]),
                output_tokens: count_of(counts, &["completion_tokens"]),
                cost_usd: counts["cost"].as_f64(),
                ..Usage::default()
            };
        }
    }

    fn read_text(&self, lines: &str, seen: &mut Observed) {
        for line in lines.lines() {
            if line.starts_with("litellm.") && line.contains("Error") {
                (seen.failure, seen.request_failed) = (Some(Failure::from_error(line, None)), true);
            } else if line.starts_with("Tokens: ") {
                // A reply came, so any such line was a failure since retried, or the model's own words.
                seen.carry_on();
                seen.final_message = std::mem::take(&mut seen.draft).trim().to_owned();
            } else if is_banner(line) {
                seen.draft.clear();
            } else if line.starts_with("Applied edit to ") {
                seen.action = Some(text::one_line(line, 200));
            } else {
                seen.add_to_draft(&format!("{line}\n"));
            }
        }
    }
}

/// Whether a line is one of those that it prints just before the model's reply.
fn is_banner(line: &str) -> bool {
    line.starts_with("Repo-map: ")
        || line == "Restored previous conversation history."
        || (line.starts_with("Added ") && line.contains(" to the chat"))
}
