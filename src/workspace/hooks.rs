//! Git calls that run the user's hooks or their signing program, either of which may never return.

use std::borrow::Cow;
use std::ffi::OsString;
use std::time::{Duration, Instant};

use super::git::{LOCK_PATIENCE, complaint, is_busy};
use super::provision::Provision;
use super::{Git, Notices, Repo, Stash, Tree, WorkspaceError, signing};
use crate::error::At;
use crate::event::Branch;
use crate::process::{Ending, StopFlag, run_limited};
use crate::text;

pub(crate) const COMMIT_HOOKS: &[&str] = &["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"];
pub(super) const MERGE_HOOKS: &[&str] = &["pre-merge-commit", "prepare-commit-msg", "commit-msg", "post-merge"];

/// Those that can refuse a commit for what it holds or says, in the order in which git runs them.
pub(super) const JUDGING_HOOKS: &[&str] = &["pre-commit", "commit-msg"];

/// All worktrees share one stash, which hooks use, so hooks take turns.
const LOCK: &str = "hooks";

/// How a call ended, with the end of what it printed.
#[derive(Debug)]
pub(super) enum Ran {
    Done,
    Refused(String),
    TimedOut(String),
    /// git had trouble of its own.
    Failed(String),
    Stopped,
}

impl Ran {
    pub(super) fn into_error(self, command: &str) -> WorkspaceError {
        let message = match self {
            Self::Refused(said) | Self::TimedOut(said) | Self::Failed(said) => said,
            Self::Done | Self::Stopped => "it was interrupted".into(),
        };
        WorkspaceError::Git { command: command.into(), message }
    }
}

/// Runs a call that makes a commit in `tree`, and with it any of `hooks` that the user has.
pub(super) fn run_writing(
    tree: &Tree,
    git: &Git,
    args: &[OsString],
    hooks: &[&str],
    limit: Duration,
    stop: &StopFlag,
) -> Result<Ran, WorkspaceError> {
    let (repo, has_hooks) = (&tree.repo, tree.repo.has_hook(hooks));
    if !has_hooks && !repo.config()?.signs {
        let output = git.attempt(args)?;
        return Ok(if output.status.success() { Ran::Done } else { Ran::Failed(complaint(&output)) });
    }
    let before = tree.head()?;
    let ran = if has_hooks { in_turn(tree, git, args, limit, stop)? } else { limited(git, None, args, limit, stop)?.0 };
    match ran {
        // The commit is made, and only a hook that comes after it was left.
        Ran::TimedOut(_) if tree.head()? != before => {
            git.without_hooks().attempt(&["merge", "--quit"])?;
            note_cut_short(repo, tree.branch(), hooks.last().unwrap_or(&"")).map(|()| Ran::Done)
        }
        Ran::TimedOut(_) if !has_hooks => Err(signing::waits()),
        Ran::Refused(said) if !has_hooks => Ok(Ran::Failed(said)),
        Ran::TimedOut(_) | Ran::Failed(_) => signing::require(repo).map(|()| ran),
        ran => Ok(ran),
    }
}

/// What hooks printed on refusing.
pub(super) struct Said {
    pub all: String,
    /// The part of it that `commit-msg` printed, if that is the hook that refused.
    pub of_message: Option<String>,
}

/// Runs the hooks that judge a commit, with nothing to commit.
pub(super) fn try_out(tree: &Tree, message: &str, stop: &StopFlag) -> Result<Option<Said>, WorkspaceError> {
    let file = tempfile::NamedTempFile::new().at("create a file in", &std::env::temp_dir())?;
    std::fs::write(&file, format!("{}\n", message.trim_end())).at("write", file.path())?;
    let (_turn, stash) = (tree.repo.lock_repository(LOCK)?, Stash::read(tree)?);
    tree.slot.iter().for_each(|slot| tree.repo.memory.note_bare(slot, false));
    let (mut ran, mut printed, mut of_message) = (Ran::Done, String::new(), None);
    for &hook in JUDGING_HOOKS.iter().filter(|hook| tree.repo.has_hook(&[hook])) {
        let mut args = Vec::from(["hook", "run", "--ignore-missing", hook, "--"].map(OsString::from));
        args.extend((hook == "commit-msg").then(|| file.path().into()));
        let said;
        (ran, said) = limited(&tree.git, Some(tree), &args, tree.repo.settings().check_timeout, stop)?;
        printed += &said;
        of_message = (hook == "commit-msg").then_some(said);
        if !matches!(ran, Ran::Done) {
            break;
        }
    }
    stash.settle_after_hook(tree, false)?;
    Ok(match ran {
        Ran::Done | Ran::Stopped => None,
        Ran::TimedOut(said) => Some(Said { all: said, of_message: None }),
        // Here git passes on the hook's own status.
        Ran::Refused(_) | Ran::Failed(_) => Some(Said { all: printed, of_message }),
    })
}

