//! Stopping for a person, and going on with their answer.

use super::executor::{PlanExecutor, Step};
use crate::event::{CheckRun, PlanEvent, QuestionKind, Reply};
use crate::plan::{Checkpoint, CheckpointKind, Task};
use crate::text;

const QUESTION_WIDTH: usize = 300;

impl PlanExecutor<'_> {
    pub(super) fn reach_checkpoint(&mut self, task: &Task, checkpoint: &Checkpoint) -> Step {
        // Once a person has sent work back, it is theirs to approve.
        let automatic = self.job.settings.auto
            && !checkpoint.blocking_human
            && task.precondition.is_none()
            && self.state_of(task).work.is_empty();
        let (kind, by_default) = match checkpoint.kind {
            CheckpointKind::HumanVerify => {
                (QuestionKind::HumanVerify, Some("approved automatically; nobody has looked".into()))
            }
            CheckpointKind::Decision => {
                let first = checkpoint.options.first();
                (
                    QuestionKind::Decision,
                    first.map(|first| format!("decided automatically: {} ({})", first.id, first.name)),
                )
            }
            CheckpointKind::HumanAction => (QuestionKind::HumanAction, None),
        };
        match by_default.filter(|_| automatic) {
            Some(note) => {
                let unchecked = CheckRun { detail: note.clone(), ..CheckRun::not_checked(&task.type_name) };
                self.pass_checkpoint(task, vec![unchecked], note)
            }
            None => self.ask(task, kind, checkpoint.question.clone(), Vec::new(), Vec::new()),
        }
    }

    pub(super) fn act_on(&mut self, task: &Task, reply: &Reply) -> Step {
        let (question, answer) = (&reply.question, reply.meaning());
        let note = format!("asked \"{}\", the user answered: {answer}", text::one_line(&question.text, QUESTION_WIDTH));
        match (question.kind, reply.lets_pass()) {
            (QuestionKind::Gate, true) => self.overrule(task, &answer),
            (_, true) => self.pass_checkpoint(task, Vec::new(), note),
            (_, false) => {
                let feedback = format!("The user was asked:\n{}\n\nThey answered:\n{answer}", question.text);
                self.emit(PlanEvent::Redirected { task: task.number, feedback, note })
            }
        }
    }

    /// Whatever the person changed in the worktree meanwhile is kept as the checkpoint's work.
    fn pass_checkpoint(&mut self, task: &Task, checks: Vec<CheckRun>, note: String) -> Step {
        let evidence = self.gather(task)?;
        self.accept(task, evidence, checks, vec![note], true)
    }
}
