//! A phase's report and UAT file: finding their latest versions, and landing new ones.

use std::path::{Path, PathBuf};

use crate::area::WorkArea;
use crate::error::Error;
use crate::event::Commit;
use crate::land::{CompletionFiles, Offer, Queue};
use crate::project::Phase;
use crate::run::live::RunContext;
use crate::text;
use crate::tracking::{Report, Uat, Update, report_path, uat_path};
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
