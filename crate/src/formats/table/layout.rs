//! Works out where the data lie in a text, and how their cells are written.

use std::ops::Range;

use super::cell::{self, Class};
use super::cursor::{Cursor, count_lines, last_line_start, line_end};
use super::headings::{self, Headings};
use super::sample::{MAX_COLUMNS, Pattern, Row, sample};
use super::{number, separator};
use crate::formats::{Decimal, ReadOptions, Separator, counted};
use crate::model::{Error, ErrorKind, MAX_CHANNELS, Result};

/// How many lines of totals and remarks may follow the data.
const FOOTER_LINES: usize = 30;
const SUMMARY_LABELS: [&str; 12] =
    ["total", "sum", "grand", "average", "mean", "avg", "median", "min", "max", "std", "sd", "count"];
/// How many of those labels mark a summary even in a column of other labels.
const TOTALS: usize = 5;

pub struct Layout {
    pub separator: Separator,
    /// The bytes that hold the rows of data.
    pub data: Range<usize>,
    pub headings: Headings,
    /// Empty if the channels are in rows.
    pub columns: Vec<Spelling>,
    /// A row with fewer cells than this lacks a number.
    pub needed_cells: usize,
    pub channels_in_rows: bool,
    pub rate: Option<f64>,
    pub notes: Vec<String>,
}

/// How the cells of one column are written.
#[derive(Clone, Debug)]
pub struct Spelling {
    pub decimal: Decimal,
    pub stamps: bool,
    /// The unit typed after each number, if any.
    pub unit: Vec<u8>,
}

pub fn find(name: &str, text: &[u8], options: &ReadOptions) -> Result<Layout> {
    let origin = text.len() - cell::without_bom(text).len();
    let separator = options.separator.or_else(|| separator::find(text, origin, options.decimal)).ok_or_else(|| {
        ErrorKind::File.because(format!(
            "In {name}, a line such as \"12,5\" could be two numbers or one: say which with --separator comma or --decimal comma."
        ))
    })?;
    let (rows, complete) = sample(text, origin, separator);
    let no_numbers = || ErrorKind::File.because(format!("{name} has no rows of numbers."));
    let pattern = Pattern::of(&rows).ok_or_else(no_numbers)?;
    let table = Start { text, rows: &rows, pattern: &pattern, separator };
    let (mut first, mut headings) = table.find().ok_or_else(no_numbers)?;

    let count = rows[first..].iter().filter(|row| pattern.admits(row)).count();
    let wide = complete && count <= MAX_CHANNELS + 1 && pattern.numeric.len() > (2 * count).max(3);
    // Names along the top speak for a short table, unless there are too many and the rows have names too.
    let named_across = headings.worded
        && !headings.commented
        && (pattern.classes[0] != Class::Word || pattern.numeric.len() <= MAX_CHANNELS);
    let channels_in_rows = options.channels_in_rows.unwrap_or(wide && !named_across);
    let mut notes = Vec::new();
    if let Some(row) = rows[..first].iter().find(|row| pattern.matches(row) && row.start != headings.start) {
        let (from, to) = (count_lines(&text[..row.start]), count_lines(&text[..rows[first].start]));
        notes.push(format!(
            "The data in {name} were taken to begin on line {to}, and the numbers on line {from} skipped."
        ));
    }
    let unheaded = headings.names.is_empty() || headings.commented;
    if options.header == Some(false) {
        headings = Headings::default();
    } else if unheaded && !channels_in_rows && first + 1 < rows.len() {
        let asked = options.header == Some(true);
        if asked || headings::is_numeric_heading(&rows[first], &rows[first + 1..], &pattern) {
            if !asked && pattern.matches(&rows[first]) {
                notes.push(format!("The first row of {name} was taken as names (--header no makes it data)."));
            }
            first += 1;
            headings = table.headings(first);
        }
    }
    // Rows of bare separators under the headings are gaps, and keep their place.
    let blank = |row: &&Row| row.start >= headings.end && row.cells.iter().all(|cell| cell.is_empty());
    let gaps = if headings.names.is_empty() { 0 } else { rows[..first].iter().rev().take_while(blank).count() };
    let start = rows[first - gaps].start;
    let (end, footer) = data_end(text, rows[first].end, &pattern, separator);
    if let Some(at) = footer {
        let (line, words) = (count_lines(&text[..at]), cell::quoted(&text[at..line_end(text, at)]));
        notes.push(format!("{name} was read up to line {line} ({words}), which is not a row of data."));
    }
    let body: Vec<_> = rows[first..].iter().filter(|row| row.end <= end && pattern.admits(row)).collect();
    let mut columns = Vec::new();
    if !channels_in_rows {
        let width = fit_names(name, &mut headings, &pattern, &body)?;
        columns = spellings(&body, width, separator, options.decimal).map_err(|(row, column)| {
            let (line, value) = (count_lines(&text[..row.start]), cell::quoted(row.cell(column)));
            ErrorKind::File.because(format!(
                "In {name}, the mark in {value} on line {line} could be decimal or could group thousands: give the decimal mark with --decimal comma or --decimal point."
            ))
        })?;
    }
    let decimal = columns.last().map_or(Decimal::Point, |column| column.decimal);
    // Rigol oscilloscopes give the interval in the row of units, under a heading of its own.
    let increment = headings.names.iter().position(|name| name == "Increment").and_then(|c| headings.units.get(c));
    let interval = increment.and_then(|text| number::whole_cell(text.as_bytes(), decimal));
    let rate = headings::stated_rate(&text[..start], decimal).or(interval.map(f64::recip));
    let needed_cells = pattern.needed_cells();
    Ok(Layout { separator, data: start..end, headings, columns, needed_cells, channels_in_rows, rate, notes })
}

