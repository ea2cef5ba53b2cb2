//! Showing a run as it goes: a live line per plan on a terminal, plain lines in a pipe.

use std::collections::HashMap;
use std::io::IsTerminal;
use std::time::Duration;

use console::style;
use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::ask::Asker;
use super::output::{Output, eprint_line};
use super::report::event_line;
use crate::event::{AgentEvent, Entry, Event, PhaseEvent, PlanEvent, PlanningEvent, RunEvent, RunId, Tone, Usage};
use crate::project::Project;
use crate::run::{Observer, RunView};
use crate::text;

const TEMPLATE: &str = "{spinner:.cyan} {prefix} {wide_msg:.dim} {elapsed:>4}";

pub(super) struct Progress {
    out: Output,
    /// `None` unless stderr is a terminal.
    board: Option<MultiProgress>,
    rows: HashMap<Subject, Row>,
    /// For each plan: how many tasks it has, and what it had cost before this runner.
    plans: Vec<(usize, Usage)>,
    asker: Option<Asker>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Plan(usize),
    Phase(usize),
}

struct Row {
    bar: ProgressBar,
    name: String,
    /// The task and the agent.
    who: String,
    spent: Usage,
}

impl Progress {
    pub(super) fn new(out: Output, project: Project, run: RunId) -> Self {
        let live = !out.quiet && std::io::stderr().is_terminal() && !ProgressDrawTarget::stderr().is_hidden();
        let asker = if out.json { None } else { Asker::at_terminal(project, run) };
        Self { out, board: live.then(MultiProgress::new), rows: HashMap::new(), plans: Vec::new(), asker }
    }

    fn update_row(&mut self, event: &Event) {
        match event {
            Event::Plan { index, plan, event } => {
                let (subject, name) = (Subject::Plan(*index), plan.to_string());
                match event {
                    PlanEvent::Started { .. } => self.set(subject, name, "setting up"),
                    PlanEvent::Agent { agent } => self.follow_agent(subject, name, agent),
                    PlanEvent::Checking { command, .. } => self.set(subject, name, &format!("checking: {command}")),
                    PlanEvent::Accepted { .. } => self.set(subject, name, "committed"),
                    PlanEvent::Asked { .. }
                    | PlanEvent::Suspended
                    | PlanEvent::Failed { .. }
                    | PlanEvent::Landed { .. } => {
                        self.remove(subject);
                    }
                    _ => {}
                }
            }
            Event::Phase { index, phase, event } => {
                let (subject, name) = (Subject::Phase(*index), format!("phase {phase}"));
                match event {
                    PhaseEvent::Checking { command } => self.set(subject, name, command),
                    PhaseEvent::Agent { agent } => self.follow_agent(subject, name, agent),
                    PhaseEvent::Planning { planning: PlanningEvent::Drafted { question: None, .. } } => {
                        self.set(subject, name, "checking the draft");
                    }
                    PhaseEvent::Judged { .. } => self.set(subject, name, "writing the report"),
                    PhaseEvent::WaveChecked { .. } | PhaseEvent::Closed { .. } | PhaseEvent::Planning { .. } => {
                        self.remove(subject)
                    }
                    PhaseEvent::Restated { .. }
                    | PhaseEvent::Opened { .. }
                    | PhaseEvent::BaselineTaken { .. }
                    | PhaseEvent::Repaired => {}
                }
            }
            Event::Run { event: RunEvent::Finished { .. } } => {
                self.rows.drain().for_each(|(_, row)| row.bar.finish_and_clear())
            }
            Event::Run { .. } | Event::Repair { .. } => {}
        }
    }

    fn follow_agent(&mut self, subject: Subject, name: String, event: &AgentEvent) {
        let tasks = if let Subject::Plan(index) = subject { self.plans[index].0 } else { 0 };
        let Some(row) = self.row(subject, name) else { return };
        match event {
            AgentEvent::Starting { run } => {
                let task = run.task.map_or_else(String::new, |task| format!("task {task}/{tasks}  "));
                row.who = format!("{task}{}", text::one_line(&run.agent, 30));
                row.show("starting", Usage::default());
            }
            AgentEvent::Active { action, usage } => row.show(action.as_deref().unwrap_or("working"), *usage),
            AgentEvent::Ended { usage, .. } => {
                row.spent += *usage;
                row.show("reading the diff", Usage::default());
            }
            AgentEvent::Closed { .. } => {}
        }
    }

    fn set(&mut self, subject: Subject, name: String, action: &str) {
        if let Some(row) = self.row(subject, name) {
            row.show(action, Usage::default());
        }
    }

    fn row(&mut self, subject: Subject, name: String) -> Option<&mut Row> {
        let board = self.board.as_ref()?;
        Some(self.rows.entry(subject).or_insert_with(|| {
            let style = ProgressStyle::with_template(TEMPLATE).expect("the template is valid");
            let bar = board.add(ProgressBar::new_spinner().with_style(style));
            bar.enable_steady_tick(Duration::from_millis(120));
            let spent = if let Subject::Plan(index) = subject { self.plans[index].1 } else { Usage::default() };
            Row { bar, name: text::one_line(&name, 30), who: String::new(), spent }
        }))
    }

    fn remove(&mut self, subject: Subject) {
        if let Some(row) = self.rows.remove(&subject) {
            row.bar.finish_and_clear();
            self.board.iter().for_each(|board| board.remove(&row.bar));
            if let Subject::Plan(index) = subject {
                self.plans[index].1 = row.spent;
            }
        }
    }

    /// The live lines would draw over what the user is typing.
    fn make_room_for_question(&self, asking: bool) {
        if let Some(board) = self.board.as_ref().filter(|board| board.is_hidden() != asking) {
            let _ = board.clear();
            board.set_draw_target(if asking { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() });
        }
    }
}

impl Row {
    fn show(&self, action: &str, so_far: Usage) {
        let cost = (self.spent + so_far).cost_usd.map_or_else(String::new, |cost| format!("  ${cost:.2}"));
        self.bar.set_prefix(format!("{}  {}{cost} ", style(&self.name).for_stderr().bold(), self.who));
        self.bar.set_message(text::one_line(action, 200));
    }
}

impl Observer for Progress {
    fn begin(&mut self, run: &RunView) {
        self.rows.drain().for_each(|(_, row)| row.bar.finish_and_clear());
        let plans =
            run.plans.iter().map(|plan| (plan.tasks.len(), Usage { cost_usd: plan.cost_usd, ..Usage::default() }));
        self.plans = plans.collect();
    }

    fn show(&mut self, entry: &Entry) {
        self.update_row(&entry.event);
        let is_last = matches!(entry.event, Event::Run { event: RunEvent::Finished { .. } });
        if !self.out.quiet && !is_last && (self.out.verbose || entry.event.describe().0 != Tone::Detail) {
            let print = || eprint_line(event_line(entry, console::colors_enabled_stderr()));
            match &self.board {
                Some(board) => board.suspend(print),
                None => print(),
            }
        }
        self.asker.iter_mut().for_each(|asker| asker.note(&entry.event));
    }

    fn attend(&mut self) -> bool {
        let asking = self.asker.as_ref().is_some_and(Asker::has_questions);
        self.make_room_for_question(asking);
        self.asker.iter_mut().for_each(|asker| asker.poll(self.out));
        asking
    }
}
