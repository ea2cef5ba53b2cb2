//! What agents are told. The wording lives in `templates/`, and a project can replace it.

mod planning;
mod reading;
mod task;
mod templates;

pub(crate) use planning::PlanningPrompt;
pub(crate) use reading::{Reading, Workplace};
pub(crate) use task::{History, Prompt, TaskPrompt};
pub(crate) use templates::{PromptError, Templates};
