//! Times and durations, between a program's text and the API's messages.
//!
//! Each value has one spelling here. Check normalizes inputs to it, which makes them equal to what is
//! read back.

use std::time::Duration;

use prost_types::Timestamp;
use yandex_api::TimeOfDay;

/// RFC 3339, to the second.
pub fn timestamp(at: Option<Timestamp>) -> String {
    at.map_or(String::new(), |at| Timestamp { nanos: 0, ..at }.to_string())
}

pub fn duration(text: &str) -> Result<prost_types::Duration, String> {
    let parsed = humantime::parse_duration(text).ok();
    let whole = parsed.filter(|it| it.subsec_nanos() == 0 && *it > Duration::ZERO);
    (whole.and_then(|it| it.try_into().ok()))
        .ok_or_else(|| "must be a duration in whole seconds, such as 3h or 4h30m".into())
}

pub fn duration_text(duration: prost_types::Duration) -> String {
    let all = duration.seconds;
    let parts = [(all / 3600, 'h'), (all / 60 % 60, 'm'), (all % 60, 's')];
    let parts = parts.into_iter().filter(|(count, _)| *count != 0);
    parts.map(|(n, unit)| format!("{n}{unit}")).collect()
}

pub fn time_of_day(text: &str) -> Result<TimeOfDay, String> {
    let whole = text.strip_suffix(".000000000").unwrap_or(text);
    let parts: Option<Vec<u8>> = whole.split(':').map(|part| part.parse().ok()).collect();
    let [hours, minutes, seconds] = match parts.as_deref() {
        Some(&[hours @ ..24, minutes @ ..60]) => [hours, minutes, 0],
        Some(&[hours @ ..24, minutes @ ..60, seconds @ ..60]) => [hours, minutes, seconds],
        _ => return Err("must be a time of day in UTC, as HH:MM or HH:MM:SS".into()),
    };
    Ok(TimeOfDay {
        hours: hours.into(),
        minutes: minutes.into(),
        seconds: seconds.into(),
        nanos: 0,
    })
}

pub fn time_of_day_text(time: TimeOfDay) -> String {
    match time.seconds {
        0 => format!("{:02}:{:02}", time.hours, time.minutes),
        seconds => format!("{:02}:{:02}:{seconds:02}", time.hours, time.minutes),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_value_comes_to_one() {
        let spell = |text| duration_text(duration(text).unwrap());
        let spelt = ["4h30m", "270m", "4.5h", "4h30m0s"].map(spell);
        assert_eq!(spelt, ["4h30m"; 4]);
        assert_eq!(["8760h", "61s"].map(spell), ["8760h", "1m1s"]);

        let spell = |text| time_of_day_text(time_of_day(text).unwrap());
        let spelt = ["9:05", "09:05:00", "09:05:00.000000000"].map(spell);
        assert_eq!(spelt, ["09:05"; 3]);
        assert_eq!(spell("23:59:59"), "23:59:59");
    }

    #[test]
    fn nonsense_is_refused() {
        for text in ["", "3", "-1h", "0s", "1.5s", "99999999999999999999h", "три"] {
            assert!(duration(text).is_err(), "{text}");
        }
        for text in ["", "15", "24:00", "10:60", "-1:00", "1:2:3:4", "3pm"] {
            assert!(time_of_day(text).is_err(), "{text}");
        }
    }
}
