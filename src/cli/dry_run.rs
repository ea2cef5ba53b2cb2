//! Shows a dry run as a tree of waves, plans and tasks.

use console::style;

use super::context::Context;
use super::output::{Exit, show_diagnostics};
use crate::project::Order;
use crate::run::preview::{
    DryRun, PhaseOutline, PlanReport, PlanningOutline, Prospect, ReadingEstimate, TaskLaunch, TaskReport, Timing,
};
use crate::schedule::Standing;
use crate::text::{self, Count};

/// How much of a name is shown, and how much of a check without `-v`.
const WIDTH: usize = 96;
const CHECK_WIDTH: usize = 72;

/// How many ids a line names before it counts the rest.
const MOST_IDS: usize = 12;

pub(super) fn show(context: &Context, dry_run: &DryRun) -> Exit {
    show_diagnostics(context.out, &dry_run.report.diagnostics);
    context.out.result(dry_run, |dry_run| {
        let phases = dry_run.phases.iter().flat_map(|each| phase(dry_run, each, context.out.verbose));
        let phases = phases.filter(|_| !context.out.quiet);
        phases.chain(closing(dry_run)).collect::<Vec<_>>().join("\n")
    });
    if dry_run.report.has_errors() { Exit::Failed } else { Exit::Done }
}

/// One plan and its tasks, for `validate -v`.
pub(super) fn outline(report: &PlanReport) -> String {
    format!("{}\n\n", plan(report, Some(format!("wave {}", report.wave)), true).join("\n"))
}

fn phase(dry_run: &DryRun, phase: &PhaseOutline, verbose: bool) -> Vec<String> {
    let name = match dry_run.report.plans.first().filter(|first| first.format.is_list()) {
        Some(first) => format!("{} ({})", first.path.display(), first.format),
        None => format!("Phase {} {}", phase.number, phase.slug),
    };
    let title = style(short(&name)).bold().underlined();
    let branch = phase.branch.iter().map(|branch| format!(", on branch {}", short(branch)));
    let mut lines = vec![format!("{title}{}", String::from_iter(branch)), String::new()];
    for (wave, plans) in phase.waves.iter().filter(|_| !dry_run.only_plans) {
        lines.push(style(format!("Wave {wave}")).bold().to_string());
        lines.extend(branches(plans.iter().map(|index| plan(&dry_run.report.plans[index.0], None, verbose))));
        lines.push(String::new());
    }
    lines.extend(
        dry_run.planning.iter().filter(|each| each.path == phase.path).flat_map(|each| planning(each, verbose)),
    );
    lines
}

fn planning(outline: &PlanningOutline, verbose: bool) -> Vec<String> {
    let what = if outline.gaps.is_empty() { "Would be planned" } else { "Its gaps would be planned" };
    let model = outline.model.iter().map(|model| format!(", {model}"));
    let fields = [
        ("goal", outline.goal.clone()),
        ("requirements", Some(outline.requirements.join(", "))),
        ("gaps", Some(outline.gaps.iter().map(|gap| short(gap) + "\n").collect())),
        ("into", Some(outline.path.display().to_string())),
        ("planner", Some(outline.harness.clone().unwrap_or_else(|| "nobody".into()) + &String::from_iter(model))),
        (
            "checked by",
            Some(
                outline.checker.as_ref().map_or_else(|| "code only".into(), |checker| format!("code, then {checker}")),
            ),
        ),
        ("prompt", verbose.then(|| outline.prompt.clone())),
    ];
    let fields = fields.iter().flat_map(|(label, text)| field(style(label).dim(), text.as_deref().unwrap_or("")));
    [style(what).bold().to_string()].into_iter().chain(fields).chain([String::new()]).collect()
}

fn plan(plan: &PlanReport, remark: Option<String>, verbose: bool) -> Vec<String> {
    let id = style(short(plan.id.as_str())).cyan().bold();
    let title = short(&plan.title);
    let idle = plan.prospect.as_ref().and_then(why_idle);
    let mut lines = vec![match &idle {
        Some(reason) => format!("{id} {} {}", style(format!("[{}]", short(reason))).yellow(), style(title).dim()),
        None => format!("{id} {title}"),
    }];
    if idle.is_some() {
        return lines;
    }
    let after = match plan.after_earlier_waves {
        true => Some("after all earlier waves".to_owned()),
        false => (!plan.depends_on.is_empty()).then(|| format!("after {}", ids(&plan.depends_on, ", "))),
    };
    let shared = plan.prospect.iter().flat_map(|prospect| &prospect.takes_turns);
    let turns = shared.map(|shared| format!("takes turns with {} at {}", shared.with, shared.file));
    let remarks: Vec<_> = remark.into_iter().chain(after).chain(turns).collect();
    if !remarks.is_empty() {
        lines.push(format!("│  {}", style(text::printable(&remarks.join("; "))).dim()));
    }
    lines.extend(branches(plan.tasks.iter().map(|each| task(each, verbose))));
    lines
}

