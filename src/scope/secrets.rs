//! Recognises credentials, which must stay out of git.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;

/// Only forms that their issuers made recognisable, so that a match is hardly ever anything else.
const KINDS: [(&str, &str); 9] = [
    ("a private key", r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?:\s|\\n)+[A-Za-z0-9+/]{40,}"),
    ("an AWS key", r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    ("a GitHub token", r"\b(?:gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{40,})"),
    ("a GitLab token", r"\bglpat-[\w-]{20,}"),
    ("a Stripe key", r"\b[sr]k_live_[A-Za-z0-9]{20,}"),
    ("a Slack token", r"\bxox[abprs]-[0-9]{6,}-[\w-]{20,}"),
    ("a model provider's key", r"\bsk-(?:(?:ant|proj|or)-[\w-]{32,}|[A-Za-z0-9]{40,})"),
    ("a Google key", r"\bAIza[\w-]{35}"),
    ("a registry token", r"\b(?:npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{50,})"),
];

const PLACEHOLDERS: [&str; 9] = ["example", "xxxx", "your", "dummy", "fake", "placeholder", "123456", "abcdef", "0000"];

static KEY: LazyLock<Regex> = LazyLock::new(|| {
    let groups: Vec<_> = KINDS.iter().map(|(_, pattern)| format!("({pattern})")).collect();
    Regex::new(&format!("(?-u){}", groups.join("|"))).expect("the patterns are valid")
});

/// Each key in `text` that looks real, after its kind.
pub(crate) fn keys_in(text: &[u8]) -> BTreeSet<(&'static str, String)> {
    let keys = KEY.captures_iter(text).filter_map(|found| {
        let (kind, _) = KINDS.iter().zip(1..).find(|(_, group)| found.get(*group).is_some())?.0;
        let key = String::from_utf8_lossy(&found[0]).into_owned();
        let is_placeholder = PLACEHOLDERS.iter().any(|word| key.to_lowercase().contains(word));
        (!is_placeholder).then_some((*kind, key))
    });
    keys.collect()
}

/// Whether files of this name are where people keep credentials.
pub(crate) fn holds_secrets(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_sample =
        ["example", "sample", "template", "dist", "default", "test", ".ts"].iter().any(|w| name.contains(w));
    let is_settings = name == ".env" || name.starts_with(".env.") || name.ends_with(".env");
    let names = [".netrc", ".pgpass", ".pypirc", "credentials.json", "id_ecdsa", "id_ed25519", "id_rsa"];
    !is_sample && (is_settings || names.contains(&&*name) || [".p12", ".pfx"].iter().any(|end| name.ends_with(end)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_told_from_a_placeholder() {
        let tail = "q8Lm3Zt7Vw1Rk5Hs9Bd2Yn6Cx4Jf8Gp3Ua7E";
        for (text, expected) in [
            (format!("key = \"sk_live_{tail}\""), Some("a Stripe key")),
            (format!("TOKEN=ghp_{tail}"), Some("a GitHub token")),
            (format!("sk_test_{tail}"), None),
            (format!("ghp_{}", "x".repeat(36)), None),
            (format!("AKIA{}", "IOSFODNN7EXAMPLE"), None),
            ("if (pem.startsWith('-----BEGIN PRIVATE KEY-----'))".into(), None),
        ] {
            assert_eq!(keys_in(text.as_bytes()).first().map(|(kind, _)| *kind), expected, "{text}");
        }
    }

    #[test]
    fn a_name_tells_a_file_of_secrets() {
        assert!(".env web/.env.local prod.env keys/id_rsa".split(' ').all(|path| holds_secrets(path.as_ref())));
        assert!(!".env.example src/env.ts .env.d.ts id_rsa.pub".split(' ').any(|path| holds_secrets(path.as_ref())));
    }
}
