use std::collections::HashMap;
use std::collections::hash_map::Entry;

use nalgebra::DMatrix;
use serde::Serialize;

use super::envelope::{Envelope, stops};
use super::time_axis::TimeAxis;
use super::{nth, outputs, signals};
use crate::formats;
use crate::job::Job;
use crate::model::{ErrorKind, Result};
use crate::pictures::Layer;

/// Samples to a column from which a trace looks like a band, and no longer like a line.
const DENSE: usize = 4;
/// Each source that is worked out alone reads all the inputs again, which pays for no more than this many.
const FEW_ROWS: usize = 2;

/// Lines that share one time axis.
#[derive(Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(target_arch = "wasm32", tsify(missing_as_null))]
pub struct Trace {
    pub times: Vec<f64>,
    /// One line for each layer, with none at a gap.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "(number | null)[][]"))]
    pub lines: Vec<Vec<Option<f64>>>,
    /// Whether several samples share each column.
    pub dense: bool,
}

/// Draws the signals of one job, and keeps the envelope of each that it has drawn.
pub struct Traces {
    axis: TimeAxis,
    inputs: HashMap<usize, Envelope>,
    sources: HashMap<usize, Envelope>,
    rebuilt: Vec<Envelope>,
    /// The unmixing matrix that `sources` were made with.
    unmixing: Vec<Vec<f64>>,
    /// Whether the last edit of it changed so few rows that they are quicker worked out alone.
    singly: bool,
}

impl Traces {
    pub fn new(job: &Job) -> Result<Self> {
        let axis = TimeAxis::new(signals(job)?);
        let unmixing = job.model().map(|model| model.unmixing.clone()).unwrap_or_default();
        Ok(Self { axis, inputs: HashMap::new(), sources: HashMap::new(), rebuilt: Vec::new(), unmixing, singly: false })
    }

    /// Drops what an edit of the job makes stale.
    pub fn forget(&mut self, job: &Job) -> Result<()> {
        let unmixing = &job.model()?.unmixing;
        let changed = |source: &usize| self.unmixing.get(*source) != unmixing.get(*source);
        self.sources.retain(|source, _| !changed(source));
        self.singly = (0..unmixing.len()).filter(changed).count() <= FEW_ROWS;
        self.unmixing.clone_from(unmixing);
        self.rebuilt.clear();
        Ok(())
    }

    /// The `layers` between two times, for a plot that is `columns` pixels wide.
    pub fn trace(&mut self, job: &Job, layers: &[Layer], [from, to]: [f64; 2], columns: usize) -> Result<Trace> {
        let span = self.axis.samples(from, to);
        let (dense, stops) = (span.len() > DENSE * columns, stops(span, columns));
        let times = stops.windows(2).flat_map(|pair| [self.axis.at(pair[0]), self.axis.at(pair[1] - 1)]).collect();
        let mut lines = Vec::new();
        for layer in layers {
            let values = self.envelope(job, layer)?.trace(&stops);
            lines.push(values.into_iter().map(|value| value.is_finite().then_some(value)).collect());
        }
        Ok(Trace { times, lines, dense })
    }

    fn envelope(&mut self, job: &Job, layer: &Layer) -> Result<&Envelope> {
        Ok(match *layer {
            Layer::Input { input } => match self.inputs.entry(input) {
                Entry::Occupied(held) => held.into_mut(),
                Entry::Vacant(slot) => slot.insert(Envelope::new(nth(&signals(job)?.channels, input)?)),
            },
            Layer::Source { source } => match self.sources.entry(source) {
                Entry::Occupied(held) => held.into_mut(),
                Entry::Vacant(slot) if self.singly => {
                    let weights = nth(&self.unmixing, source)?;
                    slot.insert(Envelope::new(&outputs(job, &DMatrix::from_row_slice(1, weights.len(), weights))?[0]))
                }
                Entry::Vacant(slot) => slot.insert(Envelope::new(nth(job.sources()?, source)?)),
            },
            Layer::Rebuilt { input, .. } => {
                if self.rebuilt.is_empty() {
                    self.rebuilt = job.rebuilt()?.into_iter().map(|channel| Envelope::new(&channel)).collect();
                }
                nth(&self.rebuilt, input)?
            }
        })
    }
}

/// One layer as a WAV file at a normal loudness, to be listened to.
pub fn sound(job: &Job, layer: &Layer) -> Result<Vec<u8>> {
    let signals = signals(job)?;
    let rate = signals.rate.ok_or_else(|| ErrorKind::Option.because("These signals have no sample rate."))?;
    let narrowed = |channel: &[f64]| channel.iter().map(|&value| value as f32).collect();
    let samples: Vec<f32> = match *layer {
        Layer::Input { input } => narrowed(nth(&signals.channels, input)?),
        Layer::Source { source } => nth(job.sources()?, source)?.clone(),
        Layer::Rebuilt { input, .. } => narrowed(nth(&job.rebuilt()?, input)?),
    };
    let mut wav = Vec::new();
    formats::write_source_wav(&mut wav, &samples, rate)?;
    Ok(wav)
}
