//! The ways to name a task's specialist: a line in the task, an attribute, and a list in the frontmatter.

use super::reader::TaskReader;
use crate::diagnostic::{Diagnostic, Located};
use crate::plan::frontmatter::ListedTask;
use crate::plan::{Task, TaskKind, file_list};
use crate::text;

/// The specialist that a task names itself. A `specialist:` line within `<action>` is only text.
pub(super) fn written_in(task: &TaskReader, diagnostics: &mut Vec<Diagnostic>) -> Option<Located<String>> {
    let text = task.source.text;
    let mut written = Vec::new();
    for stretch in task.element.around(&task.children) {
        let (mut offset, mut fenced) = (stretch.start, false);
        for line in text[stretch].split_inclusive('\n') {
            fenced ^= line.trim_start().starts_with("```");
            if let Some(value) = line.trim_start().strip_prefix("specialist:").filter(|_| !fenced) {
                written.push((value.split(" #").next().unwrap_or_default(), offset..offset + line.len()));
            }
            offset += line.len();
        }
    }
    written.extend(task.named(&["specialist"]).map(|element| (element.raw(), element.inner.clone())));
    written.extend(task.element.attribute("specialist").map(|value| (value, task.element.opening_tag())));

    let mut specialist = None;
    for (value, place) in written {
        let value = value.trim().trim_matches(['"', '\'', '`']);
        let start = place.start + text[place].rfind(value).unwrap_or(0);
        let location = task.source.locate(start..start + value.len());
        offer(&mut specialist, Located { value: text::one_line(value, 200), location }, diagnostics);
    }
    specialist
}

/// Gives each item of the frontmatter's `tasks:` to the task of its name, or else to the one in its place.
pub(super) fn assign_listed(tasks: &mut [Task], listed: &[ListedTask], diagnostics: &mut Vec<Diagnostic>) {
    if listed.is_empty() {
        return;
    }
    let names: Vec<String> = tasks.iter().map(|task| comparable(&task.name)).collect();
    let work: Vec<usize> = (0..tasks.len()).filter(|&index| tasks[index].kind == TaskKind::Work).collect();
    let by_name = |(place, item): (usize, &ListedTask)| {
        let name = comparable(item.name.as_deref()?);
        if names.get(place) == Some(&name) { Some(place) } else { names.iter().position(|other| *other == name) }
    };
    let named: Vec<Option<usize>> = listed.iter().enumerate().map(by_name).collect();
    for (place, item) in listed.iter().enumerate() {
        let Some(specialist) = item.specialist.clone() else { continue };
        let by_place = || match listed.len() {
            count if count == work.len() => Some(work[place]),
            count => (place < names.len() && (count == names.len() || item.name.is_none())).then_some(place),
        };
        match named[place].or_else(|| by_place().filter(|&index| !named.contains(&Some(index)))) {
            Some(index) if tasks[index].kind == TaskKind::Work => {
                offer(&mut tasks[index].specialist, specialist, diagnostics)
            }
            Some(_) => {}
            None => {
                let message = format!("`{}` is assigned to a task that the plan does not have", specialist.value);
                let warning = Diagnostic::warning("specialist-unmatched", &specialist.location, message);
                diagnostics.push(warning.with_help("give this item the same `name` as its task"));
            }
        }
    }
}

/// The first specialist offered stays.
fn offer(chosen: &mut Option<Located<String>>, offered: Located<String>, diagnostics: &mut Vec<Diagnostic>) {
    match chosen {
        _ if file_list::means_none(&offered.value) => {}
        None => *chosen = Some(offered),
        Some(first) if first.value == offered.value => {}
        Some(Located { value, location }) => {
            let message =
                format!("`{}` is ignored: line {} gives this task to `{value}`", offered.value, location.line);
            let warning = Diagnostic::warning("specialist-conflict", &offered.location, message);
            diagnostics.push(warning.with_help("name a task's specialist in one place"));
        }
    }
}

/// A name without its `Task 1:` prefix, its case and its spacing.
fn comparable(name: &str) -> String {
    crate::plan::without_label(name).to_lowercase().split_whitespace().collect()
}
