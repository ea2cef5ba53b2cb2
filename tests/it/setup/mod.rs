//! Settings, the roster, and the commands that set a project up.

mod doctor;
mod init;
mod macos;
mod packages;
mod roster;
mod settings;
mod welcome;

/// A text as editors and shells save it.
pub(crate) fn saved_forms(text: &str) -> [Vec<u8>; 5] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    [text.into(), format!("\n{text}").into(), text.trim_end().into(), windows.into(), utf16]
}
