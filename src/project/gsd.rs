//! GSD's own `.planning/config.json`: the lowest layer of settings, and the choices that only GSD has.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::paths::WORKSTREAMS;
use super::{ModelChoice, ModelClass, Numbering, PLANNING};
use crate::diagnostic::{Diagnostic, Location, suggest};
use crate::text;

/// The keys that take one of a few words, each with its section, its words and the default.
const CHOICES: [(&str, &str, &[&str], &str); 3] = [
    ("", "model_profile", &["quality", "balanced", "budget", "adaptive", "inherit"], "balanced"),
    ("git", "branching_strategy", &["none", "phase", "milestone"], "none"),
    ("workflow", "verifier", &["true", "false"], "true"),
];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct GsdConfig {
    /// Whether summaries and tracking files are committed.
    pub commit_docs: bool,
    /// Whether an agent judges a finished phase's truths.
    pub verifier: bool,
    pub executor_model: Option<ModelChoice>,
    /// Whether the user chose that model, or asked for a cheap one, so that no stronger one may stand in.
    pub executor_model_is_fixed: bool,
    pub verifier_model: Option<ModelChoice>,
    pub planner_model: Option<ModelChoice>,
    pub plan_checker_model: Option<ModelChoice>,
    /// Whether a second agent checks a planner's plans.
    pub plan_check: bool,
    /// Whether a plan's `agent_hint` chooses its agent.
    pub agent_hints: bool,
    /// The `SKILL.md` files that each agent should read, by its name: from the root, or absolute.
    pub skills: BTreeMap<String, Vec<PathBuf>>,
    pub numbering: Numbering,
    /// The one that the user is in.
    pub(super) workstream: Option<String>,
    pub(super) branching: Branching,
    /// What the file says about our own settings, under our names.
    pub(super) settings: Map<String, Value>,
}

/// Each strategy with its template.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Branching {
    None,
    Phase(String),
    Milestone(String),
}

