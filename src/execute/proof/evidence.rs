//! What the gates that a task passed prove about it.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use super::bar::{is_gate_script, moved_bar, moved_in_submodule};
use super::early_exit::take_cut_short;
use super::examination::Examination;
use super::oddities;
use super::portability::take_unportable;
use crate::area::WorkArea;
use crate::error::{At, Error};
use crate::event::{Assessment, ChangeKind, CheckResult, CheckRun, Evidence};
use crate::execute::gates::Judged;
use crate::plan::{Check, TestOutcome};
use crate::verify::{self, FileRole};

/// The part of the work that checks the rest.
#[derive(Default)]
struct Tests {
    /// Taken whole.
    files: Vec<PathBuf>,
    /// Settings and lock files, which new tests may need in order to run.
    support: Vec<PathBuf>,
    /// Source files as they were, with the tests that they hold now.
    grafts: Vec<(PathBuf, String)>,
    /// The lines of tests that were not there before.
    new_lines: String,
    /// Those that were there before, with their old and their new text.
    edited: Vec<(PathBuf, String, String)>,
    /// A new Rust file holds its own tests, which cannot be compiled without it.
    has_tested_module: bool,
}

pub(in crate::execute) fn assess(of: Examination, checks: &[Judged]) -> Result<Assessment, Error> {
    let passed = checks.iter().filter(|judged| judged.run.result == CheckResult::Passed).map(|judged| judged.check);
    let mut gates: Vec<&Check> = passed.filter(|check| check.is_repeatable()).collect();
    let tests = Tests::among(of, &gates)?;
    // Skipping every test of a gate moves its bar too.
    let emptied = checks.iter().filter(|judged| judged.run.ran_no_tests()).map(|judged| judged.check);
    let mut assessment = tests.suspicions(of, &gates.iter().copied().chain(emptied).collect::<Vec<_>>())?;
    assessment.flags.extend(oddities::flags(of)?);
    let hiding = checks.iter().map(|judged| &judged.run).filter(|run| run.hides_a_failure());
    assessment.flags.extend(hiding.map(|run| format!("`{}` exits with 0, but reports a failed test", run.command)));
    if let Some(flag) = moved_in_submodule(of, &gates) {
        assessment.flags.push(flag);
        return Ok(assessment);
    }
    if !of.trials.job.settings.baseline_checks || of.task.checkpoint().is_some() || of.changes.kept().is_empty() {
        return Ok(assessment);
    }

    gates.retain(|gate| !assessment.disputes.iter().any(|finding| finding.gate.as_ref() == Some(&gate.command)));
    assessment.flags.extend(take_cut_short(of, &mut gates)?);
    assessment.flags.extend(take_unportable(of, &mut gates)?);
    let passed_now = |gate: &Check| checks.iter().find(|judged| judged.check == gate)?.run.passed_tests;
    let passes_more = |gate: &&Check| {
        of.baseline(gate).and_then(|run| run.passed_tests).is_some_and(|before| passed_now(gate) > Some(before))
    };
    assessment.evidence.extend((tests.has_tested_module && gates.iter().any(passes_more)).then_some(Evidence::Gates));
    if tests.files.is_empty() && tests.grafts.is_empty() {
        let has_failed = of.before(&gates).iter().any(|run| run.result == CheckResult::Failed);
        assessment.evidence.extend(has_failed.then_some(Evidence::Gates));
        return Ok(assessment);
    }
    let mut idle = None;
    for (gate, run) in gates.iter().zip(tests.on_old_code(of, &gates)?) {
        match run.result {
            CheckResult::Failed if tests.are_idle(&run, of.baseline(gate).as_ref(), passed_now(gate)) => {
                idle = Some(run.command)
            }
            CheckResult::Failed => assessment.evidence.extend(tests.evidence(&run, of.baseline(gate).as_ref())),
            CheckResult::Passed
                if !gate.only_looks()
                    && !gate.wants_tests_to_fail()
                    && (gate.command.contains("test") || run.tests.is_some() || !gate.is_project_wide()) =>
            {
                assessment
                    .flags
                    .push(format!("`{}` passes on the old code too, with the task's tests added", run.command));
            }
            _ => {}
        }
    }
    if let Some(gate) = idle.filter(|_| assessment.evidence.is_empty()) {
        assessment.flags.push(format!("the task adds a test file, but no more tests pass in `{gate}` than before"));
    }
    Ok(assessment)
}

