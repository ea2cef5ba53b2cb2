//! Finds, creates and changes tickets. An id is only ever compared with what the folders hold, never made into a path.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use uuid::Uuid;

use super::comments::{self, Comment};
use super::listing::{FOLDER, folder, is_ticket_file, unread_folders};
use super::{NewTicket, Ticket, TicketChanges, TicketList, TicketStatus, now};
use crate::error::{At, FileError};
use crate::project::{Fields, Project, slug_of};
use crate::team::TeamError;
use crate::text;
use crate::workspace::git_dir_of;

const LONGEST_TITLE: usize = 500;
const LONGEST_SLUG: usize = 40;
const SHORTEST_PREFIX: usize = 4;

/// A project's tickets, which all its worktrees share. They need no git repository.
#[derive(Debug, Clone)]
pub(crate) struct Tickets {
    root: PathBuf,
}

impl Tickets {
    pub(crate) fn of(project: &Project) -> Self {
        Self { root: in_main_checkout(&project.root).unwrap_or_else(|| project.root.clone()) }
    }

    /// The folder of all tickets, which a sandbox can open to an agent only if it exists.
    pub(in crate::team) fn ensure_folder(&self) -> Result<PathBuf, FileError> {
        let folder = self.root.join(FOLDER);
        fs::create_dir_all(&folder).at("create", &folder).map(|()| folder)
    }

    pub(crate) fn list(&self, status: Option<TicketStatus>) -> Result<TicketList, TeamError> {
        let _lock = self.lock()?;
        Ok(TicketList { tickets: self.read_all(status)?, warnings: unread_folders(&self.root) })
    }

    /// The ticket with this id, an id that starts like this, or a path that ends like this, with or without `.md`.
    pub(crate) fn get(&self, id: &str) -> Result<Ticket, TeamError> {
        let _lock = self.lock()?;
        self.find(id)
    }

    /// Like [`Self::get`], among the tickets of one status.
    pub(crate) fn get_in(&self, status: TicketStatus, id: &str) -> Result<Ticket, TeamError> {
        let _lock = self.lock()?;
        self.pick(self.read_all(Some(status))?, id)
    }

    /// The ticket of an agent that may touch no other. If it `named` one, that must be the same.
    pub(crate) fn own(&self, id: &str, named: Option<&str>) -> Result<Ticket, TeamError> {
        let own = self.get(id)?;
        match named.filter(|named| !self.get(named).is_ok_and(|ticket| ticket.path == own.path)) {
            Some(other) => Err(TeamError::Invalid(format!("`{other}` is not your ticket, which is `{}`", own.id))),
            None => Ok(own),
        }
    }

    /// Adds a ticket to the backlog.
    pub(crate) fn create(&self, new: NewTicket) -> Result<Ticket, TeamError> {
        let title = checked_title(&new.title)?;
        let id = Uuid::new_v4().to_string();
        let slug: String = slug_of(&title).chars().take(LONGEST_SLUG).collect();
        let name = format!("{}-{}.md", slug.trim_end_matches('-'), &id[..8]);
        let mut fields = Fields::default();
        fields.set("id", Some(&id));
        let status = TicketStatus::Backlog;
        let ticket = Ticket {
            id,
            title: String::new(),
            kind: String::new(),
            status,
            assignee: None,
            body: String::new(),
            comments: Vec::new(),
            created: now(),
            updated: now(),
            path: folder(status).join(name.trim_start_matches('-')),
            fields,
            is_decoded_whole: true,
        };
        let changes =
            TicketChanges { title: Some(title), body: Some(new.body), kind: Some(new.kind), assignee: new.assignee };
        self.change(ticket, changes)
    }

    pub(crate) fn update(&self, id: &str, changes: TicketChanges) -> Result<Ticket, TeamError> {
        let _lock = self.lock()?;
        self.change(self.find(id)?, changes)
    }

    pub(crate) fn comment(&self, id: &str, author: &str, text: &str) -> Result<Ticket, TeamError> {
        let text = text::printable(text).trim().to_owned();
        if text.is_empty() {
            return Err(TeamError::Invalid("a comment needs some text".into()));
        }
        let _lock = self.lock()?;
        let mut ticket = self.find(id)?;
        let comment = Comment { author: text::one_line(author, 100), created: Some(now()), text };
        ticket.fields = comments::append(&ticket.fields, &comment)
            .ok_or_else(|| TeamError::UnreadableComments(ticket.path.clone()))?;
        self.save(ticket)
    }

    pub(crate) fn move_to(&self, id: &str, status: TicketStatus) -> Result<Ticket, TeamError> {
        let _lock = self.lock()?;
        self.relocate(self.find(id)?, status)
    }

    /// Moves a ticket unless someone has already moved it out of `from`.
    pub(in crate::team) fn advance(&self, id: &str, from: TicketStatus, to: TicketStatus) -> Result<Ticket, TeamError> {
        let _lock = self.lock()?;
        let ticket = self.find(id)?;
        if ticket.status == from { self.relocate(ticket, to) } else { Ok(ticket) }
    }

