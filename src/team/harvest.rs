//! Empties an ended session's worktree: what is in scope lands, and the rest is kept on a branch.

use std::fs;
use std::path::{Path, PathBuf};

use super::draft::branch_of;
use super::record::{Place, Record};
use super::{Session, SessionWork, Team};
use crate::error::{At, Error};
use crate::event::{Change, Commit};
use crate::execute::{Bench, Station};
use crate::land::{Landing, Offer, Queue};
use crate::plan::FilePattern;
use crate::process::StopFlag;
use crate::text;
use crate::verify::Scope;
use crate::workspace::{Committed, Survey, Tree, WorkspaceError};

const SUBJECT_WIDTH: usize = 72;

pub(super) struct Harvested {
    pub work: SessionWork,
    /// Why work that should have landed did not.
    pub obstacle: Option<String>,
}

struct Harvest<'a> {
    team: &'a Team,
    session: &'a Session,
    place: &'a Place,
    bench: Bench<'a>,
    work: SessionWork,
}

impl Team {
    /// Unless the work is `finished`, all of it is kept and none lands. After an error the worktree is still leased.
    pub(super) fn harvest(&self, record: &Record, place: &Place, finished: bool) -> Result<Harvested, Error> {
        let Some(tree) = self.repo.pool().find(&place.branch) else {
            let obstacle = finished.then(|| format!("its worktree is gone; any commits are on `{}`", place.branch));
            return Ok(Harvested { work: SessionWork::default(), obstacle });
        };
        tree.clear_stale_locks();
        let (station, stop) = (Station::new(&self.project, self.repo.clone())?, StopFlag::default());
        let mut bench = station.bench(tree, &stop);
        bench.provisioned.paths.clone_from(&place.fittings);
        let mut work = SessionWork::default();
        if finished {
            // Commit hooks need what the agent's changes ask to have installed.
            work.notes = bench.provide().unwrap_or_else(|error| vec![error.to_string()]);
        }
        Harvest { team: self, session: &record.session, place, bench, work }.run(finished)
    }

    /// Undoes a lease in which no agent has worked.
    pub(super) fn give_back_unused(&self, place: &Place) -> Result<(), Error> {
        let Some(tree) = self.repo.pool().find(&place.branch) else { return Ok(()) };
        Ok(self.give_back(&tree, place)?)
    }

    fn give_back(&self, tree: &Tree, place: &Place) -> Result<(), WorkspaceError> {
        self.repo.pool().release(tree)?;
        self.queue_to(place).tidy().map(drop)
    }

    pub(super) fn queue_to<'a>(&'a self, place: &'a Place) -> Queue<'a> {
        Queue { repo: &self.repo, target: &place.target }
    }
}

