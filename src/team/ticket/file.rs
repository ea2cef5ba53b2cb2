//! One ticket, and its form on disk.

use std::fs;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use jiff::Timestamp;
use pulldown_cmark::{Event, Parser, Tag};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::comments::{self, Comment};
use super::time::{now, parse_time};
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
    #[value(aliases = ["in-progress", "in_progress"])]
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
    /// False for a file in an encoding such as Windows-1252, whose letters saving it would destroy.
    #[serde(skip)]
    pub(super) is_decoded_whole: bool,
}

impl Ticket {
    /// Any Markdown file is a ticket: what its frontmatter lacks comes from its name, its heading and its age.
    pub(super) fn read(root: &Path, path: PathBuf, status: TicketStatus) -> Result<Self, FileError> {
        let file = root.join(&path);
        let bytes = fs::read(&file).at("read", &file)?;
        let text = text::decode(&bytes);
        let modified = file.metadata().and_then(|metadata| metadata.modified()).at("read", &file)?;
        let modified = Timestamp::try_from(modified).unwrap_or_default();
        let (fields, body) = Fields::split(&text);
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let time = |key| fields.text(key).and_then(|text| parse_time(&text)).unwrap_or(modified);
        Ok(Self {
            id: fields.text("id").unwrap_or_else(|| stem.clone()),
            title: fields.sentence("title").or_else(|| first_heading(body)).unwrap_or(stem),
            kind: fields.text("type").unwrap_or_default(),
            status,
            assignee: fields.text("assignee"),
            body: body.trim_start_matches('\n').trim_end().to_owned(),
            comments: comments::read(&fields),
            created: time("created"),
            updated: time("updated"),
            is_decoded_whole: !encoding_rs::UTF_8.decode(&bytes).2,
            path,
            fields,
        })
    }

    /// Saves `fields` and the body, as of now.
    pub(super) fn write(&mut self, root: &Path) -> Result<(), TeamError> {
        if !self.is_decoded_whole {
            return Err(TeamError::TicketEncoding(self.path.clone()));
        }
        if !self.fields.has("created") {
            self.fields.set("created", Some(self.created));
        }
        self.fields.set("updated", Some(now()));
        let file = root.join(&self.path);
        Ok(text::write_atomically(&file, format!("{}{}\n", self.fields, self.body)).at("write", &file)?)
    }

    /// Names this file alone, even if a copy of it has the same id.
    pub(crate) fn reference(&self) -> String {
        self.path.to_string_lossy().into_owned()
    }

    /// Enough of the id to type.
    pub(crate) fn short_id(&self) -> &str {
        if uuid::Uuid::try_parse(&self.id).is_ok() { &self.id[..8] } else { &self.id }
    }
}

fn first_heading(body: &str) -> Option<String> {
    Parser::new(body).into_offset_iter().find_map(|(event, span)| match event {
        Event::Start(Tag::Heading { .. }) => Some(body[span].strip_prefix("# ")?.trim().to_owned()),
        _ => None,
    })
}
