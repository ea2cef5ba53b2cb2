//! Files of the user's that a plan names and that git does not bring to a worktree.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use super::WorkArea;
use crate::error::Error;
use crate::plan::Plan;
use crate::project::PLANNING;
use crate::text;
use crate::workspace::{ByProduct, Snapshot, clone_for_trial, files_under};

/// Anything larger belongs in `.worktreeinclude`, which can link it.
const MOST_BYTES: u64 = 64 << 20;
const MOST_FILES: usize = 500;

/// Parts of names that mark a file which is not copied merely because a plan speaks of it.
const PRIVATE: &[&str] = &[".env", ".key", ".p12", ".pem", "credential", "id_ed25519", "id_rsa", "secret", "token"];

/// Gives a worktree the ignored files that the plan is to edit, and lends it the untracked ones that it is to read.
pub(crate) fn supply_inputs(area: &mut WorkArea, plan: &Plan, checkout: &Snapshot) -> Result<(), Error> {
    area.declared = plan.files().into_iter().cloned().collect();
    if area.tree.is_checkout() {
        return Ok(());
    }
    // Under `--pr`, a worktree stands in for the checkout, and has none of these files.
    let (repo, dir) = (&area.machine.repo, area.tree.dir());
    let users =
        (repo.users_root() != repo.root()).then(|| Snapshot::take(&repo.moved_to(repo.users_root())?)).transpose()?;
    let source = if users.is_some() { repo.users_root() } else { area.supply.source() }.to_owned();
    let (root, checkout) = (source.as_path(), users.as_ref().unwrap_or(checkout));
    let nested =
        area.declared.iter().filter_map(|file| area.machine.repo.nested_repository_of(Path::new(file.as_str())));
    nested.collect::<BTreeSet<_>>().into_iter().try_for_each(|folder| clone_for_trial(&area.tree, folder))?;

    let is_inside = |path: &Path| path.components().all(|part| matches!(part, Component::Normal(_)));
    // An old build would pass a gate that looks for a new one.
    let is_input = |path: &Path| {
        is_inside(path)
            && !path.starts_with(PLANNING)
            && root.join(path).exists()
            && ByProduct::known(root, path).is_none()
    };
    let declared = area.declared.iter().filter_map(|file| file.literal());
    let to_edit: Vec<_> = declared
        .filter(|path| checkout.is_ignored(path) && is_input(path) && root.join(path).is_file())
        .map(Path::to_owned)
        .collect();

    let is_missing = |path: &&Path| is_input(path) && ByProduct::of(root, path).is_none() && !dir.join(path).exists();
    let mut to_read: Vec<_> = named_in(plan, root).filter(is_missing).flat_map(|path| small(root, path)).collect();
    to_read.retain(|path| {
        let is_seen_to = area.machine.provision.brings(path) || area.declared.iter().any(|file| file.matches(path));
        // An edit to a lent file would not land.
        let may_be_work = plan.hints_at(path) && !checkout.is_ignored(path);
        checkout.is_untracked(path) && is_input(path) && !is_seen_to && !may_be_work
    });
    area.supply.add(root, &to_edit, true)?;
    Ok(area.supply.add(root, &to_read, false)?)
}

/// What the gates name, but for what they want to be absent, and the ordinary files that the prose names.
fn named_in<'a>(plan: &'a Plan, root: &Path) -> impl Iterator<Item = &'a Path> + use<'a> {
    let checks = plan.tasks.iter().flat_map(|task| &task.checks);
    let commands = checks.flat_map(|check| check.command.split(['&', '|', ';', '\n']));
    let (denials, needs): (Vec<_>, Vec<_>) = commands.partition(|command| command.contains("! -"));
    let is_plain = |word: &&str| {
        word.contains(['.', '/']) && !word.starts_with('.') && !is_private(word) && root.join(word).is_file()
    };
    let in_prose = text::path_words(&plan.text).filter(is_plain);
    let named: BTreeSet<_> = needs.into_iter().flat_map(text::path_words).chain(in_prose).collect();
    let absent: BTreeSet<_> = denials.into_iter().flat_map(text::path_words).collect();
    named.into_iter().filter(move |word| !absent.contains(word)).map(Path::new)
}

fn is_private(path: &str) -> bool {
    PRIVATE.iter().any(|mark| path.to_lowercase().contains(mark))
}

/// The files at or under `path`, or none if they are too much to copy.
fn small(root: &Path, path: &Path) -> Vec<PathBuf> {
    let files: Vec<_> = files_under(root, path).take(MOST_FILES + 1).collect();
    let bytes: u64 = files.iter().filter_map(|file| root.join(file).metadata().ok()).map(|file| file.len()).sum();
    if files.len() > MOST_FILES || bytes > MOST_BYTES { Vec::new() } else { files }
}
