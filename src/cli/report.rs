//! A run in the terminal: what landed, what is unproved, and what to do next.

use console::{Style, style};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::event::{CheckResult, Entry, PhaseState, QuestionKind, RunState, State, Tone};
use crate::run::attention::{Attention, Digest, Kind, Proof, Section, digest, how_to_continue};
use crate::run::report::figures::{dollars, duration, proofs, totals, verdict};
use crate::run::{PlanView, RunView, TaskView};
use crate::text::{self, Count};

const REASON_LINES: usize = 14;
const UNCHECKED_LINES: usize = 6;
const WIDTH: usize = 160;

pub(super) fn event_line(entry: &Entry, colour: bool) -> String {
    let (tone, line) = entry.event.describe();
    let plain = Style::new().force_styling(colour);
    let time =
        plain.clone().dim().apply_to(entry.at.to_zoned_datetime(TimeZone::system()).strftime("%H:%M:%S").to_string());
    let paint = match tone {
        Tone::Detail => plain.dim(),
        Tone::Plain => plain,
        Tone::Good => plain.green(),
        Tone::Attention => plain.yellow(),
        Tone::Bad => plain.red(),
    };
    format!("{time} {}", paint.apply_to(line))
}

pub(super) fn render(run: &RunView, verbose: bool) -> String {
    let mut lines = vec![
        String::new(),
        style(run.headline()).bold().to_string(),
        style(totals(run)).dim().to_string(),
        String::new(),
    ];
    let id_width = run.plans.iter().map(|plan| plan.id.as_str().len()).max().unwrap_or(0);
    for plan in &run.plans {
        let title = text::one_line(&plan.title, 50);
        lines.push(format!(
            "  {} {:id_width$}  {title}  {}",
            mark(plan.state, plan.count(Proof::Unproved) > 0),
            plan.id,
            style(standing(plan)).dim()
        ));
        lines.extend(details(plan, verbose).into_iter().map(|line| format!("      {line}").trim_end().to_owned()));
    }
    let closed = run.phases.iter().filter(|phase| phase.state == PhaseState::Passed);
    lines.extend(closed.map(|phase| text::printable(&format!("  {} {}.", phase.label(), verdict(phase)))));
    let texts_of = |kind| {
        let items = run.attention.iter().filter(|item| item.kind == kind);
        items.map(|item| text::one_line(&item.text, 2 * WIDTH)).collect::<Vec<_>>()
    };
    let is_shown_elsewhere = |item: &Attention| match item.kind {
        Kind::Warning => item.plan.is_some() || run.remarks.contains(&item.text),
        kind => kind == Kind::Unasked,
    };
    let others: Vec<_> = run.attention.iter().filter(|item| !is_shown_elsewhere(item)).cloned().collect();
    // What matters most comes last, where the terminal leaves the reader.
    let sections = [
        (Section::Warning.heading(), section(&others, Section::Warning, verbose)),
        ("Not checked", unchecked(run, verbose)),
        (Section::Unproved.heading(), section(&others, Section::Unproved, verbose)),
        ("For you to do", texts_of(Kind::Manual)),
        (
            "Planning asks",
            run.phases
                .iter()
                .flat_map(|phase| &phase.question)
                .map(|question| text::printable(&question.text))
                .collect(),
        ),
        ("Gaps", texts_of(Kind::Gap)),
        ("For you to confirm", texts_of(Kind::Look)),
        ("Next", next_steps(run)),
    ];
    for (heading, items) in sections.into_iter().filter(|(_, items)| !items.is_empty()) {
        lines.push(format!("\n{}", style(heading).bold()));
        lines.extend(items.into_iter().map(|item| format!("  {item}")));
    }
    lines.join("\n")
}

fn section(attention: &[Attention], section: Section, verbose: bool) -> Vec<String> {
    let Digest { lines, left_out } = digest(attention, section, verbose);
    let line = |(subjects, item): (String, &Attention)| {
        format!("{}: {}", text::printable(&subjects), text::one_line(&item.text, 2 * WIDTH))
    };
    let more = (left_out > 0).then(|| format!("and {left_out} more, which `planwave report -v` lists"));
    lines.into_iter().map(line).chain(more).collect()
}

