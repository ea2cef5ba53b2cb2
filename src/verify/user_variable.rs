//! Recognises a check that failed for want of a variable which the plan leaves to the user.

use regex::Regex;

use super::Site;
use crate::event::{CheckResult, CheckRun};
use crate::plan::{Service, TestOutcome};

/// Such a check could not run, and another attempt would not help.
pub(crate) fn blame_unset_variable(run: CheckRun, services: &[Service], site: &Site) -> CheckRun {
    // Tests can do without the real key, and a search for its name is about the task's files.
    if run.result != CheckResult::Failed || run.tests == Some(TestOutcome::Failed) || run.command.contains("grep") {
        return run;
    }
    let Some((_, output)) = run.detail.split_once('\n') else { return run };
    let is_unset =
        |name: &str| !site.env.contains_key(name) && std::env::var_os(name).is_none_or(|value| value.is_empty());
    let mut names = services.iter().flat_map(|service| &service.variables).map(|variable| variable.what.as_str());
    let Some(name) = names.find(|name| is_unset(name) && complains_of(output, name)) else { return run };
    let detail = format!("`{name}` is not set, and the plan's `user_setup` leaves that to you\n{output}");
    CheckRun::new(&run.command, CheckResult::CouldNotRun, detail)
}

fn complains_of(output: &str, name: &str) -> bool {
    const VARIABLE: &str = r"(?:env\w* )?(?:var\w*:? )?";
    const LACKING: &str = "not set|unset|must be set|required|missing|unbound variable|parameter (?:null or )?not set";
    let name = format!(r#"['"`$]?\b{}\b['"`]?"#, regex::escape(name));
    let complaint = format!(
        r"(?i-u){name}:? {VARIABLE}(?:is )?(?:{LACKING})|(?:missing|KeyError):? (?:required )?{VARIABLE}{name}"
    );
    let Ok(complaint) = Regex::new(&complaint) else { return false };
    // "Throws when KEY is not set" is a test's name, and "KEY is missing from README.md" the task's omission.
    let is_about_else = |line: &str| {
        let has = |words: &[&str]| line.split(' ').any(|word| words.contains(&word));
        has(&["when", "if", "should"]) || has(&["from", "in"]) && !line.contains("environment")
    };
    output.lines().any(|line| complaint.is_match(line) && !is_about_else(&line.to_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_complaint_is_told_from_a_mention() {
        for (output, complains) in [
            ("PAY_KEY is not set", true),
            ("t.sh: line 2: PAY_KEY: unbound variable", true),
            ("Error: Missing required environment variable: PAY_KEY", true),
            ("Error: PAY_KEY environment variable is required", true),
            ("KeyError: 'PAY_KEY'", true),
            ("ok: throws when PAY_KEY is not set", false),
            ("PAY_KEY is missing from .env.example", false),
            ("OLD_PAY_KEY is not set", false),
            ("ReferenceError: PAY_KEY is not defined", false),
        ] {
            assert_eq!(complains_of(output, "PAY_KEY"), complains, "{output}");
        }
    }
}
