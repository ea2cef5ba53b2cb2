//! Turns a dialect's groups into plans.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use sha2::{Digest, Sha256};

use super::batch::{batches, is_tests_first, leaves_tests_failing};
use super::dialect::{Dialect, Place};
use super::document::{Document, Kind, Line};
use super::entries::{Entry, entries};
use super::gates::{Ending, Steps};
use super::outline::{Group, Item};
use super::wording::{Title, Words, role_of_bare_task};
use super::{order, paths, unread};
use crate::diagnostic::{Diagnostic, Located, Location, Source};
use crate::plan::{self, BoxRole, Check, Checkbox, Plan, PlanId, PlanListing, Task, TaskListing};
use crate::text;

/// Far above real use. Each plan holds the file's text, and ordering them is cubic at worst.
const MOST_GROUPS: usize = 300;
const MOST_ITEMS: usize = 5_000;
const MOST_WARNINGS: usize = 10;
pub(super) const TEXT_WIDTH: usize = 2_000;

/// What reading a list needs from the settings.
pub(crate) struct Options<'a> {
    pub batch_size: usize,
    /// The project's own checks, which judge a plan whose last task has no gate.
    pub fallback: &'a [&'a str],
}

/// Reads a task list. There is always a plan, which has no tasks if the file was refused.
pub(crate) fn parse(
    dialect: &dyn Dialect,
    place: Place,
    text: &str,
    options: &Options,
) -> (Vec<Plan>, Vec<Diagnostic>) {
    let (source, document) = (Source::new(place.path, text), Document::scan(text));
    let groups =
        match plan::refusal(&source).map_or_else(|| groups(dialect, &document, place.path), |why| Err(why.into())) {
            Ok(groups) => groups,
            Err(refusal) => return (vec![refused(dialect, place)], vec![*refusal]),
        };
    let last_work = groups.iter().flat_map(|group| &group.items).rfind(|item| item.is_work());
    let (last_work, shared) = (last_work.map(|item| item.lines.start), dialect.shared_checks(&document));
    let reader = Reader { keys: document.keys(), shared, last_work, source, document: &document };
    let (name, before) = (place.name(), order::prerequisites(&document, &groups));
    let ids: Vec<_> = (1..=groups.len()).map(|number| PlanId::new(format!("{name}-{number:02}"))).collect();
    let digest = format!("{:x}", Sha256::digest(document.unticked(document.all()).trim()));
    let companions = dialect.companions(place, &document);
    let finished = dialect.finished_elsewhere(place);

    let mut plans = Vec::new();
    for (group, id) in groups.iter().zip(&ids) {
        let mut tasks = reader.tasks(group, options, &finished);
        tasks
            .iter_mut()
            .for_each(|task| task.read_first = companions.iter().map(|path| path.display().to_string()).collect());
        let listed = PlanListing {
            header_lines: reader.header(&groups).len(),
            companions: companions.clone(),
            outside: Vec::new(),
        };
        let (title, objective) = reader.describe(group, &groups, &name);
        let plan = Plan::unread(place.path, "");
        let (id, digest, text) = (id.clone(), digest.clone(), text.to_owned());
        plans.push(Plan { id, format: dialect.format(), title, objective, digest, text, listed, tasks, ..plan });
    }
    // A finished plan no longer holds back what follows it, so the unfinished ones before it are named too.
    let is_open: Vec<_> = plans.iter().map(|plan| !plan.tasks.iter().all(|task| task.listed.done)).collect();
    for (plan, needs) in plans.iter_mut().zip(&before) {
        let open: BTreeSet<_> = needs.iter().copied().filter(|&need| is_open[need]).collect();
        let named = &order::nearest(needs, &before) | &order::nearest(&open, &before);
        let location = plan.tasks[0].location.clone();
        plan.depends_on =
            named.iter().map(|&need| Located { value: ids[need].to_string(), location: location.clone() }).collect();
    }
    let last = plans.len() - 1;
    plans[last].listed.outside = reader.outside(&groups);
    mark_last_task(&mut plans, &before);
    (plans, reader.unclosed().into_iter().chain(reader.unread_boxes()).chain(dialect.warnings(place)).collect())
}

/// The first item's words, which suit a commit subject, and then which items these are.
fn name_of(items: &[&Item]) -> String {
    let [first, last] = [items[0], items[items.len() - 1]].map(|item| Title::of(item.title));
    let words = plan::title(&first.label.map_or(items[0].title.to_owned(), |_| first.rest.replace("**", "")));
    match (first.label, last.label, items.len() - 1) {
        (None, _, 0) => words,
        (Some(label), _, 0) => format!("{words} ({label})"),
        (Some(from), Some(to), _) => format!("{words} ({from} to {to})"),
        (.., more) => format!("{words} (and {more} more)"),
    }
}

