//! Matrices as CSV.

use std::io::Write;
use std::sync::Arc;

use super::limits::Budget;
use super::signal::{Column, Values};
use super::table::{self, CsvWriter};
use super::{ReadOptions, counted};
use crate::model::{ErrorKind, MAX_CHANNELS, Result};

/// Several times the size of the largest matrix.
const MAX_MATRIX_BYTES: usize = 8_000_000;

/// A mixing matrix that the user measured or knows.
#[derive(Clone, Debug, PartialEq)]
pub struct KnownMixing {
    /// K rows of P: what each source adds to each input.
    pub rows: Vec<Vec<f64>>,
    /// The names of the rows, if the file gives them.
    pub channels: Option<Vec<String>>,
    /// The names of the columns, if the file gives them.
    pub sources: Option<Vec<String>>,
}

pub fn write_matrix_csv(
    mut out: impl Write,
    row_names: &[String],
    column_names: &[String],
    rows: &[Vec<f64>],
) -> Result<()> {
    let mut csv = CsvWriter::new(&mut out);
    csv.header(std::iter::once("").chain(column_names.iter().map(String::as_str)))?;
    for (name, row) in row_names.iter().zip(rows) {
        csv.text(name);
        row.iter().for_each(|&value| csv.exact(value));
        csv.end_row()?;
    }
    csv.finish()
}

/// Reads a row for each input and a column for each source, with or without names.
pub fn read_mixing(name: &str, bytes: &[u8]) -> Result<KnownMixing> {
    let unusable = |cause: &str| ErrorKind::Model.because(format!("{name} is not a usable mixing matrix: {cause}."));
    if bytes.len() > MAX_MATRIX_BYTES {
        return Err(unusable("it is far too large"));
    }
    let options = ReadOptions { channels_in_rows: Some(false), ..ReadOptions::default() };
    let table = table::read(name, &Arc::new(bytes.to_vec()), &options, &mut Budget::default(), &mut ())
        .map_err(|error| ErrorKind::Model.because(error.message))?;
    if table.rows > MAX_CHANNELS {
        return Err(unusable(&format!("it has {} rows, where it needs one for each input", table.rows)));
    }
    // Names of inputs may look like numbers, but then the corner above them is empty.
    let named = table.columns.iter().any(|column| column.name.is_some());
    let is_labels = |column: &&Column| !matches!(column.values, Values::Numbers(_)) || (named && column.name.is_none());
    let labelled = table.columns.first().filter(is_labels).is_some();
    let columns = &table.columns[usize::from(labelled)..];
    let mut rows = vec![Vec::new(); table.rows];
    for column in columns {
        if let Some(fault) = &column.fault {
            return Err(ErrorKind::Model.because(&fault.message));
        }
        let values = column.numbers().filter(|values| values.iter().all(|value| value.is_finite()));
        let values = values.ok_or_else(|| unusable("every cell must hold a number"))?;
        rows.iter_mut().zip(values.iter()).for_each(|(row, &value)| row.push(value));
    }
    if rows.len() < 2 || !(1..=rows.len()).contains(&columns.len()) {
        let (height, width) = (counted(rows.len(), "row"), counted(columns.len(), "column"));
        return Err(unusable(&format!(
            "it has {height} and {width}, where it needs a row for each of two or more inputs, and no more \
             columns (sources) than rows"
        )));
    }
    let label = |row| table::unguarded(&table.cells(row).swap_remove(0)).to_string();
    Ok(KnownMixing {
        channels: labelled.then(|| (0..rows.len()).map(label).collect()),
        sources: columns.iter().map(|column| column.name.clone()).collect(),
        rows,
    })
}
