//! How the cells of each column are written: the decimal mark, dates, and units.

use super::cell::{self, Class};
use super::number;
use super::sample::Row;
use crate::formats::{Decimal, Separator};

#[derive(Clone, Debug)]
pub struct Spelling {
    pub decimal: Decimal,
    pub stamps: bool,
    /// The unit typed after each number, if any.
    pub unit: Vec<u8>,
}

/// Fails with a cell whose point or comma might be a decimal mark or might group thousands.
pub fn spellings<'a>(
    body: &[&'a Row<'a>],
    width: usize,
    separator: Separator,
    chosen: Option<Decimal>,
) -> Result<Vec<Spelling>, (&'a Row<'a>, usize)> {
    let numeric = |c: usize| body.iter().filter(move |row| matches!(row.class(c), Class::Number | Class::Measure));
    // Votes for the comma, less votes for the point.
    let vote =
        |row: &&Row, c| number::proven_mark(row.cell(c)).map_or(0, |mark| if mark == Decimal::Comma { 1 } else { -1 });
    let votes: Vec<i32> = (0..width).map(|c| numeric(c).map(|row| vote(row, c)).sum()).collect();
    let verdict = |votes: i32| (votes != 0).then_some(if votes > 0 { Decimal::Comma } else { Decimal::Point });
    let overall = verdict(votes.iter().sum());
    let spelling = |c: usize| {
        let with_mark = |mark| numeric(c).find(|row| row.cell(c).contains(&mark));
        let in_hundreds = |row: &&Row| matches!(row.cell(c), [.., b'1'..=b'9', _, _]) && !row.cell(c).contains(&b'.');
        let decimal = match (chosen.or(verdict(votes[c])).or(overall), with_mark(b','), with_mark(b'.')) {
            (Some(decimal), ..) => decimal,
            // Semicolons are used because the comma is taken.
            (None, Some(_), _) if separator == Separator::Semicolon && width > 1 => Decimal::Comma,
            (None, Some(row), _) => return Err((*row, c)),
            // 1.234 is a decimal, unless it stands among numbers like 987.
            (None, None, Some(row)) if separator != Separator::Comma && numeric(c).any(in_hundreds) => {
                return Err((*row, c));
            }
            (None, None, _) => Decimal::Point,
        };
        let most = |class| 2 * body.iter().filter(|row| row.class(c) == class).count() > body.len();
        let rest = numeric(c).find_map(|row| cell::unit(number::leading(row.cell(c), decimal)?.1));
        let unit = rest.filter(|_| most(Class::Measure)).unwrap_or_default().to_vec();
        Ok(Spelling { decimal, stamps: most(Class::Stamp), unit })
    };
    (0..width).map(spelling).collect()
}