/// A task without boxes that is for no agent. Its heading stands for a box, which nobody ticks.
fn heading_left_open(item: &Item) -> Option<Checkbox> {
    let role = item.entries.is_empty().then(|| role_of_bare_task(item.title))??;
    let text = text::one_line(item.title, TEXT_WIDTH);
    Some(Checkbox { line: item.lines.start + 1, key: text.clone(), text, ticked: false, role })
}

/// Leaves the mark only on the last task of the last open plan that no other waits for.
fn mark_last_task(plans: &mut [Plan], before: &[BTreeSet<usize>]) {
    let open: Vec<_> = (0..plans.len()).filter(|&plan| plans[plan].tasks.iter().any(Task::needs_agent)).collect();
    let last = open.iter().copied().rfind(|plan| !open.iter().any(|&other| before[other].contains(plan)));
    let others = plans.iter_mut().enumerate().filter(|(place, _)| Some(*place) != last);
    others.flat_map(|(_, plan)| &mut plan.tasks).for_each(|task| task.listed.is_last = false);
}

/// Stands for a file that could not be read.
pub(crate) fn refused(dialect: &dyn Dialect, place: Place) -> Plan {
    let name = place.name();
    Plan {
        id: PlanId::new(format!("{name}-01")),
        title: name,
        format: dialect.format(),
        ..Plan::unread(place.path, "")
    }
}

fn groups<'a>(dialect: &dyn Dialect, document: &Document<'a>, path: &Path) -> Result<Vec<Group<'a>>, Box<Diagnostic>> {
    let file = Location::file(path);
    let too_large = |most: usize, unit: &str| {
        let error = Diagnostic::error("plan-too-large", &file, format!("the list has more than {most} {unit}"));
        Err(Box::new(error.with_help("split it into several files")))
    };
    if document.boxes().count() + document.headings().count() > MOST_ITEMS {
        return too_large(MOST_ITEMS, "boxes and headings");
    }
    match dialect.groups(document) {
        groups if groups.len() > MOST_GROUPS => too_large(MOST_GROUPS, "groups"),
        groups if groups.is_empty() => {
            let error = Diagnostic::error("plan-empty", &file, "the list has no task for an agent");
            Err(Box::new(error.with_help("write each as `- [ ] text`, outside code blocks and comments")))
        }
        groups => Ok(groups),
    }
}

struct Reader<'a> {
    source: Source<'a>,
    document: &'a Document<'a>,
    keys: HashMap<usize, String>,
    shared: Vec<Check>,
    /// The first line of the list's last item of work.
    last_work: Option<usize>,
}

impl<'a> Reader<'a> {
    fn tasks(&self, group: &Group<'a>, options: &Options, finished: &[String]) -> Vec<Task> {
        let (mut tasks, mut last_open) = (Vec::new(), None);
        let tests_first = is_tests_first(self.document, group);
        for (batch, number) in batches(self.document, &group.items, options.batch_size).into_iter().zip(1..) {
            let last_work = batch.clone().rfind(|&place| group.items[place].is_work());
            let ending = match last_work {
                Some(last) if Some(group.items[last].lines.start) == self.last_work => Ending::OfTheList,
                Some(last) if tests_first || leaves_tests_failing(self.document, &group.items, last) => {
                    Ending::FailingTests
                }
                _ => Ending::AsItsStepsSay,
            };
            let items = &group.items[batch];
            let steps = Steps::of(self.document, items, ending);
            let mut task = self.task(number, items, steps.checks(&self.shared));
            task.listed.done |=
                items[0].is_section && items[0].labels().any(|label| finished.iter().any(|done| done == label));
            if task.needs_agent() {
                last_open = (!steps.end_on_failing_tests()).then_some(tasks.len());
            }
            tasks.push(task);
        }
        // Earlier tasks may well leave the project broken for a later one to mend.
        if let Some(task) = last_open.map(|place| &mut tasks[place]) {
            task.listed.is_last = true;
            if task.checks.iter().all(|check| check.gate.is_none()) {
                task.add_project_gates(options.fallback.iter().copied());
            }
        }
        tasks
    }

    fn task(&self, number: u32, items: &[Item], checks: Vec<Check>) -> Task {
        let lines = items[0].lines.start..items[items.len() - 1].lines.end;
        let entries = items.iter().flat_map(|item| &item.entries).filter(|entry| !entry.is_held);
        let boxes: Vec<_> = entries.map(|entry| self.checkbox(entry)).chain(heading_left_open(&items[0])).collect();
        let is_due = |each: &Checkbox| !each.ticked && !matches!(each.role, BoxRole::Optional | BoxRole::Parent);
        let is_open = |item: &&Item| {
            item.entries.iter().any(|entry| entry.role == BoxRole::Work && !entry.ticked && !entry.is_held)
        };
        let open: Vec<_> = items.iter().filter(is_open).collect();
        let named = if open.is_empty() { items.iter().collect() } else { open };
        let name =
            if items[0].is_section { text::one_line(items[0].title.trim_matches('*'), 400) } else { name_of(&named) };
        let files = if items[0].is_section { paths::declared(self.document, lines.clone()) } else { Vec::new() };
        let of_work = items.iter().filter(|item| item.is_work()).filter(|_| files.is_empty());
        let listed = TaskListing {
            hints: of_work.flat_map(|item| paths::mentioned(self.document, item.lines.clone())).collect(),
            must_edit: !named.iter().all(|item| item.needs_no_edit()),
            done: boxes.iter().any(|each| each.ticked) && !boxes.iter().any(is_due),
            to_do: self.to_do(items, lines.clone()),
            boxes,
            ..TaskListing::default()
        };
        Task {
            listed,
            files,
            checks,
            ..Task::plain(
                number,
                if name.is_empty() { format!("Task {number}") } else { name },
                self.locate(lines.start),
                lines.start + 1..=lines.end,
                self.document.unticked(lines),
            )
        }
    }

