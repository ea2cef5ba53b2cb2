//! Python projects and their virtual environments.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::survey::{self, Folder, Packages};
use crate::process::{changed_at, file_number, printed_by};
use crate::text;

pub(super) const VENV: &str = ".venv";

const REQUIREMENTS: [&str; 4] =
    ["requirements.txt", "requirements-dev.txt", "requirements-test.txt", "dev-requirements.txt"];

/// The extras and dependency groups that tests need.
const TEST_GROUPS: [&str; 3] = ["dev", "test", "tests"];

/// A program that looks after a project's environment and its lock file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Manager {
    Uv,
    Poetry,
}

impl Manager {
    const ALL: [Self; 2] = [Self::Uv, Self::Poetry];

    /// The one whose lock file is in `dir`, if it is installed.
    pub(crate) fn of(dir: &Path) -> Option<Self> {
        let is_used =
            |manager: &Self| dir.join(manager.lock_file()).exists() && which::which(manager.to_string()).is_ok();
        Self::ALL.into_iter().find(is_used)
    }

    fn lock_file(self) -> String {
        format!("{self}.lock")
    }
}

/// Poetry keeps a project's environment in its cache, under a name made from the folder's path, so a worktree would
/// get an empty one.
pub(super) fn poetry_environment(dir: &Path) -> Option<PathBuf> {
    Manager::of(dir).filter(|&manager| manager == Manager::Poetry)?;
    let mut poetry = Command::new("poetry");
    poetry.args(["env", "info", "--path", "--no-plugins"]).current_dir(dir).env_remove("VIRTUAL_ENV");
    Some(PathBuf::from(printed_by(poetry).trim())).filter(|venv| venv.is_absolute() && venv.join("pyvenv.cfg").exists())
}

pub(super) fn is_project(folder: &Folder) -> bool {
    ["pyproject.toml", "setup.py", "Pipfile"].iter().chain(&REQUIREMENTS).any(|name| folder.has(name))
}

pub(super) fn site_packages(venv: &Path) -> Option<PathBuf> {
    let mut versions = fs::read_dir(venv.join("lib")).ok()?.flatten().map(|entry| entry.path().join("site-packages"));
    versions.find(|folder| folder.is_dir())
}

/// Tells uv that the editable installs in a copied `venv` are current for the sources under `top`.
///
/// uv goes by the times of their manifests, which are new in a worktree. It would build each package again at the
/// next `uv run`, and that takes the network. It still does so wherever this fails.
pub(super) fn renew_uv_stamps(venv: &Path, top: &Path) {
    let renew = |info: PathBuf| {
        let read = |name| serde_json::from_str::<Value>(&text::read(&info.join(name)).ok()?).ok();
        let (mut stamps, origin) = (read("uv_cache.json")?, read("direct_url.json")?);
        let source = Path::new(origin["url"].as_str()?.strip_prefix("file://")?);
        if !source.starts_with(top) || origin["dir_info"]["editable"] != true {
            return None;
        }
        let manifests = ["pyproject.toml", "setup.py", "setup.cfg"].map(|name| source.join(name).metadata());
        let changed = manifests.iter().flatten().filter_map(changed_at).max()?;
        *stamps.get_mut("timestamp")? = json!(changed);
        for (name, stamp) in stamps.get_mut("directories").and_then(Value::as_object_mut).into_iter().flatten() {
            if let Ok(folder) = source.join(name).metadata() {
                *stamp = folder.created().map_or(json!(file_number(&folder)), |created| json!(created));
            }
        }
        fs::write(info.join("uv_cache.json"), stamps.to_string()).ok()
    };
    let entries = site_packages(venv).and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).for_each(|info| _ = renew(info));
}

