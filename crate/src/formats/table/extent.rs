//! Where the data begin and end, between a preamble and any remarks.

use super::cell::{self, Class};
use super::cursor::{Cursor, count_lines, last_line_start, line_end};
use super::headings::{self, Headings};
use super::sample::{Pattern, Row};
use crate::formats::Separator;
use crate::model::MAX_CHANNELS;

/// How many lines of totals and remarks may follow the data.
const FOOTER_LINES: usize = 30;
const SUMMARY_LABELS: [&str; 12] =
    ["total", "sum", "grand", "average", "mean", "avg", "median", "min", "max", "std", "sd", "count"];
/// How many of those labels mark a summary even in a column of other labels.
const TOTALS: usize = 5;

/// A text, and what its sample has shown.
pub struct Survey<'a> {
    pub name: &'a str,
    pub text: &'a [u8],
    pub rows: &'a [Row<'a>],
    pub pattern: &'a Pattern,
    pub separator: Separator,
}

impl Survey<'_> {
    fn headings(&self, first: usize) -> Headings {
        headings::find(self.text, &self.rows[..first], self.rows[first].start, self.pattern, self.separator)
    }

    /// Takes in the rows just above a row of data that might be faulty data, so that a stray word near the top is
    /// reported and not skipped as a preamble.
    fn widened(&self, anchor: usize) -> (usize, Headings) {
        let admitted = |&index: &usize| self.pattern.admits(&self.rows[index]);
        let run = (0..anchor).rev().take_while(|index| admitted(index) || self.rows[*index].filled().is_empty());
        let top = run.filter(admitted).last().unwrap_or(anchor);
        let headings = self.headings(top);
        if !headings.names.is_empty() {
            return (top, headings);
        }
        // With no names above them, short rows are counts or settings.
        let whole = |index: &usize| admitted(index) && self.rows[*index].cells.len() >= self.pattern.needed_cells();
        ((top..anchor).find(whole).unwrap_or(anchor), headings)
    }

    /// The first row of data, and the headings above it.
    pub fn start(&self) -> Option<(usize, Headings)> {
        let Self { rows, pattern, .. } = self;
        let certain = || (0..rows.len()).filter(|&index| pattern.matches(&rows[index]));
        let next_is_data = |&index: &usize| {
            rows[index + 1..].iter().find(|row| !row.filled().is_empty()).is_none_or(|row| pattern.admits(row))
        };
        // A lone row of numbers is part of the preamble only if names follow it. In one column, any word would do.
        let headed = certain().find(next_is_data).map(|anchor| self.widened(anchor));
        let repeated = |headings: &Headings| {
            let mut above = rows.iter().take_while(|row| row.start < headings.start);
            above.any(|row| headings.lines.last().is_some_and(|line| line[..] == self.text[row.start..row.end]))
        };
        let headed = headed.filter(|(_, headings)| headings.names.len() > 1 && !repeated(headings));
        headed.or_else(|| Some(self.widened(certain().next()?)))
    }

    /// Says so if a row that looks like data stands above the `first`.
    pub fn skipped(&self, first: usize, headings: &Headings) -> Option<String> {
        let Self { name, text, rows, pattern, .. } = *self;
        let row = rows[..first].iter().find(|row| pattern.matches(row) && row.start != headings.start)?;
        let (from, to) = (count_lines(&text[..row.start]), count_lines(&text[..rows[first].start]));
        Some(format!("The data in {name} were taken to begin on line {to}, and the numbers on line {from} skipped."))
    }

    /// Whether a table that was sampled whole seems to have its channels in rows.
    pub fn lies_on_its_side(&self, first: usize, headings: &Headings) -> bool {
        let count = self.rows[first..].iter().filter(|row| self.pattern.admits(row)).count();
        let width = self.pattern.numeric.len();
        // Names along the top speak for a short table, unless there are too many and the rows have names too.
        let labelled = self.pattern.classes[0] == Class::Word && width > MAX_CHANNELS;
        count <= MAX_CHANNELS + 1 && width > (2 * count).max(3) && (!headings.worded || headings.commented || labelled)
    }

    /// Takes the first row as names where the user says so, or where it has numbers for names.
    pub fn promote_heading(&self, first: &mut usize, headings: &mut Headings, asked: bool) -> Option<String> {
        let (top, below) = self.rows[*first..].split_first().filter(|(_, below)| !below.is_empty())?;
        let unheaded = headings.names.is_empty() || headings.commented;
        if !unheaded || !(asked || headings::is_numeric_heading(top, below, self.pattern)) {
            return None;
        }
        *first += 1;
        *headings = self.headings(*first);
        let note = || format!("The first row of {} was taken as names (--header no makes it data).", self.name);
        (!asked && self.pattern.matches(top)).then(note)
    }

    /// Where the data end, given the end of their first row. Notes any remark or total below them.
    pub fn end(&self, earliest: usize, notes: &mut Vec<String>) -> usize {
        let Self { name, text, pattern, separator, .. } = *self;
        let (mut end, mut footer, mut remarks) = (text.len(), None, 0);
        while remarks < FOOTER_LINES {
            let start = last_line_start(&text[..end]);
            let line = &text[start..line_end(text, start)];
            // An odd quote closes a cell that began on an earlier line.
            if start <= earliest || line.iter().filter(|&&byte| byte == b'"').count() % 2 == 1 {
                break;
            }
            let mut cursor = Cursor::new(&text[..end], start, separator);
            if cursor.next_row() {
                let row = Row::take(&mut cursor);
                let label = cell::text(row.cell(0)).to_lowercase();
                let label = label.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
                let labels =
                    if pattern.classes[0] == Class::Word { &SUMMARY_LABELS[..TOTALS] } else { &SUMMARY_LABELS };
                let summary = labels.contains(&label.strip_suffix('s').unwrap_or(label));
                let worded = row.classes.contains(&Class::Word);
                // In a single column, a quoted empty cell is how a gap is written.
                let gap = pattern.width == 1 && text[start] == b'"';
                if !summary && (pattern.admits(&row) || gap || !(worded || row.filled().is_empty())) {
                    break;
                }
                if worded {
                    (footer, remarks) = (Some(start), remarks + 1);
                }
            }
            end = start;
        }
        if let Some(at) = footer {
            let (line, words) = (count_lines(&text[..at]), cell::quoted(&text[at..line_end(text, at)]));
            notes.push(format!("{name} was read up to line {line} ({words}), which is not a row of data."));
        }
        line_end(text, last_line_start(&text[..end]))
    }
}
