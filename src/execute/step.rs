//! What to do next. It follows from the record alone, which is why a run can resume anywhere.

use crate::event::{AgentRun, FindingStatus, PlanRecord, Purpose, ReviewStage, TaskRecord};
use crate::plan::{Check, Plan};

/// A number is a task's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    /// Wait for an agent that is running, or was.
    Rejoin,
    /// Close a call whose result is no longer wanted.
    Dismiss,
    Baseline(u32),
    Attempt(u32),
    Judge(u32),
    Checkpoint(u32),
    ActOnReply(u32),
    Overrule(u32),
    OutOfAttempts(u32),
    VerifyPlan,
    Review,
    BeginRound,
    Fix(u32),
    JudgeFix(u32),
    AskAboutFindings,
    ActOnReviewReply,
    EndReview,
    Merge,
    JudgeMerge,
    Finish,
}

/// What the next step depends on besides the record.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rules {
    pub max_attempts: u32,
    pub review_rounds: u32,
    pub baseline_checks: bool,
    pub has_reviewer: bool,
    /// The plan has gates of its own, or its later tasks may have broken those of earlier ones.
    pub has_verification: bool,
    /// The finished work conflicts with what has landed, and has not taken that in yet.
    pub conflicts: bool,
}

pub(super) fn next_step(record: &PlanRecord, plan: &Plan, rules: Rules) -> Step {
    if let Some(task) = record.current_task() {
        return for_task(record, task, plan, rules);
    }
    let (review, open) = (&record.review, record.open_agent());
    let is_reading = review.stage == ReviewStage::Unread && rules.has_reviewer;
    match open.map(|run| (run.purpose(), run.report.is_some(), review.to_fix.first())) {
        Some((Purpose::Review, ..)) if is_reading => Step::Review,
        Some((Purpose::Review, ..) | (Purpose::Fix, _, None)) => Step::Dismiss,
        Some((_, false, _)) => Step::Rejoin,
        Some((Purpose::Fix, _, Some(&task))) => Step::JudgeFix(task),
        Some((Purpose::Resolve, ..)) => Step::JudgeMerge,
        Some(_) => Step::Dismiss,
        None => for_review(record, rules).unwrap_or(if rules.conflicts { Step::Merge } else { Step::Finish }),
    }
}

fn for_task(record: &PlanRecord, task: &TaskRecord, plan: &Plan, rules: Rules) -> Step {
    let (number, planned) = (task.number, &plan.tasks[task.number as usize - 1]);
    let is_checkpoint = planned.checkpoint().is_some();
    // An edit has given the plan another task while its review was under way.
    let is_stale = |run: &AgentRun| matches!(run.purpose(), Purpose::Review | Purpose::Fix | Purpose::Resolve);
    let needs_baseline = rules.baseline_checks
        && task.baseline.as_ref().is_none_or(|baseline| baseline.checks.is_none())
        && record.agents_of(number).next().is_none()
        && planned.checks.iter().any(Check::is_repeatable);
    match record.open_agent() {
        Some(run) if is_stale(run) => Step::Dismiss,
        _ if task.overruled.is_some() => Step::Overrule(number),
        _ if task.reply.is_some() => Step::ActOnReply(number),
        Some(run) if run.report.is_none() => Step::Rejoin,
        Some(_) => Step::Judge(number),
        None if is_checkpoint && task.feedback.is_none() => Step::Checkpoint(number),
        None if task.attempts >= rules.max_attempts => Step::OutOfAttempts(number),
        None if needs_baseline && !is_checkpoint => Step::Baseline(number),
        None => Step::Attempt(number),
    }
}

