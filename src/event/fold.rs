//! How each event changes a plan's record.

use jiff::Timestamp;

use super::{
    AgentEvent, Commit, FailureCause, PlanEvent, PlanRecord, Purpose, QuestionKind, Reply, State, TaskRecord, Verdict,
};

impl PlanRecord {
    pub(crate) fn apply(&mut self, at: Timestamp, event: &PlanEvent) {
        match event.clone() {
            PlanEvent::Started { place, base, head, same_lease } => {
                if !same_lease {
                    self.agents.iter_mut().for_each(|run| run.session = None);
                }
                (self.place, self.base, self.head) = (Some(place), Some(base), Some(head));
                (self.question, self.failure, self.blocked_by) = (None, None, None);
                (self.cleaned, self.displaced) = (false, false);
                self.started.get_or_insert(at);
                self.review.take_up();
                self.enter(State::Running);
            }
            PlanEvent::Revised { revision } => revision.apply(self),
            PlanEvent::Dispatched { dispatch } => {
                self.dispatch = Some(*dispatch);
                (self.question, self.failure, self.blocked_by) = (None, None, None);
                self.enter(State::Pending);
            }
            PlanEvent::Returned { dir } => {
                self.agents.iter_mut().for_each(|run| run.session = None);
                (self.dispatch, self.cleaned) = (None, dir.is_none());
                if let (Some(place), Some(dir)) = (&mut self.place, dir) {
                    place.dir = dir;
                }
            }
            PlanEvent::CaughtUp { base, head } => {
                (self.base, self.head) = (Some(base), Some(head));
                self.close_agent(Verdict::Accepted);
            }
            PlanEvent::Rebased { base, head, renamed } => {
                (self.base, self.head) = (Some(base), Some(head));
                let works = self.tasks.iter_mut().flat_map(|task| &mut task.work);
                for commit in works.flat_map(|work| [&mut work.base, &mut work.head]) {
                    if let Some((_, new)) = renamed.iter().find(|(old, _)| old == commit) {
                        *commit = new.clone();
                    }
                }
            }
            PlanEvent::Agent { agent } => {
                if let AgentEvent::Starting { run } = &agent
                    && run.purpose() != Purpose::Fix
                    && let Some(task) = run.task.and_then(|number| self.task(number))
                {
                    (task.state, task.harness, task.model) = (State::Running, run.harness.clone(), run.model.clone());
                    task.forbidden.clear();
                }
                agent.apply(at, &mut self.agents);
            }
            PlanEvent::Checking { .. } => {}
            PlanEvent::BaselineTaken { task, baseline } => {
                if let Some(task) = self.task(task) {
                    task.baseline = Some(baseline);
                }
            }
            PlanEvent::Rejected { task, reason, checks, touched, forbidden, snapshot } => {
                self.examine_agent();
                self.keep_outcome(snapshot, Some(&reason));
                let judged = self.close_agent(Verdict::Rejected);
                let Some(task) = self.task(task) else { return };
                task.attempts += u32::from(judged);
                (task.checks, task.touched, task.forbidden) = (checks, touched, forbidden);
                (task.feedback, task.overruled, task.reply) = (Some(reason), None, None);
            }
            PlanEvent::Abandoned { .. } => {
                self.close_agent(Verdict::Interrupted);
            }
            PlanEvent::SummaryOffered { text } => self.agent_summary = Some(text),
            PlanEvent::Accepted { task, work, checks, notes, finished, assessment } => {
                self.keep_outcome(Some(work.head.clone()), None);
                self.review.start_over();
                self.review.findings.extend(assessment.disputes);
                self.excused.extend(assessment.excused);
                let judged = self.close_agent(Verdict::Accepted);
                (self.head, self.stopped) = (Some(work.head.clone()), None);
                let Some(task) = self.task(task) else { return };
                task.attempts += u32::from(judged);
                task.deferred = assessment.deferred;
                task.work.push(work);
                task.notes.extend(notes);
                task.evidence = assessment.evidence;
                task.flags.extend(assessment.flags);
                (task.checks, task.feedback, task.overruled, task.reply) = (checks, None, None, None);
                if finished {
                    task.state = State::Done;
                }
            }
            PlanEvent::Review { review } => self.apply_review(review),
            PlanEvent::Asked { question, checks, touched } => {
                self.examine_agent();
                if let Some(task) = self.task(question.task).filter(|_| !touched.is_empty()) {
                    task.touched = touched;
                }
                // A question about a gate leaves the attempt open, to be judged again.
                if question.kind != QuestionKind::Gate {
                    self.close_agent(Verdict::Asked);
                }
                if let Some(task) = self.task(question.task).filter(|_| !checks.is_empty()) {
                    task.checks = checks;
                }
                self.question = Some(question);
                self.stopped.get_or_insert(at);
                self.enter(State::Waiting);
            }
            PlanEvent::Answered { text } => {
                let Some(question) = self.question.take() else { return };
                if self.current_task().is_none() {
                    self.review.reply = Some(Reply { question, text });
                } else if let Some(task) = self.task(question.task) {
                    task.reply = Some(Reply { question, text });
                }
                self.enter(State::Pending);
            }
            PlanEvent::Redirected { task, feedback, note } => {
                self.close_agent(Verdict::Asked);
                let Some(task) = self.task(task) else { return };
                // Each round of fixes at a checkpoint has its own attempts.
                if task
                    .reply
                    .take()
                    .is_some_and(|reply| !matches!(reply.question.kind, QuestionKind::Agent | QuestionKind::Gate))
                {
                    task.attempts = 0;
                }
                task.feedback = Some(feedback);
                task.notes.push(note);
            }
            PlanEvent::Overruled { reason } => {
                (self.question, self.failure) = (None, None);
                match self.unfinished_task() {
                    Some(task) => task.overruled = Some(reason),
                    None => self.review.overruled = Some(reason),
                }
                self.enter(State::Pending);
            }
            PlanEvent::Warning { text } => self.warnings.push(text),
            PlanEvent::Cleaned => self.cleaned = true,
            PlanEvent::Suspended => self.enter(State::Pending),
            PlanEvent::Failed { failure } => {
                // After trouble that is not the agent's, its work is still to be judged.
                if self.current_task().is_none() && failure.cause != FailureCause::Environment {
                    self.close_agent(Verdict::Rejected);
                }
                self.failure = Some(failure);
                self.stopped.get_or_insert(at);
                self.enter(State::Failed);
            }
            PlanEvent::Blocked { by } => {
                self.blocked_by = Some(by);
                self.state = State::Blocked;
            }
            PlanEvent::Landed { commit } => {
                (self.landed, self.finished, self.state) = (Some(commit), Some(at), State::Done);
            }
        }
    }

