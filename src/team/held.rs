//! Work that a session left for a person: reading it, landing it after all, or discarding it.

use super::landing::{LandedSession, land_session};
use super::place::Place;
use super::record::Record;
use super::records::Records;
use super::sessions::Sessions;
use super::settle::Settler;
use super::ticket::now;
use super::{Session, SessionKind, SessionWork, TeamError};
use crate::error::Error;
use crate::event::{Branch, Commit};
use crate::project::Project;
use crate::spawn::{RuntimeState, SessionState};
use crate::workspace::Repo;

#[derive(Clone, Copy)]
pub(crate) struct HeldWork<'a> {
    pub(super) project: &'a Project,
    pub(super) repo: &'a Repo,
    pub(super) records: &'a Records,
    pub(super) sessions: Sessions<'a>,
    pub(super) settler: Settler<'a>,
}

/// The commit that holds all that a session wrote, unless its branch has been deleted.
pub(super) fn kept_commit(repo: &Repo, work: &SessionWork) -> Result<Option<Commit>, Error> {
    Ok(work.kept_on.as_ref().map(|branch| repo.tip(branch)).transpose()?.flatten().map(|tip| tip.commit))
}

impl HeldWork<'_> {
    /// The sessions that were orphaned, or whose work is not on its branch and has not been taken over.
    pub(crate) fn waiting(&self) -> Result<Vec<Session>, Error> {
        let mut waiting = Vec::new();
        for record in self.records.all()? {
            let Record { session, place, .. } = self.settler.current(record)?;
            let waits = match (&session.work, &place) {
                (Some(work), Some(place)) => session.retried_as.is_none() && self.is_outstanding(work, place)?,
                _ => session.state == SessionState::Orphaned && session.kind != SessionKind::Architect,
            };
            waiting.extend(waits.then_some(session));
        }
        Ok(waiting)
    }

    /// The patch of what has not reached the user's branch.
    pub(crate) fn diff(&self, reference: &str) -> Result<String, Error> {
        let record = self.records.get(&self.sessions.find(reference)?.runtime_handle)?;
        let (Some(work), Some(place)) = (&record.session.work, &record.place) else { return Ok(String::new()) };
        if let Some(kept) = kept_commit(self.repo, work)? {
            let command = ["diff", "--no-color", "--no-ext-diff", place.base.as_str(), kept.as_str()];
            return Ok(String::from_utf8_lossy(&self.repo.git().on_paths(&command, &work.not_landed)?).into_owned());
        }
        let undelivered = work.commit.as_ref().filter(|_| work.held.is_some());
        Ok(undelivered.map(|commit| self.repo.diff(&place.base, commit)).transpose()?.unwrap_or_default())
    }

    /// Lands what was kept, whatever the write scope says, and delivers what was held. A refusal changes nothing.
    pub(crate) fn land(&self, reference: &str) -> Result<Session, Error> {
        let session = self.change(reference, |session, work, place| {
            match kept_commit(self.repo, work)? {
                Some(kept) => self.land_kept(session, work, place, &kept)?,
                None if work.held.is_some() => work.held = place.deliver(self.repo)?,
                None => return Err(TeamError::NothingHeld(session.runtime_handle.clone()).into()),
            }
            (session.runtime_state, session.failure_reason) = (RuntimeState::Stopped, None);
            Ok(())
        })?;
        match session.work.as_ref().and_then(|work| work.held.clone()) {
            Some(reason) => Err(TeamError::StillHeld(reason).into()),
            None => Ok(session),
        }
    }

    /// Deletes the branch that keeps the work. A note names its commit, which git keeps for a while longer.
    pub(crate) fn discard(&self, reference: &str) -> Result<Session, Error> {
        self.change(reference, |session, work, _| {
            let kept = kept_commit(self.repo, work)?;
            let branch = work.kept_on.take().ok_or_else(|| TeamError::NothingHeld(session.runtime_handle.clone()))?;
            if let Some(commit) = kept {
                self.delete(&branch)?;
                work.notes.push(format!("you discarded what did not land; it was commit `{commit}`"));
            }
            Ok(())
        })
    }

    fn change(
        &self,
        reference: &str,
        change: impl FnOnce(&mut Session, &mut SessionWork, &Place) -> Result<(), Error>,
    ) -> Result<Session, Error> {
        let handle = self.sessions.find(reference)?.runtime_handle;
        let _lock = self.records.lock(&handle)?;
        let mut record = self.records.get(&handle)?;
        let (Some(mut work), Some(place)) = (record.session.work.clone(), &record.place) else {
            return Err(TeamError::NothingHeld(handle).into());
        };
        change(&mut record.session, &mut work, place)?;
        record.session.work = Some(work);
        self.records.save(&mut record)?;
        Ok(record.session)
    }

    /// Puts the files back in a worktree, so that they take the way of any session's work, hooks and all.
    fn land_kept(&self, session: &Session, work: &mut SessionWork, place: &Place, kept: &Commit) -> Result<(), Error> {
        let tree = self.repo.pool().lease(&place.branch, &place.base)?;
        let place = Place { ready_at: Some(now()), ..place.clone() };
        tree.restore(kept, &work.not_landed)?;
        // Plans and settings land only if the scope names them.
        let named = work.not_landed.iter().map(|path| path.display().to_string());
        let write_scope = named.chain(["**".to_owned()]).collect();
        let allowed = Session { write_scope, can_write_context: true, ..session.clone() };
        let LandedSession { work: now_landed, obstacle } =
            land_session(self.project, self.repo, &allowed, &place, true)?;
        if let Some(reason) = obstacle {
            return Err(TeamError::StillHeld(reason).into());
        }
        work.not_landed.retain(|path| !now_landed.landed.contains(path));
        work.landed.extend(now_landed.landed);
        (work.commit, work.held) = (now_landed.commit.or(work.commit.take()), now_landed.held);
        work.notes.extend(now_landed.notes);
        if let Some(branch) = work.kept_on.take_if(|_| now_landed.not_landed.is_empty()) {
            work.notes.push("you landed what was left out".into());
            self.delete(&branch)?;
        }
        Ok(())
    }

    /// The user may have merged it, or cleared its way, without us.
    fn is_outstanding(&self, work: &SessionWork, place: &Place) -> Result<bool, Error> {
        let undelivered = work.commit.clone().filter(|_| work.held.is_some());
        let Some(commit) = kept_commit(self.repo, work)?.or(undelivered) else { return Ok(false) };
        let Some(target) = self.repo.tip(&place.target)? else { return Ok(true) };
        Ok(!self.repo.contains(&target.commit, &commit)?)
    }

    fn delete(&self, branch: &Branch) -> Result<(), Error> {
        Ok(self.repo.git().without_hooks().run(&["branch", "-q", "-D", branch.as_str()]).map(drop)?)
    }
}
