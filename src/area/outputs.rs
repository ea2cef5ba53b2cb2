//! Work that no commit holds: files that git ignores, and copies of edits that will not land.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::file_time::{STAMP_LAG, removed_at};
use super::{AreaError, Author, FILES_NAMED, WorkArea, written_at};
use crate::error::{At, Error};
use crate::event::{Change, ChangeKind, Commit};
use crate::plan::FilePattern;
use crate::scope::Approved;
use crate::text;
use crate::workspace::InnerRepo;

impl WorkArea<'_> {
    /// The ignored files that `named` covers and that were written since `since`, managed ones left out.
    pub(crate) fn ignored_outputs<'f>(
        &self,
        named: impl IntoIterator<Item = &'f FilePattern>,
        since: Timestamp,
    ) -> Result<Vec<PathBuf>, Error> {
        let (repo, mut outputs) = (&self.machine.repo, Vec::new());
        let is_new = |path: &Path| written_at(&self.tree.dir().join(path)) >= Some(since) && !self.supply.covers(path);
        for file in named {
            let whole = Path::new(file.as_str());
            if whole.is_absolute() || whole.starts_with("..") || repo.nested_repository_of(whole).is_some() {
                continue;
            }
            match file.literal() {
                Some(path) if is_new(path) && repo.ignores(path)? => outputs.push(path.to_owned()),
                Some(_) => {}
                None => {
                    let matching = self.tree.ignored(Some(file.as_str()))?.into_iter();
                    outputs.extend(matching.filter(|path| is_new(path) && !self.is_provisioned(path)));
                }
            }
        }
        Ok(outputs)
    }

    /// The ignored files, outside ignored folders, that were written since `since` and differ from the checkout's.
    pub(crate) fn ignored_edits(&self, since: Timestamp) -> Result<Vec<PathBuf>, Error> {
        let (dir, root) = (self.tree.dir(), self.machine.repo.root());
        let differs = |path: &Path| fs::read(dir.join(path)).ok() != fs::read(root.join(path)).ok();
        let is_edit =
            |path: &PathBuf| written_at(&dir.join(path)) > Some(since) && !self.supply.covers(path) && differs(path);
        Ok(self.tree.ignored(None)?.into_iter().filter(is_edit).collect())
    }

    /// The ignored files that were to be written, or that a person wrote at a checkpoint.
    pub(super) fn ignored_work(&mut self, author: &Author, in_git: &[Change]) -> Result<Vec<Change>, Error> {
        let of_plan = self.declared.iter().filter(|file| file.literal().is_some() && !author.files.contains(file));
        let named = author.files.iter().chain(of_plan);
        let unseen = named.filter(|file| !in_git.iter().any(|change| file.matches(&change.path)));
        let mut outputs = author.since.map_or(Ok(Vec::new()), |since| self.ignored_outputs(unseen, since))?;
        if let Some(since) = author.at_checkpoint_since.filter(|_| !self.tree.is_checkout()) {
            // Trying the work out may change a copy of the user's own file, such as a database.
            let edits = self.ignored_edits(since)?.into_iter();
            let (copies, new): (Vec<_>, Vec<_>) = edits.partition(|path| self.is_provisioned(path));
            self.keep_edits_aside(author.label, &copies)?;
            outputs.extend(new);
        }
        let outputs = outputs.into_iter().map(|path| Change { path, kind: ChangeKind::Modified });
        Ok(outputs.chain(self.work_in_inner_repos(author)?).collect())
    }

    /// Only the checkout has such repositories.
    fn work_in_inner_repos(&self, author: &Author) -> Result<Vec<Change>, Error> {
        let Some(since) = author.since.filter(|_| self.tree.is_checkout()) else { return Ok(Vec::new()) };
        let is_new = |path: &Path| written_at(&self.tree.dir().join(path)) >= Some(since);
        let (named, mut work) = (self.declared.iter().map(|file| Path::new(file.as_str())), Vec::new());
        for inner in InnerRepo::holding(&self.machine.repo, named)? {
            let mut changes = inner.uncommitted()?;
            changes.retain(|change| is_new(&change.path) || author.files.iter().any(|file| file.matches(&change.path)));
            // The agent may have committed there itself.
            for path in author.files.iter().filter_map(FilePattern::literal) {
                if inner.holds(path) && is_new(path) && changes.iter().all(|change| change.path != path) {
                    changes.push(Change { path: path.to_owned(), kind: ChangeKind::Modified });
                }
            }
            work.extend(changes);
        }
        Ok(work)
    }

    /// The files that `author` changed in the checkout's `submodules`. Work in one that was already changed could not be
    /// committed without the user's, and is an error.
    pub(super) fn work_in_submodules(
        &mut self,
        submodules: &[PathBuf],
        base: &Commit,
        author: &Author,
    ) -> Result<Vec<Change>, Error> {
        let (repo, mut work) = (&self.machine.repo, Vec::new());
        let dir = self.tree.dir();
        let Some(run) = author.last_agent.filter(|_| self.tree.is_checkout()) else { return Ok(work) };
        let is_agents = |change: &Change| {
            let file = dir.join(&change.path);
            let changed = if change.kind == ChangeKind::Deleted { removed_at(&file) } else { written_at(&file) };
            changed > Some(run.started) && run.ended.is_none_or(|ended| changed <= Some(ended + 2 * STAMP_LAG))
        };
        for folder in &run.foreign {
            let mut own = InnerRepo::at(repo, folder).map_or(Ok(Vec::new()), |inner| inner.uncommitted())?;
            own.retain(is_agents);
            if own.iter().any(|change| change.kind != ChangeKind::Added) {
                return Err(AreaError::DirtyFiles(vec![folder.clone()]).into());
            }
            // A new file may be only what a build writes each time.
            let files = text::short_list(own.iter().map(|change| change.path.display()), FILES_NAMED);
            let warning = format!("no commit holds {files}, because the submodule had changes before the task");
            self.warnings.extend((!own.is_empty()).then_some(warning));
        }
        for inner in submodules.iter().filter_map(|folder| InnerRepo::at(repo, folder)) {
            work.extend(inner.work_since(base, author.since.unwrap_or(run.started))?);
        }
        Ok(work)
    }

    /// Commits the part of the work that lies in repositories which the project's own ignores.
    pub(super) fn commit_in_inner_repos(&self, approved: &Approved, message: &str) -> Result<(), Error> {
        let files = if self.tree.is_checkout() { approved.changes().outside_git() } else { Vec::new() };
        let repos = InnerRepo::holding(&self.machine.repo, files.iter().map(PathBuf::as_path))?;
        Ok(repos.iter().try_for_each(|inner| inner.commit(&files, message))?)
    }

    /// Reads a file that was written since `since` and must not stay. In a worktree, its scope sees to that.
    pub(crate) fn take_file(&self, path: &Path, since: Timestamp) -> Option<String> {
        let file = self.tree.dir().join(path);
        let text = text::read(&file).ok().filter(|_| written_at(&file) >= Some(since))?;
        if self.tree.is_checkout() {
            let _ = fs::remove_file(file);
        }
        Some(text)
    }

    /// Undoes the changes that an attempt was rejected for, and keeps a copy under `label`.
    pub(crate) fn set_aside(&mut self, label: &str, base: &Commit, files: &[PathBuf]) -> Result<(), Error> {
        self.copy_aside(label, files)?;
        if !self.tree.is_checkout() {
            self.tree.fold_into_files(base)?;
        }
        self.undo(base, files)
    }

    /// For a person's edits to files of which only the checkout's version counts.
    pub(crate) fn keep_edits_aside(&mut self, label: &str, files: &[PathBuf]) -> Result<(), Error> {
        if files.is_empty() {
            return Ok(());
        }
        let folder = self.copy_aside_anew(label, files)?;
        let files = text::list(files.iter().map(|file| file.display()));
        self.warnings.push(format!(
            "edits to {files} in its folder do not reach your checkout; they are kept in `{}`",
            folder.display()
        ));
        Ok(())
    }

    /// Into a folder of its own, so that no earlier copy under `label` is overwritten.
    pub(super) fn copy_aside_anew(&self, label: &str, files: &[PathBuf]) -> Result<PathBuf, Error> {
        self.copy_aside(&format!("{label}-{}", Timestamp::now().as_millisecond()), files)
    }

    pub(super) fn copy_aside(&self, label: &str, files: &[PathBuf]) -> Result<PathBuf, Error> {
        let folder = self.machine.repo.state_dir().join("set-aside").join(label);
        self.copy_to(&folder, files).map(|()| folder)
    }

    /// Remarks are committed with the summary, so they name no folder of this machine.
    pub(super) fn for_summary(&self, folder: &Path) -> PathBuf {
        Path::new(".git").join(folder.strip_prefix(self.machine.repo.common_dir()).unwrap_or(folder))
    }

    pub(crate) fn copy_to(&self, folder: &Path, files: &[PathBuf]) -> Result<(), Error> {
        let dir = self.tree.dir();
        for path in files.iter().filter(|path| dir.join(path).is_file()) {
            let copy = folder.join(path.iter().filter(|part| *part != "..").collect::<PathBuf>());
            copy.parent().map_or(Ok(()), fs::create_dir_all).at("write", &copy)?;
            fs::copy(dir.join(path), &copy).at("copy", path)?;
        }
        Ok(())
    }
}
