//! Putting a run's questions to the person at the terminal. Their answer goes the way of `planwave answer`.

use std::collections::VecDeque;
use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, TryRecvError};

use console::style;

use super::output::{Output, eprint_line};
use super::report::question_lines;
use crate::error::Error;
use crate::event::{Event, PlanEvent, RunId};
use crate::plan::PlanId;
use crate::process::is_in_foreground;
use crate::project::Project;
use crate::run::Runs;

pub(super) struct Asker {
    project: Project,
    run: RunId,
    waiting: VecDeque<PlanId>,
    /// The first of `waiting` is on the screen.
    prompted: bool,
    lines: Option<Receiver<String>>,
}

impl Asker {
    /// `None` if nobody could answer.
    pub(super) fn at_terminal(project: Project, run: RunId) -> Option<Self> {
        let present = io::stdin().is_terminal() && io::stderr().is_terminal() && is_in_foreground();
        present.then(|| Self { project, run, waiting: VecDeque::new(), prompted: false, lines: None })
    }

    pub(super) fn has_questions(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub(super) fn note(&mut self, event: &Event) {
        match event {
            Event::Plan { plan, event: PlanEvent::Asked { .. }, .. } => {
                // Asked again when the run starts over.
                self.forget(plan);
                self.waiting.push_back(plan.clone());
            }
            Event::Plan { plan, event: PlanEvent::Answered { .. } | PlanEvent::Overruled { .. }, .. } => {
                self.forget(plan);
            }
            _ => {}
        }
    }

    fn forget(&mut self, plan: &PlanId) {
        self.prompted &= self.waiting.front() != Some(plan);
        self.waiting.retain(|waiting| waiting != plan);
    }

    /// Never blocks.
    pub(super) fn poll(&mut self, out: Output) {
        let Some(plan) = self.waiting.front().cloned() else { return };
        let settled = if self.prompted { self.read_answer(&plan) } else { self.prompt(&plan).map(|()| false) };
        if settled.inspect_err(|error| out.warn(error)).unwrap_or(true) {
            self.waiting.pop_front();
            self.prompted = false;
        }
    }

    fn prompt(&mut self, plan: &PlanId) -> Result<(), Error> {
        let run = Runs::open(&self.project)?.view(Some(&self.run))?;
        eprint_line(format_args!("\n{}", style(format!("Plan {plan} needs you")).for_stderr().yellow().bold()));
        run.plans
            .iter()
            .filter(|each| each.id == *plan)
            .flat_map(question_lines)
            .for_each(|line| eprint_line(format_args!("  {line}")));
        let _ = write!(io::stderr(), "Your answer (or just Enter, to answer later): ");
        self.prompted = true;
        Ok(())
    }

    /// Says whether the person has replied.
    fn read_answer(&mut self, plan: &PlanId) -> Result<bool, Error> {
        let lines = self.lines.get_or_insert_with(|| {
            let (sender, lines) = mpsc::channel();
            std::thread::spawn(move || {
                io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
            });
            lines
        });
        match lines.try_recv() {
            Err(TryRecvError::Empty) => Ok(false),
            Ok(text) if !text.trim().is_empty() => {
                Runs::open(&self.project)?.answer(Some(&self.run), Some(plan.as_str()), None, &text).map(|_| true)
            }
            Ok(_) | Err(TryRecvError::Disconnected) => Ok(true),
        }
    }
}
