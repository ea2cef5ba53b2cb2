//! Whether a box is for an agent at all.

use super::handing_over::hands_over;
use super::title::Title;
use super::words::{Words, clauses, prose};
use crate::plan::BoxRole;

/// What can be done by hand, as opposed to the feature in "Manual override of the port".
const BY_HAND: &[&str] = &[
    "test",
    "tests",
    "testing",
    "verification",
    "validation",
    "check",
    "checks",
    "qa",
    "smoke",
    "walk",
    "walkthrough",
    "step",
    "steps",
    "tasks",
    "acceptance",
    "approval",
];
const PERSON_TAGS: &[&str] = &["manual", "manually", "manual step", "human", "human only", "by hand", "operator"];
const AFTERWARDS: &[&str] = &["post completion", "post merge", "after merge", "operator steps"];
const FOR_A_PERSON: &[&str] = &["human review", "human steps", "human tasks", "for a person", "for a human"];
/// What may follow those in a title that names no feature, as "Human review queue" does.
const REQUIRED: &[&str] = &["required", "needed", "checklist", "steps", "only", "to", "before", "after", "of", "and"];
const CRITERIA: &[&str] =
    &["definition of done", "done when", "criteria", "checklist", "notes", "完了基準", "完了条件", "критерии"];
const PUT_OFF: &[&str] =
    &["out of scope", "not in scope", "non goals", "future work", "future enhancements", "won t do"];
const DROPPED: [&str; 4] = ["DEFERRED", "REMOVED", "BLOCKED", "CANCELLED"];
/// What work is put off to, as opposed to a product's "deferred until first use".
const LATER: &[&str] =
    &["later", "phase", "next", "future", "follow up", "followup", "backlog", "milestone", "release", "v1", "v2", "v3"];
/// Why something is struck out, as opposed to what takes its place.
const NO_LONGER: &[&str] =
    &["deferred", "removed", "dropped", "cancelled", "skipped", "obsolete", "superseded", "not needed", "no longer"];

/// Why a box is for no agent, if its own words say so.
pub(crate) fn role_of_box(text: &str) -> Option<BoxRole> {
    let rest = Title::of(text).rest;
    let words = Words::of(rest);
    let names_a_person = words.starts(&["a human"])
        || clauses(rest).iter().any(|clause| clause.starts(&["requires human operator", "requires a human"]));
    if is_by_hand(&words)
        || hands_over(text)
        || orders_by_hand(&words)
        || (names_a_person && !words.has(&["human readable", "human friendly"]))
        || is_tagged(text, PERSON_TAGS)
    {
        Some(BoxRole::Manual)
    } else if is_put_off(text) || DROPPED.iter().any(|word| rest.starts_with(word)) {
        Some(BoxRole::Deferred)
    } else {
        None
    }
}

/// Why all boxes under a heading are for no agent.
pub(crate) fn role_of_section(title: &str) -> Option<BoxRole> {
    let rest = Title::of(title).rest;
    let (words, opening) = (Words::of(rest), Words::of(rest.split(['(', ':', '—']).next().unwrap_or(rest)));
    if words.starts(AFTERWARDS) {
        Some(BoxRole::Outside)
    } else if is_by_hand(&words) || is_for_a_person(&opening) || words.is(PERSON_TAGS) || is_tagged(title, PERSON_TAGS)
    {
        Some(BoxRole::Manual)
    } else if words.starts(PUT_OFF)
        || opening.is(&["deferred", "deferred items", "deferred work"])
        || words.starts(&["deferred to", "deferred until", "deferred items for"])
        || is_tagged(title, &["deferred"])
        || is_put_off(title)
    {
        Some(BoxRole::Deferred)
    } else {
        None
    }
}

/// The same for a task without boxes, which is left open only if its heading allows no doubt.
pub(crate) fn role_of_bare_task(title: &str) -> Option<BoxRole> {
    let words = Words::of(Title::of(title).rest.split(['(', ':', '—']).next().unwrap_or_default());
    // The subject of "Manual testing on staging" is testing, and that of "Manual approval workflow" a feature.
    let subject =
        words.as_str().split_whitespace().take_while(|word| !["on", "in", "of", "with", "and"].contains(word)).last();
    let names_steps = subject.is_some_and(|word| BY_HAND.contains(&word)) || words.is(AFTERWARDS);
    let is_plain = names_steps || is_for_a_person(&words) || is_tagged(title, PERSON_TAGS);
    role_of_section(title).filter(|role| *role == BoxRole::Deferred || is_plain)
}

