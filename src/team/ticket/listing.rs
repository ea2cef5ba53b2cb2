//! The board's folders: which files are tickets, and which are not read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::Serialize;
use utoipa::ToSchema;
use walkdir::WalkDir;

use super::{Ticket, TicketStatus};

pub(super) const FOLDER: &str = ".planning/tickets";

#[derive(Debug, Clone, Serialize, ToSchema)]
pub(crate) struct TicketList {
    /// By status, then oldest first.
    pub tickets: Vec<Ticket>,
    /// One for each folder whose Markdown files are not read, because it is no status.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

pub(super) fn unread_folders(root: &Path) -> Vec<String> {
    let entries = WalkDir::new(root.join(FOLDER)).into_iter();
    let visible = entries.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let files = visible.flatten().filter(|entry| is_ticket_file(entry.path()) && entry.file_name() != "README.md");
    let mut folders: BTreeSet<_> =
        files.filter_map(|file| Some(file.path().parent()?.strip_prefix(root).ok()?.to_owned())).collect();
    folders.retain(|found| TicketStatus::value_variants().iter().all(|&status| *found != folder(status)));
    let remedy = "move them to `backlog`, `progress`, `review` or `done`";
    folders.iter().map(|folder| format!("the files in `{}` are not on the board; {remedy}", folder.display())).collect()
}

pub(super) fn is_ticket_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.ends_with(".md") && !name.starts_with('.') && path.is_file()
}

pub(super) fn folder(status: TicketStatus) -> PathBuf {
    Path::new(FOLDER).join(status.to_string())
}