    /// The task at hand shares the plan's state.
    pub(crate) fn enter(&mut self, state: State) {
        self.state = state;
        if let Some(task) = self.unfinished_task() {
            task.state = state;
        }
    }

    fn examine_agent(&mut self) {
        if let Some(run) = self.agents.last_mut().filter(|run| run.verdict.is_none()) {
            run.examined = true;
        }
    }

    /// Notes on the agent that is being judged what it left, and why that was rejected.
    pub(super) fn keep_outcome(&mut self, left: Option<Commit>, rejection: Option<&str>) {
        if let Some(run) = self.agents.last_mut().filter(|run| run.verdict.is_none()) {
            (run.snapshot, run.rejection) = (self.head.clone().zip(left), rejection.map(str::to_owned));
        }
    }

    /// Says whether an agent was still to be judged.
    pub(super) fn close_agent(&mut self, verdict: Verdict) -> bool {
        let open = self.agents.last_mut().filter(|run| run.verdict.is_none());
        open.map(|run| run.verdict = Some(verdict)).is_some()
    }

    fn unfinished_task(&mut self) -> Option<&mut TaskRecord> {
        self.tasks.iter_mut().find(|task| task.state != State::Done)
    }

    pub(super) fn task(&mut self, number: u32) -> Option<&mut TaskRecord> {
        self.tasks.iter_mut().find(|task| task.number == number)
    }
}
