//! One adapter per agent CLI: it turns a launch into a command, and reads what that program prints.
//!
//! A new harness is a file in `adapters` and its name in the list there.

mod acp;
mod adapter;
mod adapters;
mod blame;
mod choice;
mod error;
mod failure;
mod json;
mod models;
mod observed;
mod reader;
mod reset;
mod survey;
mod tools;

pub(crate) use acp::Turn;
pub(crate) use adapter::{Call, Invocation, MAX_ARGUMENT, Surface};
pub(crate) use choice::Harness;
pub(crate) use error::HarnessError;
pub(crate) use failure::{Failure, FailureKind};
pub(crate) use observed::{Observed, SessionId};
pub(crate) use reader::{Ended, Reader, Source};
pub(crate) use survey::{Preset, Survey, presets, survey};
pub(crate) use tools::Tools;
