//! Gates on how much a search or a listing finds.

use super::effects;
use super::expectation::Expectation;
use super::gate::{Expect, Gate};
use super::pipeline::Reading;
use super::program::Role;
use super::shell::{self, Script};

/// `None` where the command's output is not one count.
pub(super) fn measure(script: &Script, expectation: Expectation) -> Option<Gate> {
    let pipeline = script.sole_pipeline()?;
    let reading = Reading::of(pipeline);
    let call = reading.call.as_ref()?;
    // A missing folder must not pass for a search without matches.
    let cd = script.statements[0].pipelines.first().filter(|first| first.text != pipeline.text);
    let cd = cd.map(|cd| format!("{} || exit 3\n", cd.text)).unwrap_or_default();
    let search = pipeline.stages[..=reading.judge].iter().map(shell::Command::text).collect::<Vec<_>>().join(" | ");
    let counts_each_file = call.has_flag('c')
        && (call.has_flag('r')
            || call.operands().count() > 2
            || call.operands().skip(1).any(|file| file.contains(['*', '{'])));
    let (text, expect) = match expectation {
        Expectation::Nothing if call.role() == Role::Searches => (search, Expect::NoMatches),
        Expectation::Nothing => (search, Expect::NoOutput),
        Expectation::AtLeast(_)
            if counts_each_file || call.has_flag('q') || (call.program == "wc" && call.operands().count() > 1) =>
        {
            return None;
        }
        Expectation::AtLeast(least) => {
            let counter = if reading.counts { pipeline.text.to_owned() } else { format!("{search} | wc -l") };
            (
                format!(
                    "read -r found _ < <({counter}); echo \"found $found, wanted at least {least}\"; [ \"${{found:-0}}\" -ge {least} ]"
                ),
                Expect::Success,
            )
        }
        Expectation::Success => return None,
    };
    Some(Gate { side_effects: effects::acts(script), ..Gate::new(cd + &text, expect) })
}
