//! A run in words: what landed, what was not checked, and what to do next.

use console::{Style, style};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use crate::event::{CheckResult, Entry, FailureCause, PhaseState, QuestionKind, RunState, State, Tone};
use crate::run::{PhaseView, PlanView, RunView};
use crate::text::{self, Count};

const REASON_LINES: usize = 14;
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
        lines.push(format!("  {} {:id_width$}  {title}  {}", mark(plan.state), plan.id, style(standing(plan)).dim()));
        lines.extend(details(plan, verbose).into_iter().map(|line| format!("      {line}").trim_end().to_owned()));
    }
    let of_phases = |pick: fn(&PhaseView) -> &Vec<String>| {
        run.phases.iter().flat_map(pick).map(|item| text::one_line(item, 2 * WIDTH)).collect::<Vec<_>>()
    };
    let sections = [
        ("Not checked", run.plans.iter().flat_map(unchecked).collect()),
        ("Gaps", of_phases(|phase| &phase.gaps)),
        ("For you to confirm", of_phases(|phase| &phase.unconfirmed)),
        ("Next", next_steps(run)),
    ];
    for (heading, items) in sections.into_iter().filter(|(_, items)| !items.is_empty()) {
        lines.push(format!("\n{}", style(heading).bold()));
        lines.extend(items.into_iter().map(|item| format!("  {item}")));
    }
    lines.join("\n")
}

fn totals(run: &RunView) -> String {
    let last_seen = run.finished.or((run.state == RunState::Running).then(Timestamp::now));
    let time = last_seen.map(|end| format!(", {}", elapsed(run.started, end))).unwrap_or_default();
    let cost = run.cost_usd.map_or_else(|| "no cost reported".into(), |cost| format!("${cost:.2}"));
    let tokens = match (run.input_tokens, run.output_tokens) {
        (0, 0) => String::new(),
        (input, output) => format!(", {input} tokens in and {output} out"),
    };
    format!("run {} on {}{time}, {cost}{tokens}", run.run, run.branch)
}

fn elapsed(from: Timestamp, to: Timestamp) -> String {
    format!("{:#}", SignedDuration::from_secs(from.duration_until(to).as_secs()))
}

fn mark(state: State) -> console::StyledObject<&'static str> {
    match state {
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
    let cost = plan.cost_usd.map_or_else(String::new, |cost| format!(", ${cost:.2}"));
    match (plan.state, &plan.commit, &plan.blocked_by) {
        (State::Done, Some(commit), _) => {
            format!("landed as {}: {}, {} passed{cost}", commit.short(), Count(done, "task"), Count(passed, "check"))
        }
        (State::Done, None, _) => "already done".into(),
        (State::Blocked, _, Some(by)) => format!("blocked by {by}"),
        (State::Skipped, ..) => "skipped".into(),
        (state, ..) => format!("{state}, {done} of {} done{cost}", Count(plan.tasks.len(), "task")),
    }
}

fn details(plan: &PlanView, verbose: bool) -> Vec<String> {
    let mut lines = Vec::new();
    for task in plan.tasks.iter().filter(|_| verbose) {
        let commit = task.commit.as_ref().map_or_else(String::new, |commit| format!(", {}", commit.short()));
        let who = format!("{} on {}, {}{commit}", task.agent, task.harness, Count(task.attempts as usize, "attempt"));
        lines.push(format!(
            "{} {}  {}",
            mark(task.state),
            text::one_line(&task.name, 60),
            style(text::printable(&who)).dim()
        ));
    }
    if let Some(agent) = plan.sessions.last().filter(|agent| plan.state == State::Running && agent.ended.is_none()) {
        let task = agent.task.map_or_else(String::new, |task| format!("task {task}: "));
        let worker = agent.worker.as_ref().map_or_else(String::new, |worker| format!(" at {worker}"));
        let action = agent.action.as_ref().map_or_else(String::new, |action| format!(": {action}"));
        let time = elapsed(agent.started, Timestamp::now());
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
        QuestionKind::Gate => abridged(&question.text),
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
        QuestionKind::Gate => "Answer \"accept\" to keep the work, or say what the agent should do.".into(),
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

/// What landed without evidence.
fn unchecked(plan: &PlanView) -> Vec<String> {
    let mut lines = Vec::new();
    for task in plan.tasks.iter().filter(|_| plan.commit.is_some()) {
        let mut add =
            |what: String| lines.push(text::one_line(&format!("{} task {}: {what}", plan.id, task.number), WIDTH));
        if task.checks.is_empty() && task.attempts > 0 {
            add("it has no check".into());
        }
        for check in &task.checks {
            let command = text::one_line(&check.command, 70);
            match (&check.waived, check.result) {
                (Some(why), result) => add(format!("`{command}` {result}; {why}")),
                (None, CheckResult::NotChecked) => add(format!("`{command}` ({})", check.detail)),
                _ => {}
            }
        }
    }
    lines
}

fn next_steps(run: &RunView) -> Vec<String> {
    let mut steps: Vec<String> = run.remarks.iter().map(|remark| text::printable(remark)).collect();
    let command = &run.command;
    for plan in &run.plans {
        let id = &plan.id;
        let has_work = plan.tasks.iter().any(|task| task.state == State::Failed && task.attempts > 0);
        let conflicts = plan.cause == Some(FailureCause::Conflict);
        steps.extend(match (plan.state, plan.question.as_ref().map(|question| question.kind)) {
            (State::Waiting, Some(QuestionKind::Gate)) => {
                Some(format!("{id}: mend the check or what it needs, or keep the work with `planwave accept {id}`"))
            }
            (State::Waiting, _) => Some(format!("{id}: answer with `planwave answer {id} \"…\"`")),
            (State::Failed, _) if plan.out_of_attempts && has_work => Some(format!(
                "{id}: read `planwave logs {id}`, then edit the plan, add `--retry`, or keep the work with `planwave accept {id}`"
            )),
            (State::Failed, _) if plan.out_of_attempts => Some(format!("{id}: add `--retry` to run it again")),
            (State::Failed, _) if conflicts && plan.folder.is_some() => {
                Some(format!("{id}: in its folder, run `git merge {}`, resolve any conflict and commit", run.branch))
            }
            _ => None,
        });
    }
    for phase in run.phases.iter().filter(|phase| phase.state == PhaseState::GapsFound) {
        let report = phase.verification.as_ref().map(|path| path.display().to_string()).unwrap_or_default();
        steps.push(format!(
            "phase {}: mend the gaps in {report}, or plan them in GSD with `plan-phase {0} --gaps`",
            phase.phase
        ));
    }
    match run.state {
        RunState::Running => steps.push("follow it with `planwave logs --follow`".into()),
        RunState::Done => {
            steps.extend(run.phases.iter().filter_map(|phase| match (&phase.verification, phase.state) {
                (_, PhaseState::Open) => {
                    Some(format!("`planwave execute-phase {}` runs the rest of the phase", phase.phase))
                }
                (report, _) => report.as_ref().map(|report| format!("read {}", report.display())),
            }))
        }
        _ => steps.push(format!("`{command}` continues the run")),
    }
    steps
}
