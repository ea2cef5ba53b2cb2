//! Whether a launch carries on the harness session of the one before, which has already read the plan and its files.

use crate::event::{AgentRun, Usage, Verdict};
use crate::harness::SessionId;
use crate::plan::Plan;
use crate::project::ContextMode;
use crate::schedule::Assignment;
use crate::spawn::Resume;

/// Past this, each turn costs more than reading afresh would, and the next task may not fit the model's window.
const MOST_TOKENS: u64 = 120_000;
/// For harnesses that count no tokens.
const MOST_LAUNCHES: usize = 12;
/// A session that has twice failed at a task holds the mistake.
const MOST_REJECTIONS: usize = 2;

/// The launch that is about to be made.
pub(crate) struct NextLaunch<'a> {
    pub plan: &'a Plan,
    pub task: u32,
    pub assignment: &'a Assignment,
    pub context: ContextMode,
}

pub(crate) struct Session {
    pub resume: Resume,
    /// The tasks whose prompts it has surely taken in.
    pub tasks: Vec<u32>,
}

impl NextLaunch<'_> {
    /// `None` means a fresh start. `runs` are the plan's launches so far.
    pub(crate) fn session(&self, runs: &[AgentRun]) -> Option<Session> {
        let last = runs.iter().rfind(|run| run.task.is_some())?;
        let id = last.session.as_ref()?;
        let own: Vec<&AgentRun> = runs.iter().filter(|run| run.session.as_ref() == Some(id)).collect();
        let usage: Usage = own.iter().map(|run| run.usage).sum();
        let Assignment { agent, harness, model, .. } = self.assignment;
        let is_same = last.agent == agent.name && last.harness == harness.name() && last.model == *model;
        let is_unfinished =
            last.task == Some(self.task) && matches!(last.verdict, Some(Verdict::Interrupted | Verdict::Asked));
        let is_current = last.plan_digest.as_ref() == Some(&self.plan.digest);
        let is_worth_it = self.context == ContextMode::Continue
            && is_current
            && own.len() < MOST_LAUNCHES
            && size(usage) < MOST_TOKENS
            && !self.is_better_off_without(last, &own);
        if !(is_same && harness.can_resume() && (is_unfinished || is_worth_it)) {
            return None;
        }
        let taken_in = own.iter().filter(|run| is_current && run.verdict != Some(Verdict::Interrupted));
        let resume = Resume { session: SessionId(id.clone()), usage_so_far: usage };
        Some(Session { resume, tasks: taken_in.filter_map(|run| run.task).collect() })
    }

    fn is_better_off_without(&self, last: &AgentRun, own: &[&AgentRun]) -> bool {
        let is_rejection = |run: &&&AgentRun| run.task == Some(self.task) && run.verdict == Some(Verdict::Rejected);
        let was_cut_short =
            last.report.as_ref().and_then(|report| report.trouble.as_ref()).is_some_and(|t| t.cut_short);
        // The session would remember work that has since been taken back.
        let is_redone =
            last.task > Some(self.task) || (last.task == Some(self.task) && last.verdict == Some(Verdict::Accepted));
        was_cut_short || is_redone || own.iter().filter(is_rejection).count() >= MOST_REJECTIONS
    }
}

/// Every turn sends the whole session again, so only what did not come from the cache is new. Where a harness has no
/// cache this is too high, and there a long session is dearer too.
fn size(usage: Usage) -> u64 {
    usage.input_tokens.saturating_sub(usage.cached_input_tokens).saturating_add(usage.output_tokens)
}
