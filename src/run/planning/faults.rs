//! What code can say against a draft: `validate`, the requirements, and whether the gates prove anything.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use super::draft::{DraftArea, element};
use crate::diagnostic::Diagnostic;
use crate::error::Error;
use crate::event::{CheckResult, CheckRun, Planning};
use crate::plan::{FilePattern, Plan, Task};
use crate::project::{Fields, MISNAMED, PLANNING, Phase, PhaseEntry, Project, is_bookkeeping};
use crate::roster::Roster;
use crate::run::live::RunContext;
use crate::schedule::{CYCLE, Schedule, Selection};
use crate::text;
use crate::verify::{self, Site};

/// A gate that is still running by then has not passed.
const GATE_LIMIT: Duration = Duration::from_mins(2);

/// GSD's own structure check wants them all.
const GSD_KEYS: [&str; 8] =
    ["phase", "plan", "type", "wave", "depends_on", "files_modified", "autonomous", "must_haves"];

/// Sizes from which GSD's checker refuses a plan.
const TOO_MANY_TASKS: usize = 5;
const TOO_MANY_FILES: usize = 15;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Weight {
    /// Passed on only with a draft that goes back anyway.
    Advice,
    /// Worth another round, but not worth ending the night for.
    Warning,
    Error,
}

pub(super) struct Fault {
    pub weight: Weight,
    pub text: String,
}

impl Weight {
    fn fault(self, text: String) -> Fault {
        Fault { weight: self, text }
    }
}

/// `requirements` are those that the draft must cover.
pub(super) fn find(
    run: &RunContext,
    phase: &Phase,
    planning: &Planning,
    requirements: &[String],
    place: &DraftArea,
) -> Result<Vec<Fault>, Error> {
    let mut faults = Vec::from_iter(planning.trouble.clone().map(|text| Weight::Error.fault(text)));
    if planning.draft.is_empty() {
        let text =
            format!("no new plan was written to `{}`; plans that were there stay as they are", phase.dir.display());
        faults.push(Weight::Error.fault(text));
        return Ok(faults);
    }

    let in_tree = Project { root: place.dir().to_owned(), directory: place.dir().to_owned(), ..run.project.clone() };
    let entries = vec![PhaseEntry::from(in_tree.phase_at(&phase.dir))];
    let selection = Selection { harness: run.request.harness.clone(), ..Selection::default() };
    let schedule = Schedule::resolve(&in_tree, &Roster::load(&run.project), entries, &selection)?;
    let is_new = |path: &Path| planning.draft.contains_key(path);
    let found = schedule.diagnostics.iter().filter(|found| is_new(&found.path) || found.code == CYCLE);
    faults.extend(found.filter(|found| found.code != MISNAMED).map(of_diagnostic));
    for path in planning.draft.keys().filter(|path| !schedule.phases[0].phase.plans.contains(path)) {
        faults.push(Weight::Error.fault(format!(
            "`{}` has tasks, but would never run; make it a plan like `{}`, with the next free number, or delete it",
            path.display(),
            phase.document("01-PLAN").display()
        )));
    }

    let plans: Vec<_> =
        schedule.plans.iter().map(|scheduled| &scheduled.plan).filter(|plan| is_new(&plan.path)).collect();
    faults.extend(plans.iter().flat_map(|plan| of_form(plan, phase)));
    faults.extend(plans.iter().filter(|plan| in_tree.summary_status(&plan.summary_path()).is_some()).map(|plan| {
        let (plan, summary) = (name(&plan.path), name(&plan.summary_path()));
        Weight::Error.fault(format!(
            "{plan}: an earlier plan's `{summary}` would pass for its own; take a number that no summary has"
        ))
    }));
    faults.extend(uncovered(&plans, requirements));
    // What any task of the draft will write is only missing so far, and does not make a gate broken.
    let files: Vec<_> = plans.iter().flat_map(|plan| &plan.tasks).flat_map(|task| task.files.iter().cloned()).collect();
    let site = Site { files: &files, ..place.area.site(GATE_LIMIT.min(run.project.settings.check_timeout)) };
    let mut gates = GateTrial { site, enabled: run.project.settings.baseline_checks, results: HashMap::new() };
    for plan in plans {
        for task in &plan.tasks {
            if let Some(Fault { weight, text }) = gates.fault(task) {
                faults.push(weight.fault(format!("{} task {}: {text}", name(&plan.path), task.number)));
            }
        }
    }
    Ok(faults)
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

fn of_diagnostic(found: &Diagnostic) -> Fault {
    let help = found.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
    let weight = if found.is_error() { Weight::Error } else { Weight::Warning };
    weight.fault(format!("{}:{}: {}{help} [{}]", name(&found.path), found.line, found.message, found.code))
}

fn of_form(plan: &Plan, phase: &Phase) -> Vec<Fault> {
    let (fields, mut faults) = (Fields::split(&plan.text).0, Vec::new());
    let mut add = |weight: Weight, text: String| faults.push(weight.fault(format!("{}: {text}", name(&plan.path))));
    let numbered = plan.id.as_str().rsplit_once('-').filter(|(_, number)| number.parse::<u32>().is_ok());
    if numbered.is_none_or(|(number, _)| phase.number != number.to_owned().into()) {
        add(Weight::Error, format!("name it like `{}-01-PLAN.md`, with the next free number", phase.number));
    }
    if plan.superseded {
        add(Weight::Error, "it is marked as superseded, so it would never run".into());
    }
    let is_reserved = |file: &&FilePattern| match file.literal() {
        Some(path) => is_bookkeeping(path),
        None => {
            let judged_by = [phase.document("VERIFICATION"), phase.document("UAT"), phase.home().join("ROADMAP.md")];
            file.as_str().starts_with(PLANNING) && judged_by.iter().any(|path| file.matches(path))
        }
    };
    if let Some(file) = plan.files().into_iter().find(is_reserved) {
        add(Weight::Error, format!("`{file}` is among its files, but only the runner and the user write there"));
    }
    if plan.tasks.len() >= TOO_MANY_TASKS || plan.files().len() >= TOO_MANY_FILES {
        add(Weight::Warning, "it is too large for one agent; split it into plans of at most 3 tasks".into());
    }
    let missing: Vec<_> = GSD_KEYS.into_iter().filter(|key| !fields.has(key)).collect();
    if !missing.is_empty() {
        add(Weight::Advice, format!("its frontmatter lacks {}", text::list(missing)));
    }
    faults
}

fn uncovered(plans: &[&Plan], requirements: &[String]) -> Vec<Fault> {
    let is_covered =
        |id: &str| plans.iter().flat_map(|plan| &plan.requirements).any(|own| own.eq_ignore_ascii_case(id));
    let missing = requirements.iter().filter(|id| !is_covered(id));
    missing
        .map(|id| Weight::Error.fault(format!("no plan has {id} in its `requirements`; one must deliver it")))
        .collect()
}

/// Runs gates on the code as it is, each command once.
struct GateTrial<'a> {
    site: Site<'a>,
    enabled: bool,
    results: HashMap<String, CheckRun>,
}

