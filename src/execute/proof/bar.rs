//! Finding gates that pass only because the work changed what they run.

use std::fs;
use std::path::{Path, PathBuf};

use super::examination::Examination;
use super::trial::Arrange;
use crate::area::WorkArea;
use crate::error::{At, Error};
use crate::event::{Assessment, Change, ChangeKind, CheckResult, Commit, Finding, FindingStatus};
use crate::plan::Check;
use crate::text;
use crate::verify::{self, FileRole};

const FILES_NAMED: usize = 5;

/// Where a gate's command may lead to a script.
const SCRIPT_LISTS: [&str; 3] = ["package.json", "Makefile", "justfile"];

/// A file to put back, with its text if that is not simply the old one.
struct OldBar {
    path: PathBuf,
    text: Option<String>,
}

/// A dispute for each of `gates` that fails with the tests, scripts and settings as they were. What the task was
/// asked to change stays changed.
pub(super) fn moved_bar(of: Examination, gates: &[&Check]) -> Result<Assessment, Error> {
    let gates: Vec<_> = gates.iter().copied().filter(|gate| gate.is_repeatable() && !gate.only_looks()).collect();
    let mut bar = Vec::new();
    for change in &of.changes.in_git() {
        bar.extend(old_bar(of, change, &gates)?);
    }
    if bar.is_empty() {
        return Ok(Assessment::default());
    }

    let work = of.trials.area.snapshot(of.changes)?;
    let put_back = |copy: &WorkArea| {
        copy.tree.restore(of.changes.base(), &bar.iter().map(|old| old.path.clone()).collect::<Vec<_>>())?;
        for OldBar { path, text } in &bar {
            text.as_ref().map_or(Ok(()), |text| fs::write(copy.tree.dir().join(path), text)).at("write", path)?;
        }
        of.bring_outputs(copy)
    };
    let runs = gates.iter().zip(of.trials.run(&work, &gates, &of.task.files, &put_back));
    let (failing, runs): (Vec<&Check>, Vec<_>) = runs.filter(|(_, run)| run.result == CheckResult::Failed).unzip();
    let controls = of.controls(&failing)?;
    let named = text::short_list(bar.iter().map(|old| old.path.display()), FILES_NAMED);
    let mut found = Assessment::default();
    for (run, control) in runs.into_iter().zip(controls) {
        if control.result == CheckResult::Failed {
            let gate = &run.command;
            found.flags.push(format!("the task changed {named} unasked, and `{gate}` could not be tried without that"));
            continue;
        }
        let problem = format!("the task changed {named} unasked, and without that change its check fails");
        found.flags.push(problem.clone());
        let finding = Finding::of_check(of.task.number, &run, FindingStatus::BarMoved);
        found.disputes.push(Finding { file: Some(bar[0].path.clone()), problem, ..finding });
    }
    if found.flags.is_empty() {
        let hidden = hidden_from_phase(of, &work, &gates, &put_back);
        let flag = |command| format!("the task changed {named} unasked, and without that change `{command}` fails");
        found.flags.extend(hidden.iter().map(flag));
    }
    // What fails only in CI cannot be tried here with the bar put back.
    if found.flags.is_empty() && of.trials.job.ci_failure.is_some() {
        found.flags.push(format!("the repair changed {named}, so CI may now check less than it did"));
    }
    found.flags.dedup();
    Ok(found)
}

/// The flag for a bar that was moved in a submodule, where no copy can put it back.
pub(super) fn moved_in_submodule(of: Examination, gates: &[&Check]) -> Option<String> {
    let is_bar = |path: &Path| {
        matches!(FileRole::of(path), FileRole::Test | FileRole::Setting) || is_gate_script(of, path, gates)
    };
    let edited = of.changes.in_nested().iter().filter(|change| change.kind != ChangeKind::Added);
    let moved: Vec<_> = edited.filter(|change| is_bar(&change.path) && !is_asked_for(of, &change.path)).collect();
    let named = text::short_list(moved.iter().map(|change| change.path.display()), FILES_NAMED);
    (!moved.is_empty())
        .then(|| format!("the task changed {named} unasked, and its gates could not be tried without that"))
}

