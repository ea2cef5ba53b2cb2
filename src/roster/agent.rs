//! One agent, and how a role file describes it.

use std::fs;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::plan::FilePattern;
use crate::project::{Effort, Fields, ModelChoice, SpecialistSettings};
use crate::text;

/// What GSD calls an agent that has no description.
const UNDESCRIBED: &str = "Specialist agent";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Agent {
    pub name: String,
    /// One line.
    pub description: String,
    /// The instructions that the agent works under.
    pub role: String,
    pub model: Option<ModelChoice>,
    pub harness: Option<String>,
    pub effort: Option<Effort>,
    /// Empty means no limit.
    pub write_scope: Vec<FilePattern>,
    /// The only tools that its role file allows; empty means all.
    #[serde(default)]
    pub tools: Vec<String>,
    #[serde(default)]
    pub disallowed_tools: Vec<String>,
    /// The `SKILL.md` files that GSD's config has it read: from the project root, or absolute.
    #[serde(default)]
    pub skills: Vec<PathBuf>,
    pub source: Source,
    /// The role file, if there is one.
    pub path: Option<PathBuf>,
    /// Why a member of the team cannot be started.
    pub unavailable: Option<String>,
    /// What its role file gives as `effort`, if that is none that we know.
    #[serde(default)]
    pub unknown_effort: Option<String>,
}

/// Where an agent is defined.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Source {
    /// `.planning/templates/roles` or `.claude/agents` in the project.
    Project,
    /// A team member in `context/team-members`.
    Processkit,
    /// `.claude/agents` in the home folder.
    User,
    Plugin,
    BuiltIn,
    /// Only a `[specialist.NAME]` table.
    Settings,
    /// Only a line in `available_agents.md`.
    Listed,
}

impl Agent {
    /// Reads a role file. Without a `name`, the agent takes `stem`.
    pub(super) fn parse(stem: &str, text: &str, source: Source) -> Self {
        let (fields, body) = Fields::split(text);
        Self::from_fields(&fields.text("name").unwrap_or_else(|| stem.to_owned()), &fields, body, source)
    }

    pub(super) fn from_fields(name: &str, fields: &Fields, body: &str, source: Source) -> Self {
        let description = fields.sentence("description").unwrap_or_default();
        let bare = Self::without_role(name, &description, source);
        let model = fields.text("model").or_else(|| fields.text("model_class"));
        let effort = fields.text("effort").filter(|effort| !effort.eq_ignore_ascii_case("inherit"));
        let effort = effort.map(|written| Effort::from_str(&written.replace([' ', '_'], "-"), true).or(Err(written)));
        Self {
            role: if body.trim().is_empty() { bare.role.clone() } else { body.trim().to_owned() },
            model: model.as_deref().and_then(ModelChoice::unless_inherited),
            harness: fields.text("harness"),
            effort: effort.clone().and_then(Result::ok),
            unknown_effort: effort.and_then(Result::err),
            write_scope: fields.list("write_scope").iter().map(FilePattern::new).collect(),
            tools: fields.list("tools"),
            disallowed_tools: fields.list("disallowedTools"),
            ..bare
        }
    }

    /// An agent whose description is all the role it has.
    pub(super) fn without_role(name: &str, description: &str, source: Source) -> Self {
        let [name, description] = [name, description].map(|text| text::one_line(text, usize::MAX));
        Self {
            role: format!("You are {name}. {description}").trim_end().to_owned(),
            description: if description.is_empty() { UNDESCRIBED.into() } else { description },
            name,
            model: None,
            harness: None,
            effort: None,
            write_scope: Vec::new(),
            tools: Vec::new(),
            disallowed_tools: Vec::new(),
            skills: Vec::new(),
            source,
            path: None,
            unavailable: None,
            unknown_effort: None,
        }
    }

    /// `None` for what is not a role file, and for GSD's own agents, which run whole workflows.
    pub(super) fn read_file(path: PathBuf, source: Source) -> Option<Self> {
        let stem = path.file_name()?.to_str()?.strip_suffix(".md")?;
        if stem.starts_with("gsd-") || stem.starts_with('.') || stem.eq_ignore_ascii_case("readme") {
            return None;
        }
        let agent = Self::parse(stem, &text::read(&path).ok()?, source);
        Some(Self { path: Some(path), ..agent })
    }

    pub(super) fn read_folder(folder: &Path, source: Source) -> Vec<Self> {
        sorted_entries(folder).into_iter().filter_map(|path| Self::read_file(path, source)).collect()
    }

    /// Settings outrank the role file.
    pub(super) fn configured(self, settings: Option<&SpecialistSettings>) -> Self {
        let Some(settings) = settings.cloned() else { return self };
        Self {
            model: settings.model.or(self.model),
            harness: settings.harness.or(self.harness),
            effort: settings.effort.or(self.effort),
            write_scope: if settings.write_scope.is_empty() { self.write_scope } else { settings.write_scope },
            ..self
        }
    }

    /// Says so if its role file's `effort` is passed over and nothing takes its place.
    pub(crate) fn effort_warning(&self) -> Option<String> {
        let written = text::one_line(self.unknown_effort.as_ref().filter(|_| self.effort.is_none())?, 40);
        let known = text::list(Effort::value_variants());
        Some(format!("`effort: {written}` in the role of `{}` is ignored; it must be one of {known}", self.name))
    }

    /// The name without its `plugin:` part.
    pub(crate) fn short_name(&self) -> &str {
        self.name.rsplit(':').next().unwrap_or(&self.name)
    }
}

/// Empty if the folder is missing.
pub(super) fn sorted_entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
