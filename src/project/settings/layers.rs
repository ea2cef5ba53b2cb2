//! Layers the sources: variables, the project's file, the user's file, GSD's config.

use std::path::{Path, PathBuf};
use std::{env, io};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Settings, file};
use crate::diagnostic::Diagnostic;
use crate::project::{GsdConfig, ProjectError, SETTINGS_FILE};
use crate::text;

impl Settings {
    pub(in crate::project) fn load(
        root: &Path,
        config_file: Option<&Path>,
        gsd: &GsdConfig,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, ProjectError> {
        let mut merged = variables()?;
        let project_file = config_file.map_or_else(|| root.join(SETTINGS_FILE), Path::to_owned);
        let user_file = user_file().filter(|file| *file != project_file);
        for path in std::iter::once(project_file).chain(user_file) {
            let shown = path.strip_prefix(root).unwrap_or(&path);
            match text::read(&path) {
                Ok(text) => fill_in(&mut merged, file::parse(shown, &text, warnings)?),
                Err(error) if is_absent(&error) && Some(&*path) != config_file => {}
                Err(source) => return Err(ProjectError::UnreadableSettings { path: shown.to_owned(), source }),
            }
        }
        fill_in(&mut merged, Value::Object(gsd.settings.clone()));

        let mut settings = Self::deserialize(merged)
            .map_err(|error| ProjectError::UnreadableSettings { path: SETTINGS_FILE.into(), source: error.into() })?;
        settings.worktree_dir = settings.worktree_dir.map(|dir| absolute(root, &dir));
        // Agents run in worktrees, where a relative program would be missing or out of date.
        let programs = settings.harness.values_mut().filter_map(|harness| harness.command.as_mut()?.first_mut());
        for program in programs.filter(|program| program.contains('/')) {
            *program = absolute(root, Path::new(program)).to_string_lossy().into_owned();
        }
        Ok(settings)
    }
}

/// A path from the home folder if it starts with `~`, else from the project root.
fn absolute(root: &Path, path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => root.join(path).components().collect(),
    }
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

fn user_file() -> Option<PathBuf> {
    let chosen = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(chosen.or_else(|| Some(env::home_dir()?.join(".config")))?.join("planwave").join(SETTINGS_FILE))
}

/// Adds what only the lower layer sets. Tables merge key by key; lists do not.
fn fill_in(higher: &mut Value, lower: Value) {
    let (Value::Object(higher), Value::Object(lower)) = (higher, lower) else { return };
    for (key, value) in lower {
        match higher.get_mut(&key) {
            Some(set) => fill_in(set, value),
            None => drop(higher.insert(key, value)),
        }
    }
}

/// The layer of `PLANWAVE_*` variables: one for each setting that is not a table. An empty one is unset.
fn variables() -> Result<Value, ProjectError> {
    let mut layer = json!({});
    for (key, default) in file::defaults::<Settings>().into_iter().filter(|(_, default)| !default.is_object()) {
        let name = format!("PLANWAVE_{}", key.to_uppercase());
        let Some(text) = env::var(&name).ok().filter(|text| !text.trim().is_empty()) else { continue };
        let value = match text.trim().to_lowercase().as_str() {
            "1" | "true" | "yes" | "on" if default.is_boolean() => true.into(),
            "0" | "false" | "no" | "off" if default.is_boolean() => false.into(),
            number if default.is_number() || key == "budget" => number.parse().unwrap_or_else(|_| json!(text)),
            _ => text.trim().into(),
        };
        if let Err(error) = Settings::deserialize(json!({ &key: value })) {
            return Err(ProjectError::BadVariable {
                name,
                value: text,
                reason: file::plain_reason(&error.to_string()),
            });
        }
        layer[key] = value;
    }
    Ok(layer)
}