/// The project's build and tests that fail only with the bar put back. They gate the phase, which would not notice.
fn hidden_from_phase(of: Examination, work: &Commit, gates: &[&Check], put_back: Arrange) -> Vec<String> {
    let settings = &of.trials.job.settings;
    let compare = |copy: &mut WorkArea| {
        put_back(copy)?;
        let site = copy.site(settings.check_timeout);
        let commands = verify::project_commands(settings, copy.tree.dir()).into_iter();
        let others = commands.filter(|own| gates.iter().all(|gate| gate.command != own.command));
        let mut runs: Vec<_> = others.map(|command| (command.run(&site), command)).collect();
        runs.retain(|(run, _)| run.result == CheckResult::Failed);
        copy.return_to(work)?;
        of.bring_outputs(copy)?;
        runs.retain(|(run, command)| verify::is_new_failure(&command.run(&site), run));
        Ok(runs.into_iter().map(|(run, _)| run.command).collect())
    };
    of.trials.in_copy(work, compare).unwrap_or_default()
}

fn old_bar(of: Examination, change: &Change, gates: &[&Check]) -> Result<Option<OldBar>, Error> {
    let (path, is_new) = (change.path.clone(), change.kind == ChangeKind::Added);
    if is_asked_for(of, &path) {
        return Ok(None);
    }
    Ok(match FileRole::of(&path) {
        FileRole::Setting => match of.edit(change)? {
            Some(edit) if change.kind == ChangeKind::Modified => {
                let (old, new) = edit.texts();
                verify::with_old_bar(&path, old, new).map(|text| OldBar { path, text: Some(text) })
            }
            // A new setting can only hide what failed without it.
            _ if is_new && !gates.iter().any(|gate| of.baseline(gate).is_some_and(|run| !run.failures.is_empty())) => {
                None
            }
            _ if is_new && verify::is_manifest(&path) => None,
            _ => Some(OldBar { path, text: None }),
        },
        FileRole::Test if is_new => {
            let skips = path.ends_with("conftest.py")
                && of
                    .edit(change)?
                    .is_some_and(|edit| ["skip", "collect", "xfail"].iter().any(|w| edit.texts().1.contains(w)));
            skips.then_some(OldBar { path, text: None })
        }
        FileRole::Fixture if is_new => None,
        FileRole::Test | FileRole::Fixture => Some(OldBar { path, text: None }),
        FileRole::Other if !is_new && is_gate_script(of, &path, gates) => Some(OldBar { path, text: None }),
        FileRole::Other | FileRole::Lock => None,
    })
}

/// Another task's tests are this one's bar, so the plan's files count only for a task that names none.
fn is_asked_for(of: Examination, path: &Path) -> bool {
    let plan = &of.trials.job.plan.plan;
    let files = if of.task.files.is_empty() { &plan.files_modified } else { &of.task.files };
    files.iter().chain(&plan.files_deleted).any(|file| file.matches(path))
}

/// Whether a gate runs the file to check the work. The program under test may be in a gate's command too.
pub(super) fn is_gate_script(of: Examination, path: &Path, gates: &[&Check]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_in =
        |text: &str| text.split(|c: char| c.is_whitespace() || "/\"';&|()".contains(c)).any(|word| word == name);
    let lists = SCRIPT_LISTS.iter().filter_map(|list| text::read(&of.trials.area.tree.dir().join(list)).ok());
    let is_a_check = verify::is_named_like_a_check(path);
    let is_unplanned = || {
        let plan = &of.trials.job.plan.plan;
        name.ends_with(".sh") && !plan.files().iter().any(|file| file.matches(path)) && !is_in(of.task.action())
    };
    let is_run = gates.iter().any(|gate| is_in(&gate.command));
    (is_run && (is_a_check || is_unplanned())) || (is_a_check && lists.into_iter().any(|list| is_in(&list)))
}
