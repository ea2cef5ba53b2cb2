//! Every setting, with its default. `docs/settings.md` describes them for users.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::price::Price;
use super::values::{self, InOrder};
use super::{Backend, Checkpoints, ContextMode, Isolation, Order, ScopePolicy};
use crate::plan::FilePattern;
use crate::project::{Effort, ModelChoice, ModelClass};

/// Already layered; command-line flags overwrite fields.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    pub default_harness: Option<String>,
    /// Takes over when a harness reaches its usage limit.
    pub fallback_harness: Option<String>,
    pub verifier_harness: Option<String>,
    pub conflict_harness: Option<String>,
    /// Reviews plans' work, and checks what the planner writes.
    pub review_harness: Option<String>,
    pub review_model: Option<ModelChoice>,
    pub planner_harness: Option<String>,
    pub review: bool,
    pub review_rounds: u32,
    pub gap_rounds: u32,
    pub baseline_checks: bool,
    pub escalate: bool,
    #[serde(with = "values::duration")]
    pub ci_timeout: Duration,
    #[serde(with = "values::duration")]
    pub outage_timeout: Duration,
    pub model: Option<ModelChoice>,
    #[serde(deserialize_with = "values::at_least_one")]
    pub jobs: usize,
    #[serde(deserialize_with = "values::at_least_one")]
    pub max_attempts: u32,
    /// The most boxes of a task list that one agent is given.
    #[serde(deserialize_with = "values::at_least_one")]
    pub batch_size: usize,
    #[serde(with = "values::duration")]
    pub idle_timeout: Duration,
    #[serde(with = "values::duration")]
    pub task_timeout: Duration,
    #[serde(with = "values::duration")]
    pub check_timeout: Duration,
    pub scope: ScopePolicy,
    pub isolation: Isolation,
    pub schedule: Order,
    pub context: ContextMode,
    pub backend: Backend,
    pub sandbox: bool,
    pub auto: bool,
    /// Outranks `auto`. `None` leaves it to the command.
    pub checkpoints: Option<Checkpoints>,
    /// In US dollars.
    #[serde(deserialize_with = "values::budget")]
    pub budget: Option<f64>,
    pub git_hooks: bool,
    pub keep_awake: bool,
    pub remote: String,
    /// Absolute.
    pub worktree_dir: Option<PathBuf>,
    /// A shell line, like the next two. An empty one turns detection off.
    pub setup: Option<String>,
    pub build_command: Option<String>,
    pub test_command: Option<String>,
    /// A program and its arguments.
    #[serde(deserialize_with = "values::shell_line")]
    pub notify: Option<Vec<String>>,
    pub harness: BTreeMap<String, HarnessSettings>,
    /// In the order written, because the first whose `files` match takes a task.
    pub specialist: InOrder<SpecialistSettings>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            default_harness: None,
            fallback_harness: None,
            verifier_harness: None,
            conflict_harness: None,
            review_harness: None,
            review_model: None,
            planner_harness: None,
            review: true,
            review_rounds: 2,
            gap_rounds: 2,
            baseline_checks: true,
            escalate: true,
            ci_timeout: Duration::from_hours(1),
            outage_timeout: Duration::from_hours(8),
            model: None,
            jobs: 4,
            max_attempts: 3,
            batch_size: 8,
            idle_timeout: Duration::from_mins(10),
            task_timeout: Duration::from_hours(1),
            check_timeout: Duration::from_mins(10),
            scope: ScopePolicy::default(),
            isolation: Isolation::default(),
            schedule: Order::default(),
            context: ContextMode::default(),
            backend: Backend::default(),
            sandbox: false,
            auto: false,
            checkpoints: None,
            budget: None,
            git_hooks: true,
            keep_awake: true,
            remote: "origin".into(),
            worktree_dir: None,
            setup: None,
            build_command: None,
            test_command: None,
            notify: None,
            harness: BTreeMap::new(),
            specialist: InOrder::default(),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct HarnessSettings {
    /// The program and its first arguments; never empty.
    #[serde(deserialize_with = "values::command")]
    pub command: Option<Vec<String>>,
    #[serde(deserialize_with = "values::words")]
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub provider: Option<String>,
    pub models: BTreeMap<ModelClass, String>,
    /// By a model's name, by its class, or as `default`.
    pub prices: BTreeMap<String, Price>,
    pub protocol: Option<Protocol>,
    /// Which of an ACP agent's ways of logging in to ask for.
    pub auth_method: Option<String>,
}

/// How to talk to a harness's program, instead of in the way that its name implies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Protocol {
    /// The Agent Client Protocol.
    #[serde(alias = "ACP")]
    Acp,
}

impl HarnessSettings {
    pub(crate) fn speaks_acp(&self) -> bool {
        self.protocol == Some(Protocol::Acp)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SpecialistSettings {
    /// Takes tasks on these files that name no specialist.
    #[serde(deserialize_with = "values::patterns")]
    pub files: Vec<FilePattern>,
    pub harness: Option<String>,
    pub model: Option<ModelChoice>,
    pub effort: Option<Effort>,
    #[serde(deserialize_with = "values::patterns")]
    pub write_scope: Vec<FilePattern>,
}
