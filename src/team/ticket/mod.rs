//! Markdown tickets in the checkout's `.planning/tickets/STATUS/`.

mod board;
mod changes;
mod comments;
mod file;
mod listing;
mod time;

pub(crate) use board::Tickets;
pub(crate) use changes::{NewTicket, TicketChanges};
pub(crate) use file::{Ticket, TicketStatus};
pub(crate) use listing::TicketList;
pub(super) use time::now;
