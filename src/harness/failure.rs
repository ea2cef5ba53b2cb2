//! Sorting failures by what should happen next.

use jiff::{Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};

use super::reset;
use crate::text;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Failure {
    pub kind: FailureKind,
    /// One printable line.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FailureKind {
    /// The key, the login or the account is no good; only the user can mend it.
    Login,
    /// A usage or rate limit; waiting mends it.
    Limit {
        resets_at: Option<Timestamp>,
    },
    /// The provider or the network faltered.
    Transient,
    /// The provider could not be reached, so the model never answered; waiting mends it.
    Outage,
    /// The program or the provider would not take the launch as it is: a wrong flag, say, or an unknown model.
    Rejected,
    /// The session to resume is gone.
    SessionLost,
    Other,
}

impl FailureKind {
    /// Whether it goes away by itself.
    pub(super) fn passes(self) -> bool {
        matches!(self, Self::Limit { .. } | Self::Transient | Self::Outage)
    }
}

const LIMIT: FailureKind = FailureKind::Limit { resets_at: None };

/// Sentences that agent CLIs print and that ordinary work hardly does.
const PLAIN_SIGNS: &[(FailureKind, &[&str])] = &[
    (
        FailureKind::Login,
        &[
            "invalid api key",
            "invalid x-api-key",
            "incorrect api key",
            "api key not valid",
            "please run /login",
            "oauth token has expired",
            "log out and sign in again",
            "account is disabled",
            "account has been disabled",
            "account has been suspended",
            "organization has been disabled",
            "credit balance is too low",
        ],
    ),
    (
        LIMIT,
        &[
            "usage limit reached",
            "usage limit exceeded",
            "usage_limit_reached",
            "your usage limit",
            "hit your limit",
            "hit your session limit",
            "hit your weekly limit",
            "hour limit reached",
            "weekly limit reached",
            "limit will reset",
        ],
    ),
    (
        FailureKind::Transient,
        &["unable to connect to api", "api error: 529", "overloaded_error", "apiconnectionerror", "apitimeouterror"],
    ),
];

/// Words that tell the cause once a text is known to be a program's error.
const ERROR_SIGNS: &[(FailureKind, &[&str])] = &[
    (
        FailureKind::SessionLost,
        &["no conversation found", "no rollout found", "session not found", "error resuming session"],
    ),
    (
        FailureKind::Login,
        &[
            "authenticat",
            "not logged in",
            "unauthorized",
            "autherror",
            "auth method",
            "api key",
            "api_key",
            "billing_error",
        ],
    ),
    (
        LIMIT,
        &["usage limit", "rate limit", "rate_limit", "ratelimit", "too many requests", "quota", "resource_exhausted"],
    ),
    (
        FailureKind::Transient,
        &[
            "overloaded",
            "high demand",
            "server error",
            "server_error",
            "servererror",
            "unavailable",
            "connection",
            "econn",
            "disconnected",
            "fetch failed",
            "terminated",
            "timed out",
            "timeout",
            "unable to connect",
            "cannot connect",
            "error sending request",
            "network",
            "enotfound",
            "eai_again",
        ],
    ),
    // After the network's signs, because a login cannot be renewed without it.
    (
        FailureKind::Login,
        &[
            "refresh token",
            "access token",
            "credential",
            "/login",
            "sign in again",
            "log in again",
            "please log in",
            "please sign in",
        ],
    ),
    (
        FailureKind::Rejected,
        &[
            "too long",
            "context window",
            "context length",
            "model not found",
            "modelnotfound",
            "notfounderror",
            "invalid_request",
            "badrequest",
        ],
    ),
];

impl Failure {
    /// A limit's reset time is read from the message, unless `kind` has one.
    pub(crate) fn new(kind: FailureKind, message: &str) -> Self {
        let kind = if kind == LIMIT {
            FailureKind::Limit { resets_at: reset::find(message, &ZonedDateTime::now()) }
        } else {
            kind
        };
        Self { kind, message: text::one_line(message, 600) }
    }

    /// Sorts a program's own error message, with the HTTP status if it gave one.
    pub(super) fn from_error(message: &str, status: Option<u64>) -> Self {
        let status = status.or_else(|| status_in(message));
        let by_status = match status {
            Some(401..=403) => Some(FailureKind::Login),
            Some(429) => Some(LIMIT),
            Some(408 | 500..=599) => Some(FailureKind::Transient),
            _ => None,
        };
        let kind = find(PLAIN_SIGNS, message).or(by_status).or_else(|| find(ERROR_SIGNS, message));
        let is_refusal = status.is_some_and(|status| (400..500).contains(&status));
        Self::new(kind.unwrap_or(if is_refusal { FailureKind::Rejected } else { FailureKind::Other }), message)
    }

    /// Sorts output that may just as well be the agent's words about its work.
    pub(super) fn from_output(output: &str) -> Self {
        Self::new(find(PLAIN_SIGNS, output).unwrap_or(FailureKind::Other), output)
    }

    pub(super) fn resetting_at(mut self, time: Option<Timestamp>) -> Self {
        if let FailureKind::Limit { resets_at } = &mut self.kind {
            *resets_at = time.or(*resets_at);
        }
        self
    }
}

fn find(signs: &[(FailureKind, &[&str])], message: &str) -> Option<FailureKind> {
    let message = message.to_lowercase();
    signs.iter().find(|(_, signs)| signs.iter().any(|sign| message.contains(sign))).map(|&(kind, _)| kind)
}

/// The number in `unexpected status 401`, `API Error: 529` or `"code": 429`.
fn status_in(message: &str) -> Option<u64> {
    let words: Vec<_> = message.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let introduces = |word: &str| ["status", "error", "code"].iter().any(|known| word.eq_ignore_ascii_case(known));
    let mut numbers = words.windows(2).filter(|pair| introduces(pair[0])).filter_map(|pair| pair[1].parse().ok());
    numbers.find(|status| (400..600).contains(status))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_sorted_by_status_or_by_words() {
        for (message, status, kind) in [
            ("unexpected status 401 Unauthorized", None, FailureKind::Login),
            ("API Error: 400 This organization has been disabled.", Some(400), FailureKind::Login),
            ("exceeded retry limit, last status: 429", None, LIMIT),
            ("anything", Some(529), FailureKind::Transient),
            ("We're currently experiencing high demand", None, FailureKind::Transient),
            ("No conversation found with session ID: 1", None, FailureKind::SessionLost),
            ("prompt is too long: 401 tokens over", Some(400), FailureKind::Rejected),
            ("Your access token could not be refreshed", None, FailureKind::Login),
            ("Failed to refresh token: error sending request", None, FailureKind::Transient),
            ("something new", None, FailureKind::Other),
        ] {
            assert_eq!(Failure::from_error(message, status).kind, kind, "{message}");
        }
    }

    #[test]
    fn work_on_rate_limits_and_logins_is_neither() {
        let output = "FAILED test_rate_limit: expected status 429, got 401 Unauthorized (not logged in; usage limit)";
        assert_eq!(Failure::from_output(output).kind, FailureKind::Other);
        assert_eq!(Failure::from_output("APIConnectionError: Connection error.").kind, FailureKind::Transient);
        assert_eq!(Failure::from_output("Invalid API key · Please run /login").kind, FailureKind::Login);
    }
}
