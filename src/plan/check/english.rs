//! Tells commands from sentences, many of which bash would parse.

use super::catalogue::is_known;
use super::program::{Call, Role};
use super::shell::{Script, Simple};

/// Words that no command takes unquoted.
const SENTENCE_WORDS: &[&str] = &[
    "the",
    "that",
    "should",
    "must",
    "shows",
    "returns",
    "passes",
    "succeeds",
    "confirms",
    "exists",
    "contains",
    "compiles",
    "works",
    "is",
    "are",
    "has",
    "with",
    "without",
    "sure",
    "and",
    "or",
    "to",
    "it",
    "finds",
    "outputs",
    "prints",
    "exits",
    "manually",
    "correctly",
    "completes",
    "displays",
    "fails",
    "no",
    "of",
    "for",
    "in",
    "from",
    "pass",
    "runs",
    "builds",
    "produces",
    "creates",
    "starts",
    "includes",
    "matches",
    "reports",
    "lists",
    "still",
    "will",
    "then",
    "—",
    "–",
    "→",
    "=>",
    "✓",
];
/// Words that start sentences, and are rarely programs.
const SENTENCE_STARTS: &[&str] = &[
    "check", "verify", "ensure", "confirm", "run", "see", "visual", "manual", "all", "no", "none", "skip", "todo",
    "n/a",
];

/// How much benefit of the doubt an unknown program gets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    /// In `<automated>` or a shell fence, where commands are expected.
    Declared,
    /// Among prose.
    Loose,
}

pub(super) fn is_shell(script: &Script, setting: Setting) -> bool {
    let mut leaders = script.statements.iter().filter_map(|statement| statement.pipelines[0].stages[0].simple());
    script.commands().all(|command| sentence_word(command).is_none())
        && leaders.all(|command| starts_command(command, setting))
}

/// Where the words after a command begin, as `succeeds` does in `npm run build succeeds`.
pub(super) fn start_of_sentence(line: &str) -> Option<usize> {
    let mut quote = None;
    line.char_indices().find_map(|(index, c)| {
        match (quote, c) {
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, '.')
                if ends_word(&line[..index]) && line[index + 1..].chars().next().is_none_or(char::is_whitespace) =>
            {
                return Some(index);
            }
            (None, ' ') => {
                let mut words =
                    line[index + 1..].split(' ').map(|word| word.trim_end_matches([',', '.', ':', ';', '\n']));
                let (word, next) = (words.next()?, words.next().unwrap_or_default());
                let is_dash = match word {
                    "-" | "->" => next.starts_with(char::is_alphanumeric),
                    word => word == "--" && (next == "all" || SENTENCE_WORDS.contains(&next)),
                };
                let is_result = says_clean(line[..index].rsplit(' ').next()?, word);
                return (SENTENCE_WORDS.contains(&word) || is_result || is_dash || word.starts_with('('))
                    .then_some(index);
            }
            _ => {}
        }
        None
    })
}

/// The index of the first word of a command that belongs to a sentence.
fn sentence_word(command: &Simple) -> Option<usize> {
    let call = Call::of(command);
    if matches!(call.program, "echo" | "printf") {
        return None;
    }
    // The first operand of a search is its pattern, whatever it says.
    let is_search = call.role() == Role::Searches;
    let pattern = command.words.iter().skip(1).position(|word| !word.raw.starts_with('-')).filter(|_| is_search);
    let has_operator = matches!(call.program, "test" | "[") && call.has_arg(&["=", "!=", "=="]);
    command.words.iter().enumerate().position(|(index, word)| {
        let is_value = index > 0 && (pattern == Some(index - 1) || has_operator);
        let is_dash = word.raw == "-" && (call.is_driver() || command.words.len() > index + 3);
        let word_at = |index: Option<usize>| index.and_then(|index| command.words.get(index)).map_or("", |it| it.raw);
        is_dash
            || (word.raw == "--" && word_at(Some(index + 1)) == "all" && !word_at(Some(index + 2)).is_empty())
            || says_clean(word_at(index.checked_sub(1)), word.raw)
            || !is_value
                && (SENTENCE_WORDS.contains(&word.raw.trim_end_matches([',', '.', ':'])) || word.raw.starts_with('`'))
    })
}

/// `cargo clippy clean` states a result, where `cargo clean` is a command.
fn says_clean(before: &str, word: &str) -> bool {
    word == "clean" && ["clippy", "--noEmit", "lint", "tsc", "typecheck", "vet", "warnings"].contains(&before)
}

fn starts_command(command: &Simple, setting: Setting) -> bool {
    let Some((first, rest)) = command.words.split_first() else { return true };
    let first = first.raw;
    let is_plain = |word: &str| word.trim_end_matches([',', '.']).chars().all(char::is_alphabetic);
    let plain_words = rest.iter().take_while(|word| is_plain(word.raw) && word.raw != ".").count();
    let all_plain = plain_words == rest.len();
    let is_path = first.starts_with("./")
        || (setting == Setting::Declared && ["/", "~", "$", "\"$", "(("].iter().any(|start| first.starts_with(start)));
    match first {
        "echo" => true,
        "test" => plain_words == 0 || rest.iter().any(|word| word.raw.contains('=')),
        "find" | "file" | "sort" | "which" | "more" | "less" | "next" | "just" | "task" | "set" | "source" => {
            plain_words < 2
        }
        _ if is_known(first) => {
            // `npm run tauri build` is all plain words, and so is `cat output looks right`.
            let call = Call::of(command);
            let most_plain = match call.role() {
                Role::Tests | Role::Builds => 4,
                _ if call.has_arg(&["run"]) || (setting == Setting::Declared && matches!(first, "ls" | "grep")) => 4,
                _ if call.is_driver() || first == "grep" || setting == Setting::Declared => 2,
                _ => 1,
            };
            plain_words <= if all_plain { most_plain } else { 4 } && !ends_sentence(command)
        }
        _ if is_path => plain_words < 4 && !ends_sentence(command),
        _ if SENTENCE_STARTS.contains(&first) || first.ends_with([':', ',', '.']) => false,
        _ if !first.starts_with(|c: char| c.is_ascii_lowercase() || c == '.') || ends_sentence(command) => false,
        _ if setting == Setting::Declared => !(all_plain && plain_words >= 3),
        _ => first.ends_with(".sh") || (plain_words < 3 && rest.iter().any(|word| is_option(word.raw))),
    }
}

fn is_option(word: &str) -> bool {
    word.starts_with('-') && word.trim_start_matches('-').starts_with(|c: char| c.is_ascii_alphabetic())
}

fn ends_word(text: &str) -> bool {
    text.ends_with(char::is_alphanumeric)
}

fn ends_sentence(command: &Simple) -> bool {
    command.text.strip_suffix('.').is_some_and(ends_word)
}
