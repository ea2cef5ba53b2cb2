//! Commands that must not be run as checks, whatever they would show.

use super::catalogue::base_name;
use super::gate::Doubt;
use super::program::{Call, Role};
use super::scratch::Scratch;
use super::shell::{self, Script};

const SERVERS: &[&str] = &[
    "uvicorn",
    "gunicorn",
    "http.server",
    "http-server",
    "serve",
    "nodemon",
    "watch",
    "streamlit",
    "jupyter",
    "open",
    "xdg-open",
    "vim",
    "code",
    "nohup",
    "storybook",
    "curl",
    "wget",
    "nc",
    "http",
    "psql",
    "mysql",
    "redis-cli",
    "mongosh",
];
const SERVER_TARGETS: &[&str] = &[
    "dev",
    "start",
    "serve",
    "server",
    "watch",
    "preview",
    "runserver",
    "bootRun",
    "phx.server",
    "storybook",
    "up",
    "daemon",
];
const DESTRUCTIVE: &[&str] = &[
    "sudo",
    "kill",
    "pkill",
    "killall",
    "dd",
    "mkfs",
    "shred",
    "truncate",
    "rmdir",
    "mv",
    "ssh",
    "scp",
    "rsync",
    "gh",
    "aws",
    "gcloud",
    "az",
    "vercel",
    "netlify",
    "fly",
    "flyctl",
    "heroku",
    "twine",
    "systemctl",
    "launchctl",
    "brew",
    "apt",
    "apt-get",
    "reboot",
    "shutdown",
    "dropdb",
    "eval",
    "rimraf",
    "chown",
    "crontab",
    "ansible-playbook",
];
const DESTRUCTIVE_TARGETS: &[&str] = &[
    "deploy",
    "publish",
    "release",
    "push",
    "destroy",
    "apply",
    "delete",
    "prune",
    "drop",
    "reset",
    "upload",
    "down",
    "uninstall",
    "migrate",
    "ship",
];
const GIT_READERS: &[&str] = &[
    "status",
    "diff",
    "grep",
    "ls-files",
    "check-ignore",
    "check-attr",
    "rev-parse",
    "cat-file",
    "ls-tree",
    "show",
    "blame",
    "describe",
    "merge-base",
    "hash-object",
    "rev-list",
    "log",
];

pub(super) fn refuse(script: &Script) -> Result<(), Doubt> {
    refuse_beside(script, &Scratch::of(script))
}

fn refuse_beside(script: &Script, scratch: &Scratch) -> Result<(), Doubt> {
    if script.all_statements().iter().any(|statement| statement.background) {
        return Err(Doubt::NeverEnds);
    }
    script.commands().try_for_each(|command| {
        let call = Call::of(command);
        if command.words.iter().any(|word| is_placeholder(word.raw)) || has_angle_placeholder(command.text) {
            Err(Doubt::Placeholder)
        } else if changes_things(&call) && !(call.program == "rm" && scratch.holds_all(&call)) {
            Err(Doubt::SideEffects)
        } else if never_ends(&call) {
            Err(Doubt::NeverEnds)
        } else if call.program == "git" && call.has_arg(&["log", "HEAD~1", "HEAD^", "--cached", "--staged"]) {
            Err(Doubt::NeedsCommit)
        } else if matches!(call.program, "bash" | "sh" | "zsh") && command.text.contains("<<") {
            let mut documents = script.statements.iter().flat_map(|statement| &statement.documents);
            // One that has documents of its own is not followed, which bounds the depth.
            documents.try_for_each(|text| {
                refuse(&shell::parse(text).filter(|_| !text.contains("<<")).ok_or(Doubt::Unclear)?)
            })
        } else if matches!(call.program, "bash" | "sh" | "zsh" | "trap")
            && (call.has_flag('c') || call.program == "trap")
        {
            // Each level is quoted once more, so this cannot go deep.
            let inner = call.operands().next().and_then(shell::parse).ok_or(Doubt::Unclear)?;
            if call.program == "trap" { refuse_beside(&inner, scratch) } else { refuse(&inner) }
        } else {
            Ok(())
        }
    })
}

fn is_placeholder(word: &str) -> bool {
    let braced = word.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?.0)));
    let names_a_variable = |(before, name): (&str, &str)| {
        !before.contains(['$', '"', '\'', '@', '^'])
            && !name.is_empty()
            && name.chars().all(|c| c.is_alphabetic() || c == '_')
    };
    matches!(word, "..." | "…") || word.starts_with("path/to/") || braced.is_some_and(names_a_variable)
}

