//! Dates and times of day. They are carried to the output as typed, so they need only be told from words and, where
//! they leave no doubt, give a time axis.

pub const SECONDS_PER_DAY: f64 = 86_400.0;
const MONTHS: [&[u8]; 12] =
    [b"jan", b"feb", b"mar", b"apr", b"may", b"jun", b"jul", b"aug", b"sep", b"oct", b"nov", b"dec"];

/// Seconds since some fixed moment, or None if the cell is no date or time.
///
/// 01/02/2024 could be either of two days, so such a date counts for nothing: with a time of day it gives that alone,
/// and without one, NaN.
pub fn seconds(cell: &[u8]) -> Option<f64> {
    let Some((days, rest)) = date(cell) else { return clock(cell) };
    let midnight = days.map(|days| days as f64 * SECONDS_PER_DAY);
    match rest {
        [] => Some(midnight.unwrap_or(f64::NAN)),
        [b'T' | b' ' | b'_' | b',' | b'-', time @ ..] => {
            Some(midnight.unwrap_or(0.0) + clock(time.trim_ascii_start())?)
        }
        _ => None,
    }
}

/// A run of 1 to `most` digits: its value, its length, and the rest.
fn digits(text: &[u8], most: usize) -> Option<(i64, usize, &[u8])> {
    let length = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (run, rest) = (1..=most).contains(&length).then(|| text.split_at(length))?;
    Some((run.iter().fold(0, |value, digit| value * 10 + i64::from(digit - b'0')), length, rest))
}

/// As [`digits`], or the name of a month, which has length 0.
fn date_part(text: &[u8]) -> Option<(i64, usize, &[u8])> {
    digits(text, 4).or_else(|| {
        let start = text.get(..3)?;
        let month = MONTHS.iter().position(|month| month.eq_ignore_ascii_case(start))?;
        Some((month as i64 + 1, 0, &text[text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()..]))
    })
}

fn date(cell: &[u8]) -> Option<(Option<i64>, &[u8])> {
    let (a, a_length, rest) = date_part(cell)?;
    let (&mark, rest) = rest.split_first()?;
    let (b, b_length, rest) = date_part(rest)?;
    let (c, c_length, rest) = date_part(rest.strip_prefix(b",").unwrap_or(rest).strip_prefix(&[mark])?)?;
    let (year, month, day, certain) = match (a_length, b_length, c_length, mark) {
        (4, ..=2, 1..=2, b'-' | b'/' | b'.') => (a, b, c, true),
        (1..=2, 0, 2 | 4, b'-' | b'/' | b'.' | b' ') | (1..=2, 1..=2, 2 | 4, b'.') => (c, b, a, c_length == 4),
        (0, 1..=2, 2 | 4, b'-' | b'/' | b' ') => (c, a, b, c_length == 4),
        (1..=2, 1..=2, 2 | 4, b'-' | b'/') => (c, a.min(b), a.max(b), false),
        _ => return None,
    };
    // Years are counted from March, which puts the leap day last.
    let (year, from_march) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * from_march + 2) / 5 + day;
    ((1..=12).contains(&month) && (1..=31).contains(&day)).then_some((certain.then_some(days - EPOCH_DAYS), rest))
}

/// The day number of 1 January 2000. Counting from near the present keeps microseconds within a double's precision.
const EPOCH_DAYS: i64 = 730_426;

fn clock(text: &[u8]) -> Option<f64> {
    let (mut hours, _, rest) = digits(text, 4)?;
    let (mut minutes, _, mut rest) = digits(rest.strip_prefix(b":")?, 2)?;
    let whole_seconds = rest.strip_prefix(b":").and_then(|rest| digits(rest, 2));
    let mut seconds = 0.0;
    if let Some((whole, _, after)) = whole_seconds {
        (seconds, rest) = (whole as f64, after);
    }
    if let [b'.' | b',' | b':', after @ ..] = rest {
        if whole_seconds.is_none() {
            (hours, minutes, seconds) = (0, hours, minutes as f64);
        }
        let (decimals, after) = after.split_at(after.iter().take_while(|byte| byte.is_ascii_digit()).count());
        seconds += decimals.iter().rfold(0.0, |fraction, digit| (fraction + f64::from(digit - b'0')) * 0.1);
        rest = after;
    }
    rest = rest.trim_ascii_start();
    if let [half @ (b'a' | b'A' | b'p' | b'P'), b'm' | b'M', after @ ..] = rest {
        hours = hours % 12 + if half.eq_ignore_ascii_case(&b'p') { 12 } else { 0 };
        rest = after.trim_ascii_start();
    }
    Some(((hours * 60 + minutes - zone_minutes(rest)?) * 60) as f64 + seconds)
}

/// The offset from UTC. A zone given by name counts as none.
fn zone_minutes(text: &[u8]) -> Option<i64> {
    let (sign, rest) = match &text[text.iter().take(5).take_while(|byte| byte.is_ascii_uppercase()).count()..] {
        [] => return Some(0),
        [b'+', rest @ ..] => (1, rest),
        [b'-', rest @ ..] => (-1, rest),
        _ => return None,
    };
    match digits(rest, 4)? {
        (both, 4, []) => Some(sign * (both / 100 * 60 + both % 100)),
        (hours, _, []) => Some(sign * hours * 60),
        (hours, _, [b':', minutes @ ..]) => Some(sign * (hours * 60 + digits(minutes, 2)?.0)),
        _ => None,
    }
}
