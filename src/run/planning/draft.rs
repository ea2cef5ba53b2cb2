//! The worktree in which a phase is planned. Only the new plans ever leave it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::area::WorkArea;
use crate::error::{At, Error};
use crate::event::{Commit, Draft};
use crate::land::Queue;
use crate::plan;
use crate::project::{Fields, PLANNING, Phase};
use crate::run::live::RunContext;
use crate::text;
use crate::tracking::Uat;
use crate::workspace::{ByProduct, Snapshot, files_under};

pub(super) struct DraftArea<'a> {
    run: &'a RunContext,
    phase: &'a Phase,
    pub area: WorkArea<'a>,
    /// Holds everything that has landed.
    pub tip: Commit,
}

impl<'a> DraftArea<'a> {
    /// With `in_use`, an agent of an earlier runner is or was at work there, so a tree that exists is left as it is.
    pub(super) fn open(run: &'a RunContext, phase: &'a Phase, draft: &Draft, in_use: bool) -> Result<Self, Error> {
        let (repo, pool) = (&run.machine.repo, run.machine.repo.pool());
        let tip = Queue { repo, target: &run.target() }.start_point()?;
        let branch = pool.scratch_branch(&format!("planning-{}", phase.number));
        let keep = in_use && pool.find(&branch).is_some();
        let mut this = Self { run, phase, area: run.machine.area(pool.lease(&branch, &tip)?, &run.halt.stop), tip };
        // What is installed must be known before anything is discarded.
        this.area.provide()?;
        if !keep {
            this.area.tree.clear_stale_locks();
            this.lay_out(draft)?;
        }
        Ok(this)
    }

    pub(super) fn dir(&self) -> &Path {
        self.area.tree.dir()
    }

    /// Makes the tree what has landed, with `draft` and nothing else added.
    pub(super) fn lay_out(&mut self, draft: &Draft) -> Result<(), Error> {
        self.clear()?;
        self.area.supply.refresh(&Snapshot::take(&self.run.machine.repo)?, !self.run.commit_docs, &[])?;
        let folder = self.dir().join(&self.phase.dir);
        fs::create_dir_all(&folder).at("create", &folder)?;
        for (path, contents) in draft {
            let path = self.dir().join(path);
            text::write_atomically(&path, contents).at("write", &path)?;
        }
        Ok(())
    }

    pub(super) fn clear(&mut self) -> Result<(), Error> {
        // git may ignore them.
        for path in self.new_plans() {
            let _ = fs::remove_file(self.dir().join(path));
        }
        self.area.supply.withdraw()?;
        self.area.tree.reset_to(&self.tip)?;
        self.area.tree.discard_leftovers(&|path| self.area.is_provisioned(path))?;
        Ok(())
    }

    /// The new plans as the planner left them, marked if they are for `gaps`.
    pub(super) fn read(&self, gaps: &[String]) -> Draft {
        let mut looks = Uat::read(&self.run.project.root, self.phase).rejected();
        // One may have been rejected since the planning began.
        looks.retain(|look| gaps.iter().any(|gap| gap.contains(&look.text)));
        let gap_ids: Vec<_> = looks.iter().map(|look| plan::gap_id(&self.phase.number, look.number)).collect();
        let read = |path: PathBuf| {
            let text = plan::read(self.dir(), &path).0.text;
            (path, if gaps.is_empty() { text } else { marked_as_gap_closure(text, &gap_ids) })
        };
        self.new_plans().into_iter().map(read).collect()
    }

    /// What else the planner has changed, of which a copy is kept.
    pub(super) fn keep_strays(&self) -> Result<Vec<PathBuf>, Error> {
        let (area, plans) = (&self.area, self.new_plans());
        let mut changed = area.tree.uncommitted(&|path| area.is_managed(path))?;
        changed.extend(area.supply.changes().into_iter().map(|change| change.path));
        let head = area.tree.head()?;
        if head != self.tip {
            changed.extend(area.tree.files_between(&self.tip, &head)?);
        }
        changed.retain(|path| !plans.contains(path));
        changed.sort();
        changed.dedup();
        let mut ignored = area.tree.ignored(None)?;
        ignored.retain(|path| {
            !area.is_managed(path) && !path.starts_with(PLANNING) && ByProduct::known(self.dir(), path).is_none()
        });
        area.tree.keep_copies(&[&changed[..], &ignored].concat())?;
        Ok(changed)
    }

    /// Keeps a copy of all that a planner wrote whose call gave no draft.
    pub(super) fn keep_unfinished(&self, recorded: &Draft) -> Result<(), Error> {
        let mut plans = self.read(&[]);
        plans.retain(|path, text| recorded.get(path) != Some(text));
        self.area.tree.keep_copies(&Vec::from_iter(plans.into_keys()))?;
        self.keep_strays().map(drop)
    }

    pub(super) fn release(mut self) -> Result<(), Error> {
        self.clear()?;
        Ok(self.run.machine.repo.pool().release(&self.area.tree)?)
    }

    /// Also those with a wrong name or place, which are faults to mend. A link could lead anywhere, so it is no plan.
    fn new_plans(&self) -> Vec<PathBuf> {
        let is_new_plan = |path: &PathBuf| {
            let file = self.dir().join(path);
            if path.parent() == Some(&self.phase.dir)
                && plan::is_plan_file(&path.file_name().unwrap_or_default().to_string_lossy())
            {
                return !self.phase.plans.contains(path);
            }
            path.extension().is_some_and(|kind| kind == "md")
                && !self.run.project.root.join(path).exists()
                && text::read(&file).is_ok_and(|text| text.contains("</task>"))
        };
        let files = files_under(self.dir(), &self.phase.dir);
        files.filter(|path| !self.dir().join(path).is_symlink()).filter(is_new_plan).collect()
    }
}

/// Not worth a paid round.
fn marked_as_gap_closure(text: String, gap_ids: &[String]) -> String {
    let (mut fields, body) = Fields::split(&text);
    if body.len() == text.len() {
        return text;
    }
    fields.set("gap_closure", Some(true));
    fields.set("gap_ids", Some(gap_ids));
    format!("{fields}{body}")
}

/// The lines of each `<assumptions>` element, after their plan's id.
pub(super) fn guesses(draft: &Draft) -> Vec<String> {
    let mut guesses = Vec::new();
    for (path, text) in draft {
        let lines = element(text, "assumptions").unwrap_or_default().lines();
        let lines = lines.map(|line| text::one_line(line.trim_start_matches([' ', '-', '*']), 600));
        let said = lines.filter(|line| !line.is_empty() && !line.trim_end_matches('.').eq_ignore_ascii_case("none"));
        guesses.extend(said.map(|line| format!("{}: {line}", plan::PlanId::of(path))));
    }
    guesses
}

/// What the first element of this name holds, unless that is nothing.
pub(super) fn element<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    let inside = text.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0;
    Some(inside.trim()).filter(|inside| !inside.is_empty())
}
