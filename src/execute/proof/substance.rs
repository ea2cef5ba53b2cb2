//! Whether an attempt has done any work.

use std::sync::LazyLock;

use regex::Regex;

use super::examination::Examination;
use crate::error::Error;
use crate::plan::Task;
use crate::verify;

static ABOUT_FORM: LazyLock<Regex> = LazyLock::new(|| {
    let words = concat!(
        r"(?i-u)\b(?:(?:doc|code|inline|header|explanatory|todo)[ -]comments?|docstrings?|[jt]sdoc|(?:java|rust|go)doc",
        r"|(?:add|write|update|remove|fix|correct|delete|improve|translate)\w* (?:\w+ ){0,2}comments?\b(?:\.|$| (?:to|in|on|from|that|explaining|above|at)\b)",
        r"|documentation\b|document (?:`|(?:the|all|each|every|how|why|what|that|public|its|it|them)\b)|indentation|re-?indent",
        r"|(?:code|source|fix|clean up|consistent|apply|run) (?:the )?(?:formatt(?:ing|er)|white ?space)|prettier|(?:rust|go)fmt",
        r"|cargo fmt|(?:re-?)?format (?:the |all )*(?:code|sources?|files?|codebase|project|repo|[\w/-]+\.\w+)|re-?format",
        r"|line endings|blank lines?|trailing (?:white ?space|spaces|newlines?)|white ?space(?:[ -]only| clean)",
        r"|(?:licen[cs]e|copyright|spdx) (?:header|notice)|typos?\b)|^(?:comment|annotate|indent|document|format (?:with|using))\b",
    );
    Regex::new(words).expect("the pattern is valid")
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::execute) enum Substance {
    Nothing,
    /// Comments or white space, which the task is not about.
    OnlyForm,
    Work,
}

pub(in crate::execute) fn substance(of: Examination) -> Result<Substance, Error> {
    let changes = of.changes.kept();
    if changes.is_empty() {
        return Ok(Substance::Nothing);
    }
    for change in changes {
        let edit = of.edit(change)?;
        if edit.is_none_or(|edit| verify::is_substantial(&edit.path, edit.old.as_deref(), edit.new.as_deref())) {
            return Ok(Substance::Work);
        }
    }
    Ok(if is_about_form(of.task) { Substance::Work } else { Substance::OnlyForm })
}

/// Only its name and its first sentence count, since many tasks ask for comments besides their work.
fn is_about_form(task: &Task) -> bool {
    let first_sentence = task.action().split(". ").next().and_then(|text| text.lines().next()).unwrap_or_default();
    [crate::plan::without_label(&task.name), first_sentence].into_iter().any(|text| ABOUT_FORM.is_match(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_is_about_form_if_it_begins_with_that() {
        for (text, expected) in [
            ("Add a comment explaining the retry", true),
            ("Write JSDoc for the public API", true),
            ("Remove trailing white space", true),
            ("Format the sources", true),
            ("Document the retry rules", true),
            ("Document Price API", true),
            ("Format with black", true),
            ("Fix formatting in price.js", true),
            ("Add currency formatting to total()", false),
            ("Implement document upload", false),
            ("Format prices in euros", false),
            ("Strip trailing slashes and trim whitespace from names", false),
            ("Add the comments table", false),
            ("Parse dates in ISO format", false),
        ] {
            assert_eq!(ABOUT_FORM.is_match(text), expected, "{text}");
        }
    }
}
