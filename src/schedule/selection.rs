//! The flags that shape a schedule.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::project::ModelChoice;

/// The harness and the model outrank every setting.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Selection {
    pub wave: Option<u32>,
    pub gaps_only: bool,
    /// The one plan of its phase that was named, from the root.
    pub only: Option<PathBuf>,
    pub harness: Option<String>,
    pub model: Option<ModelChoice>,
}
