//! What tools leave in a tree and can make again: neither work to commit nor work to keep.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// Names that only tools use, for a folder or a file.
const CACHES: &[&str] = &[
    ".DS_Store",
    ".angular",
    ".astro",
    ".cache",
    ".coverage",
    ".dart_tool",
    ".eslintcache",
    ".gradle",
    ".hypothesis",
    ".ipynb_checkpoints",
    ".mypy_cache",
    ".next",
    ".nox",
    ".nuxt",
    ".nyc_output",
    ".parcel-cache",
    ".phpunit.result.cache",
    ".pytest_cache",
    ".ruff_cache",
    ".sass-cache",
    ".stylelintcache",
    ".svelte-kit",
    ".terraform",
    ".tox",
    ".turbo",
    ".venv",
    ".vite",
    ".zig-cache",
    "Thumbs.db",
    "__pycache__",
    "node_modules",
];

const CACHE_ENDINGS: &[&str] = &[".egg-info", ".pyc", ".pyo", ".tsbuildinfo"];

/// Files by which a folder of any name says that a tool fills it.
const CACHE_MARKS: &[&str] = &["CACHEDIR.TAG", "CMakeCache.txt", "pyvenv.cfg"];

const PYTHON: &[&str] = &["pyproject.toml", "setup.py"];

/// Folders that builds fill, each with the files that show such a build when they lie beside it.
const OUTPUTS: &[(&str, &[&str])] = &[
    (".build", &["Package.swift"]),
    ("_build", &["mix.exs", "dune-project", "conf.py"]),
    ("build", &["build.gradle", "build.gradle.kts", "meson.build", "pubspec.yaml", "pyproject.toml", "setup.py"]),
    ("coverage", &["package.json", "Gemfile", "pubspec.yaml"]),
    ("dist", &["package.json", "pyproject.toml", "setup.py"]),
    ("htmlcov", PYTHON),
    ("playwright-report", &["package.json"]),
    ("storybook-static", &["package.json"]),
    ("target", &["Cargo.toml", "pom.xml", "build.sbt"]),
    ("test-results", &["package.json"]),
    ("zig-out", &["build.zig"]),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ByProduct {
    /// Only a tool writes there.
    Cache,
    /// The output folder of a build that the project has.
    BuildOutput,
    /// Named like one, as a source folder may be too. It takes other evidence to drop it.
    NamedLikeOutput,
}

impl ByProduct {
    /// What `path` in the tree at `root` is, with the outermost folder or file that makes it so. The caller knows
    /// better if git tracks the file or a plan names it.
    pub(crate) fn of<'a>(root: &Path, path: &'a Path) -> Option<(Self, &'a Path)> {
        classify(path, |sign| root.join(sign).exists())
    }

    /// The caches that a name alone shows, in gitignore syntax.
    pub(super) fn cache_patterns() -> String {
        format!("{}\n*{}\n", CACHES.join("\n"), CACHE_ENDINGS.join("\n*"))
    }

    /// The files at the top of a `build` folder. Builds write to folders below it, and people keep scripts there.
    pub(super) fn strangers_in(root: &Path, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let is_plain = folder.ends_with("build") && !root.join(folder).join("build.ninja").exists();
        if !is_plain || Self::of(root, folder) != Some((Self::BuildOutput, folder)) {
            return Ok(Vec::new());
        }
        let entries = fs::read_dir(root.join(folder))?.collect::<io::Result<Vec<_>>>()?;
        let files = entries.iter().filter(|entry| entry.path().is_file()).map(fs::DirEntry::file_name);
        Ok(files.filter(|name| !name.to_string_lossy().starts_with('.')).map(|name| folder.join(name)).collect())
    }

    /// That folder or file, if `path` is surely no work.
    pub(crate) fn known<'a>(root: &Path, path: &'a Path) -> Option<&'a Path> {
        Self::of(root, path).filter(|(kind, _)| *kind != Self::NamedLikeOutput).map(|(_, top)| top)
    }
}

fn classify(path: &Path, exists: impl Fn(&Path) -> bool) -> Option<(ByProduct, &Path)> {
    let kind_of = |part: &Path| {
        let name = part.file_name()?.to_string_lossy();
        let is_cache = CACHES.contains(&&*name)
            || CACHE_ENDINGS.iter().any(|ending| name.ends_with(ending))
            || CACHE_MARKS.iter().any(|mark| exists(&part.join(mark)));
        if is_cache {
            return Some(ByProduct::Cache);
        }
        let (_, builds) = OUTPUTS.iter().find(|(folder, _)| *folder == name)?;
        let is_built = builds.iter().any(|manifest| exists(&part.with_file_name(manifest)));
        Some(if is_built { ByProduct::BuildOutput } else { ByProduct::NamedLikeOutput })
    };
    let found = path.ancestors().filter_map(|part| Some((kind_of(part)?, part)));
    // Of equals this gives the last, which is the outermost.
    found.max_by_key(|(kind, _)| *kind != ByProduct::NamedLikeOutput)
}

#[cfg(test)]
mod tests {
    use super::ByProduct::{BuildOutput, Cache, NamedLikeOutput};
    use super::*;

    #[test]
    fn a_folder_is_a_by_product_by_its_name_its_mark_or_the_build_beside_it() {
        let present = ["web/package.json", "env/pyvenv.cfg"].map(Path::new);
        for (path, expected) in [
            ("src/main.py", None),
            ("src/__pycache__/a.cpython-313.pyc", Some((Cache, "src/__pycache__"))),
            ("old.pyc", Some((Cache, "old.pyc"))),
            ("env/lib/site.py", Some((Cache, "env"))),
            ("web/node_modules/a/dist/a.js", Some((Cache, "web/node_modules"))),
            ("web/dist/app.js", Some((BuildOutput, "web/dist"))),
            ("shop/build/steps.py", Some((NamedLikeOutput, "shop/build"))),
            ("shop/build/__pycache__/steps.pyc", Some((Cache, "shop/build/__pycache__"))),
            ("src/distance.rs", None),
        ] {
            let found = classify(Path::new(path), |sign| present.contains(&sign));
            assert_eq!(found, expected.map(|(kind, top)| (kind, Path::new(top))), "{path}");
        }
    }
}
