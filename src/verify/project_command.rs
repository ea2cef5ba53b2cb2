//! The project's own build and tests, configured or detected.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::check::{self, Site};
use super::{localise, obstacle};
use crate::event::{CheckResult, CheckRun};
use crate::plan::TestOutcome;
use crate::project::Settings;
use crate::text;
use crate::workspace::provision::{NodePackage, PythonManager};

/// Where the parts of a project without a manifest at its root usually are.
const PARTS: &[&str] = &["api", "app", "backend", "client", "frontend", "server", "ui", "web"];

/// pytest's status when it finds no test.
const NO_TESTS: i32 = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum CommandKind {
    Build,
    Test,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ProjectCommand {
    pub kind: CommandKind,
    /// A shell line.
    pub command: String,
}

impl ProjectCommand {
    pub(crate) fn run(&self, site: &Site) -> CheckRun {
        let script = localise(&self.command, site.workdir, site.project_root);
        let verdict = |result, detail| CheckRun::new(&self.command, result, detail);
        match check::run_script(&script, site) {
            Err((result, detail)) => CheckRun { partial: true, ..verdict(result, detail) },
            Ok((0, output)) => check::success(&self.command, &output, &[], &[]),
            Ok((NO_TESTS, _)) if script.contains("pytest") => CheckRun {
                tests: Some(TestOutcome::NoneRan),
                ..verdict(CheckResult::NotChecked, "it found no tests".into())
            },
            Ok((status, output)) => match obstacle::find(status, &output, site.workdir) {
                Some(obstacle) => verdict(CheckResult::CouldNotRun, check::detail(&obstacle.to_string(), &output)),
                None => check::failure(&self.command, status, &output, site.workdir),
            },
        }
    }
}

/// The builds, then the tests, of the tree in `dir`. Finding them starts no process.
pub(crate) fn project_commands(settings: &Settings, dir: &Path) -> Vec<ProjectCommand> {
    let of_kind = |(kind, configured): (CommandKind, &Option<String>)| {
        let lines = configured.clone().map_or_else(|| detect_with_parts(kind, dir), |line| vec![line]);
        lines.into_iter().filter(|line| !line.trim().is_empty()).map(move |command| ProjectCommand { kind, command })
    };
    let kinds = [(CommandKind::Build, &settings.build_command), (CommandKind::Test, &settings.test_command)];
    kinds.into_iter().flat_map(of_kind).collect()
}

fn detect_with_parts(kind: CommandKind, dir: &Path) -> Vec<String> {
    let at_root = detect(kind, dir);
    if !at_root.is_empty() {
        return at_root;
    }
    let in_part = |part| detect(kind, &dir.join(part)).into_iter().map(move |line| format!("cd {part} && {line}"));
    PARTS.iter().filter(|part| dir.join(part).is_dir()).flat_map(in_part).collect()
}

fn detect(kind: CommandKind, dir: &Path) -> Vec<String> {
    // A Makefile's target says how this project wants it done, whatever tools lie behind it.
    let is_target = |line: &str| {
        line.split_once(':').is_some_and(|(name, rest)| name.trim_end() == kind.to_string() && !rest.starts_with('='))
    };
    let mut makefiles = ["GNUmakefile", "Makefile", "makefile"].iter().flat_map(|name| text::read(&dir.join(name)));
    if makefiles.any(|makefile| makefile.lines().any(is_target)) {
        return vec![format!("make {kind}")];
    }

    let by_manifest = [
        ("Cargo.toml", CommandKind::Build, "cargo build"),
        // Every failure must be named, or an old one would hide a new one.
        ("Cargo.toml", CommandKind::Test, "cargo test --no-fail-fast"),
        // Otherwise a module of one program leaves it in the folder.
        ("go.mod", CommandKind::Build, "go build -o /dev/null ./..."),
        ("go.mod", CommandKind::Test, "go test ./..."),
        ("mix.exs", CommandKind::Test, "mix test"),
        ("Package.swift", CommandKind::Test, "swift test"),
        ("gradlew", CommandKind::Test, "./gradlew test"),
        ("mvnw", CommandKind::Test, "./mvnw test"),
    ];
    let found = by_manifest.iter().filter(|(file, of_kind, _)| *of_kind == kind && dir.join(file).is_file());
    let python = (kind == CommandKind::Test).then(|| python_tests(dir)).flatten();
    node_script(kind, dir).into_iter().chain(found.map(|(_, _, line)| *line).chain(python).map(Into::into)).collect()
}

fn node_script(kind: CommandKind, dir: &Path) -> Option<String> {
    let package = NodePackage::read(dir)?;
    let is_real = |script: &str| !script.trim().is_empty() && !script.contains("no test specified");
    // Breaking the manifest must not be a way to lose the tests.
    let is_due =
        package.script(&kind.to_string()).is_some_and(is_real) || package.is_broken() && kind == CommandKind::Test;
    if !is_due && kind == CommandKind::Test && package.manager() == "bun" {
        return holds_bun_tests(dir).then(|| "bun test".into());
    }
    is_due.then(|| match (package.manager(), kind) {
        // `bun test` is Bun's own runner, not the script.
        (manager @ "bun", _) | (manager, CommandKind::Build) => format!("{manager} run {kind}"),
        (manager, CommandKind::Test) => format!("{manager} test"),
    })
}

/// Bun has a runner of its own, so its projects often have no `test` script.
fn holds_bun_tests(dir: &Path) -> bool {
    let is_own = |name: &str| name != "node_modules" && !name.starts_with('.');
    let walk = walkdir::WalkDir::new(dir).min_depth(1).max_depth(3).into_iter();
    let files = walk.filter_entry(|entry| is_own(&entry.file_name().to_string_lossy())).flatten();
    let mut tests =
        files.filter(|file| [".test.", ".spec."].iter().any(|mark| file.file_name().to_string_lossy().contains(mark)));
    tests.any(|file| text::read(file.path()).is_ok_and(|source| source.contains("bun:test")))
}

fn python_tests(dir: &Path) -> Option<&'static str> {
    let is_test = |name: &str| name.starts_with("test_") && name.ends_with(".py") || name.ends_with("_test.py");
    let holds_tests = |(folder, depth): (&str, usize)| {
        let mut files = walkdir::WalkDir::new(dir.join(folder)).max_depth(depth).into_iter().flatten();
        files.any(|file| is_test(&file.file_name().to_string_lossy()))
    };
    let is_configured = text::read(&dir.join("pyproject.toml")).is_ok_and(|text| text.contains("[tool.pytest"));
    let mut test_folders = [("", 1), ("tests", 3), ("test", 3)].into_iter();
    let has_tests = is_configured || dir.join("pytest.ini").exists() || test_folders.any(holds_tests);
    // A virtual environment comes first on the `PATH`.
    has_tests.then(|| match PythonManager::of(dir) {
        Some(PythonManager::Uv) => "uv run pytest",
        Some(PythonManager::Poetry) => "poetry run pytest",
        None if is_configured || which::which("pytest").is_ok() => "python3 -m pytest",
        None => unittest_command(dir).unwrap_or("python3 -m pytest"),
    })
}

