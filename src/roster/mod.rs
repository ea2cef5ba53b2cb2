//! The `roster` module.
