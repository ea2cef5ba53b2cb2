//! The read-only agent that judges what code cannot: a phase's truths, its success criteria and its earlier gaps.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::merged::MergedWork;
use crate::agent::{AgentCall, NoAnswer};
use crate::area::WorkArea;
use crate::error::Error;
use crate::event::{CheckRun, Commit, Holding, Judgement, PhaseEvent, Purpose, Ruling};
use crate::harness::Harness;
use crate::prompt::{Reading, Workplace};
use crate::roster::{Agent, Roster};
use crate::run::live::{PhaseCalls, RunContext};
use crate::schedule::PhaseIndex;
use crate::spawn::Role;
use crate::text;
use crate::tracking::{Gap, Truth, faulty_files, texts};

/// How many of the files that a plan changed are named.
const MOST_FILES: usize = 25;
const EVIDENCE_WIDTH: usize = 1000;

pub(super) struct Verifier<'a> {
    run: &'a RunContext,
    index: PhaseIndex,
    harness: Harness,
}

/// What the verifier is asked about.
pub(super) struct Brief<'a> {
    pub tip: &'a Commit,
    pub goal: &'a str,
    pub truths: &'a [Truth],
    /// The project's build and tests, each with whether its failure is older than the phase.
    pub checks: &'a [(CheckRun, bool)],
}

/// The variables of `verifier.md`.
#[derive(Serialize)]
struct Values<'a> {
    phase: String,
    goal: &'a str,
    skills: &'a [PathBuf],
    reading: String,
    checks: Vec<String>,
    changed: Vec<String>,
    plans: &'a [PathBuf],
    items: Vec<Item<'a>>,
}

#[derive(Serialize)]
struct Item<'a> {
    id: usize,
    /// The source, for a statement that no plan makes.
    plan: String,
    source: String,
    text: &'a str,
    earlier: Option<String>,
}

#[derive(Deserialize)]
struct Answer {
    verdicts: Vec<Value>,
}

impl<'a> Verifier<'a> {
    /// `None` if no harness can verify, which a `command` harness is never assumed to.
    pub(super) fn find(run: &'a RunContext, index: PhaseIndex) -> Result<Option<Self>, Error> {
        let settings = &run.project.settings;
        let harness =
            Harness::for_judging(settings.verifier_harness.as_deref(), run.request.harness.as_deref(), settings)?;
        Ok(harness.map(|harness| Self { run, index, harness }))
    }

    /// One ruling for each truth, in their order.
    pub(super) fn judge(&self, area: &WorkArea, brief: &Brief) -> Result<Result<Vec<Ruling>, NoAnswer>, Error> {
        let plans = self.run.plans_to_verify(self.index).count();
        if let Some(rulings) = self.standing_rulings(brief, plans)? {
            return Ok(Ok(rulings));
        }
        let rulings = if area.tree.is_checkout() && !self.reaches_into_nested_repositories() {
            // In the checkout, nobody could tell a verifier's edits from the user's, or undo them.
            let label = format!("verify-{}", self.run.schedule[self.index].phase.number);
            self.run.machine.inspect(&label, brief.tip, &self.run.halt.stop, |copy| {
                MergedWork { run: self.run, index: self.index }.supply(copy)?;
                self.consult(copy, brief)
            })?
        } else {
            self.consult(area, brief)?
        };
        if let Ok(rulings) = &rulings {
            let judgement = Judgement { commit: brief.tip.clone(), plans, rulings: rulings.clone() };
            self.run.recorder.record_phase(self.index, PhaseEvent::Judged { judgement })?;
        }
        Ok(rulings)
    }

    /// No worktree holds their files.
    fn reaches_into_nested_repositories(&self) -> bool {
        let mut files = self.run.plans_to_verify(self.index).flat_map(|scheduled| scheduled.plan.files());
        files.any(|file| self.run.machine.repo.nested_repository_of(file.as_str().as_ref()).is_some())
    }

    /// Asking again about the same work would cost money, and might pass it by chance.
    fn standing_rulings(&self, brief: &Brief, plans: usize) -> Result<Option<Vec<Ruling>>, Error> {
        let judgement = self.run.recorder.phase_record(self.index)?.judgement;
        let Some(Judgement { commit, rulings, .. }) =
            judgement.filter(|old| old.plans == plans && !self.run.request.retry)
        else {
            return Ok(None);
        };
        if !self.run.machine.repo.has_commit(&commit)? || self.run.machine.repo.code_differs(&commit, brief.tip)? {
            return Ok(None);
        }
        Ok(brief
            .truths
            .iter()
            .map(|truth| rulings.iter().find(|ruling| truth.is(&ruling.statement)).cloned())
            .collect())
    }

