//! Reading from a program's prose when its usage limit ends.

use jiff::civil::{Date, Time};
use jiff::{SignedDuration, Timestamp, ToSpan, ZonedDateTime};
use regex::Regex;

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

// The patterns are compiled on use: few launches meet a limit, and none meets many.
const EPOCH: &str = r"(?i-u)(?:\||resets?_? ?at[ :=[:punct:]]{1,3})(\d{10})\b";
const EXACT: &str = r"(?-u)\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:?\d\d)";
const AFTER: &str = r"(?i-u)(?:resets?|again|retry)[ -](?:in|after):? ((?:[\d.]+ ?[a-z]*(?:,? (?:and )?)?)+)";
const AMOUNT: &str = r"(?i-u)(\d+(?:\.\d+)?) ?(ms|[dhms])?";
const CLOCK: &str = r"(?ix-u) (?:resets?|again|until) (?:\ at|\ on)? \x20
    (?: (?<month>[a-z]{3})[a-z]* \x20 (?<day>\d{1,2}) (?:st|nd|rd|th)? ,? (?:\ (?<year>\d{4}))? ,? (?:\ at)? \x20 )?
    (?<hour>\d{1,2}) (?: :(?<minute>\d\d) )? \ ? (?<half>[ap]m)? (?: \ ? \(? (?<zone>[a-z]+/[a-z_/-]+|utc) )?";

pub(super) fn find(message: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    epoch(message).or_else(|| exact(message)).or_else(|| after(message, now)).or_else(|| clock(message, now))
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is a tested constant")
}

fn epoch(message: &str) -> Option<Timestamp> {
    Timestamp::from_second(pattern(EPOCH).captures(message)?[1].parse().ok()?).ok()
}

fn exact(message: &str) -> Option<Timestamp> {
    // An earlier time is likely the stamp of a log line.
    let (_, rest) = message.split_once("reset").or_else(|| message.split_once("again"))?;
    pattern(EXACT).find(rest)?.as_str().parse().ok()
}

fn after(message: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let amounts = pattern(AFTER).captures(message)?;
    let seconds = |amount: regex::Captures| {
        let unit = match amount.get(2).map(|unit| unit.as_str().to_lowercase()).as_deref() {
            Some("d") => 86_400.0,
            Some("h") => 3600.0,
            Some("m") => 60.0,
            Some("ms") => 0.001,
            _ => 1.0,
        };
        Some(amount[1].parse::<f64>().ok()? * unit)
    };
    let total = pattern(AMOUNT).captures_iter(&amounts[1]).map(seconds).sum::<Option<f64>>()?;
    now.timestamp().checked_add(SignedDuration::try_from_secs_f64(total).ok()?).ok()
}

fn clock(message: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let found = pattern(CLOCK).captures(message)?;
    let word = |name| found.name(name).map(|word| word.as_str().to_lowercase());
    let number = |name| word(name)?.parse::<i8>().ok();
    let hour = match (number("hour")?, word("half").as_deref()) {
        (hour, Some("pm")) => hour % 12 + 12,
        (hour, Some(_)) => hour % 12,
        (hour, None) => number("minute").map(|_| hour)?,
    };
    let time = Time::new(hour, number("minute").unwrap_or(0), 0, 0).ok()?;
    let now = word("zone").and_then(|zone| now.in_tz(&zone).ok()).unwrap_or_else(|| now.clone());
    let (date, period) = match word("month") {
        Some(month) => {
            let month = (1..).zip(MONTHS).find(|&(_, name)| name == month)?.0;
            let year = word("year").and_then(|year| year.parse().ok()).unwrap_or(now.year());
            (Date::new(year, month, number("day")?).ok()?, 1.year())
        }
        None => (now.date(), 1.day()),
    };
    let at = date.to_datetime(time).to_zoned_datetime(now.time_zone().clone()).ok()?;
    // The time is rounded, so one that has only just passed is not tomorrow's.
    let passed = now.duration_since(&at) > SignedDuration::from_mins(5) && word("year").is_none();
    Some(if passed { at.checked_add(period).ok()? } else { at }.timestamp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reset_times_are_read_as_programs_print_them() {
        let now = "2026-12-25T11:00:00Z".parse::<Timestamp>().unwrap().to_zoned_datetime(jiff::tz::TimeZone::UTC);
        for (message, expected) in [
            ("Claude AI usage limit reached|1798202000", Some("2026-12-25T12:33:20Z")),
            ("You've hit your limit · resets 8pm", Some("2026-12-25T20:00:00Z")),
            ("Your limit will reset at 8pm (America/New_York).", Some("2026-12-26T01:00:00Z")),
            ("limit · resets Jan 2, 9:30am (UTC)", Some("2027-01-02T09:30:00Z")),
            ("or try again at 12:33 PM.", Some("2026-12-25T12:33:00Z")),
            ("try again at 9:05 AM.", Some("2026-12-26T09:05:00Z")),
            ("try again at 10:59 AM.", Some("2026-12-25T10:59:00Z")),
            ("try again at Dec 27th, 2026 1:00 PM.", Some("2026-12-27T13:00:00Z")),
            ("Try again in 2 hours 5 minutes.", Some("2026-12-25T13:05:00Z")),
            ("Your quota will reset after 1h2m3s.", Some("2026-12-25T12:02:03Z")),
            ("retry-after: 3600", Some("2026-12-25T12:00:00Z")),
            ("2020-01-01T00:00:00Z usage limit, resets at 2026-12-25T15:00:00+01:00", Some("2026-12-25T14:00:00Z")),
            ("usage limit reached; try again 3 times", None),
        ] {
            assert_eq!(find(message, &now).map(|time| time.to_string()).as_deref(), expected, "{message}");
        }
    }
}
