//! What the words of a box or a heading say about it. Structure comes first; in doubt, a box is work.

use crate::plan::BoxRole;

/// What can be done by hand, as opposed to the feature in "Manual override of the port".
const BY_HAND: &[&str] = &[
    "test",
    "tests",
    "testing",
    "verification",
    "validation",
    "check",
    "checks",
    "qa",
    "smoke",
    "walk",
    "walkthrough",
    "step",
    "steps",
    "tasks",
    "acceptance",
    "approval",
];
const PERSON_TAGS: &[&str] = &["manual", "manually", "manual step", "human", "human only", "by hand", "operator"];
const AFTERWARDS: &[&str] = &["post completion", "post merge", "after merge", "operator steps"];
const FOR_A_PERSON: &[&str] = &["human review", "human steps", "human tasks", "for a person", "for a human"];
/// What may follow those in a title that names no feature, as "Human review queue" does.
const REQUIRED: &[&str] = &["required", "needed", "checklist", "steps", "only", "to", "before", "after", "of", "and"];
const CRITERIA: &[&str] =
    &["definition of done", "done when", "criteria", "checklist", "notes", "完了基準", "完了条件", "критерии"];
const PUT_OFF: &[&str] =
    &["out of scope", "not in scope", "non goals", "future work", "future enhancements", "won t do"];
const DROPPED: [&str; 4] = ["DEFERRED", "REMOVED", "BLOCKED", "CANCELLED"];
/// What work is put off to, as opposed to a product's "deferred until first use".
const LATER: &[&str] =
    &["later", "phase", "next", "future", "follow up", "followup", "backlog", "milestone", "release", "v1", "v2", "v3"];
/// Why something is struck out, as opposed to what takes its place.
const NO_LONGER: &[&str] =
    &["deferred", "removed", "dropped", "cancelled", "skipped", "obsolete", "superseded", "not needed", "no longer"];
const EDITING: &[&str] = &["add", "write", "implement", "return"];
const SAVING: &[&str] = &["save", "store", "load", "restore", "persist", "create"];
/// Before "fail", these make it something to avoid, or something that the product reacts to.
const DENYING: &[&str] = &["no", "none", "not", "don t", "doesn t", "never", "without", "any", "when", "whenever"];
/// Steps that leave the machine or move the list, which no agent of a run may take.
const HANDING_OVER: &[&str] = &[
    "push and open",
    "push and create",
    "push and merge",
    "push and tag",
    "push and deploy",
    "push and publish",
    "push and release",
    "push and request",
    "push and wait",
    "push and watch",
    "push and verify",
    "push and confirm",
    "push the branch",
    "push branch",
    "push to origin",
    "push to remote",
    "move this plan",
    "move the plan to",
    "move plan to",
    "archive this change",
    "archive the change",
];
const PULL_REQUEST: &[&str] = &["pr", "a pr", "the pr", "pull request", "a pull request", "the pull request"];
const CHECKING: &[&str] =
    &["run", "rerun", "re run", "verify", "confirm", "check", "checkpoint", "final", "ensure", "validate", "expected"];
/// What such a step is about if it asks for no work, as "Validate the address" does.
const CHECKED: &[&str] = &[
    "test",
    "tests",
    "suite",
    "pass",
    "passes",
    "passing",
    "green",
    "works",
    "build",
    "builds",
    "lint",
    "linter",
    "linters",
    "typecheck",
    "coverage",
    "acceptance",
    "requirements",
    "quickstart",
    "verification",
    "final validation",
];
/// Kiro names these in the language of the list.
const CHECKPOINT: &[&str] = &[
    "checkpoint",
    "チェックポイント",
    "检查点",
    "檢查點",
    "체크포인트",
    "контрольная точка",
    "punto de control",
    "point de contrôle",
    "ponto de verificação",
];
const LAST: &[&str] = &["final ", "最終", "最终", "финальная "];
const FAILING: &[&str] = &[
    "failing test",
    "failing tests",
    "failing unit",
    "test must fail",
    "tests must fail",
    "test should fail",
    "tests should fail",
    "fail before",
    "fail first",
    "fail initially",
    "fail until",
    "test fails",
    "tests fail",
    "expected fail",
    "red phase",
];
/// These may as well describe the product, as in "a wrong password should fail".
const MAYBE_FAILING: &[&str] = &[
    "must fail",
    "should fail",
    "it fails",
    "they fail",
    "it must fail",
    "it should fail",
    "they must fail",
    "they should fail",
];
const SEEING_RED: &[&str] = &["verify red", "confirm red", "expect red", "be red"];
const WATCHING: &[&str] = &["run", "verify", "confirm", "ensure", "make sure", "see", "watch"];

