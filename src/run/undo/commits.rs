//! Finding a plan's work in a branch's history: by its record, or else by what the commits say of themselves.

use std::path::Path;

use super::error::UndoError;
use crate::error::Error;
use crate::event::{Commit, PlanRecord};
use crate::plan::{Plan, PlanId};
use crate::workspace::Repo;

/// Its value is a plan's id. Only the commits after the last such one are the plan's.
pub(super) const UNDO_TRAILER: &str = "Planwave-Undo";

/// How `git revert` names a commit.
const REVERTS: &str = "This reverts commit ";

/// A piece of a plan's work: whatever differs between two commits.
#[derive(Debug, Clone)]
pub(super) struct Piece {
    pub plan: PlanId,
    pub before: Commit,
    pub after: Commit,
}

#[derive(Debug, PartialEq, Eq)]
enum Claim {
    Work,
    Undo,
}

pub(super) struct History<'a> {
    pub repo: &'a Repo,
    pub tip: &'a Commit,
}

impl History<'_> {
    /// The newest first.
    pub(super) fn pieces_of(&self, plan: &Plan, record: Option<&PlanRecord>) -> Result<Vec<Piece>, Error> {
        let record = record.filter(|record| record.landed.is_some());
        if let Some((record, head)) = record.and_then(|record| Some((record, record.head.as_ref()?)))
            && self.repo.contains(self.tip, head)?
            && !self.claimed(plan, &[format!("^{head}")])?.1
        {
            return Ok(recorded(record));
        }
        let (pieces, was_undone) = self.claimed(plan, &self.since_written(&plan.path)?)?;
        if was_undone || !pieces.is_empty() {
            return Ok(pieces);
        }
        // A squash leaves no commit that names the plan, but git may still have the old ones.
        let pieces = record.map(recorded).ok_or_else(|| UndoError::NoCommits(plan.id.clone()))?;
        for piece in &pieces {
            if !self.repo.has_commit(&piece.after)? {
                return Err(UndoError::NoCommits(plan.id.clone()).into());
            }
        }
        Ok(pieces)
    }

    /// Puts later work before the work that it builds on. Pieces that the history lacks keep their order.
    pub(super) fn sort(&self, pieces: &mut [Piece]) -> Result<(), Error> {
        let order = self.repo.git().run(&["rev-list", "--topo-order", self.tip.as_str(), "--"])?;
        pieces.sort_by_cached_key(|piece| order.find(piece.after.as_str()).unwrap_or(usize::MAX));
        Ok(())
    }

    /// The commits that name the plan, back to its last undo, and whether there is one.
    fn claimed(&self, plan: &Plan, bounds: &[String]) -> Result<(Vec<Piece>, bool), Error> {
        let log = ["log", "-z", "--no-merges", "--topo-order", "--no-show-signature", "--format=%H %P%n%B"];
        let grep = ["--fixed-strings", "--grep", plan.id.as_str(), "--grep", REVERTS, self.tip.as_str()];
        let bounds = bounds.iter().map(String::as_str);
        // Other projects in the repository have plans of the same names.
        let only_here = (!self.repo.prefix().as_os_str().is_empty()).then_some(".");
        let args: Vec<_> = log.into_iter().chain(grep).chain(bounds).chain(["--"]).chain(only_here).collect();
        let (mut pieces, mut reverted) = (Vec::new(), String::new());
        for entry in self.repo.git().run(&args)?.split('\0') {
            let Some((ids, message)) = entry.split_once('\n') else { continue };
            let is_reverted = ids.split(' ').next().is_some_and(|id| reverted.contains(id));
            reverted.extend(message.lines().filter(|line| line.starts_with(REVERTS) && !is_reverted));
            match (claim(message, &plan.id), ids.split_once(' ')) {
                (Some(Claim::Undo), _) if is_reverted => {}
                (Some(Claim::Undo), _) => return Ok((pieces, true)),
                (Some(Claim::Work), Some((after, before))) if !before.is_empty() => {
                    pieces.push(Piece {
                        plan: plan.id.clone(),
                        before: Commit::new(before),
                        after: Commit::new(after),
                    });
                }
                _ => {}
            }
        }
        Ok((pieces, false))
    }

    /// Earlier milestones used the same ids, so the search ends where the plan begins.
    fn since_written(&self, plan: &Path) -> Result<Vec<String>, Error> {
        let log = ["log", "-1", "--follow", "--diff-filter=A", "--no-show-signature", "--format=%H", self.tip.as_str()];
        let added = self.repo.git().on_paths(&log, &[plan.to_owned()])?;
        if let Some(commit) = String::from_utf8_lossy(&added).split_whitespace().next() {
            return Ok(vec![format!("^{commit}^@")]);
        }
        let file = self.repo.root().join(plan).metadata();
        let written = file.and_then(|file| file.created().or(file.modified())).ok();
        let second = written.and_then(|time| jiff::Timestamp::try_from(time).ok()).unwrap_or_default().as_second();
        Ok(vec![format!("--max-age={second}")])
    }
}

pub(super) fn recorded(record: &PlanRecord) -> Vec<Piece> {
    let piece = |before: &Commit, after: &Commit| Piece {
        plan: record.id.clone(),
        before: before.clone(),
        after: after.clone(),
    };
    // Between the tasks of a plan that ran in the checkout, the user may have committed too.
    let in_place = record.place.as_ref().is_some_and(|place| place.in_place);
    let mut pieces: Vec<_> = match record.base.as_ref().zip(record.head.as_ref()).filter(|_| !in_place) {
        Some((base, head)) => vec![piece(base, head)],
        None => {
            record.tasks.iter().flat_map(|task| &task.work).rev().map(|work| piece(&work.base, &work.head)).collect()
        }
    };
    pieces.retain(|piece| piece.before != piece.after);
    pieces
}

/// planwave's commits have trailers. GSD's have only a subject such as `feat(07-02): add the cart`.
fn claim(message: &str, plan: &PlanId) -> Option<Claim> {
    let values = |key: &str| {
        let lines = message.lines().filter_map(|line| line.strip_prefix(key)?.strip_prefix(": "));
        lines.filter_map(|value| value.trim().split('/').next()).collect::<Vec<_>>()
    };
    let scoped =
        message.lines().next()?.split_once(':').and_then(|(head, _)| head.trim_end_matches('!').split_once('('));
    let kind = scoped.filter(|(_, scope)| scope.strip_suffix(')') == Some(plan.as_str())).map(|(kind, _)| kind);
    if kind == Some("revert") || values(UNDO_TRAILER).contains(&plan.as_str()) {
        return Some(Claim::Undo);
    }
    let is_work = kind.is_some_and(|kind| kind.chars().all(|c| c.is_ascii_alphabetic()));
    (is_work || values("Planwave-Task").contains(&plan.as_str())).then_some(Claim::Work)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_commit_is_a_plans_by_its_trailer_or_its_scope() {
        for (message, expected) in [
            ("feat(07-02): add the cart", Some(Claim::Work)),
            ("Add the cart\n\nPlanwave-Task: 07-02/1", Some(Claim::Work)),
            ("feat(07-02b): add the cart\n\nPlanwave-Task: 07-02b/1", None),
            ("Revert \"feat(07-02): add the cart\"", None),
            ("fix: what 07-02 broke", None),
            ("revert(07-02): undo plan 07-02", Some(Claim::Undo)),
            ("revert: undo 2 plans\n\nPlanwave-Undo: 07-01\nPlanwave-Undo: 07-02", Some(Claim::Undo)),
        ] {
            assert_eq!(claim(message, &PlanId::new("07-02")), expected, "{message}");
        }
    }
}
