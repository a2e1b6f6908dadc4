//! The first rows of a table, and the pattern that most of them share.

use super::cell::{Class, classify};
use super::cursor::Cursor;
use crate::formats::Separator;

/// Rows of numbers in the sample: more than there can be channels, so that channels in rows are seen whole.
pub const SAMPLED_ROWS: usize = 300;
/// The longest preamble that is searched for a table.
pub const SAMPLED_LINES: usize = 5000;
/// The widest table from which columns can be chosen.
pub const MAX_COLUMNS: usize = 2048;

pub struct Row<'a> {
    pub start: usize,
    pub end: usize,
    /// Cut off one past [`MAX_COLUMNS`].
    pub cells: Vec<&'a [u8]>,
    pub classes: Vec<Class>,
}

impl<'a> Row<'a> {
    pub fn take(cursor: &mut Cursor<'a>) -> Self {
        let start = cursor.at;
        let cells: Vec<_> = cursor.cells().take(MAX_COLUMNS + 1).collect();
        cursor.cells().for_each(drop);
        Self { start, end: cursor.at, classes: cells.iter().map(|cell| classify(cell)).collect(), cells }
    }

    pub fn cell(&self, column: usize) -> &'a [u8] {
        self.cells.get(column).copied().unwrap_or_default()
    }

    pub fn class(&self, column: usize) -> Class {
        self.classes.get(column).copied().unwrap_or(Class::Empty)
    }

    /// The classes, up to the last cell that is not empty.
    pub fn filled(&self) -> &[Class] {
        &self.classes[..self.classes.iter().rposition(|&class| class != Class::Empty).map_or(0, |last| last + 1)]
    }
}

pub fn is_mostly_digits(line: &[u8]) -> bool {
    let start = &line[..line.len().min(256)];
    let count = |test: fn(&u8) -> bool| start.iter().filter(|byte| test(byte)).count();
    count(u8::is_ascii_digit) > count(u8::is_ascii_alphabetic)
}

/// The first rows, and whether they are all that there is.
pub fn sample(text: &[u8], start: usize, separator: Separator) -> (Vec<Row<'_>>, bool) {
    let mut cursor = Cursor::new(text, start, separator);
    let (mut rows, mut numeric) = (Vec::new(), 0);
    while cursor.next_row() {
        if rows.len() == SAMPLED_LINES || numeric == SAMPLED_ROWS {
            return (rows, false);
        }
        let row = Row::take(&mut cursor);
        let numbers = row.classes.iter().filter(|&&class| class == Class::Number).count();
        numeric += usize::from(numbers > 2 || is_mostly_digits(&text[row.start..row.end]));
        rows.push(row);
    }
    (rows, true)
}

/// The shape of a typical row of data.
pub struct Pattern {
    pub classes: Vec<Class>,
    /// Cells in such a row, counting empty ones at its end.
    pub width: usize,
    /// The columns that hold numbers.
    pub numeric: Vec<usize>,
}

impl Pattern {
    /// The shape that accounts for the most numbers. Wide rows count extra, to outweigh a long list of settings.
    pub fn of(rows: &[Row]) -> Option<Self> {
        let mut shapes: Vec<(&Row, usize)> = Vec::new();
        for row in rows {
            let count = |wanted| row.classes.iter().filter(|&&class| class == wanted).count();
            let numbers = 4 * count(Class::Number) + count(Class::Measure);
            // Rows of one shape stand together, so a few recent shapes are enough to compare with.
            match shapes.iter_mut().rev().take(64).find(|(shape, _)| shape.filled() == row.filled()) {
                Some((_, weight)) => *weight += numbers * numbers,
                None => shapes.push((row, numbers * numbers)),
            }
        }
        let (row, _) = shapes.into_iter().filter(|&(_, weight)| weight > 0).max_by_key(|&(_, weight)| weight)?;
        let numeric =
            (0..row.cells.len()).filter(|&c| matches!(row.class(c), Class::Number | Class::Measure)).collect();
        Some(Self { classes: row.filled().to_vec(), width: row.cells.len(), numeric })
    }

    /// Among the numeric columns: how many cells hold a number or say that one is missing, and how many hold words.
    pub fn tally(&self, row: &Row) -> (usize, usize) {
        let filled = self.numeric.iter().filter(|&&c| row.class(c) != Class::Empty);
        let numbers = filled.clone().filter(|&&c| self.suits(row, c)).count();
        (numbers, filled.count() - numbers)
    }

    fn suits(&self, row: &Row, column: usize) -> bool {
        matches!(row.class(column), Class::Number | Class::Gap | Class::Empty)
            || row.class(column) == self.classes[column]
    }

    /// Whether a row could be data, perhaps with gaps or a stray word.
    pub fn admits(&self, row: &Row) -> bool {
        let (numbers, words) = self.tally(row);
        let timed = self.classes.iter().zip(&row.classes).any(|pair| pair == (&Class::Stamp, &Class::Stamp));
        // A short row with a word in it is a setting or a remark.
        let wide_enough = words == 0 || 2 * row.cells.len() > self.classes.len();
        wide_enough && words <= numbers && (numbers > 0 || timed)
    }

    /// Whether a row is data beyond doubt.
    pub fn matches(&self, row: &Row) -> bool {
        let labelled = row.class(0) == Class::Word && self.classes[0] != Class::Word;
        self.admits(row) && self.tally(row).1 == 0 && row.cells.len() >= self.needed_cells() && !labelled
    }

    /// A row with fewer cells than this lacks a number.
    pub fn needed_cells(&self) -> usize {
        self.numeric.last().map_or(0, |last| last + 1)
    }
}
