//! A repository that was made inside a tree and is no submodule of it.

use std::fs;
use std::path::{Path, PathBuf};

use super::paths::remove;
use super::repo::SUBMODULE_MODE;
use super::{Git, Tree, WorkspaceError, kept};
use crate::error::At;
use crate::event::Commit;

pub(crate) struct NewRepo<'a> {
    tree: &'a Tree,
    pub folder: &'a Path,
}

impl<'a> NewRepo<'a> {
    /// The first of the `nested` folders that neither `base` nor `.gitmodules` has as a submodule.
    pub(crate) fn among(tree: &'a Tree, base: &Commit, nested: &'a [PathBuf]) -> Result<Option<Self>, WorkspaceError> {
        for folder in nested.iter().filter(|folder| tree.dir().join(folder).join(".git").exists()) {
            let at_base = tree.git.on_paths(&["ls-tree", base.as_str()], &[folder.components().collect()])?;
            if !at_base.starts_with(SUBMODULE_MODE) && !is_listed(tree, folder)? {
                return Ok(Some(Self { tree, folder }));
            }
        }
        Ok(None)
    }

    /// Whether it has files, and was neither cloned nor added as a worktree.
    pub(crate) fn is_original(&self) -> Result<bool, WorkspaceError> {
        let dir = self.tree.dir().join(self.folder);
        let has_files = fs::read_dir(&dir).at("read", &dir)?.flatten().any(|entry| entry.file_name() != ".git");
        Ok(has_files && dir.join(".git").is_dir() && Git::new(&dir).run(&["remote"])?.is_empty())
    }

    /// Moves its `.git` to the kept files.
    pub(crate) fn turn_into_files(&self) -> Result<(), WorkspaceError> {
        let (tree, git_dir) = (self.tree, self.folder.join(".git"));
        kept::keep(&tree.repo, tree.branch(), tree.dir(), std::slice::from_ref(&git_dir), |git_dir, folder| {
            format!("a new repository's files count as the project's; {git_dir} is kept in {folder}")
        })?;
        Ok(remove(&tree.dir().join(&git_dir)).at("remove", &git_dir)?)
    }
}

fn is_listed(tree: &Tree, folder: &Path) -> Result<bool, WorkspaceError> {
    let top = tree.dir().ancestors().nth(tree.repo.prefix().iter().count()).unwrap_or(tree.dir());
    let listing = tree.git.at(top).find(&["config", "-z", "--file", ".gitmodules", "--get-regexp", r"\.path$"])?;
    let mut paths = listing.iter().flat_map(|listing| listing.split('\0')).filter_map(|entry| entry.split_once('\n'));
    Ok(paths.any(|(_, path)| tree.repo.project_path(Path::new(path)) == folder))
}
