//! How a command ended.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Ending {
    Exited(i32),
    /// Killed by the signal with this number.
    Signalled(i32),
    TimedOut,
    Stopped,
}