fn why_idle(prospect: &Prospect) -> Option<String> {
    Some(match prospect.standing {
        Standing::Todo => format!("blocked by {}", prospect.blocked_by.as_ref()?),
        Standing::Done => "done".into(),
        Standing::Halted => "halted, says its summary".into(),
        Standing::Superseded => "superseded".into(),
        Standing::LeftOpen => "for no agent".into(),
        Standing::FilteredOut => "not selected".into(),
    })
}

fn task(task: &TaskReport, verbose: bool) -> Vec<String> {
    let numbered = task.name.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("task "));
    let mut lines =
        vec![short(&if numbered { task.name.clone() } else { format!("Task {}: {}", task.number, task.name) })];
    if task.is_checkpoint {
        lines.extend(field(style("checkpoint").magenta(), &short(task.type_name.trim_start_matches("checkpoint:"))));
        return lines;
    }
    if !task.needs_agent {
        lines[0] += &format!(" {}", style(if task.done { "[done]" } else { "[for no agent]" }).yellow());
        return lines;
    }
    lines.extend(field(style("agent").dim(), &agent(&task.agent, task.launch.as_ref())));
    let fit = |text: &str| if verbose { text.to_owned() } else { first_command(text) };
    for check in &task.checks {
        let label = if check.gate { style("gate").green() } else { style("not checked").yellow() };
        let reason = check.why_not.iter().map(|reason| format!(" ({reason})"));
        lines.extend(field(label, &(fit(&check.command) + &String::from_iter(reason))));
    }
    if task.checks.is_empty() {
        lines.extend(field(style("not checked").yellow(), "the task names no check"));
    }
    if let Some(launch) = task.launch.as_ref().filter(|_| verbose) {
        let parts = [("command", &launch.command), ("prompt", &launch.prompt)];
        lines.extend(parts.iter().flat_map(|(label, text)| field(style(label).dim(), text.as_deref().unwrap_or(""))));
    }
    lines
}

/// The first line of a check that is not a comment, and a count of the others.
fn first_command(check: &str) -> String {
    let mut lines = check.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let first = text::one_line(lines.next().unwrap_or(check), CHECK_WIDTH);
    match lines.count() {
        0 => first,
        more => format!("{first} [+{}]", Count(more, "line")),
    }
}

fn agent(name: &str, launch: Option<&TaskLaunch>) -> String {
    let Some(TaskLaunch { why: Some(why), harness: Some(harness), model, model_from, continues, .. }) = launch else {
        return name.to_owned();
    };
    let model = model.iter().zip(model_from).map(|(model, origin)| format!(" with {model} ({origin})"));
    let session = if *continues == Some(true) { ", in the same session" } else { "" };
    format!("{name} ({why}) on {harness}{}{session}", String::from_iter(model))
}

fn closing(dry_run: &DryRun) -> Vec<String> {
    let mut lines = Vec::new();
    let mut add = |label: &str, text: String| lines.extend(field(style(label).bold(), &text));
    let Timing { serial, critical_path, critical_length, .. } = &dry_run.forecast;
    if *serial > 0 && !dry_run.only_plans {
        let worktrees = match dry_run.worktrees.as_deref() {
            None => "none: agents work in the checkout itself".into(),
            Some([]) => "one for each plan, with nothing copied or set up".into(),
            Some(given) => given.join("\n"),
        };
        add("Worktrees", worktrees);
        let checks = Some(dry_run.project_checks.join("\n")).filter(|checks| !checks.is_empty());
        add("Build, test", checks.unwrap_or_else(|| "none found; set `build_command` or `test_command`".into()));
        add("Critical path", format!("{} ({})", ids(critical_path, " → "), Count(*critical_length, "task")));
        add("Time", time(dry_run));
        add("Reading", reading(dry_run.reading));
    }
    add("Left open", left_open(&dry_run.report.plans));
    add("Missing", dry_run.missing.join("\n"));
    if let Some(phase) = &dry_run.stops_at_phase {
        add("Stops", format!("at phase {phase}, which has no plans yet"));
    }
    lines.extend((!lines.is_empty()).then(String::new));
    lines.push(verdict(dry_run));
    lines
}

