//! The built-in prompts, and a project's own versions of them.

use std::collections::BTreeMap;
use std::io;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::{Deserialize, Serialize};

use crate::error::{At, ErrorKind, Fault, FileError};
use crate::project::Project;
use crate::text;

const OVERRIDES: &str = ".planning/templates";

const BUILT_IN: &[(&str, &str)] = &[
    ("task", include_str!("../../templates/task.md")),
    ("reading", include_str!("../../templates/reading.md")),
    ("verifier", include_str!("../../templates/verifier.md")),
    ("planner", include_str!("../../templates/planner.md")),
    ("plan-checker", include_str!("../../templates/plan-checker.md")),
    ("planning-phase", include_str!("../../templates/planning-phase.md")),
    ("review", include_str!("../../templates/review.md")),
    ("fix", include_str!("../../templates/fix.md")),
    ("conflict", include_str!("../../templates/conflict.md")),
    ("repair-ci", include_str!("../../templates/repair-ci.md")),
    ("architect", include_str!("../../templates/architect.md")),
    ("ticket-agent", include_str!("../../templates/ticket-agent.md")),
    ("member", include_str!("../../templates/member.md")),
];

#[derive(Debug, thiserror::Error)]
pub(crate) enum PromptError {
    #[error(transparent)]
    Unreadable(#[from] FileError),
    #[error("`{0}` is empty, so agents would be told nothing")]
    Empty(String),
    #[error("could not fill in the `{name}` prompt")]
    Template { name: String, source: minijinja::Error },
}

impl Fault for PromptError {
    fn class(&self) -> (ErrorKind, &'static str) {
        (ErrorKind::Usage, "invalid_template")
    }

    fn help(&self) -> Option<String> {
        Some(format!("correct the file in `{OVERRIDES}/`, or delete it to use the built-in prompt"))
    }
}

/// Holds only the overrides, so that it travels cheaply with a job.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Templates(BTreeMap<String, String>);

impl Templates {
    /// Reads the project's overrides, and refuses a broken one before anything is started.
    pub(crate) fn load(project: &Project) -> Result<Self, PromptError> {
        let mut overrides = BTreeMap::new();
        for &(name, _) in BUILT_IN {
            let path = project.root.join(file_of(name));
            let source = match text::read(&path) {
                Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                    continue;
                }
                read => read.at("read", &path)?,
            };
            if source.trim().is_empty() {
                return Err(PromptError::Empty(file_of(name)));
            }
            environment()
                .and_then(|mut environment| environment.add_template_owned(file_of(name), source.clone()))
                .map_err(|source| PromptError::Template { name: name.into(), source })?;
            overrides.insert(name.to_owned(), source);
        }
        Ok(Self(overrides))
    }

    /// Whether a template shows a variable, as every built-in one does.
    pub(super) fn uses(&self, name: &str, variable: &str) -> bool {
        let (Some(source), Ok(environment)) = (self.0.get(name), environment()) else { return true };
        environment.template_from_str(source).is_ok_and(|own| own.undeclared_variables(false).contains(variable))
    }

    /// Fills in `templates/NAME.md`. A variable that `values` lacks is an error.
    pub(crate) fn render(&self, name: &str, values: &impl Serialize) -> Result<String, PromptError> {
        let built_in = BUILT_IN.iter().find(|(known, _)| *known == name).map(|(_, source)| *source);
        let render = || {
            let source = self.0.get(name).map(String::as_str).or(built_in);
            let source = source.ok_or(minijinja::ErrorKind::TemplateNotFound)?;
            environment()?.render_named_str(&file_of(name), source, Serde(values))
        };
        render().map_err(|source| PromptError::Template { name: name.into(), source })
    }
}

fn file_of(name: &str) -> String {
    format!("{OVERRIDES}/{name}.md")
}

fn environment() -> Result<Environment<'static>, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).keep_trailing_newline(true).build()?);
    Ok(environment)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_verifier_gets_every_item_and_the_form_of_its_answer() {
        let values =
            json!({"phase": "7", "plans": ["a.md"], "items": [{"id": 1, "plan": "07-01", "text": "{{ x }} <b>"}]});
        let prompt = Templates::default().render("verifier", &values).unwrap();
        assert!(prompt.contains("<items>\n1. (plan 07-01) {{ x }} <b>\n</items>"), "{prompt}");
        assert!(prompt.contains(r#"{"verdicts": [{"id": 1, "verdict""#), "{prompt}");
    }

    #[test]
    fn a_missing_variable_is_an_error() {
        let templates = Templates::default();
        assert!(templates.render("conflict", &json!({"plan": "a.md", "files": ["b"]})).unwrap().contains("- b\n"));
        assert!(templates.render("conflict", &json!({"files": ["b"]})).is_err());
    }
}