impl GateTrial<'_> {
    fn fault(&mut self, task: &Task) -> Option<Fault> {
        const REMEDY: &str =
            "give it an `<automated>` command that fails until the task is done, or say in `<no_gate>` why none can";
        if task.checkpoint().is_some() || !task.human_checks.is_empty() || element(&task.text, "no_gate").is_some() {
            return None;
        }
        let mut commands = Vec::new();
        for (check, gate) in task.checks.iter().filter_map(|check| Some((check, check.gate.as_ref()?))) {
            if !self.enabled || gate.side_effects {
                return None;
            }
            let (site, command) = (self.site, text::one_line(&check.command, 200));
            let tried = self.results.entry(check.command.clone()).or_insert_with(|| verify::run_check(check, &site));
            match tried.result {
                CheckResult::Passed => commands.push(command),
                CheckResult::Failed | CheckResult::NotChecked => return None,
                // No error, since only the planner knows whether a task installs what is missing.
                CheckResult::CouldNotRun => {
                    let why = tried.detail.lines().next().unwrap_or_default();
                    return Some(Weight::Warning.fault(format!(
                        "`{command}` cannot start here ({why}); use a command that can, unless a task installs what it needs"
                    )));
                }
            }
        }
        let refused = task.checks.iter().find_map(|check| Some((&check.command, check.why_not.as_ref()?)));
        let text = match refused {
            _ if !commands.is_empty() => {
                format!("{} passes already, so it proves nothing; {REMEDY}", text::list(commands))
            }
            Some((command, why)) => format!("`{}` is no gate ({why}); {REMEDY}", text::one_line(command, 200)),
            None => format!("it has no gate; {REMEDY}"),
        };
        Some(Weight::Error.fault(text))
    }
}
