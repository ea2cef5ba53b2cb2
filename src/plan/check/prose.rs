//! Cuts Markdown into items, and finds the commands in each with the words around them.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::catalogue::is_known;
use super::english::{self, Setting};
use super::program::{self, Call};
use super::shell;
use super::wording::Wording;
use crate::plan::markup;

const SHELLS: &[&str] = &["bash", "sh", "shell", "zsh", "console"];
const VERBS: &[&str] =
    &["Run: ", "Run ", "run ", "Running ", "Execute ", "Verify that ", "Verify ", "Ensure ", "Confirm "];
const JOINTS: &[&str] = &["; ", ", ", ". ", " and "];
/// Looking for a further command takes time that grows with the square of this.
const LONGEST_SENTENCE: usize = 600;

pub(super) enum Item<'a> {
    /// A code block, and how sure it is to hold shell commands, if it may at all.
    Block { code: String, setting: Option<Setting> },
    /// A list item or a line, with the lines that continue it.
    Line { text: &'a str, mentions: Vec<Mention> },
}

impl<'a> Item<'a> {
    /// The text of a line that holds no command.
    pub(super) fn remark(&self) -> Option<&'a str> {
        match self {
            Self::Line { text, mentions } if mentions.is_empty() => Some(text),
            _ => None,
        }
    }
}

/// A command within a sentence.
pub(super) struct Mention {
    pub command: String,
    /// The words since the last command, and up to the next. Other code spans stay in their backticks.
    pub before: String,
    pub after: String,
}

pub(super) fn items(markdown: &str) -> Vec<Item<'_>> {
    let (mut blocks, mut spans) = (Vec::new(), Vec::new());
    let mut events = Parser::new(markdown).into_offset_iter();
    while let Some((event, range)) = events.next() {
        match event {
            Event::Code(_) => spans.push(range),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label))) => {
                let lines = events.by_ref().map_while(|(event, _)| {
                    if let Event::Text(text) = event { Some(text.into_string()) } else { None }
                });
                let code = markup::dedent(&format!("\n{}", lines.collect::<String>()));
                let setting = if label.is_empty() {
                    Some(Setting::Loose)
                } else {
                    SHELLS.contains(&&*label).then_some(Setting::Declared)
                };
                blocks.push((range, Item::Block { code, setting }));
            }
            _ => {}
        }
    }
    let (mut items, mut start) = (Vec::new(), 0);
    for (range, block) in blocks {
        items.extend(lines(markdown, start..range.start, &spans));
        items.push(block);
        start = range.end;
    }
    items.extend(lines(markdown, start..markdown.len(), &spans));
    items
}

fn lines<'a>(markdown: &'a str, stretch: Range<usize>, spans: &[Range<usize>]) -> Vec<Item<'a>> {
    let spans_from = |offset| spans.partition_point(|span| span.end <= offset);
    let mut ranges: Vec<Range<usize>> = Vec::new();
    let mut offset = stretch.start;
    for line in markdown[stretch].split_inclusive('\n') {
        let content = without_marker(line);
        let in_span = spans.get(spans_from(offset)).is_some_and(|span| span.start < offset);
        let first_word = content.split_whitespace().next().unwrap_or_default();
        let wraps = content.len() == line.trim_start().len()
            && content.starts_with(|c: char| c.is_lowercase() || matches!(c, '(' | '—' | '-' | '→' | '#'))
            && !is_known(first_word);
        let end = offset + line.len();
        match ranges.last_mut() {
            Some(last) if in_span || wraps || first_word.starts_with("Expect") || first_word == "Should" => {
                last.end = end
            }
            _ if first_word.is_empty() => {}
            _ => ranges.push(end - content.len()..end),
        }
        offset = end;
    }
    let line = |range: Range<usize>| {
        let own = &spans[spans_from(range.start)..spans_from(range.end)];
        let own = own
            .iter()
            .filter(|span| span.start >= range.start)
            .map(|span| span.start - range.start..span.end - range.start);
        let text = &markdown[range.clone()];
        Item::Line { text: text.trim_end(), mentions: mentions(text, own) }
    };
    ranges.into_iter().map(line).collect()
}

fn without_marker(line: &str) -> &str {
    let line = line.trim_start();
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let numbered = after_number.strip_prefix(". ").or(after_number.strip_prefix(") "));
    ["- [ ] ", "- [x] ", "- ", "* ", "+ "]
        .iter()
        .find_map(|marker| line.strip_prefix(marker))
        .or(numbered)
        .unwrap_or(line)
        .trim_start()
}

