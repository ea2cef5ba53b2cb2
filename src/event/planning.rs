//! How far the writing of a phase's plans has come. The draft is on the record, so no finished call is made twice.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Purpose, Question, Reply};
use crate::text;

/// The text of each plan, by its path from the project root.
pub(crate) type Draft = BTreeMap<PathBuf, String>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Planning {
    pub stage: PlanningStage,
    /// What is being planned; none for the phase itself.
    pub gaps: Vec<String>,
    pub draft: Draft,
    /// How many drafts there have been in all, and since a person last stepped in.
    pub drafts: u32,
    pub rounds: u32,
    /// The planner's last round changed nothing.
    pub unchanged: bool,
    /// Why the draft may be incomplete, whatever it looks like.
    pub trouble: Option<String>,
    /// What the planner is told next.
    pub faults: Vec<String>,
    /// The plan checker's blocking findings, the last time that it answered.
    pub objections: Vec<String>,
    /// Each question with the user's answer.
    pub answers: Vec<String>,
    /// Why nothing more can be done for now.
    pub obstacle: Option<String>,
    /// The plans that landed last.
    pub landed: Vec<PathBuf>,
    pub gap_rounds: u32,
    /// What the planner decided in the user's place.
    pub guesses: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum PlanningStage {
    #[default]
    Idle,
    Writing,
    Validating,
    Checking,
    Landing,
    Waiting(Question),
    Failed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "kebab-case")]
pub(crate) enum PlanningEvent {
    Began {
        gaps: Vec<String>,
    },
    /// Also settles the planner's call. It may have ended with a `question`.
    Drafted {
        draft: Draft,
        trouble: Option<String>,
        question: Option<Question>,
        guess: Option<String>,
    },
    /// Code found faults, and the draft goes back.
    Faulted {
        faults: Vec<String>,
    },
    Validated,
    /// The plan checker's findings send the draft back, or else go to the user with `question`.
    Objected {
        objections: Vec<String>,
        question: Option<Question>,
    },
    Approved,
    Answered {
        text: String,
    },
    /// It cannot begin or go on now, and the next command looks again.
    Held {
        reason: String,
    },
    GaveUp {
        reason: String,
        faults: Vec<String>,
    },
    /// A new command takes it up. With `gap_rounds`, those start afresh too.
    Resumed {
        after_failure: bool,
        gap_rounds: bool,
    },
    /// What it was for is no longer wanted.
    Dropped,
    Landed {
        guesses: Vec<String>,
    },
}

impl Planning {
    pub(crate) fn purpose(&self) -> Purpose {
        if self.gaps.is_empty() { Purpose::Plan } else { Purpose::PlanGaps }
    }

    pub(crate) fn is_under_way(&self) -> bool {
        self.stage != PlanningStage::Idle
    }

    /// Whether it can go on without a person.
    pub(crate) fn has_next_step(&self) -> bool {
        self.is_under_way() && self.obstacle.is_none() && self.question().is_none()
    }

    pub(crate) fn question(&self) -> Option<&Question> {
        if let PlanningStage::Waiting(question) = &self.stage { Some(question) } else { None }
    }

    pub(crate) fn apply(&mut self, event: PlanningEvent) {
        match event {
            PlanningEvent::Began { gaps } => {
                self.clear();
                (self.stage, self.gaps) = (PlanningStage::Writing, gaps);
            }
            PlanningEvent::Drafted { draft, trouble, question, guess } => {
                self.unchanged = self.rounds > 0 && draft == self.draft;
                (self.draft, self.trouble, self.drafts, self.rounds) =
                    (draft, trouble, self.drafts + 1, self.rounds + 1);
                self.stage = question.map_or(PlanningStage::Validating, PlanningStage::Waiting);
                self.note_guesses(guess);
            }
            PlanningEvent::Faulted { faults } => (self.stage, self.faults) = (PlanningStage::Writing, faults),
            PlanningEvent::Validated => self.stage = PlanningStage::Checking,
            PlanningEvent::Objected { objections, question } => {
                (self.faults, self.objections) = (objections.clone(), objections);
                self.stage = question.map_or(PlanningStage::Writing, PlanningStage::Waiting);
            }
            PlanningEvent::Approved => self.stage = PlanningStage::Landing,
            PlanningEvent::Answered { text } => {
                let Some(question) = self.question().cloned() else { return };
                let reply = Reply { question, text };
                if reply.lets_pass() {
                    self.stage = PlanningStage::Landing;
                } else {
                    self.answers.push(format!(
                        "Asked: {} Answer: {}",
                        text::one_line(&reply.question.text, 600),
                        reply.text
                    ));
                    (self.stage, self.rounds) = (PlanningStage::Writing, 0);
                }
            }
            PlanningEvent::Held { reason } => self.obstacle = Some(reason),
            PlanningEvent::GaveUp { reason, faults } => {
                (self.stage, self.obstacle, self.faults) = (PlanningStage::Failed, Some(reason), faults);
            }
            PlanningEvent::Resumed { after_failure, gap_rounds } => {
                if after_failure && self.stage == PlanningStage::Failed {
                    (self.stage, self.rounds) = (PlanningStage::Writing, 0);
                }
                self.obstacle.take_if(|_| self.stage != PlanningStage::Failed);
                if gap_rounds {
                    self.gap_rounds = 0;
                }
            }
            PlanningEvent::Dropped => self.clear(),
            PlanningEvent::Landed { guesses } => {
                self.gap_rounds += u32::from(!self.gaps.is_empty());
                self.landed = self.draft.keys().cloned().collect();
                self.note_guesses(guesses);
                self.clear();
            }
        }
    }

    fn note_guesses(&mut self, guesses: impl IntoIterator<Item = String>) {
        for guess in guesses {
            if !self.guesses.contains(&guess) {
                self.guesses.push(guess);
            }
        }
    }

    /// Keeps only what outlasts one set of plans.
    fn clear(&mut self) {
        let Self { drafts, answers, landed, gap_rounds, guesses, .. } = std::mem::take(self);
        *self = Self { drafts, answers, landed, gap_rounds, guesses, ..Self::default() };
    }
}