    fn relocate(&self, ticket: Ticket, status: TicketStatus) -> Result<Ticket, TeamError> {
        if ticket.status == status {
            return Ok(ticket);
        }
        let path = folder(status).join(ticket.path.file_name().unwrap_or_default());
        if self.root.join(&path).exists() {
            return Err(TeamError::TicketInTheWay(path));
        }
        let (from, into) = (self.root.join(&ticket.path), self.root.join(folder(status)));
        fs::create_dir_all(&into).at("create", &into)?;
        fs::rename(&from, self.root.join(&path)).at("move", &from)?;
        let moved = Ticket { status, path, ..ticket };
        if moved.is_decoded_whole { self.save(moved) } else { Ok(moved) }
    }

    pub(in crate::team) fn delete(&self, id: &str) -> Result<Ticket, TeamError> {
        let _lock = self.lock()?;
        let ticket = self.find(id)?;
        let file = self.root.join(&ticket.path);
        fs::remove_file(&file).at("delete", &file)?;
        Ok(ticket)
    }

    fn change(&self, mut ticket: Ticket, changes: TicketChanges) -> Result<Ticket, TeamError> {
        if let Some(title) = changes.title {
            ticket.fields.set("title", Some(checked_title(&title)?));
        }
        if let Some(kind) = changes.kind {
            ticket.fields.set("type", Some(text::one_line(&kind, LONGEST_TITLE)));
        }
        if let Some(assignee) = changes.assignee {
            ticket
                .fields
                .set("assignee", Some(text::one_line(&assignee, LONGEST_TITLE)).filter(|name| !name.is_empty()));
        }
        if let Some(body) = changes.body {
            body.trim_end().clone_into(&mut ticket.body);
        }
        self.save(ticket)
    }

    /// Returns the ticket as the next reader will find it.
    fn save(&self, mut ticket: Ticket) -> Result<Ticket, TeamError> {
        ticket.write(&self.root)?;
        Ok(Ticket::read(&self.root, ticket.path, ticket.status)?)
    }

    fn find(&self, id: &str) -> Result<Ticket, TeamError> {
        self.pick(self.read_all(None)?, id)
    }

    fn pick(&self, tickets: Vec<Ticket>, id: &str) -> Result<Ticket, TeamError> {
        let wanted = id.trim().to_lowercase();
        let is_named = |ticket: &Ticket| {
            let (path, stem) = (self.root.join(&ticket.path), ticket.path.file_stem().unwrap_or_default());
            let by_path = !wanted.is_empty() && (path.ends_with(id) || path.with_extension("").ends_with(id));
            ticket.id.to_lowercase() == wanted || stem.eq_ignore_ascii_case(&wanted) || by_path
        };
        let (mut found, others): (Vec<_>, Vec<_>) = tickets.into_iter().partition(is_named);
        if found.is_empty() && wanted.len() >= SHORTEST_PREFIX {
            // Only a generated id has a short form: `task-1` is not `task-12`.
            let abbreviates = |id: &str| Uuid::try_parse(id).is_ok() && id.to_lowercase().starts_with(&wanted);
            found.extend(others.into_iter().filter(|ticket| abbreviates(&ticket.id)));
        }
        match found.len() {
            0 => Err(TeamError::NoTicket(id.to_owned())),
            1 => Ok(found.remove(0)),
            _ => Err(TeamError::AmbiguousTicket(id.to_owned(), found.into_iter().map(|ticket| ticket.path).collect())),
        }
    }

    fn read_all(&self, only: Option<TicketStatus>) -> Result<Vec<Ticket>, FileError> {
        let mut tickets = Vec::new();
        for &status in TicketStatus::value_variants().iter().filter(|&&status| only.is_none_or(|only| status == only)) {
            let first = tickets.len();
            for entry in fs::read_dir(self.root.join(folder(status))).into_iter().flatten().flatten() {
                if is_ticket_file(&entry.path()) {
                    tickets.push(Ticket::read(&self.root, folder(status).join(entry.file_name()), status)?);
                }
            }
            tickets[first..].sort_by(|a, b| (a.created, &a.path).cmp(&(b.created, &b.path)));
        }
        Ok(tickets)
    }

    /// Locks the folder itself, which leaves no file in the user's tree. Without the folder there is nothing to guard.
    fn lock(&self) -> Result<Option<File>, FileError> {
        let path = self.root.join(FOLDER);
        let Ok(folder) = File::open(&path) else { return Ok(None) };
        folder.lock().at("lock", &path)?;
        Ok(Some(folder))
    }
}

/// The same place in the main checkout, if `root` lies in a linked worktree.
fn in_main_checkout(root: &Path) -> Option<PathBuf> {
    let top = root.ancestors().find(|folder| folder.join(".git").exists())?;
    let git_dir = git_dir_of(top)?;
    let common_dir = git_dir.join(fs::read_to_string(git_dir.join("commondir")).ok()?.trim()).canonicalize().ok()?;
    let main = common_dir.parent().filter(|_| common_dir.ends_with(".git"))?;
    Some(main.join(root.strip_prefix(top).ok()?))
}

fn checked_title(title: &str) -> Result<String, TeamError> {
    let title = text::one_line(title, usize::MAX);
    match title.chars().count() {
        0 => Err(TeamError::Invalid("a ticket needs a title".into())),
        1..=LONGEST_TITLE => Ok(title),
        _ => {
            Err(TeamError::Invalid(format!("a title has at most {LONGEST_TITLE} characters; put the rest in the body")))
        }
    }
}
