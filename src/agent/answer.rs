//! Finding the JSON object that an agent answers with.

use serde_json::{Deserializer, Value};

/// How many opening braces from the end may start the answer.
const CANDIDATES: usize = 2000;

/// The answer in an agent's report file or, failing that, in its message. An empty list does not outrank one with
/// entries in the other place, nor, from the middle of a sentence, one that stands by itself further up.
pub(super) fn answer_in(key: &str, report: &str, message: &str) -> Option<Value> {
    let has_entries = |answer: &Value| answer[key].as_array().is_some_and(|list| !list.is_empty());
    let opens_line = |start: &usize| message[..*start].rsplit('\n').next().is_some_and(|lead| lead.trim().is_empty());
    let starts = message.rmatch_indices('{').take(CANDIDATES).map(|(start, _)| start);
    let by_itself = starts.filter(opens_line).find_map(|start| strictly(key, &message[start..]));
    let found = [last_object_with(key, report), last_object_with(key, message)];
    let first = found.iter().flatten().next()?.clone();
    Some(found.into_iter().chain([by_itself]).flatten().find(has_entries).unwrap_or(first))
}

/// The object that `text` begins with.
fn strictly(key: &str, text: &str) -> Option<Value> {
    Deserializer::from_str(text).into_iter::<Value>().next()?.ok().filter(|value| value.get(key).is_some())
}

/// The last object in `text` that has `key`. An earlier one is only being talked about.
fn last_object_with(key: &str, text: &str) -> Option<Value> {
    let starts = || text.rmatch_indices('{').take(CANDIDATES).map(|(start, _)| &text[start..]);
    let has_key = |value: &Value| value.get(key).is_some();
    let last = starts().find(|rest| rest.contains(key))?;
    let strict = |rest: &str| strictly(key, rest);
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
    fn an_empty_list_hides_no_findings() {
        let (one, none) = (r#"{"findings": [{"problem": "a"}]}"#, r#"{"findings": []}"#);
        for (report, message, expected) in [
            (none, one.to_owned(), one),
            (one, none.to_owned(), one),
            ("", format!("{one}\nOnce that is mended I will answer {none}."), one),
            ("", format!("My draft:\n{one}\nThat was wrong.\n{none}"), none),
            ("", format!("The form is {one}. Mine: {none}"), none),
        ] {
            assert_eq!(answer_in("findings", report, &message), serde_json::from_str(expected).ok(), "{message}");
        }
    }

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
