//! What waits for a person's eyes, and taking their answers. The last approval completes the phase.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::runs::Runs;
use crate::error::{At, Error, ErrorKind, Fault};
use crate::event::{Branch, Event, Look, LookState, PhaseEvent, PhaseRecord, PhaseState, RunId};
use crate::plan;
use crate::project::{Phase, Project, SummaryStatus};
use crate::text;
use crate::tracking::{Gap, Report, Status, Uat, UatEdit, Update, report_path, score, uat_path};
use crate::workspace::{CHECKOUT_LOCK, Committed, Repo, Snapshot};

#[derive(Debug, thiserror::Error)]
enum LookError {
    #[error("phase {phase} has no look {number}")]
    Unknown { phase: String, number: u32 },
    #[error("a rejection needs a remark that says what is wrong")]
    NoRemark,
    #[error(
        "the looks of phase {phase} are on branch `{branch}`; run `git switch {branch}` to see the work and answer them"
    )]
    Elsewhere { phase: String, branch: Branch },
}

impl Fault for LookError {
    fn class(&self) -> (ErrorKind, &'static str) {
        match self {
            Self::Unknown { .. } => (ErrorKind::NotFound, "look_not_found"),
            Self::NoRemark => (ErrorKind::Usage, "validation_error"),
            Self::Elsewhere { .. } => (ErrorKind::Conflict, "other_branch"),
        }
    }

    fn help(&self) -> Option<String> {
        match self {
            Self::Unknown { phase, .. } => {
                Some(format!("nothing was changed; `planwave uat {phase} --list` shows its looks"))
            }
            Self::NoRemark => Some("the gap is planned from your words".into()),
            Self::Elsewhere { .. } => None,
        }
    }
}

/// The looks of one phase.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub(crate) struct PhaseLooks {
    pub phase: String,
    /// Its UAT file.
    #[schema(value_type = String)]
    pub path: PathBuf,
    /// Of its verification; null until the phase has been closed.
    pub status: Option<Status>,
    pub looks: Vec<Look>,
    /// Why the answers were saved but not committed, or could not complete the phase.
    pub warning: Option<String>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub(crate) struct OpenLooks {
    pub phases: Vec<PhaseLooks>,
    /// Names the branch, if the latest run left looks on another than the checkout's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elsewhere: Option<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct LookAnswer {
    pub number: u32,
    pub approved: bool,
    pub remark: Option<String>,
}

impl OpenLooks {
    /// Those of `phase`; without one, of each current phase that has not passed and has a look that is not approved.
    pub(crate) fn of(project: &Project, phase: Option<&str>) -> Result<Self, Error> {
        if let Some(phase) = phase {
            let phases = vec![Sheet::read(project, phase_here(project, phase)?).view()];
            return Ok(Self { phases, elsewhere: None });
        }
        let all = project.phases().into_iter().map(|phase| Sheet::read(project, phase).view());
        let is_open = |phase: &PhaseLooks| {
            phase.status != Some(Status::Passed) && phase.looks.iter().any(|look| look.state != LookState::Approved)
        };
        let elsewhere = on_another_branch(project, None).map(|error| error.to_string());
        Ok(Self { phases: all.filter(is_open).collect(), elsewhere })
    }
}

fn phase_here(project: &Project, spec: &str) -> Result<Phase, Error> {
    match on_another_branch(project, Some(spec)) {
        Some(error) => Err(error.into()),
        None => Ok(project.phase(spec)?),
    }
}

/// After `--pr`, the checkout has neither the work nor its looks, though it may have an older report.
fn on_another_branch(project: &Project, spec: Option<&str>) -> Option<LookError> {
    let runs = Runs::open(project).ok()?;
    let stored = runs.stored(None).ok()?;
    let is_behind = |report: &PathBuf| {
        !project.root.join(report).exists() || is_newer_on(&runs.repo, &stored.run.target, report).unwrap_or(false)
    };
    let is_out_of_sight = |record: &&PhaseRecord| {
        !record.unconfirmed.is_empty()
            && record.report.as_ref().is_some_and(is_behind)
            && spec.is_none_or(|spec| project.number_typed(spec) == project.number_typed(&record.number))
    };
    let (phase, branch) = (stored.phases.iter().find(is_out_of_sight)?.number.clone(), stored.run.target.clone());
    (runs.repo.current_branch().ok()? != branch).then_some(LookError::Elsewhere { phase, branch })
}