fn mentions(text: &str, spans: impl Iterator<Item = Range<usize>>) -> Vec<Mention> {
    let mut commands: Vec<(Range<usize>, String)> = Vec::new();
    for span in spans {
        // The text is taken as written: Markdown would join the lines of a script.
        let code = markup::dedent(text[span.clone()].trim_matches('`'));
        if is_command(&code, &text[..span.start], &text[span.end..]) {
            commands.push((span, code));
        }
    }
    if commands.is_empty() {
        return bare_commands(text.trim_end());
    }
    let mention = |(index, (span, command)): (usize, &(Range<usize>, String))| {
        let from = index.checked_sub(1).map_or(0, |previous| commands[previous].0.end);
        let to = commands.get(index + 1).map_or(text.len(), |(next, _)| next.start);
        Mention {
            command: command.clone(),
            before: text[from..span.start].to_owned(),
            after: text[span.end..to].to_owned(),
        }
    };
    commands.iter().enumerate().map(mention).collect()
}

/// Whether a code span is a command, and not a name, a path or an expected output.
fn is_command(code: &str, before: &str, after: &str) -> bool {
    let Some(script) = shell::parse(code) else {
        return code.split_once(' ').is_some_and(|(first, _)| is_known(first) && first != "export");
    };
    let Some(first) = script.commands().next() else { return false };
    let told_to_run = ["Run", "run", "Run:", "Running"].iter().any(|verb| before.trim_end().ends_with(verb));
    let next_words = Wording::of(&after[..after.floor_char_boundary(24)]);
    let has_status =
        [" exits ", " exit ", " passes ", " succeeds "].iter().any(|word| next_words.as_str().starts_with(word));
    match &first.words[..] {
        _ if code == first.text && first.words.len() < 2 => {
            let is_runner = matches!(Call::of(first).role(), program::Role::Tests | program::Role::Builds);
            (told_to_run || has_status || next_words.has(&["pass", "passes"]))
                && (is_runner || matches!(code, "make" | "true" | "false") || code.starts_with("./"))
        }
        [word, ..] if code == first.text && matches!(word.raw, "export" | "set" | "local" | "exit") => false,
        _ => english::is_shell(&script, if told_to_run || has_status { Setting::Declared } else { Setting::Loose }),
    }
}

/// The commands of a line that has no backticks, as in `It compiles: npm run build succeeds; npm test passes`.
fn bare_commands(line: &str) -> Vec<Mention> {
    let unlabelled = bare_command(line, 0).or_else(|| bare_command(line, label_end(line)?));
    let mut mentions = Vec::from_iter(unlabelled);
    while let Some(last) = mentions.last_mut().filter(|last| last.after.len() < LONGEST_SENTENCE) {
        let after = &last.after;
        let mut joints = after.char_indices().filter_map(|(at, _)| {
            JOINTS.iter().find(|joint| after[at..].starts_with(**joint)).map(|joint| (at, at + joint.len()))
        });
        let next = joints.find_map(|(at, end)| Some((at, bare_command(&after[end..], 0).filter(runs_checker)?)));
        let Some((at, next)) = next else { break };
        last.after.truncate(at);
        mentions.push(next);
    }
    mentions
}

/// Where a few words that introduce a command end.
fn label_end(line: &str) -> Option<usize> {
    let (label, _) = line.split_once(": ")?;
    let shows =
        ["example", "usage", "note", "output", "expected", "prints", "message", "hint", "fix", "todo", "manual"];
    (label.split(' ').count() <= 8 && !Wording::of(label).has(&shows)).then_some(label.len() + 2)
}

/// The command that starts at `start`, perhaps after a verb.
fn bare_command(line: &str, start: usize) -> Option<Mention> {
    let (before, line) = line.split_at(start);
    let line = VERBS.iter().find_map(|verb| line.strip_prefix(verb)).unwrap_or(line).trim_start();
    let end = english::start_of_sentence(line).unwrap_or(line.len());
    let command = line[..end].trim_end_matches([' ', '-', ',']);
    shell::parse(command).filter(|script| english::is_shell(script, Setting::Loose))?;
    let mention = Mention { command: command.to_owned(), before: before.to_owned(), after: line[end..].to_owned() };
    // One word is too little to tell `make passes` from `file exists`, and after a label most words are prose.
    let is_plain = command.split_once(' ').is_some_and(|(first, rest)| {
        before.is_empty() || (is_known(first) && rest.contains(['-', '/', '.', '"', '\'']))
    });
    (is_plain || runs_checker(&mention)).then_some(mention)
}

fn runs_checker(mention: &Mention) -> bool {
    let is_checker = |call: Call| matches!(call.role(), program::Role::Tests | program::Role::Builds);
    shell::parse(&mention.command).is_some_and(|script| script.commands().map(Call::of).any(is_checker))
}
