//! Seeded properties of the parser.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::{parse, read, read_quietly};
use crate::diagnostic::Diagnostic;
use crate::text;

/// Pieces of everything that the parser treats specially.
const PIECES: &[&str] = &[
    "---\n",
    "\n",
    "  ",
    "\t",
    "wave: ",
    "depends_on:",
    "must_haves:",
    "tasks:",
    "- ",
    "[",
    "]",
    "{",
    "}",
    "\"",
    "'",
    "#",
    ": ",
    ",",
    "\\",
    "&a ",
    "*a",
    "<task>",
    "<task type=\"checkpoint\" ",
    "</task>",
    "<name>",
    "</name>",
    "<verify>",
    "</verify>",
    "<automated>",
    "</automated>",
    "<files>",
    "<option>",
    "</option>",
    "<",
    ">",
    "/>",
    "`",
    "```",
    "<!--",
    "-->",
    "<![CDATA[",
    "]]>",
    "&amp;",
    "specialist:",
    "é",
    "\u{2003}",
    "\x1b[2J",
    "1",
    "grep -c x f",
    " | ",
    " && ",
    " || echo FAIL",
    "$(",
    ")",
    "<<E",
    "if ",
    "; then ",
    "; fi",
    " returns at least 2",
    "Run ",
];

/// Text that may stand in an action without changing the plan.
const NOISE: &[&str] = &[
    "Do it.",
    "a < b && c",
    "`<task>`",
    "`</task>`",
    "Vec<Task>",
    "use <name> here",
    "```sh",
    "```",
    "---",
    "specialist: x",
    "é → ü",
];

fn soup() -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..40).prop_map(|pieces| pieces.concat())
}

fn config() -> Config {
    Config { cases: 300, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn plan_of(actions: &[Vec<&str>]) -> String {
    let task = |(number, lines): (usize, &Vec<&str>)| {
        let action = lines.join("\n");
        format!(
            "<task>\n<name>t{number}</name>\n<action>\n{action}\n</action>\n<verify>test -f t{number}</verify>\n</task>\n"
        )
    };
    format!("---\nwave: 1\n---\n{}", actions.iter().enumerate().map(task).collect::<String>())
}

fn actions() -> impl Strategy<Value = Vec<Vec<&'static str>>> {
    prop::collection::vec(prop::collection::vec(select(NOISE), 0..6), 1..5)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_text_gives_tasks_or_an_error(yaml in soup(), body in soup(), check in soup()) {
        let text = format!("---\n{yaml}\n---\n{body}\n<task>\n<verify>{check}</verify>\n</task>");
        for text in [&body, &text] {
            let (plan, diagnostics) = parse(Path::new("01-PLAN.md"), text);
            prop_assert!(!plan.tasks.is_empty() || diagnostics.iter().any(Diagnostic::is_error));
            prop_assert!(plan.tasks.iter().all(|task| text.contains(&task.text)));
            for diagnostic in diagnostics {
                prop_assert!(diagnostic.line <= text.split('\n').count());
                prop_assert!(!diagnostic.render(false).contains('\x1b'));
            }
        }
    }

    #[test]
    fn what_actions_hold_never_changes_the_tasks(actions in actions()) {
        let plan = read_quietly(&plan_of(&actions));
        prop_assert_eq!(plan.tasks.len(), actions.len());
        for (number, task) in plan.tasks.iter().enumerate() {
            prop_assert_eq!(&task.name, &format!("t{number}"));
            prop_assert_eq!(&task.checks[0].command, &format!("test -f t{number}"));
            prop_assert!(task.specialist.is_none());
        }
    }

    #[test]
    fn the_way_a_plan_is_saved_changes_nothing(actions in actions()) {
        let clean = plan_of(&actions);
        let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [windows.as_bytes(), &utf16] {
            prop_assert_eq!(read(&text::decode(bytes)), read(&clean));
        }
    }

    #[test]
    fn dependencies_keep_their_spelling(
        ids in prop::collection::vec("[0-9]{1,3}(\\.[0-9]{1,2})?(-[0-9]{2}[a-e]?)?", 0..5),
        quote in select(&["", "'", "\""][..]),
        block in any::<bool>(),
    ) {
        let quoted: Vec<_> = ids.iter().map(|id| format!("{quote}{id}{quote}")).collect();
        let list = if block { quoted.iter().map(|id| format!("\n  - {id}")).collect() } else { format!("[{}]", quoted.join(",")) };
        let plan = read_quietly(&format!("---\ndepends_on: {list}\n---\n<task>\n</task>"));
        prop_assert_eq!(plan.depends_on.into_iter().map(|id| id.value).collect::<Vec<_>>(), ids);
    }
}
