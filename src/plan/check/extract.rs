//! Goes through what a task says about checking it, and makes a [`Check`] of each part.

use std::collections::HashSet;

use super::by_hand::HandSteps;
use super::english::{self, Setting};
use super::expectation::{self, Expectation};
use super::gate::{Check, Doubt, Judged};
use super::measure::measure;
use super::program::{Call, Role};
use super::prose::{self, Item, Mention};
use super::shell::{self, Script};
use super::wording::{self, Wording};
use super::{fails_when, hazard, script};

/// Far beyond any real `<verify>`; it bounds the work that one text can cause.
const LONGEST: usize = 16 << 10;

/// What a task says about how to check it.
#[derive(Default)]
pub(in crate::plan) struct Evidence<'a> {
    pub automated: &'a [String],
    /// The `<fails_when>` of each of those, in the same order. It is empty where there is none.
    pub fails_when: &'a [String],
    /// The text of `<verify>` outside its elements.
    pub verify: &'a str,
    pub criteria: &'a str,
    pub name: &'a str,
    pub done: &'a str,
}

pub(in crate::plan) fn extract(evidence: &Evidence) -> Vec<Check> {
    let task = Context::of(evidence);
    let signs = evidence.fails_when.iter().map(String::as_str).chain(std::iter::repeat(""));
    let mut checks: Vec<Check> =
        evidence.automated.iter().zip(signs).flat_map(|(text, signs)| task.declared(text, signs)).collect();
    checks.extend(task.checks(evidence.verify, Setting::Loose));
    // Criteria mostly repeat `<verify>`, and each further gate is one more that may be wrong.
    if checks.iter().all(|check| check.gate.is_none()) && evidence.criteria.len() <= LONGEST {
        let refused: HashSet<String> = checks.iter().map(|check| check.command.clone()).collect();
        let gates = task.in_prose(evidence.criteria).into_iter().filter(|check| check.gate.is_some());
        checks.extend(gates.filter(|check| !refused.contains(&check.command)));
    }
    let mut seen = HashSet::new();
    checks.retain(|check| seen.insert((check.command.clone(), check.gate.as_ref().map(|gate| gate.script.clone()))));
    checks
}

/// What the rest of a task says that bears on each of its checks.
struct Context<'a> {
    /// It writes tests that a later task makes pass.
    test_first: bool,
    /// It says that it leaves something broken.
    leaves_failures: bool,
    /// Sentences that say what must be gone.
    unwanted: Vec<&'a str>,
}

impl<'a> Context<'a> {
    fn of(evidence: &Evidence<'a>) -> Self {
        let bounded = |text: &'a str| wording::sentences(&text[..text.floor_char_boundary(LONGEST)]);
        let beside_automated = if evidence.automated.is_empty() { "" } else { evidence.verify };
        let outcomes = || [evidence.name, evidence.done, beside_automated].into_iter().flat_map(bounded);
        let goes_green = outcomes().any(|sentence| {
            sentence.contains("GREEN")
                && !Wording::of(sentence).has(&["will", "later", "next", "task", "plan", "until"])
        }) || evidence.name.contains("GREEN");
        let says_gone = |sentence: &&str| {
            let gone = [
                "no",
                "zero",
                "removed",
                "remove",
                "gone",
                "absent",
                "deleted",
                "nothing",
                "not contain",
                "not appear",
                "returns 0",
            ];
            Wording::of(sentence).has(&gone)
        };
        Self {
            test_first: !goes_green && outcomes().any(wants_failing_tests),
            leaves_failures: outcomes().any(|sentence| {
                let words = Wording::of(sentence);
                words.has(&["is expected", "are expected"])
                    && words.has(&["fixed", "until", "fail", "fails", "failures", "errors"])
            }),
            unwanted: outcomes().chain(bounded(evidence.criteria)).filter(says_gone).take(20).collect(),
        }
    }

