//! The repository that a project lives in: its folders, branches and commits.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};

use super::config::Config;
use super::git::{complaint, paths};
use super::memory::{Memory, remembered};
use super::paths::{from_project, lies_behind_link};
use super::slot::folder_in_use;
use super::{Git, WorkspaceError};
use crate::error::At;
use crate::event::{Branch, Commit};
use crate::process::path_from_bytes;
use crate::project::{PLANNING, Project, Settings};

/// How long the git calls of a killed runner may take to finish.
const STRAGGLER_PATIENCE: Duration = Duration::from_secs(20);

/// How git's listings begin for a submodule.
pub(super) const SUBMODULE_MODE: &[u8] = b"160000";

#[derive(Debug, Clone)]
pub(crate) struct Repo {
    git: Git,
    root: PathBuf,
    /// Differs from `root` while a worktree stands in for the user's checkout.
    users_root: PathBuf,
    /// From the top of the repository to the project root.
    prefix: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
    state_dir: PathBuf,
    worktrees_dir: PathBuf,
    /// `None` when the user has turned hooks off.
    hooks_dir: Option<PathBuf>,
    settings: Arc<Settings>,
    pub(super) memory: Arc<Memory>,
    /// Stands in for the checkout as the source of supplied files.
    supplies: Option<PathBuf>,
}

/// Where a branch stands.
#[derive(Debug, Clone)]
pub(crate) struct Tip {
    pub commit: Commit,
    pub checked_out_in: Option<PathBuf>,
}

impl Repo {
    pub(crate) fn open(project: &Project) -> Result<Self, WorkspaceError> {
        Self::open_checkout(project)?.moved_to(&project.root)
    }

    fn open_checkout(project: &Project) -> Result<Self, WorkspaceError> {
        let root = project.users_root().to_owned();
        let git = Git::new(&root);
        let query = ["--show-toplevel", "--git-common-dir", "--absolute-git-dir", "--git-path", "hooks"];
        let output = git.attempt(&[&["rev-parse", "--path-format=absolute"][..], &query].concat())?;
        let stdout = String::from_utf8_lossy(&output.stdout);
        let Ok([top, common_dir, git_dir, hooks_dir]) =
            <[_; 4]>::try_from(Vec::from_iter(stdout.lines().map(Path::new)))
        else {
            let message = complaint(&output).trim_start_matches("fatal: ").to_owned();
            return Err(WorkspaceError::NotARepository { root, message });
        };

        let prefix = root.strip_prefix(top).unwrap_or(Path::new("")).to_owned();
        let name = root.file_name().unwrap_or_default().to_string_lossy();
        let folder = format!("{name}-{:.8x}", Sha256::digest(root.as_os_str().as_encoded_bytes()));
        let mut state_dir = common_dir.join("planwave");
        // Other projects share this git folder: those in subfolders, and in the user's own worktrees.
        if git_dir != common_dir || !prefix.as_os_str().is_empty() {
            state_dir.extend(["projects", &folder]);
        }
        let worktrees_home =
            project.settings.worktree_dir.as_ref().map_or_else(default_worktrees_home, |d| root.join(d));

        let hooks_dir = project.settings.git_hooks.then(|| hooks_dir.to_owned());
        let git = match &hooks_dir {
            None => git.without_hooks(),
            // A relative `core.hooksPath` would name a folder that worktrees lack.
            Some(dir) if *dir != common_dir.join("hooks") => git.with_hooks(dir),
            Some(_) => git,
        };
        let (common_dir, usual) = (common_dir.to_owned(), worktrees_home.join(folder));
        let worktrees_dir = folder_in_use(&git, &root, &state_dir, &usual).unwrap_or(usual);
        Ok(Self {
            git,
            users_root: root.clone(),
            root,
            prefix,
            git_dir: git_dir.to_owned(),
            common_dir,
            state_dir,
            worktrees_dir,
            hooks_dir,
            settings: Arc::new(project.settings.clone()),
            memory: Arc::default(),
            supplies: None,
        })
    }

    /// The same store, locks and worktrees, with the folder at `root` as the checkout.
    pub(crate) fn moved_to(&self, root: &Path) -> Result<Self, WorkspaceError> {
        if root == self.root {
            return Ok(self.clone());
        }
        let git = self.git.at(root);
        let git_dir = git.run(&["rev-parse", "--absolute-git-dir"])?.into();
        Ok(Self { git, root: root.to_owned(), git_dir, memory: Arc::default(), ..self.clone() })
    }

