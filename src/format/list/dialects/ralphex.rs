//! ralphex: a task under each `### Task N:` heading, and commands that apply after every one.

use crate::format::list::dialect::Dialect;
use crate::format::list::document::Document;
use crate::format::list::gates;
use crate::format::list::outline::{Group, by_tasks, is_task_heading};
use crate::plan::{Check, Format};

pub(super) struct Ralphex;

impl Dialect for Ralphex {
    fn format(&self) -> Format {
        Format::Ralphex
    }

    fn recognises(&self, document: &Document) -> bool {
        document.headings().any(|(_, heading)| heading.level == 3 && is_task_heading(heading.title))
    }

    fn groups<'a>(&self, document: &Document<'a>) -> Vec<Group<'a>> {
        by_tasks(document)
    }

    fn shared_checks(&self, document: &Document) -> Vec<Check> {
        gates::under_heading(document, "validation commands")
    }
}
