//! How the events of a review change a plan's record.

use super::{
    CheckResult, CheckRun, Evidence, FindingStatus, PlanRecord, ReviewEvent, ReviewRecord, ReviewStage, State,
    TaskRecord, Verdict,
};

impl PlanRecord {
    pub(super) fn apply_review(&mut self, event: ReviewEvent) {
        let review = &mut self.review;
        match event {
            ReviewEvent::Outdated { task, command } => {
                let Some(task) = self.task(task) else { return };
                let flag = format!("`{command}` passed after this task, but fails after the plan's later tasks");
                task.evidence.retain(|evidence| *evidence == Evidence::Review);
                if !task.flags.contains(&flag) {
                    task.flags.push(flag);
                }
            }
            ReviewEvent::Checked { checks, findings } => {
                (review.stage, review.checks, review.findings) = (ReviewStage::Unread, checks, findings);
            }
            ReviewEvent::Read { commit, findings } => {
                (review.stage, review.findings) = (ReviewStage::Read, findings);
                (review.objected, review.reply, review.overruled) = (false, None, None);
                if commit.is_some() {
                    review.read = commit;
                    self.tasks.iter_mut().flat_map(|task| &mut task.work).for_each(|work| work.is_reviewed = true);
                }
            }
            ReviewEvent::RoundBegun { tasks, answer } => {
                review.rounds = if answer.is_some() { 1 } else { review.rounds + 1 };
                (review.stage, review.to_fix, review.progressed) = (ReviewStage::Fixing, tasks, false);
                (review.answer, review.reply) = (answer.or(review.answer.take()), None);
                review.before_fixes = review.before_fixes.take().or(self.head.clone());
            }
            ReviewEvent::Fixed { task, work, flags, findings, objected } => {
                (review.findings, review.rejection) = (findings, None);
                review.objected |= objected;
                review.end_fix(objected || work.is_some());
                self.keep_outcome(work.as_ref().map(|work| work.head.clone()), None);
                self.close_agent(Verdict::Accepted);
                let Some(work) = work else { return };
                self.head = Some(work.head.clone());
                if let Some(task) = self.task(task) {
                    task.work.push(work);
                    task.flags.extend(flags);
                }
            }
            ReviewEvent::FixRejected { reason, snapshot, .. } => {
                review.rejection = Some(reason.clone());
                review.end_fix(true);
                self.keep_outcome(snapshot, Some(&reason));
                self.close_agent(Verdict::Rejected);
            }
            ReviewEvent::Ended { accepted } => self.end_review(accepted),
        }
    }

    fn end_review(&mut self, accepted: Option<String>) {
        let review = &mut self.review;
        (review.stage, review.reply, review.overruled) = (ReviewStage::Ended, None, None);
        for finding in review.findings.iter_mut().filter(|finding| finding.stands()) {
            finding.status = FindingStatus::Accepted;
        }
        let is_read = self.tasks.iter().flat_map(|task| &task.work).all(|work| work.is_reviewed);
        for task in self.tasks.iter_mut().filter(|task| task.state == State::Done) {
            let number = Some(task.number);
            let is_doubted = review.findings.iter().any(|f| f.task == number && f.status == FindingStatus::Accepted);
            if is_read && !is_doubted && task.attempts > 0 {
                task.evidence.insert(Evidence::Review);
            }
            withdraw_evidence(task, review);
            settle_checks(task, review, accepted.as_deref());
        }
        review.settle_verification(accepted.as_deref());
        let checks = self.tasks.iter().flat_map(|task| &task.checks).chain(&review.checks);
        let was_doubted =
            |command: &str| review.findings.iter().any(|finding| finding.gate.as_deref() == Some(command));
        let excused: Vec<_> = checks.filter(|run| run.waived.is_some() && was_doubted(&run.command)).cloned().collect();
        self.excused.extend(excused);
    }
}

/// A gate that the task passed proves nothing once the plan lands with a finding about it, as when a fix broke it.
fn withdraw_evidence(task: &mut TaskRecord, review: &ReviewRecord) {
    let is_given_up = |run: &CheckRun| {
        matches!(review.status_of(&run.command), Some(FindingStatus::Accepted | FindingStatus::Waived))
    };
    if task.checks.iter().any(|run| run.result == CheckResult::Passed && is_given_up(run)) {
        task.evidence.retain(|evidence| *evidence == Evidence::Review);
    }
}

/// A task's disputed gates get the result that the review came to.
fn settle_checks(task: &mut TaskRecord, review: &ReviewRecord, accepted: Option<&str>) {
    for run in task.checks.iter_mut().filter(|run| run.is_open()) {
        match review.status_of(&run.command) {
            Some(FindingStatus::Fixed) => *run = CheckRun::new(&run.command, CheckResult::Passed, String::new()),
            Some(status) => run.waived = status.waiver(accepted),
            None => run.waived = Some("the plan no longer has this check".into()),
        }
    }
}

impl ReviewRecord {
    fn end_fix(&mut self, progressed: bool) {
        self.progressed |= progressed;
        self.to_fix.drain(..self.to_fix.len().min(1));
        if self.to_fix.is_empty() {
            self.stage = ReviewStage::Unchecked;
        }
    }

    fn status_of(&self, gate: &str) -> Option<FindingStatus> {
        self.findings.iter().rfind(|finding| finding.gate.as_deref() == Some(gate)).map(|finding| finding.status)
    }

    fn settle_verification(&mut self, accepted: Option<&str>) {
        let mut checks = std::mem::take(&mut self.checks);
        for run in checks.iter_mut().filter(|run| run.is_open()) {
            run.waived = self.status_of(&run.command).and_then(|status| status.waiver(accepted));
        }
        self.checks = checks;
    }
}

impl FindingStatus {
    fn waiver(self, accepted: Option<&str>) -> Option<String> {
        match self {
            Self::Waived => Some("the reviewer found this check wrong".into()),
            Self::Accepted => Some(format!("accepted by the user: {}", accepted.unwrap_or_default())),
            _ => None,
        }
    }
}
