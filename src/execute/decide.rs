//! The verdict on an attempt. What planwave saw decides, not what the agent or its exit status says.

use crate::event::{AgentReport, Claim};

/// What planwave saw of an attempt whose changes are within its scope.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Facts {
    /// A gate failed, and nothing excuses that.
    pub failed: bool,
    /// A gate failed as it did before the task, which may or may not have been meant to mend that.
    pub doubted: bool,
    /// No attempt at the task has been rejected, and another may follow.
    pub has_second_chance: bool,
    /// A gate could not run.
    pub broken: bool,
    /// There were files to write, and no work was done.
    pub idle: bool,
    /// The work looks whole, even if its agent ended badly.
    pub is_whole: bool,
    /// A gate that is about the whole task, and not about the whole project, passed.
    pub is_vouched_for: bool,
    /// The agent's trouble is the provider's, and may be waited out once more.
    pub may_back_off: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Decision {
    Accept,
    Reject,
    /// Go again without using an attempt.
    BackOff,
    /// A gate is in doubt, and someone other than the agent must settle that.
    Dispute,
}

pub(super) fn decide(report: &AgentReport, facts: Facts) -> Decision {
    let disputed = report.claim == Claim::GateWrong && (facts.failed || facts.doubted || facts.broken);
    let idle = facts.idle && report.claim != Claim::AlreadySatisfied;
    // The agent hears of a doubt once, before anyone else is troubled with it.
    let failed = facts.failed || (facts.doubted && facts.has_second_chance);
    let gave_up = report.admits_failure && !facts.is_vouched_for;
    let falls_short = failed || idle || gave_up || (report.trouble.is_some() && !facts.is_whole);
    if disputed {
        Decision::Dispute
    } else if falls_short && facts.may_back_off {
        Decision::BackOff
    } else if falls_short {
        Decision::Reject
    } else if facts.broken || facts.doubted {
        Decision::Dispute
    } else {
        Decision::Accept
    }
}

#[cfg(test)]
mod tests {
    use super::Decision::{Accept, BackOff, Dispute, Reject};
    use super::*;
    use crate::event::Claim::{AlreadySatisfied, Done, GateWrong};
    use crate::event::Trouble;

    #[test]
    fn the_verdict_follows_the_facts() {
        for (claim, has_trouble, facts, expected) in [
            (Done, false, "", Accept),
            (Done, false, "failed", Reject),
            (Done, false, "idle", Reject),
            (Done, false, "broken", Dispute),
            (Done, false, "broken failed", Reject),
            (Done, false, "doubted second", Reject),
            (Done, false, "doubted", Dispute),
            (Done, false, "doubted idle", Reject),
            (GateWrong, false, "doubted second", Dispute),
            (Done, true, "whole", Accept),
            (Done, true, "", Reject),
            (Done, true, "back-off", BackOff),
            (Done, true, "whole back-off", Accept),
            (Done, true, "whole failed back-off", BackOff),
            (Done, false, "admits", Reject),
            (Done, false, "admits vouched", Accept),
            (AlreadySatisfied, false, "idle", Accept),
            (AlreadySatisfied, false, "idle failed", Reject),
            (GateWrong, false, "", Accept),
            (GateWrong, false, "idle", Reject),
            (GateWrong, false, "failed", Dispute),
            (GateWrong, false, "broken idle", Dispute),
        ] {
            let has = |fact| facts.split(' ').any(|given| given == fact);
            let trouble = has_trouble.then(|| Trouble { what: String::new(), cut_short: false, transient: false });
            let [failed, doubted, has_second_chance, broken, idle, is_whole, is_vouched_for, may_back_off] =
                ["failed", "doubted", "second", "broken", "idle", "whole", "vouched", "back-off"].map(has);
            let report = AgentReport { claim, trouble, admits_failure: has("admits"), ..AgentReport::default() };
            let seen =
                Facts { failed, doubted, has_second_chance, broken, idle, is_whole, is_vouched_for, may_back_off };
            assert_eq!(decide(&report, seen), expected, "{claim:?}, {facts}");
        }
    }
}
