//! The files that say that plans are done. They are edited, not reverted: later work has changed the same lines.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::selection::{Plans, partly_undone};
use crate::error::{At, Error};
use crate::event::PlanRecord;
use crate::format;
use crate::plan::{Plan, PlanId};
use crate::project::{Phase, Project};
use crate::schedule::Schedule;
use crate::text;
use crate::tracking::{Report, TrackingFile, Uat, Update, report_path, rewrite, uat_path};

pub(super) struct Marks<'a> {
    /// The last phase first, so that STATE.md ends up at the first.
    updates: Vec<Update<'a>>,
    /// Summaries and verdicts.
    pub removed: Vec<PathBuf>,
    /// The plans whose marks are in their own file.
    ticked: Vec<&'a PlanRecord>,
    /// The phases in which other plans' work stays, with the looks and gaps that are about it.
    pub partly_undone: Vec<&'a Phase>,
    ids: Vec<PlanId>,
    spared: BTreeSet<PathBuf>,
}

impl<'a> Marks<'a> {
    pub(super) fn of(
        project: &'a Project,
        schedule: &'a Schedule,
        records: &'a [Option<PlanRecord>],
        plans: &Plans,
    ) -> Self {
        let undone: Vec<&Plan> = plans.iter().map(|&plan| &schedule[plan].plan).collect();
        let phases: BTreeSet<_> = plans.iter().map(|&plan| schedule[plan].phase).collect();
        let phases: Vec<&Phase> = phases.into_iter().rev().map(|phase| &schedule[phase].phase).collect();
        let (root, partly_undone) = (&project.root, partly_undone(schedule, records, plans));
        let papers = |phase: &&Phase| [report_path(root, phase), uat_path(root, phase)];
        let verdicts = phases.iter().flat_map(|phase| {
            let ([report, uat], is_whole) = (papers(phase), !partly_undone.contains(phase));
            [(is_whole || !holds_own_gaps(root, phase)).then_some(report), is_whole.then_some(uat)]
        });
        let summaries =
            undone.iter().map(|plan| plan.progress_path()).filter(|path| undone.iter().all(|plan| plan.path != *path));
        let removed: Vec<_> = verdicts.flatten().chain(summaries).collect();
        let ticked = plans.iter().flat_map(|plan| &records[plan.0]).filter(|record| !record.boxes.is_empty()).collect();

        let tracking = phases.iter().flat_map(|phase| TrackingFile::ALL.map(|file| file.path(phase)));
        let written = schedule.plans.iter().flat_map(|each| [each.plan.path.clone(), each.plan.summary_path()]);
        let spared =
            tracking.chain(written).chain(phases.iter().flat_map(papers)).chain(removed.iter().cloned()).collect();
        let updates = phases.iter().map(|phase| Update::plans_undone(project, phase, &undone, Timestamp::now()));
        let ids = undone.iter().map(|plan| plan.id.clone()).collect();
        Self { updates: updates.collect(), removed, ticked, partly_undone, ids, spared }
    }

    pub(super) fn and_ticks_of(mut self, records: &'a [PlanRecord]) -> Self {
        self.ticked.extend(records);
        self
    }

    /// A warning for each tick that may have stayed.
    pub(super) fn lost_boxes(&self, root: &Path) -> Vec<String> {
        let of_record = |record: &&PlanRecord| {
            let (path, list) = (record.path.display(), fs::read(root.join(&record.path)).unwrap_or_default());
            let lost = format::lost_boxes(&list, record.boxes.iter().filter(|each| each.awaits_tick())).into_iter();
            let texts = lost.map(|each| text::one_line(&each.text, 60));
            Vec::from_iter(texts.map(|text| format!("the box \"{text}\" was not found in `{path}`; clear it yourself")))
        };
        self.ticked.iter().flat_map(of_record).collect()
    }

    /// Whether reverting the plans' commits must leave a file alone.
    pub(super) fn spares(&self, path: &Path) -> bool {
        self.spared.contains(path)
    }

    /// Opens the plans again in the `wanted` files under `root`. What git does not hold is first copied to `keep`.
    pub(super) fn write(&self, root: &Path, wanted: &dyn Fn(&Path) -> bool, keep: Option<&Path>) -> Result<(), Error> {
        for update in &self.updates {
            update.write(root, wanted)?;
        }
        for phase in self.partly_undone.iter().filter(|phase| !phase.is_one_file() && wanted(&uat_path(root, phase))) {
            rewrite(&root.join(uat_path(root, phase)), &|old| {
                let mut uat = Uat::parse(old, phase);
                uat.withdraw(&self.ids);
                uat.finish(Timestamp::now())
            })?;
        }
        for record in self.ticked.iter().filter(|record| wanted(&record.path)) {
            rewrite(&root.join(&record.path), &|list| format::of(record.format).mark_open(&record.boxes, list))?;
        }
        for path in self.removed.iter().filter(|path| wanted(path) && root.join(path).is_file()) {
            let file = root.join(path);
            if let Some(copy) = keep.map(|folder| folder.join(path)) {
                text::write_atomically(&copy, fs::read(&file).at("read", &file)?).at("write", &copy)?;
            }
            fs::remove_file(&file).at("remove", &file)?;
        }
        Ok(())
    }
}

/// Whether the report has gaps that the UAT file lacks. They may lie in the work that stays, so they are judged again.
fn holds_own_gaps(root: &Path, phase: &Phase) -> bool {
    Report::read(root, phase).is_some_and(|report| report.gaps().iter().any(|gap| gap.test.is_none()))
}
