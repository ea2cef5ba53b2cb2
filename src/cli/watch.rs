//! `planwave status`, `planwave report` and `planwave logs`.

use std::time::Duration;

use console::style;
use serde_json::json;

use super::context::Context;
use super::output::{Exit, Output, print_line};
use super::report;
use crate::error::Error;
use crate::event::{RunId, RunState, State, Tone};
use crate::run::{Report, Runs};

const FOLLOW_INTERVAL: Duration = Duration::from_millis(150);

/// Show where the latest run stands
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  planwave status\n  planwave status 7        Phase 7's latest run\n  planwave status -v       With every task\n  planwave status --json"
)]
pub(super) struct StatusArgs {
    /// Another run than the latest: its id, or a phase for its latest run
    #[arg(value_name = "RUN|PHASE")]
    run: Option<String>,
}

impl StatusArgs {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let view = Runs::open(&context.project()?)?.view(self.run.map(RunId::new).as_ref())?;
        context.out.result(&view, |view| report::render(view, context.out.verbose).trim_start().to_owned());
        Ok(Exit::Done)
    }
}

/// Report on the latest run: what needs you, what is unproved, what landed and what it cost
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  planwave report            In Markdown, with long lists shortened
  planwave report -v         With every item
  planwave report --json")]
pub(super) struct ReportArgs {
    /// Another run than the latest
    run: Option<String>,
}

impl ReportArgs {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let view = Runs::open(&context.project()?)?.view(self.run.map(RunId::new).as_ref())?;
        let report = if context.out.verbose { Report::unabridged(&view) } else { Report::new(&view) };
        context.out.result(&report, |report| report.markdown.clone());
        Ok(Exit::Done)
    }
}

/// Show what happened in the latest run, or what a plan's agents printed
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  planwave logs --follow     The run's events, until it ends
  planwave logs 07-02        What the plan's agents did
  planwave logs 07-02 1      The same for one task")]
pub(super) struct LogsArgs {
    /// Show this plan's agents, or this phase's planner and verifier, instead of the run's events
    plan: Option<String>,
    /// Only this task of the plan
    task: Option<u32>,
    /// Keep printing until the run, or the plan, stops
    #[arg(short, long)]
    follow: bool,
    /// Another run than the latest
    #[arg(long, value_name = "ID")]
    run: Option<String>,
}

impl LogsArgs {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let runs = Runs::open(&context.project()?)?;
        let run = self.run.as_deref().map(RunId::new);
        match &self.plan {
            Some(plan) => self.show_agents(context.out, &runs, run.as_ref(), plan)?,
            None => self.show_events(context.out, &runs, &runs.view(run.as_ref())?.run)?,
        }
        Ok(Exit::Done)
    }

    fn show_events(&self, out: Output, runs: &Runs, run: &RunId) -> Result<(), Error> {
        let (mut after, mut collected) = (0, Vec::new());
        loop {
            let (entries, more) = runs.events(run, after)?;
            for entry in &entries {
                if out.json {
                    collected.push(entry.clone());
                } else if (out.verbose || entry.event.describe().0 != Tone::Detail)
                    && !print_line(report::event_line(entry, console::colors_enabled()))
                {
                    return Ok(());
                }
            }
            match entries.last() {
                Some(last) => after = last.id,
                None if self.follow && more => std::thread::sleep(FOLLOW_INTERVAL),
                None => break,
            }
        }
        if out.json {
            out.result(&json!({"run": run, "events": collected}), |_| String::new());
        }
        Ok(())
    }

    fn show_agents(&self, out: Output, runs: &Runs, run: Option<&RunId>, plan: &str) -> Result<(), Error> {
        // How far each launch has been read, and in JSON what it said.
        let mut read: Vec<(u64, serde_json::Value)> = Vec::new();
        loop {
            let live = self.follow && runs.view(run)?.state == RunState::Running;
            let more = live && matches!(runs.plan_state(run, plan)?, State::Pending | State::Running);
            for (index, (title, launch)) in runs.launches(run, plan, self.task)?.into_iter().enumerate() {
                if index == read.len() {
                    read.push((0, json!({"title": title, "log": ""})));
                    let _ = out.json || print_line(style(format!("── {}", crate::text::printable(&title))).bold());
                }
                let (offset, collected) = &mut read[index];
                while let (lines, next) = launch.transcript(*offset)
                    && next != *offset
                {
                    *offset = next;
                    match &mut collected["log"] {
                        serde_json::Value::String(log) if out.json => log.push_str(&lines),
                        _ if print_line(lines.trim_end_matches('\n')) => {}
                        _ => return Ok(()),
                    }
                }
            }
            if !more {
                break;
            }
            std::thread::sleep(FOLLOW_INTERVAL);
        }
        let logs: Vec<_> = read.into_iter().map(|(_, log)| log).collect();
        if out.json || logs.is_empty() {
            out.result(&json!({"logs": logs}), |_| "No agent has left a log for it.".into());
        }
        Ok(())
    }
}
