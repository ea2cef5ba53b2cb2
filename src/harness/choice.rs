//! A harness together with the user's settings for it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::adapter::{Adapter, Counts, Profile, Screen};
use super::adapters::acp::{self, Acp};
use super::{Call, HarnessError, Invocation, adapters};
use crate::event::Usage;
use crate::process::CommandSpec;
use crate::project::{Backend, HarnessSettings, ModelChoice, ModelClass, Settings};

/// The entry of `prices` for any model without one of its own.
const ANY_MODEL: &str = "default";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Harness {
    name: String,
    settings: HarnessSettings,
}

impl Harness {
    pub(crate) fn named(name: &str, settings: &Settings) -> Result<Self, HarnessError> {
        let harness = Self::with_settings(name, settings);
        if !harness.has_program() {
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

    pub(crate) fn named_or_default(name: Option<&str>, settings: &Settings) -> Result<Self, HarnessError> {
        name.map_or_else(|| Self::default_for(settings), |name| Self::named(name, settings))
    }

    /// The harness for a job that ends in a verdict: the one `named` for it, or else the run's if it is installed.
    /// A `command` harness is never assumed to be able to judge.
    pub(crate) fn for_judging(
        named: Option<&str>,
        of_run: Option<&str>,
        settings: &Settings,
    ) -> Result<Option<Self>, HarnessError> {
        if let Some(name) = named {
            return Self::named(name, settings).map(Some);
        }
        let usual = Self::named_or_default(of_run, settings);
        Ok(usual.ok().filter(|harness| !harness.is_command() && harness.locate().is_ok()))
    }

    /// The built-in harnesses in order of preference, then the user's own.
    pub(crate) fn all(settings: &Settings) -> Vec<Self> {
        let configured = settings.harness.keys().map(|name| Self::with_settings(name, settings));
        let own = configured.filter(|harness| adapters::built_in(&harness.name).is_none() && harness.has_program());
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

    /// Whether it is a plain program of the user's, which need not be an agent that understands any prompt.
    pub(crate) fn is_command(&self) -> bool {
        adapters::built_in(&self.name).is_none() && self.acp().is_none()
    }

    /// Whether it runs a program that planwave knows.
    pub(super) fn is_known(&self) -> bool {
        self.acp().map_or(!self.is_command(), |acp| self.settings.command.is_none() && !acp.command.is_empty())
    }

    fn has_program(&self) -> bool {
        self.is_known() || self.settings.command.is_some()
    }

    fn acp(&self) -> Option<&'static Acp> {
        let program = self.settings.command.as_ref().and_then(|command| command.first()).map(String::as_str);
        if self.settings.speaks_acp() {
            Some(acp::serving(&self.name, program))
        } else {
            acp::preset(&self.name).filter(|_| program.is_none())
        }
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

    /// Whether the user's own arguments for it name a model.
    pub(crate) fn is_given_a_model(&self) -> bool {
        let first_args = self.settings.command.iter().flatten().filter(|_| !self.is_command());
        let mut flags = first_args.chain(&self.settings.args).filter_map(|word| word.split('=').next());
        flags.any(|flag| ["-m", "--model", "model"].contains(&flag))
    }

    /// Adds the cost by the user's prices, where the program gave none.
    pub(crate) fn priced(&self, model: Option<&str>, usage: Usage) -> Usage {
        self.price_entry(model).map_or(usage, |entry| self.settings.prices[entry].apply(usage))
    }

    /// The key in `prices` that holds for a model: its name, its class or the default.
    fn price_entry(&self, model: Option<&str>) -> Option<&String> {
        let mut keys = self.settings.prices.keys();
        let is_meant = |key: &&String| model.is_some() && self.model(&(*key).clone().into()).as_deref() == model;
        let by_name = keys.clone().filter(is_meant).min_by_key(|key| key.parse::<ModelClass>().is_ok());
        by_name.or_else(|| keys.find(|key| *key == ANY_MODEL))
    }

    /// Says so if a budget cannot count its work with this model, or may not.
    pub(crate) fn budget_warning(&self, model: Option<&str>, backend: Backend) -> Option<String> {
        let name = &self.name;
        let counts = match (self.profile().counts, backend == Backend::Tmux && self.has_screen(false)) {
            (Counts::Cost, true) => Counts::Tokens,
            (Counts::Tokens, true) => Counts::Nothing,
            (counts, _) => counts,
        };
        let prices = format!("give `{}` a price under `[harness.{name}.prices]`", model.unwrap_or(ANY_MODEL));
        match (counts, self.price_entry(model)) {
            (Counts::Cost, _) | (Counts::Tokens | Counts::Unknown, Some(_)) => None,
            (Counts::Tokens, None) => {
                Some(format!("`{name}` reports tokens but no cost, so the budget cannot count its work; {prices}"))
            }
            (Counts::Unknown, None) => Some(format!(
                "the budget counts `{name}` only if it reports its cost; if it reports tokens alone, {prices}"
            )),
            (Counts::Nothing, _) => {
                Some(format!("`{name}` reports neither tokens nor cost here, so the budget cannot count its work"))
            }
        }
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
        let preset = || Some(self.acp()?.command.iter().map(|&word| word.to_owned()).collect());
        let words: Vec<String> = self.settings.command.clone().or_else(preset).unwrap_or_default();
        let (program, args) = words.split_first().unwrap_or((&self.name, &[]));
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
        let mut run = self.adapter().invocation(call);
        if let Some(turn) = &mut run.turn {
            turn.auth_method.clone_from(&self.settings.auth_method);
        }
        run
    }

    pub(super) fn profile(&self) -> &'static Profile {
        self.adapter().profile()
    }

    fn adapter(&self) -> &'static dyn Adapter {
        match self.acp() {
            Some(acp) => acp,
            None => adapters::named(&self.name),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
