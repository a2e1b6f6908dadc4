//! Finds the names, the units and the sample rate among the lines above the data.

use super::cell::{self, Class};
use super::cursor::{Cursor, comment, last_line_start, line_end};
use super::number;
use super::sample::{Pattern, Row};
use crate::formats::{Decimal, Separator};

/// How far above the data the names may stand: under them there may be units, types and a rule.
const HEADING_ROWS: usize = 4;
/// Rows needed to be sure that whole numbers above decimals are headings.
const CONVINCING_ROWS: usize = 12;
const UNITS: &str = "s sec secs second seconds ms msec us µs μs ns min h hz khz v volt volts mv uv µv μv kv a amp amps \
    ampere ma ua µa w mw ohm g mg kg n kn nm m mm cm um µm km m/s m/s2 m/s^2 m/s² rad rad/s deg deg/s degc °c c k ° pa \
    kpa hpa mpa bar mbar psi % db dbm t ut µt mt au a.u. adc count counts lsb sequence rpm l ml ppm lux unit units";

#[derive(Default)]
pub struct Headings {
    /// Empty where the table has none.
    pub names: Vec<String>,
    pub units: Vec<String>,
    /// Where the row of names begins, and where the last row of headings ends.
    pub start: usize,
    pub end: usize,
    /// Whether the names are words, rather than numbers or dates.
    pub worded: bool,
    /// Whether the names come from a comment, which might be about something else.
    pub commented: bool,
    /// The rows of headings as typed. They recur where files were joined.
    pub lines: Vec<Vec<u8>>,
}

/// Whether a row gives units. Single letters are also common names, so they count only if every cell is a unit.
fn holds_units(row: &Row, pattern: &Pattern) -> bool {
    let is_unit = |cell: &&[u8]| {
        let text = cell::text(cell).to_lowercase();
        matches!(cell, [b'(', .., b')'] | [b'[', .., b']']) || UNITS.split(' ').any(|unit| unit == text)
    };
    let filled = || pattern.numeric.iter().filter(|&&c| row.class(c) != Class::Empty).map(|&c| row.cell(c));
    let timed = matches!(filled().next(), Some(b"s" | b"ms"));
    timed
        || filled().all(|cell| is_unit(&cell))
        || 2 * filled().filter(|cell| cell.len() > 1).filter(is_unit).count() >= filled().count()
}

/// Whether a row has a different word over each numeric column, as names do and units seldom do.
fn are_distinct(row: &Row, pattern: &Pattern) -> bool {
    let cells: Vec<_> = pattern.numeric.iter().map(|&c| row.cell(c)).collect();
    pattern.numeric.iter().all(|&c| row.class(c) == Class::Word)
        && (0..cells.len()).all(|c| !cells[..c].contains(&cells[c]))
}

fn name(cell: &[u8]) -> String {
    let text = cell::text(cell).replace(|c: char| c.is_whitespace() || c.is_control(), " ");
    let text = text.trim();
    let text = text.strip_prefix('\'').and_then(|text| text.strip_suffix('\'')).unwrap_or(text);
    cell::unguarded(text).to_string()
}

/// Whether the top row of what looked like data is a row of headings, such as "time,1,2" or "0,1,2".
pub fn is_numeric_heading(top: &Row, below: &[Row], pattern: &Pattern) -> bool {
    let value = |row: &Row, column| {
        let cell = row.cell(column);
        number::whole_cell(cell, number::proven_mark(cell).unwrap_or(Decimal::Point))
    };
    let columns: Vec<_> = pattern.numeric.iter().copied().filter(|&c| top.class(c) == Class::Number).collect();
    let whole = columns.iter().all(|&c| top.cell(c).iter().all(u8::is_ascii_digit));
    let rising = columns.windows(2).all(|pair| value(top, pair[0]) < value(top, pair[1]));
    let worded = |&c: &usize| top.class(c) == Class::Word && (c == 0 || pattern.numeric.contains(&c));
    if (0..top.cells.len()).any(|c| worded(&c) && pattern.classes.get(c) != Some(&Class::Word)) {
        let timed = top.cell(0).to_ascii_lowercase().starts_with(b"time");
        return (whole || timed || (rising && columns.len() >= 4)) && !top.cell(0).iter().any(u8::is_ascii_digit);
    }
    let unlike_the_rest = |&c: &usize| {
        let values: Vec<_> = below.iter().filter_map(|row| value(row, c)).collect();
        let fractional = values.iter().filter(|value| value.fract() != 0.0).count();
        // A column of times may well begin at a whole number.
        let leads_on = |first: f64| (2.0 * values[0] - first - values[1]).abs() <= 0.05 * (values[1] - values[0]).abs();
        values.len() >= CONVINCING_ROWS && 10 * fractional >= 8 * values.len() && !value(top, c).is_some_and(leads_on)
    };
    let counts = |first| columns.iter().zip(first..).all(|(&c, number)| value(top, c) == Some(f64::from(number)));
    let plausible = counts(0) || counts(1) || columns.len() >= 3;
    columns.len() >= 2 && whole && rising && plausible && columns.iter().all(unlike_the_rest)
}

