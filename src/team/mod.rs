//! The `team` module.