    fn to_do(&self, items: &[Item], lines: Range<usize>) -> String {
        let is_wanted =
            |entry: &&Entry| entry.role == BoxRole::Parent || (entry.role == BoxRole::Work && !entry.ticked);
        let others = items.iter().flat_map(|item| &item.entries).filter(|entry| !is_wanted(entry));
        let others: HashSet<_> = others.flat_map(|entry| entry.own_lines(self.document)).collect();
        let kept = lines.filter(|line| !others.contains(line)).map(|line| self.document.unticked(line..line + 1));
        kept.collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned()
    }

    fn checkbox(&self, entry: &Entry) -> Checkbox {
        let line = entry.lines.start;
        let text = text::one_line(entry.text, TEXT_WIDTH);
        Checkbox { line: line + 1, key: self.keys[&line].clone(), text, ticked: entry.ticked, role: entry.role }
    }

    /// The open boxes that belong to no task.
    fn outside(&self, groups: &[Group]) -> Vec<Checkbox> {
        let inside: HashSet<_> =
            groups.iter().flat_map(|group| &group.items).flat_map(|item| item.lines.clone()).collect();
        let outside =
            entries(self.document).into_iter().filter(|entry| !entry.ticked && !inside.contains(&entry.lines.start));
        let role = |entry: &Entry| if entry.role == BoxRole::Work { BoxRole::Outside } else { entry.role };
        outside.map(|entry| Checkbox { role: role(&entry), ..self.checkbox(&entry) }).collect()
    }

    /// What stands before the first task.
    fn header(&self, groups: &[Group]) -> Range<usize> {
        self.document.trimmed(0..groups[0].items[0].lines.start)
    }

    /// A plan's title, and its aim: the file's subject, with what introduces the group or else the file.
    fn describe(&self, group: &Group, groups: &[Group], name: &str) -> (String, String) {
        let subject = self.document.headings().next().filter(|(_, first)| first.level == 1);
        let subject = subject.map_or(name, |(_, first)| first.title);
        let titles = [Title::of(group.title).rest.trim_end_matches('*'), subject].map(plan::title);
        let title = titles.into_iter().find(|title| !title.is_empty()).unwrap_or_else(|| name.to_owned());
        let aim = self.paragraph(group.introduction.clone()).or_else(|| {
            let header = self.header(groups);
            let says_aim = |&line: &usize| Words::of(self.document.lines[line].text).starts(&["goal", "overview"]);
            self.paragraph(header.clone().find(says_aim)?..header.end)
        });
        let (own_title, details) = (
            Some(group.title).filter(|title| !title.is_empty() && *title != subject),
            self.paragraph(group.details.clone()),
        );
        let parts = [Some(subject), own_title, aim.as_deref(), details.as_deref()];
        let parts: Vec<_> = parts.into_iter().flatten().map(|part| part.trim_end_matches('.')).collect();
        (title, text::one_line(&parts.join(". "), TEXT_WIDTH))
    }

    /// The first paragraph of `lines`. Quotes are passed over, since they address the format's own tool.
    fn paragraph(&self, lines: Range<usize>) -> Option<String> {
        let is_prose = |line: &&Line| line.kind == Kind::Prose && !line.text.starts_with('>');
        let lines = self.document.lines[lines].iter().skip_while(|line| !is_prose(line)).take_while(is_prose);
        Some(lines.map(|line| line.text.replace("**", "")).collect::<Vec<_>>().join(" "))
            .filter(|text| !text.is_empty())
    }

    fn unclosed(&self) -> Option<Diagnostic> {
        let line = self.document.unclosed?;
        let message = "this code block or comment is never closed, so no task after it is read";
        Some(Diagnostic::warning("unclosed-block", &self.locate(line), message).with_help("close it"))
    }

    fn unread_boxes(&self) -> impl Iterator<Item = Diagnostic> {
        unread::boxes(self.document).take(MOST_WARNINGS).map(|(line, remedy)| {
            Diagnostic::warning("box-not-read", &self.locate(line), "this box is not read as a task").with_help(remedy)
        })
    }

    fn locate(&self, line: usize) -> Location {
        let line = &self.document.lines[line];
        self.source.locate(line.offset..line.offset + line.text.len())
    }
}
