//! Getting started: examining the set-up, and the demo.

pub(crate) mod demo;
pub(crate) mod doctor;
