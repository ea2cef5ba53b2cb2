//! One ticket, and its form on disk.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::{At, FileError};
use crate::project::Fields;
use crate::team::TeamError;
use crate::text;

/// The folder that a ticket lies in.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, ValueEnum, JsonSchema, ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum TicketStatus {
    Backlog,
    #[value(alias = "in-progress")]
    Progress,
    Review,
    Done,
}

impl std::str::FromStr for TicketStatus {
    type Err = TeamError;

    fn from_str(text: &str) -> Result<Self, TeamError> {
        <Self as ValueEnum>::from_str(text, true).map_err(|_| TeamError::InvalidStatus(text.to_owned()))
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub(crate) struct Ticket {
    pub id: String,
    pub title: String,
    /// A free label, such as `bug`.
    #[serde(rename = "type")]
    pub kind: String,
    pub status: TicketStatus,
    /// A team member.
    pub assignee: Option<String>,
    /// Markdown.
    pub body: String,
    pub comments: Vec<Comment>,
    #[schema(value_type = String, format = DateTime)]
    pub created: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    pub updated: Timestamp,
    /// From the project root.
    #[schema(value_type = String)]
    pub path: PathBuf,
    /// The frontmatter as written, with any keys that are not ours.
    #[serde(skip)]
    pub(super) fields: Fields,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub(crate) struct Comment {
    pub author: String,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub created: Option<Timestamp>,
    pub text: String,
}

impl Ticket {
    /// Any Markdown file is a ticket: what its frontmatter lacks comes from its name, its heading and its age.
    pub(super) fn read(root: &Path, path: PathBuf, status: TicketStatus) -> Result<Self, FileError> {
        let file = root.join(&path);
        let text = text::read(&file).at("read", &file)?;
        let modified = file.metadata().and_then(|metadata| metadata.modified()).at("read", &file)?;
        let modified = Timestamp::try_from(modified).unwrap_or_default();
        let (fields, body) = Fields::split(&text);
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let heading = body.lines().find_map(|line| line.strip_prefix("# ")).map(|line| line.trim().to_owned());
        let plain_comments = || fields.yaml::<Vec<String>>("comments").unwrap_or_default().into_iter();
        Ok(Self {
            id: fields.text("id").unwrap_or_else(|| stem.clone()),
            title: fields.sentence("title").or(heading).unwrap_or(stem),
            kind: fields.text("type").unwrap_or_default(),
            status,
            assignee: fields.text("assignee"),
            body: body.trim_start_matches('\n').trim_end().to_owned(),
            comments: fields
                .yaml("comments")
                .unwrap_or_else(|| plain_comments().map(|text| Comment { text, ..Comment::default() }).collect()),
            created: time(&fields, "created").unwrap_or(modified),
            updated: time(&fields, "updated").unwrap_or(modified),
            path,
            fields,
        })
    }

    /// Saves `fields` and the body, as of now.
    pub(super) fn write(&mut self, root: &Path) -> Result<(), FileError> {
        if !self.fields.has("created") {
            self.fields.set("created", Some(self.created));
        }
        self.fields.set("updated", Some(now()));
        let file = root.join(&self.path);
        text::write_atomically(&file, format!("{}{}\n", self.fields, self.body)).at("write", &file)
    }

    /// Whether the frontmatter holds comments that could not be read, which a new one would overwrite.
    pub(super) fn has_unreadable_comments(&self) -> bool {
        self.comments.is_empty() && self.fields.text("comments").is_some_and(|written| written != "[]")
    }

    /// Enough of the id to type.
    pub(crate) fn short_id(&self) -> &str {
        if uuid::Uuid::try_parse(&self.id).is_ok() { &self.id[..8] } else { &self.id }
    }
}

/// To the millisecond, which still orders tickets made by a script.
pub(in crate::team) fn now() -> Timestamp {
    Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default()
}

/// A time without a zone, or a bare date, is taken as UTC.
fn time(fields: &Fields, key: &str) -> Option<Timestamp> {
    let text = fields.text(key)?;
    text.parse().ok().or_else(|| TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())
}
