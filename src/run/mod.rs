//! The `run` module.

pub(crate) mod preview;
