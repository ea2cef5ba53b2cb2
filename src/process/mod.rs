//! Child processes, and all code that depends on the platform.

mod command;
mod detach;
mod guard;
mod id;
mod limited;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(test, not(target_os = "linux")))]
mod portable;
mod stop;
mod sweep;
mod tail;
mod tree;

#[cfg(target_os = "linux")]
use linux as platform;
#[cfg(not(target_os = "linux"))]
use portable as platform;

pub(crate) use command::{CommandSpec, printed_by};
pub(crate) use detach::{mark_detached, own_executable, spawn_detached};
pub(crate) use guard::{GUARD_COMMAND, guard};
pub(crate) use id::{ProcessId, is_root};
pub(crate) use limited::{Ending, run_limited};
pub(crate) use nix::sys::signal::Signal;
pub(crate) use stop::StopFlag;
pub(crate) use sweep::{GRACE, end_abandoned};
pub(crate) use tail::Tail;
pub(crate) use tree::{Event, ProcessTree, Stream, terminal_is_gone};
