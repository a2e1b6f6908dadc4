//! The one pass over all the rows.

use std::sync::Arc;

use super::cursor::{Cursor, count_lines, line_end};
use super::layout::{self, Layout};
use super::spelling::Spelling;
use super::transpose::transpose;
use super::{cell, number, stamp};
use crate::formats::limits::Budget;
use crate::formats::signal::{Column, Form, Recording, Values};
use crate::formats::{Decimal, ReadOptions, Separator, counted};
use crate::model::{ErrorKind, Observer, Result, Stage};

/// Rows between reports of progress.
const PROGRESS_ROWS: usize = 1 << 15;

/// A table's text, for the cells that go to the output as they were typed.
#[derive(Clone, Debug)]
pub struct Typed {
    text: Arc<Vec<u8>>,
    separator: Separator,
    row_starts: Vec<u32>,
    decimals: Vec<Decimal>,
}

impl Typed {
    /// The first `count` cells of a row.
    pub fn cells(&self, row: usize, count: usize) -> impl Iterator<Item = &[u8]> {
        let mut cursor = Cursor::new(&self.text, self.row_starts[row] as usize, self.separator);
        (0..count).map(move |_| cursor.cell().unwrap_or_default())
    }

    pub fn strings(&self, row: usize, count: usize) -> Vec<String> {
        self.cells(row, count).map(cell::text).collect()
    }

    pub fn decimal(&self, column: usize) -> Decimal {
        self.decimals[column]
    }

    /// For each row, how many blank lines stand between it and the row before.
    pub fn blank_lines(&self) -> impl Iterator<Item = usize> {
        let between = |pair: &[u32]| {
            let lines = &self.text[pair[0] as usize..pair[1] as usize];
            count_lines(&lines[lines.trim_ascii_end().len()..]).saturating_sub(2)
        };
        std::iter::once(0).chain(self.row_starts.windows(2).map(between))
    }

    /// The same, with so many empty rows `before` each row.
    pub fn with_empty_rows(&self, before: &[usize]) -> Self {
        let empty = self.text.len() as u32;
        let rows = self.row_starts.iter().zip(before);
        let row_starts = rows.flat_map(|(&start, &count)| std::iter::repeat_n(empty, count).chain([start])).collect();
        Self { row_starts, text: self.text.clone(), decimals: self.decimals.clone(), ..*self }
    }
}

pub fn read(
    name: &str,
    text: &Arc<Vec<u8>>,
    options: &ReadOptions,
    budget: &mut Budget,
    observer: &mut dyn Observer,
) -> Result<Recording> {
    budget.spend(name, text.len() as u64)?;
    let layout = layout::find(name, text, options)?;
    if !layout.channels_in_rows {
        return read_rows(&Source { name, text, lines: None }, layout, budget, observer);
    }
    let (turned, lines) = transpose(name, text, &layout, budget)?;
    let options = ReadOptions { separator: Some(Separator::Tab), channels_in_rows: Some(false), ..options.clone() };
    let mut columns = layout::find(name, &turned, &options)?;
    columns.rate = layout.rate;
    columns.notes.extend(layout.notes);
    columns.notes.push(format!("Each row of {name} was read as one channel."));
    read_rows(&Source { name, text: &Arc::new(turned), lines: Some(&lines) }, columns, budget, observer)
}

struct Source<'a> {
    name: &'a str,
    text: &'a Arc<Vec<u8>>,
    /// For a table that was transposed: the line of the file that each column came from.
    lines: Option<&'a [usize]>,
}

impl Source<'_> {
    /// Where a cell is in the user's file.
    fn place(&self, row_start: usize, column: usize) -> String {
        let line = count_lines(&self.text[..row_start]);
        match self.lines.and_then(|lines| lines.get(column)) {
            Some(original) => format!("line {original}, column {line}"),
            None => format!("line {line}, column {}", column + 1),
        }
    }
}

/// One column while it is being read.
struct Filling<'a> {
    values: Vec<f64>,
    /// The decimal mark for the quick path: none where it is also the separator, and must be in quotes.
    mark: u8,
    spelling: Spelling,
    gaps: usize,
    words: usize,
    /// The words that are meant as numbers.
    near_numbers: usize,
    /// The start of its row, and the word.
    first_word: Option<(usize, &'a [u8])>,
}

impl<'a> Filling<'a> {
    /// Reads a cell that is not a plain number.
    #[inline(never)]
    fn unusual(&mut self, cell: &'a [u8], row_start: usize) -> f64 {
        let Spelling { decimal, stamps, unit } = &self.spelling;
        if *stamps {
            return stamp::seconds(cell).unwrap_or(f64::NAN);
        }
        match number::leading(cell, *decimal).filter(|(_, rest)| rest.is_empty() || rest.trim_ascii_start() == unit) {
            Some((value, _)) if value.is_finite() => return value,
            Some(_) => self.gaps += 1,
            None if cell::is_empty(cell) || cell::is_gap(cell) => self.gaps += 1,
            None => {
                self.words += 1;
                self.near_numbers += usize::from(cell::is_meant_as_number(cell));
                self.first_word.get_or_insert((row_start, cell));
            }
        }
        f64::NAN
    }

