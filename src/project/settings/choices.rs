//! Settings with a fixed set of values. Their comments are also the command line's help.

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;
use utoipa::ToSchema;

/// What happens when a task touches a file that its plan does not declare.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Display, ValueEnum, JsonSchema, ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum ScopePolicy {
    /// Record it as a deviation
    #[default]
    Report,
    /// Fail the attempt
    Strict,
}

/// Where agents work.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Display, ValueEnum, JsonSchema, ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Isolation {
    /// Each plan in its own git worktree
    #[default]
    Worktree,
    /// In the checkout itself, one plan at a time
    None,
}

/// When a plan may start.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Display, ValueEnum, JsonSchema, ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Order {
    /// Once the wave before it has finished
    #[default]
    Waves,
    /// As soon as its dependencies have landed and its files are free
    Eager,
}

/// What an agent remembers of its plan's earlier tasks.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Display, ValueEnum, JsonSchema, ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum ContextMode {
    /// A new session for each task
    Fresh,
    /// Consecutive tasks with the same agent share a session
    #[default]
    Continue,
}

/// What happens at a checkpoint that only asks for a look.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display, ValueEnum, JsonSchema, ToSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Checkpoints {
    /// Wait for your answer
    Ask,
    /// Go on, and leave the look for `planwave uat`
    Defer,
    /// Approve it unseen, and take the first option of a decision
    Auto,
}

/// Where an agent's process lives.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Display, ValueEnum, JsonSchema, ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Backend {
    /// In the background, writing to a log
    #[default]
    Headless,
    /// In a tmux window that you can attach to and type in
    Tmux,
    /// In the OpenCode desktop app, unconfined
    Desktop,
}
