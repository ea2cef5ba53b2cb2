//! Tells a plain yes from everything else.
//!
//! Requests use the words of approvals, as "please correct this" does, so whole phrases are matched and never words.

use std::sync::LazyLock;

use regex::Regex;

use crate::plan::Checkpoint;

/// Each of these is a yes only with nothing beside it.
const LONE: &str = "correct|complete|pass|passes|confirm|accept|approve|sure|go|works|y";
const YES: &str = "yes|yeah|yep|yup|ok|okay|lgtm|approved|accepted|confirmed|verified|done|passed|completed|finished|\
    good|great|fine|perfect|👍|✅|continue|proceed|go ahead|go on|carry on|move on|ship it|good to go|well done|\
    (?:good|nice|great) (?:job|work)|i (?:approve|accept|confirm)(?: it| this)?|(?:accept|approve) (?:it|this)(?: anyway)?|accept anyway";
const SUBJECT: &str =
    "it|that|this|all|everything|they|both|it all|(?:all )?(?:the )?(?:[0-9]+ )?(?:checks|tests|steps)";
const QUALITY: &str = "(?:(?:all|very|really) )?(?:good|great|fine|ok|okay|perfect|right|correct|done|complete|working|approved|verified)";
const COURTESY: &str = "thanks|thank you|please|and|now|to me|for me|as expected|no (?:issues|problems)(?: found)?|\
    (?:i |i've )?(?:checked|tested)(?: it)?";

const DONE: &str = "done|created|finished|completed|added|configured|installed|deployed|enabled|set up|logged in|\
    signed in|uploaded|published|registered";

/// What puts an action off, limits it or denies it.
const DOUBTS: &str = "after almost although broken but cancel cannot could error except fail failed fails half however \
    if instead later maybe might missing mostly nearly need needs never no none nope not nothing once only partial \
    partially partly pending please should skip skipped soon still though tomorrow tonight unable unless until wait \
    when will without would wrong yet blocked cant couldnt crashes declined denied didnt doesnt dont errors expired hasnt \
    havent invalid isnt neither nobody refused rejected stuck wasnt wont";

/// Said of a finding, these may mean "it is a fault" or "keep trying" as well as "land it".
const AGREEING: [&str; 7] = ["correct", "confirm", "verified", "right", "continue", "go on", "carry on"];

const UNDECIDED: &str = "wait|hold on|later|not yet|not now|(?:i'm |i am )?not sure|(?:i )?don'?t know|no idea|\
    (?:i need to|let me) think(?: about it)?";

static ASSENT: LazyLock<Regex> = LazyLock::new(|| {
    let statement = format!(
        "(?:{SUBJECT})(?:'s|'re| is| are)? {QUALITY}|(?:(?:{SUBJECT}) )?(?:looks?|seems?) {QUALITY}|\
         (?:{SUBJECT}) (?:works?|pass|passes|passed)|works (?:fine|great|well|now|for me|as expected)"
    );
    let courtesy = format!("(?:(?:{COURTESY}) )*");
    pattern(&format!("^(?:(?:{LONE}) (?:thanks )?|{courtesy}(?:(?:{statement}|{YES}) {courtesy})+)$"))
});
static ONLY_COURTESY: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^(?:(?:{COURTESY}) )+$")));
static PUT_OFF: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^(?:(?:{UNDECIDED})[ ,.!]*)+$")));
static REPORT: LazyLock<Regex> = LazyLock::new(|| {
    let doer = "(?:(?:i|we)(?:'ve| have)? (?:just )?|all |it's |(?:the )?[^ ]+ (?:[^ ]+ )?(?:is|are|was|were|has been) |[^ ]+ )?";
    pattern(&format!("^(?:(?:yes|ok|okay) )?{doer}(?:{DONE}) "))
});

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Whether `answer` says yes and nothing more. The word that `question` asks for counts, in any language.
pub(super) fn is_plain_yes(answer: &str, question: &str) -> bool {
    let answer = normal(answer).replace(" - ", ",");
    let clauses = answer.split(['.', ',', ';', ':', '!', '–', '—', '(', ')', '\n']).map(spaced);
    let clauses: Vec<String> = clauses.filter(|clause| !clause.is_empty()).collect();
    let asked_for = signal(question);
    let assents = |clause: &String| ASSENT.is_match(clause) || asked_for.as_ref() == Some(clause);
    clauses.iter().any(assents) && clauses.iter().all(|clause| assents(clause) || ONLY_COURTESY.is_match(clause))
}

/// Whether `answer` reports an action as done. Its details are often facts for later tasks, such as an address.
pub(super) fn is_done(answer: &str, question: &str) -> bool {
    let text = normal(answer).replace("no issues", "").replace("no problems", "");
    let words = text.split_whitespace().map(|word| word.trim_matches(['.', ',', ';', ':', '!', '(', ')', '-', '—']));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let is_doubt = |word: &&str| {
        DOUBTS.split(' ').any(|doubt| doubt == *word) || ["n't", "'ll", "?"].iter().any(|end| word.ends_with(end))
    };
    let sentence = spaced(&words.join(" "));
    let opens_with_yes =
        text.split([',', ':', ';']).next().is_some_and(|first| signal(question) == Some(spaced(first)));
    let asks = ["get", "be", "to", "nicht", "pas"].iter().any(|word| words.first() == Some(word));
    let is_partial = words.windows(3).any(|it| it[1] == "of" && it[0] != it[2] && it[2].parse::<u32>().is_ok());
    is_plain_yes(answer, question)
        || ((REPORT.is_match(&sentence) || opens_with_yes) && !asks && !is_partial && !words.iter().any(is_doubt))
}

pub(super) fn may_only_agree(answer: &str) -> bool {
    let answer = normal(answer);
    AGREEING.iter().any(|word| answer.contains(word))
}

/// Whether words that pick none of so many `options` still decide something.
pub(super) fn decides(answer: &str, options: usize) -> bool {
    let text = normal(answer.trim());
    let is_no = ["no", "nope"].contains(&text.trim_end_matches(['.', '!']));
    let picks_none = is_no || is_plain_yes(answer, "") || text.len() == 1 && text.parse::<u8>().is_ok();
    !text.ends_with('?') && !PUT_OFF.is_match(&text) && (options < 2 || !picks_none)
}

/// The first quoted words of a checkpoint's `<resume-signal>`, unless they offer a way out.
fn signal(question: &str) -> Option<String> {
    let (_, signal) = question.rsplit_once(Checkpoint::SIGNAL_LABEL)?;
    let quoted = spaced(&normal(signal.split("\n\n").next()?.split(['"', '“', '”', '`']).nth(1)?));
    let ways_out =
        ["retry", "abort", "stop", "reject", "rejected", "issue", "issues", "fix", "defer", "redo", "blocked"];
    let is_way_out = |word: &str| ways_out.contains(&word) || DOUBTS.split(' ').any(|doubt| doubt == word);
    (!quoted.is_empty() && !quoted.split([' ', ':']).any(is_way_out)).then_some(quoted)
}

fn normal(text: &str) -> String {
    text.to_lowercase().replace('’', "'").replace(['"', '“', '”', '\u{fe0f}'], "")
}

/// Each word with one space after it.
fn spaced(text: &str) -> String {
    text.split_whitespace().flat_map(|word| [word, " "]).collect()
}