/// The green tick is kept for work that something other than its agent vouches for.
fn mark(state: State, is_unproved: bool) -> console::StyledObject<&'static str> {
    match state {
        State::Done if is_unproved => style("~").yellow(),
        State::Done => style("✓").green(),
        State::Failed => style("✗").red(),
        State::Waiting => style("?").yellow(),
        State::Blocked => style("!").yellow(),
        State::Running => style("▸").cyan(),
        State::Pending | State::Skipped => style("·").dim(),
    }
}

fn standing(plan: &PlanView) -> String {
    let done = plan.tasks.iter().filter(|task| task.state == State::Done).count();
    let passed =
        plan.tasks.iter().flat_map(|task| &task.checks).filter(|check| check.result == CheckResult::Passed).count();
    let cost = plan.cost_usd.map_or_else(String::new, |cost| format!(", {}", dollars(cost)));
    match (plan.state, &plan.commit, &plan.blocked_by) {
        (State::Done, Some(commit), _) => {
            let tally = Some(proofs([plan])).filter(|tally| !tally.is_empty());
            let tasks =
                format!("{}{}", Count(done, "task"), tally.map(|tally| format!(" ({tally})")).unwrap_or_default());
            format!("landed as {}: {tasks}, {} passed{cost}", commit.short(), Count(passed, "check"))
        }
        (State::Done, None, _) => "already done".into(),
        (State::Blocked, _, Some(by)) => format!("blocked by {by}"),
        (State::Skipped, ..) => "skipped".into(),
        (state, ..) => format!("{state}, {done} of {} done{cost}", Count(plan.tasks.len(), "task")),
    }
}

fn task_line(task: &TaskView) -> String {
    let is_unproved = task.proof == Some(Proof::Unproved);
    let mut facts =
        vec![format!("{} on {}", task.agent, task.harness), Count(task.attempts as usize, "attempt").to_string()];
    facts.extend(task.commit.iter().map(|commit| commit.short().to_owned()));
    if task.proof.is_some() {
        let evidence: Vec<_> = task.evidence.iter().map(ToString::to_string).collect();
        facts.push(format!("evidence: {}", if is_unproved { "none".into() } else { evidence.join(" + ") }));
    }
    let facts = style(text::printable(&facts.join(", "))).dim();
    format!("{} {}  {facts}", mark(task.state, is_unproved), text::one_line(&task.name, 60))
}

fn details(plan: &PlanView, verbose: bool) -> Vec<String> {
    let mut lines: Vec<_> = plan.tasks.iter().filter(|_| verbose).map(task_line).collect();
    for finding in plan.findings.iter().filter(|_| verbose) {
        lines.push(text::one_line(&format!("finding ({}): {}", finding.status, finding.problem), 2 * WIDTH));
    }
    if let Some(agent) = plan.sessions.last().filter(|agent| plan.state == State::Running && agent.ended.is_none()) {
        let task = agent.task.map_or_else(String::new, |task| format!("task {task}: "));
        let worker = agent.worker.as_ref().map_or_else(String::new, |worker| format!(" at {worker}"));
        let action = agent.action.as_ref().map_or_else(String::new, |action| format!(": {action}"));
        let time = duration(agent.started.duration_until(Timestamp::now()).as_secs());
        lines.push(text::one_line(
            &format!("{task}{} on {}{worker}, for {time}{action}", agent.agent, agent.harness),
            WIDTH,
        ));
    } else if let Some(worker) = &plan.worker {
        lines.push(format!("ran on {}", text::one_line(worker, WIDTH)));
    }
    if let Some(reason) = &plan.reason {
        lines.extend(abridged(reason));
    }
    lines.extend(question_lines(plan));
    if plan.question.is_none() && !matches!(plan.state, State::Running | State::Skipped) {
        lines.extend(whereabouts(plan));
    }
    lines.extend(
        plan.warnings
            .iter()
            .map(|warning| format!("{} {}", style("warning:").yellow(), text::one_line(warning, 3 * WIDTH))),
    );
    lines
}

