//! What one cell holds.

use super::{number, stamp};
use crate::formats::Decimal;

/// How much of a cell a message quotes.
const QUOTED_CHARS: usize = 40;
const MAX_UNIT_BYTES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Number,
    /// A number with a unit after it.
    Measure,
    /// A date or a time of day.
    Stamp,
    /// A way of saying that a number is missing, such as NaN.
    Gap,
    /// Nothing, or only dashes.
    Empty,
    Word,
}

pub fn classify(cell: &[u8]) -> Class {
    let readings = || [Decimal::Point, Decimal::Comma].into_iter().filter_map(|decimal| number::leading(cell, decimal));
    if is_empty(cell) {
        Class::Empty
    } else if readings().any(|(_, rest)| rest.is_empty()) {
        Class::Number
    } else if stamp::seconds(cell).is_some() {
        Class::Stamp
    } else if is_gap(cell) {
        Class::Gap
    } else if readings().any(|(_, rest)| unit(rest).is_some()) {
        Class::Measure
    } else {
        Class::Word
    }
}

pub fn is_empty(cell: &[u8]) -> bool {
    cell.iter().all(|byte| matches!(byte, b'-' | b'=' | 0 | 0x1a)) || cell == "–".as_bytes() || cell == "—".as_bytes()
}

pub fn is_gap(cell: &[u8]) -> bool {
    let mut words = "nan na n/a #n/a <na> nat null none missing inf infinity ? .".split(' ');
    let unsigned = cell.strip_prefix(b"-").or(cell.strip_prefix(b"+")).unwrap_or(cell);
    words.any(|word| unsigned.eq_ignore_ascii_case(word.as_bytes()))
}

/// The unit in what follows a number, if that is all there is.
pub fn unit(rest: &[u8]) -> Option<&[u8]> {
    let unit = rest.trim_ascii_start();
    let letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii() || b"%/".contains(byte);
    let letters = unit.strip_suffix(b"^2").unwrap_or(unit);
    ((1..=MAX_UNIT_BYTES).contains(&letters.len()) && letters.iter().all(letter)).then_some(unit)
}

/// Whether a cell that cannot be read is still meant as a quantity, like `(1.5)`, `$3` or `2.5 mV`, and not as a label.
pub fn is_meant_as_number(cell: &[u8]) -> bool {
    let body = &cell[cell.iter().take_while(|byte| !byte.is_ascii() || b"(<>$+-~' ".contains(byte)).count()..];
    let Some((_, rest)) = number::leading(body, number::proven_mark(body).unwrap_or(Decimal::Point)) else {
        return false;
    };
    let has_decimals = body[..body.len() - rest.len()].iter().any(|byte| b".,".contains(byte));
    matches!(rest, b"" | b")" | b"-") || (unit(rest).is_some() && (has_decimals || rest[0] == b' '))
}

pub fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text)
}

pub fn text(cell: &[u8]) -> String {
    String::from_utf8_lossy(cell).replace("\"\"", "\"")
}

/// A cell for a message: short, and on one line.
pub fn quoted(cell: &[u8]) -> String {
    let text = text(&cell[..cell.len().min(4 * QUOTED_CHARS + 4)]).replace(char::is_control, " ");
    match text.char_indices().nth(QUOTED_CHARS) {
        Some((end, _)) => format!("\"{}...\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}

/// Whether a spreadsheet would run this text as a formula.
pub fn is_formula(text: &str) -> bool {
    text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

/// Takes off the apostrophe that kept a spreadsheet from running the text.
pub fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(text)
}
