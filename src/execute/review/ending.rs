//! What follows a review: a round of fixes, a question for the user, or its end.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::event::{Finding, FindingStatus, QuestionKind, ReviewEvent, ReviewStage};
use crate::execute::log::{Flow, PlanLog};
use crate::text::{self, Count};

const OUTPUT_LINES: usize = 6;

/// With an `answer` of the user's, a fixer also gets the findings that only a person could settle.
pub(in crate::execute) fn begin_round(log: &mut PlanLog, answer: Option<String>) -> Flow {
    let due = log.state().review.standing().filter(|it| answer.is_some() || it.status == FindingStatus::Open);
    let tasks: BTreeSet<u32> = due.map(|finding| finding.task.unwrap_or(log.last_work_task())).collect();
    log.review(ReviewEvent::RoundBegun { tasks: Vec::from_iter(tasks), answer })
}

pub(in crate::execute) fn ask(log: &mut PlanLog) -> Flow {
    let review = &log.state().review;
    let standing: Vec<_> = review.standing().collect();
    let mut text = match (standing.as_slice(), review.rounds) {
        ([only], _) => format!("a finding stands: {}", text::one_line(&only.problem, 200)),
        (_, 0) => format!("{} stand", Count(standing.len(), "finding")),
        (_, rounds) => {
            format!("{} stand after {} of fixes", Count(standing.len(), "finding"), Count(rounds as usize, "round"))
        }
    };
    standing.iter().for_each(|finding| describe(finding, &mut text));
    if let Some(rejection) = &review.rejection {
        let _ = write!(text, "\nThe last fix was undone: {}", text::one_line(rejection, 300));
    }
    let task = standing.first().and_then(|finding| finding.task).unwrap_or(log.last_work_task());
    log.ask(task, QuestionKind::Finding, text)
}

fn describe(finding: &Finding, text: &mut String) {
    let place = finding.place().map(|place| format!("{place}: ")).unwrap_or_default();
    let _ = write!(text, "\n- {place}{}", finding.problem);
    let proof = finding.proof.iter().map(|proof| format!("proof: {proof}"));
    let output = text::last_lines(&finding.detail, OUTPUT_LINES).lines().map(str::to_owned);
    let objection = finding.objection.iter().map(|objection| format!("the agent says: {objection}"));
    for line in proof.chain(output).chain(objection) {
        let _ = write!(text, "\n  {}", text::one_line(&line, 400));
    }
}

pub(in crate::execute) fn act_on_reply(log: &mut PlanLog) -> Flow {
    let review = &log.state().review;
    match (review.overruled.clone(), review.reply.clone()) {
        (Some(reason), _) => accept(log, reason),
        (None, Some(reply)) if reply.lets_pass() => accept(log, reply.text),
        (None, Some(reply)) if review.stage == ReviewStage::Read => begin_round(log, Some(reply.text)),
        // Any other answer about a silent reviewer asks for another try.
        _ => log.review(ReviewEvent::Checked { checks: review.checks.clone(), findings: review.findings.clone() }),
    }
}

fn accept(log: &mut PlanLog, reason: String) -> Flow {
    if log.state().review.stage != ReviewStage::Read {
        log.warn_once(format!("the user let it land without a review: {reason}"))?;
    }
    log.review(ReviewEvent::Ended { accepted: Some(reason) })
}

pub(in crate::execute) fn end(log: &mut PlanLog) -> Flow {
    log.review(ReviewEvent::Ended { accepted: None })
}
