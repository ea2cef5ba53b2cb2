//! Works out, once for a run, what the checkout has that a worktree will need.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::copy::Contents;
use super::survey::{self, Folder, LOCK_FILES, NODE_MODULES, Packages};
use super::{ProvisionError, environment, instructions, node, python, untracked};
use crate::project::{PLANNING, Project, Settings};
use crate::text;

const COPY_LIST: &str = ".worktreeinclude";

#[derive(Debug, Clone)]
pub(crate) struct Provision {
    pub(super) root: PathBuf,
    pub(super) policy: Policy,
    pub(super) copies: Vec<Source>,
    /// What the checkout held when the run began. It moves on as plans land, but its packages do not.
    pub(super) folders: Vec<Folder>,
    /// For each folder of packages, the digest of the dependencies then declared.
    pub(super) baseline: BTreeMap<PathBuf, String>,
    pub(super) time_limit: Duration,
    /// Digests that could not be installed, so that no other task waits for the same failure.
    pub(super) failed_installs: Arc<Mutex<BTreeSet<String>>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Policy {
    /// Copy the checkout's packages, and install what they lack.
    Detected,
    /// Copy the checkout's packages, and leave the rest to this command.
    Command(String),
    /// Copy only what is listed.
    Off,
}

/// Something to copy.
#[derive(Debug, Clone)]
pub(super) struct Source {
    pub from: PathBuf,
    /// Its place in a worktree, from the project root.
    pub path: PathBuf,
    pub contents: Contents,
    /// Changes when the user changes it.
    pub fingerprint: String,
}

impl Provision {
    pub(crate) fn detect(project: &Project) -> Result<Self, ProvisionError> {
        Self::detect_at(project.users_root(), &project.settings)
    }

    pub(crate) fn detect_at(root: &Path, settings: &Settings) -> Result<Self, ProvisionError> {
        let policy = match settings.setup.as_deref().map(str::trim) {
            None => Policy::Detected,
            Some("") => Policy::Off,
            Some(command) => Policy::Command(command.into()),
        };
        let folders = if policy == Policy::Off { Vec::new() } else { survey::survey(root) };
        let mut copies = installed_packages(root, &folders);
        if root.ancestors().any(|folder| folder.join(".git").exists()) {
            let listed = untracked::matching(root, &text::read(&root.join(COPY_LIST)).unwrap_or_default())?;
            // Libraries often ignore their lock file, and without it nothing resolves offline.
            let is_lock = |path: &PathBuf| LOCK_FILES.iter().any(|name| path.ends_with(name));
            let locks: Vec<_> = folders.iter().flat_map(Folder::files).filter(is_lock).collect();
            let present = instructions::present(root);
            let mut instructions = untracked::under(root, &present)?;
            // One that git does not ignore may be a plan's to write, and a copy is never committed.
            instructions.extend(untracked::ignored_files(root, &instructions::imported(root, &present))?);
            for path in listed.into_iter().chain(untracked::among(root, &locks, true)?).chain(instructions) {
                let is_covered = path.starts_with(PLANNING) || copies.iter().any(|copy| path.starts_with(&copy.path));
                copies.extend((!is_covered).then(|| Source::new(root.join(&path), path, Contents::Files)));
            }
        }
        let baseline = packages(root, &folders).iter().map(|set| (set.folders().remove(0), set.digest())).collect();
        let time_limit = settings.task_timeout;
        Ok(Self {
            root: root.to_owned(),
            policy,
            copies,
            folders,
            baseline,
            time_limit,
            failed_installs: Arc::default(),
        })
    }

    /// Whether each worktree gets a copy of `path`.
    pub(crate) fn brings(&self, path: &Path) -> bool {
        self.copies.iter().any(|copy| path.starts_with(&copy.path))
    }

