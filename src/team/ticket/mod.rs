//! Markdown tickets in the checkout's `.planning/tickets/STATUS/`.

mod board;
mod changes;
mod comments;
mod file;
mod listing;

pub(crate) use board::Tickets;
pub(crate) use changes::{NewTicket, TicketChanges};
pub(super) use file::now;
pub(crate) use file::{Ticket, TicketStatus};
pub(crate) use listing::TicketList;
