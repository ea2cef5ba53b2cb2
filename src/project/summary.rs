//! Which SUMMARY.md belongs to a plan, and what it says about it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::outline::{heading, undecorated};
use super::{Fields, Phase, Project};
use crate::plan::{self, Plan, PlanId};
use crate::text;

/// How the status of a plan that stopped short begins.
const UNFINISHED: &str = "abort await block defer draft fail halt in-progress incomplete interrupt not- partial paus \
    pending revert rolled-back stop undone unfinished waiting wip";

/// How a word begins which says that a checkpoint is behind the plan.
const PASSED: &str = "approved clear complete confirmed done passed resolved verified";

/// How the status of a plan that nobody means to finish begins.
const GIVEN_UP: &str = "abandon cancel obsolete skip supersed";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SummaryStatus {
    /// Any summary that does not say otherwise; most have no status at all.
    Complete,
    /// It says that the plan is halted, blocked or partly done, or its self-check failed.
    Halted,
    Superseded,
}

impl SummaryStatus {
    /// Whether its plan needs no more work.
    pub(crate) fn is_final(self) -> bool {
        self != Self::Halted
    }

    fn of(text: &str) -> Self {
        let (fields, body) = Fields::split(text);
        let status = fields.text("status").or_else(|| status_in_head(body).map(Into::into)).unwrap_or_default();
        let status = undecorated(&status).to_lowercase().replace([' ', '_'], "-");
        let has_passed =
            || status.split('-').any(|word| PASSED.split(' ').any(|start| undecorated(word).starts_with(start)));
        let is_in = |starts: &str| starts.split(' ').any(|start| status.starts_with(start));
        let self_check = body.lines().rev().filter_map(heading).find_map(|(_, title)| title.strip_prefix("Self-Check"));
        match () {
            () if is_in(GIVEN_UP) => Self::Superseded,
            () if is_in(UNFINISHED) || is_in("checkpoint") && !has_passed() => Self::Halted,
            () if self_check.is_some_and(|result| undecorated(result).starts_with("FAILED")) => Self::Halted,
            () => Self::Complete,
        }
    }
}

/// The value of `**Status:**` above the first section. Further down it may be a task's, or a known issue's.
fn status_in_head(body: &str) -> Option<&str> {
    let is_section = |line: &str| heading(line).is_some_and(|(level, _)| level > 1);
    let mut head = body.lines().take_while(|line| !is_section(line)).map(|line| line.trim_start_matches(['-', ' ']));
    head.find_map(|line| line.strip_prefix("**Status:").or_else(|| line.strip_prefix("**Status**:")))
}

/// The summaries of one phase that are not named as their plans would name them, by plan.
pub(crate) struct OtherSummaries(HashMap<PathBuf, PathBuf>);

impl OtherSummaries {
    /// Pairs files by their numbers, as in `01-01-schema-PLAN.md` and `01-01-SUMMARY.md`, where that leaves no doubt.
    fn pair(plans: &[PathBuf], mut summaries: Vec<PathBuf>) -> Self {
        let usual: HashMap<_, _> = plans.iter().map(|plan| (plan::usual_summary(plan), plan)).collect();
        let mut unpaired = usual.clone();
        summaries.retain(|summary| unpaired.remove(summary).is_none());
        let numbers = |path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy().replacen("SUMMARY", "PLAN", 1);
            PlanId::of(&path.with_file_name(name)).numbers().map(str::to_owned)
        };
        let pairs = summaries.into_iter().filter_map(|summary| {
            let is_alone = plans.len() == 1 && summary.ends_with("SUMMARY.md");
            let own = numbers(&summary);
            let mut fitting = plans.iter().filter(|plan| is_alone || own.is_some() && numbers(plan) == own);
            let plan = fitting.next().filter(|_| fitting.next().is_none())?;
            unpaired.contains_key(&plan::usual_summary(plan)).then(|| (plan.clone(), summary))
        });
        Self(pairs.collect())
    }

    /// Where the summary of the plan at `path` is, or would be.
    pub(crate) fn of(&self, path: &Path) -> PathBuf {
        self.0.get(path).cloned().unwrap_or_else(|| plan::usual_summary(path))
    }

    pub(crate) fn tell(&self, plan: &mut Plan) {
        plan.other_summary = self.0.get(&plan.path).cloned();
    }
}

impl Project {
    /// `None` if there is no summary at this path from the root.
    pub(crate) fn summary_status(&self, summary: &Path) -> Option<SummaryStatus> {
        text::read(&self.root.join(summary)).ok().map(|text| SummaryStatus::of(&text))
    }

    pub(crate) fn other_summaries(&self, phase: &Phase) -> OtherSummaries {
        OtherSummaries::pair(&phase.plans, self.files_in(&phase.dir, plan::is_summary_file))
    }

    /// How each plan of the phase stands, in order; `None` for one without a summary.
    pub(crate) fn plan_statuses(&self, phase: &Phase) -> Vec<Option<SummaryStatus>> {
        let summaries = self.other_summaries(phase);
        let status = |path: &PathBuf| {
            // Parsing every plan after each landing would be slow.
            let text = text::read(&self.root.join(path)).unwrap_or_default();
            if text.contains("superseded") && plan::parse(path, &text).0.superseded {
                return Some(SummaryStatus::Superseded);
            }
            self.summary_status(&summaries.of(path))
        };
        phase.plans.iter().map(status).collect()
    }

    /// Whether one of its plans is done.
    pub(crate) fn has_begun(&self, phase: &Phase) -> bool {
        self.plan_statuses(phase).contains(&Some(SummaryStatus::Complete))
    }

    /// Whether it has plans, and none of them is left to run.
    pub(crate) fn is_executed(&self, phase: &Phase) -> bool {
        let is_done = |status: Option<SummaryStatus>| status.is_some_and(SummaryStatus::is_final);
        !phase.plans.is_empty() && self.plan_statuses(phase).into_iter().all(is_done)
    }
}

#[cfg(test)]
mod tests {
    use super::SummaryStatus::{self, Complete, Halted, Superseded};

    #[test]
    fn a_status_is_read_from_the_frontmatter_or_else_the_head() {
        for (text, expected) in [
            ("---\nstatus: checkpoint\n---\n", Halted),
            ("---\nstatus: awaiting-human-verification\n---\n", Halted),
            ("---\nstatus: reverted\n---\n", Halted),
            ("---\nstatus: skipped\n---\n", Superseded),
            ("---\nstatus: Checkpoint (approved)\n---\n", Complete),
            ("# Summary\n\n**Status:** BLOCKED\n", Halted),
            ("---\nplan: 1\n---\n# Summary\n- **Status**: ⚠️ Partial\n", Halted),
            ("# Summary\n**Status:** Complete, no longer blocked\n", Complete),
            ("# Summary\n## Known issues\n**Status:** Deferred\n", Complete),
            ("---\nstatus: complete\n---\n**Status:** Blocked\n", Complete),
            ("", Complete),
        ] {
            assert_eq!(SummaryStatus::of(text), expected, "{text}");
        }
    }
}
