//! Drops the tags that are examples in fenced code.
//!
//! Real plans nest fences of equal length and leave stray ones, which would swallow whole tasks. So a block counts as
//! code only if the tags around it still make sense without it.

use super::scan::{Fence, Mark, Tag};

/// A block that leaves one of these and enters another has lost its closing fence.
const STRUCTURE: &[&str] = &["tasks", "task", "action", "verify", "automated", "done", "acceptance_criteria"];

#[derive(Default)]
pub(super) struct Sorted<'a> {
    pub tags: Vec<Tag<'a>>,
    /// The opening `<task>` tags of blocks that lie outside any task.
    pub fenced_tasks: Vec<Tag<'a>>,
    in_task: bool,
}

pub(super) fn drop_examples(marks: Vec<Mark<'_>>) -> Sorted<'_> {
    let task_tags: Vec<bool> = marks.iter().filter_map(task_tag_closes).collect();
    let mut seen = 0;
    let mut sorted = Sorted::default();
    let mut block: Option<(Fence, Vec<Tag>)> = None;
    for mark in marks {
        seen += usize::from(task_tag_closes(&mark).is_some());
        block = match (mark, block) {
            (Mark::Tag(tag), None) => {
                sorted.keep([tag]);
                None
            }
            (Mark::Tag(tag), Some((opener, mut tags))) => {
                tags.push(tag);
                Some((opener, tags))
            }
            (Mark::Fence(fence), None) => Some((fence, Vec::new())),
            (Mark::Fence(fence), Some((opener, tags))) => {
                if fence.symbol != opener.symbol || fence.length < opener.length {
                    Some((opener, tags))
                } else if !fence.labelled && sorted.is_code(opener, &tags, task_tags.get(seen).copied()) {
                    sorted.set_aside(tags);
                    None
                } else {
                    sorted.keep(tags);
                    Some((fence, Vec::new()))
                }
            }
        };
    }
    sorted.keep(block.into_iter().flat_map(|(_, tags)| tags));
    sorted
}

fn task_tag_closes(mark: &Mark) -> Option<bool> {
    match mark {
        Mark::Tag(tag) if tag.name == "task" => Some(tag.closing),
        _ => None,
    }
}

impl<'a> Sorted<'a> {
    fn keep(&mut self, tags: impl IntoIterator<Item = Tag<'a>>) {
        for tag in tags {
            if tag.name == "task" && (tag.leading || tag.closing) {
                self.in_task = !tag.closing;
            }
            self.tags.push(tag);
        }
    }

    fn set_aside(&mut self, tags: Vec<Tag<'a>>) {
        if !self.in_task {
            self.fenced_tasks.extend(tags.into_iter().filter(|tag| tag.name == "task" && tag.leading && !tag.closing));
        }
    }

    /// `next_closes` says whether the first task tag after the block is `</task>`, if there is one.
    fn is_code(&self, opener: Fence, tags: &[Tag], next_closes: Option<bool>) -> bool {
        let (leaves, enters) = imbalance(tags, STRUCTURE);
        let (leaves_task, enters_task) = imbalance(tags, &["task"]);
        let crosses = leaves && enters;
        let hides_end = self.in_task && leaves_task && next_closes != Some(true);
        let hides_start = !self.in_task && enters_task && next_closes == Some(true);
        let has_wrapper = tags.iter().any(|tag| tag.name == "tasks");
        let hides_all = !self.in_task && !opener.labelled && has_wrapper && next_closes.is_none();
        !(crosses || hides_end || hides_start || hides_all)
    }
}

/// Whether the tags close an element that they did not open, and whether they leave one open.
fn imbalance(tags: &[Tag], names: &[&str]) -> (bool, bool) {
    let (mut leaves, mut depth) = (false, 0_usize);
    for tag in tags.iter().filter(|tag| names.contains(&tag.name)) {
        leaves |= tag.closing && depth == 0;
        depth = if tag.closing { depth.saturating_sub(1) } else { depth + 1 };
    }
    (leaves, depth > 0)
}
