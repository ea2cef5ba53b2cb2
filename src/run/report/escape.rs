//! Keeps untrusted text from becoming markup, a link, a mention or a reference that closes an issue.

use std::sync::LazyLock;

use regex::Regex;

use crate::text;

/// What is already marked as code, and words that GitHub would act on however they were escaped.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"`[^`]+`|[^\s`]*(?:@\w|#\d|(?i:gh-)\d|://|(?i:www)\.)[^\s`]*").expect("the pattern is valid")
});

/// One line of Markdown that reads as `text` does. It is safe in a table's cell, and after other text on a line.
pub(super) fn inline(text: &str, width: usize) -> String {
    let line = text::one_line(text, width);
    let (mut escaped, mut done) = (String::new(), 0);
    for code in CODE.find_iter(&line) {
        escaped += &plain(&line[done..code.start()]);
        // Two spans that touch would open a longer one.
        if escaped.ends_with('`') {
            escaped.push(' ');
        }
        escaped += &format!("`{}`", code.as_str().trim_matches('`'));
        done = code.end();
    }
    escaped + &plain(&line[done..])
}

/// In a table a bar ends the cell, even inside code.
pub(super) fn cell(text: &str, width: usize) -> String {
    inline(&text.replace('|', "¦"), width)
}

fn plain(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.replace('`', "'").chars() {
        if r"\*_[]<>&~#$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        for (text, escaped) in [
            ("run `a <b> *c*` now", "run `a <b> *c*` now"),
            ("<img src=x> **a** [b](c)", r"\<img src=x\> \*\*a\*\* \[b\](c)"),
            ("closes #12, ask @all", "closes `#12,` ask `@all`"),
            ("![a](https://b.c/d)", "`![a](https://b.c/d)`"),
            ("a\n\n# b\n```", r"a \# b '''"),
            ("`a``<b>`", "`a` `<b>`"),
            (r"\`<b>`", r"\\`<b>`"),
        ] {
            assert_eq!(inline(text, 80), escaped);
        }
    }
}
