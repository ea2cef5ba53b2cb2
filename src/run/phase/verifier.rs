//! The read-only agent that judges what code cannot: a phase's truths, and its doubtful `must_haves`.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::agent::{AgentCall, NoAnswer};
use crate::area::WorkArea;
use crate::error::Error;
use crate::event::Purpose;
use crate::harness::Harness;
use crate::plan::PlanId;
use crate::roster::Roster;
use crate::run::live::{PhaseCalls, RunContext};
use crate::schedule::PhaseIndex;
use crate::spawn::Role;
use crate::text;
use crate::tracking::{Truth, Verdict};
use crate::verify::{Finding, Weight};
use crate::workspace::Snapshot;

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
    let (project, phase) = (&context.project, &context.schedule[index].phase);
    let plans: Vec<&Path> = context.plans_to_verify(index).map(|scheduled| scheduled.plan.path.as_path()).collect();
    area.supply.refresh(&Snapshot::take(&context.machine.repo)?, !context.commit_docs, &plans)?;
    let items = truths.iter().zip(1..).map(|(truth, id)| Item { id, plan: &truth.plan, text: &truth.text });
    let prompt =
        context.templates.render("verifier", &Values { phase: phase.name(), plans, items: items.collect() })?;

    let (agent, label) = (Roster::load(project).verifier(), format!("phase-{}-verifier", phase.number));
    let call = |harness: Harness| {
        let model =
            agent.model.as_ref().or(project.gsd.verifier_model.as_ref()).and_then(|choice| harness.model(choice));
        let mut call = AgentCall::new(Purpose::Verify, &label, &agent.name, harness, prompt.clone(), &project.settings);
        (call.request.model, call.request.role) =
            (model, Some(Role { name: agent.name.clone(), text: agent.role.clone() }));
        call
    };
    match (PhaseCalls { context, index }).ask(area, &area.tree.head()?, usual, call, |_: &Answer| true)? {
        Ok(answer) => Ok(Some(answer.verdicts)),
        Err(NoAnswer::Suspended(_)) => Ok(None),
        Err(NoAnswer::Silent(why)) => {
            context.recorder.warn(format!("the verifier gave no verdicts, so its items are left to you: {why}"))?;
            Ok(Some(Vec::new()))
        }
    }
}
