//! The one way to call an agent for a run, whatever the purpose.

mod watch;

pub(crate) use watch::{CallEnd, announce, reopen, watch};
