//! What a plan or a task builds, in words for someone who has never seen the plan.

use std::sync::LazyLock;

use console::measure_text_width;
use regex::Regex;

use super::model::Plan;
use super::outline::first_sentence;
use super::task::{Task, without_label};
use crate::text;

/// A mention of a decision, a requirement, a wave or a step of test-first work.
const REFERENCE: &str = r"(?:(?:per|see|closes|covers) +)?(?:[A-Z][A-Z0-9]*(?:-[A-Z]+)*-\d+[a-z]?(?:[-.]\d+)*|RED|GREEN|REFACTOR|TDD|(?i:wave|gap) +\d+|(?i:gap closure))";

/// Such as ` (OPS-03, per D-06)` and `D-26 — `.
static REFERENCES: LazyLock<Regex> = LazyLock::new(|| {
    let list = format!(r"{REFERENCE}(?:(?:[ ,;/+&→–]|->|\.\.|and|phase)+(?:{REFERENCE}|\d+)?)*");
    Regex::new(&format!(r" +[(\[]{list}[)\]]|^\[?{list}(?:\]|:| [—–-]) +| [—–-] {list}$|,? per {list}$"))
        .expect("it is valid")
});

/// These look like the id of a requirement.
static STANDARD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(?:UTF|UCS|SHA|AES|RSA|ISO|RFC|PEP|CVE|CWE|ERC|EIP|BIP|GPT|HTTP)-\d").expect("it is valid")
});

/// A name that would fit any task.
static VAGUE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(?:(?:task|step|part) *#?[\d.]*[a-z]?|red|green|refactor|implement(?:ation)?(?: it)?|do it|work|todo|tbd|\W*)$")
        .expect("it is valid")
});

/// Where a sentence can end early and still be true, the best first.
const BREAKS: [&[&str]; 2] = [
    &[" — ", " – ", " - ", " -- ", ": ", "; ", " (", " so that ", " so "],
    &[" + ", " with ", " using ", " via ", " that ", " and "],
];

const SMALL_WORDS: [&str; 12] = ["a", "an", "and", "for", "from", "in", "into", "of", "on", "the", "to", "with"];

/// The plan's title, uncut.
pub(crate) fn of_plan(plan: &Plan) -> String {
    let sentence = first_sentence(&plan.objective);
    let is_cut = plan.title.strip_suffix('…').is_some_and(|start| sentence.starts_with(start));
    plain(if is_cut { &sentence } else { &plan.title })
}

pub(crate) fn of_plan_within(plan: &Plan, width: usize) -> String {
    shortened(&of_plan(plan), width)
}

/// The task's name; if that says nothing, how its action begins, or else what its plan builds.
pub(crate) fn of_task(plan: &Plan, task: &Task) -> String {
    let name = (task.name != plan.title).then(|| without_label(&task.name).replace("**", ""));
    let action = name.is_some().then(|| first_sentence(&part(task, "action")));
    let mut candidates = name.into_iter().chain(action).map(|text| plain(&text));
    candidates.find(|text| !VAGUE.is_match(text)).unwrap_or_else(|| of_plan(plan))
}

/// The task's `<done>` on one line; empty if it has none.
pub(crate) fn outcome(task: &Task) -> String {
    let done = part(task, "done");
    let points =
        done.lines().map(|line| line.strip_prefix("- ").map_or_else(|| line.to_owned(), |point| format!("; {point}")));
    points.collect::<Vec<_>>().join(" ").replace(" ; ", "; ").trim_matches([' ', ';']).to_owned()
}

/// At most `width` columns. It ends with a clause if it can, and otherwise with a word and an ellipsis.
pub(crate) fn shortened(text: &str, width: usize) -> String {
    if measure_text_width(text) <= width {
        return text.to_owned();
    }
    let is_whole = |start: &&str| {
        let count = |mark| start.matches(mark).count();
        (width / 3..=width).contains(&measure_text_width(start)) && count('(') == count(')') && count('`') % 2 == 0
    };
    let before = |mark: &'static str| text.match_indices(mark).map(move |(at, _)| (&text[..at], mark));
    for marks in BREAKS {
        // In `a, b and c`, the last part is no clause.
        let starts = marks
            .iter()
            .flat_map(|&mark| before(mark))
            .filter(|(start, mark)| *mark != " and " || !start.contains(','));
        if let Some(start) =
            starts.map(|(start, _)| start.trim_end_matches(',')).filter(is_whole).max_by_key(|start| start.len())
        {
            return start.to_owned();
        }
    }
    let cut = text::one_line(text, width);
    let mut words: Vec<_> = cut.split(' ').collect();
    if words.len() == 1 {
        return cut;
    }
    words.pop();
    while words.len() > 1
        && words.last().is_some_and(|word| SMALL_WORDS.contains(word) || !word.contains(char::is_alphanumeric))
    {
        words.pop();
    }
    format!("{}…", words.join(" ").trim_end_matches([',', ';', ':']))
}

/// Without the ids that mean something only inside the plan.
fn plain(text: &str) -> String {
    let keep_standards =
        |found: &regex::Captures| if STANDARD.is_match(&found[0]) { found[0].to_owned() } else { String::new() };
    REFERENCES.replace_all(text.trim().trim_end_matches('.'), keep_standards).trim().to_owned()
}

/// The text of one of the task's elements, without indentation.
fn part(task: &Task, tag: &str) -> String {
    let inner = task.text.rsplit_once(&format!("<{tag}>")).and_then(|(_, rest)| rest.split_once(&format!("</{tag}>")));
    let lines: Vec<_> = inner.iter().flat_map(|(inner, _)| inner.lines()).map(str::trim).collect();
    html_escape::decode_html_entities(&lines.join("\n")).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_plans_own_ids_are_left_out() {
        for (name, expected) in [
            ("Fix the transition (OPS-03, per D-06).", "Fix the transition"),
            ("Wire the client (RED → GREEN)", "Wire the client"),
            ("D-26 — route all colours", "route all colours"),
            ("RED: tests for totals — Wave 0", "tests for totals"),
            ("Add the kill branch per D-01/D-02", "Add the kill branch"),
            ("Hash the files (SHA-256)", "Hash the files (SHA-256)"),
            ("Build the demo (Preact island)", "Build the demo (Preact island)"),
        ] {
            assert_eq!(plain(name), expected);
        }
    }

    #[test]
    fn a_long_text_ends_with_a_clause_or_a_word() {
        for (text, expected) in [
            ("Add the cart", "Add the cart"),
            ("Create the diff slice and wire it into the store", "Create the diff slice"),
            ("Add the cart page — totals, taxes and a note", "Add the cart page"),
            ("Create Badge, Edge, Header, and LaneBackground", "Create Badge, Edge, Header…"),
            ("Move the settings page into PreferencesWindow", "Move the settings page…"),
        ] {
            assert_eq!(shortened(text, 30), expected);
        }
    }
}
