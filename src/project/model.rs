//! How settings and roles ask for a model, whichever harness will run it.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use strum::EnumString;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display, EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(ascii_case_insensitive)]
pub(crate) enum ModelClass {
    #[strum(to_string = "fast", serialize = "haiku")]
    Fast,
    #[strum(to_string = "standard", serialize = "sonnet")]
    Standard,
    #[strum(to_string = "powerful", serialize = "opus", serialize = "deep")]
    Powerful,
}

/// Claude's aliases are read as classes, so they never reach another harness.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub(crate) enum ModelChoice {
    Class(ModelClass),
    Named(String),
}

impl ModelChoice {
    /// Reads a value from GSD's config or an agent file, where `inherit` means no choice.
    pub(crate) fn unless_inherited(text: &str) -> Option<Self> {
        let text = text.trim();
        (!text.is_empty() && !text.eq_ignore_ascii_case("inherit")).then(|| text.to_owned().into())
    }
}

impl From<String> for ModelChoice {
    fn from(text: String) -> Self {
        text.parse().map_or(Self::Named(text), Self::Class)
    }
}

impl From<ModelChoice> for String {
    fn from(choice: ModelChoice) -> Self {
        choice.to_string()
    }
}

impl Display for ModelChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Class(class) => class.fmt(f),
            Self::Named(name) => f.write_str(name),
        }
    }
}

/// How hard a model should think.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    schemars::JsonSchema,
    strum::Display,
    utoipa::ToSchema,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Effort {
    Low,
    Medium,
    High,
    #[serde(alias = "xhigh")]
    #[value(alias = "xhigh")]
    ExtraHigh,
    Max,
}
