//! Reads what the words around a command say that it should do.

use std::sync::LazyLock;

use regex::Regex;

use super::gate::Doubt;
use super::pipeline::Reading;
use super::program::{Call, Role};
use super::prose::Mention;
use super::shell::Script;
use super::wording::{self, Wording, pattern};

static NOTHING: LazyLock<Regex> = LazyLock::new(|| {
    let verb = "( (should|must|expect|expected|to|and|now|confirm|verify|returns?|shows?|finds?|prints?|produces?|outputs?|yields?|gives?|ha(s|ve)|is|be))*";
    pattern(&format!(
        "^{verb} (nothing|empty|(no|zero|0) (match|matches|results?|hits|output|lines|occurrences|files)) "
    ))
});
static AT_LEAST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:at least|>=|(?u:≥)) *`?([0-9]{1,6})|([0-9]{1,6})(?:\+| or more)"));
static FOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^ \(?(?:from|in|inside) (?:within )?(?:the )?(?:(?:directory|folder) )?`?([\w./-]+)`?( dir| folder| package)?",
    )
});

const SUCCESS: &[&str] = &[
    "passes",
    "pass",
    "succeeds",
    "succeed",
    "exits 0",
    "exit 0",
    "code 0",
    "status 0",
    "exits with 0",
    "exits zero",
    "successfully",
    "without error",
    "without errors",
    "no errors",
    "exits cleanly",
];
const PRESENCE: &[&str] = &[
    "shows", "show", "finds", "find", "matches", "match", "confirms", "confirm", "returns", "return", "exists",
    "exist", "present", "lists", "succeeds", "passes", "exits 0", "found", "verify",
];
const FAMILIAR: &[&str] =
    &["the", "to", "and", "with", "all", "should", "must", "from", "is", "compiles", "builds", "errors"];
const NUMBERS: &[&str] = &[
    "should be",
    "exactly",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "once",
    "twice",
    "count",
    "fewer",
    "less",
    "most",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Expectation {
    Success,
    Nothing,
    AtLeast(u32),
}

pub(super) fn read(mention: &Mention, script: &Script) -> Result<Expectation, Doubt> {
    let after_text = first_sentence(&mention.after);
    let before_text = mention.before.rsplit(". ").next().unwrap_or_default();
    let (before, after) = (words(before_text), words(after_text));
    let joins_choice =
        before.as_str().ends_with(" or ") || after.as_str().starts_with(" or ") || after.as_str().ends_with(" or ");
    if before.is_conditional() || after.is_conditional() || joins_choice {
        return Err(Doubt::Hedged);
    }
    if before.has(&["not", "t", "never", "before", "after", "when", "with"]) || before.expects_failure() {
        return Err(Doubt::Unclear);
    }
    if after.has(&["starts", "launches", "ctrl", "listening", "listens"]) {
        return Err(Doubt::NeverEnds);
    }
    if !is_instruction(before_text, &before) && !after.has(SUCCESS) {
        return Err(Doubt::Unclear);
    }
    let mut pipelines = script.statements.iter().flat_map(|statement| &statement.pipelines);
    let last = pipelines.rfind(|pipeline| !pipeline.text.starts_with("rm ")).ok_or(Doubt::Unclear)?;
    let reading = Reading::of(last);
    let is_sole = script.sole_pipeline().is_some() && !last.negated;
    let lists = reading.call.as_ref().is_some_and(|call| matches!(call.program, "find" | "gofmt"));
    let searches = reading.role() == Role::Searches && !last.negated;
    if (searches || lists) && after.has(&["no", "zero", "0", "nothing", "empty"]) && NOTHING.is_match(after.as_str()) {
        let is_qualified = after.has(&["or", "only", "but", "in", "for", "that", "which"]);
        return if is_sole && !is_qualified && !reading.counts {
            Ok(Expectation::Nothing)
        } else {
            Err(Doubt::Unclear)
        };
    }
    if (searches || reading.counts)
        && let Some(count) = at_least(after_text)
    {
        return if is_sole && !before.negates() { Ok(Expectation::AtLeast(count)) } else { Err(Doubt::Unclear) };
    }
    let says_success = after.has(SUCCESS) && !after.expects_failure();
    match reading.role() {
        _ if reading.counts => Err(Doubt::ExactCount),
        Role::Tests | Role::Builds | Role::Asserts if after.expects_failure() => Err(Doubt::Unclear),
        Role::Tests | Role::Builds if later_sentences_expect_failure(&mention.after) => Err(Doubt::Unclear),
        // "No errors in the new files" allows them elsewhere.
        Role::Builds if after.has(&["errors in", "errors from", "errors for", "errors related"]) => Err(Doubt::Hedged),
        // Words that are not understood, perhaps because they are not English, may allow failures.
        Role::Tests | Role::Builds
            if !says_success && after.as_str().split(' ').count() > 8 && !after.has(FAMILIAR) =>
        {
            Err(Doubt::Unclear)
        }
        Role::Tests | Role::Builds | Role::Asserts => Ok(Expectation::Success),
        _ if last.negated && (says_success || after.is_empty()) => Ok(Expectation::Success),
        Role::Searches | Role::Probes => presence(&reading, &before, &after, mention.before.is_empty()),
        Role::Prints if last.join != super::shell::Join::First && !after.negates() && !after.expects_failure() => {
            Ok(Expectation::Success)
        }
        Role::Prints | Role::SetsUp => Err(Doubt::OnlyPrints),
        Role::Other
            if says_success
                || (after.is_empty()
                    && (before.is_empty()
                        || before.has(SUCCESS)
                        || reading.call.as_ref().is_some_and(Call::is_named_check))) =>
        {
            Ok(Expectation::Success)
        }
        Role::Other => Err(Doubt::Unclear),
    }
}

/// Whether the words before a command ask to run it, unlike those of "the workflow calls `npm test`".
fn is_instruction(text: &str, words: &Wording) -> bool {
    let last_word = words.as_str().trim_end().rsplit(' ').next().unwrap_or_default();
    let asks = [
        "", "run", "running", "rerun", "execute", "verify", "confirm", "check", "ensure", "that", "and", "then", "also",
    ];
    let quotes =
        ["references", "mentions", "documents", "script", "scripts", "calls", "runs", "contains", "includes", "says"];
    let is_label = text.trim_end().ends_with([':', '(', '-', '—', ',', ';']);
    (asks.contains(&last_word) || is_label) && (!words.has(&quotes) || last_word == "run")
}

/// For a search or a listing, whose success means that something is there.
fn presence(reading: &Reading, before: &Wording, after: &Wording, stands_alone: bool) -> Result<Expectation, Doubt> {
    let call = reading.call.as_ref().ok_or(Doubt::Unclear)?;
    let is_number = |word: &str| word.parse::<u32>().is_ok_and(|number| number > 0);
    let is_test = matches!(call.program, "test" | "[" | "[[" | "cmp") || call.has_flag('q');
    let shows_more_than_existence = match call.program {
        "ls" => {
            !after.has(&["exists", "exist", "succeeds"]) && !call.operands().all(crate::plan::file_list::has_extension)
        }
        program => matches!(program, "cat" | "stat" | "diff") && !after.has(SUCCESS),
    };
    if is_test && after.has(SUCCESS) && !after.expects_failure() {
        Ok(Expectation::Success)
    } else if before.negates()
        || after.negates()
        || after.has(&["fail", "fails", "exits 1", "exit 1", "non zero", "or"])
    {
        Err(Doubt::Unclear)
    } else if after.has(NUMBERS) || after.as_str().split(' ').take(5).any(is_number) {
        Err(Doubt::ExactCount)
    } else if shows_more_than_existence {
        Err(Doubt::OnlyPrints)
    } else if is_test || after.has(PRESENCE) || before.has(PRESENCE) || (stands_alone && after.is_empty()) {
        Ok(Expectation::Success)
    } else {
        Err(Doubt::Unclear)
    }
}

/// The folder that "from `app/`" or "in the app directory" puts a command in.
pub(super) fn folder(mention: &Mention) -> Option<&str> {
    if ![" from ", " in ", " inside ", " (from ", " (in "].iter().any(|word| mention.after.starts_with(word)) {
        return None;
    }
    let found = FOLDER.captures(&mention.after)?;
    let name = found.get(1)?.as_str().trim_end_matches('.');
    let is_marked = found.get(2).is_some() || name.contains(['/', '-']) || found[0].ends_with('`');
    let is_root = matches!(name, "project" | "repo" | "repository" | "root" | "workspace" | "same" | "");
    (is_marked && !is_root && !crate::plan::file_list::has_extension(name)).then_some(name)
}

