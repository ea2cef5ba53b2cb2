//! The variables that make `python`, `pytest` and `cargo` mean the worktree's own.

use std::collections::BTreeMap;
use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use super::copy::without_dots;
use super::python;
use super::survey::{Folder, NODE_MODULES};
use crate::text;

type Env = BTreeMap<String, String>;

/// Puts the tree's installed tools on the `PATH`.
pub(super) fn for_tools(root: &Path, folders: &[Folder]) -> Env {
    let venvs: Vec<_> =
        folders.iter().flat_map(|folder| &folder.venvs).map(|venv| without_dots(&root.join(venv))).collect();
    let node = folders.iter().filter(|folder| folder.has(NODE_MODULES) && folder.path.iter().all(|part| part == ".."));
    let node = node.map(|folder| without_dots(&root.join(&folder.path)).join("node_modules/.bin"));
    let mut env = Env::new();
    prepend(&mut env, "PATH", venvs.iter().map(|venv| venv.join("bin")).chain(node).collect());
    env.extend(venvs.first().map(|venv| ("VIRTUAL_ENV".into(), venv.display().to_string())));
    if folders.iter().any(python::is_project) || !venvs.is_empty() {
        // Python would take a cached module for current after a same-sized edit within the second.
        env.insert("PYTHONDONTWRITEBYTECODE".into(), "1".into());
    }
    env
}

/// [`for_tools`], and whatever keeps settings made for the checkout from leading back to it.
pub(super) fn for_worktree(workdir: &Path, checkout: &Path, folders: &[Folder]) -> Env {
    let mut env = for_tools(workdir, folders);
    // direnv and the like put folders of the checkout on these paths.
    for name in ["PATH", "PYTHONPATH", "NODE_PATH"] {
        let listed = search_path(&env, name);
        if listed.iter().any(|folder| folder.starts_with(checkout)) {
            let with_twin = |folder: PathBuf| {
                let twin = folder.strip_prefix(checkout).ok().map(|inside| workdir.join(inside));
                twin.into_iter().chain([folder])
            };
            set_search_path(&mut env, name, listed.into_iter().flat_map(with_twin));
        }
    }
    // The machine's Python may hold an editable install of the checkout, which `PYTHONPATH` outranks.
    let sees_machine = |venv: &String| {
        text::read(&Path::new(venv).join("pyvenv.cfg")).is_ok_and(|settings| settings.contains("site-packages = true"))
    };
    if env.get("VIRTUAL_ENV").is_none_or(sees_machine) {
        let packages = folders.iter().filter(|folder| folder.has("pyproject.toml") || folder.has("setup.py"));
        let packages = packages.filter(|folder| folder.path.iter().count() <= 1);
        prepend(&mut env, "PYTHONPATH", packages.map(|folder| import_root(&workdir.join(&folder.path))).collect());
    }
    // In a shared target folder Cargo takes one worktree's build for another's.
    if let Some(crate_folder) = folders.iter().find(|folder| folder.has("Cargo.toml")).filter(|_| shares_target_dir()) {
        let own = without_dots(&workdir.join(&crate_folder.path)).join("target");
        env.insert("CARGO_TARGET_DIR".into(), own.display().to_string());
    }
    env
}

fn prepend(env: &mut Env, name: &str, first: Vec<PathBuf>) {
    if !first.is_empty() {
        let rest = search_path(env, name);
        set_search_path(env, name, first.into_iter().chain(rest));
    }
}

/// The folders in a variable, as set so far or else as inherited.
fn search_path(env: &Env, name: &str) -> Vec<PathBuf> {
    env.get(name).map(Into::into).or_else(|| env::var_os(name)).iter().flat_map(env::split_paths).collect()
}

fn set_search_path(env: &mut Env, name: &str, folders: impl Iterator<Item = PathBuf>) {
    let joined = env::join_paths(folders).ok().and_then(|joined| joined.into_string().ok());
    env.extend(joined.map(|joined| (name.into(), joined)));
}

/// `src` in a project laid out that way, else the project's folder.
fn import_root(dir: &Path) -> PathBuf {
    let src = dir.join("src");
    let holds_a_package =
        fs::read_dir(&src).into_iter().flatten().flatten().any(|entry| entry.path().join("__init__.py").exists());
    if holds_a_package && !src.join("__init__.py").exists() { src } else { dir.components().collect() }
}

fn shares_target_dir() -> bool {
    let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    let config = cargo_home.and_then(|home| text::read(&home.join("config.toml")).ok()).unwrap_or_default();
    config.contains("target-dir")
        || ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"].iter().any(|name| env::var_os(name).is_some())
}
