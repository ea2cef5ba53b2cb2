//! Messages about a place in a file, shown as rustc shows its own.

mod location;
mod message;
mod suggest;

pub(crate) use location::{Located, Location, Source};
pub(crate) use message::Diagnostic;
pub(crate) use suggest::suggest;
