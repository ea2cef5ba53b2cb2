//! The read-only agent that judges what code cannot: a phase's truths, and its doubtful `must_haves`.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::agent::{self, CallEnd};
use crate::area::WorkArea;
use crate::error::Error;
use crate::event::{AgentEvent, PhaseEvent};
use crate::execute::Permit;
use crate::harness::Harness;
use crate::plan::PlanId;
use crate::roster::Roster;
use crate::run::live::RunContext;
use crate::schedule::PhaseIndex;
use crate::spawn::{Handle, Launch, LaunchRequest, Role};
use crate::text;
use crate::tracking::{Truth, Verdict};
use crate::verify::{Finding, Weight};
use crate::workspace::Snapshot;

/// Launches that may end without a verdict before the items are left to a person.
const MAX_LAUNCHES: u32 = 2;

#[derive(Serialize)]
struct Values<'a> {
    phase: String,
    plans: Vec<&'a Path>,
    items: Vec<Item<'a>>,
}

#[derive(Serialize)]
struct Item<'a> {
    id: usize,
    plan: &'a PlanId,
    text: &'a str,
}

#[derive(Deserialize)]
struct Answer {
    verdicts: Vec<Ruling>,
}

#[derive(Deserialize)]
struct Ruling {
    id: usize,
    verdict: Verdict,
    #[serde(default)]
    evidence: String,
}

/// The phase's truths, judged if GSD's config asks for that; the findings that are only notes then move
/// among them. `None` means that the run must stop first.
pub(super) fn judge(
    context: &RunContext,
    index: PhaseIndex,
    area: &mut WorkArea,
    findings: &mut Vec<Finding>,
) -> Result<Option<Vec<Truth>>, Error> {
    let unjudged =
        |plan: &PlanId, text| Truth { plan: plan.clone(), text, verdict: Verdict::NotJudged, evidence: String::new() };
    let mut truths = Vec::new();
    for plan in context.plans_to_verify(index).map(|scheduled| &scheduled.plan) {
        let prohibitions =
            plan.must_haves.prohibitions.iter().map(|text| format!("This prohibition is respected: {text}"));
        truths.extend(plan.must_haves.truths.iter().cloned().chain(prohibitions).map(|text| unjudged(&plan.id, text)));
    }
    let Some(harness) = harness(context)? else { return Ok(Some(truths)) };
    let notes = findings.extract_if(.., |finding| finding.weight == Weight::Note);
    truths.extend(notes.map(|note| unjudged(&note.plan, format!("The plan's intent is met, although {}", note.text))));
    if truths.is_empty() {
        return Ok(Some(truths));
    }

    let Some(rulings) = consult(context, index, area, &harness, &truths)? else { return Ok(None) };
    for (truth, id) in truths.iter_mut().zip(1..) {
        (truth.verdict, truth.evidence) = match rulings.iter().find(|ruling| ruling.id == id) {
            Some(ruling) => (ruling.verdict, text::one_line(&ruling.evidence, 1000)),
            None => (Verdict::NeedsHuman, "the verifier gave no verdict".into()),
        };
    }
    Ok(Some(truths))
}

/// A `command` harness is never assumed to be able to verify.
fn harness(context: &RunContext) -> Result<Option<Harness>, Error> {
    let settings = &context.project.settings;
    if !context.project.gsd.verifier {
        return Ok(None);
    }
    if let Some(name) = &settings.verifier_harness {
        return Ok(Some(Harness::named(name, settings)?));
    }
    let usual = context
        .request
        .harness
        .as_ref()
        .map_or_else(|| Harness::default_for(settings), |name| Harness::named(name, settings))?;
    Ok(Some(usual).filter(|harness| !harness.is_command() && harness.locate().is_ok()))
}

fn consult(
    context: &RunContext,
    index: PhaseIndex,
    area: &mut WorkArea,
    usual: &Harness,
    truths: &[Truth],
) -> Result<Option<Vec<Ruling>>, Error> {
    let record = |agent| context.recorder.record_phase(index, PhaseEvent::Agent { agent });
    // A verifier that outlived its runner is waited for, not doubled.
    let earlier = context.recorder.phase_record(index)?.agents.pop().filter(|run| run.ended.is_none());
    let mut running = earlier.and_then(|run| Some((agent::reopen(&context.machine.launches, &run)?, run.harness)));
    let mut launches = 0;
    while launches < MAX_LAUNCHES {
        let (launch, harness) = match running.take() {
            Some(running) => running,
            None => {
                context.limits.wait_for(usual.name());
                if context.halt.stop.is_raised() || context.limits.pauses_for_budget() {
                    return Ok(None);
                }
                let fallback = context.limits.fallback_for(usual.name())?;
                let harness = fallback.unwrap_or_else(|| usual.clone());
                (start(context, index, area, &harness, truths)?, harness.name().to_owned())
            }
        };
        let (message, end) = agent::watch(&launch, &context.halt.stop, record)?;
        match end {
            CallEnd::Limited { resets_at } => context.limits.note_limit(&harness, resets_at)?,
            CallEnd::LoginFailed { message } => drop(context.limits.halt_for_login(&harness, &message)),
            CallEnd::Stopped if context.halt.stop.is_raised() => return Ok(None),
            CallEnd::Judge | CallEnd::Stopped | CallEnd::Again { .. } => match rulings(&message) {
                Some(rulings) => return Ok(Some(rulings)),
                None => launches += 1,
            },
        }
    }
    context
        .recorder
        .warn("the verifier gave no verdicts, so its items are left to you".into())
        .map(|()| Some(Vec::new()))
}

fn start(
    context: &RunContext,
    index: PhaseIndex,
    area: &mut WorkArea,
    harness: &Harness,
    truths: &[Truth],
) -> Result<Launch, Error> {
    let (project, phase) = (&context.project, &context.schedule[index].phase);
    let plans: Vec<&Path> = context.plans_to_verify(index).map(|scheduled| scheduled.plan.path.as_path()).collect();
    area.supply.refresh(&Snapshot::take(&context.machine.repo)?, !context.commit_docs, &plans)?;
    let items = truths.iter().zip(1..).map(|(truth, id)| Item { id, plan: &truth.plan, text: &truth.text });
    let prompt =
        context.templates.render("verifier", &Values { phase: phase.name(), plans, items: items.collect() })?;

    let agent = Roster::load(project).verifier();
    let handle = Handle::new(&format!("phase-{}-verifier", phase.number));
    let mut request = LaunchRequest {
        model: agent.model.as_ref().or(project.gsd.verifier_model.as_ref()).and_then(|choice| harness.model(choice)),
        role: Some(Role { name: agent.name.clone(), text: agent.role.clone() }),
        read_only: true,
        budget_usd: match context.limits.permit(harness.name()) {
            Permit::Granted { budget_usd } => budget_usd,
            Permit::Withheld => None,
        },
        ..area.side_request(handle, harness.clone(), prompt, &project.settings)
    };
    request.env.insert("PLANWAVE_AGENT".into(), agent.name.clone());
    area.equip(&mut request);
    let run = Box::new(agent::announce(&request, &agent.name));
    context.recorder.record_phase(index, PhaseEvent::Agent { agent: AgentEvent::Starting { run } })?;
    Ok(context.machine.launches.start(&request)?)
}

/// The last JSON object of the right shape in a message.
fn rulings(message: &str) -> Option<Vec<Ruling>> {
    let read_at = |(start, _)| serde_json::Deserializer::from_str(&message[start..]).into_iter::<Answer>().next()?.ok();
    message.rmatch_indices('{').find_map(read_at).map(|answer| answer.verdicts)
}
