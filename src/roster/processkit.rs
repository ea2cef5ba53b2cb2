//! processkit's team members, in `context/team-members/SLUG/`.

use std::path::{Path, PathBuf};

use super::agent::sorted_entries;
use super::{Agent, Source};
use crate::project::{Effort, Fields, ModelChoice, ModelClass};
use crate::text;

/// A member's id is this and its slug.
pub(crate) const MEMBER_PREFIX: &str = "TEAMMEMBER-";

pub(super) fn members(root: &Path) -> Vec<Agent> {
    sorted_entries(&root.join("context/team-members")).into_iter().filter_map(member).collect()
}

fn member(folder: PathBuf) -> Option<Agent> {
    let path = folder.join("team-member.md");
    let record = text::read(&path).ok()?;
    let (fields, notes) = Fields::split(&record);
    let fields = fields.including("spec");
    let slug = fields.text("slug").or_else(|| Some(folder.file_name()?.to_str()?.to_owned()))?;

    let seniority = fields.text("default_seniority");
    let job = fields.text("default_role").map(|role| role.trim_start_matches("ROLE-").replace('-', " "));
    let title = [seniority.clone(), job.or(Some("team member".into()))].into_iter().flatten().collect::<Vec<_>>();
    let introduction = format!("{}, {}", fields.text("name").unwrap_or_else(|| slug.clone()), title.join(" "));
    let persona = text::read(&folder.join("persona.md")).unwrap_or_default();
    let parts = [&format!("You are {introduction}."), Fields::split(&persona).1.trim(), notes.trim()];
    let role = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n");

    let agent = Agent::from_fields(&slug, &fields, &role, Source::Processkit);
    let (class, effort) = seniority.as_deref().and_then(calibre).unzip();
    let unavailable = match (fields.flag("active"), fields.text("type").as_deref()) {
        (Some(false), _) => Some("is inactive".to_owned()),
        (_, Some("human")) => Some("is a person".to_owned()),
        _ => None,
    };
    Some(Agent {
        description: text::one_line(&fields.sentence("description").unwrap_or(introduction), usize::MAX),
        model: agent.model.or(class.map(ModelChoice::Class)),
        effort: agent.effort.or(effort),
        path: Some(path),
        unavailable,
        ..agent
    })
}

/// What a seniority asks of the model, where the member names none.
fn calibre(seniority: &str) -> Option<(ModelClass, Effort)> {
    Some(match seniority.to_lowercase().as_str() {
        "junior" => (ModelClass::Fast, Effort::Low),
        "specialist" => (ModelClass::Standard, Effort::Medium),
        "expert" => (ModelClass::Standard, Effort::High),
        "senior" | "principal" => (ModelClass::Powerful, Effort::High),
        _ => return None,
    })
}