/// The first line of a box or a task's heading, taken apart.
pub(super) struct Title<'a> {
    /// `T012` or `2.1`.
    pub label: Option<&'a str>,
    /// What stands in brackets after the label, such as `P` and `US1`.
    pub tags: Vec<&'a str>,
    pub rest: &'a str,
}

impl<'a> Title<'a> {
    pub(super) fn of(text: &'a str) -> Self {
        let trim = |text: &'a str| text.trim_start_matches(|c: char| c.is_whitespace() || "*:：.—–-)]".contains(c));
        let text = trim(text);
        let counted = ["Step", "Task", "Phase", "Iteration", "["].iter().find_map(|word| text.strip_prefix(word));
        let labelled = counted.unwrap_or(text).trim_start();
        let label = leading_label(labelled);
        let mut rest = label.map_or(text, |label| trim(&labelled[label.len()..]));
        let mut tags = Vec::new();
        while let Some((tag, after)) = rest.strip_prefix(['[', '(']).and_then(|inside| inside.split_once([']', ')']))
            && tag.len() <= 24
            && !after.starts_with('(')
        {
            tags.extend(tag.split(',').map(str::trim));
            rest = trim(after);
        }
        Self { label, tags, rest }
    }

    pub(super) fn is_parallel(&self) -> bool {
        self.tags.contains(&"P") || self.rest.ends_with("(P)")
    }
}

/// `T004a`, `2.1` or `10b` at the start of `text`.
pub(super) fn leading_label(text: &str) -> Option<&str> {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '.').unwrap_or(text.len());
    let label = text[..end].trim_end_matches('.');
    let number = label.strip_prefix('T').unwrap_or(label);
    (number.starts_with(|c: char| c.is_ascii_digit()) && number.matches(char::is_alphabetic).count() <= 1)
        .then_some(label)
}

/// Lowercase words without code spans or punctuation, each between spaces.
pub(super) struct Words(String);

impl Words {
    pub(super) fn of(text: &str) -> Self {
        let prose = prose(text).to_lowercase();
        let words = prose.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Self(words.fold(" ".to_owned(), |all, word| all + word + " "))
    }

    pub(super) fn has(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.0.contains(&format!(" {phrase} ")))
    }

    pub(super) fn starts(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.0.starts_with(&format!(" {phrase} ")))
    }

    pub(super) fn is(&self, phrases: &[&str]) -> bool {
        phrases.contains(&self.0.trim())
    }

    fn ends(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.0.ends_with(&format!(" {phrase} ")))
    }

    /// Also within a word, since Japanese has no spaces.
    fn speaks_of_tests(&self) -> bool {
        self.has(&["test", "tests", "tdd"]) || self.0.contains("テスト")
    }

    /// "Create a PR" does, and "Create a PR template" does not.
    fn hands_over(&self) -> bool {
        let object = [" open ", " create ", " submit "].iter().find_map(|verb| self.0.strip_prefix(verb));
        let mut rests =
            object.iter().flat_map(|object| PULL_REQUEST.iter().filter_map(|noun| object.strip_prefix(noun)));
        let is_whole =
            |rest: &str| rest == " " || [" to ", " against ", " into "].iter().any(|word| rest.starts_with(word));
        self.starts(HANDING_OVER) || rests.any(is_whole)
    }

    fn is_by_hand(&self) -> bool {
        let mut words = self.0.split_whitespace().skip_while(|word| matches!(*word, "perform" | "final"));
        words.next() == Some("manual") && words.take(2).any(|word| BY_HAND.contains(&word))
    }

    /// "Manually add…" does, and "Manually added entries…" does not.
    fn orders_by_hand(&self) -> bool {
        let next = self.0.strip_prefix(" manually ").and_then(|rest| rest.split(' ').next());
        next.is_some_and(|word| !word.ends_with("ed") || word.ends_with("eed") || word == "embed")
    }

    fn is_for_a_person(&self) -> bool {
        let mut rests = FOR_A_PERSON.iter().filter_map(|phrase| self.0.strip_prefix(&format!(" {phrase} ")));
        rests.any(|rest| rest.split_whitespace().next().is_none_or(|next| REQUIRED.contains(&next)))
    }
}

