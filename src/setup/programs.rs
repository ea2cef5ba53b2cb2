//! The programs that a project's checks need, and how to get one that is missing.

use std::collections::BTreeSet;
use std::process::Command;

use crate::process::printed_by;
use crate::project::Project;
use crate::verify;
use crate::workspace::provision::Provision;

const REMEDIES: &[(&str, &str)] = &[
    ("bash", "install bash, which runs every check"),
    ("bun", "install it with `npm install -g bun`"),
    ("cargo", "install Rust from https://rustup.rs"),
    ("go", "install Go from https://go.dev/dl"),
    ("make", "install make; on macOS, `xcode-select --install` does"),
    ("npm", "install Node.js from https://nodejs.org"),
    ("pnpm", "install it with `npm install -g pnpm`"),
    ("poetry", "install it with `pipx install poetry`"),
    ("pytest", "install it with `python3 -m pip install pytest`, or set `test_command` in planwave.toml"),
    ("uv", "install it with `pipx install uv`"),
    ("yarn", "install it with `npm install -g yarn`, or run `corepack enable`"),
];

/// Without these programs a run falls back on plain Python, which may lack the project's packages.
const BY_LOCK_FILE: [(&str, &str); 2] = [("uv.lock", "uv"), ("poetry.lock", "poetry")];
const SHELL_WORDS: &[&str] = &["cd", "exit", "export", "for", "if", "set", "source", "time", "while"];

/// What the project's build, tests and lock files call for, and is neither on the `PATH` nor among its packages.
pub(super) fn missing(project: &Project) -> BTreeSet<String> {
    let Project { root, settings, .. } = project;
    let commands = verify::project_commands(settings, root);
    let called = commands.iter().filter_map(|each| each.command.rsplit("&&").next()?.split_whitespace().next());
    let is_name = |word: &&str| word.chars().all(|c| c.is_alphanumeric() || c == '-') && !SHELL_WORDS.contains(word);
    let locked = BY_LOCK_FILE.iter().filter(|(lock, _)| root.join(lock).exists()).map(|(_, program)| *program);
    let own_path = Provision::detect(project).ok().and_then(|provision| provision.env_in_place(root).remove("PATH"));
    let path = own_path.map(Into::into).or_else(|| std::env::var_os("PATH"));
    let is_missing = |program: &&str| which::which_in(program, path.as_ref(), root).is_err();
    let lacks_pytest = |python| {
        let mut probe = Command::new(python);
        probe.args(["-c", "import importlib.util as u; print(u.find_spec('pytest'))"]);
        printed_by(probe).trim() == "None"
    };
    let pytest = commands.iter().any(|each| each.command.starts_with("python3 -m pytest"))
        && which::which_in("python3", path.as_ref(), root).is_ok_and(lacks_pytest);
    called
        .filter(is_name)
        .chain(locked)
        .filter(is_missing)
        .chain(pytest.then_some("pytest"))
        .map(str::to_owned)
        .collect()
}

pub(super) fn remedy(program: &str) -> &'static str {
    let known = REMEDIES.iter().find(|(name, _)| *name == program);
    known.map_or("install it, or set `build_command` and `test_command` in planwave.toml", |(_, remedy)| remedy)
}

/// The major version of the bash that would run checks.
pub(super) fn bash_version() -> Option<u32> {
    let mut bash = Command::new("bash");
    bash.args(["-c", "echo $BASH_VERSINFO"]);
    printed_by(bash).trim().parse().ok()
}
