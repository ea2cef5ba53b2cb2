//! `planwave ticket`.

use std::io::{self, Read};

use clap::Subcommand;
use console::style;

use super::architect::SpawnArgs;
use super::context::Context;
use super::output::Exit;
use super::table::Table;
use crate::error::{At, Error};
use crate::team::{NewTicket, Ticket, TicketChanges, TicketStatus, Tickets, delete_ticket};
use crate::text;

/// Keep Markdown tickets in .planning/tickets, and start agents on them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  planwave ticket create \"Add a login page\" --body \"Use the existing form.\" --assignee cora
  planwave ticket list
  planwave ticket spawn 3f2a9c1e     Start an agent on it, in tmux
  planwave ticket move 3f2a9c1e done

A ticket's ID may be cut to its first four or more characters, or be its path, such as backlog/login.")]
pub(super) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Add a ticket to the backlog
    Create {
        /// One line that says what is wanted
        #[arg(value_name = "TITLE", required_unless_present = "title", conflicts_with = "title")]
        summary: Option<String>,
        #[command(flatten)]
        content: Content,
    },
    /// List tickets by status
    List {
        /// Only those with this status
        #[arg(long)]
        status: Option<TicketStatus>,
    },
    /// Show a ticket with its comments
    Show { id: String },
    /// Change a ticket's title, body, type or assignee
    Update {
        id: String,
        #[command(flatten)]
        content: Content,
    },
    /// Add a comment
    Comment {
        id: String,
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// Who is speaking
        #[arg(long, value_name = "NAME", env = "PLANWAVE_AGENT", default_value = "user")]
        author: String,
    },
    /// Give a ticket another status
    Move { id: String, status: TicketStatus },
    /// Delete a ticket's file
    Delete { id: String },
    /// Start an agent on a ticket, which moves it from backlog to progress
    Spawn {
        id: String,
        #[command(flatten)]
        spawn: SpawnArgs,
    },
}

#[derive(clap::Args)]
struct Content {
    /// One line that says what is wanted
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,
    /// The details, in Markdown; `-` reads them from standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    body: Option<String>,
    /// A free label, such as bug
    #[arg(long = "type", value_name = "LABEL")]
    kind: Option<String>,
    /// The team member who should do it; "" for nobody
    #[arg(long, value_name = "MEMBER")]
    assignee: Option<String>,
}

impl Content {
    fn read(self) -> Result<TicketChanges, Error> {
        let Self { title, mut body, kind, assignee } = self;
        if body.as_deref() == Some("-") {
            let mut bytes = Vec::new();
            io::stdin().read_to_end(&mut bytes).at("read", "standard input".as_ref())?;
            body = Some(text::decode(&bytes));
        }
        Ok(TicketChanges { title, body, kind, assignee })
    }
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let tickets = || context.project().map(|project| Tickets::of(&project));
        let (verb, ticket) = match self.action {
            Action::Spawn { id, spawn } => {
                return spawn.run(context, |team, options| team.spawner().spawn_ticket(&id, options));
            }
            Action::List { status } => {
                let found = tickets()?.list(status)?;
                found.warnings.iter().for_each(|warning| context.out.warn(warning));
                context.out.result(&found, |found| table(&found.tickets));
                return Ok(Exit::Done);
            }
            Action::Show { id } => {
                context.out.result(&tickets()?.get(&id)?, describe);
                return Ok(Exit::Done);
            }
            Action::Create { summary, content } => {
                let TicketChanges { title, body, kind, assignee } = content.read()?;
                let [title, body, kind] = [summary.or(title), body, kind].map(Option::unwrap_or_default);
                ("Created", tickets()?.create(NewTicket { title, body, kind, assignee })?)
            }
            Action::Update { id, content } => ("Updated", tickets()?.update(&id, content.read()?)?),
            Action::Comment { id, text, author } => ("Commented on", tickets()?.comment(&id, &author, &text)?),
            Action::Move { id, status } => ("Moved", tickets()?.move_to(&id, status)?),
            Action::Delete { id } => ("Deleted", delete_ticket(&context.project()?, &id)?),
        };
        context.out.result(&ticket, |ticket| {
            text::printable(&format!("{verb} ticket {}: {}", ticket.short_id(), ticket.path.display()))
        });
        Ok(Exit::Done)
    }
}

fn table(tickets: &[Ticket]) -> String {
    if tickets.is_empty() {
        return "No tickets. `planwave ticket create TITLE` adds one.".into();
    }
    let mut table = Table::new(["ID", "STATUS", "ASSIGNEE", "TITLE"]);
    for ticket in tickets {
        let assignee = ticket.assignee.as_deref().unwrap_or_default();
        table.row([ticket.short_id(), &ticket.status.to_string(), assignee, &ticket.title]);
    }
    table.to_string()
}

fn describe(ticket: &Ticket) -> String {
    let assignee = ticket.assignee.iter().map(|name| format!("assigned to {name}"));
    let facts = [ticket.id.clone(), ticket.status.to_string(), ticket.kind.clone()].into_iter().chain(assignee);
    let facts: Vec<_> = facts.filter(|fact| !fact.is_empty()).collect();
    let mut parts = vec![format!("{}\n{}", facts.join(", "), ticket.path.display()), ticket.body.clone()];
    parts.extend(ticket.comments.iter().map(|comment| {
        let when = comment.created.map(|time| time.strftime(", %F %R UTC").to_string()).unwrap_or_default();
        format!("Comment from {}{when}:\n{}", comment.speaker(), comment.text)
    }));
    parts.retain(|part| !part.is_empty());
    format!("{}\n{}", style(text::printable(&ticket.title)).bold(), text::printable(&parts.join("\n\n")))
}
