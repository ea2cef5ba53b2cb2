//! A `<task>` element with its parts at hand.

use crate::diagnostic::Source;
use crate::plan::markup::{self, Element};

pub(super) struct TaskReader<'a> {
    pub source: &'a Source<'a>,
    pub element: &'a Element<'a>,
    pub children: Vec<Element<'a>>,
}

impl<'a> TaskReader<'a> {
    pub(super) fn named(&self, names: &'static [&str]) -> impl Iterator<Item = &Element<'a>> {
        self.children.iter().filter(move |child| names.contains(&child.name))
    }

    pub(super) fn text_of(&self, names: &'static [&str]) -> String {
        self.named(names).map(markup::readable).collect::<Vec<_>>().join("\n")
    }
}
