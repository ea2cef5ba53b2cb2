//! A parsed script. Its pieces are slices of the text, so what is not rewritten stays as it was.

pub(in crate::plan::check) struct Script<'a> {
    pub statements: Vec<Statement<'a>>,
    pub comments: Vec<&'a str>,
    /// The statements within `$(…)` and `<(…)`.
    pub substitutions: Vec<Statement<'a>>,
}

/// Pipelines joined by `&&` and `||`.
pub(in crate::plan::check) struct Statement<'a> {
    pub pipelines: Vec<Pipeline<'a>>,
    pub background: bool,
    /// A semicolon ends it.
    pub shares_line: bool,
    /// The here-documents that follow its line, each with its terminator.
    pub documents: Vec<&'a str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::plan::check) enum Join {
    First,
    And,
    Or,
}

pub(in crate::plan::check) struct Pipeline<'a> {
    pub join: Join,
    pub negated: bool,
    pub text: &'a str,
    /// Never empty.
    pub stages: Vec<Command<'a>>,
}

pub(in crate::plan::check) enum Command<'a> {
    Simple(Simple<'a>),
    Compound(Compound<'a>),
}

pub(in crate::plan::check) struct Simple<'a> {
    pub text: &'a str,
    /// Without leading assignments and without redirections.
    pub words: Vec<Word<'a>>,
    /// The file that its standard output goes to.
    pub target: Option<&'a str>,
    /// `|&` follows it.
    pub pipes_errors: bool,
}

#[derive(Debug, Clone, Copy)]
pub(in crate::plan::check) struct Word<'a> {
    pub raw: &'a str,
}

/// A group, a subshell, a loop or an `if`.
pub(in crate::plan::check) struct Compound<'a> {
    pub text: &'a str,
    pub parts: Vec<Part<'a>>,
}

pub(in crate::plan::check) enum Part<'a> {
    /// Keywords, a loop's header or redirections.
    Text(&'a str),
    /// What `if` or `while` tests, which is allowed to fail.
    Condition(Vec<Statement<'a>>),
    Body(Vec<Statement<'a>>),
}

impl<'a> Script<'a> {
    /// Every statement, however deeply nested.
    pub(in crate::plan::check) fn all_statements(&self) -> Vec<&Statement<'a>> {
        let mut all: Vec<_> = self.statements.iter().chain(&self.substitutions).collect();
        let mut next = 0;
        while let Some(&statement) = all.get(next) {
            for command in statement.pipelines.iter().flat_map(|pipeline| &pipeline.stages) {
                let Command::Compound(compound) = command else { continue };
                for part in &compound.parts {
                    if let Part::Condition(inner) | Part::Body(inner) = part {
                        all.extend(inner);
                    }
                }
            }
            next += 1;
        }
        all
    }

    pub(in crate::plan::check) fn commands(&self) -> impl Iterator<Item = &Simple<'a>> {
        let pipelines = self.all_statements().into_iter().flat_map(|statement| &statement.pipelines);
        pipelines.flat_map(|pipeline| &pipeline.stages).filter_map(Command::simple)
    }

    /// The pipeline of a script that is just that, perhaps after a `cd`.
    pub(in crate::plan::check) fn sole_pipeline(&self) -> Option<&Pipeline<'a>> {
        let [statement] = &self.statements[..] else { return None };
        match &statement.pipelines[..] {
            [only] => Some(only),
            [cd, only] if cd.text.starts_with("cd ") && only.join == Join::And => Some(only),
            _ => None,
        }
    }
}

impl<'a> Command<'a> {
    pub(in crate::plan::check) fn simple(&self) -> Option<&Simple<'a>> {
        match self {
            Self::Simple(simple) => Some(simple),
            Self::Compound(_) => None,
        }
    }

    pub(in crate::plan::check) fn text(&self) -> &'a str {
        match self {
            Self::Simple(Simple { text, .. }) | Self::Compound(Compound { text, .. }) => text,
        }
    }
}

impl Simple<'_> {
    pub(in crate::plan::check) fn writes_file(&self) -> bool {
        self.target.is_some()
    }

    pub(in crate::plan::check) fn discards_errors(&self) -> bool {
        let text = self.text.replace("> ", ">");
        ["2>/dev/null", "&>/dev/null", ">/dev/null 2>&1"].iter().any(|redirection| text.contains(redirection))
    }
}

impl<'a> Word<'a> {
    /// Without the quotes around it.
    pub(in crate::plan::check) fn value(self) -> &'a str {
        ['"', '\''].into_iter().find_map(|quote| self.raw.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(self.raw)
    }
}
