//! What stands between a plan's last task and its landing: its own verification, a review, and rounds of fixes.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{CheckResult, CheckRun, Commit, Reply, Work};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ReviewRecord {
    pub stage: ReviewStage,
    /// The results of the plan's own `<verification>` commands.
    pub checks: Vec<CheckRun>,
    /// Settled ones too, since the report shows them.
    pub findings: Vec<Finding>,
    /// The last commit that a reviewer has read.
    pub read: Option<Commit>,
    /// Rounds of fixes since the user last had a say.
    pub rounds: u32,
    /// The tasks whose findings this round has still to fix.
    pub to_fix: Vec<u32>,
    /// Whether this round has brought a change or an objection.
    pub progressed: bool,
    /// A fixer has objected to a finding, and no reviewer has heard of that.
    pub objected: bool,
    /// The work as the tasks left it.
    pub before_fixes: Option<Commit>,
    /// Why the last fix was undone.
    pub rejection: Option<String>,
    /// What the user has said about the findings.
    pub answer: Option<String>,
    /// An answer, or a reason for accepting, that has not been acted on.
    pub reply: Option<Reply>,
    pub overruled: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ReviewStage {
    /// The plan's own verification is next.
    #[default]
    Unchecked,
    /// A reviewer is next.
    Unread,
    /// The findings say what is next.
    Read,
    Fixing,
    Ended,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default)]
#[schema(as = ReviewFinding)]
pub(crate) struct Finding {
    pub task: Option<u32>,
    #[schema(value_type = Option<String>)]
    pub file: Option<PathBuf>,
    pub line: Option<u32>,
    pub problem: String,
    pub blocking: bool,
    /// A reviewer's command that fails while the problem stands.
    pub proof: Option<String>,
    /// The plan's own check that it is about, if planwave raised it.
    pub gate: Option<String>,
    pub status: FindingStatus,
    /// What its proof or gate printed, or why the proof was not used.
    pub detail: String,
    /// Why an agent holds it to be wrong.
    pub objection: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum FindingStatus {
    /// It blocks the plan.
    #[default]
    Open,
    /// Its gate or proof is said to be wrong, or failed before the task too. It blocks the plan until that is settled.
    Disputed,
    /// Its gate cannot run, which no fix would mend.
    Broken,
    /// Its gate passes only because the task changed a test, a script or a setting that the gate runs.
    BarMoved,
    Fixed,
    /// Its proof passed.
    Disproved,
    /// It does not block, and is only reported.
    Noted,
    /// The reviewer found the gate wrong, or the change to it right.
    Waived,
    /// The user let the plan land with it.
    Accepted,
}

impl Finding {
    /// About one of the plan's own checks. One that could not run is `Broken`, whatever `status` says.
    pub(crate) fn of_check(task: u32, run: &CheckRun, status: FindingStatus) -> Self {
        let is_broken = run.result == CheckResult::CouldNotRun;
        Self {
            task: Some(task),
            problem: format!("check `{}` {}", run.command, if is_broken { "could not run" } else { "fails" }),
            blocking: true,
            gate: Some(run.command.clone()),
            status: if is_broken { FindingStatus::Broken } else { status },
            detail: run.detail.clone(),
            ..Self::default()
        }
    }

    pub(crate) fn stands(&self) -> bool {
        use FindingStatus::{BarMoved, Broken, Disputed, Open};
        matches!(self.status, Open | Disputed | Broken | BarMoved)
    }

    /// What passes once it is mended.
    pub(crate) fn command(&self) -> Option<&String> {
        self.gate.as_ref().or(self.proof.as_ref())
    }

    /// Such as `src/cart.py:14`.
    pub(crate) fn place(&self) -> Option<String> {
        let file = self.file.as_ref()?.display();
        Some(self.line.map_or_else(|| file.to_string(), |line| format!("{file}:{line}")))
    }

    /// Whether its command is run again after more work: a fix may be undone, or met in letter only.
    pub(crate) fn is_followed(&self) -> bool {
        self.stands() || self.status == FindingStatus::Fixed
    }

    /// Takes in a new run of its command.
    pub(crate) fn follow(&mut self, run: &CheckRun) {
        use FindingStatus::{BarMoved, Broken, Disputed, Fixed, Open};
        self.status = match (self.status, run.result) {
            (Open | Disputed | Broken, CheckResult::Passed) => Fixed,
            (Open | Fixed | BarMoved, CheckResult::CouldNotRun) => Broken,
            (Broken | Fixed | BarMoved, CheckResult::Failed) => Open,
            (status, _) => status,
        };
        if run.is_open() {
            self.detail.clone_from(&run.detail);
        }
    }
}

impl ReviewRecord {
    pub(crate) fn standing(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.stands())
    }

    /// There is new work, which has met none of this. The findings stay.
    pub(super) fn start_over(&mut self) {
        *self = Self { findings: std::mem::take(&mut self.findings), read: self.read.take(), ..Self::default() };
    }

    /// Whatever held the plan up may have changed since, such as a missing tool.
    pub(super) fn take_up(&mut self) {
        let is_answered = self.reply.is_some() || self.overruled.is_some();
        if self.stage == ReviewStage::Read && !is_answered && self.standing().next().is_some() {
            self.stage = ReviewStage::Unchecked;
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "kebab-case")]
pub(crate) enum ReviewEvent {
    /// A gate that `task` passed fails after the plan's later tasks.
    Outdated { task: u32, command: String },
    /// The plan's own verification has run, and so have the commands of its findings.
    Checked { checks: Vec<CheckRun>, findings: Vec<Finding> },
    /// `commit` is `None` if no reviewer was called.
    Read { commit: Option<Commit>, findings: Vec<Finding> },
    /// `answer` is the user's, if that is why there is another round.
    RoundBegun { tasks: Vec<u32>, answer: Option<String> },
    /// `work` is `None` if the fixer changed nothing.
    Fixed { task: u32, work: Option<Work>, flags: Vec<String>, findings: Vec<Finding>, objected: bool },
    /// The fix broke a rule, and was undone.
    FixRejected { task: u32, reason: String, snapshot: Option<Commit> },
    /// Without a reason, no finding stands. With one, the user lets the plan land as it is.
    Ended { accepted: Option<String> },
}
