//! Parses statements, pipelines and commands. Whatever it cannot follow, such as `case`, is `None`.

use super::{Command, Compound, Join, Part, Pipeline, Script, Simple, Statement, Word};

const DEEPEST: usize = 24;
const CLOSERS: &[&str] = &["then", "elif", "else", "fi", "do", "done", "}"];

pub(in crate::plan::check) fn parse(text: &str) -> Option<Script<'_>> {
    let mut parser = Parser { text, ..Parser::default() };
    let statements = parser.statements()?;
    let complete = parser.rest().is_empty() && parser.terminators.is_empty() && !statements.is_empty();
    complete.then_some(Script { statements, comments: parser.comments, substitutions: parser.substitutions })
}

#[derive(Default)]
pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub at: usize,
    pub substitutions: Vec<Statement<'a>>,
    depth: usize,
    comments: Vec<&'a str>,
    /// Of the here-documents that start after this line.
    terminators: Vec<&'a str>,
    pub documents: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    /// Runs `parse` one level deeper, within a limit that protects the stack.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let parsed = if self.depth > DEEPEST { None } else { parse(self) };
        self.depth -= 1;
        parsed
    }

    /// Skips spaces, continuation lines and a comment.
    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.rest().starts_with('#') {
            let comment = self.rest().split('\n').next().unwrap_or_default();
            self.comments.push(&comment[1..]);
            self.at += comment.len();
        }
    }

    /// Skips line ends too, and takes the here-documents that follow them.
    fn skip_lines(&mut self) -> Option<()> {
        self.skip_blanks();
        while self.eat("\n") {
            for terminator in std::mem::take(&mut self.terminators) {
                let start = self.at;
                self.rest().split_inclusive('\n').find(|line| {
                    self.at += line.len();
                    line.trim() == terminator
                })?;
                self.documents.push(self.text[start..self.at].trim_end());
            }
            self.skip_blanks();
        }
        Some(())
    }

    fn keyword(&self) -> &'a str {
        self.rest().split([' ', '\t', '\n', ';', ')', '&', '|', '<', '>']).next().unwrap_or_default()
    }

    pub(super) fn statements(&mut self) -> Option<Vec<Statement<'a>>> {
        let mut statements = Vec::new();
        self.skip_lines()?;
        while !(self.rest().is_empty() || self.rest().starts_with(')') || CLOSERS.contains(&self.keyword())) {
            statements.push(self.statement()?);
        }
        Some(statements)
    }

    fn statement(&mut self) -> Option<Statement<'a>> {
        let mut pipelines = vec![self.pipeline(Join::First)?];
        while let Some((_, join)) = [("&&", Join::And), ("||", Join::Or)].into_iter().find(|(sign, _)| self.eat(sign)) {
            self.skip_lines()?;
            pipelines.push(self.pipeline(join)?);
        }
        let background = self.eat("&");
        let shares_line = !background && self.eat(";");
        self.skip_lines()?;
        // A nested statement is written on its outermost statement's line, and so are its documents.
        let documents = if self.depth == 0 { std::mem::take(&mut self.documents) } else { Vec::new() };
        Some(Statement { pipelines, background, shares_line, documents })
    }

    fn pipeline(&mut self, join: Join) -> Option<Pipeline<'a>> {
        let negated = self.eat("! ");
        self.skip_blanks();
        let start = self.at;
        let mut stages = Vec::new();
        loop {
            let stage_start = self.at;
            let stage = self.command()?;
            let end = stage_start + stage.text().len();
            stages.push(stage);
            if self.rest().starts_with("||") || !(self.eat("|&") || self.eat("|")) {
                return Some(Pipeline { join, negated, text: &self.text[start..end], stages });
            }
            self.skip_lines()?;
        }
    }

    fn command(&mut self) -> Option<Command<'a>> {
        let start = self.at;
        let mut parts = match self.keyword() {
            "if" => self.nested(Self::conditional)?,
            "for" | "while" | "until" => self.nested(Self::repetition)?,
            "{" => self.nested(|parser| parser.block("{", "}"))?,
            "case" | "function" | "select" => return None,
            _ if self.rest().starts_with('(') && !self.rest().starts_with("((") => {
                self.nested(|parser| parser.block("(", ")"))?
            }
            _ => return self.simple().filter(|simple| !simple.text.is_empty()).map(Command::Simple),
        };
        let closer_end = self.at;
        let redirections = self.simple().filter(|after| after.words.is_empty())?.text;
        parts.push(Part::Text(redirections));
        Some(Command::Compound(Compound { text: &self.text[start..closer_end + redirections.len()], parts }))
    }

    fn expect(&mut self, keyword: &'static str) -> Option<Part<'a>> {
        self.eat(keyword).then_some(Part::Text(keyword))
    }

    fn some_statements(&mut self) -> Option<Vec<Statement<'a>>> {
        self.statements().filter(|statements| !statements.is_empty())
    }

    fn block(&mut self, opener: &'static str, closer: &'static str) -> Option<Vec<Part<'a>>> {
        Some(vec![self.expect(opener)?, Part::Body(self.some_statements()?), self.expect(closer)?])
    }

    fn conditional(&mut self) -> Option<Vec<Part<'a>>> {
        let mut parts = Vec::new();
        while let Some(keyword) = self.expect(if parts.is_empty() { "if" } else { "elif" }) {
            parts.extend([keyword, Part::Condition(self.some_statements()?)]);
            parts.extend([self.expect("then")?, Part::Body(self.some_statements()?)]);
        }
        if let Some(keyword) = self.expect("else") {
            parts.extend([keyword, Part::Body(self.some_statements()?)]);
        }
        parts.push(self.expect("fi")?);
        Some(parts)
    }

    fn repetition(&mut self) -> Option<Vec<Part<'a>>> {
        let mut parts = match self.expect("while").or_else(|| self.expect("until")) {
            Some(keyword) => vec![keyword, Part::Condition(self.some_statements()?)],
            None => {
                let header = self.simple()?.text;
                self.eat(";");
                self.skip_lines()?;
                vec![Part::Text(header), Part::Text(";")]
            }
        };
        parts.extend(self.block("do", "done")?);
        Some(parts)
    }

    fn simple(&mut self) -> Option<Simple<'a>> {
        let (start, mut end) = (self.at, self.at);
        let (mut words, mut file) = (Vec::new(), None);
        loop {
            self.skip_blanks();
            if let Some(operator) = self.redirection() {
                self.skip_blanks();
                let target = self.word().filter(|target| !target.raw.is_empty())?.value();
                if matches!(operator, ">" | ">>" | "1>" | "&>") && !target.starts_with("/dev/") {
                    file = Some(target);
                }
                if matches!(operator, "<<" | "<<-") {
                    self.terminators.push(target.trim_start_matches('\\'));
                }
            } else if words.is_empty() && self.rest().starts_with("[[ ") {
                let test = &self.rest()[..self.rest().find(" ]]")? + 3];
                words.push(Word { raw: "[[" });
                self.at += test.len();
            } else {
                match self.word()? {
                    Word { raw: "" } => break,
                    word if words.is_empty() && is_assignment(word.raw) => {}
                    word => words.push(word),
                }
            }
            end = self.at;
        }
        let pipes_errors = self.rest().starts_with("|&");
        (!self.rest().starts_with('(')).then(|| Simple {
            text: &self.text[start..end],
            words,
            target: file,
            pipes_errors,
        })
    }

    fn redirection(&mut self) -> Option<&'a str> {
        let rest = self.rest();
        let after_number = rest.strip_prefix(|c: char| c.is_ascii_digit()).unwrap_or(rest);
        let signs = ["&>>", "&>", "<<<", "<<-", "<<", ">>", ">&", "<&", ">", "<"];
        let after =
            signs.into_iter().find_map(|sign| after_number.strip_prefix(sign)).filter(|a| !a.starts_with('('))?;
        self.at += rest.len() - after.len();
        Some(&rest[..rest.len() - after.len()])
    }
}

fn is_assignment(word: &str) -> bool {
    let after_name = word.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    after_name.len() < word.len() && (after_name.starts_with('=') || after_name.starts_with("+="))
}
