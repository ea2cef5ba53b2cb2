//! The temporary folders that a check makes for itself, and may therefore remove.

use super::catalogue::base_name;
use super::program::{Call, Role};
use super::shell::{Script, Simple};

const TEMPORARY_NAMES: &[&str] = &["tmp", "temp", "scratch"];

#[derive(Default)]
pub(super) struct Scratch {
    /// Each way in which the script writes one of them.
    folders: Vec<String>,
}

impl Scratch {
    pub(super) fn of(script: &Script) -> Self {
        let commands: Vec<&Simple> = script.commands().collect();
        let mut folders = Vec::new();
        for command in &commands {
            let call = Call::of(command);
            if let Some(name) = set_by_mktemp(command) {
                let assignment = format!("{name}=");
                let assigns = |other: &&&Simple| other.words.is_empty() && other.text.starts_with(&assignment);
                if commands.iter().filter(assigns).count() == 1 {
                    folders.extend([format!("${name}"), format!("${{{name}}}")]);
                }
            }
            let makes = call.program == "mkdir" || (call.program != "rm" && call.role() == Role::Other);
            let values = call.args.iter().map(|arg| arg.rsplit('=').next().unwrap_or(arg).trim_end_matches('/'));
            for path in values.filter(|path| makes && is_plain(path)) {
                if let Some(inside) = path.strip_prefix("/tmp/") {
                    folders.push(path.to_owned());
                    // `mkdir -p /tmp/trial/src` also makes `/tmp/trial`.
                    let top = inside.split_once('/').filter(|_| call.program == "mkdir");
                    folders.extend(top.map(|(top, _)| format!("/tmp/{top}")));
                } else if call.program == "mkdir" && is_temporary_by_name(path, &call) {
                    folders.push(path.to_owned());
                }
            }
        }
        Self { folders }
    }

    /// Whether an `rm` names nothing else.
    pub(super) fn holds_all(&self, removal: &Call) -> bool {
        removal.operands().count() > 0 && removal.operands().all(|path| self.holds(path))
    }

    fn holds(&self, path: &str) -> bool {
        self.folders.iter().any(|folder| folder == path.trim_end_matches('/'))
    }

    /// Lines that tidy up after a failure too. What a failed run left in `/tmp` would decide the next one.
    pub(super) fn tidying(&self, script: &Script) -> String {
        let removals: Vec<Call> = script.commands().map(Call::of).filter(|call| call.program == "rm").collect();
        let paths = removals.iter().flat_map(Call::operands).filter(|path| path.starts_with('/') && self.holds(path));
        let marks: String = paths.flat_map(|path| ["[ -e ", path, " ] || planwave_made+=' ", path, "'\n"]).collect();
        if marks.is_empty() { marks } else { format!("planwave_made=\n{marks}trap 'rm -rf $planwave_made' EXIT\n") }
    }
}

/// The variable of `name=$(mktemp -d)`.
fn set_by_mktemp<'a>(command: &Simple<'a>) -> Option<&'a str> {
    let (name, value) = command.text.split_once('=').filter(|_| command.words.is_empty())?;
    let call = value.trim_matches('"').strip_prefix("$(mktemp")?.strip_suffix(')')?;
    (!call.contains([')', ';', '|', '&'])).then_some(name)
}

fn is_plain(path: &str) -> bool {
    path.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c))
        && path.trim_start_matches("./").split('/').skip(1).all(|part| !matches!(part, "" | "." | ".."))
        && !path.starts_with("..")
}

/// A project may have a `tmp` of its own, which `mkdir -p` would not notice.
fn is_temporary_by_name(path: &str, mkdir: &Call) -> bool {
    let name = base_name(path);
    !path.starts_with('/')
        && name.split(['.', '-', '_']).any(|part| TEMPORARY_NAMES.contains(&part))
        && !(mkdir.has_flag('p') && TEMPORARY_NAMES.contains(&name))
}
