//! The calls to the planner and the plan checker. Each gives the next event, or none if the run must stop first.

use super::draft::DraftArea;
use super::rules;
use crate::agent::{AgentCall, AgentHost, CallEnd, Caller, Grant, NoAnswer, Suspension};
use crate::error::Error;
use crate::event::{AgentReport, Claim, Finding, Planning, PlanningEvent, Purpose, Question, QuestionKind};
use crate::execute::ReviewAnswer;
use crate::harness::Harness;
use crate::project::ModelChoice;
use crate::prompt::PlanningPrompt;
use crate::run::live::{PhaseCalls, RunContext};
use crate::run::planning_setup::PlanningSetup;
use crate::schedule::PhaseIndex;
use crate::text;

pub(super) struct Calls<'a> {
    run: &'a RunContext,
    index: PhaseIndex,
    setup: PlanningSetup<'a>,
    pub prompt: PlanningPrompt<'a>,
}

impl<'a> Calls<'a> {
    pub(super) fn new(run: &'a RunContext, index: PhaseIndex) -> Self {
        let setup = run.request.planning_setup(&run.project);
        Self { run, index, prompt: setup.prompt(&run.templates, &run.schedule[index].phase), setup }
    }

    pub(super) fn write(&self, planning: &Planning, place: &DraftArea) -> Result<Option<PlanningEvent>, Error> {
        let (run, mut host, mut caller) = (self.run, self.host(), Caller::default());
        let usual = match self.setup.planner() {
            Ok(harness) => harness,
            Err(error) => return Ok(Some(PlanningEvent::Held { reason: error.to_string() })),
        };
        loop {
            let open =
                host.calls()?.pop().filter(|call| call.verdict.is_none() && call.purpose() == planning.purpose());
            let harness = run.limits.fallback_for(usual.name())?.unwrap_or_else(|| usual.clone());
            let end = match (open, Grant::ask(&host, &harness)) {
                (Some(open), _) => caller.rejoin(&open, &place.area, &mut host)?,
                _ if run.halt.stop.is_raised() => CallEnd::Suspended(Suspension::Stopped),
                (None, Ok(grant)) => caller.start(self.planner(planning, harness)?, grant, &place.area, &mut host)?,
                (None, Err(withheld)) => CallEnd::Suspended(withheld),
            };
            let end = match end {
                CallEnd::Reported(AgentReport { trouble: Some(trouble), .. }) if trouble.transient => {
                    caller.back_off(&trouble, &run.halt.stop, &mut host)?
                }
                end => end,
            };
            match end {
                CallEnd::Reported(report) => return self.drafted(planning, report, place).map(Some),
                CallEnd::Again => {}
                CallEnd::GaveUp(reason) => {
                    return Ok(Some(PlanningEvent::GaveUp { reason, faults: planning.faults.clone() }));
                }
                CallEnd::Suspended(suspension) => {
                    if run.limits.wait_out(suspension)?.is_some() {
                        return Ok(None);
                    }
                }
            }
        }
    }

    fn drafted(&self, planning: &Planning, report: AgentReport, place: &DraftArea) -> Result<PlanningEvent, Error> {
        let strays = place.keep_strays()?;
        if !strays.is_empty() {
            let files = text::short_list(strays.iter().map(|path| path.display()), 10);
            self.run
                .recorder
                .warn(format!("the planner may write only new plans, so its changes to {files} are dropped"))?;
        }
        let draft = place.read(&planning.gaps);
        let asked = (report.claim == Claim::Question && report.trouble.is_none()).then_some(report.notes);
        let (question, guess) = if self.prompt.may_ask { (asked, None) } else { (None, asked) };
        let trouble = match report.trouble {
            Some(trouble) => Some(format!("{}, so the plans may be incomplete", trouble.what)),
            None => guess.as_ref().filter(|_| draft.is_empty()).map(|asked| {
                format!(
                    "the planner asked \"{}\", but nobody can answer now; choose, and note it in `<assumptions>`",
                    text::one_line(asked, 400)
                )
            }),
        };
        Ok(PlanningEvent::Drafted {
            draft,
            trouble,
            question: question.map(|text| Question { task: 0, kind: QuestionKind::Agent, text, options: Vec::new() }),
            guess: guess.map(|asked| format!("left to the planner: {}", text::one_line(&asked, 600))),
        })
    }