    fn finish(self, source: &Source, index: usize, layout: &Layout) -> Column {
        let heading = |row: &[String]| row.get(index).filter(|text| !text.is_empty()).cloned();
        let name = heading(&layout.headings.names);
        let unit = heading(&layout.headings.units).unwrap_or_else(|| cell::text(&self.spelling.unit));
        let numbers = self.values.len() - self.gaps - self.words;
        let (mut fault, mut values) = (None, Values::Numbers(Arc::new(self.values)));
        if let (true, Values::Numbers(seconds)) = (self.spelling.stamps, &values) {
            values = Values::Stamps(seconds.clone());
        } else if let Some((row_start, word)) = self.first_word {
            if numbers + self.near_numbers < self.words - self.near_numbers {
                values = Values::Text(cell::quoted(word));
            } else {
                let (file, place) = (source.name, source.place(row_start, index));
                let heading =
                    name.as_ref().map_or(String::new(), |name| format!(" ({})", cell::quoted(name.as_bytes())));
                let advice = match (cell::classify(word), self.spelling.decimal) {
                    (cell::Class::Number, Decimal::Point) => {
                        "it has a decimal comma (--decimal comma) among decimal points"
                    }
                    (cell::Class::Number, Decimal::Comma) => "it has a decimal point among decimal commas",
                    _ => "to use this column, correct or empty that cell",
                };
                let word = cell::quoted(word);
                fault = Some(
                    ErrorKind::File
                        .because(format!("In {file}, {word} at {place}{heading} is not a number: {advice}.")),
                );
            }
        }
        Column { name, unit, values, gaps: self.gaps, fault }
    }
}

fn read_rows(
    source: &Source,
    mut layout: Layout,
    budget: &mut Budget,
    observer: &mut dyn Observer,
) -> Result<Recording> {
    let (text, separator) = (&source.text[..layout.data.end], layout.separator);
    let capacity = count_lines(&text[layout.data.start..]);
    budget.samples(source.name, capacity, layout.columns.len())?;
    let start_column = |spelling: &Spelling| Filling {
        values: Vec::with_capacity(capacity),
        mark: Some(spelling.decimal.byte()).filter(|&mark| mark != separator.byte()).unwrap_or(0xff),
        spelling: spelling.clone(),
        gaps: 0,
        words: 0,
        near_numbers: 0,
        first_word: None,
    };
    let mut columns: Vec<_> = layout.columns.iter().map(start_column).collect();
    let repeated: &[Vec<u8>] = if layout.headings.worded { &layout.headings.lines } else { &[] };
    let (mut row_starts, mut short_rows) = (Vec::with_capacity(capacity), Vec::new());
    let mut cursor = Cursor::new(text, layout.data.start, separator);
    while cursor.next_row() {
        let start = cursor.at;
        let is_line = |line: &Vec<u8>| line[0] == text[start] && line[..] == text[start..line_end(text, start)];
        if repeated.iter().any(is_line) {
            cursor.at = line_end(text, start);
            continue;
        }
        let cells = read_row(&mut cursor, &mut columns, start);
        if cells < layout.needed_cells {
            short_rows.push(row_starts.len());
        }
        if cursor.in_row && cursor.cells().filter(|cell| cell::classify(cell) == cell::Class::Number).count() > 0 {
            let (name, line, width) = (source.name, count_lines(&text[..start]), counted(columns.len(), "column"));
            return Err(ErrorKind::File.because(format!(
                "In {name}, line {line} has more numbers than the table's {width}: look for a stray \
                 separator or a lost line break."
            )));
        }
        row_starts.push(start as u32);
        if row_starts.len() % PROGRESS_ROWS == 0 {
            observer.progress(Stage::Reading, start as f32 / text.len() as f32);
        }
    }
    if let Some(&row) = short_rows.first() {
        let (line, count) = (count_lines(&text[..row_starts[row] as usize]), counted(short_rows.len(), "row"));
        layout.notes.push(format!("{} has {count} with too few cells, from line {line}, read as gaps.", source.name));
    }
    // Between spaces, there is no telling which cell a short row lacks.
    for &row in short_rows.iter().filter(|_| separator == Separator::Space) {
        for column in columns.iter_mut().filter(|column| !column.values[row].is_nan()) {
            column.values[row] = f64::NAN;
            column.gaps += 1;
        }
    }
    let mut columns: Vec<_> =
        columns.into_iter().enumerate().map(|(c, column)| column.finish(source, c, &layout)).collect();
    // A separator at the end of each line makes no column.
    while columns.last().is_some_and(|column| column.name.is_none() && column.is_empty(row_starts.len())) {
        columns.pop();
    }
    let (rows, decimals) = (row_starts.len(), layout.columns.iter().map(|column| column.decimal).collect());
    let form = Form::Text(Typed { text: source.text.clone(), separator, row_starts, decimals });
    Ok(Recording::new(columns, rows, layout.rate, form, layout.notes))
}

/// Adds a value to every column, and returns how many of them had a cell.
///
/// This is a function of its own because browsers switch to optimised WebAssembly only between calls.
#[inline(never)]
fn read_row<'a>(cursor: &mut Cursor<'a>, columns: &mut [Filling<'a>], start: usize) -> usize {
    // A copy of the cursor can live in registers.
    let (mut quick, mut cells) = (cursor.clone(), 0);
    for column in columns.iter_mut() {
        let Some(value) = quick.bare_number(column.mark) else { break };
        column.values.push(value);
        cells += 1;
        if !quick.in_row {
            break;
        }
    }
    *cursor = quick;
    for column in &mut columns[cells..] {
        cells += usize::from(cursor.in_row);
        let plain = if cursor.in_row { cursor.number(column.mark) } else { None };
        let value = plain.unwrap_or_else(|| column.unusual(cursor.cell().unwrap_or_default(), start));
        column.values.push(value);
    }
    cells
}