pub(super) fn prose(text: &str) -> String {
    text.split('`').step_by(2).collect::<Vec<_>>().join(" code ")
}

fn clauses(text: &str) -> Vec<Words> {
    prose(text).split(|c| "()[]（）,;:：.-–—".contains(c)).map(Words::of).collect()
}

/// Whether one of `tags` stands alone in brackets, or before a colon at the start.
fn is_tagged(text: &str, tags: &[&str]) -> bool {
    let opening = Title::of(text).rest.split_once(':').map(|(opening, _)| opening);
    let prose = prose(text);
    let bracketed = prose.match_indices(['(', '[']).filter_map(|(at, _)| prose[at + 1..].split_once([')', ']']));
    let is_link = |after: &str| after.starts_with('(');
    // "(manual, scheduled)" lists values, and "(manual, on staging)" remarks on the tag.
    let lists = |inside: &str| inside.split(',').nth(1).is_some_and(|next| !next.trim().contains(' '));
    let insides = bracketed.filter(|(_, after)| !is_link(after)).map(|(inside, _)| inside);
    let heads = insides.filter_map(|inside| inside.split([':', '—']).next()?.split(" - ").next());
    let firsts = heads.filter(|head| !lists(head)).filter_map(|head| head.split(',').next());
    firsts.chain(opening).any(|tag| Words::of(tag).is(tags))
}

/// Why a box is for no agent, if its own words say so.
pub(super) fn role_of_box(text: &str) -> Option<BoxRole> {
    let rest = Title::of(text).rest;
    let words = Words::of(rest);
    let names_a_person = words.starts(&["a human"])
        || clauses(rest).iter().any(|clause| clause.starts(&["requires human operator", "requires a human"]));
    if words.is_by_hand()
        || words.hands_over()
        || words.orders_by_hand()
        || (names_a_person && !words.has(&["human readable", "human friendly"]))
        || is_tagged(text, PERSON_TAGS)
    {
        Some(BoxRole::Manual)
    } else if is_put_off(text) || DROPPED.iter().any(|word| rest.starts_with(word)) {
        Some(BoxRole::Deferred)
    } else {
        None
    }
}

/// Whether it is struck out, or marked as not to be done now.
fn is_put_off(text: &str) -> bool {
    let Title { tags, rest, .. } = Title::of(text);
    let after_strike = rest.strip_prefix("~~").and_then(|rest| rest.split_once("~~")).map(|(_, after)| after.trim());
    let is_struck = after_strike.is_some_and(|after| {
        let (words, is_remark) =
            (Words::of(after), after.starts_with('(') && after.trim_end_matches('.').ends_with(')'));
        let says_why = words.starts(NO_LONGER) || words.has(&["not needed", "no longer needed"]);
        words.is(&[""]) || says_why || (is_remark && !words.starts(&["use", "instead"]))
    });
    // In the middle of a sentence, it may as well be a value that the work is about.
    let is_mark = |part: &str| {
        let (part, words) = (part.trim().trim_end_matches('.'), Words::of(part));
        let says_when = words.starts(&["deferred to", "deferred until"]);
        part == "DEFERRED" || (says_when && (part.starts_with("DEFERRED") || words.has(LATER)))
    };
    let is_label = |text: &&str| {
        let first = text.split([':', '-', '–', '—', '(', '*']).next().unwrap_or(text).trim();
        DROPPED.contains(&first) || first == "SKIPPED"
    };
    let prose = prose(rest).replace(". ", "—").replace(" - ", "—");
    is_struck
        || tags.iter().chain([&rest]).any(is_label)
        || tags.iter().any(|tag| is_mark(tag))
        || prose.split(|c| "()[]*—–".contains(c)).any(is_mark)
}

