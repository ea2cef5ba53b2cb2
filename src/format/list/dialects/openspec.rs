//! OpenSpec: `- [ ] 1.1 text` under `## 1. Group`, in order. Its tool counts every box.

use std::path::PathBuf;

use crate::format::list::dialect::{Dialect, Place};
use crate::format::list::document::Document;
use crate::format::list::outline::{Group, by_headings};
use crate::plan::Format;

pub(super) struct OpenSpec;

impl Dialect for OpenSpec {
    fn format(&self) -> Format {
        Format::OpenSpec
    }

    fn owns(&self, place: Place) -> bool {
        place.is_feature_in("openspec/changes", 2)
    }

    /// Elsewhere, nothing tells it from a checklist.
    fn recognises(&self, _document: &Document) -> bool {
        false
    }

    fn groups<'a>(&self, document: &Document<'a>) -> Vec<Group<'a>> {
        by_headings(document, |_| true)
    }

    fn companions(&self, place: Place, _document: &Document) -> Vec<PathBuf> {
        let own = place.beside(&["proposal.md", "design.md", "specs"]);
        [own, place.above("openspec/config.yaml"), place.above("openspec/project.md")].concat()
    }
}
