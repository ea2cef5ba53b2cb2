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

/// What the hooks said when they refused a commit of nothing.
#[derive(Debug)]
pub(crate) struct Refusal {
    said: String,
}

impl Refusal {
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
        Ok(said?.map(|said| Self { said: relative_to(tree.dir(), &said) }))
    }

    pub(crate) fn missing_program(&self) -> Option<&str> {
        named_by(&MANAGER_LACKS, &self.said).or_else(|| named_by(&SHELL_LACKS, &self.said))
    }

    pub(crate) fn reason(&self) -> String {
        let said = text::one_line(text::last_lines(&self.said, 5), 400);
        if said.is_empty() { "it gives no reason".into() } else { said }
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
    let said = relative_to(tree.dir(), said);
    let is_the_works = |program: &str| {
        let names_it = |file: &PathBuf| text::read(&tree.dir().join(file)).is_ok_and(|text| text.contains(program));
        files.iter().any(|file| Path::new(program).ends_with(file) || names_it(file))
    };
    if ends_for_lack_of(&said).is_some_and(|program| !is_the_works(program)) {
        return Err(Refusal { said }.into_error());
    }
    let label = tree.branch().as_str().replace('/', "-");
    let Some(before) = Refusal::without_work(&tree.repo, &label, &tree.head()?, message, stop)? else { return Ok(()) };
    // An agent can answer "add a line to CHANGELOG.md", even though a commit of nothing is told the same.
    let is_file = |word: &str| Path::new(word).is_relative() && tree.dir().join(word).is_file();
    let names_a_file = text::path_words(&said).any(is_file);
    if are_same_words(&before.said, &said) && (before.missing_program().is_some() || !names_a_file) {
        return Err(before.into_error());
    }
    Ok(())
}

/// The program for lack of which the hook gave up.
fn ends_for_lack_of(said: &str) -> Option<&str> {
    let last = said.lines().rfind(|line| !line.trim().is_empty() && !line.starts_with("husky - "))?;
    named_by(&SHELL_LACKS, last).or_else(|| named_by(&MANAGER_LACKS, said))
}

fn named_by<'a>(forms: &Regex, said: &'a str) -> Option<&'a str> {
    forms.captures(said)?.iter().skip(1).flatten().next().map(|name| name.as_str())
}

/// Times and process ids differ from one run to the next.
fn are_same_words(one: &str, other: &str) -> bool {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).collect::<String>();
    letters(one) == letters(other)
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
            ("expected 200, got user: not found", None),
            ("grep: out: No such file or directory", None),
            ("", None),
        ] {
            assert_eq!(ends_for_lack_of(said), expected, "{said}");
        }
    }
}
