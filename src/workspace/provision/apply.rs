//! Brings one worktree up to date. When nothing has changed, this only reads.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::PoisonError;

use super::copy::{self, Contents, Relocation};
use super::detect::{self, Policy, Source};
use super::marks::Marks;
use super::survey::{self, Folder, NODE_MODULES, Packages};
use super::{Provision, ProvisionError, environment, is_instruction, python, untracked};
use crate::error::At;
use crate::process::{self, Ending, StopFlag};
use crate::text;
use crate::workspace::paths::remove;

#[derive(Debug, Clone, Default)]
pub(crate) struct Provisioned {
    /// Files and folders that are never to be committed or cleaned away, from the project root.
    pub paths: Vec<PathBuf>,
    /// For agents, checks and commit hooks.
    pub env: BTreeMap<String, String>,
    /// Installs that failed just now. The work goes on, because its checks may not need them.
    pub warnings: Vec<String>,
}

impl Provision {
    /// `workdir` is the project root in a worktree.
    pub(crate) fn apply(&self, workdir: &Path, stop: &StopFlag) -> Result<Provisioned, ProvisionError> {
        let levels = survey::levels_below_git(&self.root);
        let top = workdir.ancestors().nth(levels).unwrap_or(workdir);
        let mut job = Job { provision: self, workdir, top, stop, marks: Marks::load(top), warnings: Vec::new() };
        job.remove_stale_copies()?;
        for source in &self.copies {
            job.copy(source, self.root.ancestors().nth(levels).unwrap_or(&self.root))?;
        }
        let look = || if self.policy == Policy::Off { Vec::new() } else { survey::survey(workdir) };
        let mut folders = look();
        let ran = match &self.policy {
            Policy::Command(command) => job.set_up(command, &folders)?,
            Policy::Detected | Policy::Off => {
                let sets = detect::packages(workdir, &folders);
                sets.iter().map(|set| job.install(&**set)).collect::<Result<Vec<_>, _>>()?.contains(&true)
            }
        };
        if ran {
            folders = look();
        }
        let Job { marks, warnings, .. } = job;
        let copies = marks.copies.into_keys();
        let mut paths: Vec<_> = copies.chain(marks.made_by_setup).chain(self.tool_folders(&folders)).collect();
        paths.sort();
        paths.dedup();
        Ok(Provisioned { paths, env: environment::for_worktree(workdir, &self.root, &folders), warnings })
    }

    /// What package managers fill, which a new project may not ignore yet.
    fn tool_folders(&self, folders: &[Folder]) -> Vec<PathBuf> {
        let of_folder = |folder: &Folder| {
            let by_manifest = [("package.json", NODE_MODULES), ("Cargo.toml", "target")];
            let filled = by_manifest.into_iter().filter(|(manifest, _)| folder.has(manifest));
            filled.map(|(_, name)| folder.path.join(name)).chain(folder.venvs.clone()).collect::<Vec<_>>()
        };
        // One that the checkout has was copied, unless git tracks it.
        let may_be_tracked =
            |path: &PathBuf| self.root.join(path).exists() && !self.root.join(path).join("CACHEDIR.TAG").exists();
        folders.iter().flat_map(of_folder).filter(|path| !may_be_tracked(path)).collect()
    }
}

struct Job<'a> {
    provision: &'a Provision,
    workdir: &'a Path,
    /// The top folder of the worktree.
    top: &'a Path,
    stop: &'a StopFlag,
    marks: Marks,
    warnings: Vec<String>,
}