impl GsdConfig {
    /// A file that cannot be read gives a warning and GSD's defaults, as in GSD.
    pub(super) fn read(root: &Path, warnings: &mut Vec<Diagnostic>) -> Self {
        let mut config = Config::read(root, Path::new(PLANNING), warnings);
        let workstream = active_workstream(root, warnings);
        if let Some(name) = &workstream {
            overlay(&mut config.0, Config::read(root, &Path::new(PLANNING).join(WORKSTREAMS).join(name), warnings).0);
        }
        Self { skills: config.skills(root, warnings), workstream, ..Self::from(&config) }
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
        // Only the budget profile has a fast verifier, and it is the one that saves on planning too.
        let planner =
            verifier.map(|class| if class == ModelClass::Fast { ModelClass::Standard } else { ModelClass::Powerful });
        let template = |key, default: &str| config.text("git", key).unwrap_or(default).to_owned();
        Self {
            commit_docs: config.flag("planning", "commit_docs").unwrap_or(true),
            verifier: config.flag("workflow", "verifier").unwrap_or(true),
            executor_model: config.model("gsd-executor", "execution", executor),
            executor_model_is_fixed: config.model("gsd-executor", "execution", None).is_some()
                || config.text("", "model_profile").is_some_and(|profile| profile.eq_ignore_ascii_case("budget"))
                || config.0["resolve_model_ids"] == "omit",
            planner_model: config.model("gsd-planner", "planning", planner),
            plan_checker_model: config.model("gsd-plan-checker", "verification", verifier),
            plan_check: config.flag("workflow", "plan_check").unwrap_or(true),
            verifier_model: config.model("gsd-verifier", "verification", verifier),
            agent_hints: config.flag("workflow", "agent_hint_routing").unwrap_or(true),
            skills: BTreeMap::new(),
            numbering: Numbering {
                code: config.text("", "project_code").map(str::to_owned),
                by_milestone: config.text("", "phase_id_convention") == Some("milestone-prefixed"),
            },
            workstream: None,
            branching: match config.text("git", "branching_strategy").map(str::to_lowercase).as_deref() {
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
    fn read(root: &Path, folder: &Path, warnings: &mut Vec<Diagnostic>) -> Self {
        let path = folder.join("config.json");
        let Some(text) = text::read(&root.join(&path)).ok().filter(|text| !text.trim().is_empty()) else {
            return Self(Value::Null);
        };
        let value = serde_json::from_str(&text).map_err(|error| warnings.push(unreadable(&path, &text, &error)));
        let config = Self(value.unwrap_or_default());
        for (section, key, words, default) in CHOICES {
            let value = Some(config.get(section, key)).filter(|value| !value.is_null());
            let written =
                value.map(|value| value.as_str().map_or_else(|| value.to_string(), |text| text.trim().into()));
            let Some(written) = written.filter(|written| !words.contains(&written.to_lowercase().as_str())) else {
                continue;
            };
            let start = text.find(&format!("\"{key}\"")).unwrap_or(0);
            let message =
                format!("`{key}` cannot be `{}`, so it is taken as `{default}`", text::one_line(&written, 40));
            let help = match suggest(&written, words.iter().copied()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("it takes {}", text::list(words)),
            };
            let location = Location::of(&path, &text, start..start + key.len() + 2);
            warnings.push(Diagnostic::warning("config-unknown-value", &location, message).with_help(help));
        }
        config
    }

    /// `agent_skills` gives each agent folders of the project, or `global:NAME` for one of the user's.
    fn skills(&self, root: &Path, warnings: &mut Vec<Diagnostic>) -> BTreeMap<String, Vec<PathBuf>> {
        let mut skills: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (agent, listed) in self.0["agent_skills"].as_object().into_iter().flatten() {
            let entries = listed.as_array().map_or(std::slice::from_ref(listed), Vec::as_slice);
            for entry in entries.iter().filter_map(Value::as_str) {
                match skill_file(root, entry) {
                    Some(file) => skills.entry(agent.clone()).or_default().push(file),
                    None => {
                        let message =
                            format!("`agent_skills` gives `{agent}` the skill `{entry}`, which was not found");
                        let file = Location::file(Path::new(PLANNING).join("config.json"));
                        let help = "name a folder of the project that holds a `SKILL.md`, or `global:NAME`";
                        warnings.push(Diagnostic::warning("skill-missing", &file, message).with_help(help));
                    }
                }
            }
        }
        skills
    }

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
        match self.text("", "model_profile").map(str::to_lowercase).as_deref() {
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

/// A workstream's config outranks the project's, key by key.
fn overlay(base: &mut Value, over: Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            over.into_iter().for_each(|(key, value)| overlay(base.entry(key).or_insert(Value::Null), value));
        }
        (_, Value::Null) => {}
        (base, over) => *base = over,
    }
}

/// As in GSD, a name without a folder is ignored.
fn active_workstream(root: &Path, warnings: &mut Vec<Diagnostic>) -> Option<String> {
    let pointer = Path::new(PLANNING).join("active-workstream");
    let named = [std::env::var("GSD_WORKSTREAM").ok(), text::read(&root.join(&pointer)).ok()];
    let name = named.iter().flatten().map(|name| name.trim()).find(|name| !name.is_empty())?;
    if is_inside(name) && !name.contains('/') && root.join(PLANNING).join(WORKSTREAMS).join(name).is_dir() {
        return Some(name.to_owned());
    }
    let message = format!("the active workstream `{}` has no folder, so none is active", text::one_line(name, 40));
    let warning = Diagnostic::warning("workstream-missing", &Location::file(pointer), message);
    warnings.push(warning.with_help("correct this file or `GSD_WORKSTREAM`"));
    None
}

fn skill_file(root: &Path, entry: &str) -> Option<PathBuf> {
    let folders = match entry.strip_prefix("global:") {
        Some(name) if is_inside(name) => {
            let homes = [".claude", ".codex", ".gemini", ".config/opencode", ".agents"];
            let homes = homes.iter().filter_map(|folder| Some(std::env::home_dir()?.join(folder)));
            let chosen = std::env::var_os("CLAUDE_CONFIG_DIR").map(PathBuf::from);
            chosen.into_iter().chain(homes).map(|home| home.join("skills").join(name)).collect()
        }
        None if is_inside(entry) => vec![entry.trim_start_matches("./").trim_end_matches("/SKILL.md").into()],
        _ => Vec::new(),
    };
    folders.iter().map(|folder: &PathBuf| folder.join("SKILL.md")).find(|file| root.join(file).is_file())
}

fn is_inside(path: &str) -> bool {
    Path::new(path).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) && path != "."
}

/// Lowercase ASCII words between hyphens.
pub(crate) fn slug_of(text: &str) -> String {
    let words: Vec<_> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-").to_lowercase()
}
