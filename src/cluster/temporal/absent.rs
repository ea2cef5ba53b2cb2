//! Stands in for the Temporal SDK in a build without it.

use std::sync::Arc;

use super::ClusterError;
use super::wire::{JobHandler, JobState};
use crate::error::{Error, ErrorKind};
use crate::event::JobId;

pub(crate) fn require_support() -> Result<(), Error> {
    Err(Error {
        kind: ErrorKind::Usage,
        code: "temporal_not_built",
        message: "this build of planwave cannot use Temporal".into(),
        help: Some("in planwave's source folder, run `cargo install --path . --locked --features temporal`".into()),
    })
}

/// There is none, so nothing below `connect` can be called.
pub(super) enum Server {}

impl Server {
    pub(super) fn connect(address: &str) -> Result<Self, ClusterError> {
        Err(ClusterError::NoServer {
            address: address.into(),
            reason: "this build lacks the `temporal` feature".into(),
        })
    }

    pub(super) fn has_worker(&self, _: &str) -> Result<bool, ClusterError> {
        match *self {}
    }

    pub(super) fn start(&self, _: &JobId, _: &str) -> Result<(), ClusterError> {
        match *self {}
    }

    pub(super) fn job_state(&self, _: &JobId) -> Result<JobState, ClusterError> {
        match *self {}
    }

    pub(super) fn cancel(&self, _: &JobId) {
        match *self {}
    }

    pub(super) fn serve(&self, _: &str, _: &[String], _: usize, _: Arc<dyn JobHandler>) -> Result<(), ClusterError> {
        match *self {}
    }
}
