//! Finds the project's root and reads what configures it.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::gsd::Branching;
use super::{GsdConfig, PLANNING, ProjectError, SETTINGS_FILE, Settings};
use crate::diagnostic::Diagnostic;
use crate::text;

#[derive(Debug, Clone)]
pub(crate) struct Project {
    /// Canonical.
    pub root: PathBuf,
    /// Set if `root` stands in for this checkout of the user's, as under `--pr`.
    pub stands_in_for: Option<PathBuf>,
    /// Where the user stands; the paths that they type start here.
    pub directory: PathBuf,
    /// The absolute path given with `--config`.
    pub config_file: Option<PathBuf>,
    pub settings: Settings,
    pub gsd: GsdConfig,
    /// What was odd in the settings files.
    pub warnings: Vec<Diagnostic>,
}

impl Project {
    /// Finds the project around `start`, without starting a process. A relative `config` starts there too.
    pub(crate) fn discover(start: &Path, config: Option<&Path>) -> Result<Self, ProjectError> {
        let root = Self::find_root(start)?;
        let directory = canonical_folder(start)?;
        let config_file = config.map(|file| directory.join(file));
        let mut warnings = Vec::new();
        let gsd = GsdConfig::read(&root, &mut warnings);
        let settings = Settings::load(&root, config_file.as_deref(), &gsd, &mut warnings)?;
        Ok(Self { root, stands_in_for: None, directory, config_file, settings, gsd, warnings })
    }

    /// For stopping a run, which a mistake in the settings must not prevent.
    pub(crate) fn without_settings(root: PathBuf) -> Self {
        let (settings, gsd) = (Settings::default(), GsdConfig::read(&root, &mut Vec::new()));
        Self {
            directory: root.clone(),
            root,
            stands_in_for: None,
            config_file: None,
            settings,
            gsd,
            warnings: Vec::new(),
        }
    }

    /// The nearest folder upward with `.planning/` or `planwave.toml`, else git's top level, else `start`.
    pub(crate) fn find_root(start: &Path) -> Result<PathBuf, ProjectError> {
        let start = canonical_folder(start)?;
        let marked = start.ancestors().find(|dir| dir.join(PLANNING).is_dir() || dir.join(SETTINGS_FILE).is_file());
        let top_from = |from: &Path| start.ancestors().find(|dir| from.starts_with(dir) && is_repository(dir));
        // Marks that lie outside git, as in a home folder, are not about a repository below them.
        let is_foreign = |marked: &Path| {
            top_from(marked).is_none() && top_from(&start).is_some_and(|top| !has_sub_repo(marked, top))
        };
        let root = marked.filter(|marked| !is_foreign(marked)).or_else(|| top_from(&start));
        Ok(root.unwrap_or(&start).to_owned())
    }

    /// The same project and settings, with its files at `root` and on whatever branch is checked out there.
    pub(crate) fn with_stand_in(&self, root: &Path) -> Self {
        let gsd = GsdConfig { branching: Branching::None, ..self.gsd.clone() };
        let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
        Self { root, stands_in_for: Some(self.users_root().to_owned()), gsd, ..self.clone() }
    }

    pub(crate) fn has_stand_in(&self) -> bool {
        self.stands_in_for.is_some()
    }

    /// The root of the user's own checkout.
    pub(crate) fn users_root(&self) -> &Path {
        self.stands_in_for.as_deref().unwrap_or(&self.root)
    }

    pub(crate) fn planning(&self) -> PathBuf {
        self.root.join(PLANNING)
    }

    /// The name of the root folder.
    pub(crate) fn name(&self) -> String {
        self.users_root().file_name().map_or_else(|| "project".into(), |name| name.to_string_lossy().into_owned())
    }

    /// An existing path that the user typed, as a path from the root. `None` if it is missing or lies outside.
    pub(crate) fn locate(&self, typed: &Path) -> Option<PathBuf> {
        let candidates = [self.directory.join(typed), self.root.join(typed)];
        let real = candidates.iter().find_map(|path| path.canonicalize().ok())?;
        // `.planning` may be a link to a folder elsewhere.
        let in_planning = self.planning().canonicalize().ok().and_then(|planning| {
            real.strip_prefix(planning).ok().map(|rest| Path::new(PLANNING).join(rest).components().collect())
        });
        in_planning
            .or_else(|| real.strip_prefix(&self.root).or(real.strip_prefix(self.users_root())).ok().map(Path::to_owned))
    }
}

/// Codex's sandbox puts an empty `.git` in each folder that it may write to, `/tmp` included, while a command runs.
fn is_repository(dir: &Path) -> bool {
    dir.join(".git").is_file() || dir.join(".git/HEAD").exists()
}

/// Whether GSD's config in `root` lists the repository at `top`.
fn has_sub_repo(root: &Path, top: &Path) -> bool {
    let text = text::read(&root.join(PLANNING).join("config.json")).unwrap_or_default();
    let config: Value = serde_json::from_str(&text).unwrap_or_default();
    let lists = [&config["sub_repos"], &config["planning"]["sub_repos"]].into_iter().filter_map(Value::as_array);
    lists.flatten().filter_map(Value::as_str).any(|folder| top.starts_with(root.join(folder)))
}

fn canonical_folder(path: &Path) -> Result<PathBuf, ProjectError> {
    path.canonicalize().ok().filter(|real| real.is_dir()).ok_or_else(|| ProjectError::NoFolder(path.to_owned()))
}
