//! The morning view.
