//! `undo`: taking landed plans back with a new commit, so that they can run again. See `docs/delivery.md`.

mod commits;
mod error;
mod marks;
mod records;
mod request;
mod revert;
mod selection;

pub(crate) use request::{UndoRequest, Undone};
