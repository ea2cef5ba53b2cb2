//! Finding, opening and updating a pull request. Nothing here merges or closes one.

use serde::Deserialize;

use super::gh::failure;
use super::{Gh, GithubError};
use crate::event::{Branch, Commit};

const FIELDS: &str = "number,url,state,isDraft,headRefOid,mergeCommit";
/// GitHub refuses a body of more than 65,536 characters.
const LONGEST_BODY: usize = 65_000;
const CUT: &str = "\n\nThe report is cut short here; `planwave report` prints all of it.\n";
const NOT_READY: &str = "**This is not ready to merge.** It would be a draft if it could be made one.\n\n";

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Pull {
    pub number: u64,
    pub url: String,
    pub state: PullState,
    pub is_draft: bool,
    #[serde(rename = "headRefOid")]
    pub head: Option<Commit>,
    merge_commit: Option<Object>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum PullState {
    #[default]
    Open,
    Closed,
    Merged,
}

#[derive(Debug, Clone, Deserialize)]
struct Object {
    oid: Commit,
}

pub(crate) struct Description {
    pub title: String,
    /// Markdown.
    pub body: String,
    /// For review.
    pub is_ready: bool,
}

impl Pull {
    /// The commit by which its work entered the base branch.
    pub(crate) fn merged_as(&self) -> Option<&Commit> {
        self.merge_commit.as_ref().map(|commit| &commit.oid)
    }
}

impl Description {
    /// The title and the body.
    fn shown(&self, is_draft: bool) -> (String, String) {
        let body = match self.body.char_indices().nth(LONGEST_BODY) {
            Some((end, _)) => format!("{}{CUT}", &self.body[..end]),
            None => self.body.clone(),
        };
        match self.is_ready || is_draft {
            true => (self.title.clone(), body),
            false => (format!("Not ready: {}", self.title), format!("{NOT_READY}{body}")),
        }
    }
}

impl Gh {
    pub(crate) fn open_pull(&self, head: &Branch) -> Result<Option<Pull>, GithubError> {
        self.first_pull(head, "open")
    }

    /// The latest, whatever became of it.
    pub(crate) fn last_pull(&self, head: &Branch) -> Result<Option<Pull>, GithubError> {
        self.first_pull(head, "all")
    }

    fn first_pull(&self, head: &Branch, state: &str) -> Result<Option<Pull>, GithubError> {
        let list = ["pr", "list", "--head", head.as_str(), "--state", state, "--json", FIELDS];
        Ok(self.json::<Vec<Pull>>(&list)?.into_iter().next())
    }

    pub(crate) fn pull(&self, number: u64) -> Result<Pull, GithubError> {
        self.json(&["pr", "view", &number.to_string(), "--json", FIELDS])
    }

    /// `head` must have been pushed. What is not ready becomes a draft, if the repository has those.
    pub(crate) fn create_pull(
        &self,
        head: &Branch,
        base: &Branch,
        description: &Description,
    ) -> Result<Pull, GithubError> {
        let create = |is_draft| self.retry.run(|| self.create_once(head, base, description, is_draft));
        match create(!description.is_ready) {
            Err(GithubError::Failed { said, .. }) if said.contains("Draft pull requests are not supported") => {
                create(false)
            }
            created => created,
        }
    }

    fn create_once(
        &self,
        head: &Branch,
        base: &Branch,
        description: &Description,
        is_draft: bool,
    ) -> Result<Pull, GithubError> {
        let (title, body) = description.shown(is_draft);
        let mut create = vec!["pr", "create", "--head", head.as_str(), "--base", base.as_str()];
        create.extend(["--title", &title, "--body-file", "-"]);
        create.extend(is_draft.then_some("--draft"));
        let printed = match self.call_once(&create, Some(&body)) {
            Ok(printed) => printed,
            // The answer may have been lost on its way, or a killed runner's request may have arrived late.
            Err(error) => return self.open_pull(head).ok().flatten().ok_or(error),
        };
        let url = printed.split_whitespace().last().unwrap_or_default();
        let number = url.rsplit('/').next().and_then(|number| number.parse().ok());
        let number = number.ok_or_else(|| failure(&create, "it printed no pull request's address"))?;
        Ok(Pull { number, url: url.to_owned(), is_draft, ..Pull::default() })
    }

    pub(crate) fn describe_pull(&self, pull: &Pull, description: &Description) -> Result<(), GithubError> {
        let (number, (title, body)) = (pull.number.to_string(), description.shown(pull.is_draft));
        let edit = ["pr", "edit", &number, "--title", &title, "--body-file", "-"];
        let Err(error) = self.call(&edit, Some(&body)) else { return Ok(()) };
        // `pr edit` of older versions asks for classic projects, which GitHub has removed.
        let [_, _, host, owner, name, ..] = pull.url.split('/').collect::<Vec<_>>()[..] else { return Err(error) };
        let (route, title) = (format!("repos/{owner}/{name}/pulls/{number}"), format!("title={title}"));
        let patch = ["api", "--hostname", host, "-X", "PATCH", &route, "-f", &title, "-F", "body=@-"];
        self.run(&patch, Some(&body)).map(drop).map_err(|_| error)
    }

    pub(crate) fn set_draft(&self, pull: &Pull, is_draft: bool) -> Result<(), GithubError> {
        let number = pull.number.to_string();
        let ready: Vec<_> = ["pr", "ready", &number].into_iter().chain(is_draft.then_some("--undo")).collect();
        self.call(&ready, None).map(drop)
    }
}
