//! Reading the fields of an event, any of which may be missing.

use serde_json::Value;

/// A string field; empty if it is missing.
pub(super) fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A list field; empty if it is missing.
pub(super) fn items_of(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The sum of some counts.
pub(super) fn count_of(value: &Value, fields: &[&str]) -> u64 {
    fields.iter().filter_map(|&field| value[field].as_u64()).fold(0, u64::saturating_add)
}
