//! Keeping out of commits what must never be in history: by-products, huge files and secrets.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::WorkArea;
use crate::error::Error;
use crate::event::{Change, ChangeKind};
use crate::scope::{ChangeSet, Scope, holds_secrets, keys_in};
use crate::text;
use crate::verify::FileRole;
use crate::workspace::ByProduct;

/// A larger file lands only if it was asked for by name.
const LARGEST_FILE: u64 = 10 << 20;

impl WorkArea<'_> {
    /// What is withheld counts as left out, and a copy of it is kept under `label`.
    pub(crate) fn screen(&mut self, changes: &mut ChangeSet, scope: &Scope, label: &str) -> Result<(), Error> {
        self.forget_by_products(changes, scope, label)?;
        for Change { path, kind } in changes.in_git() {
            let Some(size) = self.tree.dir().join(&path).symlink_metadata().ok().filter(|file| file.is_file()) else {
                continue;
            };
            let unfit = match size.len() {
                _ if scope.names(&path) => None,
                size if size > LARGEST_FILE && kind == ChangeKind::Added => Some(format!("it takes {} MB", size >> 20)),
                _ if kind == ChangeKind::Added && holds_secrets(&path) => Some("such a file holds secrets".to_owned()),
                _ => None,
            };
            match unfit {
                Some(why) => self.withhold(changes, path, &why, label)?,
                None if size.len() <= LARGEST_FILE => self.look_for_keys(changes, &Change { path, kind }, scope)?,
                None => {}
            }
        }
        // A submodule is committed whole, so the agent must take these out itself.
        for change in changes.in_nested().to_vec().iter().filter(|change| change.kind == ChangeKind::Added) {
            if holds_secrets(&change.path) && !scope.names(&change.path) {
                changes.forbid_secret(&change.path, "secrets");
            } else {
                self.look_for_keys(changes, change, scope)?;
            }
        }
        self.look_for_keys_in_commits(changes, scope)
    }

    /// They stay in the folder for the checks, which may need them.
    fn forget_by_products(&self, changes: &mut ChangeSet, scope: &Scope, label: &str) -> Result<(), Error> {
        let (dir, mut by_top) = (self.tree.dir(), BTreeMap::<PathBuf, Vec<PathBuf>>::new());
        // People also keep files of their own in a folder such as `build`.
        let may_be_work = |path: &Path| matches!(ByProduct::of(dir, path), Some((ByProduct::BuildOutput, _)));
        let is_allowed = |path: &Path| changes.violations().iter().all(|violation| violation.path != path);
        let is_asked_for = |path: &Path| may_be_work(path) && scope.action_names(path) && is_allowed(path);
        for change in changes.in_git().iter().filter(|c| c.kind == ChangeKind::Added && !is_asked_for(&c.path)) {
            if let Some(top) = ByProduct::known(dir, &change.path).filter(|top| !scope.names(top)) {
                by_top.entry(top.to_owned()).or_default().push(change.path.clone());
            }
        }
        for (top, mut files) in by_top {
            // Some projects do keep what they build.
            if !self.machine.repo.has_file(changes.base(), &top)? {
                changes.forget(&files);
                let mut remark = format!("left out `{}`, which a tool makes and git does not ignore", top.display());
                let is_small = |path: &Path| dir.join(path).metadata().is_ok_and(|file| file.len() <= LARGEST_FILE);
                files.retain(|path| may_be_work(path) && is_small(path));
                if !files.is_empty() && !self.tree.is_checkout() {
                    let folder = self.copy_aside(&format!("{label}-left-out-{}", changes.base().short()), &files)?;
                    remark += &format!("; it is kept in `{}`", self.for_summary(&folder).display());
                }
                changes.remarks.push(remark);
            }
        }
        Ok(())
    }

    fn withhold(&mut self, changes: &mut ChangeSet, path: PathBuf, why: &str, label: &str) -> Result<(), Error> {
        let (mut text, files) =
            (format!("`{}` was not asked for and {why}, so it is not committed", path.display()), [path]);
        if !self.tree.is_checkout() {
            let folder = self.copy_aside(&format!("{label}-withheld"), &files)?;
            text += &format!("; it is kept in `{}`", folder.display());
        }
        changes.leave_out(&files);
        changes.remarks.push(text.clone());
        self.warnings.push(text);
        Ok(())
    }

    fn look_for_keys(&self, changes: &mut ChangeSet, change: &Change, scope: &Scope) -> Result<(), Error> {
        let path: &Path = &change.path;
        let mut keys = keys_in(&fs::read(self.tree.dir().join(path)).unwrap_or_default());
        keys.retain(|(_, key)| !scope.quotes(key));
        if !keys.is_empty() && change.kind != ChangeKind::Added {
            let old = keys_in(&self.tree.file_at(changes.base(), path)?.unwrap_or_default());
            keys.retain(|key| !old.contains(key));
        }
        match keys.first() {
            // Tests of code that handles keys need some that look real.
            Some((kind, _)) if FileRole::of(path) == FileRole::Test => {
                changes
                    .remarks
                    .push(format!("the test file {} holds what looks like {kind}", text::list([path.display()])));
            }
            Some((kind, _)) => changes.forbid_secret(path, kind),
            None => {}
        }
        Ok(())
    }

    /// A key that one of the agent's own commits added stays in history, even if another takes it out.
    fn look_for_keys_in_commits(&mut self, changes: &mut ChangeSet, scope: &Scope) -> Result<(), Error> {
        if !changes.has_commits() {
            return Ok(());
        }
        let range = format!("{}..HEAD", changes.base());
        let patch = self.tree.git().bytes(&["log", "--patch", "--no-ext-diff", "--unified=0", &range, "--"])?;
        if self.tree.is_checkout() {
            // The commits are on the user's branch, and some may be their own.
            let added = patch.split_inclusive(|&byte| byte == b'\n').filter(|line| line.starts_with(b"+"));
            if let Some((kind, _)) = keys_in(&Vec::from_iter(added).concat()).iter().find(|(_, key)| !scope.quotes(key))
            {
                let base = changes.base().short();
                self.warnings.push(format!("a commit after {base} adds what looks like {kind}; look before you push"));
            }
        } else if !keys_in(&patch).is_empty() {
            self.tree.fold_into_files(changes.base())?;
            changes.note_uncommitted();
        }
        Ok(())
    }
}
