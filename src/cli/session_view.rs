//! Sessions as people read them.

use std::path::PathBuf;

use console::style;
use jiff::Timestamp;

use super::table::Table;
use crate::project::Backend;
use crate::spawn::{RuntimeState, SessionState};
use crate::team::{Session, SessionHealth, SessionKind, SessionWork};
use crate::text::{self, Count};

/// A long run starts hundreds, so only this many ended ones are listed without `-v`.
const ENDED_SHOWN: usize = 20;
const FILES_SHOWN: usize = 10;
const LABEL_WIDTH: usize = 11;

pub(super) fn table(sessions: &[Session], all: bool) -> String {
    if sessions.is_empty() {
        return "No sessions. `planwave launch`, `architect`, `ticket spawn` and `execute-phase` start them.".into();
    }
    let mut table = Table::new(["HANDLE", "STATE", "BACKEND", "AGE", "FOR"]);
    let mut ended = 0;
    for session in sessions {
        ended += usize::from(session.state == SessionState::Ended);
        if all || session.state != SessionState::Ended || ended <= ENDED_SHOWN {
            let (handle, backend) = (session.runtime_handle.as_str(), session.backend.to_string());
            table.row([handle, &state(session), &backend, &age(session.created_at), &session.title]);
        }
    }
    match ended.saturating_sub(ENDED_SHOWN) {
        hidden @ 1.. if !all => format!("{table}and {}; `-v` lists all", Count(hidden, "older session")),
        _ => table.to_string(),
    }
}

pub(super) fn health_table(all: &[SessionHealth]) -> String {
    if all.is_empty() {
        return "No session is open.".into();
    }
    let mut table = Table::new(["HANDLE", "HEALTH", "DETAIL"]);
    for health in all {
        table.row([health.runtime_handle.as_str(), &health.status.to_string(), &health.detail]);
    }
    table.to_string()
}

pub(super) fn describe(session: &Session) -> String {
    let effort = session.effort.map(|effort| format!("{effort} effort"));
    let agent = [Some(format!("{} on {}", session.team_member_slug, session.harness)), session.model.clone(), effort];
    let reason = session.failure_reason.as_ref().or(session.stop_reason.as_ref());
    let window = session.tmux_session.as_ref().zip(session.tmux_window.as_ref());
    let is_open = session.state != SessionState::Ended;
    let path = |path: &Option<PathBuf>| path.as_ref().filter(|_| is_open).map(|path| path.display().to_string());

    let mut rows = vec![
        ("state", Some(reason.map_or_else(|| state(session), |reason| format!("{}: {reason}", state(session))))),
        ("agent", Some(agent.into_iter().flatten().collect::<Vec<_>>().join(", "))),
        ("for", (session.kind != SessionKind::Architect).then(|| session.title.clone())),
        ("ticket", session.workitem_id.clone()),
        ("scope", Some(session.write_scope.join(", ")).filter(|scope| !scope.is_empty())),
        (
            "window",
            window.filter(|_| session.state == SessionState::Active).map(|(tmux, name)| format!("{tmux}:{name}")),
        ),
        ("folder", path(&session.workdir).map(|dir| if session.confined { dir } else { dir + " (unconfined)" })),
        ("prompt", path(&session.prompt_file).filter(|_| session.backend == Backend::Desktop)),
        ("cost", session.usage.cost_usd.map(|cost| format!("${cost:.2}"))),
        ("said", session.result.as_deref().map(|said| text::last_lines(said, 40).to_owned())),
        ("reported", session.report_notes.clone().filter(|notes| session.result.as_ref() != Some(notes))),
    ];
    rows.extend(session.work.iter().flat_map(work_rows));
    rows.push(("next", next_step(session)));

    let indent = format!("\n  {:LABEL_WIDTH$}", "");
    let line = |(label, value): (&str, Option<String>)| {
        Some(format!("\n  {:LABEL_WIDTH$}{}", style(label).dim(), text::printable(&value?).replace('\n', &indent)))
    };
    format!("{}{}", style(&session.runtime_handle).bold(), rows.into_iter().filter_map(line).collect::<String>())
}

fn work_rows(work: &SessionWork) -> [(&'static str, Option<String>); 5] {
    let commit = work.commit.as_ref().map(|commit| format!(" ({})", commit.short())).unwrap_or_default();
    [
        ("landed", Some(files(&work.landed).map_or("nothing".into(), |files| files + &commit))),
        ("held", work.held.clone()),
        ("left out", files(&work.not_landed)),
        ("kept on", work.kept_on.as_ref().map(ToString::to_string)),
        ("notes", Some(work.notes.join("\n")).filter(|notes| !notes.is_empty())),
    ]
}

fn files(paths: &[PathBuf]) -> Option<String> {
    let mut names: Vec<_> = paths.iter().take(FILES_SHOWN).map(|path| path.display().to_string()).collect();
    names.extend((paths.len() > FILES_SHOWN).then(|| format!("and {} more", paths.len() - FILES_SHOWN)));
    (!names.is_empty()).then(|| names.join(", "))
}

fn next_step(session: &Session) -> Option<String> {
    let command = |verb: &str| format!("`planwave session {verb} {}`", session.short_handle());
    let work = session.work.clone().unwrap_or_default();
    Some(match (session.state, session.kind, session.backend) {
        (SessionState::Active, _, Backend::Tmux) => format!("{} goes to its window", command("attach")),
        (SessionState::Active, _, Backend::Headless) => format!("{} follows it", command("log -f")),
        (SessionState::Active, _, Backend::Desktop) => "ask the app to read the prompt file".into(),
        (SessionState::Orphaned, SessionKind::Architect, _) => "`planwave architect --mode resume` continues it".into(),
        (SessionState::Orphaned, SessionKind::Ticket, _) => {
            format!("`planwave ticket spawn {} --mode resume` continues it", session.workitem_id.as_ref()?)
        }
        (SessionState::Orphaned, SessionKind::Member, _) => {
            format!("{} lands its work, and {} keeps it on a branch", command("conclude"), command("stop"))
        }
        _ if work.held.is_some() => format!("{} delivers it once the way is clear", command("conclude")),
        _ if work.kept_on.is_some() => format!(
            "`git diff HEAD...{}` shows all that it wrote; then {}, {} or {}",
            work.kept_on?,
            command("land"),
            command("retry"),
            command("discard")
        ),
        _ if session.runtime_state == RuntimeState::Failed && session.pid.is_some() => {
            format!("{} shows what it printed", command("log"))
        }
        _ => return None,
    })
}

fn state(session: &Session) -> String {
    if session.state == SessionState::Orphaned { session.state.to_string() } else { session.runtime_state.to_string() }
}

fn age(since: Timestamp) -> String {
    match Timestamp::now().duration_since(since).as_secs().max(0) {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m", seconds / 60),
        seconds @ ..86_400 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}
