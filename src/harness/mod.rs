//! The `harness` module.
