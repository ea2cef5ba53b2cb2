//! Any Markdown file with boxes. Headings group them, and nested boxes belong to the one above.

use crate::format::list::dialect::Dialect;
use crate::format::list::document::Document;
use crate::format::list::outline::{Group, by_headings};
use crate::format::list::wording::Words;
use crate::plan::Format;

/// Headings whose boxes show how to write one.
const SAMPLES: &[&str] = &["example", "format", "legend", "template", "how to use this file", "how to use this list"];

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
            !entry.by_section && !heading.is_some_and(|heading| Words::of(heading.title).is(SAMPLES))
        })
    }
}
