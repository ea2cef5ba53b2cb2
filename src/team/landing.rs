//! Empties an ended session's worktree: what is in scope lands, and the rest is kept on a branch.

use std::collections::HashSet;
use std::path::PathBuf;

use super::draft::branch_of;
use super::ignored::Ignored;
use super::place::Place;
use super::resolver::Resolver;
use super::screening::{Screened, found, screen};
use super::{Session, SessionWork};
use crate::area::{Machine, WorkArea};
use crate::error::Error;
use crate::event::{Change, ChangeKind, Commit};
use crate::land::{Landing, Offer};
use crate::plan::FilePattern;
use crate::process::StopFlag;
use crate::project::Project;
use crate::scope::{ChangeSet, Scope};
use crate::text;
use crate::workspace::{Committed, Notices, Repo, Survey, WorkspaceError};

const SUBJECT_WIDTH: usize = 72;

pub(super) struct LandedSession {
    pub work: SessionWork,
    /// Why work that should have landed did not.
    pub obstacle: Option<String>,
}

pub(super) struct SessionLanding<'a> {
    project: &'a Project,
    pub repo: &'a Repo,
    pub session: &'a Session,
    pub area: WorkArea<'a>,
    pub work: SessionWork,
    place: &'a Place,
    scope: Vec<FilePattern>,
}

/// Unless the work is `finished`, all of it is kept and none lands. After an error the worktree is still leased.
pub(super) fn land_session(
    project: &Project,
    repo: &Repo,
    session: &Session,
    place: &Place,
    finished: bool,
) -> Result<LandedSession, Error> {
    let Some(tree) = repo.pool().find(&place.branch) else {
        let obstacle = finished.then(|| format!("its worktree is gone; any commits are on `{}`", place.branch));
        return Ok(LandedSession { work: SessionWork::default(), obstacle });
    };
    tree.clear_stale_locks();
    let (machine, stop) = (Machine::new(project, repo.clone())?, StopFlag::default());
    let mut area = machine.area(tree, &stop);
    area.provisioned.paths.clone_from(&place.provisioned);
    let scope = session.write_scope.iter().map(FilePattern::new).collect();
    SessionLanding { project, repo, session, area, work: SessionWork::default(), place, scope }.run(finished)
}

