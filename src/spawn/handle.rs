//! The name of a launch, which is also its folder's.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::error::{ErrorKind, Fault};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(try_from = "String")]
pub(crate) struct Handle(String);

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a session's handle")]
pub(crate) struct InvalidHandle(String);

impl Fault for InvalidHandle {
    fn class(&self) -> (ErrorKind, &'static str) {
        (ErrorKind::NotFound, "not_found")
    }

    fn help(&self) -> Option<String> {
        Some("`planwave session list` shows the handles".into())
    }
}

impl Handle {
    /// `TMRT-<UTC time>-<label>-<8 hex digits>`
    pub(crate) fn new(label: &str) -> Self {
        let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%SZ");
        Self(format!("TMRT-{time}-{}-{:08x}", slug(label, 40), Uuid::new_v4().as_fields().0))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// An id for the harness's session, the same whenever it is asked for.
    pub(super) fn session_uuid(&self) -> Uuid {
        let digest = Sha256::digest(&self.0);
        uuid::Builder::from_random_bytes(std::array::from_fn(|index| digest[index])).into_uuid()
    }
}

/// Lowercase letters, digits and hyphens: safe in a path and in a tmux target.
pub(super) fn slug(text: &str, length: usize) -> String {
    let words: Vec<_> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut slug = words.join("-").to_ascii_lowercase();
    slug.truncate(length);
    if slug.is_empty() { "agent".into() } else { slug.trim_end_matches('-').into() }
}

impl TryFrom<String> for Handle {
    type Error = InvalidHandle;

    fn try_from(text: String) -> Result<Self, InvalidHandle> {
        let plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_');
        if plain && (1..=128).contains(&text.len()) { Ok(Self(text)) } else { Err(InvalidHandle(text)) }
    }
}

impl FromStr for Handle {
    type Err = InvalidHandle;

    fn from_str(text: &str) -> Result<Self, InvalidHandle> {
        text.to_owned().try_into()
    }
}

impl Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_handle_names_a_path() {
        let handle = Handle::new("../Cora's 2.1");
        assert!(handle.0.starts_with("TMRT-20") && handle.0.contains("Z-cora-s-2-1-"), "{handle}");
        assert_eq!(handle.0.parse::<Handle>().unwrap(), handle);
        for text in ["", "..", "a/b", "/etc", "a\0"] {
            assert!(text.parse::<Handle>().is_err(), "{text}");
        }
    }
}
