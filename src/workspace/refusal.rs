//! Telling a hook that objects to the work from one that no work could satisfy.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::hooks::{self, JUDGING_HOOKS};
use super::{Repo, Tree, WorkspaceError};
use crate::event::Commit;
use crate::process::StopFlag;
use crate::text;

/// How shells say that a program is missing. A script may go on from there, and fail for another reason.
static SHELL_LACKS: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r": \d+: (?:exec: )?(\S+): not found",
        r"command not found: (\S+)",
        r"(\S+): command not found",
        r": line \d+: (\S+): No such file",
        r"env: \W?([\w.-]+)\W?: No such file",
    ];
    Regex::new(&forms.join("|")).expect("the pattern is fixed")
});

/// How git and the managers of hooks say it.
static MANAGER_LACKS: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"cannot (?:run|exec) '?([^\s']+)'?: No such file",
        r"(?m)^(?:Executable )?`(\S+)` not found",
        r"spawn (\S+) ENOENT",
        r"No module named (pre_commit)",
    ];
    Regex::new(&forms.join("|")).expect("the pattern is fixed")
});

/// How the clients of container engines say that theirs is not there.
static ENGINE_IS_DOWN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(?:cannot|failed to|trying to) connect to (?:the docker (?:daemon|api)|podman)")
        .expect("the pattern is fixed")
});

/// A line of only these words says that a hook failed, and nothing of why.
const CLOSING_WORDS: &str = "abort aborted aborting above again and before blocked check checks code commit committing \
    did error errors exit exited failed failure fix format formatting found help hook information issues lint linter \
    linting more not pass please pre problems refused rejected run script see status tests the them try with for your";

/// Our branches differ from one worktree to the next.
static OUR_BRANCH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"planwave/[a-z]+/[\w-]+").expect("the pattern is fixed"));

/// How a rule for the names of branches is worded.
static NAMING_RULE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)branch[ -]nam|branch.* (?:must|should|does ?n[o']t|is not) (?:match|start|begin|follow|allowed)|invalid branch")
        .expect("the pattern is fixed")
});

/// What the hooks said when they refused a commit of nothing.
#[derive(Debug)]
pub(crate) struct Refusal {
    said: String,
    /// As in [`hooks::Said`].
    of_message: Option<String>,
}

impl Refusal {
    fn new(tree: &Tree, said: &str, of_message: Option<&str>) -> Self {
        let relative = |said| relative_to(tree.dir(), said);
        Self { said: relative(said), of_message: of_message.map(relative) }
    }

    /// Tries the hooks that judge commits, in a worktree at `commit`. `label` must be the caller's own.
    pub(crate) fn without_work(
        repo: &Repo,
        label: &str,
        commit: &Commit,
        message: &str,
        stop: &StopFlag,
    ) -> Result<Option<Self>, WorkspaceError> {
        if !repo.has_hook(JUDGING_HOOKS) {
            return Ok(None);
        }
        let pool = repo.pool();
        let tree = pool.lease(&pool.scratch_branch(&format!("hooks-{label}")), commit)?;
        let said = hooks::try_out(&hooks::fitted(&tree, JUDGING_HOOKS), message, stop);
        pool.release(&tree)?;
        Ok(said?.map(|said| Self::new(&tree, &said.all, said.of_message.as_deref())))
    }

    pub(crate) fn missing_program(&self) -> Option<&str> {
        named_by(&MANAGER_LACKS, &self.said).or_else(|| named_by(&SHELL_LACKS, &self.said))
    }

    pub(crate) fn reason(&self) -> String {
        let said = text::one_line(text::last_lines(&self.said, 5), 400);
        if said.is_empty() { "it gives no reason".into() } else { said }
    }

    /// Whether `said` is the same refusal. Before that of a message, `pre-commit` may say anything of the files.
    fn is_repeated_in(&self, said: &str) -> bool {
        let of_message = self.of_message.as_deref().map(letters).filter(|words| !words.is_empty());
        letters(&self.said) == letters(said) || of_message.is_some_and(|words| letters(said).ends_with(&words))
    }

    /// Whether it names a file that an agent could edit to answer it, as in "add a line to CHANGELOG.md".
    fn names_a_file_in(&self, dir: &Path) -> bool {
        // A rule for messages or branches names the file that explains it.
        let is_rule = self.of_message.is_some()
            || OUR_BRANCH.is_match(&self.said)
            || self.said.to_lowercase().contains("branch name");
        let is_log = |word: &str| ["change", "history", "news"].iter().any(|name| word.to_lowercase().contains(name));
        let is_file = |word: &&str| Path::new(word).is_relative() && dir.join(word).is_file();
        text::path_words(&self.said).filter(is_file).any(|file| !is_rule || is_log(file))
    }

