//! A harness together with the user's settings for it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::adapter::{Adapter, Profile, Screen};
use super::{Call, HarnessError, Invocation, adapters};
use crate::process::CommandSpec;
use crate::project::{HarnessSettings, ModelChoice, Settings};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Harness {
    name: String,
    settings: HarnessSettings,
}

impl Harness {
    pub(crate) fn named(name: &str, settings: &Settings) -> Result<Self, HarnessError> {
        let harness = Self::with_settings(name, settings);
        if harness.is_command() && harness.settings.command.is_none() {
            let known = Self::all(settings).into_iter().map(|harness| harness.name).collect();
            return Err(HarnessError::Unknown { name: name.to_owned(), known });
        }
        Ok(harness)
    }

    /// The configured default, else the first built-in one that is installed, else Claude Code.
    pub(crate) fn default_for(settings: &Settings) -> Result<Self, HarnessError> {
        if let Some(name) = &settings.default_harness {
            return Self::named(name, settings);
        }
        let installed = Self::installed(settings).into_iter().find(|harness| !harness.is_command());
        Ok(installed.unwrap_or_else(|| Self::with_settings(adapters::BUILT_IN[0].profile().name, settings)))
    }

    /// The built-in harnesses in order of preference, then the user's own.
    pub(crate) fn all(settings: &Settings) -> Vec<Self> {
        let configured = settings.harness.keys().map(|name| Self::with_settings(name, settings));
        let own = configured.filter(|harness| harness.is_command() && harness.settings.command.is_some());
        Self::built_in(settings).chain(own).collect()
    }

    pub(crate) fn installed(settings: &Settings) -> Vec<Self> {
        Self::all(settings).into_iter().filter(|harness| harness.locate().is_ok()).collect()
    }

    fn built_in(settings: &Settings) -> impl Iterator<Item = Self> {
        adapters::BUILT_IN.iter().map(|adapter| Self::with_settings(adapter.profile().name, settings))
    }

    fn with_settings(name: &str, settings: &Settings) -> Self {
        Self { name: name.to_owned(), settings: settings.harness.get(name).cloned().unwrap_or_default() }
    }

    /// Only its name, for another machine: its settings may hold keys.
    pub(crate) fn without_settings(&self) -> Self {
        Self { name: self.name.clone(), settings: HarnessSettings::default() }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is a program of the user's, rather than one that planwave knows.
    pub(crate) fn is_command(&self) -> bool {
        adapters::built_in(&self.name).is_none()
    }

    pub(crate) fn can_resume(&self) -> bool {
        self.profile().resumes
    }

    pub(crate) fn provider(&self) -> Option<&str> {
        self.settings.provider.as_deref().or(self.profile().provider)
    }

    /// What to pass as the model. `None` leaves the choice to the program.
    pub(crate) fn model(&self, choice: &ModelChoice) -> Option<String> {
        self.profile().models.resolve(choice, &self.settings)
    }

    /// The program's absolute path.
    pub(crate) fn locate(&self) -> Result<PathBuf, HarnessError> {
        let program = self.program().program;
        let folder = std::env::current_dir().unwrap_or_default();
        which::which_in(&program, self.variable("PATH"), &folder).map(|path| folder.join(path)).map_err(|_| {
            HarnessError::NotInstalled {
                name: self.name.clone(),
                program: program.display().to_string(),
                install: self.settings.command.is_none().then(|| self.profile().install),
            }
        })
    }

    /// What the user should hear before it is started.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let inherited = |name: &&str| !self.settings.env.contains_key(*name) && self.variable(name).is_some();
        let warning = |variable| {
            format!(
                "`{variable}` is set, so `{}` may bill that API key instead of your subscription; \
                 unset it to use your login",
                self.name
            )
        };
        self.profile().billing_variable.filter(inherited).map(warning).into_iter().collect()
    }

    /// The program, its first arguments and the user's variables for it.
    pub(crate) fn program(&self) -> CommandSpec {
        let (program, args) =
            self.settings.command.as_deref().and_then(<[_]>::split_first).unwrap_or((&self.name, &[]));
        CommandSpec { env: self.settings.env.clone(), ..CommandSpec::new(program).args(args) }
    }

    pub(crate) fn extra_args(&self) -> &[String] {
        &self.settings.args
    }

    /// A variable as the program will see it.
    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        self.settings.env.get(name).cloned().or_else(|| std::env::var(name).ok()).filter(|value| !value.is_empty())
    }

    pub(crate) fn takes_role(&self) -> bool {
        self.profile().takes_role
    }

    /// Whether its own screen can serve. A task also needs to hear when the turn is over.
    pub(crate) fn has_screen(&self, conversation: bool) -> bool {
        let screen = self.profile().screen;
        screen == Screen::WithHook || (conversation && screen == Screen::WithoutHook)
    }

    /// Where the program keeps its sessions and its login.
    pub(crate) fn state_paths(&self) -> Vec<PathBuf> {
        let Profile { home_paths, home_variable, .. } = self.profile();
        let home = self.variable("HOME").map(PathBuf::from);
        let in_home = home.iter().flat_map(|home| home_paths.iter().map(|path| home.join(path)));
        in_home.chain(home_variable.and_then(|name| self.variable(name)).map(PathBuf::from)).collect()
    }

    pub(crate) fn invocation(&self, call: &Call) -> Invocation {
        self.adapter().invocation(call)
    }

    pub(super) fn profile(&self) -> &'static Profile {
        self.adapter().profile()
    }

    fn adapter(&self) -> &'static dyn Adapter {
        adapters::named(&self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::ModelClass;

    fn model(name: &str, settings: HarnessSettings, choice: &str) -> Option<String> {
        Harness { name: name.into(), settings }.model(&choice.to_owned().into())
    }

    #[test]
    fn claudes_aliases_reach_no_other_harness() {
        for alias in ["haiku", "sonnet", "opus", "opusplan", "sonnet[1m]"] {
            for name in ["codex", "opencode", "gemini", "aider", "script"] {
                let model = model(name, HarnessSettings::default(), alias).unwrap_or_default();
                assert!(!["haiku", "sonnet", "opus"].iter().any(|word| model.contains(word)), "{name}: {model}");
            }
            assert_eq!(model("claude", HarnessSettings::default(), alias).unwrap(), alias);
        }
    }

    #[test]
    fn the_users_table_and_provider_decide() {
        let settings = HarnessSettings {
            provider: Some("openai".into()),
            models: [(ModelClass::Powerful, "gpt-5".into())].into(),
            ..HarnessSettings::default()
        };
        assert_eq!(model("codex", settings.clone(), "opus").unwrap(), "gpt-5");
        assert_eq!(model("opencode", settings.clone(), "powerful").unwrap(), "openai/gpt-5");
        assert_eq!(model("aider", settings, "ollama/qwen").unwrap(), "ollama/qwen");
        assert_eq!(model("aider", HarnessSettings::default(), "fast"), None);
    }
}
