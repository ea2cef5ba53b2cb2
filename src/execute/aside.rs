//! Keeping a copy of edits that will not land.

use std::fs;
use std::path::PathBuf;

use jiff::Timestamp;

use super::executor::PlanExecutor;
use crate::error::{At, Error};
use crate::event::TaskRecord;
use crate::text;

impl PlanExecutor<'_> {
    /// Undoes the changes that the last attempt was rejected for.
    pub(super) fn set_aside(&mut self, state: &TaskRecord) -> Result<(), Error> {
        let Some(last) = self.record.agents.last().filter(|_| !state.forbidden.is_empty()) else { return Ok(()) };
        self.copy_aside(&last.handle, &state.forbidden)?;
        if !self.area.tree.is_checkout() {
            self.area.tree.fold_into_files(&self.head())?;
        }
        self.undo(&state.forbidden)
    }

    /// For a person's edits to files of which only the checkout's version counts.
    pub(super) fn keep_edits_aside(&mut self, files: &[PathBuf]) -> Result<(), Error> {
        if files.is_empty() {
            return Ok(());
        }
        let folder = self.copy_aside(&format!("{}-{}", self.plan().id, Timestamp::now().as_millisecond()), files)?;
        let files = text::list(files.iter().map(|file| file.display()));
        self.warn(format!(
            "edits to {files} in its folder do not reach your checkout; they are kept in `{}`",
            folder.display()
        ))
    }

    /// The same for the plan itself, before the checkout's version is supplied over it.
    pub(super) fn keep_misplaced_plan_edit(&mut self) -> Result<(), Error> {
        let (plan, tree) = (self.plan(), &self.area.tree);
        let differs = text::read(&tree.dir().join(&plan.path)).is_ok_and(|text| text != plan.text);
        if differs && !self.area.supply.covers(&plan.path) && tree.uncommitted(&|_| false)?.contains(&plan.path) {
            let files = std::slice::from_ref(&plan.path);
            self.keep_edits_aside(files)?;
            self.undo(files)?;
        }
        Ok(())
    }

    fn copy_aside(&self, label: &str, files: &[PathBuf]) -> Result<PathBuf, Error> {
        let (dir, folder) = (self.area.tree.dir(), self.area.machine.repo.state_dir().join("set-aside").join(label));
        for path in files.iter().filter(|path| dir.join(path).is_file()) {
            let copy = folder.join(path.iter().filter(|part| *part != "..").collect::<PathBuf>());
            let contents = fs::read(dir.join(path)).at("read", path)?;
            text::write_atomically(&copy, contents).at("write", &copy)?;
        }
        Ok(folder)
    }
}