impl Harvest<'_> {
    fn run(mut self, finished: bool) -> Result<Harvested, Error> {
        let survey = self.bench.tree.survey(&self.place.base, &|path| self.bench.is_fitting(path))?;
        let (mut wanted, mut refused) = self.sort(&survey.changes, finished);
        refused.extend(wanted.extract_if(.., |path| survey.nested.contains(path)));
        self.bring_back_planning_files(finished)?;

        let mut obstacle = None;
        if !refused.is_empty() {
            self.keep_everything()?;
        }
        if !wanted.is_empty() {
            obstacle = self.land(&survey, &wanted, &refused)?;
            if obstacle.is_some() {
                self.keep_everything()?;
                refused.append(&mut wanted);
            }
        }
        self.work.landed.extend(wanted);
        self.work.not_landed.extend(refused);

        if survey.nested.is_empty() {
            self.bench.tree.reset_to(&self.place.base)?;
            self.bench.tree.discard_leftovers(&|path| self.bench.is_fitting(path))?;
            self.team.give_back(&self.bench.tree, self.place)?;
        } else {
            let (nested, dir) = (text::list(survey.nested.iter().map(|path| path.display())), self.bench.tree.dir());
            self.work.notes.push(format!("a branch cannot keep the repository in {nested}; see `{}`", dir.display()));
        }
        Ok(Harvested { work: self.work, obstacle })
    }

    /// Parts the paths that may land from those that may not, and notes why.
    fn sort(&mut self, changes: &[Change], finished: bool) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let patterns: Vec<_> = self.session.write_scope.iter().map(FilePattern::new).collect();
        let review = Scope::for_launch(&patterns, self.session.can_write_context).review(changes);
        self.work.notes.extend(review.violations.iter().map(ToString::to_string).chain(review.notes));
        let is_refused = |path: &PathBuf| {
            review.violations.iter().any(|violation| violation.path == *path)
                || review.drop.iter().any(|change| change.path == *path)
        };
        changes.iter().map(|change| change.path.clone()).partition(|path| finished && !is_refused(path))
    }

    /// Files in `.planning/` that git does not hold travel as copies, and can be kept only as copies.
    fn bring_back_planning_files(&mut self, finished: bool) -> Result<(), Error> {
        let (wanted, refused) = self.sort(&self.bench.supply.changes(), finished);
        let dir = self.bench.tree.dir().to_owned();
        let kept = self.team.repo.state_dir().join("kept").join(self.session.runtime_handle.as_str());
        for path in refused.into_iter().filter(|path| dir.join(path).is_file()) {
            let (from, to) = (dir.join(&path), kept.join(&path));
            text::write_atomically(&to, fs::read(&from).at("read", &from)?).at("write", &to)?;
            self.work.notes.push(format!("its version of `{}` is kept as `{}`", path.display(), to.display()));
            self.work.not_landed.push(path);
        }
        for path in wanted.into_iter().filter(|path| dir.join(path).is_file()) {
            let beside = self.bench.supply.bring_back(&path, self.session.short_handle())?;
            let note = |beside: &Path| format!("`{}` changed meanwhile; see `{}`", path.display(), beside.display());
            self.work.notes.extend(beside.as_deref().map(note));
            self.work.landed.push(beside.unwrap_or(path));
        }
        Ok(())
    }

    /// Puts the tree as it stands on a branch of its own. The first such copy is the fullest, so it stays.
    fn keep_everything(&mut self) -> Result<(), Error> {
        let (tree, branch) = (&self.bench.tree, branch_of(self.session, "kept"));
        if self.team.repo.tip(&branch)?.is_none() {
            tree.shelve(&|path| self.bench.is_fitting(path))?;
            tree.git().without_hooks().run(&["branch", "--no-track", branch.as_str(), "HEAD"])?;
        }
        self.work.kept_on = Some(branch);
        Ok(())
    }

    /// Returns what stood in the way, if anything did.
    fn land(&mut self, survey: &Survey, wanted: &[PathBuf], refused: &[PathBuf]) -> Result<Option<String>, Error> {
        let (session, place) = (self.session, self.place);
        let subject = text::one_line(&format!("chore({}): {}", session.team_member_slug, session.title), SUBJECT_WIDTH);
        let head = match self.commit(survey, wanted, refused, &format!("{subject}\n\n{}", self.trailers()))? {
            Committed::Made(head) => head,
            Committed::Rejected(said) => return Ok(Some(format!("a git hook refused the commit: {said}"))),
            Committed::Stopped => return Ok(Some("the commit was interrupted".into())),
        };
        let message = format!("Merge the work of {}", session.team_member_slug);
        let offer = Offer { tree: &self.bench.tree, base: &place.base, head: &head, message: &message };
        match self.team.queue_to(place).land(&offer, |_, commit| Ok::<Commit, WorkspaceError>(commit))? {
            Landing::Landed { commit, held } => {
                (self.work.commit, self.work.held) = (Some(commit), held.map(|held| held.to_string()));
                Ok(None)
            }
            Landing::BaseGone => Ok(Some(format!("the commit that it started from is gone from `{}`", place.target))),
            Landing::Conflict { files, .. } => {
                let files = text::list(files.iter().map(|file| file.display()));
                Ok(Some(format!("its work conflicts with `{}` in {files}", place.target)))
            }
        }
    }

    /// The agent's own commits stand, unless they would carry a refused file into history.
    fn commit(
        &self,
        survey: &Survey,
        wanted: &[PathBuf],
        refused: &[PathBuf],
        message: &str,
    ) -> Result<Committed, Error> {
        let (tree, base) = (&self.bench.tree, &self.place.base);
        let skip = |path: &Path| self.bench.is_fitting(path);
        let own_commits_stand = refused.is_empty() && survey.committed.iter().all(|path| wanted.contains(path));
        if own_commits_stand && survey.uncommitted.is_empty() {
            return Ok(Committed::Made(survey.head.clone()));
        }
        if !own_commits_stand {
            tree.fold_into_files(base)?;
            let restorable: Vec<_> = refused.iter().filter(|path| !survey.nested.contains(path)).cloned().collect();
            tree.restore(base, &restorable)?;
        }
        let files = if own_commits_stand { &survey.uncommitted } else { wanted };
        Ok(tree.commit(files, message, &skip, self.team.project.settings.check_timeout, self.bench.stop)?)
    }

    fn trailers(&self) -> String {
        let ticket = self.session.workitem_id.iter().map(|id| format!("\nTicket: {}", text::one_line(id, 100)));
        format!("Planwave-Session: {}{}", self.session.runtime_handle, ticket.collect::<String>())
    }
}
