//! A pull request's branch: `planwave/pr/main-3fa9` for the user's `main`, until its work is merged.

use super::error::PullError;
use super::remote::Remote;
use crate::error::Error;
use crate::event::{Branch, Commit};
use crate::github::PullState;
use crate::workspace::{Merge, Repo, Tree};

/// The branch that has this one's unmerged work, or else a new name, and the commit that it stands at.
pub(super) fn choose(repo: &Repo, remote: &Remote, users: &Branch) -> Result<(Branch, Commit), Error> {
    let start = repo.tip(users)?.map_or_else(|| repo.head(), |tip| Ok(tip.commit))?;
    let all = repo.list_branches(&["--sort=-committerdate", "refs/heads/planwave/pr/"])?;
    for (branch, tip) in all.into_iter().filter(|(branch, _)| branch.pull_request_from().as_ref() == Some(users)) {
        let merged = remote.gh.last_pull(&branch)?.filter(|pull| pull.state == PullState::Merged);
        let Some(pull) = merged else { return Ok((branch, tip.commit)) };
        // Without its summaries, every plan in it would be paid for again.
        if let Some(merge) = pull.merged_as()
            && !repo.contains(&start, merge)?
        {
            return Err(PullError::NotPulled { url: pull.url, base: users.clone() }.into());
        }
        let merged_head = remote.fetch(&branch)?.or(pull.head);
        let holds_tip = |commit: &Commit| repo.contains(commit, &tip.commit).unwrap_or(false);
        if !merged_head.iter().chain([&start]).any(holds_tip) {
            // It has work that came after the merge, which gets a pull request of its own.
            return Ok((branch, tip.commit));
        }
        repo.git().without_hooks().attempt(&["branch", "-q", "-D", branch.as_str()])?;
    }
    let branch = users.new_pull_request_branch();
    // This also shows that the remote is a repository that `gh` can see.
    remote.gh.open_pull(&branch)?;
    Ok((branch, start))
}

/// Merges what others have pushed to the branch, such as a reviewer's suggestion.
pub(super) fn take_in_remote(repo: &Repo, tree: &Tree, remote: &Remote) -> Result<(), Error> {
    let name = format!("{}/{}", remote.name, tree.branch());
    remote.fetch(tree.branch())?.map_or(Ok(()), |theirs| take_in(repo, tree, &theirs, &name))
}

pub(super) fn take_in(repo: &Repo, tree: &Tree, commit: &Commit, name: &str) -> Result<(), Error> {
    if repo.contains(&tree.head()?, commit)? {
        return Ok(());
    }
    let Merge::Conflict(files) = tree.merge(commit, &format!("Merge branch '{name}'"))? else { return Ok(()) };
    tree.abort_merge()?;
    Err(PullError::Conflict { branch: tree.branch().clone(), other: name.into(), files }.into())
}
