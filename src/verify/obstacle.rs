//! Recognises, from what it printed, a check that never got as far as judging anything.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use crate::plan::FilePattern;

/// The check's `$0`, which tells its own shell's complaints from those that a test prints.
pub(super) const SHELL_NAME: &str = "planwave-check";

const UTILITIES: &[&str] = &[
    "awk", "cat", "cut", "diff", "egrep", "find", "grep", "head", "jq", "ls", "make", "node", "rg", "sed", "sort",
    "stat", "tail", "tr", "wc", "xargs",
];

/// What follows `grep: ` and the like when the arguments are wrong.
const UTILITY_COMPLAINTS: &[&str] = &[
    "invalid option",
    "unrecognized option",
    "illegal option",
    "unknown option",
    "Unknown option",
    "bad option",
    "unknown predicate",
    "unrecognized flag",
    "Unmatched",
    "Invalid regular",
    "Invalid range",
    "Trailing backslash",
    "regex parse error",
    "-e expression #",
];

/// The start of a line, and other text that shows it to come from the tool and not from the program under test.
const USAGE_ERRORS: &[(&str, &str)] = &[
    ("error: unexpected argument", "Usage: cargo "),
    ("error: no such command", "cargo"),
    ("error: Unrecognized option", "cargo test"),
    ("ERROR: usage: ", "error: unrecognized arguments"),
    ("flag provided but not defined", "usage: go "),
    ("error TS5023: Unknown compiler option", "'--"),
    ("CACError: Unknown option", "vitest"),
    ("● Unrecognized CLI Parameter", ""),
    ("usage: git ", ""),
];

/// What a tool says when the project has not set it up, and the file in which it would be.
const NOT_SET_UP: &[(&str, &str)] = &[
    ("npm error Missing script", "package.json"),
    ("npm ERR! Missing script", "package.json"),
    ("npm error enoent Could not read package.json", "package.json"),
    ("npm ERR! enoent Could not read package.json", "package.json"),
    ("npm error could not determine executable to run", "package.json"),
    ("npm error npx canceled due to missing packages", "package.json"),
    ("ERR_PNPM_NO_SCRIPT", "package.json"),
    ("ERR_PNPM_NO_IMPORTER_MANIFEST_FOUND", "package.json"),
    ("error Command \"", "package.json"),
    ("Usage Error: Couldn't find a script named", "package.json"),
    ("error: Script not found \"", "package.json"),
    ("error: could not find `Cargo.toml`", "Cargo.toml"),
    ("go: go.mod file not found", "go.mod"),
    ("go: cannot find main module", "go.mod"),
    ("error: Failed to spawn: `", "pyproject.toml"),
    ("make: *** No rule to make target", "Makefile"),
    ("make: *** No targets specified", "Makefile"),
];

const PYTHON_TOOLS: &[&str] = &["pytest", "mypy", "ruff", "black", "flake8", "pylint", "pyright", "coverage", "pip"];

#[derive(Debug, PartialEq)]
pub(super) enum Obstacle {
    NoProgram(String),
    /// A syntax or usage error, in the tool's own words.
    Misused(String),
    NoScript(PathBuf),
    NotExecutable(PathBuf),
    NoFolder(PathBuf),
    NotSetUp {
        message: String,
        manifest: &'static str,
    },
}

impl Obstacle {
    /// Whether the task, which was to write `files`, should have removed this obstacle.
    pub(super) fn is_undone_work(&self, files: &[FilePattern]) -> bool {
        // The check may have changed folder first, so its paths can lack their beginning.
        let declared = |path: &Path| {
            let inside = |file: &Path| file.ancestors().any(|folder| folder.ends_with(path));
            files.iter().any(|file| file.matches(path) || inside(Path::new(file.as_str())))
        };
        match self {
            Self::NoProgram(_) | Self::Misused(_) => false,
            Self::NoScript(path) | Self::NotExecutable(path) => files.is_empty() || declared(path),
            Self::NoFolder(path) => declared(path),
            Self::NotSetUp { manifest, .. } => declared(Path::new(manifest)),
        }
    }

    /// Whether a check that met this obstacle and still succeeded has shown nothing.
    pub(super) fn spoils_a_pass(&self) -> bool {
        matches!(self, Self::NoProgram(_) | Self::Misused(_) | Self::NoFolder(_))
    }
}

impl Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoProgram(name) => write!(f, "`{name}` is not installed"),
            Self::Misused(message) => write!(f, "the command is wrong: {message}"),
            Self::NoScript(path) => write!(f, "`{}` does not exist", path.display()),
            Self::NotExecutable(path) => write!(f, "`{}` is not executable", path.display()),
            Self::NoFolder(path) => write!(f, "there is no folder `{}`", path.display()),
            Self::NotSetUp { message, .. } => write!(f, "the project is not set up for this command: {message}"),
        }
    }
}

