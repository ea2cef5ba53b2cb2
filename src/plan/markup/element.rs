//! Pairs tags into elements, one level at a time.

use std::collections::HashMap;
use std::ops::Range;

use super::scan::{self, Tag};
use super::{content, fences};
use crate::plan::limits::Limit;

/// A task's parts. One that is never closed ends where the next begins.
const FIELDS: &[&str] =
    &["name", "files", "read_first", "behavior", "action", "verify", "acceptance_criteria", "done", "precondition"];

/// A text and those of its tags that are not examples.
pub(in crate::plan) struct Markup<'a> {
    pub(super) text: &'a str,
    pub(super) tags: Vec<Tag<'a>>,
    /// The `<task>` tags in code blocks outside any task.
    pub fenced_tasks: Vec<Range<usize>>,
}

#[derive(Clone)]
pub(in crate::plan) struct Element<'a> {
    markup: &'a Markup<'a>,
    pub name: &'a str,
    attributes: &'a str,
    pub outer: Range<usize>,
    pub inner: Range<usize>,
    pub closed: bool,
}

impl<'a> Markup<'a> {
    /// Reads `text` from the byte `start` on.
    pub(in crate::plan) fn scan(text: &'a str, start: usize) -> Result<Self, Limit> {
        let sorted = fences::drop_examples(scan::scan(text, start)?);
        let fenced_tasks = sorted.fenced_tasks.into_iter().map(|tag| tag.span).collect();
        Ok(Self { text, tags: sorted.tags, fenced_tasks })
    }

    /// The outermost elements within `range`.
    pub(in crate::plan) fn elements(&'a self, range: Range<usize>) -> Vec<Element<'a>> {
        let first_from = |offset| self.tags.partition_point(|tag| tag.span.start < offset);
        let tags = &self.tags[first_from(range.start)..first_from(range.end)];
        let closers = pair(tags);
        let mut elements: Vec<Element> = Vec::new();
        for (index, tag) in tags.iter().enumerate() {
            if tag.closing || elements.last().is_some_and(|last| tag.span.start < last.outer.end) {
                continue;
            }
            if let Some(closer) = closers[index] {
                elements.push(self.element(tag, closer.span.start, Some(closer)));
            } else if tag.is_self_closing() {
                elements.push(self.element(tag, tag.span.end, None));
            } else if tag.leading && (FIELDS.contains(&tag.name) || tag.name == "automated") {
                // A closer of another field stands for this one's, as in `<verify>…</done>`.
                let next = tags[index + 1..].iter().find(|t| (t.leading || t.closing) && FIELDS.contains(&t.name));
                elements.push(self.element(tag, next.map_or(range.end, |next| next.span.start), None));
            }
        }
        elements
    }

    pub(super) fn element(&'a self, opener: &Tag<'a>, inner_end: usize, closer: Option<&Tag>) -> Element<'a> {
        Element {
            markup: self,
            name: opener.name,
            attributes: opener.attributes,
            outer: opener.span.start..closer.map_or(inner_end, |closer| closer.span.end),
            inner: opener.span.end..inner_end,
            closed: closer.is_some() || opener.is_self_closing(),
        }
    }
}

/// The closer of each opening tag.
fn pair<'t, 'a>(tags: &'t [Tag<'a>]) -> Vec<Option<&'t Tag<'a>>> {
    let mut closers = vec![None; tags.len()];
    let mut open: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, tag) in tags.iter().enumerate().filter(|(_, tag)| !tag.is_self_closing()) {
        let stack = open.entry(tag.name).or_default();
        if tag.closing {
            stack.pop().into_iter().for_each(|opener| closers[opener] = Some(tag));
        } else if tag.leading || stack.is_empty() {
            // The inner tag of `<name>Add get <name></name>` is a placeholder.
            stack.push(index);
        }
    }
    closers
}

impl<'a> Element<'a> {
    pub(in crate::plan) fn children(&self) -> Vec<Element<'a>> {
        self.markup.elements(self.inner.clone())
    }

    pub(in crate::plan) fn opening_tag(&self) -> Range<usize> {
        self.outer.start..self.inner.start
    }

    /// The content as written.
    pub(in crate::plan) fn raw(&self) -> &'a str {
        &self.markup.text[self.inner.clone()]
    }

    /// The content, decoded and without its indentation.
    pub(in crate::plan) fn text(&self) -> String {
        content::dedent(&content::decode(self.raw()))
    }

    /// The stretches of content around `children`, which are in order.
    pub(in crate::plan) fn around(&self, children: &[Element]) -> Vec<Range<usize>> {
        let starts = std::iter::once(self.inner.start).chain(children.iter().map(|child| child.outer.end));
        let ends = children.iter().map(|child| child.outer.start).chain([self.inner.end]);
        starts.zip(ends).map(|(start, end)| start..end).collect()
    }

    /// An attribute's value, however it is quoted. The key of a value that has none is empty.
    pub(in crate::plan) fn attribute(&self, wanted: &str) -> Option<&'a str> {
        let mut rest = self.attributes.trim_end_matches('/');
        while !rest.is_empty() {
            let key_end = rest.find(|c: char| c == '=' || c.is_whitespace() || is_quote(c)).unwrap_or(rest.len());
            let (key, after_key) = (&rest[..key_end], rest[key_end..].trim_start());
            let (value, after) = match after_key.strip_prefix('=') {
                Some(value) => value_at(value.trim_start()),
                None if key.is_empty() => value_at(after_key),
                None => ("", after_key),
            };
            if key == wanted {
                return Some(value.trim());
            }
            rest = after.trim_start();
        }
        None
    }
}

/// Word processors curl quotes.
fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '“' | '”')
}

/// The value that starts `text`, and what follows it.
fn value_at(text: &str) -> (&str, &str) {
    let split = match text.chars().next() {
        Some('\'') => text[1..].split_once('\''),
        Some(quote) if is_quote(quote) => text[quote.len_utf8()..].split_once(['"', '”']),
        _ => text.split_once(char::is_whitespace),
    };
    split.unwrap_or((text.trim_matches(is_quote), ""))
}

/// An element's text for a person: each child, such as `<criterion>`, becomes a line without its tags.
pub(in crate::plan) fn readable(element: &Element) -> String {
    let mut children = element.children();
    children.retain(|child| child.closed);
    let mut text = String::new();
    let mut children_in_order = children.iter();
    for stretch in element.around(&children) {
        text += &element.raw()[stretch.start - element.inner.start..stretch.end - element.inner.start];
        text.extend(children_in_order.next().map(Element::raw));
    }
    content::dedent(&content::decode(&text))
}
