//! Stopping for a person, and going on with their answer.

use super::log::Flow;
use super::work::{Acceptance, TaskWork};
use crate::event::{Assessment, CheckRun, PlanEvent, QuestionKind};
use crate::plan::CheckpointKind;
use crate::project::Checkpoints;
use crate::text;

const QUESTION_WIDTH: usize = 300;

pub(super) fn reach(mut work: TaskWork) -> Flow {
    let task = work.task;
    let checkpoint = task.checkpoint().expect("the step is about a checkpoint");
    // Once a person has sent work back, it is theirs to approve.
    let is_ordinary =
        !checkpoint.blocking_human && task.precondition.is_none() && work.log.state_of(task).work.is_empty();
    let settings = &work.log.job.settings;
    if is_ordinary && checkpoint.kind == CheckpointKind::HumanVerify && settings.checkpoints == Some(Checkpoints::Defer)
    {
        let assessment = Assessment { deferred: true, ..Assessment::default() };
        let notes = vec!["deferred to the phase's UAT file; nobody has looked yet".into()];
        return pass(work, Acceptance { notes, assessment, ..Acceptance::default() });
    }
    let automatic = settings.auto && is_ordinary;
    let (kind, by_default) = match checkpoint.kind {
        CheckpointKind::HumanVerify => {
            (QuestionKind::HumanVerify, Some("approved automatically; nobody has looked".into()))
        }
        CheckpointKind::Decision => {
            let first = checkpoint.options.first();
            (QuestionKind::Decision, first.map(|first| format!("decided automatically: {} ({})", first.id, first.name)))
        }
        CheckpointKind::HumanAction => (QuestionKind::HumanAction, None),
    };
    match by_default.filter(|_| automatic) {
        Some(note) => {
            let unchecked = CheckRun { detail: note.clone(), ..CheckRun::not_checked(&task.type_name) };
            pass(work, Acceptance { checks: vec![unchecked], notes: vec![note], ..Acceptance::default() })
        }
        None => work.ask(kind, checkpoint.question.clone(), Vec::new(), Vec::new()),
    }
}

pub(super) fn act_on_reply(mut work: TaskWork) -> Flow {
    let reply = work.log.state_of(work.task).reply.clone().expect("the step is about a reply");
    let (question, answer) = (&reply.question, reply.meaning());
    let note = format!("asked \"{}\", the user answered: {answer}", text::one_line(&question.text, QUESTION_WIDTH));
    match (question.kind, reply.lets_pass()) {
        (QuestionKind::Gate, true) => work.overrule(&answer),
        (_, true) => pass(work, Acceptance { notes: vec![note], ..Acceptance::default() }),
        (_, false) => {
            let feedback = format!("The user was asked:\n{}\n\nThey answered:\n{answer}", question.text);
            work.log.go_on(PlanEvent::Redirected { task: work.task.number, feedback, note })
        }
    }
}

/// Whatever the person changed in the worktree meanwhile is kept as the checkpoint's work, on their word.
fn pass(mut work: TaskWork, acceptance: Acceptance) -> Flow {
    let approved = work.gather()?.overrule(None);
    work.accept(approved, acceptance)
}
