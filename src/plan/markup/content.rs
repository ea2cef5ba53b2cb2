//! The text inside an element.

/// Decodes XML's entities, except in CDATA. HTML's, such as `&nbsp;`, are what a check searches for, so they stay.
pub(in crate::plan) fn decode(raw: &str) -> String {
    let mut decoded = String::with_capacity(raw.len());
    let mut rest = raw;
    while let Some((before, section)) = rest.split_once("<![CDATA[")
        && let Some((literal, after)) = section.split_once("]]>")
    {
        push_decoded(&mut decoded, before);
        decoded.push_str(literal);
        rest = after;
    }
    push_decoded(&mut decoded, rest);
    decoded
}

fn push_decoded(decoded: &mut String, text: &str) {
    let mut pieces = text.split('&');
    decoded.extend(pieces.next());
    for piece in pieces {
        match piece.split_once(';') {
            Some((name, after)) if matches!(name, "amp" | "lt" | "gt" | "quot" | "apos") || name.starts_with('#') => {
                decoded.extend([&*html_escape::decode_html_entities(&format!("&{name};")), after]);
            }
            _ => decoded.extend(["&", piece]),
        }
    }
}

/// Removes the indentation that the lines share. The first line follows a tag, so it has none of its own.
pub(in crate::plan) fn dedent(text: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = text.lines().skip(1).filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    let mut lines = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        lines.push_str(&line[indent(line).min(shared)..]);
    }
    lines.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entities_are_decoded_once_and_never_in_cdata() {
        assert_eq!(decode("a &amp;&amp; b 2&gt;&1 &#39;&amp;lt; &nbsp; && x;"), "a && b 2>&1 '&lt; &nbsp; && x;");
        assert_eq!(decode("&lt;<![CDATA[a &amp; <b>]]>&gt;"), "<a &amp; <b>>");
    }

    #[test]
    fn shared_indentation_goes() {
        assert_eq!(dedent("\n    a\n      b\n\n    c\n  "), "a\n  b\n\nc");
    }
}
