//! One undo, from the request to its commit. The CLI, HTTP and MCP all fill in the same type.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize};

use super::commits::{History, Piece, UNDO_TRAILER, recorded};
use super::error::UndoError;
use super::marks::Marks;
use super::records::{note_undone, repairs_after};
use super::revert::revert;
use super::selection::{self, Plans};
use crate::area::{Machine, WorkArea};
use crate::error::Error;
use crate::event::{Branch, Commit, PlanRecord};
use crate::land::{Landing, Offer, Queue};
use crate::plan::PlanId;
use crate::process::StopFlag;
use crate::project::{PLANNING, Project};
use crate::run::lock::RunLock;
use crate::run::reconcile::{earlier_landings, latest_records, recall_unmarked};
use crate::run::{RunError, optional_phase_spec};
use crate::schedule::Schedule;
use crate::store::Store;
use crate::text::{self, Count};
use crate::workspace::{Committed, Repo, Snapshot};

#[derive(Debug, Clone, Deserialize, clap::Args, schemars::JsonSchema, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct UndoRequest {
    /// A plan such as 07-02, or a phase such as 7; either may be a path
    #[arg(value_name = "PLAN|PHASE")]
    #[serde(alias = "plan", alias = "phase", deserialize_with = "target")]
    pub target: String,
    /// Also undo the finished plans that depend on it
    #[arg(long, alias = "with-dependents")]
    #[serde(default, alias = "with_dependents")]
    pub with_dependants: bool,
}

#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub(crate) struct Undone {
    /// The plans that are open again.
    pub plans: Vec<PlanId>,
    pub branch: Branch,
    /// Null if nothing that git holds had to change.
    pub commit: Option<Commit>,
    /// What that commit changes.
    #[schema(value_type = Vec<String>)]
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

struct Undo<'a> {
    project: &'a Project,
    queue: Queue<'a>,
    tip: &'a Commit,
    checkout: &'a Snapshot,
    marks: &'a Marks<'a>,
}

impl UndoRequest {
    /// Changes everything or nothing.
    pub(crate) fn carry_out(&self, project: &Project) -> Result<Undone, Error> {
        let repo = Repo::open(project)?;
        let store = Store::open(&repo)?;
        let _no_runner = RunLock::try_take(&repo, &store)??;
        let repo = repo.take_over()?;
        repo.require_identity()?;
        let branch = repo.current_branch()?;
        let queue = Queue { repo: &repo, target: &branch };
        if let Some(held) = queue.deliver()? {
            return Err(RunError::Undelivered(held).into());
        }
        let (tip, checkout) = (queue.start_point()?, Snapshot::take(&repo)?);
        let (mut schedule, named) = selection::resolve(project, &store, self.target.trim())?;
        let records = latest_records(&store, repo.root(), &schedule)?;
        for (scheduled, record) in schedule.plans.iter_mut().zip(&records) {
            record.iter().try_for_each(|record| recall_unmarked(scheduled, record, &repo, &tip))?;
        }
        let plans = self.select(&schedule, &records, named, &branch)?;

        let (history, mut pieces, mut outputs) = (History { repo: &repo, tip: &tip }, Vec::new(), Vec::new());
        for (plan, record) in plans.iter().rev().map(|&plan| (&schedule[plan].plan, &records[plan.0])) {
            pieces.extend(history.pieces_of(plan, record.as_ref())?);
            outputs.extend(record.iter().flat_map(PlanRecord::outputs));
        }
        let chosen: Vec<_> = plans.iter().map(|&plan| &schedule[plan].plan).collect();
        let earlier = earlier_landings(&store, &repo, &tip, &chosen, &records)?;
        pieces.extend(earlier.iter().flat_map(recorded));
        outputs.extend(earlier.iter().flat_map(PlanRecord::outputs));
        history.sort(&mut pieces)?;

        let (marks, ids) =
            (Marks::of(project, &schedule, &records, &plans).and_ticks_of(&earlier), ids_of(&schedule, &plans));
        let mut undone =
            Undone { plans: ids, branch: branch.clone(), commit: None, files: Vec::new(), warnings: Vec::new() };
        let undo = Undo { project, queue, tip: &tip, checkout: &checkout, marks: &marks };
        let landed = Machine::new(project, repo.clone())?.inspect("undo", &tip, &StopFlag::default(), |area| {
            undo.land(area, &pieces, &mut undone).inspect_err(|_| _ = area.tree.reset_to(&tip))
        });
        // Tidying is no part of the undo, whichever way that went.
        let _ = queue.tidy();
        landed?;
        undo.mark_checkout(&mut undone)?;
        let is_unrecorded = plans.iter().any(|plan| records[plan.0].as_ref().is_none_or(|it| it.landed.is_none()));
        if is_unrecorded && undone.files.iter().all(|path| path.starts_with(PLANNING)) {
            undone
                .warnings
                .push(format!("no commit with work outside `{PLANNING}` was found; if there is one, revert it"));
        }
        let landings: Vec<_> = plans.iter().flat_map(|plan| &records[plan.0]).chain(&earlier).collect();
        for repair in repairs_after(&store, &landings)? {
            let files: BTreeSet<_> = repair.changes().map(|change| &change.path).collect();
            let (id, files) = (&repair.id, text::short_list(files.iter().map(|path| path.display()), 10));
            undone.warnings.push(format!("the repair of CI `{id}` changed {files} after this work, and is not undone"));
        }
        note_undone(&store, &landings, &marks.partly_undone)?;
        if !outputs.is_empty() {
            let files = text::short_list(outputs.iter().map(|path| path.display()), 10);
            undone.warnings.push(format!("git ignores {files}, which the work wrote, so nothing was undone there"));
        }
        Ok(undone)
    }

