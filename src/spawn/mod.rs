//! The `spawn` module.
