//! Finds the commands in a task's steps. Which of them can judge it is left to the rules for all plans.

use std::collections::HashSet;

use super::bullet::after_bullet;
use super::document::{Document, Kind};
use super::outline::{Item, is_task_heading};
use super::wording::{self, Title, Words};
use crate::plan::{BoxRole, Check};

const SHELLS: &[&str] = &["", "bash", "sh", "shell", "zsh", "console"];
const ASKING: &[&str] = &["run", "verify", "confirm", "ensure", "pass", "passes", "succeeds", "exits", "green"];
/// With one of these beside it, a command is left to the rules for prose.
const LIMITING: &[&str] = &[
    "if", "when", "only", "optional", "manual", "manually", "not", "never", "may", "needs", "requires", "fail",
    "fails", "empty", "nothing", "matches", "output", "from", "in",
];
const TESTS_FAIL: &str = "the tests are meant to fail";

/// A box or a numbered step, with what stands under it.
struct Step<'a> {
    title: &'a str,
    passages: Vec<Passage>,
}

/// A paragraph or a list item, with the code block and the `Expected:` line that follow it.
#[derive(Default)]
struct Passage {
    words: String,
    script: Option<String>,
    expected: String,
}

/// What a task's surroundings say of its end.
#[derive(Clone, Copy)]
pub(super) enum Ending {
    /// Nothing is left to make failing tests pass, so no wording excuses it.
    OfTheList,
    FailingTests,
    AsItsStepsSay,
}

pub(super) struct Steps<'a> {
    steps: Vec<Step<'a>>,
    ends_on_failing_tests: bool,
}

impl<'a> Steps<'a> {
    pub(super) fn of(document: &Document<'a>, items: &[Item<'a>], ending: Ending) -> Self {
        let mut steps: Vec<_> = items.iter().flat_map(|item| steps_of(document, item)).collect();
        steps.retain(|step| !wording::only_commits(step.title));
        let ends_on_failing_tests = match ending {
            Ending::OfTheList => false,
            Ending::FailingTests => true,
            Ending::AsItsStepsSay => steps.last().is_some_and(Step::expects_failure),
        };
        Self { steps, ends_on_failing_tests }
    }

    pub(super) fn end_on_failing_tests(&self) -> bool {
        self.ends_on_failing_tests
    }

    /// `shared` are the checks that the file asks for after every task.
    pub(super) fn checks(&self, shared: &[Check]) -> Vec<Check> {
        let last_edit = self.steps.iter().rposition(|step| !wording::only_checks(step.title)).unwrap_or(0);
        let mut checks = Vec::new();
        for (place, step) in self.steps.iter().enumerate().filter(|(_, step)| !step.expects_failure()) {
            for passage in &step.passages {
                let must_pass = Words::of(&format!("{} {}", passage.words, passage.expected)).has(&["pass", "passes"]);
                // Gates run once the task is over, and not where it mentions them.
                let is_early = |check: &Check| place < last_edit && !must_pass && !check.is_project_wide();
                checks.extend(passage.checks().into_iter().map(|check| {
                    if is_early(&check) { check.without_gate("later steps may change what it finds") } else { check }
                }));
            }
        }
        checks.extend_from_slice(shared);
        if self.ends_on_failing_tests {
            checks = checks.into_iter().map(|check| check.without_gate(TESTS_FAIL)).collect();
        }
        let gates: HashSet<_> =
            checks.iter().filter(|check| check.gate.is_some()).map(|check| check.command.clone()).collect();
        let mut seen = HashSet::new();
        checks.retain(|check| {
            check.gate.is_some() == gates.contains(&check.command) && seen.insert(check.command.clone())
        });
        checks
    }
}

impl Step<'_> {
    fn expects_failure(&self) -> bool {
        let last_expected = self.passages.iter().map(|passage| &passage.expected).rfind(|text| !text.is_empty());
        match last_expected.map(|text| Words::of(text)) {
            Some(words) if words.starts(&["expected pass"]) => false,
            Some(words) if words.starts(&["expected fail", "expected fails", "expected failed"]) => true,
            _ => wording::leaves_tests_failing(self.title),
        }
    }
}

impl Passage {
    fn checks(&self) -> Vec<Check> {
        let Self { words, script, expected } = self;
        let asks_to_run = wording::only_checks(words) || !expected.is_empty();
        // Other blocks are what a file should hold, or steps that do something.
        let text = match script.as_ref().filter(|_| asks_to_run) {
            Some(line) if !line.contains(['\n', '`']) => format!("Run `{line}`\n{expected}"),
            Some(script) => format!("```bash\n{script}\n```\n{expected}"),
            None if words.contains('`') || words.starts_with("Run:") => format!("{words}\n{expected}"),
            None => return Vec::new(),
        };
        let is_quoted = |command: &str| text.contains(&format!("`{command}`")) || script.as_deref() == Some(command);
        // Most code spans in a box are what the work is about.
        let is_asked_for = asks_to_run || Words::of(words).has(ASKING);
        let mut checks = Check::all_in(&text);
        checks.retain(|check| match check.gate {
            Some(_) => is_asked_for || check.is_project_wide(),
            None => asks_to_run && is_quoted(&check.command),
        });
        checks.into_iter().map(within_the_project).collect()
    }
}

