//! Tests that drive the real binary. They share one executable, so that linking happens once.

mod support;

mod agents;
mod api;
#[cfg_attr(not(feature = "temporal"), path = "cluster/absent.rs")]
mod cluster;
mod dashboard;
mod docs;
mod formats;
mod gsd;
mod judging;
mod order;
mod plans;
mod proof;
mod pull_requests;
mod runs;
mod setup;
mod team;