/// Why all boxes under a heading are for no agent.
pub(super) fn role_of_section(title: &str) -> Option<BoxRole> {
    let rest = Title::of(title).rest;
    let (words, opening) = (Words::of(rest), Words::of(rest.split(['(', ':', '—']).next().unwrap_or(rest)));
    if words.starts(AFTERWARDS) {
        Some(BoxRole::Outside)
    } else if words.is_by_hand() || opening.is_for_a_person() || words.is(PERSON_TAGS) || is_tagged(title, PERSON_TAGS)
    {
        Some(BoxRole::Manual)
    } else if words.starts(PUT_OFF)
        || opening.is(&["deferred", "deferred items", "deferred work"])
        || words.starts(&["deferred to", "deferred until", "deferred items for"])
        || is_tagged(title, &["deferred"])
        || is_put_off(title)
    {
        Some(BoxRole::Deferred)
    } else {
        None
    }
}

/// The same for a task without boxes, which is left open only if its heading allows no doubt.
pub(super) fn role_of_bare_task(title: &str) -> Option<BoxRole> {
    let words = Words::of(Title::of(title).rest.split(['(', ':', '—']).next().unwrap_or_default());
    // The subject of "Manual testing on staging" is testing, and that of "Manual approval workflow" a feature.
    let subject =
        words.0.split_whitespace().take_while(|word| !["on", "in", "of", "with", "and"].contains(word)).last();
    let names_steps = subject.is_some_and(|word| BY_HAND.contains(&word)) || words.is(AFTERWARDS);
    let is_plain = names_steps || words.is_for_a_person() || is_tagged(title, PERSON_TAGS);
    role_of_section(title).filter(|role| *role == BoxRole::Deferred || is_plain)
}

/// Whether a step only looks at the work.
pub(super) fn only_checks(text: &str) -> bool {
    let rest = Title::of(text).rest;
    Words::of(rest).starts(CHECKING) || (rest.starts_with('`') && Words::of(rest).has(&["pass", "passes"]))
}

/// Whether an agent can do a whole item without changing anything. In doubt it cannot, and must say so if it did.
pub(super) fn needs_no_edit(text: &str) -> bool {
    let rest = Title::of(text).rest;
    let words = Words::of(rest);
    let clauses = clauses(rest);
    let is_checkpoint = clauses.first().is_some_and(|opening| {
        let opening = opening.0.trim_matches(|c: char| c == ' ' || c.is_ascii_digit());
        CHECKPOINT.contains(&LAST.iter().find_map(|word| opening.strip_prefix(word)).unwrap_or(opening))
    });
    if is_checkpoint {
        return !clauses.get(1).is_some_and(|next| next.starts(EDITING) || next.starts(SAVING));
    }
    // `requirements.txt` is no word about requirements, but `quickstart.md` is what it says.
    let is_file =
        |word: &&str| word.trim_end_matches(['.', ',']).contains('.') && !word.contains(".md") && !word.contains('`');
    let said = Words::of(&rest.split(' ').filter(|word| !is_file(word)).collect::<Vec<_>>().join(" "));
    let is_look = only_checks(text) && said.has(CHECKED) && !words.has(EDITING);
    // "Commit offsets after the batch is written" is a feature.
    let is_for_git = words.0.split_whitespace().count() <= 3 || words.has(&["changes", "git", "message", "work"]);
    let runs_a_command = words.starts(&["run", "rerun", "re run"]) && rest.contains('`');
    runs_a_command || (only_commits(text) && is_for_git) || is_look
}

