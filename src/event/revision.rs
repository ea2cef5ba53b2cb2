//! How a plan's record is brought in line with what the user has changed, when a runner takes the run up.

use serde::{Deserialize, Serialize};

use super::{Commit, Failure, PlanRecord, Purpose, ReviewRecord, State, TaskRecord, Verdict};
use crate::plan::{Checkbox, PlanId};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "kebab-case")]
pub(crate) enum Revision {
    /// What was recorded no longer applies, as when the plan's summary was removed.
    Forgotten {
        fresh: Box<PlanRecord>,
    },
    /// The work of this task and the later ones was reset away.
    Rewound {
        task: u32,
        head: Option<Commit>,
    },
    Placed {
        phase: String,
        wave: u32,
        depends_on: Vec<PlanId>,
    },
    /// The plan as it is now, with the progress of each task that it still has.
    Edited {
        title: String,
        digest: String,
        tasks: Vec<TaskRecord>,
        /// The old and new number of each task that an agent has worked on; 0 for one that is gone.
        renumbered: Vec<(u32, u32)>,
        displaced: bool,
        head: Option<Commit>,
    },
    /// The boxes of a task list that it ticks or leaves open.
    Listed {
        boxes: Vec<Checkbox>,
    },
    /// It gets a new set of attempts. The work so far, and the last error, are kept.
    Reopened {
        edited: bool,
    },
    Stands {
        state: State,
        failure: Option<Failure>,
    },
    /// The user has taken its work back. What it cost stays on the record.
    Undone,
    WarningWithdrawn {
        text: String,
    },
}

impl Revision {
    pub(super) fn apply(self, record: &mut PlanRecord) {
        match self {
            Self::Forgotten { fresh } => *record = *fresh,
            Self::Rewound { task, head } => {
                for task in record.tasks.iter_mut().skip_while(|each| each.number != task) {
                    let TaskRecord { number, type_name, name, files, .. } = std::mem::take(task);
                    *task = TaskRecord { number, type_name, name, files, ..TaskRecord::default() };
                }
                (record.head, record.question, record.failure, record.stopped) = (head, None, None, None);
            }
            Self::Placed { phase, wave, depends_on } => {
                (record.phase, record.wave, record.depends_on) = (phase, wave, depends_on)
            }
            Self::Edited { title, digest, tasks, renumbered, displaced, head } => {
                for run in &mut record.agents {
                    run.task =
                        renumbered.iter().find(|(old, _)| Some(*old) == run.task).map(|(_, new)| *new).or(run.task);
                }
                (record.title, record.digest, record.tasks) = (title, digest, tasks);
                (record.displaced, record.head) = (displaced, head);
            }
            Self::Listed { boxes } => record.boxes = boxes,
            Self::Reopened { edited } => reopen(record, edited),
            Self::Stands { state, failure } => {
                (record.failure, record.blocked_by) = (failure, None);
                record.enter(state);
            }
            Self::Undone => {
                Self::Rewound { task: 1, head: None }.apply(record);
                (record.landed, record.base, record.place, record.review) = (None, None, None, ReviewRecord::default());
                record.warnings = vec!["it was undone, so the next run does it again".into()];
                record.enter(State::Pending);
            }
            Self::WarningWithdrawn { text } => record.warnings.retain(|warning| *warning != text),
        }
    }
}

fn reopen(record: &mut PlanRecord, edited: bool) {
    if edited {
        record.question = None;
    }
    if record.failure.as_ref().is_some_and(|failure| failure.exhausted) {
        record.failure = None;
    } else if !edited && record.failure.is_none() {
        return;
    }
    record.tasks.iter_mut().filter(|task| task.state != State::Done).for_each(|task| task.attempts = 0);
    if let Some(resolver) =
        record.agents.last_mut().filter(|run| run.purpose() == Purpose::Resolve && run.verdict.is_some())
    {
        resolver.verdict = Some(Verdict::Interrupted);
    }
}
