//! `planwave harnesses`

use std::fmt::Write;

use console::style;
use serde::Serialize;

use super::context::Context;
use super::output::Exit;
use crate::error::Error;
use crate::harness::{Preset, Survey, presets, survey};
use crate::text;

/// Show which agent CLIs are installed, and what each can and cannot do
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  planwave harnesses\n  planwave harnesses --json")]
pub(super) struct Args {}

#[derive(Serialize)]
struct Listing {
    harnesses: Vec<Survey>,
    acp_presets: Vec<Preset>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let settings = context.project()?.settings;
        let harnesses = survey(&settings);
        harnesses.iter().flat_map(|harness| &harness.warnings).for_each(|warning| context.out.warn(warning));
        let listing = Listing { harnesses, acp_presets: presets(&settings) };
        context.out.result(&listing, |listing| render(&listing.harnesses) + &render_presets(&listing.acp_presets));
        Ok(Exit::Done)
    }
}

fn render_presets(presets: &[Preset]) -> String {
    let width = presets.iter().map(|preset| preset.name.len()).max().unwrap_or(0);
    let mut out = String::from("\nOver the Agent Client Protocol:\n");
    for Preset { name, installed, install } in presets {
        let state = if *installed { style("ready").green() } else { style(*install).dim() };
        let _ = writeln!(out, "{}  {state}", style(format!("{name:width$}")).bold());
    }
    out
}

fn render(harnesses: &[Survey]) -> String {
    let width = harnesses.iter().map(|harness| harness.name.chars().count()).max().unwrap_or(0);
    let mut out = String::new();
    for harness in harnesses {
        let name = style(format!("{:width$}", text::printable(&harness.name))).bold();
        let state = match (&harness.version, harness.installed) {
            (Some(version), _) => style(format!("installed, {version}")).green(),
            (None, true) => style("installed".into()).green(),
            (None, false) => style("not installed".into()).dim(),
        };
        let default = if harness.default { "  (default)" } else { "" };
        let _ = writeln!(out, "{name}  {state:22}  {}{default}", harness.capability);

        let models: Vec<_> = harness.models.iter().map(|(class, model)| format!("{class} = {model}")).collect();
        let details = [
            ("install", harness.install.unwrap_or_default().to_owned()),
            ("models", if harness.installed { models.join(", ") } else { String::new() }),
            ("cannot", harness.cannot.join("; ")),
        ];
        for (label, detail) in details.iter().filter(|(_, detail)| !detail.is_empty()) {
            let _ = writeln!(out, "{:width$}  {} {}", "", style(format!("{label}:")).dim(), text::printable(detail));
        }
    }
    out
}