/// The search for the first row of data.
struct Start<'a> {
    text: &'a [u8],
    rows: &'a [Row<'a>],
    pattern: &'a Pattern,
    separator: Separator,
}

impl Start<'_> {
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

    fn find(&self) -> Option<(usize, Headings)> {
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
}

/// Where the data end, and where the first remark or total below them begins.
fn data_end(text: &[u8], earliest: usize, pattern: &Pattern, separator: Separator) -> (usize, Option<usize>) {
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
            let labels = if pattern.classes[0] == Class::Word { &SUMMARY_LABELS[..TOTALS] } else { &SUMMARY_LABELS };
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
    (line_end(text, last_line_start(&text[..end])), footer)
}

/// Lines the names up with the columns, and returns how many columns there are.
fn fit_names(name: &str, headings: &mut Headings, pattern: &Pattern, body: &[&Row]) -> Result<usize> {
    let (names, filled) = (&mut headings.names, pattern.classes.len());
    if pattern.width.max(names.len()) > MAX_COLUMNS {
        return Err(too_wide(name));
    }
    if names.is_empty() {
        return Ok(pattern.width);
    }
    if pattern.needed_cells() > names.len() {
        let value = |row: &Row| number::whole_cell(row.cell(0), Decimal::Point);
        let counts = body.windows(2).all(|pair| value(pair[0]).map(|value| value + 1.0) == value(pair[1]));
        if names.len() + 1 != filled || (pattern.numeric[0] == 0 && !counts) {
            let (named, cells) = (counted(names.len(), "column"), counted(filled, "cell"));
            return Err(ErrorKind::File.because(format!(
                "The header of {name} names {named}, but its rows have {cells}: quote any numbers that contain the separator, or skip the header with --header no."
            )));
        }
        // R and pandas give no name to a first column of row labels.
        names.insert(0, String::new());
    }
    Ok(names.len().max(filled))
}

pub fn too_wide(name: &str) -> Error {
    ErrorKind::Limit.because(format!(
        "{name} has more than {MAX_COLUMNS} columns, and the limit is {MAX_CHANNELS} channels: if its channels are in rows, say so with --channels-in rows."
    ))
}

/// Fails with a cell whose point or comma might be a decimal mark or might group thousands.
fn spellings<'a>(
    body: &[&'a Row<'a>],
    width: usize,
    separator: Separator,
    chosen: Option<Decimal>,
) -> std::result::Result<Vec<Spelling>, (&'a Row<'a>, usize)> {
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
