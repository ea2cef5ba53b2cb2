//! The `land` module.