/// Whether a box only names the testing that the boxes under it spell out.
pub(super) fn only_names_testing(text: &str) -> bool {
    let words = Words::of(Title::of(text).rest);
    (words.ends(&["tests", "testing", "acceptance", "qa"]) || words.0.ends_with("テスト "))
        && !words.has(&["and", "with", "for"])
}

/// Whether a heading is over what the work must meet, and not over more work.
pub(super) fn names_criteria(title: &str) -> bool {
    let words = Words::of(title);
    words.has(CRITERIA) || words.is(&["done"])
}

/// Whether a step is one that the runner takes itself.
pub(super) fn only_commits(text: &str) -> bool {
    let words = Words::of(Title::of(text).rest);
    words.starts(&["commit", "git commit", "final commit"]) || words.hands_over()
}

/// Whether a group's title says that it holds only tests for the code of later groups.
pub(super) fn is_tests_first(title: &str) -> bool {
    let rest = Title::of(title).rest;
    let words = Words::of(rest);
    (words.starts(&["tests first"]) || is_marked_red(rest)) && !words.has(&["then", "green"])
}

/// Whether a title or an introduction says that tests are written before their code.
pub(super) fn puts_tests_first(text: &str) -> bool {
    let words = Words::of(text);
    words.speaks_of_tests() && (words.has(&["tdd"]) || words.has(FAILING) || words.has(MAYBE_FAILING))
}

/// Whether a box asks for a test and for nothing that would make it pass.
pub(super) fn only_writes_tests(text: &str) -> bool {
    let words = Words::of(&text.replace('`', ""));
    words.speaks_of_tests() && !words.has(&["implement", "pass", "passes", "green"])
}

fn is_marked_red(text: &str) -> bool {
    clauses(&text.replace(',', "")).iter().any(|clause| clause.is(&["red", "red phase", "tdd red"]))
}

pub(super) fn leaves_tests_failing(text: &str) -> bool {
    let (words, rest) = (Words::of(text), Title::of(text));
    let says_red = prose(text).split(|c: char| !c.is_alphanumeric()).any(|word| word == "RED")
        && (words.speaks_of_tests() || is_marked_red(text) || is_marked_red(rest.rest) || words.ends(SEEING_RED));
    let clauses = clauses(text);
    // With an object, as in "verify failure responses", the failure is the product's.
    let sees_failure = clauses.iter().any(|clause| clause.ends(&["verify fail", "verify failure"]));
    let opens_clause =
        prose(text).split(['(', ',', ';', '.', '-', '–', '—']).any(|clause| Words::of(clause).starts(MAYBE_FAILING));
    let is_watched = words.has(MAYBE_FAILING) && words.has(WATCHING);
    let ends_failure = words.has(&["fix", "pass", "passes", "green", "implement", "if", "no failing"])
        || Words::of(Title::of(text).rest).starts(&[
            "remove",
            "delete",
            "repair",
            "resolve",
            "update the failing",
            "update failing",
        ]);
    let is_undenied = |lead: &str| {
        let verb =
            [" and ", " confirm ", " verify ", " see "].iter().filter_map(|word| format!("{lead} ").rfind(word)).max();
        !Words::of(&lead[verb.unwrap_or(0)..]).has(DENYING)
    };
    let mut leads = clauses.iter().filter_map(|clause| Some(clause.0.split_once(" fail")?.0));
    let is_wanted = leads.any(is_undenied) || words.has(&["red phase"]);
    (says_red || (is_wanted && (sees_failure || words.has(FAILING) || opens_clause || is_watched))) && !ends_failure
}

/// The labels after "depends on" or `_Depends:_`. `None` if the line says neither.
pub(super) fn dependencies(line: &str) -> Option<impl Iterator<Item = &str>> {
    let (_, rest) = ["epends on", "epends:"].iter().find_map(|phrase| line.split_once(phrase))?;
    let words = rest.split([' ', '\u{a0}', ',', '_', '*', ':', '-', '–', '/', '+', '&']);
    let words = words.filter(|word| !matches!(*word, "" | "and" | "task" | "tasks" | "Task"));
    Some(words.map_while(leading_label))
}
