//! Numbers as instruments and people write them.

use crate::formats::Decimal;

const POWERS: [u64; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
const REAL_POWERS: [f64; 9] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8];
/// With eight decimals, this many whole digits keep the mantissa below 2^53, where one division rounds correctly.
const QUICK_WHOLE_DIGITS: usize = 7;
/// The longest number that is spelled anew to be parsed: one with a decimal comma, or with grouped digits.
const RESPELLED_BYTES: usize = 64;

/// The finite number that `text` begins with, and its length, unless it needs the care of [`leading`].
#[inline(always)]
pub fn plain(text: &[u8], decimal_mark: u8) -> Option<(f64, usize)> {
    if let Some(quick) = text.first_chunk().and_then(|window| short(window, decimal_mark)) {
        return Some(quick);
    }
    if decimal_mark == b'.' { long(text) } else { None }
}

#[inline(never)]
fn long(text: &[u8]) -> Option<(f64, usize)> {
    fast_float2::parse_partial::<f64, _>(text).ok().filter(|(value, _)| value.is_finite())
}

/// Up to seven digits, then up to eight decimals, which are taken in one step so that their count costs no branch.
#[inline(always)]
pub fn short(window: &[u8; 24], decimal_mark: u8) -> Option<(f64, usize)> {
    let negative = window[0] == b'-';
    let start = usize::from(negative);
    let (mut at, mut mantissa, mut decimals) = (start, 0, 0);
    while at < start + QUICK_WHOLE_DIGITS && window[at].is_ascii_digit() {
        mantissa = mantissa * 10 + u64::from(window[at] - b'0');
        at += 1;
    }
    if at == start {
        return None;
    }
    if window[at] == decimal_mark {
        let digits = u64::from_le_bytes(*window[at + 1..].first_chunk()?) ^ 0x3030_3030_3030_3030;
        let others = (digits.wrapping_add(0x7676_7676_7676_7676) | digits) & 0x8080_8080_8080_8080;
        decimals = others.trailing_zeros() as usize / 8;
        if decimals == 0 {
            return None;
        }
        mantissa = mantissa * POWERS[decimals] + eight_digits(digits << (64 - 8 * decimals));
        at += 1 + decimals;
    }
    if window[at].is_ascii_digit() || window[at] | 0x20 == b'e' {
        return None;
    }
    let size = mantissa as i64 as f64 / REAL_POWERS[decimals];
    Some((f64::from_bits(size.to_bits() | u64::from(negative) << 63), at))
}

/// The value of eight digits, one in each byte with the first in the lowest: pairs, then fours, then all.
#[inline(always)]
fn eight_digits(digits: u64) -> u64 {
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

/// Whether it is negative, and what follows the sign. Word processors have a minus sign of their own.
fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] | [0xe2, 0x88, 0x92, rest @ ..] => (true, rest),
        [b'+', rest @ ..] | rest => (false, rest),
    }
}

/// What follows a mark between thousands: the other of point and comma, an apostrophe, or a kind of space.
fn past_group_mark(text: &[u8], decimal: Decimal) -> Option<&[u8]> {
    match (text, decimal) {
        ([b',', rest @ ..], Decimal::Point) | ([b'.' | b' ', rest @ ..], Decimal::Comma) => Some(rest),
        ([b'\'' | 0xa0, rest @ ..] | [0xc2, 0xa0, rest @ ..] | [0xe2, 0x80, 0x89 | 0x99 | 0xaf, rest @ ..], _) => {
            Some(rest)
        }
        _ => None,
    }
}

/// The number that a cell begins with, and the rest of the cell.
pub fn leading(cell: &[u8], decimal: Decimal) -> Option<(f64, &[u8])> {
    if let Some((value, length)) = plain(cell, decimal.byte())
        && length == cell.len()
    {
        return Some((value, &[]));
    }
    let (mut spelled, mut length) = ([0; RESPELLED_BYTES], 0);
    let mut spell = |part: &[u8]| {
        spelled.get_mut(length..length + part.len())?.copy_from_slice(part);
        length += part.len();
        Some(())
    };
    let (negative, unsigned) = split_sign(cell);
    let (whole, mut rest) = split_digits(unsigned);
    spell(whole)?;
    if matches!(whole, [b'1'..=b'9', ..]) && whole.len() <= 3 {
        while let Some((group @ [_, _, _], after)) = past_group_mark(rest, decimal).map(split_digits) {
            spell(group)?;
            rest = after;
        }
    }
    if let Some((decimals, after)) = rest.strip_prefix(&[decimal.byte()]).map(split_digits)
        && (decimal == Decimal::Point || !decimals.is_empty())
    {
        spell(b".")?;
        spell(decimals)?;
        rest = after;
    }
    // Fortran writes D for the exponent of a double.
    if let [b'e' | b'E' | b'D', exponent @ ..] = rest
        && let (negative, unsigned) = split_sign(exponent)
        && let (digits @ [_, ..], after) = split_digits(unsigned)
    {
        spell(if negative { b"e-" } else { b"e" })?;
        spell(digits)?;
        rest = after;
    }
    let size: f64 = fast_float2::parse(&spelled[..length]).ok()?;
    Some((if negative { -size } else { size }, rest))
}

/// The number that fills a cell.
pub fn whole_cell(cell: &[u8], decimal: Decimal) -> Option<f64> {
    leading(cell, decimal).filter(|(_, rest)| rest.is_empty()).map(|(value, _)| value)
}

/// The decimal mark that a cell proves. "1,234" proves neither.
pub fn proven_mark(cell: &[u8]) -> Option<Decimal> {
    let unread = |decimal| leading(cell, decimal).map_or(cell.len(), |(_, rest)| rest.len());
    match unread(Decimal::Point).cmp(&unread(Decimal::Comma)) {
        std::cmp::Ordering::Less => Some(Decimal::Point),
        std::cmp::Ordering::Greater => cell.iter().any(|byte| b",.".contains(byte)).then_some(Decimal::Comma),
        std::cmp::Ordering::Equal => None,
    }
}
