//! The stash, which all worktrees share: an agent or a hook that pops it may get the user's entry.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::git::{joined, paths};
use super::slot::STASH;
use super::{Notices, Tree, WorkspaceError, kept};
use crate::error::At;
use crate::event::Commit;
use crate::text;

/// The entries at one moment, newest first.
#[derive(Debug, Default)]
pub(crate) struct Stash {
    entries: Vec<Entry>,
}

#[derive(Debug, PartialEq)]
struct Entry {
    commit: Commit,
    message: String,
}

impl Stash {
    /// Remembers the stash as an agent finds it, for the look at that agent's work.
    pub(crate) fn note_before_agent(tree: &Tree) -> Result<(), WorkspaceError> {
        let (file, entries) = (note_of(tree), Self::read(tree)?.entries);
        if entries.is_empty() {
            let _ = fs::remove_file(file);
            return Ok(());
        }
        let lines: Vec<_> = entries.iter().map(|entry| format!("{} {}", entry.commit, entry.message)).collect();
        Ok(text::write_atomically(&file, lines.join("\n")).at("write", &file)?)
    }

    /// Gives back what the agent took, and says what it left. `skip` names files that are not its work.
    pub(super) fn settle_after_agent(
        tree: &Tree,
        base: &Commit,
        skip: &dyn Fn(&Path) -> bool,
    ) -> Result<(), WorkspaceError> {
        let file = note_of(tree);
        let (before, now) = (Self::parse(&text::read(&file).unwrap_or_default()), Self::read(tree)?);
        before.give_back(&now, tree, base, skip)?;
        for left in now.made_in(tree, &before).filter(|_| !tree.is_checkout()) {
            let id = left.commit.short();
            let text =
                format!("an agent left work in your stash, and it did not land; `git stash show -p {id}` shows it");
            Notices::of(&tree.repo).add(tree.branch(), &text)?;
        }
        let _ = fs::remove_file(file);
        Ok(())
    }

    /// The same for an agent whose edits nobody has looked at, such as a reviewer.
    pub(super) fn settle_unjudged(tree: &Tree) -> Result<(), WorkspaceError> {
        if note_of(tree).exists() { Self::settle_after_agent(tree, &tree.head()?, &|_| false) } else { Ok(()) }
    }

    /// The same for a hook. One that was `cut_short` may not have brought back the work that it put away.
    pub(super) fn settle_after_hook(&self, tree: &Tree, cut_short: bool) -> Result<(), WorkspaceError> {
        let now = Self::read(tree)?;
        if let Some(left) = now.made_in(tree, self).next() {
            let is_on_top = now.entries.first() == Some(left);
            if !(cut_short && is_on_top && tree.git.without_hooks().attempt(&["stash", "pop", "-q"])?.status.success())
            {
                let text =
                    format!("a hook left work in your stash; `git stash show -p {}` shows it", left.commit.short());
                Notices::of(&tree.repo).add(tree.branch(), &text)?;
            }
        }
        self.give_back(&now, tree, &tree.head()?, &|_| tree.is_checkout())
    }

    /// Most repositories have none, and that shows without a git call.
    pub(super) fn read(tree: &Tree) -> Result<Self, WorkspaceError> {
        let git = tree.repo.common_dir();
        if !git.join("logs/refs/stash").exists() && !git.join("reftable").exists() {
            return Ok(Self::default());
        }
        Ok(Self::parse(&tree.repo.git().run(&["stash", "list", "--no-show-signature", "--format=%H %gs"])?))
    }

    fn parse(listing: &str) -> Self {
        let entries = listing.lines().filter_map(|line| line.split_once(' '));
        Self {
            entries: entries.map(|(id, message)| Entry { commit: Commit::new(id), message: message.into() }).collect(),
        }
    }

    fn lacks(&self, entry: &Entry) -> bool {
        self.entries.iter().all(|other| other.commit != entry.commit)
    }

    fn made_in<'a>(&'a self, tree: &Tree, earlier: &'a Self) -> impl Iterator<Item = &'a Entry> {
        let mark = format!("n {}: ", tree.branch());
        self.entries.iter().filter(move |entry| earlier.lacks(entry) && entry.message.contains(&mark))
    }