    /// What each new worktree will get, a sentence each.
    pub(crate) fn describe(&self) -> Vec<String> {
        const SHOWN: usize = 8;
        let mut lines = Vec::new();
        if !self.copies.is_empty() {
            let shown = text::list(self.copies.iter().take(SHOWN).map(|copy| copy.path.display()));
            let more = self.copies.len().checked_sub(SHOWN).filter(|&more| more > 0);
            lines.push(format!("copy {shown}{}", more.map(|more| format!(" and {more} more")).unwrap_or_default()));
        }
        match &self.policy {
            Policy::Command(command) => lines.push(format!("run `{command}`, and again whenever a lock file changes")),
            Policy::Detected | Policy::Off => {
                for set in packages(&self.root, &self.folders) {
                    let now = set.install_command(false).map(|command| (command, ""));
                    let later =
                        || set.install_command(true).map(|command| (command, " if a plan changes the dependencies"));
                    lines.extend(
                        now.or_else(later)
                            .map(|(command, when)| format!("run `{}`{when}", in_folder(set.dir(), &command))),
                    );
                }
            }
        }
        if self.root.join(".env").is_file() && !self.root.join(COPY_LIST).exists() {
            lines.push(format!("leave out `.env` unless git tracks it; list it in `{COPY_LIST}` if checks need it"));
        }
        lines
    }

    /// The environment for agents and checks that work in the checkout itself.
    pub(crate) fn env_in_place(&self, root: &Path) -> BTreeMap<String, String> {
        let folders = if self.policy == Policy::Off { Vec::new() } else { survey::survey(root) };
        environment::for_tools(root, &folders)
    }
}

impl Source {
    fn new(from: PathBuf, path: PathBuf, contents: Contents) -> Self {
        // Installing or removing a package shows in the folder that holds them all.
        let watched = python::site_packages(&from).unwrap_or_else(|| from.clone());
        let stamp = |path: &Path| {
            format!("{path:?} {:?}", path.metadata().map(|found| (found.len(), found.modified().ok())).ok())
        };
        let entries = fs::read_dir(&watched).into_iter().flatten().flatten();
        let is_cache = |name: &str| name.starts_with('.') && !matches!(name, ".pnpm" | ".bun") || name == "__pycache__";
        let entries = entries.filter(|entry| !is_cache(&entry.file_name().to_string_lossy()));
        let mut stamps: Vec<_> = entries.map(|entry| stamp(&entry.path())).collect();
        stamps.sort();
        stamps.extend(watched.is_file().then(|| stamp(&watched)));
        Self { from, path, contents, fingerprint: survey::digest(stamps) }
    }
}

fn installed_packages(root: &Path, folders: &[Folder]) -> Vec<Source> {
    let node = folders.iter().filter(|folder| folder.has(NODE_MODULES)).map(|folder| folder.path.join(NODE_MODULES));
    let inside = node.chain(folders.iter().flat_map(|folder| folder.venvs.clone()));
    let mut places: Vec<_> = inside.map(|path| (root.join(&path), path)).filter(|(from, _)| from.is_dir()).collect();
    // An active environment elsewhere would import the checkout's code, and take agents' installs.
    let needs_venv =
        folders.iter().any(|folder| folder.is_root() && python::is_project(folder) && folder.venvs.is_empty());
    let active = std::env::var_os("VIRTUAL_ENV").map(PathBuf::from).filter(|venv| venv.join("pyvenv.cfg").exists());
    let active = active.filter(|_| needs_venv);
    for folder in folders.iter().filter(|folder| folder.venvs.is_empty() && !folder.is_aside()) {
        let of_poetry = || folder.has("poetry.lock").then(|| python::poetry_environment(&root.join(&folder.path)))?;
        let elsewhere = active.clone().filter(|_| folder.is_root()).or_else(of_poetry);
        places.extend(elsewhere.map(|venv| (venv, folder.path.join(python::VENV))));
    }
    places.into_iter().map(|(from, path)| Source::new(from, path, Contents::Packages)).collect()
}

pub(super) fn packages(root: &Path, folders: &[Folder]) -> Vec<Box<dyn Packages>> {
    let node = node::workspaces(root, folders).into_iter().map(|set| Box::new(set) as Box<dyn Packages>);
    node.chain(python::projects(root, folders).into_iter().map(|set| Box::new(set) as _)).collect()
}

/// A command as the user would type it at the project root.
pub(super) fn in_folder(dir: &Path, command: &str) -> String {
    if dir.as_os_str().is_empty() { command.into() } else { format!("cd {} && {command}", dir.display()) }
}