/// Whether `branch` alone has changed `file` since it parted from the checkout. After a squash merge, both have.
fn is_newer_on(repo: &Repo, branch: &Branch, file: &Path) -> Result<bool, Error> {
    let (head, Some(tip)) = (repo.head()?, repo.tip(branch)?) else { return Ok(false) };
    let Some(fork) = repo.merge_base(&head, &tip.commit)? else { return Ok(false) };
    let files = [file.to_owned()];
    Ok(!repo.differing(&fork, &tip.commit, &files)?.is_empty() && repo.differing(&fork, &head, &files)?.is_empty())
}

/// A phase's report and UAT file, as the checkout has them.
struct Sheet<'a> {
    project: &'a Project,
    phase: Phase,
    report: Option<Report>,
    uat: Uat,
}

impl<'a> Sheet<'a> {
    fn read(project: &'a Project, phase: Phase) -> Self {
        let (report, mut uat) = (Report::read(&project.root, &phase), Uat::read(&project.root, &phase));
        uat.apply(
            &UatEdit { looks: report.iter().flat_map(Report::looks).collect(), ..UatEdit::default() },
            Timestamp::now(),
        );
        Self { project, phase, report, uat }
    }

    fn view(&self) -> PhaseLooks {
        PhaseLooks {
            phase: self.phase.number.to_string(),
            path: uat_path(&self.project.root, &self.phase),
            status: self.report.as_ref().and_then(Report::current_status),
            looks: self.uat.looks(),
            warning: None,
        }
    }

    /// Gives the files that changed. The report follows the answers only if it is about all the phase's work.
    fn save(self, is_closed: bool) -> Result<Vec<PathBuf>, Error> {
        let Self { project, phase, report, uat } = self;
        let (root, looks, now, mut changed) = (&project.root, uat.looks(), Timestamp::now(), Vec::new());
        let mut write = |path: PathBuf, contents: &[u8]| {
            text::write_atomically(&root.join(&path), contents).at("write", &path).map(|()| changed.push(path))
        };
        if let Some(contents) = uat.finish(now) {
            write(uat_path(root, &phase), &contents)?;
        }
        let Some(report) = report.filter(|report| is_closed && !report.is_outdated()) else { return Ok(changed) };
        let (status, settled) = report.settled(&looks);
        if report.status != Some(status) || Report::parse(&settled).gaps() != report.gaps() {
            write(report_path(root, &phase), settled.as_bytes())?;
            let plans = phase.plans.iter().map(|path| plan::read(root, path).0).filter(|plan| !plan.superseded);
            let requirements: Vec<_> =
                plans.flat_map(|plan| plan.requirements).chain(report.judged_requirements()).collect();
            let update = Update::phase_closed(project, &phase, &requirements, status, &[], now);
            let update = if report.status == Some(Status::Passed) { update.reopening() } else { update };
            changed.extend(update.write(root, &|_| true)?);
        }
        Ok(changed)
    }
}

/// The closing of a phase as `report`, which is at `path`, has it now.
pub(in crate::run) fn closed_by(report: &Report, path: PathBuf, looks: &[Look], record: &PhaseRecord) -> PhaseEvent {
    let judged = record.judgement.as_ref().filter(|_| record.verified.is_some());
    PhaseEvent::Closed {
        gaps: report.gaps().iter().map(Gap::sentence).collect(),
        unconfirmed: if report.status == Some(Status::Passed) { Vec::new() } else { Look::unconfirmed(looks) },
        report: Some(path),
        verified: judged.and_then(|judgement| score(judgement.rulings.iter(), looks)).or(report.score()),
        deferred: record.deferred,
    }
}

/// Takes a person's answers.
pub(crate) struct LookAnswers<'a> {
    project: &'a Project,
    runs: Runs,
}

impl<'a> LookAnswers<'a> {
    pub(crate) fn open(project: &'a Project) -> Result<Self, Error> {
        Ok(Self { project, runs: Runs::open(project)? })
    }