fn at_least(sentence: &str) -> Option<u32> {
    if sentence.contains("at least one") {
        return Some(1);
    }
    let found = sentence.contains(|c: char| c.is_ascii_digit()).then(|| AT_LEAST.captures(sentence))??;
    found.get(1).or(found.get(2))?.as_str().parse().ok().filter(|&count| count > 0)
}

fn first_sentence(text: &str) -> &str {
    // Some lists run on in one line: "returns a match - File has 150+ lines".
    let next_item = text.match_indices(" - ").find(|&(index, _)| !Wording::of(&text[..index]).is_empty());
    let text = next_item
        .filter(|&(index, _)| text[index + 3..].starts_with(char::is_uppercase))
        .map_or(text, |(index, _)| &text[..index]);
    let mut ends = text.match_indices(". ").map(|(index, _)| index);
    // A sentence that ends at the command leaves the result to the next: "Run `x`. It finds nothing."
    ends.find(|&end| end > 0 && !text[..end].ends_with("e.g")).map_or(text, |end| &text[..end])
}

fn later_sentences_expect_failure(after: &str) -> bool {
    wording::sentences(after).any(|sentence| {
        words(sentence).has(&[
            "should fail",
            "must fail",
            "tests fail",
            "will fail",
            "errors expected",
            "expect errors",
        ])
    })
}

/// The words of a sentence. Code spans are names, so what they hold is left out.
fn words(sentence: &str) -> Wording {
    let piece = |(index, piece): (usize, &str)| {
        if index % 2 == 0 || piece.parse::<u32>().is_ok() { piece.to_owned() } else { "_".to_owned() }
    };
    Wording::of(&sentence.split('`').enumerate().map(piece).collect::<Vec<_>>().join(" "))
}
