//! What a task's changes show by themselves, whatever its gates say.

use std::path::Path;

use super::examination::Examination;
use crate::area::Edit;
use crate::error::Error;
use crate::event::{Change, ChangeKind};
use crate::plan::FilePattern;
use crate::project::is_verdict;
use crate::scope::is_placeholder;
use crate::{text, verify};

const FILES_NAMED: usize = 5;

pub(super) fn flags(of: Examination) -> Result<Vec<String>, Error> {
    let mut flags = Vec::new();
    for change in of.changes.in_git() {
        let path = change.path.display();
        if let Some(task) = undone_task(of, &change)? {
            flags.push(format!("the task undoes what task {task} did to `{path}`"));
        }
        if is_verdict(&change.path) {
            flags.push(format!("the task edits `{path}`, by which its own phase may be judged"));
        }
        if holds_own_path(of, &change.path) {
            flags.push(format!("`{path}` holds the path of the agent's worktree, which will not stay"));
        }
        if is_named(of, &change.path)
            && verify::is_manifest(&change.path)
            && let Some(edit) = of.edit(&change)?
            && verify::reselects_tests(&change.path, edit.texts(), of.task.action())
        {
            flags.push(format!("the task changes unasked which tests `{path}` runs"));
        }
    }
    Ok(flags)
}

/// The remark on the files that a task was to write and that are nowhere. A list's files are only a guess.
pub(in crate::execute) fn unwritten_files(of: Examination) -> Option<String> {
    let is_changed = |path: &Path| of.changes.kept().iter().any(|it| it.path.file_name() == path.file_name());
    let is_missing = |path: &&Path| {
        let is_to_go = of.trials.job.plan.plan.files_deleted.iter().any(|file| file.matches(path));
        path.extension().is_some() && !is_to_go && !is_changed(path) && !of.trials.area.tree.dir().join(path).exists()
    };
    let missing: Vec<_> = of.task.files.iter().filter_map(FilePattern::literal).filter(is_missing).collect();
    let named = text::short_list(missing.iter().map(|path| path.display()), FILES_NAMED);
    (!missing.is_empty() && of.task.listed.boxes.is_empty() && of.task.expects_changes())
        .then(|| format!("the task's files include {named}, which it did not write"))
}

fn is_named(of: Examination, path: &Path) -> bool {
    of.task.files.iter().chain(&of.trials.job.plan.plan.files_deleted).any(|file| file.matches(path))
}

/// The earlier task of the plan whose change to the file is taken back unasked.
fn undone_task(of: Examination, change: &Change) -> Result<Option<u32>, Error> {
    let earlier = of.trials.record.tasks.iter().filter(|task| task.number < of.task.number);
    let mut works = earlier.flat_map(|task| task.work.iter().map(|work| (task.number, work)));
    let first = works.find(|(_, work)| work.changes.iter().any(|it| it.path == change.path));
    let Some((task, work)) = first.filter(|_| !may_take_back(of, &change.path)) else { return Ok(None) };
    let since_before = Change { kind: ChangeKind::Modified, ..change.clone() };
    Ok(Edit::read(of.trials.area, &work.base, &since_before)?.filter(|edit| edit.old == edit.new).map(|_| task))
}

fn may_take_back(of: Examination, path: &Path) -> bool {
    let (name, stem) = (path.file_name().unwrap_or_default(), path.file_stem().unwrap_or_default().to_string_lossy());
    let is_moved = || of.changes.kept().iter().any(|it| it.path != path && it.path.file_name() == Some(name));
    let is_spoken_of = of.task.action().contains(&*name.to_string_lossy())
        || of.task.action().split(|c: char| !c.is_alphanumeric()).any(|word| word == stem);
    is_named(of, path) || is_spoken_of || is_moved() || is_placeholder(path)
}

fn holds_own_path(of: Examination, path: &Path) -> bool {
    let tree = &of.trials.area.tree;
    let holds = |content: String| content.contains(&*tree.dir().to_string_lossy());
    let file = tree.dir().join(path);
    !tree.is_checkout()
        && path.extension().is_none_or(|kind| kind != "md")
        && file.is_file()
        && text::read(&file).is_ok_and(holds)
}
