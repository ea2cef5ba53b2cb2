//! What each harness can do on this machine.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::Harness;
use super::adapter::Capability;
use super::adapters::acp::PRESETS;
use crate::process::{Ending, StopFlag, run_limited};
use crate::project::{ModelChoice, ModelClass, Settings};
use crate::text;

const VERSION_LIMIT: Duration = Duration::from_secs(30);

#[derive(Debug, Serialize)]
pub(crate) struct Survey {
    pub name: String,
    pub installed: bool,
    pub default: bool,
    pub path: Option<PathBuf>,
    pub version: Option<String>,
    pub capability: Capability,
    pub provider: Option<String>,
    pub models: std::collections::BTreeMap<ModelClass, String>,
    pub resume: bool,
    pub cannot: &'static [&'static str],
    /// How to get it, if it is missing.
    pub install: Option<&'static str>,
    pub warnings: Vec<String>,
}

/// An agent that can be used over the Agent Client Protocol by its name alone.
#[derive(Debug, Serialize)]
pub(crate) struct Preset {
    pub name: &'static str,
    pub installed: bool,
    pub install: &'static str,
}

pub(crate) fn presets(settings: &Settings) -> Vec<Preset> {
    let is_installed = |name| Harness::named(name, settings).is_ok_and(|harness| harness.locate().is_ok());
    let profiles = PRESETS.iter().map(|preset| &preset.profile);
    profiles.map(|it| Preset { name: it.name, installed: is_installed(it.name), install: it.install }).collect()
}

/// Looks at every harness. Each built-in one that is installed is asked for its version.
pub(crate) fn survey(settings: &Settings) -> Vec<Survey> {
    let default = Harness::default_for(settings).ok();
    let harnesses = Harness::all(settings);
    std::thread::scope(|scope| {
        let start = |harness| {
            let is_default = Some(harness) == default.as_ref();
            scope.spawn(move || look_at(harness, is_default))
        };
        let threads: Vec<_> = harnesses.iter().map(start).collect();
        threads.into_iter().filter_map(|thread| thread.join().ok()).collect()
    })
}

fn look_at(harness: &Harness, default: bool) -> Survey {
    let profile = harness.profile();
    let path = harness.locate().ok();
    let installed = path.is_some();
    let model = |class| Some((class, harness.model(&ModelChoice::Class(class))?));
    Survey {
        name: harness.name().to_owned(),
        installed,
        default,
        path,
        // The user's own program may take any argument as the signal to start work.
        version: (installed && harness.is_known()).then(|| version(harness)).flatten(),
        capability: if installed { profile.capability } else { Capability::IdentityOnly },
        provider: harness.provider().map(str::to_owned),
        models: [ModelClass::Fast, ModelClass::Standard, ModelClass::Powerful].into_iter().filter_map(model).collect(),
        resume: profile.resumes,
        cannot: profile.cannot,
        install: (!installed && harness.is_known()).then_some(profile.install),
        warnings: if installed { harness.warnings() } else { Vec::new() },
    }
}

fn version(harness: &Harness) -> Option<String> {
    let command = harness.program().args(["--version"]).to_command();
    let finished = run_limited(command, None, VERSION_LIMIT, &StopFlag::default()).ok()?;
    let output = (finished.ending == Ending::Exited(0)).then(|| text::printable(&finished.output))?;
    // Warnings come first, so the last line that has a number is the answer.
    let words = output.lines().rev().flat_map(str::split_whitespace).map(|word| word.trim_start_matches('v'));
    words.into_iter().find(|word| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.')).map(Into::into)
}
