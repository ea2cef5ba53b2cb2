//! GSD: a plan is a file, and it is done once it has a summary. `plan` reads it, and `tracking` keeps the books.

use std::path::Path;

use super::plan_format::{PlanFormat, Progress};
use crate::diagnostic::Diagnostic;
use crate::plan::{self, Checkbox, Plan};
use crate::project::{Project, SummaryStatus};

pub(super) struct Gsd;

impl PlanFormat for Gsd {
    fn read(&self, project: &Project, path: &Path) -> (Vec<Plan>, Vec<Diagnostic>) {
        let (plan, diagnostics) = plan::read(&project.root, path);
        (vec![plan], diagnostics)
    }

    fn progress(&self, project: &Project, plan: &Plan) -> Progress {
        match project.summary_status(&plan.summary_path()) {
            _ if plan.superseded => Progress::Superseded,
            Some(SummaryStatus::Superseded) => Progress::Superseded,
            Some(SummaryStatus::Complete) => Progress::Done,
            Some(SummaryStatus::Halted) => Progress::Halted,
            None => Progress::Open,
        }
    }

    fn is_unchanged(&self, plan: &Plan, text: &str) -> bool {
        plan.text == text
    }

    fn is_marked(&self, _plan: &Plan, file: Option<&[u8]>) -> bool {
        file.is_some()
    }

    fn mark_done(&self, _plan: &Plan, _file: Option<&[u8]>, summary: &dyn Fn() -> String) -> Option<Vec<u8>> {
        Some(summary().into_bytes())
    }

    fn mark_open(&self, _boxes: &[Checkbox], _file: Option<&[u8]>) -> Option<Vec<u8>> {
        None
    }
}
