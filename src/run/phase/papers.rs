//! A phase's report, UAT file and other documents: finding their latest versions, and landing new ones.

use std::path::{Path, PathBuf};

use crate::area::WorkArea;
use crate::error::Error;
use crate::event::Commit;
use crate::land::{CompletionFiles, Offer, Queue};
use crate::plan::Plan;
use crate::project::Phase;
use crate::run::live::RunContext;
use crate::text;
use crate::tracking::{Report, Uat, Update, is_setup_incomplete, report_path, setup_path, uat_path};
use crate::workspace::Snapshot;

pub(super) struct Papers<'a> {
    pub run: &'a RunContext,
    pub phase: &'a Phase,
}

impl Papers<'_> {
    pub(super) fn report(&self, area: &WorkArea) -> Result<Option<Report>, Error> {
        Ok(self.latest(area, report_path)?.map(|bytes| Report::parse(&text::decode(&bytes))))
    }

    pub(super) fn uat(&self, area: &WorkArea) -> Result<Uat, Error> {
        Ok(Uat::parse(self.latest(area, uat_path)?.as_deref(), self.phase))
    }

    /// A note, if a person has yet to set up an outside service.
    pub(super) fn open_setup(&self, area: &WorkArea) -> Result<Option<String>, Error> {
        let is_open = self.latest(area, |_, phase| setup_path(phase))?.is_some_and(|bytes| is_setup_incomplete(&bytes));
        let path = setup_path(self.phase);
        Ok(is_open.then(|| format!("{} lists what you must set up; then set its status to `Complete`", path.display())))
    }

    /// A note for each. As in GSD, an empty summary marks its plan as done.
    pub(super) fn empty_summaries(&self, plans: &[&Plan]) -> Vec<String> {
        let is_empty =
            |path: &PathBuf| text::read(&self.run.project.root.join(path)).is_ok_and(|it| it.trim().is_empty());
        let empty = plans.iter().map(|plan| plan.summary_path()).filter(is_empty);
        empty
            .map(|path| format!("{} is empty, yet marks its plan as done; delete it to run the plan", path.display()))
            .collect()
    }

    /// The merged tree's copy may not have been delivered yet, and the checkout's may have been edited.
    fn latest(&self, area: &WorkArea, path_in: fn(&Path, &Phase) -> PathBuf) -> Result<Option<Vec<u8>>, Error> {
        let roots = [area.tree.dir(), &self.run.project.root];
        let [merged, own] = roots.map(|root| std::fs::read(root.join(path_in(root, self.phase))).ok());
        if merged == own {
            return Ok(own);
        }
        let is_edited = Snapshot::take(&self.run.machine.repo)?.is_loose(&path_in(roots[1], self.phase));
        Ok(if is_edited { own } else { merged.or(own) })
    }

    /// Lands the report with its effect on the tracking files, and gives its path. A task list gets none.
    pub(super) fn land(
        &self,
        area: &WorkArea,
        tip: &Commit,
        report: String,
        update: Update,
        verb: &str,
    ) -> Result<Option<PathBuf>, Error> {
        let run = self.run;
        if self.phase.is_one_file() {
            return Ok(None);
        }
        let papers = CompletionFiles {
            path: report_path(&run.project.root, self.phase),
            contents: report,
            update,
            message: format!("docs(phase-{}): {verb} the phase", self.phase.number),
            plan: &self.phase.plans[0],
            commit_docs: run.commit_docs,
            is_managed: &|path| area.is_provisioned(path),
            hook_limit: run.project.settings.check_timeout,
        };
        let offer = Offer { tree: &area.tree, base: tip, head: tip, message: &papers.message };
        if let (_, Some(said)) =
            (Queue { repo: &run.machine.repo, target: &run.target() }).land_with(&offer, &papers)?
        {
            let warning =
                format!("a commit hook rejected the verification, so it is uncommitted in your checkout: {said}");
            run.recorder.warn(warning)?;
        }
        Ok(Some(papers.path))
    }
}
