//! The `process` module.