    fn consult(&self, area: &WorkArea, brief: &Brief) -> Result<Result<Vec<Ruling>, NoAnswer>, Error> {
        let (project, phase) = (&self.run.project, &self.run.schedule[self.index].phase);
        let (agent, label) = (Roster::load(project).verifier(), format!("phase-{}-verifier", phase.number));
        let plans: Vec<_> = self.run.plans_to_verify(self.index).map(|scheduled| scheduled.plan.path.clone()).collect();
        let reading =
            Reading::for_phase(&phase.dir, &plans, &Workplace { dir: area.tree.dir(), localise: &str::to_owned });
        let prompt = self.prompt(&agent, brief, &plans, &reading)?;
        let call = |harness: Harness| {
            let model =
                agent.model.as_ref().or(project.gsd.verifier_model.as_ref()).and_then(|choice| harness.model(choice));
            let mut call =
                AgentCall::new(Purpose::Verify, &label, &agent.name, harness, prompt.clone(), &project.settings);
            (call.request.model, call.request.role) =
                (model, Some(Role { name: agent.name.clone(), text: agent.role.clone() }));
            call.request.files_to_read.clone_from(&reading.must);
            call
        };
        let is_whole = |answer: &Answer| answer.rulings(brief.truths).is_some();
        let answer =
            PhaseCalls { context: self.run, index: self.index }.ask(area, brief.tip, &self.harness, call, is_whole)?;
        area.return_to(brief.tip)?;
        Ok(answer.map(|answer| answer.rulings(brief.truths).expect("only a whole answer is taken")))
    }

    fn prompt(&self, agent: &Agent, brief: &Brief, plans: &[PathBuf], reading: &Reading) -> Result<String, Error> {
        let (run, phase) = (self.run, &self.run.schedule[self.index].phase);
        let mut changed = Vec::new();
        for plan in run.schedule.plans_of(self.index).filter(|&plan| !run.schedule[plan].standing.is_superseded()) {
            let (record, plan) = (run.recorder.plan_record(plan)?, &run.schedule[plan].plan);
            let mut files: Vec<_> = record.changes().map(|change| change.path.display().to_string()).collect();
            if record.landed.is_none() {
                files.extend(plan.files().iter().map(|file| file.as_str().to_owned()));
            }
            files.sort();
            files.dedup();
            changed.push(format!(
                "Plan {} ({}): {}",
                plan.id,
                text::one_line(&plan.title, 80),
                text::short_list(files.iter(), MOST_FILES)
            ));
        }
        let check = |(check, old): &(CheckRun, bool)| {
            format!("`{}`: {}{}", check.command, check.result, if *old { ", as before this phase" } else { "" })
        };
        let items = brief.truths.iter().zip(1..).map(|(truth, id)| Item {
            id,
            plan: truth.plan().map_or_else(|| truth.source.to_string(), ToString::to_string),
            source: truth.source.to_string(),
            text: &truth.text,
            earlier: truth.earlier.as_ref().map(Gap::sentence),
        });
        let values = Values {
            phase: phase.name(),
            goal: brief.goal,
            skills: &agent.skills,
            reading: reading.render(&run.templates)?,
            checks: brief.checks.iter().map(check).collect(),
            changed,
            plans,
            items: items.collect(),
        };
        Ok(run.templates.render("verifier", &values)?)
    }
}

impl Answer {
    /// `None` unless every truth has a verdict. Of several for one truth, the worst counts.
    fn rulings(&self, truths: &[Truth]) -> Option<Vec<Ruling>> {
        let ruling = |(truth, id): (&Truth, u64)| {
            let own = self.verdicts.iter().filter(|entry| texts(&entry["id"]) == [id.to_string()]);
            let own: Vec<_> =
                own.map(|entry| Some((holding(entry["verdict"].as_str()?)?, entry))).collect::<Option<_>>()?;
            let (verdict, entry) = own.into_iter().min_by_key(|(verdict, _)| *verdict)?;
            Some(Ruling {
                statement: truth.text.clone(),
                verdict,
                evidence: text::one_line(&texts(&entry["evidence"]).join("; "), EVIDENCE_WIDTH),
                artifacts: faulty_files(&entry["artifacts"]),
                missing: texts(&entry["missing"]),
            })
        };
        truths.iter().zip(1..).map(ruling).collect()
    }
}

/// Also in the words of GSD's own verifier, which a project's role may have taught it.
fn holding(word: &str) -> Option<Holding> {
    match word.trim().to_lowercase().replace(['_', ' '], "-").as_str() {
        "holds" | "verified" => Some(Holding::Holds),
        "fails" | "failed" | "partial" => Some(Holding::Fails),
        "needs-human" | "human-needed" | "uncertain" => Some(Holding::NeedsHuman),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::tracking::Source;

    #[test]
    fn an_answer_counts_only_with_a_clear_verdict_for_every_item() {
        let truths = [Truth::new(Source::Roadmap, "It saves".into())];
        for (verdicts, expected) in [
            (json!([{"id": "1", "verdict": "Needs_Human"}]), Some(Holding::NeedsHuman)),
            (json!([{"id": 1, "verdict": "holds"}, {"id": 1, "verdict": "fails"}]), Some(Holding::Fails)),
            (json!([{"id": 1, "verdict": "holds|fails|needs-human"}]), None),
            (json!([{"id": 2, "verdict": "holds"}, "holds"]), None),
            (json!([]), None),
        ] {
            let answer: Answer = serde_json::from_value(json!({"verdicts": verdicts})).unwrap();
            assert_eq!(answer.rulings(&truths).map(|rulings| rulings[0].verdict), expected, "{verdicts}");
        }
    }
}