impl SessionLanding<'_> {
    fn run(mut self, finished: bool) -> Result<LandedSession, Error> {
        let since = self.place.ready_at.unwrap_or(self.session.created_at);
        let ignored = Ignored::written_since(&self.area, &self.scope, since)?;
        self.keep_ignored(&ignored)?;
        if finished {
            // Commit hooks need what the agent's changes ask to have installed.
            self.work.notes = self.area.provide().unwrap_or_else(|error| vec![error.to_string()]);
        }
        let Screened { with_keys, notes } = if finished { self.screen()? } else { Screened::default() };
        self.work.notes.extend(notes);
        let survey = self.area.tree.survey(&self.place.base, &|path| self.area.is_managed(path))?;
        let (mut wanted, mut refused) = self.sort(&survey.changes, finished);
        refused.extend(wanted.extract_if(.., |path| survey.nested.contains(path) || with_keys.contains(path)));
        self.bring_back_planning_files(finished)?;

        let mut obstacle = None;
        if !refused.is_empty() {
            self.keep_everything()?;
        }
        if !wanted.is_empty() {
            obstacle = self.land(&survey, &refused).or_else(|error| self.explain(&error).map(Some))?;
            if obstacle.is_some() {
                self.keep_everything()?;
                refused.append(&mut wanted);
            }
        }
        self.work.landed.extend(wanted);
        self.work.not_landed.extend(refused);
        self.place_ignored(ignored, finished && obstacle.is_none())?;

        if survey.nested.is_empty() {
            self.area.tree.reset_to(&self.place.base)?;
            self.area.tree.discard_leftovers(&|path| self.area.is_managed(path))?;
            self.place.give_back(self.repo, &self.area.tree)?;
        } else {
            let (nested, dir) = (list(&survey.nested), self.area.tree.dir());
            self.work.notes.push(format!("a branch cannot keep the repository in {nested}; see `{}`", dir.display()));
        }
        self.work.notes.extend(Notices::of(self.repo).take(Some(&self.place.branch)));
        Ok(LandedSession { work: self.work, obstacle })
    }

    fn screen(&mut self) -> Result<Screened, Error> {
        let scope = Scope::for_launch(&self.scope, self.session.can_write_context);
        screen(&mut self.area, &self.place.base, &scope, self.session.runtime_handle.as_str())
    }

    /// Parts the paths that may land from those that may not, and notes why.
    pub(super) fn sort(&mut self, changes: &[Change], finished: bool) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let review = Scope::for_launch(&self.scope, self.session.can_write_context).review(changes);
        self.work.notes.extend(review.violations.iter().map(ToString::to_string).chain(review.notes));
        let dropped = review.drop.iter().map(|change| &change.path);
        let mut refused: HashSet<_> =
            review.violations.iter().map(|violation| &violation.path).chain(dropped).collect();
        // Half a move would be a deletion, or a copy, that nobody asked for.
        for (from, to) in moves(changes) {
            if refused.contains(from) != refused.contains(to) {
                refused.extend([from, to]);
                self.work.notes.push(format!(
                    "the move of `{}` to `{}` is left out whole",
                    from.display(),
                    to.display()
                ));
            }
        }
        changes.iter().map(|change| change.path.clone()).partition(|path| finished && !refused.contains(path))
    }

    /// Says why the work could not land, in words that name a way on.
    fn explain(&self, error: &Error) -> Result<String, Error> {
        let target = &self.place.target;
        let is_gone = self.repo.tip(target)?.is_none();
        Ok(if is_gone { self.place.target_is_gone(&branch_of(self.session, "kept")) } else { error.to_string() })
    }

    /// Puts the tree as it stands on a branch of its own. The first such copy is the fullest, so it stays.
    fn keep_everything(&mut self) -> Result<(), Error> {
        let (tree, branch) = (&self.area.tree, branch_of(self.session, "kept"));
        if self.repo.tip(&branch)?.is_none() {
            tree.shelve(&|path| self.area.is_managed(path))?;
            tree.git().without_hooks().run(&["branch", "--no-track", branch.as_str(), "HEAD"])?;
        }
        self.work.kept_on = Some(branch);
        Ok(())
    }

    /// Returns what stood in the way, if anything did.
    fn land(&mut self, survey: &Survey, refused: &[PathBuf]) -> Result<Option<String>, Error> {
        let (session, place) = (self.session, self.place);
        let subject = text::one_line(&format!("chore({}): {}", session.team_member_slug, session.title), SUBJECT_WIDTH);
        let head = match self.commit(survey, refused, &format!("{subject}\n\n{}", self.trailers()))? {
            Committed::Made(head) => head,
            Committed::Rejected(said) => return Ok(Some(format!("a git hook refused the commit: {said}"))),
            Committed::Stopped => return Ok(Some("the commit was interrupted".into())),
        };
        let message = format!("Merge the work of {}", session.team_member_slug);
        let (tree, queue) = (&self.area.tree, place.queue(self.repo));
        let land = |base: &Commit, head: &Commit| {
            queue.land(&Offer { tree, base, head, message: &message }, |_, commit| Ok::<_, WorkspaceError>(commit))
        };
        let mut landing = land(&place.base, &head)?;
        if matches!(landing, Landing::BaseGone) {
            let start = queue.start_point()?;
            if tree.rebase(&place.base, &start)?.is_some() {
                landing = land(&start, &tree.head()?)?;
            }
        }
        if let Landing::Conflict { files } = &landing {
            let (project, machine, files) = (self.project, self.area.machine, list(files));
            let scope = Scope::for_launch(&self.scope, session.can_write_context);
            let resolver = Resolver { project, machine, queue, session, scope, message: &message };
            if let Some(harness) = resolver.harness()? {
                let conflict = format!("with `{}` in {files}", place.target);
                landing = match resolver.land(&harness, &tree.head()?)? {
                    Ok(landing) => landing,
                    Err(why) => {
                        return Ok(Some(format!(
                            "its work conflicts {conflict}, and an agent could not resolve that: {why}"
                        )));
                    }
                };
                let has_landed = matches!(landing, Landing::Landed { .. });
                self.work.notes.extend(has_landed.then(|| format!("an agent resolved its conflict {conflict}")));
            }
        }
        match landing {
            Landing::Landed { commit, held } => {
                (self.work.commit, self.work.held) = (Some(commit), held.map(|held| held.to_string()));
                Ok(None)
            }
            Landing::BaseGone => Ok(Some(format!(
                "the commit that it started from is gone from `{}`, and its work does not apply without it",
                place.target
            ))),
            Landing::Conflict { files, .. } => {
                Ok(Some(format!("its work conflicts with `{}` in {}", place.target, list(&files))))
            }
        }
    }

    fn commit(&mut self, survey: &Survey, refused: &[PathBuf], message: &str) -> Result<Committed, Error> {
        // Keeping the refused files on a branch has committed them here too.
        let found = found(survey, &self.place.base, refused);
        let mut changes = ChangeSet::judge(found, &Scope::for_launch(&self.scope, self.session.can_write_context));
        changes.leave_out(refused);
        self.area.undo_left_out(&mut changes)?;
        let approved = changes.approve().expect("whatever breaks a rule is among the refused");
        self.area.commit(&approved, message, self.project.settings.check_timeout)
    }

    fn trailers(&self) -> String {
        let ticket = self.session.workitem_id.iter().map(|id| format!("\nTicket: {}", text::one_line(id, 100)));
        format!("Planwave-Session: {}{}", self.session.runtime_handle, ticket.collect::<String>())
    }
}

fn list(files: &[PathBuf]) -> String {
    text::list(files.iter().map(|file| file.display()))
}

/// Where each file was and where it went. git takes a file that was moved and much changed for two, but its name stays.
fn moves(changes: &[Change]) -> impl Iterator<Item = (&PathBuf, &PathBuf)> {
    let of_kind = |kind| changes.iter().filter(move |change| change.kind == kind).map(|change| &change.path);
    let renamed = changes.windows(2).filter(|pair| pair[0].kind == ChangeKind::MovedAway);
    let namesake = move |from: &PathBuf| of_kind(ChangeKind::Added).find(|to| to.file_name() == from.file_name());
    let rewritten = of_kind(ChangeKind::Deleted).filter_map(move |from| Some((from, namesake(from)?)));
    renamed.map(|pair| (&pair[0].path, &pair[1].path)).chain(rewritten)
}
