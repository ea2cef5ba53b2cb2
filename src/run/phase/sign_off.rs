//! A phase that needs no new verification: following what GSD or a person has written about it since.

use jiff::Timestamp;

use super::merged::MergedWork;
use super::papers::Papers;
use crate::error::Error;
use crate::event::{Look, PhaseEvent, PhaseRecord, PhaseState};
use crate::run::control::closed_by;
use crate::run::live::RunContext;
use crate::schedule::PhaseIndex;
use crate::tracking::{Report, Status, Uat, UatEdit, Update, report_path};

/// Brings the report, the tracking files and the record in line with each other.
pub(super) fn follow(run: &RunContext, index: PhaseIndex, record: &PhaseRecord) -> Result<(), Error> {
    let (project, phase, now) = (&run.project, &run.schedule[index].phase, Timestamp::now());
    let Some(mut report) = Report::read(&project.root, phase) else {
        // Nothing is added to an archive. For any other phase, the report waits on the run's branch.
        let closed = PhaseEvent::Closed {
            gaps: Vec::new(),
            unconfirmed: Vec::new(),
            report: None,
            verified: None,
            deferred: false,
        };
        return if record.state == PhaseState::Passed { Ok(()) } else { run.recorder.record_phase(index, closed) };
    };
    let update = |report: &Report, status| {
        let plans = run.plans_to_verify(index).flat_map(|scheduled| scheduled.plan.requirements.clone());
        let requirements: Vec<_> = plans.chain(report.judged_requirements()).collect();
        let edit = UatEdit { looks: report.looks(), ..UatEdit::default() };
        Update::phase_closed(project, phase, &requirements, status, &[], now).with_looks(edit)
    };
    let mut looks = standing_looks(&report, Uat::read(&project.root, phase));
    let (status, _) = report.settled(&looks);
    let is_unticked = || !record.unconfirmed.is_empty() || update(&report, status).ticks_something();
    let has_news = report.status.is_some_and(|old| old != status || status == Status::Passed && is_unticked());
    if has_news && !project.is_archived(phase) {
        let papers = Papers { run, phase };
        (report, looks) = MergedWork { run, index }.inspect(|area, tip| {
            let report = papers.report(area)?.unwrap_or_else(|| report.clone());
            let looks = standing_looks(&report, papers.uat(area)?);
            let (status, text) = report.settled(&looks);
            let settled = Report::parse(&text);
            papers.land(area, tip, text, update(&report, status), "close")?;
            Ok((settled, looks))
        })?;
    }
    if has_news
        || record.state != PhaseState::Passed
        || record.report.is_none()
        || record.unconfirmed != Look::unconfirmed(&looks)
    {
        run.recorder.record_phase(index, closed_by(&report, report_path(&project.root, phase), &looks, record))?;
    }
    Ok(())
}

/// Once the phase has passed, only its approvals still count: GSD does not go back to a UAT file after a gap plan.
fn standing_looks(report: &Report, mut uat: Uat) -> Vec<Look> {
    uat.apply(&UatEdit { looks: report.looks(), ..UatEdit::default() }, Timestamp::now());
    let mut looks = uat.looks();
    looks.retain(|look| report.status != Some(Status::Passed) || look.is_approved());
    looks
}
