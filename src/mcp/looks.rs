//! Tools that take the user through what waits for their eyes.

use schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{Effect, Route, tool};
use crate::run::{self, LookAnswer, LookAnswers, OpenLooks};

#[derive(Deserialize, JsonSchema)]
struct WhichPhase {
    /// A phase such as `7`. Leave it out for every phase with looks that are not approved.
    #[serde(default, deserialize_with = "run::optional_phase_spec")]
    phase: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Verdict {
    /// The phase, as list_looks gives it.
    #[serde(deserialize_with = "run::phase_spec")]
    phase: String,
    /// The look's `number`.
    number: u32,
    /// True only if the user has looked and found it right.
    approved: bool,
    /// What the user found wrong, in their words. A rejection needs it.
    remark: Option<String>,
}

pub(super) fn tools() -> Vec<Route> {
    vec![
        tool(
            "list_looks",
            Effect::Reads,
            "List what only a person can confirm: deferred checkpoints, human checks and what the verifier left to \
             them. Put each `pending` look to the user, with its `expected`, and pass on their answer with answer_look.",
            |project, WhichPhase { phase }| OpenLooks::of(&project, phase.as_deref()),
        ),
        tool(
            "answer_look",
            Effect::Destroys,
            "Record the user's approval or rejection of one look; never decide for them. A rejection becomes a gap of \
             the phase. After the last approval `status` is `passed`, and the phase is complete.",
            |project, Verdict { phase, number, approved, remark }| {
                LookAnswers::open(&project)?.answer(&phase, &[LookAnswer { number, approved, remark }])
            },
        ),
    ]
}
