//! What must be true of a finished phase, and what only a person can confirm.

use std::collections::BTreeSet;

use super::missing_plans;
use crate::event::{Holding, Look};
use crate::plan::Plan;
use crate::project::{Phase, Project, Requirements, Roadmap, RoadmapPhase};
use crate::text;
use crate::tracking::{Gap, Source, Truth};
use crate::verify::Finding;

/// Everything that a phase has promised.
pub(super) struct Promises<'a> {
    pub plans: Vec<&'a Plan>,
    pub listed: Option<&'a RoadmapPhase>,
    /// Those that the roadmap lists and that have no file.
    pub missing_plans: Vec<&'a str>,
    /// `None` if the project has no REQUIREMENTS.md.
    requirements: Option<Requirements>,
    /// Those that the roadmap or the traceability table gives to the phase.
    assigned: BTreeSet<String>,
}

impl<'a> Promises<'a> {
    pub(super) fn of(project: &Project, phase: &Phase, roadmap: &'a Roadmap, plans: Vec<&'a Plan>) -> Self {
        // A quick task or an archive may have the number of a phase of the roadmap.
        let is_tracked = project.is_tracked(phase);
        let listed = roadmap.get(&phase.number).filter(|_| is_tracked);
        let requirements = project.requirements_in(&phase.home()).filter(|_| is_tracked);
        let traced = requirements.iter().flatten().filter(|(_, traced)| traced.phases.contains(&phase.number));
        let assigned = traced.map(|(id, _)| id).chain(listed.iter().flat_map(|listed| &listed.requirements));
        let missing_plans = listed.map(|listed| missing_plans::of(listed, &phase.plans)).unwrap_or_default();
        Self { plans, listed, missing_plans, assigned: assigned.cloned().collect(), requirements }
    }

    /// Each statement once. `doubts` are misses in `must_haves` that need judgement.
    pub(super) fn truths(&self, doubts: Vec<Finding>, earlier: Vec<Gap>) -> Vec<Truth> {
        let mut stated = Vec::new();
        for plan in &self.plans {
            let prohibitions =
                plan.must_haves.prohibitions.iter().map(|text| format!("This prohibition is respected: {text}"));
            let texts = plan.must_haves.truths.iter().cloned().chain(prohibitions);
            stated.extend(texts.map(|text| (Source::Plan(plan.id.clone()), text)));
        }
        let doubt =
            |doubt: Finding| (Source::Plan(doubt.plan), format!("The plan's intent is met, although {}", doubt.text));
        stated.extend(doubts.into_iter().map(doubt));
        stated
            .extend(self.listed.iter().flat_map(|listed| &listed.criteria).map(|text| (Source::Roadmap, text.clone())));
        for id in self.uncovered() {
            let text = self.requirements.as_ref().and_then(|all| all.get(id)).map(|found| found.text.clone());
            stated.extend(text.filter(|text| !text.is_empty()).map(|text| (Source::Requirement(id.clone()), text)));
        }
        if stated.is_empty() {
            let goal = self.listed.map(|listed| listed.goal.clone()).filter(|goal| !goal.is_empty());
            stated.extend(goal.map(|goal| (Source::Roadmap, goal)));
        }
        stated.extend(earlier.iter().map(|gap| (Source::EarlierGap, gap.truth.clone())));

        let mut truths: Vec<Truth> = Vec::new();
        for (source, text) in stated {
            if !truths.iter().any(|truth| truth.is(&text)) {
                let mut truth = Truth::new(source, text);
                truth.earlier = earlier.iter().find(|gap| truth.is(&gap.truth)).cloned();
                truths.push(truth);
            }
        }
        truths
    }

    /// The ids that the plans list.
    pub(super) fn covered(&self) -> impl Iterator<Item = &String> {
        self.plans.iter().flat_map(|plan| &plan.requirements)
    }

    fn uncovered(&self) -> impl Iterator<Item = &String> {
        let found = |id: &str| self.requirements.as_ref().and_then(|all| all.get(id));
        let is_owed = move |id: &str| found(id).is_none_or(|found| !found.ticked && found.held_back.is_none());
        self.assigned.iter().filter(move |id| is_owed(id) && !self.covered().any(|own| own.eq_ignore_ascii_case(id)))
    }

    /// Where the plans, the roadmap and REQUIREMENTS.md disagree, a sentence each.
    pub(super) fn mismatches(&self) -> Vec<String> {
        let uncovered =
            self.uncovered().map(|id| format!("requirement `{id}` belongs to this phase, but no plan lists it"));
        let is_unknown = |id: &&String| {
            // Some plans put a remark such as `none` there.
            id.contains(|c: char| c.is_ascii_digit())
                && self.requirements.as_ref().is_some_and(|all| !all.keys().any(|known| known.eq_ignore_ascii_case(id)))
        };
        let unknown: BTreeSet<_> = self.covered().chain(&self.assigned).filter(is_unknown).collect();
        let unknown = unknown.into_iter().map(|id| format!("requirement `{id}` is not in REQUIREMENTS.md"));
        let held_back = self.requirements.iter().flatten().filter_map(|(id, found)| {
            let is_owed = !found.ticked && self.covered().chain(&self.assigned).any(|own| own.eq_ignore_ascii_case(id));
            let status = found.held_back.as_ref().filter(|_| is_owed)?;
            Some(format!("requirement `{id}` is not ticked, because REQUIREMENTS.md has it as `{status}`"))
        });
        let missing = (!self.missing_plans.is_empty()).then(|| {
            format!("ROADMAP.md lists plans that have no file, and so did not run: {}", text::list(&self.missing_plans))
        });
        uncovered.chain(unknown).chain(held_back).chain(missing).collect()
    }
}

/// What the verifier leaves to a person.
pub(super) fn left_to_a_person(truths: &[Truth]) -> impl Iterator<Item = Look> {
    truths.iter().filter(|truth| truth.verdict() == Some(Holding::NeedsHuman)).map(|truth| Look {
        plan: truth.plan().cloned(),
        text: truth.text.clone(),
        expected: truth.ruling.as_ref().map(|ruling| ruling.evidence.clone()).unwrap_or_default(),
        ..Look::default()
    })
}

/// Without a verifier, only a person can tell whether work on an earlier gap has closed it.
pub(super) fn hand_over_gaps(truths: &mut [Truth]) -> Vec<Look> {
    let gaps = truths.iter_mut().filter(|truth| truth.ruling.is_none()).filter_map(|truth| truth.earlier.take());
    let look = |gap: Gap| {
        let expected = format!("This now holds. Before the gap plans: {}", gap.sentence());
        Look { text: gap.truth, expected, ..Look::default() }
    };
    gaps.map(look).collect()
}
