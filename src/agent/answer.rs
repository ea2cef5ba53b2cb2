//! Finding the JSON object that an agent answers with.

use serde_json::{Deserializer, Value};

/// How many opening braces from the end may start the answer.
const CANDIDATES: usize = 2000;

/// The last object in `text` that has `key`. An earlier one is only being talked about.
pub(super) fn last_object_with(key: &str, text: &str) -> Option<Value> {
    let starts = || text.rmatch_indices('{').take(CANDIDATES).map(|(start, _)| &text[start..]);
    let has_key = |value: &Value| value.get(key).is_some();
    let last = starts().find(|rest| rest.contains(key))?;
    let strict = |rest: &str| Deserializer::from_str(rest).into_iter::<Value>().next()?.ok().filter(has_key);
    // YAML also reads JSON as models type it: single quotes, a last comma, a line break in a string.
    let loose = |rest: &str| serde_yaml::from_str::<Value>(&rest[..=rest.rfind('}')?]).ok().filter(has_key);
    // An answer that is cut off must not let an example further up stand in for it.
    let opens_answer = last[1..].trim_start().trim_start_matches(['"', '\'']).starts_with(key);
    if opens_answer {
        return strict(last).or_else(|| loose(last));
    }
    starts().find_map(strict)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_last_object_with_the_key_is_the_answer() {
        let one = Some(json!({"findings": [{"problem": "a {b}"}]}));
        for (text, expected) in [
            (r#"{"findings": [{"problem": "a {b}"}]}"#, one.clone()),
            (
                "Not {\"findings\": []}, but\n```json\n{\"findings\": [{\"problem\": \"a {b}\"}]}\n```\nBye.",
                one.clone(),
            ),
            ("{'findings': [{'problem': 'a {b}'},],}", one),
            (r#"{"findings": [{"problem": "no findings"}]}"#, Some(json!({"findings": [{"problem": "no findings"}]}))),
            (r#"It is not {"findings": []}: {"findings": [{"problem": "cut"#, None),
            ("No findings.", None),
            (r#"{"status": "done"}"#, None),
        ] {
            assert_eq!(last_object_with("findings", text), expected, "{text}");
        }
    }
}
