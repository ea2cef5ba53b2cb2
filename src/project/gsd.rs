//! GSD's own `.planning/config.json`: the lowest layer of settings, and the choices that only GSD has.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Fields, ModelChoice, ModelClass, PLANNING, Phase, Project};
use crate::diagnostic::{Diagnostic, Location};
use crate::text;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct GsdConfig {
    /// Whether summaries and tracking files are committed.
    pub commit_docs: bool,
    /// Whether an agent judges a finished phase's truths.
    pub verifier: bool,
    pub executor_model: Option<ModelChoice>,
    pub verifier_model: Option<ModelChoice>,
    branching: Branching,
    /// What the file says about our own settings, under our names.
    pub(super) settings: Map<String, Value>,
}

/// Each strategy with its template.
#[derive(Debug, Clone, Serialize, Deserialize)]
enum Branching {
    None,
    Phase(String),
    Milestone(String),
}

impl GsdConfig {
    /// A file that cannot be read gives a warning and GSD's defaults, as in GSD.
    pub(super) fn read(root: &Path, warnings: &mut Vec<Diagnostic>) -> Self {
        let path = Path::new(PLANNING).join("config.json");
        let text = text::read(&root.join(&path)).ok().filter(|text| !text.trim().is_empty());
        let config = text.and_then(|text| {
            serde_json::from_str(&text).map_err(|error| warnings.push(unreadable(&path, &text, &error))).ok()
        });
        Self::from(&Config(config.unwrap_or_default()))
    }

    /// The branch that GSD's strategy wants this phase on.
    pub(crate) fn branch_for(&self, project: &Project, phase: &Phase) -> Option<String> {
        let (template, slug) = match &self.branching {
            Branching::None => return None,
            Branching::Phase(template) => (template, Some(phase.slug.clone())),
            Branching::Milestone(template) => (template, None),
        };
        let (version, name) = milestone(project);
        let slug = Some(slug_of(&slug.unwrap_or(name))).filter(|slug| !slug.is_empty());
        let branch = template.replace("{phase}", phase.number.as_str()).replace("{milestone}", &version);
        Some(branch.replace("{slug}", slug.as_deref().unwrap_or("phase")))
    }

    pub(crate) fn branch_per_phase(&self) -> bool {
        matches!(self.branching, Branching::Phase(_))
    }
}

impl Default for GsdConfig {
    fn default() -> Self {
        Self::from(&Config(Value::Null))
    }
}

impl From<&Config> for GsdConfig {
    fn from(config: &Config) -> Self {
        let (executor, verifier) = config.profile().unzip();
        let template = |key, default: &str| config.text("git", key).unwrap_or(default).to_owned();
        Self {
            commit_docs: config.flag("planning", "commit_docs").unwrap_or(true),
            verifier: config.flag("workflow", "verifier").unwrap_or(false),
            executor_model: config.model("gsd-executor", "execution", executor),
            verifier_model: config.model("gsd-verifier", "verification", verifier),
            branching: match config.text("git", "branching_strategy") {
                Some("phase") => Branching::Phase(template("phase_branch_template", "gsd/phase-{phase}-{slug}")),
                Some("milestone") => {
                    Branching::Milestone(template("milestone_branch_template", "gsd/{milestone}-{slug}"))
                }
                _ => Branching::None,
            },
            settings: config.settings(),
        }
    }
}

/// The file as written; `Null` if there is none.
struct Config(Value);

impl Config {
    /// GSD takes most keys at the top level as well as in their section.
    fn get(&self, section: &str, key: &str) -> &Value {
        Some(&self.0[key]).filter(|value| !value.is_null()).unwrap_or(&self.0[section][key])
    }

    fn text(&self, section: &str, key: &str) -> Option<&str> {
        self.get(section, key).as_str().map(str::trim).filter(|text| !text.is_empty())
    }

    fn flag(&self, section: &str, key: &str) -> Option<bool> {
        scalar(self.get(section, key))
    }

    /// The classes of the executor and the verifier.
    fn profile(&self) -> Option<(ModelClass, ModelClass)> {
        use ModelClass::{Fast, Powerful, Standard};

        if self.0.is_null() || self.0["resolve_model_ids"] == "omit" {
            return None;
        }
        match self.0["model_profile"].as_str().map(str::to_lowercase).as_deref() {
            Some("inherit") => None,
            Some("quality") => Some((Powerful, Standard)),
            Some("budget") => Some((Standard, Fast)),
            _ => Some((Standard, Standard)),
        }
    }

    fn model(&self, agent: &str, stage: &str, profile: Option<ModelClass>) -> Option<ModelChoice> {
        let chosen = self.0["model_overrides"][agent].as_str().or(self.0["models"][stage].as_str());
        chosen.map_or(profile.map(ModelChoice::Class), ModelChoice::unless_inherited)
    }

    fn settings(&self) -> Map<String, Value> {
        let parallel = &self.0["parallelization"];
        let jobs = match scalar(parallel).or(scalar(&parallel["enabled"])) {
            Some(false) => Some(1),
            _ => scalar::<u32>(&parallel["max_concurrent_agents"]).filter(|&jobs| jobs > 0),
        };
        let in_place = self.flag("workflow", "use_worktrees") == Some(false);
        let settings = [
            ("jobs", jobs.map(Value::from)),
            ("isolation", in_place.then(|| "none".into())),
            ("auto", self.flag("workflow", "auto_advance").map(Value::from)),
            ("build_command", self.text("workflow", "build_command").map(Value::from)),
            ("test_command", self.text("workflow", "test_command").map(Value::from)),
        ];
        settings.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
    }
}

/// A boolean or a number, also where it was written in quotes.
fn scalar<T: std::str::FromStr>(value: &Value) -> Option<T> {
    value.as_str().map_or_else(|| value.to_string(), str::to_lowercase).trim_end_matches(".0").parse().ok()
}

fn unreadable(path: &Path, text: &str, error: &serde_json::Error) -> Diagnostic {
    let mut lines = text.split_inclusive('\n');
    let start: usize = lines.by_ref().take(error.line().saturating_sub(1)).map(str::len).sum();
    let end = start + lines.next().unwrap_or_default().trim_end().len();
    let message = format!("GSD's config is not valid JSON, so none of it applies: {error}");
    Diagnostic::warning("config-unreadable", &Location::of(path, text, start..end), message)
}

/// The current milestone's version and name: from STATE.md, else from the roadmap's first unfolded heading with one.
fn milestone(project: &Project) -> (String, String) {
    let state = text::read(&project.planning().join("STATE.md")).unwrap_or_default();
    let (state, _) = Fields::split(&state);
    let stated = state
        .text("milestone")
        .map(|version| (version, state.text("milestone_name").unwrap_or_else(|| "milestone".into())));
    stated.or_else(|| project.roadmap().milestone).unwrap_or_else(|| ("v1.0".into(), "milestone".into()))
}

/// Lowercase ASCII words between hyphens.
pub(crate) fn slug_of(text: &str) -> String {
    let words: Vec<_> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-").to_lowercase()
}
