//! As much of bash's grammar as it takes to see which command decides a script's status.

mod parser;
mod syntax;
mod word;

pub(super) use parser::parse;
pub(super) use syntax::{Command, Compound, Join, Part, Pipeline, Script, Simple, Statement, Word};