    fn select(
        &self,
        schedule: &Schedule,
        records: &[Option<PlanRecord>],
        named: Plans,
        branch: &Branch,
    ) -> Result<Plans, Error> {
        let named = selection::finished(schedule, records, named);
        if named.is_empty() {
            return Err(UndoError::NotFinished { target: self.target.clone(), branch: branch.clone() }.into());
        }
        let dependants = selection::finished(schedule, records, selection::dependants(schedule, &named));
        if !dependants.is_empty() && !self.with_dependants {
            return Err(UndoError::HasDependants(ids_of(schedule, &dependants)).into());
        }
        Ok(&named | &dependants)
    }
}

impl Undo<'_> {
    fn land(&self, area: &WorkArea, pieces: &[Piece], undone: &mut Undone) -> Result<(), Error> {
        let (tree, is_managed) = (&area.tree, |path: &Path| area.is_managed(path));
        revert(self.queue.repo, tree, self.tip, pieces, &|path| self.marks.spares(path))?;
        self.marks.write(tree.dir(), &|path| !self.is_edited_in_checkout(path), None)?;
        // A submodule's old commit is staged already, and staging its folder would bring back the new one.
        let files = tree.uncommitted(&is_managed)?;
        undone.files = [files.clone(), tree.nested_work()?].concat();
        let in_the_way: Vec<_> = undone.files.iter().filter(|path| self.checkout.is_loose(path)).cloned().collect();
        if !in_the_way.is_empty() {
            return Err(UndoError::Uncommitted(in_the_way).into());
        } else if undone.files.is_empty() {
            return Ok(());
        }
        let limit = self.project.settings.check_timeout;
        let head = match tree.commit_own(&files, &message(&undone.plans), &is_managed, limit)? {
            Committed::Made(head) => head,
            Committed::Rejected(said) => return Err(UndoError::Rejected(said).into()),
            Committed::Stopped => unreachable!("nobody holds the flag"),
        };
        let offer = Offer { tree, base: self.tip, head: &head, message: "Merge an undo" };
        let Landing::Landed { commit, held } = self.queue.land(&offer, |_, merged| Ok::<_, Error>(merged))? else {
            return Err(UndoError::Moved(undone.branch.clone()).into());
        };
        undone.commit = Some(commit);
        undone.warnings.extend(held.map(|held| held.to_string()));
        Ok(())
    }

    fn mark_checkout(&self, undone: &mut Undone) -> Result<(), Error> {
        let repo = self.queue.repo;
        let keep =
            repo.state_dir().join("kept").join(jiff::Timestamp::now().strftime("undone-%Y%m%d-%H%M%S").to_string());
        let _one_writer = repo.lock("tracking")?;
        self.marks.write(repo.root(), &|path| self.is_edited_in_checkout(path), Some(&keep))?;
        let note = || format!("the removed files that git did not hold are kept in `{}`", keep.display());
        undone.warnings.extend(keep.exists().then(note));
        undone.warnings.extend(self.marks.lost_boxes(repo.root()));
        for folder in undone.files.iter().filter(|path| repo.nested_repository_of(path).is_some()) {
            let folder = folder.display();
            undone.warnings.push(format!("the submodule `{folder}` still holds the work; run `git submodule update`"));
        }
        Ok(())
    }

    /// A tracking file with uncommitted edits gets ours beside them. A summary that git holds must leave by a commit.
    fn is_edited_in_checkout(&self, path: &Path) -> bool {
        let is_removed = self.marks.removed.iter().any(|removed| removed == path);
        if is_removed { self.checkout.is_untracked(path) } else { self.checkout.is_loose(path) }
    }
}

fn target<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    optional_phase_spec(input)?.ok_or_else(|| serde::de::Error::custom("expected a plan or a phase, such as \"07-02\""))
}

fn ids_of(schedule: &Schedule, plans: &Plans) -> Vec<PlanId> {
    plans.iter().map(|&plan| schedule[plan].plan.id.clone()).collect()
}

fn message(plans: &[PlanId]) -> String {
    let subject = match plans {
        [plan] => format!("revert({plan}): undo plan {plan}"),
        _ => format!("revert: undo {}", Count(plans.len(), "plan")),
    };
    plans.iter().fold(subject + "\n", |message, plan| format!("{message}\n{UNDO_TRAILER}: {plan}"))
}
