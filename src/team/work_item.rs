//! What a member can be launched on: one of our tickets, or a processkit WorkItem.

use std::path::Path;

use serde::Serialize;
use walkdir::WalkDir;

use super::{TeamError, Ticket, Tickets};
use crate::project::{Fields, Project, slug_of};
use crate::text;

const ID_PREFIX: &str = "BACK-";

/// Also the `ticket` of the prompt templates.
#[derive(Debug, Clone, Serialize)]
pub(super) struct WorkItem {
    pub id: String,
    pub title: String,
    pub slug: String,
    pub body: String,
    /// Each as `author: text`.
    pub comments: Vec<String>,
    pub assignee: Option<String>,
}

impl WorkItem {
    pub(super) fn find(project: &Project, id: &str) -> Result<Self, TeamError> {
        match Tickets::of(project).get(id) {
            Ok(ticket) => Ok(Self::from(&ticket)),
            Err(missing @ TeamError::NoTicket(_)) => from_processkit(&project.root, id.trim()).ok_or(missing),
            Err(error) => Err(error),
        }
    }
}

impl From<&Ticket> for WorkItem {
    fn from(ticket: &Ticket) -> Self {
        Self {
            id: ticket.id.clone(),
            title: ticket.title.clone(),
            slug: slug_of(&ticket.title),
            body: ticket.body.clone(),
            comments: ticket
                .comments
                .iter()
                .map(|comment| format!("{}: {}", comment.speaker(), comment.text))
                .collect(),
            assignee: ticket.assignee.clone(),
        }
    }
}

fn from_processkit(root: &Path, wanted: &str) -> Option<WorkItem> {
    let files = WalkDir::new(root.join("context")).sort_by_file_name().into_iter().flatten();
    files.map(walkdir::DirEntry::into_path).find_map(|path| {
        let stem = path.file_name()?.to_str()?.strip_suffix(".md")?;
        if !stem.starts_with(ID_PREFIX) && !path.starts_with(root.join("context/workitems")) {
            return None;
        }
        let text = text::read(&path).ok()?;
        let (fields, body) = Fields::split(&text);
        let fields = fields.including("metadata").including("spec");
        let id = fields.text("id").unwrap_or_else(|| stem.to_owned());
        if !id.eq_ignore_ascii_case(wanted) && !stem.eq_ignore_ascii_case(wanted) {
            return None;
        }
        let title = fields.sentence("title").unwrap_or_else(|| id.clone());
        let body =
            format!("{}\n\n{}", fields.sentence("description").unwrap_or_default(), body.trim()).trim().to_owned();
        Some(WorkItem {
            id,
            slug: slug_of(&title),
            title,
            body,
            comments: Vec::new(),
            assignee: fields.text("assignee"),
        })
    })
}
