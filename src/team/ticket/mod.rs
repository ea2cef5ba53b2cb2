//! Markdown tickets in the checkout's `.planning/tickets/STATUS/`.

mod board;
mod file;

pub(crate) use board::{NewTicket, TicketChanges, Tickets};
pub(crate) use file::{Comment, Ticket, TicketStatus};
pub(super) use board::ensure_folder;
pub(super) use file::now;
