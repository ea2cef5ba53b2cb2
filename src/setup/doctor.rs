//! Examines the set-up. Only what would stop a run fails; each problem comes with its remedy.

use serde::Serialize;

use super::{orientation, programs};
use crate::error::Error;
use crate::event::RunState;
use crate::harness::{self, Harness};
use crate::project::{Backend, Project};
use crate::prompt::Templates;
use crate::roster::{ROSTER_FILE, Roster};
use crate::run::preview;
use crate::spawn::{Launches, SessionState, SpawnError};
use crate::store::Store;
use crate::team::{SessionFilter, SessionKind, Team};
use crate::text::{self, Count};
use crate::workspace::provision::Provision;
use crate::workspace::{Git, Repo};

const RUNS_REPLAYED: usize = 10;
const OLDEST_GIT: [u32; 2] = [2, 36];

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Finding {
    pub name: &'static str,
    pub status: Status,
    pub detail: String,
    pub remedy: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Status {
    Ok,
    Warning,
    /// A run would not start.
    Failed,
}

impl Finding {
    fn ok(name: &'static str, detail: impl Into<String>) -> Self {
        Self { name, status: Status::Ok, detail: detail.into(), remedy: None }
    }

    fn warning(name: &'static str, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { name, status: Status::Warning, detail: detail.into(), remedy: Some(remedy.into()) }
    }

    fn of(name: &'static str, status: Status, error: impl Into<Error>) -> Self {
        let Error { message, help, .. } = error.into();
        Self { name, status, detail: message, remedy: help.or_else(|| Some("correct it, and run this again".into())) }
    }
}

/// A project whose settings cannot be read is examined no further, since they decide what is needed.
pub(crate) fn examine(project: Result<&Project, &Error>) -> Vec<Finding> {
    let project = match project {
        Ok(project) => project,
        Err(error) => return vec![Finding::of("settings", Status::Failed, error.clone())],
    };
    let (git, repo) = git(project);
    let leftovers = repo.map(|repo| {
        leftovers(project, &repo).unwrap_or_else(|error| vec![Finding::of("leftovers", Status::Failed, error)])
    });
    [
        vec![phases(project)],
        settings(project),
        git,
        harnesses(project),
        tools(project),
        backends(project),
        leftovers.unwrap_or_default(),
    ]
    .concat()
}

fn phases(project: &Project) -> Finding {
    let (phases, root) = (project.phases(), project.root.display());
    match phases.iter().map(|phase| phase.plans.len()).sum() {
        0 => match (project.roadmap().unfinished().count(), orientation::open_lists(project).len()) {
            (0, 0) => Finding::warning(
                "project",
                format!("no plans, roadmap or task list in `{root}`"),
                "say what you want with `planwave run --goal TEXT`, or try `planwave demo`",
            ),
            (0, lists) => Finding::ok("project", format!("{root}: {}", Count(lists, "task list"))),
            (open, _) => Finding::ok("project", format!("{root}: {} to plan", Count(open, "phase"))),
        },
        _ if preview::validate(project, &[], false).is_ok_and(|report| report.has_errors()) => {
            Finding::warning("project", format!("{root}: a plan has errors"), "`planwave validate` shows them")
        }
        plans => {
            Finding::ok("project", format!("{root}: {} in {}", Count(plans, "plan"), Count(phases.len(), "phase")))
        }
    }
}

fn settings(project: &Project) -> Vec<Finding> {
    let odd = project.warnings.iter().map(|warning| {
        let detail = format!("{}:{}: {}", warning.path.display(), warning.line, warning.message);
        Finding::warning("settings", detail, warning.help.as_deref().unwrap_or("correct that line"))
    });
    let roster = Roster::load(project);
    let routed = project.settings.specialist.iter().filter(|(_, specialist)| !specialist.files.is_empty());
    let unlisted = routed.filter(|(name, _)| roster.get(name).is_none()).map(|(name, _)| {
        let detail = format!("specialist `{name}` has `files`, but is not in `{ROSTER_FILE}`");
        Finding::warning("settings", detail, "run `planwave agents enumerate`, or add it to that file")
    });
    let broken = [Templates::load(project).err().map(Error::from), Provision::detect(project).err().map(Error::from)];
    let broken = broken.into_iter().flatten().map(|error| Finding::of("settings", Status::Failed, error));
    or_ok(odd.chain(unlisted).chain(broken).collect(), "settings", "all understood")
}

fn git(project: &Project) -> (Vec<Finding>, Option<Repo>) {
    let failed = |name, error| Finding::of(name, Status::Failed, error);
    let version = match Git::new(&project.root).run(&["--version"]) {
        Ok(version) => version,
        Err(error) => return (vec![failed("git", error)], None),
    };
    let numbers: Vec<u32> = version.split(['.', ' ']).filter_map(|part| part.parse().ok()).take(2).collect();
    if numbers[..] < OLDEST_GIT[..] {
        let remedy = format!("install git {}.{} or later", OLDEST_GIT[0], OLDEST_GIT[1]);
        let too_old = Finding::warning("git", format!("{version} is too old"), remedy);
        return (vec![Finding { status: Status::Failed, ..too_old }], None);
    }
    let repo = match Repo::open(project) {
        Ok(repo) => repo,
        Err(error) => return (vec![failed("git", error)], None),
    };
    let branch = repo.current_branch().map(|branch| Finding::ok("git", format!("{version}, on branch `{branch}`")));
    let identity = repo.require_identity().map(|()| Finding::ok("identity", "git knows who is committing"));
    let findings =
        vec![branch.unwrap_or_else(|e| failed("git", e)), identity.unwrap_or_else(|e| failed("identity", e))];
    (findings, Some(repo))
}

fn harnesses(project: &Project) -> Vec<Finding> {
    let settings = &project.settings;
    let default = Harness::default_for(settings).and_then(|harness| harness.locate());
    let mut findings: Vec<_> =
        default.err().map(|error| Finding::of("harness", Status::Failed, error)).into_iter().collect();
    for found in harness::survey(settings).into_iter().filter(|found| found.installed) {
        let words = [Some(found.name.as_str()), found.version.as_deref(), found.default.then_some("(the default)")];
        findings.push(Finding::ok("harness", words.into_iter().flatten().collect::<Vec<_>>().join(" ")));
        findings.extend(found.warnings.iter().map(|warning| {
            let (detail, remedy) = warning.rsplit_once("; ").unwrap_or((warning, "see `planwave harnesses`"));
            Finding::warning("harness", detail, remedy)
        }));
    }
    let for_specialists = settings.specialist.iter().map(|(_, specialist)| &specialist.harness);
    let others = [
        &settings.fallback_harness,
        &settings.verifier_harness,
        &settings.conflict_harness,
        &settings.review_harness,
        &settings.planner_harness,
    ];
    let others: std::collections::BTreeSet<_> = others.into_iter().chain(for_specialists).flatten().collect();
    let missing =
        others.into_iter().filter_map(|name| Harness::named(name, settings).and_then(|named| named.locate()).err());
    findings.extend(missing.map(|error| Finding::of("harness", Status::Warning, error)));
    findings
}

fn tools(project: &Project) -> Vec<Finding> {
    let bash = match programs::bash_version() {
        None => {
            Finding { status: Status::Failed, ..Finding::warning("bash", "not installed", programs::remedy("bash")) }
        }
        Some(..4) => Finding::warning(
            "bash",
            "version 3 lacks what some plans use, and cannot report a missing program in a check that hides its errors",
            "put a newer one first on the PATH; on macOS, `brew install bash`",
        ),
        Some(version) => Finding::ok("bash", format!("version {version}")),
    };
    let missing = programs::missing(project).into_iter().map(|program| {
        let detail = format!("`{program}` is not installed, and this project's build or tests need it");
        Finding::warning("programs", detail, programs::remedy(&program))
    });
    std::iter::once(bash).chain(missing).collect()
}

fn backends(project: &Project) -> Vec<Finding> {
    let settings = &project.settings;
    let tmux = match which::which("tmux") {
        Ok(path) => Finding::ok("tmux", path.display().to_string()),
        Err(_) if settings.backend == Backend::Tmux => Finding::of("tmux", Status::Failed, SpawnError::TmuxMissing),
        Err(_) => {
            Finding::warning("tmux", "not installed", "install it to use the architect, tickets or `--backend tmux`")
        }
    };
    let harness = Harness::default_for(settings).ok().filter(|harness| settings.sandbox && harness.locate().is_ok());
    let sandbox = harness.map(|harness| match Launches::check(&harness, Backend::Headless, true) {
        Ok(()) => Finding::ok("sandbox", "bubblewrap works"),
        Err(error) => Finding::of("sandbox", Status::Failed, error),
    });
    std::iter::once(tmux).chain(sandbox).collect()
}

/// The records are what a run goes by, so one that its events do not explain may mislead whoever reads the log.
fn database(repo: &Repo) -> Result<Vec<Finding>, Error> {
    let (store, mut findings) = (Store::open(repo)?, Vec::new());
    store.check()?;
    for run in store.runs()?.into_iter().filter(|run| run.actual_state() != RunState::Running).take(RUNS_REPLAYED) {
        let detail = format!("the events of run `{}` do not give its records", run.id);
        if store.is_explained(run)? == Some(false) {
            findings.push(Finding::warning("database", detail, "the run can go on; please report this as a fault"));
        }
    }
    Ok(findings)
}

fn leftovers(project: &Project, repo: &Repo) -> Result<Vec<Finding>, Error> {
    let mut findings = Vec::new();
    if repo.state_dir().exists() {
        findings.extend(database(repo)?);
        let sessions = Team::open(project)?.sessions().list(&SessionFilter::default())?.into_iter();
        let orphans = sessions.filter(|found| found.state == SessionState::Orphaned && found.kind != SessionKind::Task);
        findings.extend(orphans.map(|orphan| {
            let remedy = format!("`planwave session show {}` says how to go on", orphan.short_handle());
            Finding::warning("leftovers", format!("session `{}` is orphaned", orphan.runtime_handle), remedy)
        }));
    }
    let leased = repo.pool().leased().into_iter().filter(|tree| tree.branch().kind() != Some("agent")).count();
    if leased > 0 {
        let detail = format!("{} held by plans that have not landed", Count(leased, "worktree"));
        findings.push(Finding::warning("leftovers", detail, "see `planwave status`; `planwave clean` frees them"));
    }
    if repo.head().is_ok() {
        let unmerged = repo.list_branches(&["--no-merged", "HEAD", "refs/heads/planwave/"])?;
        let idle: Vec<_> =
            unmerged.iter().filter(|(_, tip)| tip.checked_out_in.is_none()).map(|(name, _)| name).collect();
        if !idle.is_empty() {
            let detail = format!("work that this branch lacks is on {}", text::list(idle));
            findings.push(Finding::warning(
                "leftovers",
                detail,
                "`git merge` what you want, and `git branch -D` the rest",
            ));
        }
    }
    Ok(or_ok(findings, "leftovers", "none"))
}

fn or_ok(findings: Vec<Finding>, name: &'static str, detail: &str) -> Vec<Finding> {
    if findings.is_empty() { vec![Finding::ok(name, detail)] } else { findings }
}
