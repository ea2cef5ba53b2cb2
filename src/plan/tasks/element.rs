//! Reads `<task>` elements.

use std::ops::Range;

use super::reader::TaskReader;
use super::verification::Verification;
use super::{checkpoint, specialist};
use crate::diagnostic::{Diagnostic, Source};
use crate::plan::check::Evidence;
use crate::plan::frontmatter::ListedTask;
use crate::plan::limits::{self, Limit};
use crate::plan::markup::{self, Element, Markup, TaskSpans};
use crate::plan::{FilePattern, Task, TaskKind, TaskListing, file_list};
use crate::text;

const NAME_WIDTH: usize = 400;
/// The parts that checks are found in, which cost the most to read.
const EVIDENCE: &[&str] =
    &["verify", "verification", "automated", "acceptance_criteria", "acceptance-criteria", "done"];

pub(in crate::plan) fn read_all(
    source: &Source,
    markup: &Markup,
    listed: &[ListedTask],
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<Task>, Limit> {
    let spans = TaskSpans::find(markup);
    limits::TASKS.admit(spans.tasks.len())?;
    let mut warn = |code, span: &Range<usize>, message: &str, help: &str| {
        diagnostics.push(Diagnostic::warning(code, &source.locate(span.clone()), message).with_help(help));
    };
    if let Some(span) = spans.stray_ends.first() {
        warn("stray-tag", span, "this `</task>` ends no task", "if a task is missing, check its opening `<task>` tag");
    }
    if let Some(span) = markup.fenced_tasks.first() {
        let message = "this task is inside a code block, so it is read as an example";
        warn("task-in-code-block", span, message, "if it is meant to run, remove the fence around it");
    }
    let readers: Vec<_> =
        spans.tasks.iter().map(|element| TaskReader { source, element, children: element.children() }).collect();
    limits::CHECK_BYTES
        .admit(readers.iter().flat_map(|reader| reader.named(EVIDENCE)).map(|part| part.inner.len()).sum())?;
    let mut tasks: Vec<Task> =
        readers.iter().zip(1..).map(|(reader, number)| reader.read(number, diagnostics)).collect();
    specialist::assign_listed(&mut tasks, listed, diagnostics);
    Ok(tasks)
}

impl TaskReader<'_> {
    fn read(&self, number: u32, diagnostics: &mut Vec<Diagnostic>) -> Task {
        let Self { source, element, .. } = self;
        self.report_unclosed(diagnostics);
        let type_name = element.attribute("type").filter(|name| !name.is_empty()).unwrap_or("auto");
        let checkpoint = checkpoint::read(self, type_name, diagnostics);
        let name = self.name().unwrap_or_else(|| match &checkpoint {
            Some(checkpoint) => checkpoint::name(self, checkpoint),
            None => format!("Task {number}"),
        });
        let text = source.text[element.outer.clone()].trim_end();
        let mut task = Task {
            number,
            type_name: text::one_line(type_name, NAME_WIDTH),
            kind: TaskKind::Work,
            name,
            location: source.locate(element.opening_tag()),
            lines: source.line_of(element.outer.start)..=source.line_of(element.outer.start + text.len()),
            text: text.to_owned(),
            specialist: None,
            files: self.paths(&["files", "file"]).into_iter().map(FilePattern::new).collect(),
            read_first: self.paths(&["read_first", "read-first"]),
            tdd: type_name == "tdd" || element.attribute("tdd").is_some_and(|tdd| tdd.eq_ignore_ascii_case("true")),
            precondition: Some(self.text_of(&["precondition"])).filter(|text| !file_list::means_none(text)),
            human_checks: Vec::new(),
            checks: Vec::new(),
            listed: TaskListing::default(),
        };
        match checkpoint {
            Some(checkpoint) => task.kind = TaskKind::Checkpoint(checkpoint),
            None => {
                task.specialist = specialist::written_in(self, diagnostics);
                self.add_checks(&mut task);
            }
        }
        task
    }

    fn name(&self) -> Option<String> {
        let elements = self.named(&["name"]).chain(self.named(&["title", "n"])).map(Element::raw);
        let attributes = ["name", "title", ""].into_iter().filter_map(|key| self.element.attribute(key));
        elements
            .chain(attributes)
            .map(|raw| text::one_line(&markup::decode(raw), NAME_WIDTH))
            .find(|name| !name.is_empty())
    }

    fn paths(&self, names: &'static [&str]) -> Vec<String> {
        let lines = |list: &Element| match list.children() {
            items if items.is_empty() => list.text(),
            items => items.iter().map(Element::text).collect::<Vec<_>>().join("\n"),
        };
        file_list::paths(&self.named(names).map(lines).collect::<Vec<_>>().join("\n"))
    }

    fn add_checks(&self, task: &mut Task) {
        let mut verification = Verification::default();
        for child in &self.children {
            if matches!(child.name, "verify" | "verification") {
                verification.add(self.source.text, child.inner.clone(), child.children());
            } else {
                verification.add_part(child);
            }
        }
        task.checks = verification.checks(Evidence {
            criteria: &self.text_of(&["acceptance_criteria", "acceptance-criteria"]),
            name: &task.name,
            done: &self.text_of(&["done"]),
            ..Evidence::default()
        });
        task.human_checks = verification.human_checks;
    }

    fn report_unclosed(&self, diagnostics: &mut Vec<Diagnostic>) {
        let unclosed = std::iter::once(self.element).chain(&self.children).find(|element| !element.closed);
        diagnostics.extend(unclosed.map(|element| {
            let (name, end) = (element.name, element.inner.start + element.raw().trim_end().len());
            let message = format!("`<{name}>` is never closed; it is read up to line {}", self.source.line_of(end));
            Diagnostic::warning("unclosed-tag", &self.source.locate(element.opening_tag()), message)
                .with_help(format!("add `</{name}>`"))
        }));
    }
}
