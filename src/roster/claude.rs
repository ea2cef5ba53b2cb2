//! Claude Code's agents: the user's, and those of installed plugins.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::agent::sorted_entries;
use super::{Agent, Source};
use crate::text;

pub(super) const PROJECT_AGENTS: &str = ".claude/agents";

/// The user's own agents, then each plugin's as `plugin:agent`.
pub(super) fn installed_agents(root: &Path) -> Vec<Agent> {
    let chosen = env::var_os("CLAUDE_CONFIG_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let Some(home) = chosen.or_else(|| Some(env::home_dir()?.join(".claude"))) else { return Vec::new() };
    let mut agents = Agent::read_folder(&home.join("agents"), Source::User);
    for (plugin, folder) in plugins(&home, root) {
        let named = |agent: Agent| Agent { name: format!("{plugin}:{}", agent.name), ..agent };
        agents.extend(plugin_agents(&folder).into_iter().map(named));
    }
    agents
}

/// The name and folder of each plugin that is in force in this project.
fn plugins(home: &Path, root: &Path) -> Vec<(String, PathBuf)> {
    let registry = json(&home.join("plugins/installed_plugins.json"));
    let Some(installed) = registry["plugins"].as_object() else { return cached_plugins(home) };
    let settings =
        [root.join(".claude/settings.local.json"), root.join(".claude/settings.json"), home.join("settings.json")]
            .map(|path| json(&path));
    let enabled = |key: &str| settings.iter().find_map(|file| file["enabledPlugins"][key].as_bool()).unwrap_or(true);
    let in_force = |(key, record): (&String, &Value)| {
        // The registry's first version has one record for a plugin; its second has one for each scope.
        let records = record.as_array().map_or(std::slice::from_ref(record), Vec::as_slice);
        let here =
            records.iter().find(|record| record["projectPath"].as_str().is_none_or(|path| root.starts_with(path)))?;
        Some((key.split('@').next()?.to_owned(), home.join(here["installPath"].as_str()?)))
    };
    installed.iter().filter(|(key, _)| enabled(key)).filter_map(in_force).collect()
}

/// Without a registry: the last version of each plugin in `cache/MARKETPLACE/PLUGIN/VERSION`.
fn cached_plugins(home: &Path) -> Vec<(String, PathBuf)> {
    let plugins = sorted_entries(&home.join("plugins/cache")).into_iter().flat_map(|market| sorted_entries(&market));
    plugins
        .filter_map(|plugin| Some((plugin.file_name()?.to_str()?.to_owned(), sorted_entries(&plugin).pop()?)))
        .collect()
}

/// Those in `agents/`, and those that the plugin's manifest names elsewhere.
fn plugin_agents(folder: &Path) -> Vec<Agent> {
    let manifest = json(&folder.join(".claude-plugin/plugin.json"));
    let named = manifest["agents"].as_array().map_or(std::slice::from_ref(&manifest["agents"]), Vec::as_slice);
    let paths = named.iter().filter_map(Value::as_str).chain(["agents"]).map(|path| folder.join(path));
    let read = |path: PathBuf| match path.is_dir() {
        true => Agent::read_folder(&path, Source::Plugin),
        false => Agent::read_file(path, Source::Plugin).into_iter().collect(),
    };
    paths.flat_map(read).collect()
}

fn json(path: &Path) -> Value {
    text::read(path).ok().and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}
