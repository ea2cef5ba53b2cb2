//! Any Markdown file with boxes. Headings group them, and nested boxes belong to the one above.

use crate::format::list::dialect::Dialect;
use crate::format::list::document::Document;
use crate::format::list::outline::{Group, by_headings};
use crate::format::list::wording::Words;
use crate::plan::Format;

/// Headings whose boxes show how to write one.
const SAMPLES: &[&str] = &["example", "legend", "how to use this file", "how to use this list"];
/// These may as well name a part of the product, so their boxes must read as samples too.
const MAYBE_SAMPLES: &[&str] = &["format", "template"];
const PLACEHOLDERS: &[&str] = &["task", "item", "description", "title", "example", "something", "todo", "done"];

pub(super) struct Checklist;

impl Dialect for Checklist {
    fn format(&self) -> Format {
        Format::Checklist
    }

    fn recognises(&self, document: &Document) -> bool {
        document.boxes().next().is_some()
    }

    fn groups<'a>(&self, document: &Document<'a>) -> Vec<Group<'a>> {
        by_headings(document, |entry| {
            let heading = entry.heading.and_then(|line| document.heading_at(line)).filter(|heading| heading.level > 1);
            let is_placeholder = entry.text.starts_with(['<', '[', '{']) || Words::of(entry.text).has(PLACEHOLDERS);
            let is_sample = |title: Words| title.is(SAMPLES) || (title.is(MAYBE_SAMPLES) && is_placeholder);
            !entry.by_section && !heading.is_some_and(|heading| is_sample(Words::of(heading.title)))
        })
    }
}
