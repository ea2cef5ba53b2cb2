//! The scripts that CI runs to check the work. They are as much CI's own as the workflows that name them.

use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::event::Commit;
use crate::scope::is_ci_file;
use crate::text;
use crate::verify::{FileRole, is_named_like_a_check};
use crate::workspace::Repo;

/// Words that may stand before the script in a command. A version number may follow.
const LAUNCHERS: &str = "sh bash zsh pwsh source python node deno bun tsx ruby perl php npx pnpm yarn uv poetry bundle \
                         run exec env sudo time timeout xvfb-run if ! then do";
const SOURCE_FOLDERS: [&str; 5] = ["app", "cmd", "lib", "pkg", "src"];
const SCRIPT_FOLDERS: [&str; 5] = ["ci", "hack", "script", "scripts", "tools"];

/// From the project's root, with the scripts that these run in turn.
pub(super) fn at(repo: &Repo, commit: &Commit) -> Result<Vec<PathBuf>, Error> {
    let listing = repo.git().run(&["ls-tree", "-rz", "--full-tree", "--name-only", commit.as_str()])?;
    let (mut unread, mut others): (Vec<_>, Vec<_>) =
        listing.split_terminator('\0').map(Path::new).partition(|file| is_ci_file(file));
    others.retain(|file| is_for_checking(file));
    let mut scripts = Vec::new();
    while let Some(file) = unread.pop() {
        // A submodule has no text.
        let bytes = repo.git().bytes(&["cat-file", "blob", &format!("{commit}:{}", file.display())]);
        let text = text::decode(&bytes.unwrap_or_default()).to_string();
        let programs: Vec<_> = programs(&text).collect();
        // The end of the path is enough, since a step may run in any folder.
        for script in others.extract_if(.., |file| programs.iter().any(|program| file.ends_with(program))) {
            scripts.push(repo.project_path(script));
            unread.push(script);
        }
    }
    Ok(scripts)
}

/// What each command in YAML or a shell script runs. A file that is only an argument, as to a linter, is not run.
fn programs(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', ';', '&', '|']).filter_map(|command| {
        let mut words = command.split_whitespace().map(|word| word.trim_matches(['"', '\'', '(', ')']));
        let program = words.find(|word| !comes_before_program(word))?;
        let mut in_repository = program;
        while let Some((first, rest)) = in_repository.split_once('/')
            && (first.starts_with('$') || first.ends_with(['.', '}', ')', '"']))
        {
            in_repository = rest;
        }
        Some(in_repository).filter(|path| !path.is_empty())
    })
}

fn comes_before_program(word: &str) -> bool {
    let name = word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_part_of_variable = word.starts_with('$') && !word.contains('/') || word.starts_with("github.");
    name.is_empty()
        || word.starts_with('-')
        || word.ends_with(':')
        || word.contains('=')
        || is_part_of_variable
        || LAUNCHERS.split(' ').any(|launcher| launcher == name)
}

/// CI may run the product too, which a repair must be free to change.
fn is_for_checking(file: &Path) -> bool {
    let lies_in =
        |names: &[&str]| file.ancestors().skip(1).any(|folder| names.iter().any(|name| folder.ends_with(name)));
    let is_shell = file.extension().is_none_or(|kind| kind == "sh" || kind == "bash" || kind == "ps1");
    let is_check = is_named_like_a_check(file) || FileRole::of(file) == FileRole::Test;
    if lies_in(&SCRIPT_FOLDERS) { is_check || is_shell } else { is_check && !lies_in(&SOURCE_FOLDERS) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_runs_its_first_word_that_is_no_launcher() {
        for (command, expected) in [
            ("      - run: sh scripts/ci.sh --all", "scripts/ci.sh"),
            ("run: 'CI=1 bash -e ./check.sh'", "check.sh"),
            ("cd web && uv run python3.12 ../tools/lint.py", "tools/lint.py"),
            ("run: ${{ github.workspace }}/ci/all", "ci/all"),
            (r#". "$(dirname "$0")/lint.sh""#, "lint.sh"),
            ("run: shellcheck scripts/deploy.sh", "shellcheck"),
        ] {
            assert_eq!(programs(command).last(), Some(expected), "{command}");
        }
    }

    #[test]
    fn the_products_own_programs_are_not_for_checking() {
        let checks = "scripts/ci.sh script/all check.py run_tests.py test.sh tools/lint.js";
        checks.split(' ').for_each(|file| assert!(is_for_checking(file.as_ref()), "{file}"));
        let product = "src/validate.py main.py install.sh bin/shop scripts/report.py";
        product.split(' ').for_each(|file| assert!(!is_for_checking(file.as_ref()), "{file}"));
    }
}