    pub(super) fn check(&self, planning: &Planning, place: &DraftArea) -> Result<Option<PlanningEvent>, Error> {
        let (run, gsd) = (self.run, &self.run.project.gsd);
        let Some(usual) = self.setup.checker()? else { return Ok(Some(PlanningEvent::Approved)) };
        if planning.unchanged && planning.faults == planning.objections && !planning.objections.is_empty() {
            return Ok(Some(rules::after_check(planning, planning.objections.clone())));
        }
        let prompt = self.prompt.for_checker(planning)?;
        let model = gsd.plan_checker_model.as_ref();
        let call = |harness| self.call(Purpose::CheckPlans, "plan-checker", harness, model, prompt.clone(), planning);
        Ok(match self.host().ask(&place.area, &place.tip, &usual, call, ReviewAnswer::is_whole)? {
            Ok(answer) => {
                let findings = answer.findings.into_iter().map(|raised| raised.into_finding(place.dir()));
                let (blocking, others): (Vec<_>, Vec<_>) = findings.partition(|finding| finding.blocking);
                for finding in others.iter().filter(|_| blocking.is_empty()) {
                    run.recorder.warn(format!("the plan checker remarks: {}", described(finding)))?;
                }
                Some(rules::after_check(planning, blocking.iter().map(described).collect()))
            }
            Err(NoAnswer::Silent(how)) => {
                Some(PlanningEvent::Held { reason: format!("the plan checker gave no verdict: {how}") })
            }
            Err(NoAnswer::Suspended(_)) => None,
        })
    }

    fn planner(&self, planning: &Planning, harness: Harness) -> Result<AgentCall, Error> {
        let (phase, model) = (self.prompt.phase, self.setup.planner_model());
        let prompt = self.prompt.for_planner(planning)?;
        let mut call = self.call(planning.purpose(), "planner", harness, model.as_ref(), prompt, planning);
        let first = phase.dir.join(format!("{}-{:02}-PLAN.md", phase.number, self.prompt.next_plan_number()));
        call.request.files_to_read.retain(|path| !planning.draft.contains_key(path));
        call.request.files_to_write =
            if planning.draft.is_empty() { vec![first] } else { planning.draft.keys().cloned().collect() };
        Ok(call.with_env("PLANWAVE_ATTEMPT", planning.rounds + 1))
    }

    fn call(
        &self,
        purpose: Purpose,
        agent: &str,
        harness: Harness,
        model: Option<&ModelChoice>,
        prompt: String,
        planning: &Planning,
    ) -> AgentCall {
        let (phase, model) = (self.prompt.phase, model.and_then(|choice| harness.model(choice)));
        let label = format!("phase-{}-{agent}", phase.number);
        let mut call = AgentCall::new(purpose, &label, agent, harness, prompt, &self.run.project.settings);
        (call.request.model, call.request.files_to_read) = (model, self.prompt.files_to_read(planning));
        call.in_phase(&phase.number).with_env("PLANWAVE_PLAN_DIR", phase.dir.display())
    }

    fn host(&self) -> PhaseCalls<'a> {
        PhaseCalls { context: self.run, index: self.index }
    }
}

/// On one line, after the plan and the task that it is about.
fn described(finding: &Finding) -> String {
    let file = finding.file.as_ref().and_then(|file| file.file_name()).map(|name| name.display().to_string());
    let place: Vec<_> = file.into_iter().chain(finding.task.map(|task| format!("task {task}"))).collect();
    if place.is_empty() { finding.problem.clone() } else { format!("{}: {}", place.join(" "), finding.problem) }
}
