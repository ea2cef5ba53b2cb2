//! npm, pnpm, Yarn and Bun packages.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::survey::{self, Folder, NODE_MODULES, Packages};
use crate::plan::FilePattern;
use crate::text;

/// Each lock file, and the program that writes it.
const MANAGERS: [(&str, &str); 5] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("package-lock.json", "npm"),
];

/// One `package.json`.
pub(crate) struct NodePackage {
    dir: PathBuf,
    manifest: Value,
}

impl NodePackage {
    /// `None` if there is none.
    pub(crate) fn read(dir: &Path) -> Option<Self> {
        let path = dir.join("package.json");
        path.is_file().then(|| Self { dir: dir.to_owned(), manifest: read_json(&path) })
    }

    /// Not valid JSON. Running its package manager is the way to learn what is wrong.
    pub(crate) fn is_broken(&self) -> bool {
        !self.manifest.is_object()
    }

    pub(crate) fn script(&self, name: &str) -> Option<&str> {
        self.manifest["scripts"][name].as_str()
    }

    pub(crate) fn manager(&self) -> &'static str {
        let named = self.manifest["packageManager"].as_str().and_then(|pin| pin.split('@').next());
        let by_name = MANAGERS.iter().find(|(_, manager)| named == Some(manager));
        let by_lock = || MANAGERS.iter().find(|(lock, _)| self.dir.join(lock).exists());
        let fallback = if self.dir.join("pnpm-workspace.yaml").exists() { "pnpm" } else { "npm" };
        by_name.or_else(by_lock).map_or(fallback, |(_, manager)| manager)
    }

    /// From version 2, Yarn by default writes one file of paths instead of `node_modules`.
    fn is_plug_and_play(&self) -> bool {
        let read = |name| text::read(&self.dir.join(name)).unwrap_or_default();
        let linker = || serde_yaml::from_str::<Value>(&read(".yarnrc.yml")).unwrap_or_default()["nodeLinker"].clone();
        self.manager() == "yarn"
            && read("yarn.lock").contains("__metadata:")
            && linker().as_str().is_none_or(|name| name == "pnp")
    }

    /// Each name with the version that it asks for.
    fn dependencies(&self) -> impl Iterator<Item = (&String, &Value)> {
        ["dependencies", "devDependencies"].into_iter().filter_map(|kind| self.manifest[kind].as_object()).flatten()
    }

    fn has_member(&self, path: &Path) -> bool {
        let pnpm = text::read(&self.dir.join("pnpm-workspace.yaml")).ok();
        let pnpm: Value = pnpm.and_then(|yaml| serde_yaml::from_str(&yaml).ok()).unwrap_or_default();
        let listed = &self.manifest["workspaces"];
        let globs = [&pnpm["packages"], listed, &listed["packages"]].into_iter().filter_map(Value::as_array).flatten();
        let mut verdicts = globs.filter_map(Value::as_str).filter_map(|glob| {
            FilePattern::new(glob.trim_start_matches('!')).matches(path).then_some(!glob.starts_with('!'))
        });
        verdicts.next_back().unwrap_or(false)
    }
}

fn read_json(path: &Path) -> Value {
    text::read(path).ok().and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
}

/// A package and the members of its workspace, which one command installs.
pub(super) struct Workspace {
    /// Each with its folder from the project root, the owner first.
    packages: Vec<(PathBuf, NodePackage)>,
}

/// The workspaces in `folders` that the project is likely to need installed.
pub(super) fn workspaces(root: &Path, folders: &[Folder]) -> Vec<Workspace> {
    // A project inside a larger repository's workspace leaves installing to that.
    let is_owned = |folder: &Folder| folder.path.starts_with("..") && folder.has("package.json");
    let root_owns = !folders.iter().any(is_owned);
    let mut workspaces: Vec<Workspace> = Vec::new();
    for folder in folders.iter().filter(|folder| folder.has("package.json")) {
        let Some(package) = NodePackage::read(&root.join(&folder.path)) else { continue };
        let is_locked = MANAGERS.iter().any(|(lock, _)| folder.has(lock));
        let owns = |workspace: &&mut Workspace| {
            folder.path.strip_prefix(workspace.dir()).is_ok_and(|inside| workspace.owner().has_member(inside))
        };
        if let Some(workspace) = workspaces.iter_mut().find(owns) {
            workspace.packages.push((folder.path.clone(), package));
        } else if folder.has(NODE_MODULES) || is_locked && !folder.is_aside() || folder.is_root() && root_owns {
            workspaces.push(Workspace { packages: vec![(folder.path.clone(), package)] });
        }
    }
    workspaces
}

impl Workspace {
    fn owner(&self) -> &NodePackage {
        &self.packages[0].1
    }

    /// Whether a direct dependency is absent, or is not the version in npm's lock file.
    fn lacks_something(&self) -> bool {
        let top = &self.owner().dir;
        let lock =
            if self.owner().manager() == "npm" { read_json(&top.join("package-lock.json")) } else { Value::Null };
        let lacks = |package: &NodePackage, name: &String| {
            let folders = package.dir.ancestors().take_while(|folder| folder.starts_with(top));
            let mut places = folders.map(|folder| folder.join(NODE_MODULES).join(name));
            let Some(place) = places.find(|place| place.exists()) else { return true };
            let key = place.strip_prefix(top).unwrap_or(&place).to_string_lossy();
            let locked = &lock["packages"][&*key]["version"];
            locked.is_string() && *locked != read_json(&place.join("package.json"))["version"]
        };
        self.packages.iter().any(|(_, package)| package.dependencies().any(|(name, _)| lacks(package, name)))
    }
}

impl Packages for Workspace {
    fn dir(&self) -> &Path {
        &self.packages[0].0
    }

    fn folders(&self) -> Vec<PathBuf> {
        if self.owner().is_plug_and_play() {
            return vec![self.dir().join(".pnp.cjs")];
        }
        self.packages.iter().map(|(dir, _)| dir.join(NODE_MODULES)).collect()
    }

    fn digest(&self) -> String {
        let locks = MANAGERS.iter().flat_map(|(lock, _)| text::read(&self.owner().dir.join(lock)));
        let declared = self.packages.iter().flat_map(|(dir, package)| {
            let wanted = package.dependencies().map(|(name, version)| format!("{name} {version}"));
            wanted.chain([dir.display().to_string()])
        });
        survey::digest(locks.chain(declared))
    }

    fn install_command(&self, changed: bool) -> Option<String> {
        let declares = self.packages.len() > 1 || self.owner().dependencies().next().is_some();
        // None of these writes the lock file, which would become part of the task's commit.
        let command = match self.owner().manager() {
            "pnpm" => "pnpm install --prefer-offline --frozen-lockfile || pnpm install --prefer-offline --no-lockfile",
            "yarn" => "yarn install --frozen-lockfile",
            "bun" => "bun install --no-save",
            _ => "npm install --no-save --prefer-offline --no-audit --no-fund",
        };
        (self.owner().is_broken() || declares && (changed || self.lacks_something())).then(|| command.into())
    }
}
