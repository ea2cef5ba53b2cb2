//! Bringing finished work home: onto the run branch, one piece at a time, and from there to the user's branch.

mod completion;
mod deliver;
mod leftovers;
mod marks;
mod queue;
mod tips;

pub(crate) use completion::CompletionFiles;
pub(crate) use deliver::Held;
pub(crate) use marks::{Contents, DoneMark, file_in, is_marked_in};
pub(crate) use queue::{Landing, Offer, Queue};
