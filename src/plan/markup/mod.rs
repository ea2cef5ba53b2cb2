//! The XML-like tags of a plan's body, read in linear time without assuming that they are well formed.

mod content;
mod element;
mod fences;
mod scan;
mod task_spans;

pub(super) use content::{decode, dedent};
pub(super) use element::{Element, Markup, readable};
pub(super) use task_spans::TaskSpans;
