//! The secret that every request to the API carries.

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use uuid::Uuid;

use super::error::ServeError;

pub(crate) const TOKEN_VARIABLE: &str = "PLANWAVE_TOKEN";

/// Has no `Debug`, so that it cannot reach a log by accident.
#[derive(Clone)]
pub(crate) struct Token(String);

impl Token {
    /// The user's own token or, if that is blank, 122 random bits.
    pub(crate) fn chosen_or_random(chosen: &str) -> Result<Self, ServeError> {
        match chosen.trim() {
            "" => Ok(Self(Uuid::new_v4().simple().to_string())),
            token if token.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(Self(token.to_owned())),
            _ => Err(ServeError::UnusableToken),
        }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// Digests are compared, so that the time taken does not give away even the length.
    pub(super) fn matches(&self, offered: &str) -> bool {
        Sha256::digest(&self.0).ct_eq(&Sha256::digest(offered)).into()
    }

    pub(super) fn for_url(&self) -> String {
        let encode = |c: char| match c {
            '-' | '_' | '.' | '~' | '0'..='9' | 'a'..='z' | 'A'..='Z' => c.to_string(),
            _ => format!("%{:02X}", u32::from(c)),
        };
        self.0.chars().map(encode).collect()
    }
}
