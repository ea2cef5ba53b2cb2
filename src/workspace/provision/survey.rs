//! One quick look at the upper folders of a tree, for signs of package managers.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

/// Deep enough for `packages/@scope/name`.
const DEPTH: usize = 3;

/// Folders whose packages are not the project's own.
const SKIPPED: &[&str] =
    &["__fixtures__", "__pycache__", "dist", "fixtures", "node_modules", "target", "testdata", "third_party", "vendor"];

/// Files that say which dependencies a project has.
const MANIFESTS: &[&str] = &[
    "Cargo.toml",
    "Pipfile",
    "dev-requirements.txt",
    "package.json",
    "pyproject.toml",
    "requirements-dev.txt",
    "requirements-test.txt",
    "requirements.txt",
    "setup.py",
];

pub(super) const LOCK_FILES: &[&str] = &[
    "Cargo.lock",
    "Gemfile.lock",
    "Pipfile.lock",
    "bun.lock",
    "bun.lockb",
    "composer.lock",
    "go.sum",
    "mix.lock",
    "package-lock.json",
    "pnpm-lock.yaml",
    "poetry.lock",
    "uv.lock",
    "yarn.lock",
];

pub(super) const NODE_MODULES: &str = "node_modules";

/// A folder with something of interest.
#[derive(Debug, Clone)]
pub(super) struct Folder {
    /// From the project root. It starts with `..` where the project is only a part of its repository.
    pub path: PathBuf,
    /// The manifests, lock files and `node_modules` in it.
    names: BTreeSet<&'static str>,
    /// The virtual environments in it, from the project root.
    pub venvs: Vec<PathBuf>,
}

impl Folder {
    pub(super) fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub(super) fn is_root(&self) -> bool {
        self.path.as_os_str().is_empty()
    }

    /// Its manifests and lock files, from the project root.
    pub(super) fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.names.iter().filter(|&&name| name != NODE_MODULES).map(|name| self.path.join(name))
    }

    /// Whether it is there to be read, so that nobody should wait for its dependencies unasked.
    pub(super) fn is_aside(&self) -> bool {
        self.path
            .iter()
            .any(|part| ["doc", "docs", "example", "examples", "templates"].iter().any(|name| part == *name))
    }
}

/// The folders of interest, the root first.
pub(super) fn survey(root: &Path) -> Vec<Folder> {
    let mut folders = Vec::new();
    visit(root, PathBuf::new(), DEPTH, &mut folders);
    let mut above = PathBuf::new();
    for _ in 0..levels_below_git(root) {
        above.push("..");
        visit(root, above.clone(), 0, &mut folders);
    }
    folders.sort_by_cached_key(|folder| (folder.path.iter().count(), folder.path.clone()));
    folders
}

fn visit(root: &Path, path: PathBuf, depth: usize, folders: &mut Vec<Folder>) {
    let mut folder = Folder { path, names: BTreeSet::new(), venvs: Vec::new() };
    for entry in fs::read_dir(root.join(&folder.path)).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let (Some(name), Ok(kind)) = (name.to_str(), entry.file_type()) else { continue };
        if let Some(known) = MANIFESTS.iter().chain(LOCK_FILES).chain(&[NODE_MODULES]).find(|&&known| known == name) {
            folder.names.insert(known);
        } else if !kind.is_file()
            && (folder.is_root() || name.contains("env"))
            && entry.path().join("pyvenv.cfg").exists()
        {
            folder.venvs.push(folder.path.join(name));
        } else if kind.is_dir() && depth > 0 && !name.starts_with('.') && !SKIPPED.contains(&name) {
            visit(root, folder.path.join(name), depth - 1, folders);
        }
    }
    folder.venvs.sort();
    if !folder.names.is_empty() || !folder.venvs.is_empty() {
        folders.push(folder);
    }
}

/// How far `root` lies below the top of its repository; 0 without one.
pub(super) fn levels_below_git(root: &Path) -> usize {
    root.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0)
}

/// What one package manager looks after in one folder.
pub(super) trait Packages {
    /// From the project root.
    fn dir(&self) -> &Path;

    /// The folders that installing fills, from the project root. The first is the main one.
    fn folders(&self) -> Vec<PathBuf>;

    /// Changes whenever the declared or locked dependencies do.
    fn digest(&self) -> String;

    /// The shell line that brings the folders up to date, unless they already are.
    /// `changed` says that they were filled for another [`Packages::digest`].
    fn install_command(&self, changed: bool) -> Option<String>;
}

pub(super) fn digest<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    let hash = parts.into_iter().fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update([0]));
    format!("{:x}", hash.finalize())
}
