//! What waits for a person, and the command that settles it.

use super::item::{Attention, Kind};
use super::planning;
use crate::event::{FailureCause, PhaseState, PlanRecord, QuestionKind, RunState, State};
use crate::store::StoredRun;

pub(super) fn questions(stored: &StoredRun) -> Vec<Attention> {
    let ask = |plan: &PlanRecord| {
        let (question, id) = (plan.question.as_ref()?, &plan.id);
        let keep = format!("keep the work with `planwave accept {id}`");
        let next = match question.kind {
            QuestionKind::Gate => format!("mend the check or what it needs, or {keep}"),
            QuestionKind::Finding => format!("say what to do with `planwave answer {id} \"…\"`, or {keep}"),
            QuestionKind::Review => format!("run again for another review, or {keep}"),
            _ => format!("answer with `planwave answer {id} \"…\"`"),
        };
        Some(Kind::Question.about_plan(plan, Some(question.task), &question.text).with_next(next))
    };
    stored.plans.iter().filter_map(ask).collect()
}

pub(super) fn failures(stored: &StoredRun) -> Vec<Attention> {
    let (command, target) = (stored.run.command(), &stored.run.target);
    let explain = |plan: &PlanRecord| {
        let (failure, id) = (plan.failure.as_ref().filter(|_| plan.state == State::Failed)?, &plan.id);
        let task = plan.current_task();
        let has_folder = plan.place.is_some() && !plan.cleaned && plan.dispatch.is_none();
        let next = if failure.exhausted && task.is_some_and(|task| task.attempts > 0) {
            format!(
                "read `planwave logs {id}`, then edit the plan, add `--retry`, or keep the work with `planwave accept {id}`"
            )
        } else if failure.exhausted {
            "add `--retry` to run it again".into()
        } else if failure.cause == FailureCause::Conflict && has_folder {
            format!("in its folder, run `git merge {target}`, resolve any conflict and commit")
        } else {
            format!("mend the cause, then run `{command}`")
        };
        Some(Kind::Failed.about_plan(plan, task.map(|task| task.number), &failure.reason).with_next(next))
    };
    stored.plans.iter().filter_map(explain).collect()
}

pub(super) fn gaps(stored: &StoredRun) -> Vec<Attention> {
    let mut items = Vec::new();
    for phase in stored.phases.iter().filter(|phase| phase.state == PhaseState::GapsFound) {
        let next = match &phase.report {
            Some(report) => format!(
                "mend the gaps in {}, or plan them with `planwave plan-phase {} --gaps`",
                report.display(),
                phase.number
            ),
            None => format!("mend the gaps, or add tasks for them to {}", phase.dir.display()),
        };
        items.extend(phase.gaps.iter().map(|gap| Kind::Gap.about_phase(phase, gap).with_next(&next)));
    }
    items
}

/// Why the run stands still, unless a question, a failure or a gap already says so.
pub(super) fn stop(stored: &StoredRun) -> Vec<Attention> {
    let run = &stored.run;
    let is_explained =
        || [questions, planning::questions, failures, gaps].iter().any(|source| !source(stored).is_empty());
    let text = match run.actual_state() {
        RunState::Running | RunState::Done => return Vec::new(),
        _ if !run.remarks.is_empty() => run.remarks.join("\n"),
        RunState::Interrupted => "the runner stopped early".into(),
        RunState::Cancelled => "it was cancelled".into(),
        RunState::Paused | RunState::Failed if is_explained() => return Vec::new(),
        RunState::Paused | RunState::Failed => "it has what it waited for, and goes on once it is continued".into(),
    };
    vec![Kind::Stopped.about_run(text).with_next(how_to_continue(&run.command(), &run.remarks))]
}

/// A run's `remarks` say what must change first, such as the budget.
pub(crate) fn how_to_continue(command: &str, remarks: &[String]) -> String {
    let when = if remarks.is_empty() { "" } else { "once that is seen to, " };
    format!("{when}`{command}` continues the run")
}

pub(super) fn looks(stored: &StoredRun) -> Vec<Attention> {
    let mut items = Vec::new();
    for phase in &stored.phases {
        let next = format!("`planwave uat {}` takes you through what to look at", phase.number);
        // A task list has no file in which a verdict could be kept.
        let at_close = phase.unconfirmed.iter().map(|look| Kind::Look.about_phase(phase, look));
        items.extend(at_close.map(|item| if phase.report.is_some() { item.with_next(&next) } else { item }));
        // Until the phase is closed, only its tasks know what was put off.
        let landed = stored.plans.iter().filter(|plan| plan.phase == phase.number && plan.state == State::Done);
        for plan in landed.filter(|_| phase.closed.is_none()) {
            let deferred = plan.tasks.iter().filter(|task| task.deferred);
            items.extend(
                deferred.map(|task| Kind::Look.about_plan(plan, Some(task.number), &task.name).with_next(&next)),
            );
        }
    }
    items
}