/// Runs `args` in a checkout of the user's, and then `hook`, which git would have waited for without end.
pub(crate) fn run_then(
    repo: &Repo,
    git: &Git,
    about: &Branch,
    args: &[&str],
    hook: &[&str],
) -> Result<(), WorkspaceError> {
    let Some((name, hook_args)) = hook.split_first().filter(|(name, _)| repo.has_hook(&[name])) else {
        return git.run(args).map(drop);
    };
    git.without_hooks().run(args)?;
    let run = [&["hook", "run", "--ignore-missing", name, "--"], hook_args].concat();
    let run = Vec::from_iter(run.iter().map(OsString::from));
    match limited(git, None, &run, repo.settings().check_timeout, &StopFlag::default())?.0 {
        Ran::TimedOut(_) => note_cut_short(repo, about, name),
        _ => Ok(()),
    }
}

impl Repo {
    /// Checks a branch out in the user's checkout; with `at_head`, after making it or moving it there. git refuses to
    /// lose edits.
    pub(crate) fn switch(&self, branch: &Branch, at_head: bool) -> Result<(), WorkspaceError> {
        let (how, from) = (if at_head { "--force-create" } else { "--no-guess" }, self.head()?);
        let to = self.tip(branch)?.filter(|_| !at_head).map_or_else(|| from.clone(), |tip| tip.commit);
        let switch = ["switch", "-q", "--no-overwrite-ignore", how, branch.as_str()];
        run_then(self, self.git(), branch, &switch, &["post-checkout", from.as_str(), to.as_str(), "1"])
    }
}

/// Commits in a repository inside ours, which has hooks and settings of its own.
pub(super) fn commit_elsewhere(repo: &Repo, git: &Git, args: &[OsString]) -> Result<(), WorkspaceError> {
    let git = if repo.settings().git_hooks { git.clone() } else { git.without_hooks() };
    match limited(&git, None, args, repo.settings().check_timeout, &StopFlag::default())?.0 {
        Ran::Done => Ok(()),
        ran => Err(ran.into_error("commit")),
    }
}

/// `tree` with the packages and the environment that `hooks` may need, if nobody has seen to that.
pub(super) fn fitted<'a>(tree: &'a Tree, hooks: &[&str]) -> Cow<'a, Tree> {
    let mut tree = Cow::Borrowed(tree);
    if tree.hook_env.is_none() && !tree.is_checkout() && tree.repo.has_hook(hooks) {
        let provision = Provision::detect_at(tree.repo.root(), tree.repo.settings());
        // If this fails, the hook says what it lacks.
        if let Ok(provisioned) = provision.and_then(|provision| provision.apply(tree.dir(), &StopFlag::default())) {
            tree.to_mut().give_hooks(&provisioned.env);
        }
    }
    tree
}

fn in_turn(tree: &Tree, git: &Git, args: &[OsString], limit: Duration, stop: &StopFlag) -> Result<Ran, WorkspaceError> {
    let (_turn, stash) = (tree.repo.lock_repository(LOCK)?, Stash::read(tree)?);
    if let Some(slot) = &tree.slot {
        tree.repo.memory.note_bare(slot, false);
    }
    let (ran, _) = limited(git, Some(tree), args, limit, stop)?;
    stash.settle_after_hook(tree, !matches!(ran, Ran::Done)).map(|()| ran)
}

fn limited(
    git: &Git,
    tree: Option<&Tree>,
    args: &[OsString],
    limit: Duration,
    stop: &StopFlag,
) -> Result<(Ran, String), WorkspaceError> {
    let began = Instant::now();
    loop {
        let mut command = git.command();
        command.args(args).envs(tree.iter().flat_map(|tree| &tree.hook_env).flatten());
        let finished = run_limited(command, None, limit, stop).map_err(WorkspaceError::NoGit)?;
        let said = text::last_lines(&finished.output, 40).to_owned();
        let ran = match finished.ending {
            Ending::Exited(0) => Ran::Done,
            Ending::Stopped => Ran::Stopped,
            Ending::TimedOut => Ran::TimedOut(format!("it ran past `check_timeout`\n{said}")),
            // git exits with 1 for a hook, and with 128 for troubles of its own.
            Ending::Exited(1) => Ran::Refused(said.clone()),
            _ if is_busy(&said) && began.elapsed() < LOCK_PATIENCE => {
                stop.sleep(Duration::from_millis(200));
                continue;
            }
            _ => Ran::Failed(said.clone()),
        };
        return Ok((ran, said + "\n"));
    }
}

fn note_cut_short(repo: &Repo, about: &Branch, hook: &str) -> Result<(), WorkspaceError> {
    Notices::of(repo).add(about, &format!("your `{hook}` hook ran past `check_timeout`, and was ended"))
}