/// A command that goes to the author's own checkout would pass there, whatever the agent did.
fn within_the_project(check: Check) -> Check {
    let leaves = ["cd ~", "cd $HOME", "cd \"$HOME"].iter().any(|way| check.command.contains(way));
    if leaves { check.without_gate("it leaves the project's folder") } else { check }
}

fn steps_of<'a>(document: &Document<'a>, item: &Item<'a>) -> Vec<Step<'a>> {
    let left_out = item.entries.iter().filter(|entry| !matches!(entry.role, BoxRole::Work | BoxRole::Parent));
    let left_out: HashSet<usize> = left_out.flat_map(|entry| entry.own_lines(document)).collect();
    let mut steps: Vec<Step> = Vec::new();
    for place in item.lines.clone().filter(|place| !left_out.contains(place)) {
        let line = &document.lines[place];
        let title = match line.kind {
            Kind::Box(found) => Some(found.text),
            Kind::Heading(heading) => Some(heading.title),
            Kind::Prose if line.text.starts_with("**Step ") => Some(line.text),
            _ => None,
        };
        if let Some(title) = title {
            let passage = Passage { words: plain(Title::of(title).rest), ..Passage::default() };
            steps.push(Step { title, passages: vec![passage] });
        } else if let Some(step) = steps.last_mut() {
            add_line(document, place, &mut step.passages);
        }
    }
    steps
}

/// `passages` is not empty, and `place` is not the first line.
fn add_line(document: &Document, place: usize, passages: &mut Vec<Passage>) {
    let (line, last) = (&document.lines[place], passages.len() - 1);
    let last = &mut passages[last];
    match line.kind {
        Kind::Fence(language) => {
            let script = SHELLS.contains(&language).then(|| document.code(place).trim().to_owned());
            // A block under `Expected:` is output.
            if last.script.is_none() && last.expected.is_empty() {
                last.script = script;
            } else if last.expected.trim_end().ends_with(':') {
                last.expected += " the output shown";
            } else {
                passages.push(Passage { script, ..Passage::default() });
            }
        }
        Kind::Prose => {
            let bulleted = after_bullet(line.text);
            let words = plain(bulleted.unwrap_or(line.text));
            let wraps = bulleted.is_none() && document.lines[place - 1].is_words() && !words.starts_with("Run");
            if words.starts_with("Expected") && last.expected.is_empty() {
                last.expected = words;
            } else if wraps {
                *if last.expected.is_empty() { &mut last.words } else { &mut last.expected } += &format!(" {words}");
            } else {
                passages.push(Passage { words, ..Passage::default() });
            }
        }
        _ => {}
    }
}

/// Without bold marks, which code spans keep.
fn plain(text: &str) -> String {
    let piece = |(place, piece): (usize, &str)| if place % 2 == 0 { piece.replace("**", "") } else { piece.to_owned() };
    text.trim().split('`').enumerate().map(piece).collect::<Vec<_>>().join("`")
}

/// The checks under each heading that starts with this title, and under its sub-headings. All are meant as commands.
pub(super) fn under_heading(document: &Document, title: &str) -> Vec<Check> {
    let (mut checks, mut within) = (Vec::new(), None);
    for (place, line) in document.lines.iter().enumerate() {
        match line.kind {
            Kind::Heading(heading) if is_task_heading(heading.title) => within = None,
            Kind::Heading(heading) if within.is_none_or(|level| heading.level <= level) => {
                within = Words::of(Title::of(heading.title).rest).starts(&[title]).then_some(heading.level);
            }
            _ if within.is_none() => {}
            Kind::Fence(language) if SHELLS.contains(&language) => checks.extend(of_script(&document.code(place))),
            Kind::Box(found) => checks.extend(of_item(found.text)),
            Kind::Prose => match after_bullet(line.text) {
                Some(item) => checks.extend(of_item(item)),
                // A sentence may as well warn of the command that it names.
                None if lone_command(&plain(line.text)).is_some() => checks.extend(of_item(line.text)),
                None if line.text.contains('`') => {}
                None => checks.extend(Check::all_in(line.text).into_iter().filter(|check| check.gate.is_some())),
            },
            _ => {}
        }
    }
    checks.into_iter().map(within_the_project).collect()
}

fn of_script(script: &str) -> Vec<Check> {
    // Lines that each say where they run all start from the root.
    let moves = script.lines().filter(|line| line.starts_with("cd ") && line.contains("&&")).count();
    if moves > 1 && !script.contains("\\\n") {
        script
            .lines()
            .filter(|line| !line.trim().is_empty() && !line.starts_with('#'))
            .flat_map(Check::of_command)
            .collect()
    } else {
        Check::of_command(script.trim())
    }
}

fn of_item(text: &str) -> Vec<Check> {
    let text = plain(text);
    lone_command(&text).map_or_else(|| Check::all_in(&text), Check::of_command)
}

/// The code span of a line that has at most a label before it and a remark after it, neither of which limits it.
fn lone_command(text: &str) -> Option<&str> {
    let [label, command, remark] = text.splitn(3, '`').map(str::trim).collect::<Vec<_>>()[..] else { return None };
    let is_set_off = (label.is_empty() || label.ends_with(':'))
        && (remark.is_empty() || remark.starts_with(['-', '–', '—', '(', ':', '#']));
    let is_file =
        !command.contains(' ') && command.contains('.') && !command.starts_with("./") && !command.ends_with(".sh");
    (is_set_off && !is_file && !Words::of(text).has(LIMITING)).then_some(command)
}
