//! From a model class or name to what a harness understands.

use crate::project::{HarnessSettings, ModelChoice, ModelClass};

/// The fast, the standard and the powerful model.
type Classes = [&'static str; 3];

pub(super) const OPENAI: Classes = ["gpt-6-luna", "gpt-6.2-sol", "gpt-6.3-astra"];
const ANTHROPIC: Classes = ["claude-haiku-5-5", "claude-sonnet-5-5", "claude-opus-5-5"];
const GOOGLE: Classes = ["gemini-3.5-flash-lite", "gemini-3.8-flash", "gemini-3.1-pro-preview"];

#[derive(Clone, Copy)]
pub(super) enum Models {
    /// Claude Code's aliases.
    Claude,
    Fixed(Classes),
    /// Named `provider/model`. Without a `provider` setting, a class leaves the choice to the program.
    ByProvider,
}

impl Models {
    pub(super) fn resolve(&self, choice: &ModelChoice, settings: &HarnessSettings) -> Option<String> {
        let class = match choice {
            ModelChoice::Class(class) => *class,
            ModelChoice::Named(name) => match claude_alias(name) {
                Some(class) if !matches!(self, Self::Claude) => class,
                _ => return Some(self.qualify(name, settings)),
            },
        };
        let name = settings.models.get(&class).map(String::as_str);
        let name = name.or_else(|| Some(self.classes(settings)?[class as usize]))?;
        Some(self.qualify(name, settings))
    }

    fn classes(&self, settings: &HarnessSettings) -> Option<Classes> {
        match (self, settings.provider.as_deref()) {
            (Self::Claude, _) => Some(["haiku", "sonnet", "opus"]),
            (Self::Fixed(classes), _) => Some(*classes),
            (Self::ByProvider, Some("anthropic")) => Some(ANTHROPIC),
            (Self::ByProvider, Some("openai")) => Some(OPENAI),
            (Self::ByProvider, Some("google" | "gemini")) => Some(GOOGLE),
            (Self::ByProvider, _) => None,
        }
    }

    fn qualify(&self, name: &str, settings: &HarnessSettings) -> String {
        match (self, &settings.provider) {
            (Self::ByProvider, Some(provider)) if !name.contains('/') => format!("{provider}/{name}"),
            _ => name.to_owned(),
        }
    }
}

/// The class of an alias that only Claude Code knows, such as `opusplan` or `sonnet[1m]`.
fn claude_alias(name: &str) -> Option<ModelClass> {
    match name.trim_end_matches("[1m]") {
        "opusplan" | "fable" | "best" => Some(ModelClass::Powerful),
        name => name.parse().ok(),
    }
}
