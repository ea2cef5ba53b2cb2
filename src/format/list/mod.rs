//! Reads Markdown task lists, and marks progress in them. `docs/formats.md` has the rules.
//!
//! `document` tells the lines apart and `entries` nests the boxes. A [`Dialect`] gathers them into the groups of
//! `outline`; `order`, `batch`, `gates` and `paths` each settle one thing about those, and `assemble` makes the plans.

mod assemble;
mod batch;
mod bullet;
mod dialect;
pub(crate) mod dialects;
mod document;
mod entries;
mod fences;
mod gates;
pub(crate) mod marks;
mod order;
mod outline;
mod paths;
#[cfg(test)]
mod tests;
mod unread;
mod wording;

pub(crate) use assemble::{Options, parse, refused};
pub(crate) use dialect::{Dialect, Place, TASKS_FILE};