pub(super) struct PythonProject {
    /// From the project root, like `venv`, which may not exist yet.
    dir: PathBuf,
    venv: PathBuf,
    root: PathBuf,
    /// As in `requests>=2`.
    declared: Vec<String>,
    /// The name and the text of each requirements file.
    lists: Vec<(&'static str, String)>,
}

pub(super) fn projects(root: &Path, folders: &[Folder]) -> Vec<PythonProject> {
    let is_needed = |folder: &&Folder| {
        let is_locked = Manager::ALL.iter().any(|manager| folder.has(&manager.lock_file()));
        let stands_alone = folder.is_root() || is_locked && !folder.is_aside();
        is_project(folder) && (stands_alone || !folder.venvs.is_empty())
    };
    folders.iter().filter(is_needed).map(|folder| PythonProject::read(root, folder)).collect()
}

impl PythonProject {
    fn read(root: &Path, folder: &Folder) -> Self {
        let read = |name| text::read(&root.join(&folder.path).join(name)).ok();
        let manifest: Value = read("pyproject.toml").and_then(|text| toml::from_str(&text).ok()).unwrap_or_default();
        let project = &manifest["project"];
        let groups = [&project["optional-dependencies"], &manifest["dependency-groups"]];
        let for_tests = groups.into_iter().flat_map(|groups| TEST_GROUPS.map(|name| &groups[name]));
        let declared = for_tests.chain([&project["dependencies"]]).filter_map(|list| list.as_array()).flatten();
        // An extra may name the project itself, which is not to be fetched from an index.
        let own_name = package_name(project["name"].as_str().unwrap_or_default());
        let declared = declared.filter_map(|entry| entry.as_str()).filter(|entry| package_name(entry) != own_name);
        Self {
            dir: folder.path.clone(),
            venv: folder.venvs.first().cloned().unwrap_or_else(|| folder.path.join(VENV)),
            root: root.to_owned(),
            declared: declared.map(Into::into).collect(),
            lists: REQUIREMENTS.iter().filter_map(|&name| Some((name, read(name)?))).collect(),
        }
    }

    /// Whether a plainly named requirement is absent. One with a marker may not be meant for this machine.
    fn lacks_something(&self, site_packages: &Path) -> bool {
        let entries = fs::read_dir(site_packages).into_iter().flatten().flatten();
        let names =
            entries.filter_map(|entry| entry.file_name().into_string().ok()).filter(|name| name.ends_with("-info"));
        let installed: BTreeSet<_> = names.filter_map(|name| Some(package_name(name.split('-').next()?))).collect();
        let listed = self.lists.iter().flat_map(|(_, text)| text.lines().map(str::trim));
        let is_plain = |entry: &&str| entry.starts_with(char::is_alphanumeric) && !entry.contains([';', '/']);
        let mut wanted = self.declared.iter().map(String::as_str).chain(listed).filter(is_plain);
        wanted.any(|entry| !installed.contains(&package_name(entry)))
    }

    fn pip_command(&self) -> Option<String> {
        let lists = self.lists.iter().flat_map(|(name, _)| ["-r", name]);
        let wanted = shlex::try_join(lists.chain(self.declared.iter().map(String::as_str))).ok();
        let wanted = wanted.filter(|wanted| !wanted.is_empty())?;
        let name = shlex::try_quote(self.venv.file_name()?.to_str()?).ok()?;
        let pip = format!("{name}/bin/python -m pip install --disable-pip-version-check {wanted}");
        let venv = self.root.join(&self.venv);
        Some(match site_packages(&venv) {
            // The project ran on the machine's packages so far, and still needs them.
            None => format!("python3 -m venv --system-site-packages {name} && {pip}"),
            Some(folder) if folder.join("pip").exists() => pip,
            Some(_) => format!("uv pip install --python {name}/bin/python {wanted}"),
        })
    }
}

/// The name at the start of a requirement, spelt as in a `.dist-info` folder.
fn package_name(requirement: &str) -> String {
    let name = requirement.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next().unwrap_or_default();
    name.to_lowercase().replace(['-', '.'], "_")
}

impl Packages for PythonProject {
    fn dir(&self) -> &Path {
        &self.dir
    }

    fn folders(&self) -> Vec<PathBuf> {
        vec![self.venv.clone()]
    }

    fn digest(&self) -> String {
        let read = |manager: &Manager| text::read(&self.root.join(&self.dir).join(manager.lock_file())).ok();
        let lock: Vec<_> = Manager::ALL.iter().filter_map(read).collect();
        survey::digest(self.declared.iter().chain(self.lists.iter().map(|(_, text)| text)).chain(&lock))
    }

    fn install_command(&self, changed: bool) -> Option<String> {
        let installed = site_packages(&self.root.join(&self.venv));
        let is_behind = changed || installed.as_ref().is_some_and(|folder| self.lacks_something(folder));
        let command = match Manager::of(&self.root.join(&self.dir)).filter(|_| self.venv.ends_with(VENV)) {
            Some(Manager::Uv) => "uv sync --frozen --inexact",
            Some(Manager::Poetry) => "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction",
            None => return is_behind.then(|| self.pip_command()).flatten(),
        };
        (is_behind || installed.is_none()).then(|| command.into())
    }
}
