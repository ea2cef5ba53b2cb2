//! `planwave` without a command.

use console::style;

use super::context::Context;
use super::output::Exit;
use crate::error::Error;
use crate::setup::orientation::Orientation;
use crate::text::{self, Count};

const MOST_NAMED: usize = 5;

pub(super) fn run(context: &Context) -> Result<Exit, Error> {
    context.out.result(&Orientation::of(&context.project()?)?, render);
    Ok(Exit::Done)
}

fn render(found: &Orientation) -> String {
    let Orientation { root, branch, plans, plans_done, open_phases, lists, harness, last_run, next } = found;
    let git = branch.as_ref().map_or_else(|| "not on a git branch".into(), |branch| format!("on branch {branch}"));
    let plans = match plans {
        0 => (open_phases.is_empty() && lists.is_empty()).then(|| "none found".into()),
        _ => Some(format!("{plans_done} of {} done", Count(*plans, "plan"))),
    };
    let facts = [
        ("Folder", Some(format!("{}, {git}", root.display()))),
        ("Plans", plans),
        ("Open phases", some_of(open_phases.iter().cloned())),
        ("Task lists", some_of(lists.iter().map(|list| list.display().to_string()))),
        ("Agent", Some(harness.clone().unwrap_or_else(|| "no agent CLI found".into()))),
        ("Last run", last_run.map(|state| state.to_string())),
    ];
    let line =
        |(label, fact): (&str, Option<String>)| Some(format!("{:13}{}\n", style(label).dim(), text::printable(&fact?)));
    format!(
        "{}\n{:13}{}\n{:13}{}\n\n`planwave --help` lists every command.",
        facts.into_iter().filter_map(line).collect::<String>(),
        style("Next").bold(),
        style(text::printable(&next.command)).cyan().bold(),
        "",
        next.why
    )
}

fn some_of(names: impl ExactSizeIterator<Item = String>) -> Option<String> {
    let count = names.len();
    let rest = (count > MOST_NAMED).then(|| format!("{} more", count - MOST_NAMED));
    (count > 0).then(|| names.take(MOST_NAMED).chain(rest).collect::<Vec<_>>().join(", "))
}