/// The start of a long text says what happened, and its end holds the error.
fn abridged(text: &str) -> Vec<String> {
    let mut lines: Vec<_> =
        text::printable(text).lines().map(|line| console::truncate_str(line, 3 * WIDTH, "…").into_owned()).collect();
    if lines.len() > REASON_LINES {
        lines.splice(4..lines.len() - (REASON_LINES - 5), ["…".to_owned()]);
    }
    lines
}

pub(super) fn question_lines(plan: &PlanView) -> Vec<String> {
    let Some(question) = &plan.question else { return Vec::new() };
    let mut lines = match question.kind {
        QuestionKind::Gate | QuestionKind::Finding => abridged(&question.text),
        _ => text::printable(&question.text).lines().map(str::to_owned).collect(),
    };
    let options = question.options.iter().zip(1..);
    lines.extend(
        options.map(|(option, number)| text::one_line(&format!("{number}. {}: {}", option.id, option.name), WIDTH)),
    );
    lines.extend(whereabouts(plan));
    lines.push(match question.kind {
        QuestionKind::HumanVerify => "Answer \"approved\", or say what to fix.".into(),
        QuestionKind::Decision => "Answer with an option, or in your own words.".into(),
        QuestionKind::HumanAction => "Answer \"done\" once you have done it.".into(),
        QuestionKind::Agent => "Your answer goes to the agent.".into(),
        QuestionKind::Gate | QuestionKind::Finding => {
            "Answer \"accept\" to keep the work, or say what the agent should do.".into()
        }
        QuestionKind::Review => {
            "Answer \"accept\" to land it unreviewed. Running again tries the reviewer again.".into()
        }
    });
    lines
}

fn whereabouts(plan: &PlanView) -> Option<String> {
    let branch = plan.branch.as_ref()?;
    Some(match &plan.folder {
        Some(folder) => format!("The work is in {} (branch {branch}).", folder.display()),
        None => format!("The work is on branch {branch}."),
    })
}

/// The checks that were left to the agents.
fn unchecked(run: &RunView, verbose: bool) -> Vec<String> {
    let mut lines = Vec::new();
    for plan in run.plans.iter().filter(|plan| plan.has_landed()) {
        for task in &plan.tasks {
            for check in task.checks.iter().filter(|check| check.result == CheckResult::NotChecked) {
                let command = text::one_line(&check.command, 70);
                let line = format!("{} task {}: `{command}` ({})", plan.id, task.number, check.detail);
                lines.push(text::one_line(&line, WIDTH));
            }
        }
    }
    if !verbose && lines.len() > UNCHECKED_LINES + 1 {
        let more = lines.split_off(UNCHECKED_LINES).len();
        lines.push(format!("and {more} more, which `planwave status -v` lists"));
    }
    lines
}

fn next_steps(run: &RunView) -> Vec<String> {
    let mut steps: Vec<String> = run.remarks.iter().map(|remark| text::printable(remark)).collect();
    for item in run.attention.iter().filter(|item| item.section == Section::Waiting && item.kind != Kind::Stopped) {
        let subject = match (&item.plan, &item.phase) {
            (Some(plan), _) if matches!(item.kind, Kind::Question | Kind::Failed) => plan.to_string(),
            (_, Some(phase)) => format!("phase {phase}"),
            _ => item.subject(),
        };
        steps.extend(item.next.iter().map(|next| text::printable(&format!("{subject}: {next}"))));
    }
    steps.dedup();
    match run.state {
        RunState::Running => steps.push("follow it with `planwave logs --follow`".into()),
        RunState::Done => {
            steps.extend(run.phases.iter().filter_map(|phase| match (&phase.verification, phase.state) {
                _ if !phase.unconfirmed.is_empty() => None,
                (_, PhaseState::Open) => {
                    Some(format!("`planwave execute-phase {}` runs the rest of the phase", phase.phase))
                }
                (report, _) => report.as_ref().map(|report| format!("read {}", report.display())),
            }))
        }
        _ => steps.push(how_to_continue(&run.command, &run.remarks)),
    }
    steps
}