    fn declared(&self, text: &str, fails_when: &str) -> Vec<Check> {
        let has_signs = !fails_when.is_empty() && text.len().max(fails_when.len()) <= LONGEST;
        let Some(script) = has_signs.then(|| shell::parse(text)).flatten() else {
            return self.checks(text, Setting::Declared);
        };
        match self.as_script(text, Setting::Declared) {
            // The signs may say what the command alone leaves open.
            judged @ (Ok(_) | Err(Doubt::ExactCount | Doubt::OnlyPrints | Doubt::Unclear)) => {
                Check::all(text, fails_when::apply(fails_when, &script, judged))
            }
            Err(_) => self.checks(text, Setting::Declared),
        }
    }

    fn checks(&self, text: &str, setting: Setting) -> Vec<Check> {
        if text.len() > LONGEST {
            return vec![Check::doubtful(&text[..text.floor_char_boundary(200)], Doubt::TooLong)];
        }
        match self.as_script(text, setting) {
            Err(Doubt::Prose) if setting == Setting::Declared && (text.contains("esac") || text.contains("() {")) => {
                vec![Check::doubtful(text, Doubt::Unclear)]
            }
            Err(Doubt::Prose) => self.in_prose(text),
            gate => Check::all(text, gate),
        }
    }

    /// A text that is nothing but commands, all of which must succeed.
    fn as_script(&self, text: &str, setting: Setting) -> Result<Judged, Doubt> {
        let text = text.strip_prefix("$ ").filter(|line| !line.contains('\n')).unwrap_or(text);
        let script = shell::parse(text).filter(|script| english::is_shell(script, setting)).ok_or(Doubt::Prose)?;
        self.admit(&script)?;
        for comment in script.comments.iter().map(|comment| Wording::of(comment)) {
            if comment.allows_failures() || comment.is_conditional() {
                return Err(Doubt::Hedged);
            }
            if comment.negates() || comment.expects_failure() || !comment.as_str().is_ascii() {
                return Err(Doubt::Unclear);
            }
        }
        script::gate(&script, &self.unwanted)
    }

    fn admit(&self, script: &Script) -> Result<(), Doubt> {
        hazard::refuse(script)?;
        if self.test_first && has_role(script, &[Role::Tests, Role::Builds, Role::Asserts, Role::Other]) {
            Err(Doubt::TestFirst)
        } else if self.leaves_failures && has_role(script, &[Role::Tests, Role::Builds]) {
            Err(Doubt::Hedged)
        } else {
            Ok(())
        }
    }

    fn in_prose(&self, markdown: &str) -> Vec<Check> {
        let items = prose::items(markdown);
        let remarks: Vec<&str> = items.iter().filter_map(Item::remark).collect();
        let remark = Wording::of(&remarks.join(" "));
        // "Note: the build will fail until task 3" speaks of every command.
        let excused = (remark.allows_failures() && remark.has(&["error", "errors", "fail", "failures", "warnings"]))
            || (remark.has(&["delete", "remove"]) && remark.has(&["after verification", "afterwards"]))
            || remarks.iter().any(|remark| wants_failing_tests(remark));
        let mut checks = Vec::new();
        let mut has_moved = false;
        let mut steps = HandSteps::default();
        for (index, item) in items.iter().enumerate() {
            match item {
                Item::Block { code, setting } => {
                    let beside =
                        [index.checked_sub(1), Some(index + 1)].into_iter().filter_map(|at| items.get(at?)?.remark());
                    let mut beside = beside.map(Wording::of);
                    let reversed = beside.any(|words| {
                        words.negates() || words.expects_failure() || words.is_conditional() || words.has(&["manually"])
                    });
                    let gate = setting.ok_or(Doubt::Prose).and_then(|setting| self.as_script(code, setting));
                    let gate = gate.and_then(|gate| if excused || reversed { Err(Doubt::Hedged) } else { Ok(gate) });
                    checks.extend(Check::all(code, steps.admit(code, gate)));
                }
                Item::Line { text, mentions } if mentions.is_empty() => steps.note_words(text),
                Item::Line { text, mentions } => {
                    let allows_failures = Wording::of(text).allows_failures();
                    for mention in mentions {
                        steps.note_words(&mention.before);
                        steps.note_afterthought(&mention.after);
                        let gate = if has_moved {
                            Err(Doubt::Unclear)
                        } else {
                            self.mentioned(mention, allows_failures, excused)
                        };
                        has_moved |= mention.command.starts_with("cd ") && !mention.command.contains(['&', ';', '\n']);
                        checks.extend(Check::all(&mention.command, steps.admit(&mention.command, gate)));
                    }
                }
            }
        }
        // A line that ends in a colon only introduces a command.
        let unchecked: Vec<&str> =
            remarks.into_iter().filter(|remark| checks.is_empty() || !remark.ends_with(':')).collect();
        if !unchecked.is_empty() {
            checks.push(Check::doubtful(&unchecked.join("\n"), Doubt::Prose));
        }
        checks
    }