impl Job<'_> {
    /// A copy that is no longer asked for would pass for an agent's work. Git may have come to track its path.
    fn remove_stale_copies(&mut self) -> Result<(), ProvisionError> {
        let is_stale = |path: &PathBuf| !self.provision.copies.iter().any(|source| source.path == *path);
        let stale: Vec<_> = self.marks.copies.keys().filter(|path| is_stale(path)).cloned().collect();
        if stale.is_empty() {
            return Ok(());
        }
        for path in untracked::among(self.workdir, &stale, false)?.iter().map(|path| self.workdir.join(path)) {
            if path.parent().is_some_and(|folder| !self.leads_outside(folder)) {
                remove(&path).at("remove", &path)?;
            }
        }
        self.marks.copies.retain(|path, _| !stale.contains(path));
        Ok(self.marks.save()?)
    }

    fn copy(&mut self, source: &Source, checkout: &Path) -> Result<(), ProvisionError> {
        let to = copy::without_dots(&self.workdir.join(&source.path));
        let is_due = match self.marks.copies.get(&source.path) {
            _ if to.symlink_metadata().is_err() => true,
            // An edit to the copy may be an agent's work.
            Some(Some(_)) if to.is_file() && self.marks.was_edited(self.workdir, &source.path) => false,
            Some(fingerprint) => fingerprint.as_ref() != Some(&source.fingerprint),
            // Git put it there.
            None => false,
        };
        let folder = to.parent().unwrap_or(self.workdir);
        let is_wanted = source.from.exists() && (source.contents == Contents::Files || folder.is_dir());
        if !is_due || !is_wanted || self.leads_outside(folder) {
            return Ok(());
        }
        self.marks.copies.insert(source.path.clone(), None);
        self.marks.installed.remove(&source.path);
        if !is_instruction(&source.path) {
            self.marks.setup = None;
        }
        self.marks.save()?;
        remove(&to).and_then(|()| fs::create_dir_all(folder)).at("replace", &to)?;
        let from = copy::without_dots(&source.from);
        let mut pairs = vec![(from.clone(), to.clone()), (checkout.to_owned(), self.top.to_owned())];
        if source.contents == Contents::Packages {
            pairs.insert(0, (from.canonicalize().at("read", &from)?, to.clone()));
        }
        Relocation::new(pairs).copy(&from, &to, source.contents, self.stop)?;
        python::renew_uv_stamps(&to, self.top);
        self.marks.copies.insert(source.path.clone(), Some(source.fingerprint.clone()));
        self.marks.note_filled([source.path.clone()]);
        Ok(self.marks.save()?)
    }

    /// Whether writing at `path` would go through a link to somewhere else.
    fn leads_outside(&self, path: &Path) -> bool {
        let real = path.ancestors().find_map(|folder| folder.canonicalize().ok());
        real.zip(self.top.canonicalize().ok()).is_none_or(|(real, top)| !real.starts_with(top))
    }

    /// Whether it ran a command.
    fn install(&mut self, set: &dyn Packages) -> Result<bool, ProvisionError> {
        let (folder, digest) = (set.folders().remove(0), set.digest());
        let installed = self.marks.installed.get(&folder).filter(|_| self.workdir.join(&folder).exists());
        let provision = self.provision;
        let failed = || provision.failed_installs.lock().unwrap_or_else(PoisonError::into_inner);
        if installed == Some(&digest) || failed().contains(&digest) || self.leads_outside(&self.workdir.join(&folder)) {
            return Ok(false);
        }
        let changed = installed.or(self.provision.baseline.get(&folder)) != Some(&digest);
        let Some(command) = set.install_command(changed) else { return Ok(false) };
        // Half an install must not pass for the one before it.
        self.marks.installed.insert(folder.clone(), String::new());
        self.marks.save()?;
        match self.run(&command, &self.workdir.join(set.dir()), &BTreeMap::from([("CI".into(), "true".into())]))? {
            None => drop(self.marks.installed.insert(folder, digest)),
            Some(problem) => {
                failed().insert(digest);
                self.warnings.push(format!("set-up failed: `{}` {problem}", detect::in_folder(set.dir(), &command)));
            }
        }
        self.marks.save()?;
        Ok(true)
    }

    /// Whether it ran the command.
    fn set_up(&mut self, command: &str, folders: &[Folder]) -> Result<bool, ProvisionError> {
        let digest = || {
            let files = folders.iter().flat_map(Folder::files).flat_map(|file| fs::read(self.workdir.join(file)));
            Some(survey::digest(files.chain([command.into()])))
        };
        let is_intact = self.marks.made_by_setup.iter().all(|path| self.workdir.join(path).symlink_metadata().is_ok());
        if self.marks.setup == digest() && is_intact {
            return Ok(false);
        }
        let before = untracked::not_ignored(self.workdir)?;
        let mut env = environment::for_worktree(self.workdir, &self.provision.root, folders);
        env.insert("PLANWAVE_CHECKOUT".into(), self.provision.root.display().to_string());
        let outcome = self.run(command, self.workdir, &env);
        let mut made = untracked::not_ignored(self.workdir)?;
        made.retain(|path| !before.contains(path) || self.marks.made_by_setup.contains(path));
        self.marks.note_filled(made.clone());
        self.marks.made_by_setup = made;
        self.marks.setup = digest().filter(|_| matches!(outcome, Ok(None)));
        self.marks.save()?;
        outcome?.map_or(Ok(true), |problem| Err(ProvisionError::Setup { command: command.into(), problem }))
    }

    /// What went wrong, if anything did. The ignored files that the command makes are noted as ours.
    fn run(
        &mut self,
        line: &str,
        dir: &Path,
        env: &BTreeMap<String, String>,
    ) -> Result<Option<String>, ProvisionError> {
        let mut others = untracked::ignored(self.workdir)?;
        others.retain(|path| !self.marks.is_untouched(self.workdir, path));
        let outcome = self.run_line(line, dir, env);
        self.marks.note_filled(untracked::ignored(self.workdir)?.into_iter().filter(|path| !others.contains(path)));
        outcome
    }

    fn run_line(
        &self,
        line: &str,
        dir: &Path,
        env: &BTreeMap<String, String>,
    ) -> Result<Option<String>, ProvisionError> {
        let mut bash = Command::new("bash");
        bash.args(["-ec", line]).current_dir(dir).env_remove("VIRTUAL_ENV").envs(env);
        let finished = match process::run_limited(bash, None, self.provision.time_limit, self.stop) {
            Ok(finished) => finished,
            Err(error) => return Ok(Some(format!("could not be started: {error}"))),
        };
        let ending = match finished.ending {
            Ending::Exited(0) => return Ok(None),
            Ending::Stopped => return Err(ProvisionError::Stopped),
            Ending::Exited(status) => format!("exited with status {status}"),
            Ending::Signalled(signal) => format!("was ended by signal {signal}"),
            Ending::TimedOut => "timed out".into(),
        };
        Ok(Some(format!("{ending}\n{}", text::last_lines(&text::printable(&finished.output), 20)).trim_end().into()))
    }
}
