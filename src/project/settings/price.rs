//! What a model's tokens cost, for a harness that does not say.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::event::Usage;

/// In US dollars for a million tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a table such as `{ input = 1.25, output = 10 }`")]
pub(crate) struct Price {
    input: Dollars,
    output: Dollars,
    /// Input that is read from the cache. This and the next cost as much as other input unless they are given.
    cached_input: Option<Dollars>,
    cache_write: Option<Dollars>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
struct Dollars(f64);

impl<'de> Deserialize<'de> for Dollars {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let dollars = Value::deserialize(deserializer)?.as_f64().filter(|&dollars| dollars >= 0.0).map(Self);
        dollars
            .ok_or_else(|| Error::custom("expected US dollars per million tokens as an unquoted number, such as 1.25"))
    }
}

impl Price {
    /// Gives tokens their cost, unless the harness has. Some report 0 for a model that they do not know.
    pub(crate) fn apply(&self, usage: Usage) -> Usage {
        if usage.cost_usd.is_some_and(|cost| cost > 0.0) || (usage.input_tokens, usage.output_tokens) == (0, 0) {
            return usage;
        }
        let fresh =
            usage.input_tokens.saturating_sub(usage.cached_input_tokens).saturating_sub(usage.cache_write_tokens);
        let parts = [
            (fresh, self.input),
            (usage.cached_input_tokens, self.cached_input.unwrap_or(self.input)),
            (usage.cache_write_tokens, self.cache_write.unwrap_or(self.input)),
            (usage.output_tokens, self.output),
        ];
        let millionths: f64 = parts.iter().map(|&(tokens, Dollars(price))| tokens as f64 * price).sum();
        Usage { cost_usd: Some(millionths / 1e6), ..usage }
    }
}
