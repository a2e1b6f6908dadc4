//! Sources and rebuilt inputs, in the form that the inputs came in.

use std::borrow::Cow;
use std::io::Write;

use super::encoding::shortest;
use super::npy::write_array;
use super::recording::{Form, Recording};
use super::wav::write_wav;
use crate::formats::table::{CsvWriter, Precision, Typed};
use crate::formats::{Inputs, stem, unwritten};
use crate::model::{Observer, Result, Stage};

/// Rows between reports of progress.
const PROGRESS_ROWS: usize = 1 << 15;

fn report(observer: &mut dyn Observer, row: usize, rows: usize) {
    if row.is_multiple_of(PROGRESS_ROWS) {
        observer.progress(Stage::Writing, row as f32 / rows as f32);
    }
}

/// Writes a plain table whose numbers read back exactly.
pub fn write_csv(mut out: impl Write, names: &[String], columns: &[&[f64]]) -> Result<()> {
    let mut csv = CsvWriter::new(&mut out);
    csv.header(names.iter().map(String::as_str))?;
    for row in 0..shortest(columns) {
        columns.iter().for_each(|column| csv.exact(column[row]));
        csv.end_row()?;
    }
    csv.finish()
}

/// Writes the inputs' time column, if they have one, then the sources to about seven digits. A gap is an empty cell.
pub fn write_sources_csv(
    mut out: impl Write,
    inputs: &Inputs,
    names: &[String],
    sources: &[&[f32]],
    observer: &mut dyn Observer,
) -> Result<()> {
    let timed = inputs.sheet.as_ref().and_then(|(sheet, chosen)| sheet.timed(chosen));
    write_sources(CsvWriter::new(&mut out), timed, names, sources, observer)
}

fn write_sources(
    mut csv: CsvWriter,
    timed: Option<&Recording>,
    names: &[String],
    sources: &[&[f32]],
    observer: &mut dyn Observer,
) -> Result<()> {
    let rows = shortest(sources);
    let timed = timed.filter(|recording| recording.rows >= rows);
    let time_names = timed.iter().flat_map(|recording| {
        let columns = &recording.timing.columns;
        let unnamed = &["date", "time"][2 - columns.len()..];
        columns.iter().zip(unnamed).map(|(&c, unnamed)| recording.columns[c].name.as_deref().unwrap_or(unnamed))
    });
    csv.header(time_names.chain(names.iter().map(String::as_str)))?;
    let sources: Vec<_> = sources.iter().map(|&source| (source, Precision::for_values(source))).collect();
    for row in 0..rows {
        report(observer, row, rows);
        if let Some(recording) = timed {
            write_time(&mut csv, recording, row);
        }
        csv.rounded(&sources, row);
        csv.end_row()?;
    }
    csv.finish()
}

fn write_time(csv: &mut CsvWriter, recording: &Recording, row: usize) {
    let (first, count) = (recording.timing.columns[0], recording.timing.columns.len());
    match &recording.form {
        Form::Text(typed) => {
            let cells = typed.cells(row, first + count).enumerate().skip(first);
            cells.for_each(|(column, cell)| csv.typed(cell, typed.decimal(column)));
        }
        _ => csv.exact(recording.columns[first].numbers().map_or(f64::NAN, |times| times[row])),
    }
}

/// An input file that can be written again with other values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RebuiltFile {
    /// The input's name, made safe, without its extension.
    pub stem: String,
    pub extension: &'static str,
}

impl Inputs {
    /// Each file that holds a channel in use: its number among the files, its name and its columns.
    fn used_files(&self) -> impl Iterator<Item = (usize, &str, &Recording)> {
        self.sheet.iter().flat_map(|(sheet, chosen)| {
            let used = move |&(file, _): &(usize, _)| chosen.iter().any(|&index| sheet.places[index].0 == file);
            sheet
                .files
                .iter()
                .enumerate()
                .filter(used)
                .map(|(file, (name, recording))| (file, name.as_str(), &**recording))
        })
    }

    /// The files that [`write_rebuilt`](Self::write_rebuilt) can write. Pictures have none.
    pub fn rebuilt_files(&self) -> Vec<RebuiltFile> {
        let extension = |form: &Form| match form {
            Form::Text(_) => "csv",
            Form::Array { .. } => "npy",
            Form::Sound(_) => "wav",
        };
        self.used_files()
            .map(|(_, name, it)| RebuiltFile { stem: stem(name), extension: extension(&it.form) })
            .collect()
    }

    /// Writes one of the [`rebuilt_files`](Self::rebuilt_files), with `channels`, one for each mixture, in place of
    /// the mixtures. Every other column stays as it was.
    pub fn write_rebuilt(
        &self,
        index: usize,
        mut out: impl Write,
        channels: &[&[f64]],
        observer: &mut dyn Observer,
    ) -> Result<()> {
        self.rebuild(index, &mut out, channels, observer)
    }

    fn rebuild(
        &self,
        index: usize,
        out: &mut dyn Write,
        channels: &[&[f64]],
        observer: &mut dyn Observer,
    ) -> Result<()> {
        let mismatch = || unwritten("the channels do not match the inputs");
        let ((sheet, chosen), (file, _, recording)) =
            self.sheet.as_ref().zip(self.used_files().nth(index)).ok_or_else(mismatch)?;
        if channels.len() != chosen.len() || channels.iter().any(|channel| channel.len() != sheet.rows) {
            return Err(mismatch());
        }
        let replacement =
            |c| chosen.iter().position(|&index| sheet.places[index] == (file, c)).map(|used| channels[used]);
        let replaced: Vec<_> = (0..recording.columns.len()).map(replacement).collect();
        if let Form::Text(typed) = &recording.form {
            return write_table(CsvWriter::new(out), recording, typed, &replaced, observer);
        }
        // A recording that was longer than the others keeps its end.
        let originals = recording.columns.iter().filter_map(|column| column.numbers());
        let whole: Vec<Cow<[f64]>> = (originals.zip(replaced))
            .map(|(original, new)| match new {
                Some(new) if new.len() < original.len() => [new, &original[new.len()..]].concat().into(),
                new => new.unwrap_or(original).into(),
            })
            .collect();
        let columns: Vec<_> = whole.iter().map(AsRef::as_ref).collect();
        match recording.form {
            Form::Sound(depth) => write_wav(out, &columns, recording.timing.rate.unwrap_or(1.0), depth),
            _ => write_array(out, &columns, matches!(recording.form, Form::Array { channels_in_rows: true })),
        }
    }
}

fn write_table(
    mut csv: CsvWriter,
    recording: &Recording,
    typed: &Typed,
    replaced: &[Option<&[f64]>],
    observer: &mut dyn Observer,
) -> Result<()> {
    if recording.columns.iter().any(|column| column.name.is_some()) {
        csv.header(recording.columns.iter().map(|column| column.name.as_deref().unwrap_or_default()))?;
    }
    // The text need only be split as far as the last column that is kept.
    let kept = replaced.iter().rposition(Option::is_none).map_or(0, |last| last + 1);
    for row in 0..recording.rows {
        report(observer, row, recording.rows);
        let mut cells = typed.cells(row, kept);
        for (column, new) in replaced.iter().enumerate() {
            let cell = cells.next().unwrap_or_default();
            match new {
                Some(values) => csv.exact(values[row]),
                None => csv.typed(cell, typed.decimal(column)),
            }
        }
        csv.end_row()?;
    }
    csv.finish()
}
