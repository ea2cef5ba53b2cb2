//! One module for each kind of task list.

mod checklist;
mod kiro;
mod openspec;
mod ralphex;
mod spec_kit;
mod superpowers;

use super::dialect::{Dialect, Place};
use super::document::Document;

/// The more particular come first.
pub(crate) const ALL: [&dyn Dialect; 6] = [
    &kiro::Kiro,
    &openspec::OpenSpec,
    &spec_kit::SpecKit,
    &superpowers::Superpowers,
    &ralphex::Ralphex,
    &checklist::Checklist,
];

/// The kind of list that a file is, by its place or else by its text. `None` if it is no task list.
pub(crate) fn recognise(place: Place, text: &str) -> Option<&'static dyn Dialect> {
    let document = Document::scan(text);
    let by_place = ALL.into_iter().find(|dialect| dialect.owns(place));
    by_place.or_else(|| ALL.into_iter().find(|dialect| dialect.recognises(&document))).filter(|_| !is_gsd(text))
}

/// Whether a text has GSD's tags or fields. Such a plan may well list its criteria as boxes.
pub(crate) fn is_gsd(text: &str) -> bool {
    let document = Document::scan(text);
    let is_tag = |line: &str| {
        ["<task ", "<task>", "<tasks>", "<objective>"].iter().any(|tag| line.trim_start().starts_with(tag))
    };
    let frontmatter = text.strip_prefix("---\n").and_then(|rest| rest.split("\n---").next()).unwrap_or_default();
    let is_field = |line: &str| ["wave:", "must_haves:", "files_modified:"].iter().any(|key| line.starts_with(key));
    document.words(document.all()).any(is_tag) || frontmatter.lines().any(is_field)
}