pub(super) fn find(status: i32, output: &str, workdir: &Path) -> Option<Obstacle> {
    let lines = || output.lines().map(str::trim);
    let of_our_shell = |line: &str| shell_complaint(line.strip_prefix(SHELL_NAME)?, workdir);
    // A passing test suite may print anything, but not as its only line.
    let believed = status != 0 || lines().count() == 1;
    let of_tools = |line| tool_complaint(line, status, output, workdir).filter(|_| believed);
    let by_status = || match status {
        126 | 127 => Some(Obstacle::Misused(format!("a program that it needs could not be started (status {status})"))),
        _ => None,
    };
    lines().find_map(of_our_shell).or_else(|| lines().find_map(of_tools)).or_else(by_status)
}

/// Reads what follows a shell's name, such as `: line 1: cd: web: No such file or directory`.
fn shell_complaint(message: &str, workdir: &Path) -> Option<Obstacle> {
    if message.contains("syntax error") || message.contains("unexpected EOF") {
        return Some(Obstacle::Misused(message.rsplit(": ").next()?.to_owned()));
    }
    let local = |path: &str| {
        let path = Path::new(path);
        path.strip_prefix(workdir).or_else(|_| path.strip_prefix(".")).unwrap_or(path).to_owned()
    };
    let (before, complaint) = message.rsplit_once(": ")?;
    let subject = before.rsplit(": ").next()?.trim_start_matches("cannot open ");
    let path = local(subject);
    let is_tool = path.is_absolute() || ["node_modules/", "venv/"].iter().any(|folder| subject.contains(folder));
    match complaint {
        _ if before.contains(": cd: ") => Some(Obstacle::NoFolder(path)),
        "command not found" => Some(Obstacle::NoProgram(subject.into())),
        "No such file or directory" | "No such file" if is_tool => Some(Obstacle::NoProgram(subject.into())),
        "No such file or directory" | "No such file" => Some(Obstacle::NoScript(path)),
        "Permission denied" => Some(Obstacle::NotExecutable(path)),
        _ => None,
    }
}

fn tool_complaint(line: &str, status: i32, output: &str, workdir: &Path) -> Option<Obstacle> {
    let misused = || Some(Obstacle::Misused(line.to_owned()));
    if USAGE_ERRORS.iter().any(|(start, proof)| line.starts_with(start) && output.contains(proof)) {
        return misused();
    }
    if let Some((_, manifest)) = NOT_SET_UP.iter().find(|(start, _)| line.starts_with(start)) {
        return Some(Obstacle::NotSetUp { message: line.to_owned(), manifest });
    }
    let (program, message) = line.split_once(": ")?;
    match program.rsplit('/').next()? {
        name if UTILITIES.contains(&name) && UTILITY_COMPLAINTS.iter().any(|c| message.starts_with(c)) => misused(),
        name if name.starts_with("python") => {
            let module = message.strip_prefix("No module named ").filter(|module| PYTHON_TOOLS.contains(module));
            module.map(|module| Obstacle::NoProgram(module.into()))
        }
        // Poetry says only this.
        "Command not found" if output.trim() == line => {
            Some(Obstacle::NotSetUp { message: line.to_owned(), manifest: "pyproject.toml" })
        }
        // `bash missing.sh` ends with the status of a missing program.
        "bash" | "sh" if status == 127 && message.contains("No such file") => shell_complaint(line, workdir),
        // A package's script names a tool that the package does not depend on.
        "sh" if status == 127 && message.ends_with("not found") => {
            Some(Obstacle::NotSetUp { message: line.to_owned(), manifest: "package.json" })
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tools_usage_errors_are_told_from_those_of_the_program_under_test() {
        for (output, broken) in [
            ("error: unexpected argument '-x' found\n\nUsage: cargo test [OPTIONS] [TESTNAME]", true),
            ("error: unexpected argument '--new' found\n\nUsage: shop [OPTIONS]", false),
            ("ERROR: usage: pytest [options]\npytest: error: unrecognized arguments: --cov", true),
            ("usage: shop [-h]\nshop: error: unrecognized arguments: --new", false),
            ("/usr/bin/python3: No module named pytest", true),
            ("/usr/bin/python3: No module named shop", false),
            ("Command not found: pytest", true),
            ("1 failed\nCommand not found: greet", false),
            ("error Command \"lint\" not found.", true),
            ("error Command failed with exit code 1.", false),
            ("Usage Error: Couldn't find a script named \"lint\".", true),
            ("error: Script not found \"lint\"", true),
            ("ERROR: file or directory not found: tests/test_new.py", false),
            ("npm error Missing script: \"lint\"", true),
        ] {
            assert_eq!(find(1, output, Path::new("/tree")).is_some(), broken, "{output}");
        }
    }

    #[test]
    fn a_missing_script_is_the_fault_of_the_task_that_edits_the_manifest() {
        let obstacle = find(1, "npm error Missing script: \"lint\"", Path::new("/tree")).unwrap();
        assert!(obstacle.is_undone_work(&[FilePattern::new("web/package.json")]));
        assert!(!obstacle.is_undone_work(&[FilePattern::new("web/index.js")]));
    }
}