    pub(crate) fn into_error(self) -> WorkspaceError {
        match self.missing_program() {
            Some(program) => WorkspaceError::HookLacksProgram { program: program.into(), said: self.reason() },
            None => WorkspaceError::HookRefusesAll(self.reason()),
        }
    }
}

/// Fails if what a hook `said` on refusing `files` is no fault of theirs, so that no agent is sent to mend it.
pub(super) fn require_objection(
    tree: &Tree,
    files: &[PathBuf],
    message: &str,
    said: &str,
    stop: &StopFlag,
) -> Result<(), WorkspaceError> {
    let refusal = Refusal::new(tree, said, None);
    let said = &refusal.said;
    let is_the_works = |program: &str| {
        let names_it = |file: &PathBuf| text::read(&tree.dir().join(file)).is_ok_and(|text| text.contains(program));
        files.iter().any(|file| Path::new(program).ends_with(file) || names_it(file))
    };
    if let Some(program) = ends_for_lack_of(said).filter(|program| !is_the_works(program)) {
        return Err(WorkspaceError::HookLacksProgram { program: program.into(), said: refusal.reason() });
    }
    if ends_without_engine(said).is_some_and(|words| !is_the_works(words)) {
        return Err(WorkspaceError::HookLacksService(refusal.reason()));
    }
    // A hook that looks only at commits with staged files lets the trial below pass.
    let names_work =
        || files.iter().any(|file| said.contains(&*file.file_name().unwrap_or_default().to_string_lossy()));
    if last_reason(said, "git").is_some_and(|line| NAMING_RULE.is_match(line)) && !names_work() {
        return Err(WorkspaceError::HookRefusesAll(refusal.reason()));
    }
    let label = tree.branch().as_str().replace('/', "-");
    let Some(before) = Refusal::without_work(&tree.repo, &label, &tree.head()?, message, stop)? else { return Ok(()) };
    if before.is_repeated_in(said) && (before.missing_program().is_some() || !before.names_a_file_in(tree.dir())) {
        return Err(before.into_error());
    }
    Ok(())
}

/// The program for lack of which the hook gave up.
fn ends_for_lack_of(said: &str) -> Option<&str> {
    let from_shell = said.lines().rev().find_map(|line| Some((line, named_by(&SHELL_LACKS, line)?)));
    let is_last = |(line, program): &(&str, &str)| last_reason(said, program) == Some(line);
    from_shell.filter(is_last).map(|(_, program)| program).or_else(|| named_by(&MANAGER_LACKS, said))
}

/// The words in which the hook gave up on a container engine.
fn ends_without_engine(said: &str) -> Option<&str> {
    Some(ENGINE_IS_DOWN.find(last_reason(said, "docker")?)?.as_str())
}

/// The last line that says more than that the hook, or its `program`, failed.
fn last_reason<'a>(said: &'a str, program: &str) -> Option<&'a str> {
    let is_closing = |line: &str| {
        let line = line.replace(program, "").to_lowercase();
        let mut words = line.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        line.starts_with("husky - ") || words.all(|word| CLOSING_WORDS.split(' ').any(|closing| closing == word))
    };
    said.lines().rfind(|line| SHELL_LACKS.is_match(line) || !is_closing(line))
}

fn named_by<'a>(forms: &Regex, said: &'a str) -> Option<&'a str> {
    forms.captures(said)?.iter().skip(1).flatten().next().map(|name| name.as_str())
}

/// Times and process ids differ from one run to the next.
fn letters(said: &str) -> String {
    OUR_BRANCH.replace_all(said, "").chars().filter(|c| c.is_alphabetic()).collect()
}

fn relative_to(dir: &Path, said: &str) -> String {
    text::printable(&said.replace(&format!("{}/", dir.display()), ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_program_counts_if_the_hook_ends_with_it() {
        for (said, expected) in [
            (".git/hooks/pre-commit: 2: shoplint: not found", Some("shoplint")),
            (
                ".husky/pre-commit: line 1: npx: command not found\nhusky - pre-commit script failed (code 127)",
                Some("npx"),
            ),
            ("/usr/bin/env: ‘python2’: No such file or directory", Some("python2")),
            ("ruff....Failed\n\nExecutable `ruff` not found\n\nend of file....Passed", Some("ruff")),
            ("hook: 2: banner: not found\nsrc/a.py: unused import", None),
            ("hook: 2: shoplint: not found\n\nLint failed. Commit aborted.", Some("shoplint")),
            ("hook: 2: shoplint: not found\nshoplint found errors, please fix them", Some("shoplint")),
            ("hook: 2: banner: not found\nsrc/a.py: unused import\nLint failed.", None),
            ("hook: 2: banner: not found\nTODO check failed", None),
            ("expected 200, got user: not found", None),
            ("grep: out: No such file or directory", None),
            ("", None),
        ] {
            assert_eq!(ends_for_lack_of(said), expected, "{said}");
        }
    }
}
