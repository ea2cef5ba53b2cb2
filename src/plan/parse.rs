//! Reads one plan, from its file to its tasks.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::frontmatter::Fields;
use super::limits::{self, Limit};
use super::markup::{Element, Markup};
use super::{MustHaves, Plan, Service, Task, outline, tasks};
use crate::diagnostic::{Diagnostic, Location, Source};
use crate::text;

/// More warnings than this about one file help nobody.
const MOST_DIAGNOSTICS: usize = 100;

/// Reads the plan at `path`, from `root`. A plan with errors holds what could be read.
pub(crate) fn read(root: &Path, path: &Path) -> (Plan, Vec<Diagnostic>) {
    let (mut plan, diagnostics) =
        load(root, path).map_or_else(|refusal| (Plan::unread(path, ""), vec![*refusal]), |text| parse(path, &text));
    let of_tasks = plan.tasks.iter_mut().flat_map(|task| &mut task.files);
    for file in of_tasks.chain(&mut plan.files_modified).chain(&mut plan.files_deleted).chain(&mut plan.write_scope) {
        file.make_relative(root);
    }
    (plan, diagnostics)
}

/// The text of a plan in any format.
pub(crate) fn load(root: &Path, path: &Path) -> Result<String, Box<Diagnostic>> {
    let file = Location::file(path);
    Err(Box::new(match read_bounded(&root.join(path)) {
        Ok(bytes) if bytes.len() <= limits::BYTES.most => return Ok(text::decode(&bytes)),
        Ok(_) => limits::BYTES.refusal(&file),
        Err(error) => Diagnostic::error("plan-unreadable", &file, format!("the plan cannot be read: {error}")),
    }))
}

/// At most one byte more than a plan may have.
fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let most = limits::BYTES.most as u64 + 1;
    let mut bytes = Vec::with_capacity(metadata.len().min(most) as usize);
    File::open(path)?.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Reads a plan from its decoded text.
pub(crate) fn parse(path: &Path, text: &str) -> (Plan, Vec<Diagnostic>) {
    let source = Source::new(path, text);
    let mut plan = Plan::unread(path, text);
    let mut diagnostics = Vec::from_iter(refusal(&source));
    if diagnostics.is_empty()
        && let Err(limit) = fill(&mut plan, &source, &mut diagnostics)
    {
        diagnostics.push(limit.refusal(&Location::file(path)));
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
    diagnostics.truncate(MOST_DIAGNOSTICS);
    diagnostics.sort_by_key(|diagnostic| diagnostic.line);
    (plan, diagnostics)
}

/// Why a text is no plan at all.
pub(crate) fn refusal(source: &Source) -> Option<Diagnostic> {
    let file = Location::file(source.path);
    if source.text.contains('\0') {
        return Some(
            Diagnostic::error("plan-not-text", &file, "the plan is not a text file").with_help("save it as UTF-8"),
        );
    }
    // Both sides of a conflict would run.
    let conflict = source.text.find("\n<<<<<<< ").filter(|&at| source.text[at..].contains("\n>>>>>>> "));
    let conflict = conflict.filter(|&at| source.text[..at].matches("```").count().is_multiple_of(2))?;
    let location = source.locate(conflict + 1..conflict + 8);
    Some(
        Diagnostic::error("merge-conflict", &location, "the plan has an unresolved merge conflict")
            .with_help("keep one side"),
    )
}

fn fill(plan: &mut Plan, source: &Source, diagnostics: &mut Vec<Diagnostic>) -> Result<(), Limit> {
    let fields = Fields::read(source, diagnostics)?;
    plan.wave = fields.wave;
    plan.depends_on = fields.depends_on;
    plan.files_modified = fields.files_modified;
    plan.files_deleted = fields.files_deleted;
    plan.agent_hint = fields.agent_hint;
    plan.user_setup = fields.user_setup.as_ref().map(Service::all_from_yaml).unwrap_or_default();
    plan.autonomous = fields.autonomous.unwrap_or(true);
    plan.gap_closure = fields.gap_closure;
    if plan.gap_closure {
        plan.mended_looks = super::MendedLooks::of_gap_plan(fields.gap_ids.as_deref());
    }
    plan.superseded = fields.superseded;
    plan.requirements = fields.requirements;
    plan.write_scope = fields.write_scope;
    plan.must_haves = fields.must_haves.as_ref().map(MustHaves::from_yaml).unwrap_or_default();

    let body = &source.text[fields.body_start..];
    if body.trim().is_empty() && !plan.superseded {
        diagnostics.retain(|diagnostic| diagnostic.code != "frontmatter-missing");
        let error =
            Diagnostic::error("plan-empty", &Location::file(source.path), "the plan is empty: it asks for no work");
        diagnostics.push(error.with_help("write its tasks, or delete the file"));
        return Ok(());
    }
    let markup = Markup::scan(source.text, fields.body_start)?;
    plan.references = outline::references(body);
    plan.tasks = tasks::read_all(source, &markup, &fields.listed_tasks, diagnostics)?;

    let elements = markup.elements(fields.body_start..source.text.len());
    let headings = std::cell::LazyCell::new(|| outline::headings(body));
    let objective = elements.iter().find(|element| element.name == "objective").map(Element::text);
    let section = || outline::section(body, &headings, &["objective", "goal"]).map(str::to_owned);
    plan.objective = objective.or_else(section).unwrap_or_default();
    let title = fields.title.or_else(|| Some(plan.objective.clone()).filter(|objective| !objective.is_empty()));
    let title = title.or_else(|| Some(headings.first()?.title.clone())).map(|title| outline::title(&title));
    if let Some(title) = title.filter(|title| !title.is_empty()) {
        plan.title = title;
    }
    let mut verification = tasks::Verification::default();
    if let Some(element) = elements.iter().find(|element| element.name == "verification") {
        verification.add(source.text, element.inner.clone(), element.children());
    } else if let Some(section) = outline::section(body, &headings, &["verification", "verify"]) {
        let start = section.as_ptr().addr() - source.text.as_ptr().addr();
        let range = start..start + section.len();
        // A heading inside a task, or one that tasks follow, is not the plan's own.
        let is_apart =
            |task: &Task| *task.lines.end() < source.line_of(start) || source.line_of(range.end) < *task.lines.start();
        if plan.tasks.iter().all(is_apart) {
            verification.add(source.text, range.clone(), markup.elements(range));
        }
    }
    if plan.tasks.is_empty() {
        let mut task = tasks::whole_plan(source, fields.body_start, plan, &verification, diagnostics);
        task.tdd = fields.tdd;
        plan.tasks.push(task);
    } else {
        plan.verification = verification.close(&mut plan.tasks);
    }
    Ok(())
}