/// Only where unittest is sure to find every test: they lie in one folder, and none is written for pytest.
fn unittest_command(dir: &Path) -> Option<&'static str> {
    let is_own = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with('.') && name != "node_modules" && !entry.path().join("pyvenv.cfg").exists()
    };
    let files = walkdir::WalkDir::new(dir).min_depth(1).into_iter().filter_entry(is_own);
    let mut folders = BTreeSet::new();
    for file in files.flatten() {
        let name = file.file_name().to_string_lossy();
        let is_setting =
            name.starts_with("requirements") || ["pyproject.toml", "setup.cfg", "tox.ini"].contains(&&*name);
        let asks_for_pytest = is_setting && text::read(file.path()).is_ok_and(|text| text.contains("pytest"));
        if asks_for_pytest || name == "conftest.py" || name == "pytest.ini" || name.ends_with("_test.py") {
            return None;
        }
        if name.starts_with("test_") && name.ends_with(".py") {
            let source = text::read(file.path()).ok()?;
            if !source.contains("TestCase") || source.contains("pytest") || source.contains("\ndef test") {
                return None;
            }
            folders.insert(file.path().parent()?.strip_prefix(dir).ok()?.to_str()?.to_owned());
        }
    }
    match &Vec::from_iter(folders)[..] {
        [folder] if folder.is_empty() || dir.join(folder).join("__init__.py").exists() && !folder.contains('/') => {
            Some("python3 -m unittest")
        }
        [folder] if folder == "tests" => Some("python3 -m unittest discover -s tests"),
        [folder] if folder == "test" => Some("python3 -m unittest discover -s test"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn detected(files: &[(&str, &str)]) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        for (path, contents) in files {
            text::write_atomically(&folder.path().join(path), contents).unwrap();
        }
        [CommandKind::Build, CommandKind::Test]
            .iter()
            .flat_map(|&kind| detect_with_parts(kind, folder.path()))
            .collect()
    }

    #[test]
    fn unittest_is_used_only_where_it_finds_every_test() {
        let plain = "class T(unittest.TestCase):\n    def test_a(self): pass\n";
        for (other, source, expected) in [
            ("tests/test_b.py", plain, Some("python3 -m unittest discover -s tests")),
            ("tests/__init__.py", "", Some("python3 -m unittest")),
            ("tests/test_b.py", "def test_b(): pass", None),
            ("tests/unit/test_b.py", plain, None),
            ("shop/tests/test_b.py", plain, None),
            ("requirements-dev.txt", "pytest", None),
            ("conftest.py", "", None),
        ] {
            let folder = tempfile::tempdir().unwrap();
            for (path, contents) in [("tests/test_a.py", plain), (other, source)] {
                text::write_atomically(&folder.path().join(path), contents).unwrap();
            }
            assert_eq!(unittest_command(folder.path()), expected, "{other}");
        }
    }

    #[test]
    fn commands_follow_the_files_of_the_project() {
        let scripts = ("package.json", "\u{feff}{\"scripts\": {\"build\": \"tsc\", \"test\": \"vitest\"}}");
        assert_eq!(detected(&[scripts]), ["npm run build", "npm test"]);
        assert_eq!(detected(&[scripts, ("pnpm-lock.yaml", "")]), ["pnpm run build", "pnpm test"]);
        assert_eq!(detected(&[scripts, ("bun.lock", "")]), ["bun run build", "bun run test"]);
        assert_eq!(
            detected(&[("go.mod", ""), ("Makefile", "test: x\r\nbuild := 1")]),
            ["go build -o /dev/null ./...", "make test"]
        );
        assert_eq!(
            detected(&[("frontend/package.json", scripts.1), ("backend/tests/unit/test_a.py", "")]),
            ["cd frontend && npm run build", "cd backend && python3 -m pytest", "cd frontend && npm test"]
        );
    }

    #[test]
    fn placeholders_are_no_commands() {
        let package = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
        assert_eq!(detected(&[("package.json", package), ("pyproject.toml", ""), ("Makefile", "all:")]), [""; 0]);
    }
}
