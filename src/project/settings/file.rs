//! Reads one `planwave.toml`, and points at what is wrong in it.

use std::ops::Range;
use std::path::Path;

use serde::Serialize;
use serde_json::{Map, Value};
use toml::de::DeTable;

use super::price::Price;
use super::{HarnessSettings, Settings, SpecialistSettings};
use crate::diagnostic::{self, Diagnostic, Location};
use crate::project::ProjectError;
use crate::text;

/// The keys that the file sets, checked and in the order written. `path` is the name to show.
pub(super) fn parse(path: &Path, text: &str, warnings: &mut Vec<Diagnostic>) -> Result<Value, ProjectError> {
    let located = |error: toml::de::Error| bad_setting(path, text, &error);
    let document = DeTable::parse(text).map_err(located)?;
    let mut unknown = Vec::new();
    let _: Settings = serde_ignored::deserialize(toml::Deserializer::from(document.clone()), |key| {
        unknown.push(key_parts(&key));
    })
    .map_err(located)?;

    let document = document.get_ref();
    unknown.sort_by_key(|key| span_of(document, key).start);
    warnings.extend(unknown.iter().map(|key| unknown_key(key, &Location::of(path, text, span_of(document, key)))));

    let mut layer: Value = toml::from_str(text).map_err(located)?;
    if let Some(Value::Object(specialists)) = layer.get_mut("specialist") {
        let mut entries: Vec<_> = std::mem::take(specialists).into_iter().collect();
        entries.sort_by_key(|(name, _)| span_of(document, &["specialist".into(), name.clone()]).start);
        specialists.extend(entries);
    }
    Ok(layer)
}

/// The keys of a settings table, with their defaults.
pub(super) fn defaults<T: Default + Serialize>() -> Map<String, Value> {
    match serde_json::to_value(T::default()) {
        Ok(Value::Object(keys)) => keys,
        _ => Map::new(),
    }
}

fn key_parts(path: &serde_ignored::Path<'_>) -> Vec<String> {
    match path {
        serde_ignored::Path::Map { parent, key } => [key_parts(parent), vec![key.clone()]].concat(),
        _ => Vec::new(),
    }
}

fn span_of(table: &DeTable<'_>, key: &[String]) -> Range<usize> {
    let Some((first, rest)) = key.split_first() else { return 0..0 };
    let Some((name, value)) = table.iter().find(|(name, _)| name.get_ref() == first) else { return 0..0 };
    value.get_ref().as_table().filter(|_| !rest.is_empty()).map_or(name.span(), |inner| span_of(inner, rest))
}

fn unknown_key(key: &[String], location: &Location) -> Diagnostic {
    let top_level = defaults::<Settings>();
    let known = match key {
        [table, _, _] if table == "harness" => defaults::<HarnessSettings>(),
        [_, _, table, _, _] if table == "prices" => defaults::<Price>(),
        [_, _, _] => defaults::<SpecialistSettings>(),
        _ => top_level.clone(),
    };
    let name = key.last().map_or("", String::as_str);
    let help = if top_level.contains_key(name) {
        format!("`{name}` belongs at the top of the file, above the first `[table]`")
    } else if let Some(near) = diagnostic::suggest(name, known.keys().map(String::as_str)) {
        format!("did you mean `{near}`?")
    } else {
        format!("the settings here are {}", text::list(known.keys()))
    };
    Diagnostic::warning("unknown-setting", location, format!("unknown setting `{}` is ignored", key.join(".")))
        .with_help(help)
}

fn bad_setting(path: &Path, text: &str, error: &toml::de::Error) -> ProjectError {
    let offset = error.span().map_or(0, |span| span.start).min(text.trim_end().len());
    let index = text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    let written = text.lines().nth(index).unwrap_or_default();
    let reason = if written.contains(['“', '”', '‘', '’']) {
        "these are typographic quotes; use straight ones".into()
    } else if written.contains('\u{a0}') {
        "this line has a no-break space; type an ordinary one".into()
    } else if written.starts_with("harness") && written.contains('=') && error.message().contains("expected a map") {
        "`harness` is a table; to choose a harness, set `default_harness`".into()
    } else {
        plain_reason(error.message())
    };
    ProjectError::BadSetting { path: path.to_owned(), line: index + 1, written: text::one_line(written, 120), reason }
}

/// Serde's message without its Rust terms.
pub(super) fn plain_reason(message: &str) -> String {
    let terms = [
        ("unknown variant", "unknown value"),
        ("struct HarnessSettings", "a table such as `[harness.NAME]`"),
        ("struct SpecialistSettings", "a table such as `[specialist.NAME]`"),
    ];
    terms.iter().fold(message.trim().to_owned(), |message, (term, plain)| message.replace(term, plain))
}
