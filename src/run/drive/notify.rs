//! Telling the user, through their `notify` command, that a run needs them, waits long or has ended.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::error::Error;
use crate::event::{Question, RunEvent, RunState};
use crate::process::{CommandSpec, Ending, StopFlag, run_limited};
use crate::run::RunView;
use crate::run::live::RunContext;
use crate::schedule::PlanIndex;
use crate::text;

const TIME_LIMIT: Duration = Duration::from_secs(30);
const LONG_WAIT: SignedDuration = SignedDuration::from_mins(1);

pub(super) struct Notifier<'a>(pub &'a RunContext);

impl Notifier<'_> {
    pub(super) fn asked(&self, index: PlanIndex, question: &Question) -> Result<(), Error> {
        let plan = &self.0.schedule[index].plan.id;
        let folder = self.0.recorder.plan_record(index)?.place.map(|place| place.dir);
        let message = format!("plan {plan} needs an answer: {}", text::one_line(&question.text, 300));
        self.notify(
            "question",
            RunState::Running,
            &message,
            json!({"plan": plan, "question": question, "folder": folder}),
        )
    }

    /// Tells of the wait that `event` begins, unless it is short or another harness takes over.
    pub(super) fn waiting(&self, event: &RunEvent) -> Result<(), Error> {
        match event {
            RunEvent::Limited { harness, until, fallback: None } | RunEvent::Unreachable { harness, until, .. }
                if Timestamp::now().duration_until(*until) >= LONG_WAIT =>
            {
                let details = json!({"harness": harness, "until": until});
                self.notify("waiting", RunState::Running, &event.describe().1, details)
            }
            _ => Ok(()),
        }
    }

    /// Whoever stops a run by hand knows that it has stopped.
    pub(super) fn finished(&self, view: &RunView) -> Result<(), Error> {
        let event = match view.state {
            RunState::Done => "finished",
            RunState::Failed => "failed",
            RunState::Paused => "paused",
            RunState::Running | RunState::Cancelled | RunState::Interrupted => return Ok(()),
        };
        self.notify(
            event,
            view.state,
            &view.headline(),
            json!({"cost_usd": view.cost_usd, "remarks": view.remarks, "pull_request": view.pull_request}),
        )
    }

    fn notify(&self, event: &str, state: RunState, message: &str, mut details: Value) -> Result<(), Error> {
        let Some([program, args @ ..]) = self.0.project.settings.notify.as_deref() else { return Ok(()) };
        let common = json!({"event": event, "run": self.0.recorder.run.id, "state": state, "project": self.0.project.users_root(), "message": message});
        for (key, value) in common.as_object().into_iter().flatten() {
            details[key] = value.clone();
        }
        let mut command = CommandSpec::new(program).args(args).to_command();
        command.current_dir(self.0.project.users_root());
        match run_limited(command, Some(format!("{details}\n").as_bytes()), TIME_LIMIT, &StopFlag::default()) {
            Ok(finished) if matches!(finished.ending, Ending::Exited(0)) => Ok(()),
            Ok(finished) => {
                self.0.recorder.warn(format!("the `notify` command failed: {}", text::last_lines(&finished.output, 3)))
            }
            Err(error) => self.0.recorder.warn(format!("could not start the `notify` command `{program}`: {error}")),
        }
    }
}
