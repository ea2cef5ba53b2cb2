//! Reads single values, in the forms that people write them.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::plan::FilePattern;

pub(super) fn at_least_one<'de, D: Deserializer<'de>, T: TryFrom<u64>>(deserializer: D) -> Result<T, D::Error> {
    let count = Value::deserialize(deserializer)?.as_u64().filter(|&count| count > 0);
    count.and_then(|count| count.try_into().ok()).ok_or_else(|| Error::custom("expected a whole number, 1 or more"))
}

pub(super) fn budget<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Null => Ok(None),
        value => match value.as_f64().filter(|&dollars| dollars > 0.0) {
            None => Err(Error::custom("expected US dollars as an unquoted number above 0, such as 12.50")),
            dollars => Ok(dollars),
        },
    }
}

pub(super) mod duration {
    use std::time::Duration;

    pub(in crate::project::settings) use humantime_serde::serialize;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer};
    use serde_json::Value;

    /// Far beyond any real use, and short enough to add to a clock.
    const LONGEST: Duration = Duration::from_hours(24 * 365);

    pub(in crate::project::settings) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Duration, D::Error> {
        match humantime_serde::deserialize::<Duration, _>(Value::deserialize(from)?) {
            Ok(duration) if duration.is_zero() => Err(Error::custom("expected a time above zero")),
            Ok(duration) if duration > LONGEST => Err(Error::custom("expected at most a year; minutes are `m`")),
            Ok(duration) => Ok(duration),
            Err(_) => Err(Error::custom("expected a time with its unit, such as \"90s\", \"10m\" or \"1h 30m\"")),
        }
    }
}

/// A list of strings as it is, or what `expand` makes of a single string.
fn strings<'de, D: Deserializer<'de>>(
    deserializer: D,
    expand: impl FnOnce(String) -> Option<Vec<String>>,
) -> Result<Option<Vec<String>>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(text) => expand(text).map(Some).ok_or_else(|| Error::custom("a quote is not closed")),
        other => serde_json::from_value(other).map_err(|_| Error::custom("expected a string or a list of strings")),
    }
}

pub(super) fn words<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(strings(deserializer, |line| shlex::split(&line))?.unwrap_or_default())
}

pub(super) fn command<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<String>>, D::Error> {
    match strings(deserializer, |line| shlex::split(&line))? {
        Some(words) if words.first().is_none_or(String::is_empty) => Err(Error::custom("expected a program to run")),
        words => Ok(words),
    }
}

pub(super) fn shell_line<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<String>>, D::Error> {
    let words = strings(deserializer, |line| Some(vec!["sh".into(), "-c".into(), line]))?;
    Ok(words.filter(|words| !words.is_empty()))
}

pub(super) fn patterns<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<FilePattern>, D::Error> {
    let written = strings(deserializer, |pattern| Some(vec![pattern]))?.unwrap_or_default();
    if written.iter().any(|pattern| pattern.trim().is_empty()) {
        return Err(Error::custom("expected a file, a folder or a glob"));
    }
    Ok(written.iter().map(FilePattern::new).collect())
}

/// A table that keeps the order of its keys.
#[derive(Debug, Clone, Default)]
pub(crate) struct InOrder<T>(Vec<(String, T)>);

impl<T> InOrder<T> {
    pub(crate) fn get(&self, name: &str) -> Option<&T> {
        self.iter().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&String, &T)> {
        self.0.iter().map(|(key, value)| (key, value))
    }
}

impl<T: Serialize> Serialize for InOrder<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for InOrder<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
            type Value = InOrder<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a table for each name")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(InOrder)
            }
        }

        deserializer.deserialize_map(Entries(PhantomData))
    }
}
