//! Works out where the data lie in a text, and how their cells are written.

use std::ops::Range;

use super::cell::{self, Class};
use super::cursor::{Cursor, count_lines, last_line_start};
use super::headings::{self, Headings};
use super::sample::{MAX_COLUMNS, Pattern, Row, sample};
use super::{number, separator};
use crate::formats::{Decimal, ReadOptions, Separator, counted};
use crate::model::{Error, ErrorKind, MAX_CHANNELS, Result};

/// How many lines of totals and remarks may follow the data.
const FOOTER_LINES: usize = 30;
const SUMMARY_LABELS: [&str; 12] =
    ["total", "sum", "mean", "average", "avg", "median", "min", "max", "std", "sd", "count", "grand"];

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
    let mut first = first_data_row(&rows, &pattern).ok_or_else(no_numbers)?;
    let find_headings = |first: usize| headings::find(text, &rows[..first], rows[first].start, &pattern, separator);
    let mut headings = find_headings(first);

    let count = rows[first..].iter().filter(|row| pattern.admits(row)).count();
    let wide = complete && count <= MAX_CHANNELS + 1 && pattern.numeric.len() > count.max(3);
    let channels_in_rows = options.channels_in_rows.unwrap_or(wide && (!headings.worded || headings.commented));
    let mut notes = Vec::new();
    if !channels_in_rows {
        let unheaded =
            headings.names.is_empty() || headings.commented || !pattern.matches(&rows[first]) && !headings.worded;
        let guess = || headings::is_numeric_heading(&rows[first], &rows[first + 1..], &pattern);
        if options.header == Some(false) {
            headings = Headings::default();
        } else if unheaded
            && first + 1 < rows.len()
            && (options.header == Some(true) && headings.names.is_empty() || guess())
        {
            first += 1;
            headings = find_headings(first);
            if options.header.is_none() && pattern.matches(&rows[first - 1]) {
                notes.push(format!("The first row of {name} was taken as names (--header no makes it data)."));
            }
        }
    }
    // Rows of bare separators under the headings are gaps, and keep their place.
    let blank = |row: &&Row| row.start >= headings.end && row.cells.iter().all(|cell| cell.is_empty());
    let gaps = if headings.names.is_empty() { 0 } else { rows[..first].iter().rev().take_while(blank).count() };
    let start = rows[first - gaps].start;
    let (end, footer) = data_end(text, rows[first].end, &pattern, separator);
    if let Some(at) = footer {
        let (line, words) = (count_lines(&text[..at]), cell::quoted(&text[at..super::cursor::line_end(text, at)]));
        notes.push(format!("{name} was read up to line {line} ({words}), which is not a row of data."));
    }
    let body: Vec<_> = rows[first..].iter().filter(|row| row.end <= end && pattern.admits(row)).collect();
    let mut columns = Vec::new();
    if !channels_in_rows {
        let width = fit_names(name, &mut headings, &pattern, &body)?;
        columns = spellings(&body, width, separator, options.decimal).map_err(|(row, column)| {
            let (line, value) = (count_lines(&text[..row.start]), cell::quoted(row.cell(column)));
            ErrorKind::File.because(format!(
                "In {name}, the comma in {value} on line {line} could mark decimals or thousands: say which with --decimal comma or --decimal point."
            ))
        })?;
    }
    let rate = headings::stated_rate(&text[..start], columns.last().map_or(Decimal::Point, |column| column.decimal));
    let needed_cells = pattern.numeric.last().map_or(0, |last| last + 1);
    Ok(Layout { separator, data: start..end, headings, columns, needed_cells, channels_in_rows, rate, notes })
}

/// Finds where the data are sure to have begun, then takes in the rows just above that might be faulty data, so that
/// a stray word near the top is reported and not skipped as a preamble.
fn first_data_row(rows: &[Row], pattern: &Pattern) -> Option<usize> {
    let next_is_data = |index: usize| {
        rows[index + 1..].iter().find(|row| !row.filled().is_empty()).is_none_or(|row| pattern.admits(row))
    };
    let certain = |&index: &usize| pattern.matches(&rows[index]);
    let anchor = (0..rows.len()).filter(certain).find(|&index| next_is_data(index));
    let anchor = anchor.or_else(|| (0..rows.len()).rfind(certain))?;
    let run = (0..anchor).rev().take_while(|&index| pattern.admits(&rows[index]) || rows[index].filled().is_empty());
    Some(run.filter(|&index| pattern.admits(&rows[index])).last().unwrap_or(anchor))
}

/// Where the data end, and where the first remark or total below them begins.
fn data_end(text: &[u8], earliest: usize, pattern: &Pattern, separator: Separator) -> (usize, Option<usize>) {
    let (mut end, mut footer, mut remarks) = (text.len(), None, 0);
    while remarks < FOOTER_LINES {
        let start = last_line_start(&text[..end]);
        if start <= earliest {
            break;
        }
        let mut cursor = Cursor::new(&text[..end], start, separator);
        if cursor.next_row() {
            let row = Row::take(&mut cursor);
            let label = cell::text(row.cell(0)).to_lowercase();
            let label = label.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
            let summary = SUMMARY_LABELS.contains(&label.strip_suffix('s').unwrap_or(label));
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
    (end, footer)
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
    if pattern.numeric.last().is_some_and(|&last| last >= names.len()) {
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
        "{name} has more than {MAX_COLUMNS} columns, and the limit is {MAX_CHANNELS} channels: if its channels are in rows, remove its header."
    ))
}

/// Fails with a cell whose comma might be a decimal mark or might group thousands.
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
        let has_comma = |row: &&&Row| row.cell(c).contains(&b',');
        let decimal = match (chosen.or(verdict(votes[c])).or(overall), numeric(c).find(has_comma)) {
            (Some(decimal), _) => decimal,
            (None, None) => Decimal::Point,
            // Semicolons are used because the comma is taken.
            (None, Some(_)) if separator == Separator::Semicolon && width > 1 => Decimal::Comma,
            (None, Some(row)) => return Err((*row, c)),
        };
        let most = |class| 2 * body.iter().filter(|row| row.class(c) == class).count() > body.len();
        let rest = numeric(c).find_map(|row| cell::unit(number::leading(row.cell(c), decimal)?.1));
        let unit = rest.filter(|_| most(Class::Measure)).unwrap_or_default().to_vec();
        Ok(Spelling { decimal, stamps: most(Class::Stamp), unit })
    };
    (0..width).map(spelling).collect()
}
