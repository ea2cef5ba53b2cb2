//! Deleting a ticket, which must not leave an agent without one.

use super::{SessionFilter, Team, TeamError, Ticket, Tickets};
use crate::error::Error;
use crate::project::Project;
use crate::spawn::SessionState;
use crate::workspace::Repo;

pub(crate) fn delete_ticket(project: &Project, id: &str) -> Result<Ticket, Error> {
    let tickets = Tickets::of(project);
    let ticket = tickets.get(id)?;
    // Tickets need no repository, but sessions do. Removing a copy leaves the id with the other file.
    if Repo::open(project).is_ok() && tickets.get(&ticket.id).is_ok() {
        let sessions = Team::open(project)?.sessions().list(&SessionFilter::default())?;
        let mut open = sessions.into_iter().filter(|session| session.state != SessionState::Ended);
        if let Some(session) = open.find(|session| session.workitem_id.as_ref() == Some(&ticket.id)) {
            return Err(TeamError::TicketInUse(session.runtime_handle).into());
        }
    }
    Ok(tickets.delete(id)?)
}
