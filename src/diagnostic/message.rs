//! An error or a warning, and its rendering.

use std::path::PathBuf;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use serde::Serialize;

use super::Location;
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    Error,
    Warning,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct Diagnostic {
    pub severity: Severity,
    /// Stable, in kebab case, and listed in `docs/plans.md`.
    pub code: &'static str,
    pub path: PathBuf,
    pub line: usize,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    #[serde(skip)]
    excerpt: String,
    #[serde(skip)]
    span: std::ops::Range<usize>,
}

impl Diagnostic {
    pub(crate) fn error(code: &'static str, location: &Location, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, location, &message.into())
    }

    pub(crate) fn warning(code: &'static str, location: &Location, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, location, &message.into())
    }

    fn new(severity: Severity, code: &'static str, location: &Location, message: &str) -> Self {
        let Location { path, line, excerpt, span } = location.clone();
        Self { severity, code, path, line, message: text::printable(message), help: None, excerpt, span }
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(text::printable(&help.into())), ..self }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Several lines, without a final line end.
    pub(crate) fn render(&self, colour: bool) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let title = level.primary_title(&self.message).id(self.code);
        let path = text::printable(&self.path.to_string_lossy());
        let group = if self.excerpt.is_empty() {
            title.element(Origin::path(&path))
        } else {
            let pieces = [0..self.span.start, self.span.clone(), self.span.end..self.excerpt.len()];
            let [before, marked, after] = pieces.map(|piece| text::printable(&self.excerpt[piece]));
            let underline = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
            let source = Snippet::source(before + &marked + &after);
            title.element(source.line_start(self.line).path(&path).annotation(underline))
        };
        let group = group.elements(self.help.iter().map(|help| Level::HELP.message(help)));
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn renders_as_rustc_does() {
        let location = Location::of("a/01-PLAN.md", "---\nwave: two\n", 10..13);
        let shown = Diagnostic::error("invalid-wave", &location, "no number").with_help("write `2`").render(false);
        let lines = [
            "error[invalid-wave]: no number",
            " --> a/01-PLAN.md:2:7",
            "  |",
            "2 | wave: two",
            "  |       ^^^",
            "  |",
            "  = help: write `2`",
        ];
        assert_eq!(shown, lines.join("\n"));
    }

    #[test]
    fn a_whole_file_has_no_excerpt() {
        let shown = Diagnostic::warning("w", &Location::file("a.md"), "odd").render(false);
        assert_eq!(shown, "warning[w]: odd\n--> a.md");
    }

    #[test]
    fn untrusted_text_cannot_steer_a_terminal() {
        let location = Location::of("a\x1b[2J.md", "x\x1b[31m bad\x07\u{9b}", 7..10);
        let shown = Diagnostic::error("e", &location, "\x1b]0;t\x07").with_help("\x1b[1m\r").render(false);
        assert!(shown.chars().all(|c| c == '\n' || !c.is_control()), "{shown:?}");
        assert!(shown.contains("1 | x bad\n  |   ^^^"), "{shown}");
    }
}
