//! Keeping this machine's keys out of what it reports, should an agent or a check print one.

use crate::project::Settings;

const TELLING_WORDS: [&str; 6] = ["KEY", "APIKEY", "TOKEN", "SECRET", "PASSWORD", "CREDENTIALS"];
const MASK: &str = "[hidden]";
/// Shorter values, and plain words below twice this length, turn up in ordinary text.
const SHORTEST: usize = 8;

pub(super) struct Secrets(Vec<String>);

impl Secrets {
    /// The values of the variables, inherited or set for a harness, whose names say that they are keys.
    pub(super) fn of(settings: &Settings) -> Self {
        let inherited =
            std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self::among(inherited.chain(settings.harness.values().flat_map(|harness| harness.env.clone())))
    }

    fn among(variables: impl Iterator<Item = (String, String)>) -> Self {
        let is_secret = |(name, value): &(String, String)| {
            let shortest = if value.chars().all(char::is_alphabetic) { 2 * SHORTEST } else { SHORTEST };
            name.to_uppercase().split('_').any(|word| TELLING_WORDS.contains(&word))
                && value.len() >= shortest
                && !value.starts_with('/')
        };
        Self(variables.filter(is_secret).map(|(_, value)| value).collect())
    }

    pub(super) fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }

    /// Hides them in every string of `value`.
    pub(super) fn hide_in(&self, value: &mut serde_json::Value) {
        match value {
            serde_json::Value::String(text) => *text = self.hide(text),
            serde_json::Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in(item)),
            serde_json::Value::Object(fields) => fields.values_mut().for_each(|field| self.hide_in(field)),
            _ => {}
        }
    }

    /// For a line that may have been cut in the middle of one.
    pub(super) fn show_in(&self, line: &str) -> bool {
        self.0.iter().any(|secret| line.contains(&secret[..secret.floor_char_boundary(SHORTEST)]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_hidden_and_ordinary_words_are_not() {
        let variables = [
            ("OPENAI_API_KEY", "sk-12345678"),
            ("DB_PASSWORD", "postgres"),
            ("SSH_KEY", "/home/a/id"),
            ("KEYMAP", "de-latin1"),
        ];
        let secrets = Secrets::among(variables.into_iter().map(|(name, value)| (name.into(), value.into())));
        assert_eq!(secrets.hide("sk-12345678 postgres /home/a/id de-latin1"), "[hidden] postgres /home/a/id de-latin1");
        assert!(secrets.show_in("curl -H sk-12345…") && !secrets.show_in("psql postgres"));
    }
}
