//! One adapter per agent CLI: it turns a launch into a command, and reads what that program prints.
//!
//! A new harness is a file in `adapters` and its name in the list there.

mod adapter;
mod adapters;
mod choice;
mod error;
mod failure;
mod models;
mod observed;
mod reader;
mod reset;
mod survey;

pub(crate) use adapter::{Call, Invocation, MAX_ARGUMENT, Surface};
pub(crate) use choice::Harness;
pub(crate) use error::HarnessError;
pub(crate) use failure::{Failure, FailureKind};
pub(crate) use observed::{Observed, SessionId};
pub(crate) use reader::{Reader, Source};
pub(crate) use survey::{Survey, survey};