/// Whether a command that was cut out of a sentence uses a variable that only the sentence explains.
pub(super) fn has_unset_variable(command: &str) -> bool {
    let mut uses = command.split('\'').step_by(2).flat_map(|unquoted| unquoted.split('$').skip(1));
    uses.any(|rest| {
        let name = rest
            .trim_start_matches('{')
            .split(|c: char| !c.is_ascii_alphabetic() && c != '_')
            .next()
            .unwrap_or_default();
        let is_set = [format!("{name}="), format!("for {name} "), format!("\\${name}")]
            .iter()
            .any(|text| command.contains(text));
        !is_set && !matches!(name, "" | "HOME" | "PWD" | "PATH" | "PIPESTATUS")
    })
}

/// To bash, `<file> x` is two redirections, the second of which overwrites `x`.
fn has_angle_placeholder(command: &str) -> bool {
    let unquoted = command.split(['"', '\'']).next().unwrap_or_default();
    let names = unquoted.split('<').skip(1).filter_map(|rest| Some(rest.split_once('>')?.0));
    names.into_iter().any(|name| name.starts_with(char::is_alphabetic) && name.ends_with(char::is_alphabetic))
}

/// The words that say what a command will do: its own name, or its first few operands if it passes work on.
fn verbs<'a>(call: &Call<'a>) -> Vec<&'a str> {
    let is_checker = matches!(call.role(), Role::Tests | Role::Builds) && !call.is_driver();
    if is_checker || !matches!(call.role(), Role::Other | Role::Tests | Role::Builds) || call.has_arg(&["--help"]) {
        return Vec::new();
    }
    let stem = |path: &'a str| base_name(path).split('.').next().unwrap_or_default();
    let mut names = vec![stem(call.program)];
    if call.is_driver() && call.role() != Role::Other {
        // In `cargo test deploy` the last word only picks tests, but `make test deploy` does both.
        let targets = call.targets().filter(|&target| target != "run");
        names.extend(targets.take(if call.args.first() == Some(&"test") && call.program != "make" {
            1
        } else {
            usize::MAX
        }));
    } else {
        let mut operands = call.operands();
        names.extend(operands.next().map(|first| if call.is_interpreter() { stem(first) } else { first }));
        names.extend(operands.take(2).filter(|operand| !operand.contains(['/', ' '])));
    }
    let inspects =
        |name: &&str| name.split([':', '-', '_']).any(|part| matches!(part, "test" | "check" | "verify" | "build"));
    let watches = |name: &&str| name.ends_with("watch");
    names
        .into_iter()
        .filter(|name| watches(name) || !inspects(name))
        .flat_map(|name| name.split([':', '-', '_']))
        .collect()
}

fn changes_things(call: &Call) -> bool {
    match call.program {
        program if DESTRUCTIVE.contains(&program) => true,
        "rm" => call.has_flag('r') || call.has_flag('R') || call.has_arg(&["--recursive"]) || !is_scratch(call),
        "git" => {
            let args =
                if call.args.first() == Some(&"-C") { call.args.get(2..).unwrap_or_default() } else { &call.args };
            args.iter().find(|arg| !arg.starts_with('-')).is_some_and(|verb| !GIT_READERS.contains(verb))
        }
        "cp" => !call.operands().last().is_some_and(|target| target.starts_with(['/', '$'])),
        "find" => call.has_arg(&["-delete", "rm", "mv"]),
        "sed" | "perl" => call.args.iter().any(|arg| arg.starts_with("-i") || *arg == "-pi"),
        "pip" | "pip3" => call.has_arg(&["install", "uninstall"]),
        "npm" | "pnpm" | "yarn" if call.has_arg(&["-g", "--global", "link"]) => true,
        "cargo" | "go" if call.args.first() == Some(&"install") => true,
        _ => !call.has_arg(&["--dry-run"]) && verbs(call).iter().any(|verb| DESTRUCTIVE_TARGETS.contains(verb)),
    }
}

fn is_scratch(call: &Call) -> bool {
    call.operands().count() > 0 && call.operands().all(|path| path.starts_with("/tmp/") && !path.contains(".."))
}

fn never_ends(call: &Call) -> bool {
    match call.program {
        _ if call.has_arg(&["--help", "--version"]) => false,
        program if SERVERS.contains(&program) => true,
        "tail" => call.has_flag('f') || call.has_flag('F'),
        "vite" => call.operands().next().is_none(),
        "tsc" if call.has_arg(&["-w"]) => true,
        "vitest" if call.has_arg(&["watch", "dev"]) => true,
        "docker" | "docker-compose" if call.has_arg(&["run", "exec", "logs", "ps"]) => true,
        "flask" | "flutter" | "mvn" | "mvnw" if call.has_arg(&["run", "spring-boot:run"]) => true,
        _ if call.role() == Role::Searches => false,
        _ => {
            call.has_arg(&["--watch", "--watchAll", "--ui", "--reload"])
                || verbs(call).iter().any(|verb| SERVER_TARGETS.contains(verb))
        }
    }
}
