//! Child processes, and all code that depends on the platform.

mod awake;
mod command;
mod current;
mod detach;
mod ending;
mod executable;
mod files;
mod guard;
mod id;
mod limited;
#[cfg(all(target_os = "linux", not(feature = "portable")))]
mod linux;
#[cfg(any(test, feature = "portable", not(target_os = "linux")))]
mod portable;
mod stop;
mod stopwatch;
mod sweep;
mod tail;
mod tree;

#[cfg(all(target_os = "linux", not(feature = "portable")))]
use linux as platform;
#[cfg(any(feature = "portable", not(target_os = "linux")))]
use portable as platform;

pub(crate) use awake::Awake;
pub(crate) use command::{CommandSpec, printed_by};
pub(crate) use current::{ExitRequest, ExitRequests, host_name, is_in_foreground, take_stdin};
pub(crate) use detach::{
    DETACH_ARGUMENT, in_own_group, leave_session, mark_detached, spawn_detached, spawn_self_detached,
};
pub(crate) use ending::Ending;
pub(crate) use executable::{hold_executable, own_executable};
pub(crate) use files::{
    NULL_DEVICE, changed_at, create_private_dir, default_permissions, file_number, free_space, path_bytes,
    path_from_bytes, state_home, symlink,
};
pub(crate) use guard::{GUARD_COMMAND, guard};
pub(crate) use id::{ProcessId, Request, is_root};
pub(crate) use limited::run_limited;
pub(crate) use stop::StopFlag;
pub(crate) use stopwatch::Stopwatch;
pub(crate) use sweep::{GRACE, end_abandoned};
pub(crate) use tail::Tail;
pub(crate) use tree::{Event, ProcessTree, Stream, terminal_is_gone};