    pub(crate) fn users_root(&self) -> &Path {
        &self.users_root
    }

    /// Waits for git calls that a killed runner left behind, and lets our successor do the same for ours.
    pub(crate) fn take_over(mut self) -> Result<Self, WorkspaceError> {
        let path = self.state_dir.join("git-calls.lock");
        let (witness, began) = (open_lock(&path)?, Instant::now());
        while witness.try_lock().is_err() && began.elapsed() < STRAGGLER_PATIENCE {
            std::thread::sleep(Duration::from_millis(10));
        }
        self.git = self.git.with_witness(witness);
        Ok(self)
    }

    /// Worktrees are supplied with everything in `folder`, and bring their outputs back to it: the user's
    /// checkout is on another machine.
    pub(crate) fn supplied_from(self, folder: PathBuf) -> Self {
        Self { supplies: Some(folder), ..self }
    }

    pub(super) fn supplies(&self) -> Option<&Path> {
        self.supplies.as_deref()
    }

    /// git in the project root of the user's checkout.
    pub(crate) fn git(&self) -> &Git {
        &self.git
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// Holds the store, locks and launches; it lies in git's folder so that the checkout stays clean.
    pub(crate) fn state_dir(&self) -> &Path {
        &self.state_dir
    }

    pub(super) fn worktrees_dir(&self) -> &Path {
        &self.worktrees_dir
    }

    pub(super) fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(super) fn config(&self) -> Result<Config, WorkspaceError> {
        remembered(&self.memory.config, || Config::read(&self.git)).copied()
    }

    /// The checkout's submodules, whether or not `.gitmodules` lists them.
    pub(super) fn submodules(&self) -> Result<&[PathBuf], WorkspaceError> {
        let list = || {
            let listing = self.git.bytes(&["ls-files", "-z", "--stage", "--full-name", "--", ":/"])?;
            let links = listing.split(|&byte| byte == 0).filter(|entry| entry.starts_with(SUBMODULE_MODE));
            let names = links.filter_map(|entry| entry.splitn(2, |&byte| byte == b'\t').nth(1));
            Ok(names.map(|name| self.project_path(path_from_bytes(name))).collect())
        };
        remembered(&self.memory.submodules, list).map(Vec::as_slice)
    }

    /// Takes the named lock across threads and processes, until the file is dropped.
    pub(crate) fn lock(&self, name: &str) -> Result<File, WorkspaceError> {
        take_lock(&self.state_dir.join(format!("{name}.lock")))
    }

    /// The same across all projects in the repository, which share its branches and its checkout.
    pub(crate) fn lock_repository(&self, name: &str) -> Result<File, WorkspaceError> {
        take_lock(&self.common_dir.join(format!("planwave/{name}.lock")))
    }

    /// `None` if the lock is taken.
    pub(crate) fn try_lock(&self, name: &str) -> Result<Option<File>, WorkspaceError> {
        let path = self.state_dir.join(format!("{name}.lock"));
        let file = open_lock(&path)?;
        match file.try_lock() {
            Err(fs::TryLockError::WouldBlock) => Ok(None),
            taken => Ok(taken.map(|()| Some(file)).map_err(std::io::Error::from).at("lock", &path)?),
        }
    }

    /// The branch that is checked out, which must have a commit.
    pub(crate) fn current_branch(&self) -> Result<Branch, WorkspaceError> {
        if let Some(branch) = self.peek_current_branch() {
            return Ok(branch);
        }
        let name = self.git.run(&["branch", "--show-current"])?;
        if name.is_empty() {
            return Err(WorkspaceError::DetachedHead);
        }
        let branch = Branch::named(&name);
        self.tip(&branch)?.map(|_| branch).ok_or(WorkspaceError::NoCommit(name))
    }

    pub(crate) fn require_identity(&self) -> Result<(), WorkspaceError> {
        let known = self.git.attempt(&["var", "GIT_COMMITTER_IDENT"])?.status.success();
        if known { Ok(()) } else { Err(WorkspaceError::NoIdentity) }
    }

    /// git cannot have both a branch `planwave` and branches under `planwave/`.
    pub(crate) fn require_own_namespace(&self) -> Result<(), WorkspaceError> {
        self.tip(&Branch::named("planwave"))?.map_or(Ok(()), |_| Err(WorkspaceError::ReservedBranch))
    }

    pub(crate) fn tip(&self, branch: &Branch) -> Result<Option<Tip>, WorkspaceError> {
        match self.peek_checked_out(branch) {
            None if !self.plainly_lacks(branch) => self.tips([branch]).map(|[tip]| tip),
            peeked => Ok(peeked),
        }
    }

    pub(crate) fn tips<const N: usize>(&self, branches: [&Branch; N]) -> Result<[Option<Tip>; N], WorkspaceError> {
        let references = branches.map(Branch::reference);
        let found = self.list_branches(&references.each_ref().map(String::as_str))?;
        Ok(branches.map(|wanted| found.iter().find(|(branch, _)| branch == wanted).map(|(_, tip)| tip.clone())))
    }

    /// `filter` holds patterns and options of `git for-each-ref`.
    pub(crate) fn list_branches(&self, filter: &[&str]) -> Result<Vec<(Branch, Tip)>, WorkspaceError> {
        let format = "--format=%(refname:lstrip=2) %(objectname) %(worktreepath)";
        let listing = self.git.run(&[&["for-each-ref", format], filter].concat())?;
        let parse = |line: &str| {
            let mut fields = line.splitn(3, ' ');
            let (branch, commit) = (Branch::named(fields.next()?), Commit::new(fields.next()?));
            let checked_out_in = fields.next().filter(|path| !path.is_empty()).map(PathBuf::from);
            Some((branch, Tip { commit, checked_out_in }))
        };
        Ok(listing.lines().filter_map(parse).collect())
    }

    /// Deletes our branches that nothing uses and whose commits `target` holds, and its run branch if that is spent.
    pub(crate) fn delete_merged_branches(&self, target: &Branch, run_is_spent: bool) -> Result<usize, WorkspaceError> {
        // A worktree in use leaves its branch for moments, and may be taken or freed while git lists them.
        let mut held = self.pool().held_branches();
        let mut found = self.list_branches(&["--merged", &target.reference(), "refs/heads/planwave/"])?;
        held.extend(self.pool().held_branches());
        found.retain(|(branch, _)| branch.kind() != Some("run") && branch != target && !held.contains(branch));
        if run_is_spent {
            found.extend(self.tip(&target.run_branch())?.map(|tip| (target.run_branch(), tip)));
        }
        let spent: Vec<Branch> =
            found.into_iter().filter(|(_, tip)| tip.checked_out_in.is_none()).map(|(branch, _)| branch).collect();
        let names: Vec<PathBuf> = spent.iter().map(|branch| branch.as_str().into()).collect();
        self.git.without_hooks().on_paths(&["branch", "-q", "-D"], &names)?;
        Ok(spent.len())
    }

    pub(crate) fn head(&self) -> Result<Commit, WorkspaceError> {
        self.peek_head(&self.git_dir).map_or_else(|| self.git.run(&["rev-parse", "HEAD"]).map(Commit::new), Ok)
    }

    /// Whether `commit` is `tip` or one of its ancestors. A commit that git has discarded is neither.
    pub(crate) fn contains(&self, tip: &Commit, commit: &Commit) -> Result<bool, WorkspaceError> {
        if tip == commit {
            return Ok(true);
        }
        match self.git.ask(&["merge-base", "--is-ancestor", commit.as_str(), tip.as_str()]) {
            Err(_) if !self.has_commit(commit)? => Ok(false),
            answer => answer,
        }
    }

    /// Whether git has not discarded it.
    pub(crate) fn has_commit(&self, commit: &Commit) -> Result<bool, WorkspaceError> {
        self.git.ask(&["cat-file", "-e", commit.as_str()])
    }

    /// Those of `files`, or of the files in them, that differ between two commits.
    pub(crate) fn differing(
        &self,
        one: &Commit,
        other: &Commit,
        files: &[PathBuf],
    ) -> Result<Vec<PathBuf>, WorkspaceError> {
        let diff = ["diff", "-z", "--name-only", "--no-renames", "--no-relative", one.as_str(), other.as_str()];
        Ok(paths(&self.git.on_paths(&diff, files)?).map(|path| self.project_path(path)).collect())
    }

    /// Whether two commits differ outside `.planning`. A project in a subfolder may use code that lies beside it.
    pub(crate) fn code_differs(&self, one: &Commit, other: &Commit) -> Result<bool, WorkspaceError> {
        let top = Path::new(".").join(self.project_path(Path::new("")));
        Ok(one != other && self.differing(one, other, &[top])?.iter().any(|path| !path.starts_with(PLANNING)))
    }

    /// The latest commit of `HEAD` that touches `file`.
    pub(crate) fn last_change_to(&self, file: &Path) -> Result<Option<Commit>, WorkspaceError> {
        let found = self.git.on_paths(&["log", "-1", "--no-show-signature", "--format=%H"], &[file.to_owned()])?;
        Ok(String::from_utf8_lossy(&found).split_whitespace().next().map(Commit::new))
    }

    /// `None` for commits that share no history.
    pub(crate) fn merge_base(&self, one: &Commit, other: &Commit) -> Result<Option<Commit>, WorkspaceError> {
        Ok(self.git.find(&["merge-base", one.as_str(), other.as_str()])?.map(Commit::new))
    }

    /// A recent commit in the history of `tip` that holds the same files as `commit`.
    pub(crate) fn same_files_in(&self, tip: &Commit, commit: &Commit) -> Result<Option<Commit>, WorkspaceError> {
        let trees = |most, from: &Commit| {
            self.git.run(&["log", "--no-show-signature", "--format=%T %H", most, from.as_str(), "--"])
        };
        let (wanted, recent) = (trees("-1", commit)?, trees("-1000", tip)?);
        let mut pairs = recent.lines().filter_map(|line| line.split_once(' '));
        Ok(pairs.find(|(tree, _)| wanted.starts_with(tree)).map(|(_, found)| Commit::new(found)))
    }

    pub(crate) fn has_file(&self, commit: &Commit, path: &Path) -> Result<bool, WorkspaceError> {
        Ok(!self.git.on_paths(&["ls-tree", commit.as_str()], &[path.to_owned()])?.is_empty())
    }

    /// Whether git would leave `path` out, as it does whatever lies behind a symbolic link.
    pub(crate) fn ignores(&self, path: &Path) -> Result<bool, WorkspaceError> {
        if lies_behind_link(&self.root, path) {
            return Ok(true);
        }
        self.git.ask(&["check-ignore", "-q", "--", &path.to_string_lossy()])
    }

    /// The submodule or nested repository that `path` lies in, if any.
    pub(crate) fn nested_repository_of<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let inside = |folder: &&Path| folder.is_relative() && folder.file_name().is_some();
        path.ancestors().filter(inside).find(|folder| self.root.join(folder).join(".git").exists())
    }

