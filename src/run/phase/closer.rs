//! Closing a phase: verifying what has landed, and writing the report.

use std::path::PathBuf;

use jiff::Timestamp;

use super::gates::MergedGates;
use super::merged::MergedWork;
use super::papers::Papers;
use super::truths::{self, Promises};
use super::verifier::{Brief, Verifier};
use super::{missing_plans, sign_off};
use crate::agent::NoAnswer;
use crate::area::WorkArea;
use crate::error::Error;
use crate::event::{CheckResult, CheckRun, Commit, Look, PhaseEvent, PhaseState};
use crate::project::{Checkpoints, Phase};
use crate::run::live::RunContext;
use crate::schedule::PhaseIndex;
use crate::tracking::{self, Gap, Report, Status, Truth, UatEdit, Update, Verification};
use crate::verify::{self, CommandKind, Finding, Weight, must_haves};

pub(crate) struct PhaseCloser<'a> {
    pub run: &'a RunContext,
    pub index: PhaseIndex,
}

/// What came of putting the phase's truths to a verifier.
enum Hearing {
    /// Also if there was nothing to judge.
    Judged,
    NoVerifier,
    /// How it failed to answer.
    Silent(String),
    /// The run must stop first.
    Suspended,
}

impl PhaseCloser<'_> {
    /// Says whether later phases may go on.
    pub(crate) fn close(&self) -> Result<bool, Error> {
        let record = self.run.recorder.phase_record(self.index)?;
        let is_retried = self.run.request.retry && !record.unconfirmed.is_empty() && !self.is_built_on();
        let stands = record.state == PhaseState::Passed && !is_retried;
        if stands || record.base.is_none() && self.run.project.is_archived(self.phase()) {
            sign_off::follow(self.run, self.index, &record)?;
        } else {
            self.merged().inspect(|area, tip| self.verify_phase(area, tip))?;
        }
        Ok(self.run.recorder.phase_record(self.index)?.state == PhaseState::Passed)
    }

    /// Later phases may have changed its files on purpose, which would pass for gaps.
    fn is_built_on(&self) -> bool {
        let project = &self.run.project;
        let mut later = project.phases().into_iter().filter(|other| other.number > self.phase().number);
        later.any(|other| project.has_begun(&other))
    }

    fn phase(&self) -> &Phase {
        &self.run.schedule[self.index].phase
    }

    fn merged(&self) -> MergedWork<'_> {
        MergedWork { run: self.run, index: self.index }
    }

    fn verify_phase(&self, area: &mut WorkArea, tip: &Commit) -> Result<(), Error> {
        let (run, phase) = (self.run, self.phase());
        let papers = Papers { run, phase };
        let (earlier, roadmap) = (papers.report(area)?, run.project.roadmap_in(&phase.home()));
        let plans = run.plans_to_verify(self.index).map(|scheduled| &scheduled.plan).collect();
        let promises = Promises::of(&run.project, phase, &roadmap, plans);
        let mut verification = self.check(area, tip, earlier.as_ref())?;
        if run.halt.stop.is_raised() {
            return Ok(());
        }
        // Gaps are worth planning whatever else is unknown. Without them, nothing unknown lets the phase pass.
        let unstarted = self.unstarted_tests(area, &verification.project_checks);
        if let Some(reason) = unstarted.filter(|_| !verification.has_gaps_found_by_code()) {
            self.hold(&reason);
            return Ok(());
        }
        let hearing = self.hear(area, tip, &promises, &mut verification)?;
        let edit = self.looks(&hearing, &promises, &mut verification)?;
        match hearing {
            _ if run.halt.stop.is_raised() => return Ok(()),
            Hearing::Suspended => return Ok(()),
            Hearing::Silent(why) if !verification.has_gaps_found_by_code() => {
                self.hold(&format!("is not verified, because the verifier gave no verdicts: {why}"));
                return Ok(());
            }
            Hearing::Silent(why) => verification.notes.push(format!("the verifier gave no verdicts: {why}")),
            Hearing::Judged | Hearing::NoVerifier => {}
        }
        let mut uat = papers.uat(area)?;
        uat.apply(&edit, verification.at);
        verification.looks = uat.looks();
        verification.notes.extend(promises.mismatches());
        verification.notes.extend(papers.empty_summaries(&promises.plans));
        verification.notes.extend(papers.open_setup(area)?);
        self.warn_of(&verification)?;

        let requirements: Vec<_> = promises.covered().cloned().chain(verification.judged_requirements()).collect();
        let landed = run.landed().plans.clone();
        let update =
            Update::phase_closed(&run.project, phase, &requirements, verification.status(), &landed, verification.at);
        let has_relapsed = verification.status() == Status::GapsFound
            && earlier.as_ref().is_some_and(|report| report.status == Some(Status::Passed));
        let update = if has_relapsed { update.reopening() } else { update };
        let verb = if verification.score().is_some() { "verify" } else { "close" };
        let report = papers.land(area, tip, verification.render(), update.with_looks(edit), verb)?;
        let closed = PhaseEvent::Closed {
            gaps: verification.gaps().iter().map(Gap::sentence).collect(),
            unconfirmed: Look::unconfirmed(&verification.looks),
            verified: verification.score(),
            deferred: report.is_some() && run.project.settings.checkpoints == Some(Checkpoints::Defer),
            report,
        };
        run.recorder.record_phase(self.index, closed)
    }

    /// Everything that code can find out.
    fn check<'v>(
        &'v self,
        area: &mut WorkArea,
        tip: &Commit,
        earlier: Option<&'v Report>,
    ) -> Result<Verification<'v>, Error> {
        let run = self.run;
        let findings = self.check_must_haves(area)?;
        let project_checks = self.merged().run_project_commands(area, tip)?;
        self.merged().supply(area)?;
        let already_run: Vec<_> = project_checks.iter().map(|(check, _)| check.command.as_str()).collect();
        let reruns = MergedGates::of(run, self.index)?.rerun(area, tip, &already_run, earlier)?;
        area.return_to(tip)?;
        Ok(Verification {
            phase: self.phase(),
            at: Timestamp::now(),
            project_checks,
            broken_gates: reruns.broken,
            findings,
            truths: Vec::new(),
            looks: Vec::new(),
            notes: reruns.notes,
            earlier,
        })
    }

    fn check_must_haves(&self, area: &WorkArea) -> Result<Vec<Finding>, Error> {
        let mut findings = Vec::new();
        for plan in
            self.run.schedule.plans_of(self.index).filter(|&plan| !self.run.schedule[plan].standing.is_superseded())
        {
            let record = self.run.recorder.plan_record(plan)?;
            let changed: Option<Vec<PathBuf>> =
                record.landed.as_ref().map(|_| record.changes().map(|c| c.path.clone()).collect());
            let dirs = [area.tree.dir(), &self.run.project.root];
            findings.extend(must_haves::check(&self.run.schedule[plan].plan, &dirs, changed.as_deref()));
        }
        Ok(findings)
    }

    /// What to tell the user, if a test command could not start.
    fn unstarted_tests(&self, area: &WorkArea, checks: &[(CheckRun, bool)]) -> Option<String> {
        let commands = verify::project_commands(&self.run.project.settings, area.tree.dir());
        let is_test =
            |check: &CheckRun| commands.iter().any(|own| own.kind == CommandKind::Test && own.command == check.command);
        let (check, _) = checks.iter().find(|(check, _)| check.result == CheckResult::CouldNotRun && is_test(check))?;
        Some(format!(
            "has not passed its tests, because `{}` could not start: {}. Mend that, or set `test_command` (\"\" for none)",
            check.command,
            first_line(check).trim_end_matches('.')
        ))
    }

    /// Fills in the truths, with their rulings if there are any.
    fn hear(
        &self,
        area: &WorkArea,
        tip: &Commit,
        promises: &Promises,
        verification: &mut Verification,
    ) -> Result<Hearing, Error> {
        let is_wanted = self.run.project.gsd.verifier && !self.phase().is_one_file();
        let verifier = if is_wanted { Verifier::find(self.run, self.index)? } else { None };
        let is_doubt = |finding: &mut Finding| finding.weight == Weight::Note && verifier.is_some();
        let doubts = verification.findings.extract_if(.., is_doubt).collect();
        verification.truths =
            promises.truths(doubts, verification.earlier.map(Report::judged_gaps).unwrap_or_default());
        if verification.truths.is_empty() {
            return Ok(Hearing::Judged);
        }
        let Some(verifier) = verifier else {
            if is_wanted {
                let text = "no harness can verify, so truths and success criteria are not judged; `verifier_harness` names one";
                self.run.recorder.warn_once(text.into())?;
            }
            return Ok(Hearing::NoVerifier);
        };
        let goal = promises.listed.map_or("", |listed| &listed.goal);
        let brief = Brief { tip, goal, truths: &verification.truths, checks: &verification.project_checks };
        Ok(match verifier.judge(area, &brief)? {
            Ok(rulings) => {
                let rule = |(truth, ruling): (&mut Truth, _)| truth.ruling = Some(ruling);
                verification.truths.iter_mut().zip(rulings).for_each(rule);
                Hearing::Judged
            }
            Err(NoAnswer::Silent(why)) => Hearing::Silent(why),
            Err(NoAnswer::Suspended(_)) => Hearing::Suspended,
        })
    }

    /// What the phase's UAT file must hold.
    fn looks(&self, hearing: &Hearing, promises: &Promises, verification: &mut Verification) -> Result<UatEdit, Error> {
        let mut looks = Vec::new();
        // Those of a plan that has landed since the phase passed came with its landing.
        if verification.earlier.is_none_or(|report| report.status != Some(Status::Passed)) {
            looks.extend(promises.plans.iter().flat_map(|plan| tracking::human_checks(plan)));
            looks.extend(promises.missing_plans.iter().filter_map(|name| missing_plans::look(name)));
        }
        looks.extend(verification.earlier.iter().flat_map(|report| report.looks()));
        looks.extend(truths::left_to_a_person(&verification.truths));
        if matches!(hearing, Hearing::NoVerifier) && self.gap_plan_has_landed()? {
            looks.extend(truths::hand_over_gaps(&mut verification.truths));
        }
        Ok(UatEdit { looks, ..UatEdit::default() })
    }

    /// Since the phase was last closed.
    fn gap_plan_has_landed(&self) -> Result<bool, Error> {
        let (run, closed) = (self.run, self.run.recorder.phase_record(self.index)?.closed);
        for plan in run.schedule.plans_of(self.index).filter(|&plan| run.schedule[plan].plan.gap_closure) {
            let record = run.recorder.plan_record(plan)?;
            if record.landed.is_some() && record.finished > closed {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn warn_of(&self, verification: &Verification) -> Result<(), Error> {
        let of_checks = verification.project_checks.iter().filter_map(|(check, old)| match check.result {
            CheckResult::Failed if *old => Some(format!("`{}` fails, as it did before the phase", check.command)),
            CheckResult::CouldNotRun => {
                Some(format!("`{}` could not run, so it did not check the phase: {}", check.command, first_line(check)))
            }
            _ => None,
        });
        of_checks.chain(verification.notes.iter().cloned()).try_for_each(|text| self.run.recorder.warn(text))
    }

    fn hold(&self, reason: &str) {
        self.run.halt.pause_at_the_end(format!("phase {} {reason}", self.phase().number));
    }
}

fn first_line(check: &CheckRun) -> &str {
    check.detail.lines().next().unwrap_or_default()
}
