//! What a command does, as far as its words say.

use super::catalogue::{
    BUILD_TARGETS, CHECKERS, DRIVERS, INTERPRETERS, PRINTERS, PROBES, SEARCHES, SET_UP, TEST_RUNNERS, VIEWERS,
    WRAPPERS, base_name,
};
use super::shell::{Command, Simple};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Tests,
    /// Builds, type-checks or lints.
    Builds,
    Searches,
    /// Looks at files or compares values.
    Probes,
    /// Says what it has to say in its output, not in its status.
    Prints,
    /// Code on the command line that fails when something is wrong.
    Asserts,
    SetsUp,
    Other,
}

/// A simple command without its wrappers: `pytest -q` for `uv run python -m pytest -q`.
pub(super) struct Call<'a> {
    /// Without its folder. Empty for a bare assignment.
    pub program: &'a str,
    pub args: Vec<&'a str>,
}

impl<'a> Call<'a> {
    pub(super) fn of(command: &Simple<'a>) -> Self {
        let words: Vec<&str> = command.words.iter().map(|word| word.value()).collect();
        let mut rest = &words[..];
        while let Some(inner) = unwrapped(rest).filter(|inner| !inner.is_empty()) {
            rest = inner;
        }
        Self { program: rest.first().map_or("", |path| base_name(path)), args: rest.iter().skip(1).copied().collect() }
    }

    pub(super) fn of_stage(stage: &Command<'a>) -> Option<Self> {
        stage.simple().map(Self::of)
    }

    pub(super) fn operands(&self) -> impl Iterator<Item = &'a str> + '_ {
        self.args.iter().copied().filter(|arg| !arg.starts_with('-'))
    }

    pub(super) fn has_arg(&self, wanted: &[&str]) -> bool {
        self.args.iter().any(|arg| wanted.contains(arg))
    }

    /// Whether a one-letter flag is given, alone or among others.
    pub(super) fn has_flag(&self, letter: char) -> bool {
        let letters = self.args.iter().filter_map(|arg| arg.strip_prefix('-'));
        letters.filter(|letters| letters.chars().all(char::is_alphanumeric)).any(|letters| letters.contains(letter))
    }

    pub(super) fn is_driver(&self) -> bool {
        DRIVERS.contains(&self.program)
    }

    pub(super) fn is_interpreter(&self) -> bool {
        INTERPRETERS.contains(&self.program) || matches!(self.program, "bash" | "sh" | "zsh")
    }

    /// Whether this, at the end of a pipe, only shows what the stage before it printed.
    pub(super) fn is_viewer(&self) -> bool {
        VIEWERS.contains(&self.program) || (self.program == "awk" && self.role() == Role::Prints)
    }

    pub(super) fn role(&self) -> Role {
        let mentions = |text: &str| self.args.iter().any(|arg| arg.contains(text));
        match self.program {
            program if program.is_empty() || SET_UP.contains(&program) => Role::SetsUp,
            "rm" => Role::SetsUp,
            program if SEARCHES.contains(&program) => Role::Searches,
            program if PROBES.contains(&program) => Role::Probes,
            // `cat FILE` at least shows that the file is there.
            "cat" => Role::Probes,
            program if PRINTERS.contains(&program) || VIEWERS.contains(&program) => Role::Prints,
            "awk" if !mentions("exit") => Role::Prints,
            "jq" | "yq" if !self.has_flag('e') && !self.has_arg(&[".", "empty"]) => Role::Prints,
            "gofmt" => Role::Prints,
            "git" => self.git_role(),
            _ if self.has_arg(&["--help", "--version"]) => Role::Other,
            program if TEST_RUNNERS.contains(&program) => Role::Tests,
            program if CHECKERS.contains(&program) => Role::Builds,
            "node" if self.has_arg(&["--test"]) => Role::Tests,
            "node" | "bash" | "sh" | "php" if matches!(self.args.first(), Some(&("--check" | "-n" | "-l"))) => {
                Role::Builds
            }
            "node" if self.args.first() == Some(&"-c") => Role::Builds,
            "prettier" | "black" if self.has_arg(&["--check"]) => Role::Builds,
            _ if self.asserts_on_console() => Role::Asserts,
            _ => self.inline_code().map_or_else(|| self.target_role(), code_role),
        }
    }

    fn git_role(&self) -> Role {
        match self.operands().next() {
            Some("grep") => Role::Searches,
            _ if self.has_arg(&["--quiet", "--exit-code", "--error-unmatch", "--check"]) => Role::Other,
            Some("status" | "diff" | "log" | "show" | "ls-files" | "branch" | "tag") => Role::Prints,
            _ => Role::Other,
        }
    }

    fn target_role(&self) -> Role {
        let names = |wanted: &[&str]| {
            self.targets()
                .any(|target| wanted.contains(&target) || target.split([':', '-']).any(|p| wanted.contains(&p)))
        };
        if self.script_says(&["test", "tests"]) || names(&["test", "tests", "nextest", "verify"]) || names(TEST_RUNNERS)
        {
            Role::Tests
        } else if names(BUILD_TARGETS) || self.targets().any(|target| target.starts_with("compile")) {
            Role::Builds
        } else {
            Role::Other
        }
    }

