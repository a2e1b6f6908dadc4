//! Works out where the data lie in a text, and how their cells are written.

use std::ops::Range;

use super::cursor::count_lines;
use super::extent::Survey;
use super::headings::{self, Headings};
use super::sample::{MAX_COLUMNS, Pattern, Row, sample};
use super::spelling::{Spelling, spellings};
use super::{cell, number, separator};
use crate::formats::{Decimal, ReadOptions, Separator, counted};
use crate::model::{Error, ErrorKind, MAX_CHANNELS, Result};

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

pub fn find(name: &str, text: &[u8], options: &ReadOptions) -> Result<Layout> {
    let origin = text.len() - cell::without_bom(text).len();
    let separator = options.separator.or_else(|| separator::find(text, origin, options.decimal)).ok_or_else(|| {
        ErrorKind::File.because(format!(
            "In {name}, a line such as \"12,5\" could be two numbers or one: say which with --separator \
             comma or --decimal comma."
        ))
    })?;
    let (rows, complete) = sample(text, origin, separator);
    let no_numbers = || ErrorKind::File.because(format!("{name} has no rows of numbers."));
    let pattern = Pattern::of(&rows).ok_or_else(no_numbers)?;
    let survey = Survey { name, text, rows: &rows, pattern: &pattern, separator };
    let (mut first, mut headings) = survey.start().ok_or_else(no_numbers)?;
    let mut notes = Vec::from_iter(survey.skipped(first, &headings));
    let channels_in_rows = options.channels_in_rows.unwrap_or(complete && survey.lies_on_its_side(first, &headings));
    if options.header == Some(false) {
        headings = Headings::default();
    } else if !channels_in_rows {
        notes.extend(survey.promote_heading(&mut first, &mut headings, options.header == Some(true)));
    }
    // Rows of bare separators under the headings are gaps, and keep their place.
    let blank = |row: &&Row| row.start >= headings.end && row.cells.iter().all(|cell| cell.is_empty());
    let gaps = if headings.names.is_empty() { 0 } else { rows[..first].iter().rev().take_while(blank).count() };
    let start = rows[first - gaps].start;
    let end = survey.end(rows[first].end, &mut notes);
    let body: Vec<_> = rows[first..].iter().filter(|row| row.end <= end && pattern.admits(row)).collect();
    let mut columns = Vec::new();
    if !channels_in_rows {
        let width = fit_names(name, &mut headings, &pattern, &body)?;
        columns = spellings(&body, width, separator, options.decimal).map_err(|(row, column)| {
            let (line, value) = (count_lines(&text[..row.start]), cell::quoted(row.cell(column)));
            ErrorKind::File.because(format!(
                "In {name}, the mark in {value} on line {line} could be decimal or could group thousands: \
                 give the decimal mark with --decimal comma or --decimal point."
            ))
        })?;
    }
    let rate = headings::stated_rate(&text[..start], &headings, columns.last().map_or(Decimal::Point, |it| it.decimal));
    let needed_cells = pattern.needed_cells();
    Ok(Layout { separator, data: start..end, headings, columns, needed_cells, channels_in_rows, rate, notes })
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
                "The header of {name} names {named}, but its rows have {cells}: quote any numbers that \
                 contain the separator, or skip the header with --header no."
            )));
        }
        // R and pandas give no name to a first column of row labels.
        names.insert(0, String::new());
    }
    Ok(names.len().max(filled))
}

fn too_wide(name: &str) -> Error {
    ErrorKind::Limit.because(format!(
        "{name} has more than {MAX_COLUMNS} columns, and the limit is {MAX_CHANNELS} channels: if its \
         channels are in rows, say so with --channels-in rows."
    ))
}
