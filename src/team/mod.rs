//! Agents that work outside a plan: the architect, a ticket's agent and team members.
//!
//! Each is a launch of the spawn core with a record in the store. Whoever holds a session's lock may change its
//! record. Runtime state is read from the launch each time, and is never a ticket's status. See `docs/team.md`.

mod control;
mod copies;
mod deletion;
mod draft;
mod error;
mod held;
mod ignored;
mod inspect;
mod landing;
mod launch;
mod members;
mod occupancy;
mod options;
mod own_command;
mod parts;
mod place;
mod record;
mod records;
mod request;
mod resolver;
mod retry;
mod screening;
mod sessions;
mod settle;
mod spawn;
mod start;
mod ticket;
mod work_item;

pub(crate) use deletion::delete_ticket;
pub(crate) use error::TeamError;
pub(crate) use inspect::SessionHealth;
pub(crate) use launch::{MemberLaunch, TeammateLaunch};
pub(crate) use members::agent_templates;
pub(crate) use options::LaunchOptions;
pub(crate) use parts::Team;
pub(crate) use record::{Session, SessionKind, SessionWork};
pub(crate) use request::{WithOptions, read_request};
pub(crate) use sessions::{SessionFilter, StateFilter};
pub(crate) use spawn::{ArchitectState, SpawnOptions, Spawned};
pub(crate) use ticket::{NewTicket, Ticket, TicketChanges, TicketList, TicketStatus, Tickets};
