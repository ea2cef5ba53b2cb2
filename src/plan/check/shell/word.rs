//! Finds where a word ends, through its quotes and substitutions.

use super::Word;
use super::parser::Parser;

impl<'a> Parser<'a> {
    /// The next word, which is empty before an operator. `None` if something in it is never closed.
    pub(super) fn word(&mut self) -> Option<Word<'a>> {
        let start = self.at;
        loop {
            if self.eat("<(") || self.eat(">(") {
                self.substitution()?;
            } else if self.at == start && self.eat("((") {
                self.skip_to_matching(2)?;
            } else if self.eat("=(") {
                self.skip_to_matching(1)?;
            } else if self.eat("$'") {
                self.skip_escaped('\'')?;
            } else if self.eat("'") {
                self.at += self.rest().find('\'')? + 1;
            } else if self.eat("\"") {
                while !self.eat("\"") {
                    self.piece()?;
                }
            } else if self.rest().is_empty()
                || self.rest().starts_with([' ', '\t', '\n', ';', '&', '|', '<', '>', '(', ')'])
            {
                return Some(Word { raw: &self.text[start..self.at] });
            } else {
                self.piece()?;
            }
        }
    }

    /// Passes one character, escape or expansion.
    fn piece(&mut self) -> Option<()> {
        if self.eat("$((") {
            self.skip_to_matching(2)
        } else if self.eat("$(") {
            self.substitution()
        } else if self.eat("${") {
            self.skip_escaped('}')
        } else if self.eat("`") {
            self.backticks()
        } else {
            self.eat("\\");
            self.at += self.rest().chars().next()?.len_utf8();
            Some(())
        }
    }

    fn substitution(&mut self) -> Option<()> {
        self.inner_statements()?;
        self.eat(")").then_some(())
    }

    fn inner_statements(&mut self) -> Option<()> {
        let documents = self.documents.len();
        let statements = self.nested(Self::statements)?;
        self.substitutions.extend(statements);
        // Their here-documents are part of the word, and must not be written a second time.
        self.documents.truncate(documents);
        Some(())
    }

    fn backticks(&mut self) -> Option<()> {
        let (whole, start) = (self.text, self.at);
        self.skip_escaped('`')?;
        let end = self.at;
        (self.text, self.at) = (&whole[..end - 1], start);
        self.inner_statements()?;
        (self.text, self.at) = (whole, end);
        Some(())
    }

    fn skip_escaped(&mut self, closer: char) -> Option<()> {
        let mut escaped = false;
        self.at += 1 + self.rest().find(|c| {
            let closes = c == closer && !escaped;
            escaped = c == '\\' && !escaped;
            closes
        })?;
        Some(())
    }

    fn skip_to_matching(&mut self, mut open: usize) -> Option<()> {
        self.at += 1 + self.rest().find(|c| {
            open = open + usize::from(c == '(') - usize::from(c == ')');
            open == 0
        })?;
        Some(())
    }
}