/// A fix earns no evidence, but it may move the bar or blunt tests as a task may.
pub(in crate::execute) fn assess_fix(of: Examination, gates: &[&Check]) -> Result<Assessment, Error> {
    Tests::among(of, gates)?.suspicions(of, gates)
}

impl Tests {
    fn among(of: Examination, gates: &[&Check]) -> Result<Self, Error> {
        let mut tests = Self::default();
        let runs_code: Vec<_> = gates.iter().copied().filter(|gate| !gate.only_looks()).collect();
        let has_tests = of.changes.in_git().iter().any(|change| FileRole::of(&change.path) == FileRole::Test);
        for change in of.changes.in_git() {
            let (path, role) = match FileRole::of(&change.path) {
                FileRole::Fixture if has_tests => (&change.path, FileRole::Test),
                role => (&change.path, role),
            };
            let is_script =
                role == FileRole::Other && verify::is_named_like_a_check(path) && is_gate_script(of, path, &runs_code);
            let is_manifest = role == FileRole::Setting && verify::is_manifest(path);
            let has_a_part_that_checks = is_manifest || path.extension().is_some_and(|kind| kind == "rs");
            if matches!(role, FileRole::Setting | FileRole::Lock) {
                tests.support.push(path.clone());
            }
            if role == FileRole::Test || is_script {
                tests.files.push(path.clone());
            } else if !has_a_part_that_checks {
                continue;
            }
            let Some(edit) = of.edit(&change)? else { continue };
            let (old, new) = edit.texts();
            if role == FileRole::Setting {
                let is_moved = change.kind == ChangeKind::Modified && verify::with_old_bar(path, old, new).is_some();
                tests.files.extend((is_moved && !runs_code.is_empty()).then(|| path.clone()));
            } else if role == FileRole::Test || is_script {
                tests.compare(path, old, new, change.kind);
            } else {
                tests.has_tested_module |= change.kind == ChangeKind::Added && verify::tests_itself(path, new);
                let [(old_code, old), (_, new)] = [old, new].map(|text| verify::split_inline_tests(path, text));
                let is_edited = old != new && change.kind == ChangeKind::Modified;
                tests.grafts.extend(is_edited.then(|| (path.clone(), format!("{old_code}\n{new}"))));
                if is_edited || change.kind == ChangeKind::Added {
                    tests.compare(path, old, new, change.kind);
                }
            }
        }
        Ok(tests)
    }

    fn compare(&mut self, path: &std::path::Path, old: &str, new: &str, kind: ChangeKind) {
        let known: HashSet<_> = old.lines().collect();
        self.new_lines.extend(new.lines().filter(|line| !known.contains(line)).flat_map(|line| [line, "\n"]));
        if matches!(kind, ChangeKind::Modified | ChangeKind::Deleted) {
            self.edited.push((path.to_owned(), old.to_owned(), new.to_owned()));
        }
    }

    /// A line that has moved to another of the task's files is not lost.
    fn blunted(&self) -> impl Iterator<Item = &PathBuf> {
        let added: HashSet<_> = self.new_lines.lines().map(str::trim).collect();
        let is_blunted = move |(_, old, new): &&(PathBuf, String, String)| {
            let moved = old.lines().map(str::trim).filter(|line| added.contains(line) && !new.contains(line));
            verify::blunts(old, &[new.as_str()].into_iter().chain(moved).collect::<Vec<_>>().join("\n"))
        };
        self.edited.iter().filter(is_blunted).map(|(path, ..)| path)
    }

