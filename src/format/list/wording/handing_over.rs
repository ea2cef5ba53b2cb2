//! Steps that leave the machine or move the list, which no agent of a run may take.

use super::title::Title;
use super::words::Words;

const OPENINGS: &[&str] = &[
    "push the branch",
    "push branch",
    "push to origin",
    "push to remote",
    "commit and push",
    "commit push",
    "commit pr",
    "tag and push",
    "move this plan",
    "move the plan to",
    "move plan to",
    "archive this change",
    "archive the change",
];
/// As opposed to "Push and pop frames".
const AFTER_PUSH: &[&str] = &[
    "open", "create", "merge", "tag", "deploy", "publish", "release", "request", "wait", "watch", "verify", "confirm",
];
const COMMANDS: &[&str] = &[
    "git push",
    "gh pr create",
    "gh pr merge",
    "gh release create",
    "npm publish",
    "pnpm publish",
    "yarn publish",
    "cargo publish",
    "poetry publish",
    "uv publish",
    "twine upload",
    "docker push",
];
const REGISTRIES: &[&str] = &["to npm", "to pypi", "to crates io"];

pub(super) fn hands_over(text: &str) -> bool {
    let rest = Title::of(text).rest;
    let words = Words::of(rest);
    words.starts(OPENINGS)
        || words.after(&["push and"]).is_some_and(|next| next.starts(AFTER_PUSH))
        || opens_pull_request(&words)
        || publishes(&words)
        || runs_such_a_command(rest)
}

/// "Create a PR" does, and "Create a PR template" or "Create a PR from the selected files" does not.
fn opens_pull_request(words: &Words) -> bool {
    let Some(object) = words.after(&["open", "create", "submit"]) else { return false };
    let Some(rest) = object.without_first(&["a", "the", "draft", "code"]).after(&["pr", "pull request"]) else {
        return false;
    };
    rest.is(&[""])
        || rest.starts(&["to", "against", "into", "targeting", "titled", "with title", "and merge", "and wait"])
        || rest.starts(&["with code"]) && words.starts(&["open"])
}

/// "Publish the `1.0` release" does, and "Publish release notes" does not.
fn publishes(words: &Words) -> bool {
    words.after(&["publish"]).is_some_and(|object| {
        let object = object.without_first(&["a", "the", "new", "package", "crate", "version", "code"]);
        let is_whole = |rest: Words| rest.is(&[""]) || rest.starts(&["to", "on", "and", "from", "after", "once"]);
        object.starts(REGISTRIES) || object.after(&["release"]).is_some_and(is_whole)
    })
}

/// "Run `git push`" does, and "`git push` is refused by the hook" does not.
fn runs_such_a_command(text: &str) -> bool {
    let [lead, command, rest] = text.splitn(3, '`').collect::<Vec<_>>()[..] else { return false };
    let (lead, rest) = (Words::of(lead), Words::of(rest));
    let is_ordered = lead.is(&["run", "push", "merge", "publish", "release"]) || lead.is(&[""]) && rest.is(&[""]);
    is_ordered && COMMANDS.iter().any(|known| command.starts_with(known)) && !command.contains("--dry-run")
}
