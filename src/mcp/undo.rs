//! The tool that takes landed work back.

use super::tool::{Effect, Route, tool};
use crate::run::UndoRequest;

pub(super) fn tools() -> Vec<Route> {
    vec![tool(
        "undo",
        Effect::Destroys,
        "Take a finished plan's or phase's work back with a new commit, and mark it as not done, so that it can run \
         again. It changes nothing if finished plans depend on it (ask the user before passing `with_dependants`), or \
         if later work conflicts.",
        |project, request: UndoRequest| request.carry_out(&project),
    )]
}
