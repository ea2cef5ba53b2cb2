//! Agents that work outside a plan: the architect, a ticket's agent and team members.
//!
//! Each is a launch of the spawn core with a record in the store. Whoever holds a session's lock may change its
//! record. Runtime state is read from the launch each time, and is never a ticket's status. See `docs/team.md`.

mod control;
mod copies;
mod deletion;
mod draft;
mod error;
mod ignored;
mod landing;
mod launch;
mod ledger;
mod lookup;
mod record;
mod request;
mod settle;
mod spawn;
mod start;
mod ticket;
mod work_item;

pub(crate) use control::SessionHealth;
pub(crate) use deletion::delete_ticket;
pub(crate) use error::TeamError;
pub(crate) use launch::{LaunchOptions, MemberLaunch, TeammateLaunch, agent_templates};
pub(crate) use ledger::Team;
pub(crate) use lookup::{SessionFilter, StateFilter};
pub(crate) use record::{Session, SessionKind, SessionWork};
pub(crate) use request::{WithOptions, read_request};
pub(crate) use spawn::{SpawnOptions, Spawned, Standing};
pub(crate) use ticket::{NewTicket, Ticket, TicketChanges, TicketList, TicketStatus, Tickets};