fn reading(ReadingEstimate { prompts, files, available }: ReadingEstimate) -> String {
    // Four bytes make about one token.
    let [tokens, prompts, files, available] =
        [(prompts + files) / 4, prompts, files, available].map(|count| count.div_ceil(1_000));
    let optional = if available > 0 { format!("; {available} KB more to open if needed") } else { String::new() };
    format!("about {tokens}k tokens for the tasks: {prompts} KB of prompts, {files} KB of files{optional}")
}

/// The boxes of a task list that go to no agent, a line each.
fn left_open(plans: &[PlanReport]) -> String {
    let mut boxes: Vec<_> = plans.iter().flat_map(|plan| &plan.left_open).collect();
    boxes.sort_by_key(|each| each.line);
    let lines = boxes.iter().map(|each| short(&format!("line {} ({}): {}", each.line, each.why, each.text)));
    let rest = (boxes.len() > MOST_IDS).then(|| format!("{} more", boxes.len() - MOST_IDS));
    lines.take(MOST_IDS).chain(rest).collect::<Vec<_>>().join("\n")
}

fn time(dry_run: &DryRun) -> String {
    let Timing { waves, eager, .. } = dry_run.forecast;
    let gain = 100 * waves.saturating_sub(eager) / waves.max(1);
    let jobs = format!("(one for each task, up to {} at once)", Count(dry_run.jobs, "plan"));
    match dry_run.schedule {
        Order::Waves if gain == 0 => format!("{} {jobs}; `--schedule eager` would gain nothing", Count(waves, "step")),
        Order::Waves => format!("{} {jobs}; {eager} with `--schedule eager`, {gain}% less", Count(waves, "step")),
        Order::Eager if gain == 0 => format!("{} {jobs}; wave by wave takes {waves}", Count(eager, "step")),
        Order::Eager => format!("{} {jobs}; {gain}% less than the {waves} of wave by wave", Count(eager, "step")),
    }
}

fn verdict(dry_run: &DryRun) -> String {
    if dry_run.report.has_errors() {
        return style("A run would be refused until the errors above are mended.").red().to_string();
    }
    let count = |wanted: fn(&Prospect) -> bool| {
        dry_run.report.plans.iter().filter(move |plan| plan.prospect.as_ref().is_some_and(wanted))
    };
    let running = || count(|prospect| prospect.starts_at.is_some());
    let work = || running().flat_map(|plan| &plan.tasks).filter(|task| !task.is_checkpoint && task.needs_agent);
    let to_plan = Count(dry_run.planning.len(), "phase");
    let mut verdict = match running().count() {
        _ if dry_run.only_plans => format!("Would plan {to_plan}, and execute nothing"),
        0 if to_plan.0 > 0 => format!("Would plan and run {to_plan}"),
        0 => "No plan would run".to_owned(),
        plans => format!(
            "Would run {} in {}: {}, {} with a gate",
            Count(plans, "plan"),
            Count(dry_run.waves.len(), "wave"),
            Count(work().count(), "task"),
            work().filter(|task| task.has_gate()).count(),
        ),
    };
    if to_plan.0 > 0 && !dry_run.waves.is_empty() {
        verdict += &format!("; would plan and run {to_plan}");
    }
    let blocked = count(|prospect| prospect.blocked_by.is_some()).count();
    let done = count(|prospect| prospect.standing == Standing::Done).count();
    for (plans, state) in [(blocked, "blocked"), (done, "already done")].into_iter().filter(|(plans, _)| *plans > 0) {
        verdict += &format!("; {} {state}", Count(plans, "plan"));
    }
    verdict + ". This was a dry run: nothing was changed."
}

/// Hangs blocks of lines from one trunk.
fn branches(blocks: impl ExactSizeIterator<Item = Vec<String>>) -> impl Iterator<Item = String> {
    let count = blocks.len();
    blocks.enumerate().flat_map(move |(index, block)| {
        let (fork, trunk) = if index + 1 == count { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        let hang = move |(row, line)| format!("{}{line}", if row == 0 { fork } else { trunk }).trim_end().to_owned();
        block.into_iter().enumerate().map(hang)
    })
}

/// A label and untrusted text, with the text's later lines under its first.
fn field(label: impl std::fmt::Display, text: &str) -> Vec<String> {
    let labels = std::iter::once(format!("{label:14}")).chain(std::iter::repeat(" ".repeat(14)));
    text::printable(text).lines().zip(labels).map(|(line, label)| label + line).collect()
}

fn ids(ids: &[impl ToString], separator: &str) -> String {
    let named = ids.iter().take(MOST_IDS).map(ToString::to_string);
    let rest = (ids.len() > MOST_IDS).then(|| format!("{} more", ids.len() - MOST_IDS));
    named.chain(rest).collect::<Vec<_>>().join(separator)
}

fn short(text: &str) -> String {
    text::one_line(text, WIDTH)
}