/// Whether a box says no more than what a mark could stand for.
pub(crate) fn names_a_state(text: &str) -> bool {
    let states =
        ["pending", "todo", "to do", "open", "not started", "in progress", "blocked", "done", "complete", "completed"];
    Words::of(text).is(&states)
}

/// Whether a heading is over what the work must meet, and not over more work.
pub(crate) fn names_criteria(title: &str) -> bool {
    let words = Words::of(title);
    words.has(CRITERIA) || words.is(&["done"])
}

fn is_by_hand(words: &Words) -> bool {
    let when = ["perform", "final", "pre", "post", "release", "deploy", "deployment"];
    let rest = words.without_first(&when).after(&["manual"]);
    rest.is_some_and(|rest| rest.as_str().split_whitespace().take(2).any(|word| BY_HAND.contains(&word)))
}

/// "Manually add…" does, and "Manually added entries…" does not.
fn orders_by_hand(words: &Words) -> bool {
    let next = words.as_str().strip_prefix(" manually ").and_then(|rest| rest.split(' ').next());
    next.is_some_and(|word| !word.ends_with("ed") || word.ends_with("eed") || word == "embed")
}

fn is_for_a_person(words: &Words) -> bool {
    let mut rests = FOR_A_PERSON.iter().filter_map(|phrase| words.as_str().strip_prefix(&format!(" {phrase} ")));
    rests.any(|rest| rest.split_whitespace().next().is_none_or(|next| REQUIRED.contains(&next)))
}

/// Whether one of `tags` stands alone in brackets, or before a colon at the start.
fn is_tagged(text: &str, tags: &[&str]) -> bool {
    let opening = Title::of(text).rest.split_once(':').map(|(opening, _)| opening);
    let prose = prose(text);
    let bracketed = prose.match_indices(['(', '[']).filter_map(|(at, _)| prose[at + 1..].split_once([')', ']']));
    let is_link = |after: &str| after.starts_with('(');
    // "(manual, scheduled)" lists values, and "(manual, on staging)" remarks on the tag.
    let lists = |inside: &str| inside.split(',').nth(1).is_some_and(|next| !next.trim().contains(' '));
    let insides = bracketed.filter(|(_, after)| !is_link(after)).map(|(inside, _)| inside);
    let heads = insides.filter_map(|inside| inside.split([':', '—']).next()?.split(" - ").next());
    let firsts = heads.filter(|head| !lists(head)).filter_map(|head| head.split(',').next());
    firsts.chain(opening).any(|tag| Words::of(tag).is(tags))
}

/// Whether it is struck out, or marked as not to be done now.
fn is_put_off(text: &str) -> bool {
    let Title { tags, rest, .. } = Title::of(text);
    let after_strike = rest.strip_prefix("~~").and_then(|rest| rest.split_once("~~")).map(|(_, after)| after.trim());
    let is_struck = after_strike.is_some_and(|after| {
        let (words, is_remark) =
            (Words::of(after), after.starts_with('(') && after.trim_end_matches('.').ends_with(')'));
        let says_why = words.starts(NO_LONGER) || words.has(&["not needed", "no longer needed"]);
        words.is(&[""]) || says_why || (is_remark && !words.starts(&["use", "instead"]))
    });
    // In the middle of a sentence, it may as well be a value that the work is about.
    let is_mark = |part: &str| {
        let (part, words) = (part.trim().trim_end_matches('.'), Words::of(part));
        let says_when = words.starts(&["deferred to", "deferred until"]);
        part == "DEFERRED" || (says_when && (part.starts_with("DEFERRED") || words.has(LATER)))
    };
    let is_label = |text: &&str| {
        let first = text.split([':', '-', '–', '—', '(', '*']).next().unwrap_or(text).trim();
        DROPPED.contains(&first) || first == "SKIPPED"
    };
    let prose = prose(rest).replace(". ", "—").replace(" - ", "—");
    is_struck
        || tags.iter().chain([&rest]).any(is_label)
        || tags.iter().any(|tag| is_mark(tag))
        || prose.split(|c| "()[]*—–".contains(c)).any(is_mark)
}
