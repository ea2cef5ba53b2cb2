//! The `tracking` module.
