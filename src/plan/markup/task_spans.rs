//! Decides which `<task>` tags are tasks, and where each ends.

use std::ops::Range;

use super::scan::Tag;
use super::{Element, Markup};

#[derive(Default)]
pub(in crate::plan) struct TaskSpans<'a> {
    pub tasks: Vec<Element<'a>>,
    /// Each `</task>` that ends nothing, so that a task may be missing.
    pub stray_ends: Vec<Range<usize>>,
}

impl<'a> TaskSpans<'a> {
    pub(in crate::plan) fn find(markup: &'a Markup<'a>) -> Self {
        let tags: Vec<&Tag> = markup.tags.iter().filter(|tag| tag.name == "task").collect();
        let spare_ends = spare_ends(&tags);
        let mut spans = Self::default();
        let mut open: Option<&Tag> = None;
        let mut examples = 0;
        for (index, &tag) in tags.iter().enumerate() {
            let next_closes = tags.get(index + 1).is_some_and(|next| next.closing);
            match (open, tag.closing) {
                (None, true) if tag.leading => spans.stray_ends.push(tag.span.clone()),
                (None, true) => {}
                (None, false) if tag.is_self_closing() => spans.tasks.push(markup.element(tag, tag.span.end, None)),
                (None, false) => open = (next_closes || looks_real(markup.text, tag)).then_some(tag),
                (Some(_), true) if examples > 0 && spare_ends[index] > 0 => examples -= 1,
                (Some(_), true) if next_closes && !tag.leading => {}
                (Some(opener), true) => {
                    spans.tasks.push(markup.element(opener, tag.span.start, Some(tag)));
                    (open, examples) = (None, 0);
                }
                // Enough ends follow for this tag and for the task around it.
                (Some(_), false) if spare_ends[index] > examples + 1 => examples += 1,
                (Some(opener), false) if looks_real(markup.text, tag) => {
                    spans.tasks.push(markup.element(opener, tag.span.start, None));
                    (open, examples) = (Some(tag), 0);
                }
                (Some(_), false) => {}
            }
        }
        if let Some(opener) = open {
            let wrapper_end = markup.tags.iter().find(|tag| tag.name == "tasks" && tag.span.start > opener.span.start);
            spans.tasks.push(markup.element(opener, wrapper_end.map_or(markup.text.len(), |tag| tag.span.start), None));
        }
        spans
    }
}

/// For each tag, how many of the later `</task>` match no later `<task>`.
fn spare_ends(tags: &[&Tag]) -> Vec<usize> {
    let mut spare = vec![0_usize; tags.len()];
    for (index, tag) in tags.iter().enumerate().skip(1).rev() {
        spare[index - 1] = if tag.closing { spare[index] + 1 } else { spare[index].saturating_sub(1) };
    }
    spare
}

/// Tells an opening tag from a sentence that mentions one.
fn looks_real(text: &str, tag: &Tag) -> bool {
    tag.leading && text[tag.span.end..].trim_start_matches([' ', '\t']).starts_with(['\n', '<'])
}