    /// The patch between two commits.
    pub(crate) fn diff(&self, from: &Commit, to: &Commit) -> Result<String, WorkspaceError> {
        self.patch(from, to, "--submodule=short")
    }

    /// The same with the files of submodules, and not only their commits.
    pub(crate) fn diff_into_submodules(&self, from: &Commit, to: &Commit) -> Result<String, WorkspaceError> {
        self.patch(from, to, "--submodule=diff")
    }

    fn patch(&self, from: &Commit, to: &Commit, submodules: &str) -> Result<String, WorkspaceError> {
        self.git.run(&["diff", "--no-color", "--no-ext-diff", "--find-renames", submodules, from.as_str(), to.as_str()])
    }

    /// The files touched by the commits that `revisions` select.
    pub(crate) fn files_touched(&self, revisions: &[&str]) -> Result<Vec<PathBuf>, WorkspaceError> {
        let log = ["log", "-z", "--name-only", "--no-renames", "--no-relative", "--no-show-signature", "--format="];
        let output = self.git.bytes(&[&log, revisions, &["--"]].concat())?;
        let mut files: Vec<_> = paths(&output).map(|path| self.project_path(path)).collect();
        files.sort();
        files.dedup();
        Ok(files)
    }

    pub(super) fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    pub(crate) fn prefix(&self) -> &Path {
        &self.prefix
    }

    /// Whether git would run any of these hooks.
    pub(crate) fn has_hook(&self, names: &[&str]) -> bool {
        self.hooks_dir.as_ref().is_some_and(|dir| names.iter().any(|hook| dir.join(hook).exists()))
    }

    /// Turns a path from the top of the repository into one from the project root.
    pub(crate) fn project_path(&self, from_top: &Path) -> PathBuf {
        from_project(&self.prefix, from_top)
    }
}

fn take_lock(path: &Path) -> Result<File, WorkspaceError> {
    let file = open_lock(path)?;
    file.lock().at("lock", path)?;
    Ok(file)
}

fn open_lock(path: &Path) -> Result<File, WorkspaceError> {
    path.parent().map_or(Ok(()), fs::create_dir_all).at("create the folder of", path)?;
    Ok(File::options().create(true).read(true).append(true).open(path).at("open", path)?)
}

/// Not a cache folder: a paused plan's work must outlast a clean-up.
fn default_worktrees_home() -> PathBuf {
    crate::process::state_home().unwrap_or_else(|| std::env::temp_dir().join("planwave")).join("worktrees")
}
