//! Tells the tasks that need a person, and words their questions.

use super::reader::TaskReader;
use crate::diagnostic::{Diagnostic, suggest};
use crate::plan::markup::{self, Element};
use crate::plan::{Checkpoint, CheckpointKind, Choice, outline};
use crate::text;

const WORK_TYPES: &[&str] = &["auto", "tdd", "tracer"];
const CHECKPOINT_TYPES: &[&str] =
    &["checkpoint:human-verify", "checkpoint:decision", "checkpoint:human-action", "checkpoint"];
/// Words of invented types, such as `human_action`, that ask for a person.
const PERSON_WORDS: &[&str] = &["checkpoint", "human", "manual", "decision", "approval"];
/// Parts that say nothing to the person who is asked.
const UNASKED: &[&str] = &["name", "title", "n", "files", "read_first", "automated"];

impl Checkpoint {
    /// Starts the paragraph of a question that says what to answer.
    pub(crate) const SIGNAL_LABEL: &str = "To go on";
}

pub(super) fn read(task: &TaskReader, type_name: &str, diagnostics: &mut Vec<Diagnostic>) -> Option<Checkpoint> {
    let options = options(task);
    let meant = meant_type(type_name, !options.is_empty());
    if meant != type_name && type_name != "checkpoint" {
        let location = task.source.locate(task.element.opening_tag());
        let message = format!("the task type `{}` is read as `{meant}`", text::one_line(type_name, 60));
        diagnostics.push(
            Diagnostic::warning("unknown-task-type", &location, message).with_help(format!("did you mean `{meant}`?")),
        );
    }
    let kind = match meant {
        "checkpoint:human-verify" => CheckpointKind::HumanVerify,
        "checkpoint:decision" => CheckpointKind::Decision,
        "checkpoint:human-action" => CheckpointKind::HumanAction,
        _ => return None,
    };
    Some(Checkpoint {
        kind,
        blocking_human: task.element.attribute("gate") == Some("blocking-human"),
        question: text::printable(&question(task, &options)),
        options: options.iter().zip(1..).map(|(option, number)| choice(option, number)).collect(),
    })
}

/// The known type that `written` stands for. An invented type of work, such as `implementation`, stands for itself.
fn meant_type(written: &str, has_options: bool) -> &str {
    let lowercase = written.to_lowercase();
    let near = suggest(written, WORK_TYPES.iter().chain(CHECKPOINT_TYPES).copied());
    let names_person = lowercase.split(|c: char| !c.is_alphabetic()).any(|word| PERSON_WORDS.contains(&word));
    let says = |words: &[&str]| words.iter().any(|word| lowercase.contains(word));
    match near {
        Some(known) if known != "checkpoint" => known,
        None if !names_person => written,
        _ if has_options || says(&["decision"]) => "checkpoint:decision",
        _ if near.is_some() || says(&["verif", "review", "test"]) => "checkpoint:human-verify",
        // This is the one kind that is never answered automatically.
        _ => "checkpoint:human-action",
    }
}

/// A name for a checkpoint that has none.
pub(super) fn name(task: &TaskReader, checkpoint: &Checkpoint) -> String {
    let (verb, subject) = match checkpoint.kind {
        CheckpointKind::HumanVerify => ("Verify", task.text_of(&["what-built"])),
        CheckpointKind::Decision => ("Decide", task.text_of(&["decision"])),
        CheckpointKind::HumanAction => ("Act", task.text_of(&["action"])),
    };
    match outline::title(&subject) {
        subject if subject.is_empty() => "Checkpoint".to_owned(),
        subject => format!("{verb}: {subject}"),
    }
}

fn options<'a>(task: &TaskReader<'a>) -> Vec<Element<'a>> {
    let wrapped = task.named(&["options"]).flat_map(Element::children);
    wrapped.chain(task.children.iter().cloned()).filter(|element| element.name == "option").collect()
}

fn choice(option: &Element, number: u32) -> Choice {
    let parts = option.children();
    let named = parts.iter().find(|part| matches!(part.name, "name" | "title" | "label")).map(Element::text);
    let name =
        named.or_else(|| option.attribute("name").map(markup::decode)).unwrap_or_else(|| markup::readable(option));
    let id = option.attribute("id").map_or_else(|| number.to_string(), |id| text::one_line(id, 100));
    Choice { id, name: text::one_line(&name, 200) }
}

/// Everything that the checkpoint says, each part under a label made from its tag.
fn question(task: &TaskReader, options: &[Element]) -> String {
    let loose = task.element.around(&task.children).into_iter().map(|stretch| &task.source.text[stretch]);
    let mut paragraphs: Vec<String> = loose.map(|raw| markup::dedent(&markup::decode(raw))).collect();
    for part in task.children.iter().filter(|part| !UNASKED.contains(&part.name)) {
        match part.name {
            "options" | "option" if !options.is_empty() => {}
            "decision" | "action" | "question" => paragraphs.push(markup::readable(part)),
            _ => paragraphs.push(labelled(part)),
        }
    }
    let before_signal = paragraphs.len() - usize::from(task.children.last().is_some_and(|p| p.name == "resume-signal"));
    paragraphs.splice(before_signal..before_signal, options.iter().zip(1..).filter_map(|(o, n)| weighing(o, n)));
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    if paragraphs.is_empty() { task.text_of(&["name", "title", "n"]) } else { paragraphs.join("\n\n") }
}

/// An option's pros and cons, if it has any.
fn weighing(option: &Element, number: u32) -> Option<String> {
    let details: Vec<_> = option.children().iter().filter(|part| !UNASKED.contains(&part.name)).map(labelled).collect();
    let Choice { id, name } = choice(option, number);
    (!details.is_empty()).then(|| format!("{id}: {name}\n  {}", details.join("\n  ")))
}

fn labelled(part: &Element) -> String {
    let label = match part.name {
        "what-built" => "What was built".to_owned(),
        "resume-signal" => Checkpoint::SIGNAL_LABEL.to_owned(),
        "done" => "Done when".to_owned(),
        name => name[..1].to_uppercase() + &name[1..].replace(['-', '_'], " "),
    };
    match markup::readable(part) {
        text if text.is_empty() => text,
        text if text.contains('\n') => format!("{label}:\n{text}"),
        text => format!("{label}: {text}"),
    }
}
