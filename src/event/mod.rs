//! What happened. Every display renders these events, and all run state is folded from them.
//!
//! Events and records are stored as JSON, so a new field needs a default and an old one keeps its name.

mod agent;
mod branch;
mod change;
mod check;
mod commit;
mod describe;
mod dispatch;
mod evidence;
mod failure;
mod fold;
mod judgement;
mod lossy;
mod phase;
mod planning;
mod pull_request;
mod purpose;
mod question;
mod record;
mod review;
mod review_fold;
mod revision;
mod run;
mod stream;
mod usage;
mod work;

pub(crate) use agent::{AgentEvent, AgentReport, AgentRun, Claim, MergeConflict, Trouble, Verdict};
pub(crate) use branch::Branch;
pub(crate) use change::{Change, ChangeKind};
pub(crate) use check::{CheckResult, CheckRun};
pub(crate) use commit::Commit;
pub(crate) use describe::Tone;
pub(crate) use dispatch::{Dispatch, JobId};
pub(crate) use evidence::{Assessment, Baseline, Evidence};
pub(crate) use failure::{Failure, FailureCause};
pub(crate) use judgement::{FaultyFile, Holding, Judgement, Look, LookState, Ruling, Score};
pub(crate) use phase::{PhaseEvent, PhaseRecord, PhaseState};
pub(crate) use planning::{Draft, Planning, PlanningEvent, PlanningStage};
pub(crate) use pull_request::{Checks, PullRequest};
pub(crate) use purpose::Purpose;
pub(crate) use question::{Question, QuestionKind, Reply};
pub(crate) use record::{Place, PlanRecord, State, TaskRecord};
pub(crate) use review::{Finding, FindingStatus, ReviewEvent, ReviewRecord, ReviewStage};
pub(crate) use revision::Revision;
pub(crate) use run::{RunCommand, RunEvent, RunId, RunRecord, RunState};
pub(crate) use stream::{Entry, Event, PlanEvent};
pub(crate) use usage::Usage;
pub(crate) use work::Work;
