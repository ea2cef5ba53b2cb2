//! Getting started: what is in a folder, examining the set-up, and the demo.

pub(crate) mod demo;
pub(crate) mod doctor;
pub(crate) mod orientation;
mod programs;
