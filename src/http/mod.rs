//! The `http` module.