/// `above` are the rows before the data, which begin at `data_start`.
pub fn find(text: &[u8], above: &[Row], data_start: usize, pattern: &Pattern, separator: Separator) -> Headings {
    let mut rows = above.iter().rev().filter(|row| !row.filled().is_empty()).take(HEADING_ROWS).peekable();
    let (mut units, mut lines): (Option<&Row>, _) = (None, Vec::new());
    let end = above.iter().rfind(|row| row.cells.iter().any(|cell| !cell.is_empty())).map_or(0, |row| row.end);
    while let Some(row) = rows.next() {
        lines.push(text[row.start..row.end].to_vec());
        let named_above = rows.peek().is_some_and(|row| names_in(text, row, pattern, separator).is_some());
        let in_words = !row.classes.iter().any(|class| matches!(class, Class::Number | Class::Measure));
        let repeats = in_words && !are_distinct(row, pattern) && rows.clone().any(|row| are_distinct(row, pattern));
        match names_in(text, row, pattern, separator) {
            _ if repeats || (named_above && holds_units(row, pattern)) => units = Some(row),
            Some(names) => {
                let words = pattern.numeric.iter().filter(|&&c| matches!(row.class(c), Class::Word | Class::Measure));
                let worded = 2 * words.count() > pattern.numeric.len();
                let units = units.map_or(Vec::new(), |row| row.cells.iter().map(|cell| name(cell)).collect());
                return Headings { names, units, start: row.start, end, worded, commented: false, lines };
            }
            None if named_above && units.is_none() && row.cells.len() >= pattern.classes.len() => units = Some(row),
            None => break,
        }
    }
    commented(&text[..data_start], pattern, separator).unwrap_or_default()
}

/// The names in a row, if it has them for most of the numeric columns.
fn names_in(text: &[u8], row: &Row, pattern: &Pattern, separator: Separator) -> Option<Vec<String>> {
    if separator == Separator::Space {
        return aligned_names(&text[row.start..row.end], row, pattern);
    }
    let named = pattern.numeric.iter().filter(|&&c| row.class(c) != Class::Empty).count();
    let all_but_first = named > 0 && named + 1 == pattern.numeric.len() && row.cell(0).is_empty();
    let several = row.filled().len() > 1 && 2 * named == pattern.numeric.len() && row.cells.len() < pattern.width;
    (2 * named > pattern.numeric.len() || all_but_first || several).then(|| row.cells.iter().map(|c| name(c)).collect())
}

/// Names over aligned columns may have spaces in them, so each way to split them is tried for the right count.
fn aligned_names(line: &[u8], row: &Row, pattern: &Pattern) -> Option<Vec<String>> {
    let words: Vec<_> = row.cells.iter().map(|cell| name(cell)).collect();
    let line = String::from_utf8_lossy(line).replace('\t', "  ");
    let split = |mark| line.split(mark).map(|part| name(part.as_bytes())).filter(|name| !name.is_empty()).collect();
    let mut joined: Vec<String> = Vec::new();
    for word in &words {
        match joined.last_mut() {
            Some(last) if word.starts_with(|c: char| "([".contains(c) || c.is_ascii_digit()) => {
                *last += &format!(" {word}")
            }
            _ => joined.push(word.clone()),
        }
    }
    let ways: [Vec<String>; 4] = [words, split("  "), joined, split(",")];
    // One name fewer suits a first column of row labels, or a date and a time under one heading.
    let fitting = |width| ways.iter().find(|names| names.len() == width).cloned();
    fitting(pattern.width).or_else(|| fitting(pattern.width - 1).filter(|names| names.len() > 1))
}

/// NumPy and gnuplot users put the names in a comment just above the data.
fn commented(before: &[u8], pattern: &Pattern, separator: Separator) -> Option<Headings> {
    let start = last_line_start(before);
    let line = comment(super::without_bom(&before[start..line_end(before, start)]).trim_ascii_start())?;
    let row = Row::take(&mut Cursor::new(line, 0, separator));
    let names = names_in(line, &row, pattern, separator).filter(|names| names.len() >= pattern.classes.len())?;
    let is_setting = line.iter().any(|byte| b":=".contains(byte));
    let headings = Headings { names, start, end: before.len(), worded: true, commented: true, ..Headings::default() };
    (!is_setting && !pattern.admits(&row)).then_some(headings)
}

pub fn stated_rate(preamble: &[u8], headings: &Headings, decimal: Decimal) -> Option<f64> {
    // Rigol oscilloscopes give the interval in the row of units, under a heading of its own.
    let increment = headings.names.iter().position(|name| name == "Increment").and_then(|c| headings.units.get(c));
    let interval = increment.and_then(|text| number::whole_cell(text.as_bytes(), decimal));
    rate_in_settings(preamble, decimal).or(interval.map(f64::recip))
}

/// The rate in a line such as "Sample Rate = 250 Hz" or "Delta_X 0.001".
fn rate_in_settings(preamble: &[u8], decimal: Decimal) -> Option<f64> {
    let rates = ["sample rate", "sampling rate", "samplerate", "sampling frequency", "sample frequency"];
    let intervals = ["delta x", "sample interval", "sampling interval"];
    let preamble = String::from_utf8_lossy(preamble).to_lowercase().replace('_', " ");
    preamble.split(['\n', '\r']).find_map(|line| {
        let (key, rest) = rates.iter().chain(&intervals).find_map(|key| Some((key, line.split_once(key)?.1)))?;
        let (before, figure) = rest.split_at(rest.find(|c: char| c.is_ascii_digit())?);
        let (value, after) = number::leading(figure.as_bytes(), decimal)?;
        let after = after.split(u8::is_ascii_digit).next()?;
        let words = format!("{before} {}", String::from_utf8_lossy(after));
        let scale = match words.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()) {
            None | Some("hz" | "s" | "sec" | "sps" | "sa" | "samples") => 1.0,
            Some("khz" | "ks" | "ksa") => 1e3,
            Some("ms") if intervals.contains(key) => 1e-3,
            _ => return None,
        };
        let rate = if intervals.contains(key) { 1.0 / (value * scale) } else { value * scale };
        (rate.is_finite() && rate > 0.0).then_some(rate)
    })
}
