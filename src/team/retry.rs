//! Gives a session's job to a new agent, which starts from the user's branch as it is now and the work that was kept.

use std::path::PathBuf;

use super::control::Control;
use super::draft::Drafter;
use super::held::kept_commit;
use super::occupancy::require_vacant;
use super::record::{Record, ticket_subject};
use super::spawn::Spawner;
use super::start::Starter;
use super::{Session, SessionKind, SpawnOptions, TeamError};
use crate::error::Error;
use crate::plan::FilePattern;
use crate::spawn::{Handle, Mode, SessionState};
use crate::workspace::Repo;

#[derive(Clone, Copy)]
pub(crate) struct Retrier<'a> {
    pub(super) drafter: Drafter<'a>,
    pub(super) starter: Starter<'a>,
    pub(super) control: Control<'a>,
    pub(super) spawner: Spawner<'a>,
}

impl Retrier<'_> {
    /// Returns the new session.
    pub(crate) fn retry(&self, reference: &str) -> Result<Session, Error> {
        let Control { repo, records, sessions, settler, .. } = self.control;
        let Session { runtime_handle: handle, kind, state, workitem_id: ticket, .. } = sessions.find(reference)?;
        match (kind, state, &ticket) {
            (SessionKind::Task, ..) => return Err(TeamError::BelongsToRun(handle).into()),
            (SessionKind::Architect, ..) | (_, SessionState::Active, _) => {
                return Err(TeamError::NoRetry(handle).into());
            }
            // Its worktree and its conversation are still there.
            (SessionKind::Ticket, SessionState::Orphaned, Some(ticket)) => {
                let options = SpawnOptions { mode: Mode::Resume, ..SpawnOptions::default() };
                return Ok(self.spawner.spawn_ticket(ticket, &options)?.session);
            }
            (_, SessionState::Orphaned, _) => drop(self.control.stop(handle.as_str(), true, None)?),
            _ => {}
        }
        let _turn = ticket.as_deref().map(|ticket| records.lock_subject(&ticket_subject(ticket))).transpose()?;
        ticket.as_deref().map(|ticket| require_vacant(records, settler, ticket)).transpose()?;
        let _lock = records.lock(&handle)?;
        let mut earlier = records.get(&handle)?;
        if earlier.session.retried_as.is_some() {
            return Err(TeamError::NoRetry(handle).into());
        }
        let successor = self.successor_of(&earlier)?;
        carry_over(repo, &earlier, &successor)?;
        let session = self.starter.queue(successor)?;
        earlier.session.retried_as = Some(session.runtime_handle.clone());
        records.save(&mut earlier)?;
        Ok(session)
    }

    fn successor_of(&self, earlier: &Record) -> Result<Record, Error> {
        let old = earlier.session.clone();
        let (name, account) = (old.team_member_slug, account_of(&earlier.session));
        let session = Session {
            team_member_id: old.team_member_id,
            title: old.title,
            task: old.task,
            workitem_id: old.workitem_id,
            provider: old.provider,
            model: old.model,
            effort: old.effort,
            write_scope: old.write_scope,
            can_write_context: old.can_write_context,
            can_use_mcp: old.can_use_mcp,
            confined: old.confined,
            ..Session::new(Handle::new(&name), old.kind, &name, &old.harness, old.backend)
        };
        // The prompt names the session in the command that concludes it.
        let prompt = earlier.prompt.replace(old.runtime_handle.as_str(), session.runtime_handle.as_str()) + &account;
        Ok(Record {
            place: session.confined.then(|| self.drafter.place(&session)).transpose()?,
            session,
            prompt,
            resume: None,
            harness_session: None,
            conclusion: None,
            ..earlier.clone()
        })
    }
}

/// What the new agent is told of the last one.
fn account_of(session: &Session) -> String {
    let work = session.work.clone().unwrap_or_default();
    let reasons = session.failure_reason.iter().chain(&work.notes).map(|reason| format!("- {reason}\n"));
    let kept = work.kept_on.map(|branch| {
        format!(
            "All that it wrote is on the branch `{branch}`. Its files are in your folder already, except those that \
             are out of scope or have been changed by others since.\n"
        )
    });
    let (reasons, kept) = (reasons.collect::<String>(), kept.unwrap_or_default());
    format!("\nAn earlier session did not bring this work to an end.\n{reasons}{kept}Go on from what is there.\n")
}

/// Leases the successor's worktree early, to put in it the kept files that can land from there.
fn carry_over(repo: &Repo, earlier: &Record, successor: &Record) -> Result<(), Error> {
    let (Some(work), Some(from), Some(to)) = (&earlier.session.work, &earlier.place, &successor.place) else {
        return Ok(());
    };
    let Some(kept) = kept_commit(repo, work)? else { return Ok(()) };
    let scope: Vec<_> = earlier.session.write_scope.iter().map(FilePattern::new).collect();
    let changed_since = repo.differing(&from.base, &to.base, &work.not_landed)?;
    let can_land = |path: &&PathBuf| {
        !changed_since.contains(path) && (scope.is_empty() || scope.iter().any(|pattern| pattern.matches(path)))
    };
    let files: Vec<_> = work.not_landed.iter().filter(can_land).cloned().collect();
    Ok(repo.pool().lease(&to.branch, &to.base)?.restore(&kept, &files)?)
}
