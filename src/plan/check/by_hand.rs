//! HandSteps that a text leaves to its reader, such as making a sample file. A command that needs one cannot pass alone.

use super::gate::{Doubt, Judged};
use super::program::{Call, Role};
use super::shell::{self, Script};
use super::wording::{self, Wording};

const VERBS: &[&str] = &[
    "create", "make", "write", "add", "put", "save", "generate", "prepare", "copy", "place", "insert", "edit",
    "modify", "change", "rename", "delete", "remove", "set", "export", "start", "launch", "seed", "populate",
    "download", "craft",
];
const OPENERS: &[&str] = &["first", "then", "next", "now", "manually", "temporarily", "also", "setup", "test"];
const LOOKING_BACK: &[&str] =
    &["after creating", "after making", "after writing", "after adding", "after starting", "you created", "you made"];

/// The steps met so far.
#[derive(Default)]
pub(super) struct HandSteps {
    /// One was put in words, which may leave its file unnamed.
    in_words: bool,
    text: String,
}

impl HandSteps {
    pub(super) fn note_words(&mut self, text: &str) {
        for sentence in wording::sentences(text).filter(|sentence| is_step(sentence)) {
            self.in_words = true;
            self.text.extend([sentence, "\n"]);
        }
    }

    /// Words after a command can name a step that comes before it.
    pub(super) fn note_afterthought(&mut self, text: &str) {
        if Wording::of(text).has(LOOKING_BACK) {
            self.in_words = true;
            self.text.extend([text, "\n"]);
        }
    }

    /// Refuses the gate of a command that needs one of the steps.
    pub(super) fn admit(&mut self, command: &str, gate: Result<Judged, Doubt>) -> Result<Judged, Doubt> {
        if gate.is_ok() && self.text.is_empty() {
            return gate;
        }
        let Some(script) = shell::parse(command) else { return gate };
        let gate = gate.and_then(|gate| if self.are_needed_by(&script) { Err(Doubt::NeedsStep) } else { Ok(gate) });
        if gate.is_err() {
            self.note_skipped(&script);
        }
        gate
    }

    /// A command that is no gate is never run, so the files that it would make are missing.
    fn note_skipped(&mut self, script: &Script) {
        for simple in script.commands() {
            let call = Call::of(simple);
            let made =
                call.operands().last().filter(|_| matches!(call.program, "cp" | "mv" | "touch" | "mkdir" | "tee"));
            self.text.extend(simple.target.or(made).into_iter().flat_map(|path| [path, "\n"]));
        }
    }

    fn are_needed_by(&self, script: &Script) -> bool {
        let is_named = |word: &str| {
            let mut named = self.text.split(|c: char| c.is_whitespace() || "`'\"(),".contains(c));
            let is_path = word.len() > 2 && word.contains(['.', '/']);
            is_path && named.any(|name| name.trim_end_matches(['.', ':', ';']) == word)
        };
        script.commands().map(Call::of).any(|call| {
            let takes_input = matches!(call.role(), Role::Other | Role::Asserts) && !call.is_project_wide();
            (self.in_words && (takes_input || call.args.iter().any(|arg| arg.starts_with("/tmp/"))))
                || (call.program != "cd" && call.args.iter().any(|arg| is_named(arg)))
        })
    }
}

fn is_step(sentence: &str) -> bool {
    let words = Wording::of(sentence);
    // In "Generate the keys: `keygen`", the command is the step.
    if sentence.trim_end().ends_with(':') && !words.has(&["then", "and", "run"]) {
        return false;
    }
    let mut words = words.as_str().split_whitespace().skip_while(|word| OPENERS.contains(word));
    let (verb, rest) = (words.next().unwrap_or_default(), words.collect::<Vec<_>>());
    // "Make sure that…" and "Delete button works" ask for nothing to be made.
    let states =
        ["sure", "certain", "works", "exists", "is", "are", "has", "passes", "succeeds", "appears", "compiles"];
    VERBS.contains(&verb) && !rest.is_empty() && !rest.iter().take(3).any(|word| states.contains(word))
}
