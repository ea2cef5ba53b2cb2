//! The worktree that stands in for the user's checkout: setting it up, and giving back what git does not carry.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::branch::{choose, take_in, take_in_remote};
use super::error::PullError;
use super::remote::Remote;
use super::repair_plan;
use crate::area::Machine;
use crate::error::Error;
use crate::github::Retry;
use crate::land::Queue;
use crate::process::StopFlag;
use crate::project::{PLANNING, Project};
use crate::workspace::{Repo, Snapshot, Supply, Tree, is_slot};

/// Checks the remote and the login, and gives the project as the pull request's branch has it. `needed` are files
/// that the run reads, which may be outside git.
///
/// The caller holds the runner lock.
pub(crate) fn enter(project: &Project, repo: &Repo, needed: &[PathBuf]) -> Result<Project, Error> {
    let (stop, users) = (StopFlag::default(), repo.current_branch()?);
    let remote = Remote::open(repo, &project.settings.remote, &Retry::never())?;
    remote.base_for(&users.pull_request_from().unwrap_or(users.clone()))?;
    remote.gh.require_login()?;
    repo.require_identity()?;
    repo.require_own_namespace()?;
    // The user has switched to the branch, so their checkout is the place.
    if users.pull_request_from().is_some() {
        leave(repo, &[])?;
        take_in_remote(repo, &repo.checkout(users), &remote)?;
        return Ok(project.with_stand_in(&project.root));
    }

    // Work that an earlier run without `--pr` could not deliver belongs in the pull request too.
    let start = Queue { repo, target: &users }.start_point()?;
    let (branch, tip) = choose(repo, &remote, &users)?;
    let folder = repo.tip(&branch)?.and_then(|tip| tip.checked_out_in);
    if let Some(folder) = folder.filter(|folder| folder.exists() && !is_slot(folder)) {
        return Err(PullError::InUse { branch, folder }.into());
    }
    // A killed runner's stand-in keeps its folder, from which agents that are still at work were set up.
    for tree in stand_ins(repo) {
        give_back(&tree, &[])?;
        if *tree.branch() != branch {
            release(repo, &tree)?;
        }
    }

    let machine = Machine::new(project, repo.clone())?;
    let mut area = machine.area(repo.pool().lease(&branch, &tip)?, &stop);
    take_in_remote(repo, &area.tree, &remote)?;
    take_in(repo, &area.tree, &start, users.as_str())?;
    let private = !project.gsd.commit_docs || repo.ignores(&Path::new(PLANNING).join("SUMMARY.md"))?;
    let checkout = Snapshot::take(repo)?;
    let loose: Vec<_> = needed.iter().map(PathBuf::as_path).filter(|path| checkout.is_loose(path)).collect();
    area.supply.refresh(&checkout, private, &loose)?;
    // The hooks that run on a merge or a push may need the project's packages.
    area.provide()?;
    Ok(project.with_stand_in(area.tree.dir()))
}

/// The project that [`enter`] gave the process which detached this one.
pub(crate) fn entered(project: &Project, repo: &Repo) -> Project {
    project.with_stand_in(stand_ins(repo).first().map_or(project.root.as_path(), Tree::dir))
}

/// Frees the stand-in, if there is one, so that the user can switch to its branch. Planning files that are outside
/// git, and the ignored `outputs` of plans, go to the user's checkout. Returns what is worth a warning.
pub(crate) fn leave(repo: &Repo, outputs: &[PathBuf]) -> Result<Vec<String>, Error> {
    let (repo, mut warnings) = (repo.moved_to(repo.users_root())?, Vec::new());
    for tree in stand_ins(&repo) {
        warnings.extend(give_back(&tree, outputs)?);
        release(&repo, &tree)?;
        repo.pool().remove_free()?;
    }
    Ok(warnings)
}

/// [`leave`], for a run that could not begin and has given up the runner lock. A branch without work goes too.
pub(crate) fn abandon(project: &Project) -> Result<(), Error> {
    let repo = Repo::open(&project.with_stand_in(project.users_root()))?;
    if let Some(_no_runner) = repo.try_lock("runner")?.filter(|_| !stand_ins(&repo).is_empty()) {
        leave(&repo, &[])?;
        Queue { repo: &repo, target: &repo.current_branch()? }.tidy()?;
    }
    Ok(())
}

fn stand_ins(repo: &Repo) -> Vec<Tree> {
    repo.pool().leased().into_iter().filter(|tree| tree.branch().pull_request_from().is_some()).collect()
}

fn give_back(tree: &Tree, outputs: &[PathBuf]) -> Result<Vec<String>, Error> {
    tree.clear_stale_locks();
    if tree.is_merging()? {
        tree.abort_merge()?;
    }
    let _ = fs::remove_dir_all(tree.dir().join(repair_plan::FOLDER));
    let mut supply = Supply::of(tree);
    let changed = supply.changes().into_iter().map(|change| change.path);
    let written = tree.uncommitted(&|path| supply.covers(path) || !path.starts_with(PLANNING))?;
    let files: BTreeSet<_> = changed.chain(written).chain(outputs.iter().cloned()).collect();
    let mut warnings = Vec::new();
    for path in files.iter().filter(|path| tree.dir().join(path).is_file()) {
        warnings.extend(supply.bring_back(path, "pr")?.map(|beside| Supply::contested(path, &beside)));
    }
    supply.withdraw()?;
    Ok(warnings)
}

fn release(repo: &Repo, tree: &Tree) -> Result<(), Error> {
    tree.visit(&tree.head()?)?;
    Ok(repo.pool().release(tree)?)
}
