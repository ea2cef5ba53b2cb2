//! Bringing an approved draft to the user's branch, with what it changes in the tracking files.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::draft::DraftArea;
use crate::error::{At, Error};
use crate::event::Planning;
use crate::land::{Offer, Queue};
use crate::plan;
use crate::project::Phase;
use crate::run::live::RunContext;
use crate::text::{self, Count};
use crate::tracking::{NewPhase, Planned};
use crate::workspace::{Committed, Snapshot};

/// Commits the files, unless the user keeps the phase or the roadmap out of git. Those with uncommitted edits are
/// edited in the checkout instead. Whatever part of this a killed runner had done is not done again.
pub(super) fn land(run: &RunContext, phase: &Phase, planning: &Planning, place: &mut DraftArea) -> Result<(), Error> {
    place.clear()?;
    let plans: Vec<_> = planning.draft.iter().map(|(path, text)| plan::parse(path, text).0).collect();
    let new_phase = run.request.goal.as_deref().map(|goal| NewPhase { goal });
    let planned = Planned { project: &run.project, phase, plans: &plans, new_phase };
    let what = if planning.gaps.is_empty() { "the phase" } else { "the phase's gaps" };
    let message = format!("docs({}): plan {what} in {}", phase.number, Count(plans.len(), "plan"));

    let (repo, roadmap) = (&run.machine.repo, planned.roadmap_path());
    let (checkout, is_first) = (Snapshot::take(repo)?, !repo.root().join(&roadmap).exists());
    let in_git = run.commit_docs && !phase.plans.iter().chain([&roadmap]).any(|path| checkout.is_untracked(path));
    let for_git = |path: &Path| in_git && !checkout.is_loose(path);

    let mut objection = None;
    let offer = Offer { tree: &place.area.tree, base: &place.tip, head: &place.tip, message: &message };
    Queue { repo, target: &run.target() }.land(&offer, |tree, merged| {
        let written = write(&planned, tree.dir(), is_first, &for_git)?;
        if written.is_empty() {
            return Ok::<_, Error>(merged);
        }
        let is_managed = |path: &Path| place.area.is_provisioned(path);
        match tree.commit_own(&written, &message, &is_managed, run.project.settings.check_timeout)? {
            Committed::Made(commit) => return Ok(commit),
            Committed::Rejected(said) => objection = Some(said),
            Committed::Stopped => unreachable!("nobody holds the flag"),
        }
        Ok(tree.restore(&merged, &written).map(|()| merged)?)
    })?;
    let _one_writer = repo.lock("tracking")?;
    write(&planned, repo.root(), is_first, &|path| objection.is_some() || !for_git(path))?;
    objection.map_or(Ok(()), |said| {
        run.recorder.warn(format!("a commit hook rejected the plans, so they are uncommitted in your checkout: {said}"))
    })
}

/// Returns the files that changed. Only the roadmap is ever replaced.
fn write(
    planned: &Planned,
    root: &Path,
    is_first: bool,
    wanted: &dyn Fn(&Path) -> bool,
) -> Result<Vec<PathBuf>, Error> {
    let roadmap = planned.roadmap_path();
    let old = match fs::read(root.join(&roadmap)) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        read => Some(read.at("read", &root.join(&roadmap))?),
    };
    let new = planned.roadmap(old.as_deref()).filter(|new| Some(new) != old.as_ref());
    let missing = |(path, text): (PathBuf, String)| (!root.join(&path).exists()).then(|| (path, text.into_bytes()));
    let first = planned.first_files().into_iter().filter(|_| is_first).filter_map(missing);
    let plans = planned.plans.iter().map(|plan| (plan.path.clone(), plan.text.clone())).filter_map(missing);
    let mut written = Vec::new();
    for (path, contents) in first.chain(new.map(|new| (roadmap, new))).chain(plans).filter(|(path, _)| wanted(path)) {
        text::write_atomically(&root.join(&path), contents).at("write", &root.join(&path))?;
        written.push(path);
    }
    Ok(written)
}
