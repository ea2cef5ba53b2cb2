//! One agent at a time works on a ticket, whether it is the ticket's own or a member.

use super::TeamError;
use super::records::Records;
use super::settle::Settler;
use crate::error::Error;
use crate::spawn::SessionState;

/// The caller holds the lock of the ticket's subject until its own session is recorded.
pub(super) fn require_vacant(records: &Records, settler: Settler, ticket: &str) -> Result<(), Error> {
    for record in records.all()?.into_iter().filter(|record| record.session.workitem_id.as_deref() == Some(ticket)) {
        let session = settler.current(record)?.session;
        if session.state == SessionState::Active {
            return Err(TeamError::TicketInUse(session.runtime_handle).into());
        }
    }
    Ok(())
}