    fn suspicions(&self, of: Examination, gates: &[&Check]) -> Result<Assessment, Error> {
        let mut assessment = moved_bar(of, gates)?;
        let blunted = |path: &PathBuf| format!("the task removes, skips or blunts tests in `{}`", path.display());
        assessment.flags.extend(self.blunted().map(blunted));
        Ok(assessment)
    }

    fn on_old_code(&self, of: Examination, gates: &[&Check]) -> Result<Vec<CheckRun>, Error> {
        // A copy lacks the repositories inside the folder, and would fail for that alone.
        if gates.is_empty() || !of.changes.nested().is_empty() {
            return Ok(Vec::new());
        }
        let commit = of.trials.area.tree.capture(of.changes.base(), &[&self.files[..], &self.support].concat())?;
        let graft = |copy: &WorkArea| {
            let write =
                |(path, text): &(PathBuf, String)| fs::write(copy.tree.dir().join(path), text).at("write", path);
            Ok(self.grafts.iter().try_for_each(write)?)
        };
        let mut runs = of.trials.run(&commit, gates, &of.task.files, &graft);
        // The checkout has ignored files that a copy lacks, and a gate may have failed for that alone.
        if of.trials.area.tree.is_checkout() {
            for (gate, run) in gates.iter().zip(&mut runs).filter(|(_, run)| run.result == CheckResult::Failed) {
                if of.controls(&[*gate])?.iter().any(|control| control.result != CheckResult::Passed) {
                    run.result = CheckResult::NotChecked;
                }
            }
        }
        Ok(runs)
    }

    /// Whether the new test files fail on the old code only as they load, and add nothing to the tests that pass `now`.
    fn are_idle(&self, on_old_code: &CheckRun, before: Option<&CheckRun>, now: Option<u32>) -> bool {
        let passed_before = before.and_then(|before| before.passed_tests).unwrap_or(0);
        self.edited.is_empty()
            && on_old_code.tests != Some(TestOutcome::Failed)
            && now.is_some_and(|now| now <= passed_before)
    }

    /// What a gate's failure on the old code shows. `before` is its run without the task's tests.
    fn evidence(&self, run: &CheckRun, before: Option<&CheckRun>) -> Vec<Evidence> {
        let failed_before = before.is_some_and(|before| before.result == CheckResult::Failed);
        let paths = self.files.iter().chain(self.grafts.iter().map(|(path, _)| path));
        let names_a_file = paths.filter_map(|path| path.file_name()?.to_str()).any(|name| run.detail.contains(name));
        let is_own = |name: &str| {
            // A run that stopped early may have hidden an older failure.
            let is_new = before.is_some_and(|before| {
                let is_complete = !before.partial || !before.failures.iter().any(|failure| failure.ran);
                is_complete
                    && before.result != CheckResult::NotChecked
                    && before.failures.iter().all(|old| old.name != name)
            });
            let short = name.split(" (").next().and_then(|name| name.rsplit([':', '>']).next()).unwrap_or(name).trim();
            is_new || (short.len() > 3 && self.new_lines.contains(short))
        };
        let has_asserted = |run: &CheckRun| run.detail.contains("AssertionError");
        let is_test = match run.tests {
            Some(TestOutcome::Failed) => run.failures.iter().any(|failure| failure.ran && is_own(&failure.name)),
            // A test may be a plain script, which names nothing.
            None => names_a_file && has_asserted(run) && !before.is_some_and(has_asserted),
            Some(_) => false,
        };
        match (is_test, failed_before || names_a_file || run.tests.is_some() || !run.failures.is_empty()) {
            (true, _) => vec![Evidence::Gates, Evidence::Tests],
            (false, true) => vec![Evidence::Gates],
            // It may have failed for lack of something in the copy.
            (false, false) => Vec::new(),
        }
    }
}
