//! `planwave uat`.

use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;

use console::style;
use regex::Regex;

use super::context::Context;
use super::output::{Exit, eprint_line};
use crate::error::Error;
use crate::event::{Look, LookState, Question, QuestionKind, Reply};
use crate::project::Project;
use crate::run::{LookAnswer, LookAnswers, OpenLooks, PhaseLooks};
use crate::text::{self, Count};
use crate::tracking::Status;

/// The UAT file keeps a checkpoint's text on one line; these begin its parts and steps.
static PART: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r" (\d{1,2}\. |How to verify:|Done when:|Expected:)").expect("it is valid"));

/// Go through what waits for your eyes; a rejection becomes a gap, and the last approval completes the phase
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  planwave uat                         Ask me about each look; without a terminal, list them
  planwave uat 7 --approve 1,2
  planwave uat 7 --reject 3 --remark \"the logo is off centre\"")]
pub(super) struct Args {
    /// Only this phase
    phase: Option<String>,
    /// Show the looks and ask nothing
    #[arg(long, conflicts_with_all = ["approve", "reject"])]
    list: bool,
    /// Approve the looks with these numbers
    #[arg(long, value_name = "N", value_delimiter = ',', requires = "phase")]
    approve: Vec<u32>,
    /// Reject the look with this number
    #[arg(long, value_name = "N", requires = "phase", requires = "remark")]
    reject: Option<u32>,
    /// What is wrong with it
    #[arg(long, value_name = "TEXT", requires = "reject")]
    remark: Option<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let project = context.project()?;
        let approvals = self.approve.iter().map(|&number| LookAnswer { number, approved: true, remark: None });
        let rejection = self.reject.map(|number| LookAnswer { number, approved: false, remark: self.remark });
        let answers: Vec<_> = approvals.chain(rejection).collect();
        let can_ask = !self.list && !context.out.json && io::stdin().is_terminal() && io::stderr().is_terminal();
        let open = match self.phase.as_deref() {
            Some(phase) if !answers.is_empty() => {
                OpenLooks { phases: vec![LookAnswers::open(&project)?.answer(phase, &answers)?], elsewhere: None }
            }
            phase if can_ask => walk(&project, OpenLooks::of(&project, phase)?)?,
            phase => OpenLooks::of(&project, phase)?,
        };
        let warnings = open.phases.iter().filter_map(|phase| phase.warning.as_ref());
        warnings.chain(&open.elsewhere).for_each(|warning| context.out.warn(warning));
        context.out.result(&open, |open| match &open.phases[..] {
            [] if open.elsewhere.is_some() => "Nothing waits for you on this branch.".into(),
            [] => "Nothing waits for you.".into(),
            phases => phases
                .iter()
                .map(|phase| overview(phase, answers.is_empty() && !can_ask))
                .collect::<Vec<_>>()
                .join("\n\n"),
        });
        Ok(Exit::Done)
    }
}

/// Each answer is saved at once, so that leaving in the middle loses nothing.
fn walk(project: &Project, mut open: OpenLooks) -> Result<OpenLooks, Error> {
    let answers = LookAnswers::open(project)?;
    for phase in &mut open.phases {
        for look in phase.looks.clone().iter().filter(|look| look.state != LookState::Approved) {
            let title = format!("Phase {}, look {} of {}", phase.phase, look.number, phase.looks.len());
            eprint_line(format_args!("\n{}\n{}", style(title).for_stderr().yellow().bold(), details(look)));
            let _ = write!(io::stderr(), "Say yes, or what is wrong (or just Enter, to answer later): ");
            let Some(Ok(text)) = io::stdin().lines().next() else { return Ok(open) };
            if !text.trim().is_empty() {
                let question =
                    Question { task: 0, kind: QuestionKind::HumanVerify, text: String::new(), options: Vec::new() };
                let approved = Reply { question, text: text.clone() }.lets_pass();
                eprint_line(if approved { "Approved." } else { "Noted as a gap." });
                *phase = answers
                    .answer(&phase.phase, &[LookAnswer { number: look.number, approved, remark: Some(text) }])?;
            }
        }
    }
    Ok(open)
}

fn details(look: &Look) -> String {
    let plan = look.plan.as_ref().map(|plan| format!(" (plan {plan})")).unwrap_or_default();
    let mut lines = vec![format!("{}{plan}", look.text)];
    lines.extend(
        Some(&look.expected).filter(|text| **text != look.text).map(|text| PART.replace_all(text, "\n$1").into_owned()),
    );
    lines.extend(look.remark.iter().map(|remark| format!("You said: {remark}")));
    text::printable(&lines.join("\n")).replace('\n', "\n     ")
}

fn overview(phase: &PhaseLooks, in_full: bool) -> String {
    let number = &phase.phase;
    let mut lines = vec![style(format!("Phase {number}")).bold().to_string()];
    lines.extend(phase.looks.iter().map(|look| {
        let text =
            if in_full && look.state != LookState::Approved { details(look) } else { text::one_line(&look.text, 90) };
        format!("{:>3}. [{}] {text}", look.number, look.state)
    }));
    let pending = phase.looks.iter().filter(|look| look.state == LookState::Pending).count();
    lines.push(match phase.status {
        _ if phase.looks.is_empty() => "It has nothing for you to look at.".into(),
        _ if pending > 0 => {
            format!("{} to go: `planwave uat {number}` asks you, or takes `--approve N`.", Count(pending, "look"))
        }
        Some(Status::Passed) => "The phase is complete.".into(),
        Some(Status::GapsFound) => format!(
            "The phase has gaps. `planwave run` closes them; `planwave plan-phase {number} --gaps` only plans them."
        ),
        _ => format!("The phase has not been closed yet; `planwave execute-phase {number}` goes on with it."),
    });
    lines.join("\n")
}
