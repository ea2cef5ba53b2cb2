//! Finding gates that pass because the work ends the program before a test can fail.

use std::fs;
use std::path::{Path, PathBuf};

use super::examination::Examination;
use crate::area::WorkArea;
use crate::error::{At, Error};
use crate::event::CheckResult;
use crate::plan::{Check, TestOutcome};
use crate::text;
use crate::verify::{self, FileRole};

/// Takes those gates out of `gates`, and gives a flag for each.
pub(super) fn take_cut_short(of: Examination, gates: &mut Vec<&Check>) -> Result<Vec<String>, Error> {
    let mut tests = gates.clone();
    tests.retain(|gate| !gate.only_looks() && runs_tests(of, gate));
    let action = of.task.action().to_lowercase();
    if tests.is_empty()
        || ["exit", " cli ", "command line", "command-line", " flag"].iter().any(|sign| action.contains(sign))
    {
        return Ok(Vec::new());
    }
    let mut altered: Vec<(PathBuf, String)> = Vec::new();
    for change in of.changes.in_git().iter().filter(|change| FileRole::of(&change.path) == FileRole::Other) {
        let text = of.edit(change)?.and_then(|edit| verify::with_failing_exits(edit.texts().0, edit.texts().1));
        altered.extend(text.map(|text| (change.path.clone(), text)));
    }
    tests.retain(|gate| altered.iter().any(|(path, _)| !starts(gate, path)));
    if tests.is_empty() {
        return Ok(Vec::new());
    }

    let alter = |copy: &WorkArea| {
        altered.iter().try_for_each(|(path, text)| fs::write(copy.tree.dir().join(path), text).at("write", path))?;
        of.bring_outputs(copy)
    };
    let runs = of.trials.run(&of.trials.area.snapshot(of.changes)?, &tests, &of.task.files, &alter);
    let (files, mut flags) = (text::list(altered.iter().map(|(path, _)| path.display())), Vec::new());
    for (gate, run) in tests.into_iter().zip(runs) {
        // A test that starts the program and looks at its status lives to say so.
        let has_ended = run.result == CheckResult::Failed && run.tests != Some(TestOutcome::Failed);
        if has_ended && of.controls(&[gate])?.iter().all(|control| control.result == CheckResult::Passed) {
            gates.retain(|other| other.command != gate.command);
            flags.push(format!("`{}` passes by way of an exit that the task added to {files}", run.command));
        }
    }
    Ok(flags)
}

fn runs_tests(of: Examination, gate: &Check) -> bool {
    // A shell script cannot load the code, and so outlives it.
    (["test", "spec", " -e ", " -c "].iter().any(|sign| gate.command.contains(sign)) && !gate.command.contains(".sh"))
        || of.baseline(gate).is_some_and(|run| run.tests.is_some())
}

/// Whether the file is the gate's program, which may end as it likes.
fn starts(gate: &Check, file: &Path) -> bool {
    gate.command.split_whitespace().any(|word| file.ends_with(word.trim_start_matches("./")))
}
