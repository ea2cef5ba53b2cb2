//! Answering an agent that asks whether it may use a tool.

use serde_json::Value;

use super::Turn;
use crate::harness::json::{items_of, text_of};
use crate::harness::tools::Ability;

/// `kind` is the protocol's word for the tool, and `subject` its command or title.
pub(super) fn allows(turn: &Turn, kind: &str, subject: &str) -> bool {
    match kind {
        "read" | "search" | "think" => true,
        "fetch" => !turn.tools.forbids(Ability::Web),
        "edit" | "delete" | "move" => !turn.tools.forbids(Ability::Edit),
        "execute" => !turn.tools.forbids(Ability::Shell) && !pushes(subject),
        // Another mode may be one that no longer asks.
        "switch_mode" => !turn.read_only,
        _ => !turn.read_only || turn.mcp.as_ref().is_some_and(|(server, _)| is_tool_of(server, subject)),
    }
}

fn pushes(command: &str) -> bool {
    let parts = command
        .split(['&', ';', '|', '\n', '`'])
        .flat_map(|part| part.split(" -c "))
        .flat_map(|part| part.split(" -lc "));
    parts
        .map(|part| part.trim_matches([' ', '"', '\'']))
        .any(|part| part.split_whitespace().take(2).eq(["git", "push"]))
}

/// The protocol has no field for the server, and agents title its tools in these ways.
fn is_tool_of(server: &str, title: &str) -> bool {
    let name = title.trim_start_matches("mcp").trim_start_matches(['_', '.']);
    name.strip_prefix(server).is_some_and(|rest| rest.starts_with(['_', '.']))
        || title.ends_with(&format!("({server} MCP Server)"))
}

/// The id of the option that says so. "Always" comes last, because an agent may save it in the user's settings.
pub(super) fn option_for(allowed: bool, options: &Value) -> Option<&Value> {
    let kinds = if allowed { ["allow_once", "allow_always"] } else { ["reject_once", "reject_always"] };
    let of_kind = |kind| items_of(options).iter().find(|option| text_of(&option["kind"]) == kind);
    kinds.into_iter().find_map(of_kind).map(|option| &option["optionId"])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::Tools;
    use crate::process::CommandSpec;

    #[test]
    fn a_reader_may_only_look_and_a_worker_may_do_all_but_push() {
        let mcp = Some(("planwave".into(), CommandSpec::default()));
        let reader = Turn { read_only: true, tools: Tools::default().read_only(), mcp, ..Turn::default() };
        for (kind, subject, to_reader, to_worker) in [
            ("read", "a.txt", true, true),
            ("fetch", "a page", true, true),
            ("edit", "a.txt", false, true),
            ("delete", "a.txt", false, true),
            ("execute", "echo git push", false, true),
            ("execute", "git commit && git  push origin", false, false),
            ("execute", "bash -lc git push origin", false, false),
            ("execute", "Run `git push`", false, false),
            ("switch_mode", "Leave plan mode", false, true),
            ("other", "mcp__planwave__list_tickets", true, true),
            ("other", "Write /src/planwave_notes.md", false, true),
            ("", "", false, true),
        ] {
            let answers = (allows(&reader, kind, subject), allows(&Turn::default(), kind, subject));
            assert_eq!(answers, (to_reader, to_worker), "{kind} {subject}");
        }
    }
}
