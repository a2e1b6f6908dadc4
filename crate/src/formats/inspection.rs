//! An account of how files were read.

use serde::{Deserialize, Serialize};

use super::inputs::{Body, InputKind, Offer};
use super::{Document, ReadOptions};
use crate::model::{Pixels, Result};

/// Enough rows to recognise a table by, and few enough to show above the column chooser.
const PREVIEW_ROWS: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(target_arch = "wasm32", tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
pub struct Inspection {
    pub kind: InputKind,
    pub files: Vec<String>,
    /// Pictures: the size of the first one, upright.
    pub width: Option<usize>,
    pub height: Option<usize>,
    /// Pictures: how many slices or time points share the matrix.
    pub frames: Option<usize>,
    /// Signals: samples in each channel, gaps included.
    pub rows: Option<usize>,
    /// Signals: samples a second, where the files say.
    pub rate: Option<f64>,
    /// The heading of the time column.
    pub time: Option<String>,
    /// The mixtures, in order.
    pub channels: Vec<ChannelSummary>,
    pub left_out: Vec<LeftOut>,
    /// Everything on offer, used or not, in the files' order.
    pub columns: Vec<ColumnSummary>,
    /// Signals: the first rows, with a cell for each of `columns`.
    pub preview: Vec<Vec<String>>,
    pub notes: Vec<String>,
    /// Why this selection cannot be separated, if it cannot.
    pub problem: Option<String>,
}

/// In stored units, gaps aside. Sound is in fractions of full scale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ChannelSummary {
    pub name: String,
    pub min: f64,
    pub mean: f64,
    pub max: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct LeftOut {
    pub name: String,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(target_arch = "wasm32", tsify(missing_as_null))]
pub struct ColumnSummary {
    /// Counted from 1.
    pub number: usize,
    /// Unique, so it always chooses this column.
    pub name: String,
    pub used: bool,
    /// False where it holds no numbers.
    pub selectable: bool,
    /// Why it is not used.
    pub reason: Option<String>,
}

/// Describes the documents, even where the selection is one that [`assemble`](super::assemble) refuses.
pub fn inspect(documents: &[Document], options: &ReadOptions) -> Result<Inspection> {
    account(documents, options, true)
}

/// [`inspect`] with no `channels`, whose summaries take a pass over all the samples.
pub fn glance(documents: &[Document], options: &ReadOptions) -> Result<Inspection> {
    account(documents, options, false)
}

fn account(documents: &[Document], options: &ReadOptions, summarised: bool) -> Result<Inspection> {
    let offer = Offer::gather(documents, options)?;
    let (chosen, problem) = match offer.choose(options) {
        Ok(chosen) => {
            let problem = offer.inputs(&chosen, options).err();
            (chosen, problem)
        }
        Err(error) => (Vec::new(), Some(error)),
    };
    let columns: Vec<_> = (offer.candidates().iter().enumerate())
        .map(|(index, candidate)| {
            let used = chosen.contains(&index);
            let reason = (!used).then(|| candidate.left_out.as_deref().unwrap_or("it was not chosen").to_string());
            let (name, selectable) = (candidate.name.clone(), candidate.selectable);
            ColumnSummary { number: index + 1, name, used, selectable, reason }
        })
        .collect();
    let left_out = |column: &ColumnSummary| Some(LeftOut { name: column.name.clone(), reason: column.reason.clone()? });
    let mut inspection = Inspection {
        kind: offer.kind,
        files: documents.iter().map(|document| document.name().into()).collect(),
        width: None,
        height: None,
        frames: None,
        rows: None,
        rate: None,
        time: None,
        channels: chosen.iter().filter(|_| summarised).map(|&index| summarise(&offer, index)).collect(),
        left_out: columns.iter().filter_map(left_out).collect(),
        columns,
        preview: Vec::new(),
        notes: offer.notes(&chosen),
        problem: problem.map(|error| error.message),
    };
    match &offer.body {
        Body::Pictures(album) => {
            let frames = &album.channels[chosen.first().copied().unwrap_or(0)];
            (inspection.width, inspection.height) = (Some(frames[0].width), Some(frames[0].height));
            inspection.frames = Some(frames.len());
        }
        Body::Signals(sheet) => {
            (inspection.rows, inspection.rate) = (Some(sheet.rows), sheet.rate);
            inspection.time = sheet.time_name(&chosen).map(String::from);
            inspection.preview = (0..sheet.rows.min(PREVIEW_ROWS)).map(|row| sheet.cells(row)).collect();
        }
    }
    Ok(inspection)
}

fn summarise(offer: &Offer, index: usize) -> ChannelSummary {
    let mut tally = Tally { min: f64::INFINITY, max: f64::NEG_INFINITY, sum: 0.0, count: 0.0 };
    match &offer.body {
        Body::Signals(sheet) => sheet.column(index).numbers().iter().for_each(|all| tally.reals(&all[..sheet.rows])),
        Body::Pictures(album) => album.channels[index].iter().for_each(|picture| match &picture.pixels {
            Pixels::U8(values) => tally.integers(values),
            Pixels::U16(values) => tally.integers(values),
            Pixels::I16(values) => tally.integers(values),
            Pixels::F32(values) => tally.reals(values),
        }),
    }
    let Tally { min, max, sum, count } = tally;
    let [min, mean, max] = if count > 0.0 { [min, sum / count, max] } else { [0.0; 3] };
    ChannelSummary { name: offer.candidates()[index].name.clone(), min, mean, max }
}

struct Tally {
    min: f64,
    max: f64,
    sum: f64,
    count: f64,
}

impl Tally {
    fn add(&mut self, min: f64, max: f64, sum: f64, count: f64) {
        // Plain comparisons: `f64::min` is a library call in WebAssembly.
        self.min = if min < self.min { min } else { self.min };
        self.max = if max > self.max { max } else { self.max };
        self.sum += sum;
        self.count += count;
    }

    fn reals<T: Copy + Into<f64>>(&mut self, values: &[T]) {
        let present = values.iter().map(|&value| value.into()).filter(|value| !value.is_nan());
        present.for_each(|value| self.add(value, value, value, 1.0));
    }

    /// Works in blocks whose sums fit an `i32`, so that the loop is vectorised.
    fn integers<T: Copy + Ord + Into<i32>>(&mut self, values: &[T]) {
        for block in values.chunks(1 << 14) {
            let step = |(min, max, sum): (T, T, i32), &value: &T| (min.min(value), max.max(value), sum + value.into());
            let (min, max, sum) = block.iter().fold((block[0], block[0], 0), step);
            self.add(f64::from(min.into()), f64::from(max.into()), f64::from(sum), block.len() as f64);
        }
    }
}
