//! Keeps the docs true to the command line. `UPDATE_DOCS=1 cargo test --lib reference` rewrites the reference.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{Arg, Command, CommandFactory};

use super::Cli;

/// What follows this line in `docs/commands.md` is generated.
const MARK: &str = "<!-- The rest of this page is generated from --help. -->\n";

fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn row(arg: &Arg) -> String {
    let choices: Vec<_> = arg.get_possible_values().iter().map(|value| format!("`{}`", value.get_name())).collect();
    let shows_choices = arg.get_action().takes_values() && !arg.is_hide_possible_values_set() && !choices.is_empty();
    let choices = if shows_choices { format!(" ({})", choices.join(", ")) } else { String::new() };
    let default = arg.get_default_values().first().filter(|_| arg.get_action().takes_values());
    let default = default.map(|value| format!("; default `{}`", value.display())).unwrap_or_default();
    let short = arg.get_long().and(arg.get_short()).map(|short| format!("-{short}, ")).unwrap_or_default();
    format!(
        "| `{short}{}` | {}{choices}{default} |\n",
        arg.to_string().trim_end_matches("...").replace('|', " or "),
        arg.get_help().unwrap_or_default()
    )
}

fn describe(command: &Command, is_top: bool, page: &mut String) {
    let shown = |arg: &&Arg| !arg.is_hide_set() && arg.is_global_set() == is_top && arg.get_id() != "help";
    let rows: String = command.get_arguments().filter(shown).map(row).collect();
    if is_top {
        page.push_str("\n## Global options\n");
    } else if !command.has_subcommands() {
        let name = command.get_bin_name().unwrap().trim_start_matches("planwave ");
        write!(page, "\n## {name}\n\n{}.\n", command.get_about().unwrap_or_else(|| panic!("`{name}` has no help")))
            .unwrap();
    }
    if !rows.is_empty() {
        write!(page, "\n| Argument | Meaning |\n|---|---|\n{rows}").unwrap();
    }
    command
        .get_subcommands()
        .filter(|sub| sub.get_name() != "help" && !sub.is_hide_set())
        .for_each(|sub| describe(sub, false, page));
}

#[test]
fn the_reference_matches_the_help() {
    let mut command = Cli::command();
    command.build();
    let path = in_checkout("docs/commands.md");
    let page = fs::read_to_string(&path).unwrap();
    let mut expected = page.split_inclusive(MARK).next().unwrap().to_owned();
    describe(&command, true, &mut expected);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(path, expected).unwrap();
    }
    assert!(page == expected, "docs/commands.md is out of date; run `UPDATE_DOCS=1 cargo test --lib reference`");
}

#[test]
fn every_command_has_examples() {
    for command in Cli::command().get_subcommands() {
        let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        assert!(examples.contains("planwave "), "`{}` has no example", command.get_name());
    }
}

#[test]
fn commands_in_the_docs_and_the_help_use_real_flags() {
    let pages =
        fs::read_dir(in_checkout("docs")).unwrap().map(|page| page.unwrap().path()).chain([in_checkout("README.md")]);
    let mut texts: Vec<_> = pages.filter_map(|page| fs::read_to_string(page).ok()).collect();
    texts.extend(Cli::command().get_subcommands().filter_map(Command::get_after_help).map(ToString::to_string));

    let command_line = regex::Regex::new(r"(?m)(?:`|^\$ |^  )(planwave [^`\n]+)").unwrap();
    let mut seen = 0;
    for found in texts.iter().flat_map(|text| command_line.captures_iter(text)) {
        let line = found[1].split("  ").next().unwrap().split(['|', '>', '<', '&', '[']).next().unwrap();
        let Some(words) = shlex::split(line) else { continue };
        if let Err(error) = Cli::command().try_get_matches_from(words) {
            let unknown = error.kind() == ErrorKind::UnknownArgument && line.contains(" -");
            assert!(!unknown, "`{line}`: {error}");
        }
        seen += 1;
    }
    assert!(seen > 50, "only {seen} command lines were found");
}
