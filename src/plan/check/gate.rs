//! A check, and the gate that it becomes if its result can decide a task.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Check {
    /// As written, with entities decoded. It may be prose, so it is only ever shown.
    pub command: String,
    pub gate: Option<Gate>,
    /// Why there is no gate.
    pub why_not: Option<String>,
}

impl Check {
    pub(super) fn doubtful(command: &str, doubt: Doubt) -> Self {
        Self { command: command.to_owned(), gate: None, why_not: Some(doubt.to_string()) }
    }

    /// A text that is not even looked at as a command.
    pub(in crate::plan) fn prose(text: &str) -> Self {
        Self::doubtful(text, Doubt::Prose)
    }

    /// The check for a command, then one for each part of it that its gate leaves unjudged.
    pub(super) fn all(command: &str, judged: Result<Judged, Doubt>) -> Vec<Self> {
        match judged {
            Ok(Judged { gate, left_out }) => {
                let whole = Self { command: command.to_owned(), gate: Some(gate), why_not: None };
                std::iter::once(whole)
                    .chain(left_out.iter().map(|(part, doubt)| Self::doubtful(part, *doubt)))
                    .collect()
            }
            Err(doubt) => vec![Self::doubtful(command, doubt)],
        }
    }
}

/// A gate, and the parts of its command whose result it ignores.
pub(super) struct Judged {
    pub gate: Gate,
    pub left_out: Vec<(String, Doubt)>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Gate {
    /// For `bash -c`, rewritten so that its status is that of the commands that matter.
    pub script: String,
    pub expect: Expect,
    /// It only builds, lints or tests the whole project, so it may have failed before the task began.
    pub project_wide: bool,
    /// It seems to migrate, seed or send something, so it is not run before its task.
    #[serde(default)]
    pub side_effects: bool,
    #[serde(default)]
    pub steps: Steps,
    /// What else the plan counts as a failure.
    #[serde(default)]
    pub signs: Vec<Sign>,
}

/// The commands that can fail a gate. The first to fail hides the rest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Steps {
    One,
    /// Only the last runs tests, so failing tests show that all were reached.
    TestsLast,
    #[default]
    Several,
}

/// A sign of failure from `<fails_when>`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Sign {
    NoTests,
    Prints(String),
    Lacks(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Expect {
    Success,
    /// A search that must find nothing.
    NoMatches,
    /// A listing that must be empty.
    NoOutput,
}

impl Gate {
    /// A gate of one command, with nothing known of it.
    pub(crate) fn new(script: String, expect: Expect) -> Self {
        Self { script, expect, project_wide: false, side_effects: false, steps: Steps::One, signs: Vec::new() }
    }

    /// Whether a run of the script passes. `output` is the end of both its streams.
    pub(crate) fn accepts(&self, status: i32, output: &str) -> bool {
        match self.expect {
            Expect::Success => status == 0,
            Expect::NoMatches => status == 1,
            Expect::NoOutput => status == 0 && output.trim().is_empty(),
        }
    }
}

/// Why a check is no gate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub(super) enum Doubt {
    #[strum(to_string = "it is not a shell command")]
    Prose,
    #[strum(to_string = "it is too long to read with confidence")]
    TooLong,
    #[strum(to_string = "it has a placeholder")]
    Placeholder,
    #[strum(to_string = "it starts or needs a server, or waits for a person")]
    NeverEnds,
    #[strum(to_string = "it deletes, publishes or changes something")]
    SideEffects,
    #[strum(to_string = "it looks at commits, which are made after the checks")]
    NeedsCommit,
    #[strum(to_string = "it needs a step that is left to the reader")]
    NeedsStep,
    #[strum(to_string = "the tests are meant to fail")]
    TestFirst,
    #[strum(to_string = "some failures are allowed")]
    Hedged,
    #[strum(to_string = "it asks for an exact count")]
    ExactCount,
    #[strum(to_string = "its exit status would not say whether the work is right")]
    OnlyPrints,
    #[strum(to_string = "what it should do is not plain")]
    Unclear,
}
