//! Finds, creates and changes tickets. An id is only ever compared with what the folders hold, never made into a path.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::Deserialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Comment, Ticket, TicketStatus, now};
use crate::error::{At, FileError};
use crate::project::{Fields, Project, slug_of};
use crate::team::TeamError;
use crate::text;

const FOLDER: &str = ".planning/tickets";
const LONGEST_TITLE: usize = 500;
const LONGEST_SLUG: usize = 40;
const SHORTEST_PREFIX: usize = 4;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, ToSchema)]
pub(crate) struct NewTicket {
    /// One line that says what is wanted.
    pub title: String,
    /// Everything that an agent needs to do the work, in Markdown.
    #[serde(default, alias = "description")]
    pub body: String,
    /// A free label, such as `bug` or `feature`.
    #[serde(default, rename = "type")]
    pub kind: String,
    /// The team member who should do it.
    pub assignee: Option<String>,
}

/// What is left out stays as it is.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema, ToSchema)]
pub(crate) struct TicketChanges {
    pub title: Option<String>,
    pub body: Option<String>,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// An empty string removes the assignee.
    pub assignee: Option<String>,
}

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

    /// By status, then oldest first.
    pub(crate) fn list(&self, status: Option<TicketStatus>) -> Result<Vec<Ticket>, TeamError> {
        let _lock = self.lock()?;
        let mut tickets = self.read_all()?;
        tickets.retain(|ticket| status.is_none_or(|status| ticket.status == status));
        Ok(tickets)
    }

    /// The ticket with this id, this file name without `.md`, or an id that starts like this.
    pub(crate) fn get(&self, id: &str) -> Result<Ticket, TeamError> {
        let _lock = self.lock()?;
        self.find(id)
    }

    /// Like [`Self::get`], but a ticket with another status is not found.
    pub(crate) fn get_in(&self, status: TicketStatus, id: &str) -> Result<Ticket, TeamError> {
        Some(self.get(id)?).filter(|ticket| ticket.status == status).ok_or_else(|| TeamError::NoTicket(id.to_owned()))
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
        if ticket.has_unreadable_comments() {
            return Err(TeamError::UnreadableComments(ticket.path));
        }
        ticket.comments.push(Comment { author: text::one_line(author, 100), created: Some(now()), text });
        ticket.fields.set("comments", Some(&ticket.comments));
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
        self.save(Ticket { status, path, ..ticket })
    }

    pub(crate) fn delete(&self, id: &str) -> Result<Ticket, TeamError> {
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
        let wanted = id.trim().to_lowercase();
        let is_named = |ticket: &Ticket| {
            let stem = ticket.path.file_stem().unwrap_or_default();
            ticket.id.to_lowercase() == wanted || stem.eq_ignore_ascii_case(&wanted)
        };
        let (mut found, others): (Vec<_>, Vec<_>) = self.read_all()?.into_iter().partition(is_named);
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

    fn read_all(&self) -> Result<Vec<Ticket>, FileError> {
        let mut tickets = Vec::new();
        for &status in TicketStatus::value_variants() {
            let first = tickets.len();
            for entry in fs::read_dir(self.root.join(folder(status))).into_iter().flatten().flatten() {
                let name = entry.file_name().to_string_lossy().to_lowercase();
                if name.ends_with(".md") && !name.starts_with('.') && entry.path().is_file() {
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
    let link = fs::read_to_string(top.join(".git")).ok()?;
    let git_dir = top.join(link.strip_prefix("gitdir:")?.trim());
    let common_dir = git_dir.join(fs::read_to_string(git_dir.join("commondir")).ok()?.trim()).canonicalize().ok()?;
    let main = common_dir.parent().filter(|_| common_dir.ends_with(".git"))?;
    Some(main.join(root.strip_prefix(top).ok()?))
}

fn folder(status: TicketStatus) -> PathBuf {
    Path::new(FOLDER).join(status.to_string())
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