    /// `allows_failures` comes from the command's own line; `excused`, from a remark on builds and tests elsewhere.
    fn mentioned(&self, mention: &Mention, allows_failures: bool, excused: bool) -> Result<Judged, Doubt> {
        let command = match expectation::folder(mention).filter(|_| !mention.command.starts_with("cd ")) {
            // The command may already say where it runs, as `--manifest-path app/Cargo.toml` does.
            Some(folder) if !mention.command.contains(folder.trim_end_matches('/')) => {
                format!("cd {folder} && {}", mention.command)
            }
            _ => mention.command.clone(),
        };
        let script = shell::parse(&command).ok_or(Doubt::Prose)?;
        if hazard::has_unset_variable(&command) {
            return Err(Doubt::Placeholder);
        }
        self.admit(&script)?;
        if allows_failures || (excused && has_role(&script, &[Role::Tests, Role::Builds])) {
            return Err(Doubt::Hedged);
        }
        match expectation::read(mention, &script)? {
            Expectation::Success if !script.comments.is_empty() => self.as_script(&command, Setting::Declared),
            Expectation::Success => {
                script::gate(&script, if mention.after.trim().is_empty() { &self.unwanted } else { &[] })
            }
            expectation => {
                measure(&script, expectation).map(|gate| Judged { gate, left_out: Vec::new() }).ok_or(Doubt::Unclear)
            }
        }
    }
}

fn has_role(script: &Script, roles: &[Role]) -> bool {
    script.commands().any(|command| roles.contains(&Call::of(command).role()))
}

/// Whether a sentence says that tests should fail once the task is done.
fn wants_failing_tests(sentence: &str) -> bool {
    let words = Wording::of(sentence);
    let says_red = sentence.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == "RED");
    let failing = [
        "failing test",
        "failing tests",
        "failing unit",
        "failing integration",
        "failing spec",
        "failing specs",
        "tests fail",
        "test fails",
        "tests failing",
        "should fail",
        "must fail",
        "to fail",
        "will fail",
        "all fail",
        "they fail",
        "and fail",
        "and fails",
        "currently fail",
        "currently fails",
        "red phase",
        "red state",
        "are red",
        "is red",
        "but fail",
        "but fails",
    ];
    let is_mended = words.has(&[
        "fix",
        "fixes",
        "fixed",
        "now pass",
        "now passes",
        "previously",
        "no failing",
        "no tests",
        "0 tests",
        "if",
        "when",
        "would",
        "make",
        "tests pass",
        "turn",
        "turns",
    ]);
    let is_about_tests =
        says_red || words.has(&["test", "tests", "suite", "spec", "specs", "red", "they", "all", "expected"]);
    (says_red || words.has(&failing)) && is_about_tests && !is_mended
}
