//! Who a launch is: the part of its request that holds no secret and is kept for listings.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::LaunchRequest;
use crate::project::{Backend, Effort};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct About {
    pub title: String,
    /// The role's name.
    pub agent: Option<String>,
    pub harness: String,
    pub provider: Option<String>,
    pub model: Option<String>,
    pub effort: Option<Effort>,
    pub backend: Backend,
    pub workdir: PathBuf,
    pub started: Timestamp,
}

impl About {
    pub(super) fn of(request: &LaunchRequest) -> Self {
        Self {
            title: request.title.clone(),
            agent: request.role.as_ref().map(|role| role.name.clone()),
            harness: request.harness.name().to_owned(),
            provider: request.harness.provider().map(str::to_owned),
            model: request.model.clone(),
            effort: request.effort,
            backend: request.backend,
            workdir: request.workdir.clone(),
            started: Timestamp::now(),
        }
    }
}
