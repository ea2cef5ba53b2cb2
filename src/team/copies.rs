//! The part of a session's work that git does not hold. It reaches the checkout as copies, and can be kept only as copies.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::ignored::Ignored;
use super::landing::SessionLanding;
use crate::error::{At, Error, FileError};
use crate::event::{Change, ChangeKind};
use crate::text;
use crate::workspace::Supply;

const FILES_NOTED: usize = 5;

impl SessionLanding<'_> {
    /// Must come before landing, which takes the supplied files away.
    pub(super) fn bring_back_planning_files(&mut self, finished: bool) -> Result<(), Error> {
        let (wanted, refused) = self.sort(&self.area.supply.changes(), finished);
        let dir = self.area.tree.dir().to_owned();
        for path in refused.into_iter().filter(|path| dir.join(path).is_file()) {
            self.keep_copy(&path)?;
            let copy = self.kept_folder().join(&path);
            self.work.notes.push(format!("its version of `{}` is kept as `{}`", path.display(), copy.display()));
            self.work.not_landed.push(path);
        }
        wanted.into_iter().filter(|path| dir.join(path).is_file()).try_for_each(|path| self.bring_back(path))
    }

    /// Must come before anything else is done in the tree: a hook or a restored `.gitignore` can cost these files.
    pub(super) fn keep_ignored(&self, ignored: &Ignored) -> Result<(), FileError> {
        ignored.named.iter().chain(&ignored.others).try_for_each(|path| self.keep_copy(path))
    }

    /// Copies what the write scope names to the checkout, if the rest has `landed`, and says where all else is.
    pub(super) fn place_ignored(&mut self, ignored: Ignored, landed: bool) -> Result<(), Error> {
        let Ignored { named, others: mut kept, caches } = ignored;
        // Landing has changed what the tree is supplied with.
        self.area.supply = Supply::of(&self.area.tree);
        let changes: Vec<_> = named.into_iter().map(|path| Change { path, kind: ChangeKind::Modified }).collect();
        let (mut wanted, mut refused) = self.sort(&changes, landed);
        refused.extend(wanted.extract_if(.., |path| !self.area.tree.dir().join(path).is_file()));
        let own = self.kept_folder();
        for path in wanted {
            let copy = own.join(&path);
            self.bring_back(path)?;
            fs::remove_file(&copy).at("remove", &copy)?;
            let _ = copy.ancestors().skip(1).take_while(|folder| folder.starts_with(&own)).try_for_each(fs::remove_dir);
        }
        kept.extend(refused.iter().cloned());
        self.work.not_landed.extend(refused);

        if !kept.is_empty() {
            self.work.notes.push(format!("what git ignores is kept in `{}`: {}", own.display(), some_of(&kept)));
        }
        if !caches.is_empty() {
            self.work.notes.push(format!("dropped as caches: {}", some_of(&caches)));
        }
        Ok(())
    }

    fn bring_back(&mut self, path: PathBuf) -> Result<(), Error> {
        let beside = self.area.supply.bring_back(&path, self.session.short_handle())?;
        self.work.notes.extend(beside.as_deref().map(|beside| Supply::contested(&path, beside)));
        self.work.landed.push(beside.unwrap_or(path));
        Ok(())
    }

    fn keep_copy(&self, path: &Path) -> Result<(), FileError> {
        let (from, to) = (self.area.tree.dir().join(path), self.kept_folder().join(path));
        to.parent().map_or(Ok(()), fs::create_dir_all).at("write", &to)?;
        fs::copy(&from, &to).map(drop).at("copy", &from)
    }

    fn kept_folder(&self) -> PathBuf {
        self.repo.state_dir().join("kept").join(self.session.runtime_handle.as_str())
    }
}

fn some_of(paths: &BTreeSet<PathBuf>) -> String {
    text::short_list(paths.iter().map(|path| path.display()), FILES_NOTED)
}