/// `None` if the work may land.
fn for_review(record: &PlanRecord, rules: Rules) -> Option<Step> {
    let review = &record.review;
    let has_judge = record.was_worked_on() && (rules.has_reviewer || rules.has_verification);
    let can_be_fixed = review.standing().any(|finding| finding.status == FindingStatus::Open);
    let has_round = review.rounds < rules.review_rounds && (review.rounds == 0 || review.progressed);
    Some(match review.stage {
        ReviewStage::Ended => return None,
        ReviewStage::Unchecked if !has_judge && review.findings.is_empty() => return None,
        _ if review.overruled.is_some() || review.reply.is_some() => Step::ActOnReviewReply,
        ReviewStage::Unchecked => Step::VerifyPlan,
        ReviewStage::Unread => Step::Review,
        ReviewStage::Fixing => review.to_fix.first().map_or(Step::VerifyPlan, |&task| Step::Fix(task)),
        ReviewStage::Read if review.standing().next().is_none() => Step::EndReview,
        ReviewStage::Read if can_be_fixed && has_round => Step::BeginRound,
        ReviewStage::Read => Step::AskAboutFindings,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::{AgentReport, Finding, State};

    /// The step for a plan of one task, whose record and rules have each of `facts`.
    fn step(facts: &str) -> Step {
        let text = "<task><name>A</name><action>B.</action><verify><automated>test -f a</automated></verify></task>";
        let plan = crate::plan::parse("01-01-PLAN.md".as_ref(), text).0;
        let mut record = PlanRecord::new(&plan);
        let mut task = TaskRecord { number: 1, ..TaskRecord::default() };
        let has = |fact| facts.split(' ').any(|given| given == fact);
        let finding = |status| Finding { status, ..Finding::default() };
        for fact in facts.split(' ') {
            let review = &mut record.review;
            let call = |purpose| {
                let report = has("reported").then(AgentReport::default);
                AgentRun { stored_purpose: Some(purpose), task: Some(1), report, ..AgentRun::default() }
            };
            match fact {
                "done" => (task.state, task.attempts) = (State::Done, 1),
                "spent" => task.attempts = 3,
                "attempting" => record.agents.push(call(Purpose::Task)),
                "reviewing" => record.agents.push(call(Purpose::Review)),
                "fixer" => record.agents.push(call(Purpose::Fix)),
                "unread" => review.stage = ReviewStage::Unread,
                "read" => review.stage = ReviewStage::Read,
                "fixing" => (review.stage, review.to_fix) = (ReviewStage::Fixing, vec![1]),
                "ended" => review.stage = ReviewStage::Ended,
                "open" => review.findings.push(finding(FindingStatus::Open)),
                "broken" => review.findings.push(finding(FindingStatus::Broken)),
                "noted" => review.findings.push(finding(FindingStatus::Noted)),
                "round" => review.rounds += 1,
                "progressed" => review.progressed = true,
                "overruled" => review.overruled = Some(String::new()),
                _ => {}
            }
        }
        record.tasks.push(task);
        let [baseline_checks, has_reviewer, has_verification, conflicts] =
            ["baseline", "reviewer", "verification", "conflicts"].map(has);
        let rules =
            Rules { max_attempts: 3, review_rounds: 2, baseline_checks, has_reviewer, has_verification, conflicts };
        next_step(&record, &plan, rules)
    }

    #[test]
    fn the_record_says_what_is_next() {
        for (facts, expected) in [
            ("", Step::Attempt(1)),
            ("baseline", Step::Baseline(1)),
            ("baseline attempting", Step::Rejoin),
            ("attempting reported", Step::Judge(1)),
            ("spent", Step::OutOfAttempts(1)),
            ("reviewing reported", Step::Dismiss),
            ("done", Step::Finish),
            ("done conflicts", Step::Merge),
            ("done reviewer conflicts", Step::VerifyPlan),
            ("done verification", Step::VerifyPlan),
            ("done open", Step::VerifyPlan),
            ("done reviewer unread reviewing", Step::Review),
            ("done unread reviewing", Step::Dismiss),
            ("done read noted", Step::EndReview),
            ("done read open", Step::BeginRound),
            ("done read broken", Step::AskAboutFindings),
            ("done read open round", Step::AskAboutFindings),
            ("done read open round progressed", Step::BeginRound),
            ("done read open round round progressed", Step::AskAboutFindings),
            ("done read open overruled", Step::ActOnReviewReply),
            ("done fixing open", Step::Fix(1)),
            ("done fixing fixer", Step::Rejoin),
            ("done fixing fixer reported", Step::JudgeFix(1)),
            ("done reviewer ended", Step::Finish),
        ] {
            assert_eq!(step(facts), expected, "{facts}");
        }
    }
}
