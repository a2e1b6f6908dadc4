//! Finds what separates the cells: whichever choice lets the most digits be read as numbers.

use super::cell::{Class, classify};
use super::cursor::{Cursor, last_line_start, line_end};
use super::number;
use super::sample::{SAMPLED_LINES, SAMPLED_ROWS, is_mostly_digits};
use crate::formats::{Decimal, Separator};

/// Enough of a long line to see how it is split.
const LINE_BYTES: usize = 1024;
/// The rows that are judged: the last of the sample, which are clear of any preamble.
const JUDGED_ROWS: usize = 100;

/// One run of decimals in ten begins with a zero, so this many without one are whole numbers.
const CONVINCING_TAILS: usize = 60;

#[derive(Default)]
struct Score {
    /// Digits in cells that read as numbers or times, in rows of two cells or more.
    digits: usize,
    /// Rows with a cell that is several numbers with spaces between them.
    fused: usize,
    /// Rows of numbers that are as wide as the one before.
    steady: usize,
    rows: usize,
}

/// None if the rows might be two columns of whole numbers or one column with a decimal comma.
pub fn find(text: &[u8], start: usize, decimal: Option<Decimal>) -> Option<Separator> {
    let (lines, above) = lines(text, start);
    let mut best = (Separator::Space, Score::default());
    for separator in [Separator::Tab, Separator::Semicolon, Separator::Bar, Separator::Comma] {
        let score = score(&lines, separator);
        if score.digits > best.1.digits {
            best = (separator, score);
        }
    }
    let ((separator, best), spaces) = (best, score(&lines, Separator::Space));
    let ill_fitting = 2 * best.fused > best.rows || spaces.steady > best.steady + best.rows / 4;
    let marginal = 2 * best.rows < spaces.rows;
    if spaces.digits > 0 && spaces.digits >= best.digits && (ill_fitting || marginal) {
        return Some(Separator::Space);
    }
    // One column is read with a separator that it does not contain.
    let single = Some(Separator::Semicolon);
    match separator {
        Separator::Space => single,
        Separator::Comma => match decimal {
            Some(Decimal::Comma) if !lines.iter().any(|line| line.contains(&b'"')) => single,
            Some(_) => Some(separator),
            None => is_one_column(&lines, above).map(|one| if one { Separator::Semicolon } else { separator }),
        },
        _ => Some(separator),
    }
}

/// The starts of the lines to judge, and the line just above the first that is mostly digits.
fn lines(text: &[u8], start: usize) -> (Vec<&[u8]>, Option<&[u8]>) {
    let mut cursor = Cursor::new(text, start, Separator::Space);
    let (mut all, mut numeric, mut above) = (Vec::new(), 0, None);
    while all.len() < SAMPLED_LINES && numeric < SAMPLED_ROWS && cursor.next_row() {
        let end = line_end(text, cursor.at);
        let line = &text[cursor.at..end.min(cursor.at + LINE_BYTES)];
        if is_mostly_digits(line) {
            let before = &text[start..cursor.at];
            if numeric == 0 {
                above = Some(before[last_line_start(before)..].trim_ascii()).filter(|line| !line.is_empty());
            }
            numeric += 1;
        }
        all.push(line);
        cursor.at = end;
    }
    (all.split_off(all.len().saturating_sub(JUDGED_ROWS)), above)
}

fn score(lines: &[&[u8]], separator: Separator) -> Score {
    let (mut score, mut last_width) = (Score::default(), 0);
    for line in lines {
        let (mut width, mut digits, mut fused) = (0, 0, false);
        for cell in Cursor::new(line, 0, separator).cells() {
            let class = classify(cell);
            width += 1;
            if class != Class::Word {
                digits += cell.iter().filter(|byte| byte.is_ascii_digit()).count();
            }
            if class == Class::Word || separator == Separator::Comma {
                let parts = cell.split(u8::is_ascii_whitespace).filter(|part| !part.is_empty());
                fused |= parts.clone().count() > 1 && parts.clone().all(|part| classify(part) != Class::Word);
                fused &= class != Class::Stamp;
            }
        }
        if width > 1 && (digits > 0 || fused) {
            score.digits += digits;
            score.fused += usize::from(fused);
            score.steady += usize::from(width == last_width);
            score.rows += 1;
            last_width = width;
        }
    }
    score
}

/// Whether lines such as "12,5" hold one number each, or None if nothing tells.
fn is_one_column(lines: &[&[u8]], above: Option<&[u8]>) -> Option<bool> {
    let rows: Vec<_> = lines.iter().map(|line| line.trim_ascii()).filter(|line| is_mostly_digits(line)).collect();
    let one_number = |row: &&[u8]| number::whole_cell(row, Decimal::Comma).is_some();
    if rows.is_empty() || !rows.iter().all(one_number) || above.is_some_and(|line| line.contains(&b',')) {
        return Some(false);
    }
    let tails = || rows.iter().filter_map(|row| row.splitn(2, |&byte| byte == b',').nth(1));
    // No whole number is written "05" or "-0".
    if tails().any(|tail| matches!(tail, [b'0', b'0'..=b'9', ..])) || rows.iter().any(|row| row.starts_with(b"-0,")) {
        return Some(true);
    }
    if tails().filter(|tail| tail.len() > 1).count() >= CONVINCING_TAILS {
        return Some(false);
    }
    let unbroken_heading = above.is_some_and(|line| !line.contains(&b' '));
    let short_tails = rows.len() >= 8 && tails().all(|tail| tail.len() == 1);
    match (unbroken_heading, above.is_some() || short_tails || tails().count() < rows.len()) {
        (true, _) => Some(true),
        (false, true) => None,
        (false, false) => Some(false),
    }
}