    /// Records the answers in the phase's UAT file, brings its report and the tracking files in line, and commits them.
    pub(crate) fn answer(&self, phase: &str, answers: &[LookAnswer]) -> Result<PhaseLooks, Error> {
        let project = self.project;
        let (phase, checkout) = (phase_here(project, phase)?, Snapshot::take(&self.runs.repo)?);
        let _one_writer = self.runs.repo.lock("tracking")?;
        let mut sheet = Sheet::read(project, phase.clone());
        for LookAnswer { number, approved, remark } in answers {
            let remark = remark.as_deref().map(str::trim).filter(|remark| !remark.is_empty());
            if !approved && remark.is_none() {
                return Err(LookError::NoRemark.into());
            }
            if !sheet.uat.answer(*number, if *approved { LookState::Approved } else { LookState::Rejected }, remark) {
                return Err(LookError::Unknown { phase: phase.number.to_string(), number: *number }.into());
            }
        }
        let recorded = self.latest_with(&phase.dir)?;
        let is_finished = |status: &Option<SummaryStatus>| status.is_some_and(SummaryStatus::is_final);
        let approving = recorded.as_ref().filter(|_| answers.iter().any(|answer| answer.approved));
        let is_outdated = approving.map_or(Ok(false), |(.., record)| self.was_mended_by_hand(record))?;
        let is_closed = project.plan_statuses(&phase).iter().all(is_finished)
            && !is_outdated
            && recorded.as_ref().is_none_or(|(.., record)| record.state != PhaseState::Open);
        let mut changed = sheet.save(is_closed)?;

        let sheet = Sheet::read(project, phase);
        if let (Some((run, index, record)), Some(report), true) = (recorded, &sheet.report, is_closed) {
            let event = closed_by(report, report_path(&project.root, &sheet.phase), &sheet.uat.looks(), &record);
            self.runs.store.append(&run, Event::Phase { index, phase: record.number, event })?;
        }
        // What the user had edited, or keeps out of git, is theirs to commit.
        let in_git =
            project.gsd.commit_docs && sheet.phase.plans.first().is_some_and(|plan| !checkout.is_untracked(plan));
        changed.retain(|path| in_git && !checkout.is_loose(path));
        let refusal = self.commit(&sheet.phase, &changed).unwrap_or_else(|error| Some(error.to_string()));
        let unchecked = is_outdated.then(|| {
            format!(
                "the code has changed since the phase was checked; `planwave run {}` checks it again",
                sheet.phase.number
            )
        });
        Ok(PhaseLooks {
            warning: refusal.map(|why| format!("the answers are saved, but not committed: {why}")).or(unchecked),
            ..sheet.view()
        })
    }

    /// Whether the phase has gaps, and commits since its report have changed code that no check has seen.
    fn was_mended_by_hand(&self, record: &PhaseRecord) -> Result<bool, Error> {
        let Some(report) = record.report.as_ref().filter(|_| record.state == PhaseState::GapsFound) else {
            return Ok(false);
        };
        let repo = &self.runs.repo;
        let judged = record.judgement.as_ref().map(|judgement| judgement.commit.clone());
        match repo.last_change_to(report)?.or(judged) {
            Some(checked) if repo.has_commit(&checked)? => Ok(repo.code_differs(&checked, &repo.head()?)?),
            _ => Ok(false),
        }
    }

    /// Gives a hook's objection.
    fn commit(&self, phase: &Phase, files: &[PathBuf]) -> Result<Option<String>, Error> {
        if files.is_empty() {
            return Ok(None);
        }
        let message = format!("docs(phase-{}): record the user's acceptance tests", phase.number);
        // A run may be delivering a later phase to the same branch.
        let _still = self.runs.repo.lock_repository(CHECKOUT_LOCK)?;
        let tree = self.runs.repo.checkout(self.runs.repo.current_branch()?);
        let committed = tree.commit_own(files, &message, &|_| false, self.project.settings.check_timeout)?;
        Ok(if let Committed::Rejected(said) = committed { Some(said) } else { None })
    }

    /// The latest run that has the phase in `dir`, with its place there.
    fn latest_with(&self, dir: &Path) -> Result<Option<(RunId, usize, PhaseRecord)>, Error> {
        for run in self.runs.store.runs()? {
            let phases = self.runs.store.parts::<PhaseRecord>(&run.id)?;
            if let Some((index, record)) = phases.into_iter().enumerate().find(|(_, record)| record.dir == dir) {
                return Ok(Some((run.id, index, record)));
            }
        }
        Ok(None)
    }
}
