//! The report as Markdown, which is also a pull request's body.

use indicatif::HumanCount;

use super::escape::{cell, inline};
use super::figures::{cache_hits, dollars, duration, proofs, totals, verdict};
use crate::event::Checks;
use crate::run::attention::{Digest, Section, digest};
use crate::run::view::{PlanView, RunView};

const TITLE_WIDTH: usize = 70;
const TEXT_WIDTH: usize = 240;
/// For what a person must act on, and for everything in the unabridged report.
const FULL_WIDTH: usize = 1000;

pub(super) fn render(run: &RunView, whole: bool) -> String {
    let landed: Vec<_> = run.landed().collect();
    let tasks = Some(proofs(landed.iter().copied())).filter(|tally| !tally.is_empty());
    let tasks = tasks.map(|tally| format!("Tasks that landed: {tally}.\n")).unwrap_or_default();
    let mut blocks = vec![
        format!("# {}", inline(&run.headline(), FULL_WIDTH)),
        // This dollar sign is our own, and a terminal would show its escape.
        format!("{tasks}This is {}.", inline(&totals(run), FULL_WIDTH).replace(r", \$", ", $")),
    ];
    blocks.extend(run.pull_request.iter().map(|pull| match pull.checks {
        Checks::Passed => format!("The checks of pull request <{}> passed.", pull.url),
        _ => format!("The checks of pull request <{}> have not passed.", pull.url),
    }));
    for section in [Section::Waiting, Section::Unproved, Section::Warning] {
        let items = list(digest(&run.attention, section, whole), whole || section == Section::Waiting);
        match section {
            Section::Waiting if items.is_empty() => blocks.push("Nothing needs you.".into()),
            _ if items.is_empty() => {}
            _ => blocks.push(format!("## {}\n\n{}", section.heading(), items.join("\n"))),
        }
    }
    blocks.push(format!("## Landed\n\n{}", landed_table(&landed)));
    let phases =
        run.phases.iter().map(|phase| format!("- {} {}.", inline(&phase.label(), TITLE_WIDTH), verdict(phase)));
    blocks.push(phases.collect::<Vec<_>>().join("\n"));
    if !run.purposes.is_empty() {
        blocks.push(format!("## Cost\n\n{}", cost_table(run)));
    }
    blocks.join("\n\n") + "\n"
}

fn list(Digest { lines, left_out }: Digest, in_full: bool) -> Vec<String> {
    let width = if in_full { FULL_WIDTH } else { TEXT_WIDTH };
    let mut items = Vec::new();
    for (index, (subjects, item)) in lines.iter().enumerate() {
        items.push(format!("- **{}** ({}): {}", inline(subjects, usize::MAX), item.kind, inline(&item.text, width)));
        // Neighbours with one remedy name it once.
        let is_repeated = lines.get(index + 1).is_some_and(|(_, following)| following.next == item.next);
        let next = item.next.as_ref().filter(|_| !is_repeated);
        items.extend(next.map(|next| format!("  - Next: {}", inline(next, FULL_WIDTH))));
    }
    items.extend((left_out > 0).then(|| format!("- {left_out} more, which `planwave report -v` lists")));
    items
}

fn landed_table(plans: &[&PlanView]) -> String {
    if plans.is_empty() {
        return "Nothing has landed.".into();
    }
    let row = |plan: &&PlanView| {
        [
            format!("{} {}", cell(plan.id.as_str(), TITLE_WIDTH), cell(&plan.title, TITLE_WIDTH)),
            proofs([*plan]),
            plan.commits.as_ref().map(|range| format!("`{range}`")).unwrap_or_default(),
            plan.seconds().map(duration).unwrap_or_default(),
            plan.cost_usd.map(dollars).unwrap_or_default(),
        ]
    };
    table(["Plan", "Tasks", "Commits", "Time", "Cost"], plans.iter().map(row).collect())
}

fn cost_table(run: &RunView) -> String {
    let rows = run.purposes.iter().map(|spent| {
        [
            spent.purpose.to_string(),
            spent.calls.to_string(),
            duration(spent.seconds),
            HumanCount(spent.input_tokens).to_string(),
            cache_hits(spent).unwrap_or_default(),
            HumanCount(spent.output_tokens).to_string(),
            spent.cost_usd.map_or_else(|| "not reported".into(), dollars),
        ]
    });
    table(["Purpose", "Calls", "Time", "Tokens in", "Cached", "Tokens out", "Cost"], rows.collect())
}

/// Its columns line up, since it is mostly read in a terminal.
fn table<const N: usize>(headings: [&str; N], mut rows: Vec<[String; N]>) -> String {
    rows.insert(0, headings.map(str::to_owned));
    let widest = |column: usize| rows.iter().map(|row| console::measure_text_width(&row[column])).max();
    let widths: [usize; N] = std::array::from_fn(|column| widest(column).unwrap_or(0));
    rows.insert(1, widths.map(|width| "-".repeat(width)));
    let line = |row: &[String; N]| {
        let cells =
            row.iter().zip(widths).map(|(cell, width)| console::pad_str(cell, width, console::Alignment::Left, None));
        format!("| {} |", cells.collect::<Vec<_>>().join(" | "))
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
