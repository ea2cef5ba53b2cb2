//! Markdown tickets in the checkout's `.planning/tickets/STATUS/`.

mod board;
mod file;

pub(crate) use board::{NewTicket, TicketChanges, Tickets};
pub(super) use file::now;
pub(crate) use file::{Comment, Ticket, TicketStatus};