    /// An entry that is gone but was not applied here may have been popped by the user, so it is only named.
    fn give_back(
        &self,
        now: &Self,
        tree: &Tree,
        base: &Commit,
        skip: &dyn Fn(&Path) -> bool,
    ) -> Result<(), WorkspaceError> {
        let taken =
            self.entries.iter().rev().filter(|entry| now.lacks(entry) && !entry.message.contains("n planwave/"));
        for Entry { commit, message } in taken {
            let applied = Applied::find(tree, commit, base, skip)?;
            let text = if applied.is_empty() {
                format!(
                    "your stash entry \"{message}\" went during the work; if that was not you, run `git stash store {commit}`"
                )
            } else {
                tree.repo.git().without_hooks().run(&["stash", "store", "-q", "-m", message, commit.as_str()])?;
                format!(
                    "your stash entry \"{message}\" ({}) was popped into the work; it is back in the stash",
                    commit.short()
                )
            };
            Notices::of(&tree.repo).add(tree.branch(), &text)?;
            applied.iter().try_for_each(|file| file.take_out(tree, base))?;
        }
        Ok(())
    }
}

/// A file of the tree that holds a stashed edit.
struct Applied {
    path: PathBuf,
    /// Its text without that edit; `None` if the base's version is all that can be had.
    without: Option<Vec<u8>>,
}

impl Applied {
    fn find(
        tree: &Tree,
        entry: &Commit,
        base: &Commit,
        skip: &dyn Fn(&Path) -> bool,
    ) -> Result<Vec<Self>, WorkspaceError> {
        let (git, parent, untracked) = (&tree.git, format!("{entry}^1"), format!("{entry}^3"));
        let edited = git.bytes(&["diff-tree", "-r", "-z", "--name-only", &parent, entry.as_str()])?;
        let added = git.attempt(&["ls-tree", "-r", "-z", "--name-only", "--full-tree", &untracked])?.stdout;
        let mut found = Vec::new();
        let sources =
            paths(&edited).map(|path| (path, entry.as_str())).chain(paths(&added).map(|path| (path, &*untracked)));
        for (from_top, source) in sources {
            let at = |commit: &str| {
                let name = joined(&format!("{commit}:"), from_top);
                let shown = git.attempt(&["cat-file".into(), "--filters".into(), name])?;
                Ok::<_, WorkspaceError>(shown.status.success().then_some(shown.stdout))
            };
            let path = tree.repo.project_path(from_top);
            let (now, stashed) = (fs::read(tree.dir().join(&path)).ok(), at(source)?);
            if skip(&path) || now == at(base.as_str())? {
                continue;
            }
            if now == stashed {
                found.push(Self { path, without: None });
            } else if let (Some(now), Some(stashed)) = (now, stashed) {
                let old = at(&parent)?.unwrap_or_default();
                if holds_added_lines(&now, &old, &stashed) {
                    found.push(Self { path, without: undo_edit(tree, [&now, &stashed, &old])? });
                }
            }
        }
        Ok(found)
    }

    fn take_out(&self, tree: &Tree, base: &Commit) -> Result<(), WorkspaceError> {
        let (file, path) = (tree.dir().join(&self.path), std::slice::from_ref(&self.path));
        if let Some(text) = &self.without {
            return Ok(text::write_atomically(&file, text).at("write", &file)?);
        }
        kept::keep(&tree.repo, tree.branch(), tree.dir(), if file.exists() { path } else { &[] }, |file, folder| {
            format!("{file} held your stashed edit, so it was put back as it was; that version is kept in {folder}")
        })?;
        tree.restore(base, path)
    }
}

/// Whether `now` has every line that `stashed` adds to `old`, and there is one.
fn holds_added_lines(now: &[u8], old: &[u8], stashed: &[u8]) -> bool {
    let [now, old, stashed] = [now, old, stashed].map(|text| text.split(|&byte| byte == b'\n').collect::<HashSet<_>>());
    let mut added = stashed.difference(&old).filter(|line| !line.is_empty()).peekable();
    added.peek().is_some() && added.all(|line| now.contains(line))
}

/// The first text, with the change from the second to the third merged in. `None` if they conflict.
fn undo_edit(tree: &Tree, texts: [&[u8]; 3]) -> Result<Option<Vec<u8>>, WorkspaceError> {
    let folder = tempfile::tempdir().at("create a folder in", &std::env::temp_dir())?;
    let mut args = vec![PathBuf::from("merge-file"), "-p".into()];
    for (number, text) in texts.iter().enumerate() {
        let file = folder.path().join(number.to_string());
        fs::write(&file, text).at("write", &file)?;
        args.push(file);
    }
    let merged = tree.git.attempt(&args)?;
    Ok(merged.status.success().then_some(merged.stdout))
}

fn note_of(tree: &Tree) -> PathBuf {
    tree.slot.clone().unwrap_or_else(|| tree.repo.state_dir().join("checkout")).with_extension(STASH)
}