    /// Whether it runs a script file whose name has one of `words`.
    pub(super) fn script_says(&self, words: &[&str]) -> bool {
        let script = if self.is_interpreter() { self.operands().next().unwrap_or_default() } else { self.program };
        script.contains('.')
            && !script.contains(' ')
            && base_name(script).split(['.', '-', '_']).any(|part| words.contains(&part))
    }

    /// The scripts, targets or subcommands that a build tool is given.
    pub(super) fn targets(&self) -> impl Iterator<Item = &'a str> + '_ {
        // What follows `cargo run` or `go run` is the program's own business.
        let runs_program = matches!(self.program, "cargo" | "go" | "dotnet") && self.args.first() == Some(&"run");
        let own = self.args.iter().copied().take_while(move |&arg| arg != "--" && self.is_driver() && !runs_program);
        let is_value = |previous| matches!(previous, "--filter" | "--workspace" | "--prefix" | "-w" | "-p" | "-C");
        let with_previous = own.zip(std::iter::once("").chain(self.args.iter().copied()));
        with_previous
            .filter(move |&(arg, previous)| !arg.starts_with('-') && !arg.contains(['/', '.']) && !is_value(previous))
            .map(|(arg, _)| arg)
    }

    /// The code after an interpreter's `-c` or `-e`.
    pub(super) fn inline_code(&self) -> Option<&'a str> {
        let flag = self.args.iter().position(|arg| matches!(*arg, "-c" | "-e" | "--eval" | "-p"))?;
        self.args.get(flag + 1).copied().filter(|_| INTERPRETERS.contains(&self.program))
    }

    /// Whether its inline code uses `console.assert`, which a gate makes fail.
    pub(super) fn asserts_on_console(&self) -> bool {
        matches!(self.program, "node" | "tsx" | "bun")
            && self.inline_code().is_some_and(|code| code.contains("console.assert"))
    }

    /// Whether its name says that it checks something, as `sh scripts/verify.sh` does.
    pub(super) fn is_named_check(&self) -> bool {
        self.is_project_wide()
            || self.has_arg(&["--check"])
            || self.script_says(&["check", "verify", "lint", "validate"])
    }

    /// Whether it builds, lints or tests everything, with no file or filter to narrow it.
    pub(super) fn is_project_wide(&self) -> bool {
        let is_source_file = |arg: &str| {
            base_name(arg)
                .rsplit_once('.')
                .is_some_and(|(_, extension)| !matches!(extension, "" | "json" | "toml" | "sln" | "csproj"))
        };
        let is_general = |arg: &str| {
            matches!(arg.trim_end_matches('/'), "." | "./..." | "run" | "exec" | "clean" | "tests" | "discover" | "src")
                || (arg.contains("test") && !arg.contains(['/', '.', '_']))
        };
        match self.role() {
            Role::Builds => !self.operands().any(is_source_file),
            Role::Tests => self.inline_code().is_none() && self.operands().all(is_general) && !self.is_filtered(),
            _ => self.program == "make" && self.operands().next().is_none(),
        }
    }

    fn is_filtered(&self) -> bool {
        self.args.iter().any(|arg| {
            ["-k", "-Dtest", "--filter", "-run", "--test"].iter().any(|flag| arg.starts_with(flag) && *arg != "--test")
        })
    }
}

/// The command that a wrapper runs.
fn unwrapped<'w, 'a>(words: &'w [&'a str]) -> Option<&'w [&'a str]> {
    let mut rest = match (base_name(words.first()?), &words[1..]) {
        (program, rest) if WRAPPERS.contains(&program) => rest,
        ("uv" | "poetry" | "pipenv" | "pdm" | "hatch" | "conda", ["run", rest @ ..])
        | ("npm" | "pnpm" | "yarn" | "bundle", ["exec" | "dlx", rest @ ..] | [_, _, "exec", rest @ ..])
        | ("python" | "python3", ["-m", rest @ ..]) => rest,
        _ => return None,
    };
    loop {
        rest = match rest {
            [
                "--with" | "--extra" | "--project" | "--directory" | "--group" | "--python" | "-u" | "-p" | "-n",
                _,
                rest @ ..,
            ] => rest,
            [option, rest @ ..]
                if option.starts_with(|c: char| c == '-' || c.is_ascii_digit())
                    || option.contains('=')
                    || *option == "{}" =>
            {
                rest
            }
            _ => return Some(rest),
        };
    }
}

/// Code that prints what it found, and cannot fail over it, leaves the verdict to its reader.
pub(super) fn code_role(code: &str) -> Role {
    let code = code.replace("console.assert", "console.log");
    let has = |texts: &[&str]| texts.iter().any(|text| code.contains(text));
    let prints_a_value = ["print(", "console.log(", "console.error(", "cat(", "puts "].into_iter().any(|call| {
        code.split(call).skip(1).any(|arguments| {
            let Some(quote) = arguments.chars().next().filter(|c| matches!(c, '\'' | '"')) else { return true };
            arguments[1..]
                .split_once(quote)
                .is_none_or(|(text, after)| !after.starts_with(')') || text.contains("FAIL"))
        })
    });
    if has(&["devtools::test", "testthat::test_"]) {
        // `test_file` reports failures and still exits 0.
        if has(&["test_dir", "test_local", "stop_on_failure"]) { Role::Tests } else { Role::Prints }
    } else if prints_a_value && !has(&["assert", "exit(", "exitCode", "throw ", "raise ", "stop(", "stopifnot", "die"])
    {
        Role::Prints
    } else {
        Role::Asserts
    }
}
