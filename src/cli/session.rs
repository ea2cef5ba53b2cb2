//! `planwave session`.

use std::time::Duration;

use clap::Subcommand;
use serde_json::json;

use super::context::Context;
use super::output::{Exit, print_line};
use super::session_view::{describe, health_table, table};
use crate::error::{At, Error};
use crate::spawn::{Handle, RuntimeState, SessionState};
use crate::team::{SessionFilter, StateFilter, Team};
use crate::text;

const FOLLOW_INTERVAL: Duration = Duration::from_millis(200);

/// List, watch and stop agent sessions, however they were started
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  planwave session list --active
  planwave session log cora --follow   Watch a member until its work has landed
  planwave session attach architect
  planwave session stop 1f2e3d4c

A SESSION is a runtime handle or the end of one, a member's name, a ticket's id or `architect`.")]
pub(super) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// List sessions, newest first
    List {
        /// Only those that are queued, starting or running
        #[arg(long)]
        active: bool,
        /// Only this member's
        #[arg(long, value_name = "NAME")]
        member: Option<String>,
        /// Only those in this state
        #[arg(long)]
        state: Option<StateFilter>,
    },
    /// Show a session's record, and where its work went
    Show { session: String },
    /// Say whether an agent is alive, dead, hung or waiting at a dialog; by default, every open one
    Health { session: Option<String> },
    /// Print what an agent has done
    Log {
        session: String,
        /// Keep printing until the session is over
        #[arg(short, long)]
        follow: bool,
    },
    /// Go to a session's tmux window
    Attach { session: String },
    /// End a session and land its work
    Conclude {
        session: String,
        /// What was done; a ticket gets it as a comment
        #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true, allow_hyphen_values = true)]
        summary: String,
    },
    /// End a session and keep its work on a branch, without landing it
    Stop {
        session: String,
        /// Kill the agent at once
        #[arg(long)]
        force: bool,
    },
    /// Print the changes of a session that have not reached your branch
    Diff { session: String },
    /// Land a session's kept or held work, also what is outside its write scope
    Land { session: String },
    /// Give a session's job to a new agent, which starts from the kept work
    Retry { session: String },
    /// Delete the branch that keeps a session's work
    Discard { session: String },
    // The steps that planwave hands to a detached copy of itself.
    #[command(hide = true)]
    Start { handle: Handle },
    #[command(hide = true)]
    Settle { handle: Handle },
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let (team, out) = (Team::open(&context.project()?)?, context.out);
        match self.action {
            Action::List { active, member, state } => {
                let sessions = team.sessions().list(&SessionFilter { member, state, active_only: active })?;
                out.result(&json!({"sessions": sessions}), |_| table(&sessions, out.verbose));
            }
            Action::Show { session } => out.result(&team.sessions().find(&session)?, describe),
            Action::Health { session: Some(session) } => {
                out.result(&team.sessions().health(&session)?, |health| health_table(std::slice::from_ref(health)));
            }
            Action::Health { session: None } => {
                let all = team.sessions().all_health()?;
                out.result(&json!({"sessions": all}), |_| health_table(&all));
            }
            Action::Log { session, follow } => log(context, &team, &session, follow)?,
            Action::Attach { session } if out.json => {
                out.result(&json!({"command": team.sessions().attach(&session)?.words()}), |_| String::new());
            }
            Action::Attach { session } => return attach(&team, &session),
            Action::Conclude { session, summary } => {
                let session = team.control().conclude(&session, &summary)?;
                out.result(&session, describe);
                return Ok(match session.work {
                    _ if session.runtime_state == RuntimeState::Failed => Exit::Failed,
                    Some(work) if work.held.is_some() => Exit::Paused,
                    _ => Exit::Done,
                });
            }
            Action::Stop { session, force } => out.result(&team.control().stop(&session, force, None)?, describe),
            Action::Diff { session } => {
                let diff = team.held().diff(&session)?;
                out.result(&json!({"diff": diff}), |_| text::printable(&diff));
            }
            Action::Land { session } => out.result(&team.held().land(&session)?, describe),
            Action::Retry { session } => out.result(&team.retrier().retry(&session)?, describe),
            Action::Discard { session } => out.result(&team.held().discard(&session)?, describe),
            Action::Start { handle } => team.starter().start_queued(&handle)?,
            Action::Settle { handle } => team.settler().settle(&handle)?,
        }
        Ok(Exit::Done)
    }
}

/// Hands the terminal to tmux until the user detaches.
pub(super) fn attach(team: &Team, session: &str) -> Result<Exit, Error> {
    let tmux = team.sessions().attach(session)?;
    let status = tmux.to_command().status().at("run", &tmux.program)?;
    Ok(if status.success() { Exit::Done } else { Exit::Failed })
}

fn log(context: &Context, team: &Team, session: &str, follow: bool) -> Result<(), Error> {
    let mut session = team.sessions().find(session)?;
    let (mut whole, mut offset) = (String::new(), 0);
    loop {
        let (piece, next) = team.sessions().transcript(&session.runtime_handle, offset);
        if next == offset {
            if !follow || session.state != SessionState::Active {
                break;
            }
            std::thread::sleep(FOLLOW_INTERVAL);
            session = team.sessions().find(session.runtime_handle.as_str())?;
        } else if context.out.json {
            whole += &piece;
        } else if !print_line(piece.strip_suffix('\n').unwrap_or(&piece)) {
            return Ok(());
        }
        offset = next;
    }
    if context.out.json || follow {
        context.out.result(&json!({"session": session, "log": whole}), |_| format!("\n{}", describe(&session)));
    }
    Ok(())
}
