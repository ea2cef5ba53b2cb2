//! Text on its way in from files and out to people.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::path::Path;

use crate::process::default_permissions;

/// Decodes a file's bytes as editors save them, with `\n` line ends.
pub(crate) fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

pub(crate) fn read(path: &Path) -> io::Result<String> {
    Ok(decode(&std::fs::read(path)?))
}

/// Replaces a file in one step, so that no reader and no crash sees half of it.
pub(crate) fn write_atomically(path: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
    // Writing through a link keeps the link.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let permissions = path.metadata().map_or_else(|_| default_permissions(), |old| old.permissions());
    let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?;
    file.write_all(contents.as_ref())?;
    file.persist(&path)?;
    Ok(())
}

/// Removes whatever could steer a terminal from untrusted text.
pub(crate) fn printable(text: &str) -> String {
    console::strip_ansi_codes(text).chars().filter(|&c| !c.is_control() || c == '\n' || c == '\t').collect()
}

/// Untrusted text as one printable line of at most `width` columns.
pub(crate) fn one_line(text: &str, width: usize) -> String {
    let line = printable(text).split_whitespace().collect::<Vec<_>>().join(" ");
    console::truncate_str(&line, width, "…").into_owned()
}

/// The last `count` lines of a text.
pub(crate) fn last_lines(text: &str, count: usize) -> &str {
    let text = text.trim_end();
    let start = text.rmatch_indices('\n').nth(count.saturating_sub(1));
    start.map_or(text, |(index, _)| &text[index + 1..])
}

/// A number with its noun: `1 plan`, `2 plans`.
pub(crate) struct Count(pub usize, pub &'static str);

impl Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(count, noun) = self;
        write!(f, "{count} {noun}{}", if *count == 1 { "" } else { "s" })
    }
}

/// Items in backticks, separated by commas.
pub(crate) fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let quoted: Vec<_> = items.into_iter().map(|item| format!("`{item}`")).collect();
    quoted.join(", ")
}

/// Like [`list`], but past `most` items it only counts them.
pub(crate) fn short_list<T: Display>(items: impl ExactSizeIterator<Item = T>, most: usize) -> String {
    match items.len().saturating_sub(most) {
        0 => list(items),
        more => format!("{} and {more} more", list(items.take(most))),
    }
}

/// Every piece of prose or of a command that may be a path: words, and whatever stands between quotes.
pub(crate) fn path_words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || "'\"`<>|&;,:=()[]{}@".contains(c));
    let quoted = text.split(['\'', '"', '`']).filter(|span| span.contains(' ') && !span.contains('\n'));
    words.chain(quoted).map(|word| word.trim_end_matches('.').trim_start_matches("./")).filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_forms_decode_alike() {
        let utf16: Vec<u8> = "\u{feff}é\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(decode("é\rb".as_bytes()), "é\nb");
        assert_eq!(decode(&utf16), "é\nb");
        assert_eq!(decode("\u{feff}é\r\nb".as_bytes()), "é\nb");
    }

    #[test]
    fn untrusted_text_cannot_steer_a_terminal() {
        assert_eq!(one_line("\x1b[2Ja\r\n\x07 b\u{9b}", 20), "a b");
        assert_eq!(one_line("abcdefgh", 5), "abcd…");
    }

    #[test]
    fn last_lines_keeps_the_end() {
        assert_eq!(last_lines("a\nb\nc\n", 2), "b\nc");
        assert_eq!(last_lines("a\nb", 5), "a\nb");
    }
}
