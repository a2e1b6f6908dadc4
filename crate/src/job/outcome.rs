//! The result that a job holds, and what follows from it.

use std::cell::OnceCell;
use std::sync::Arc;

use nalgebra::DMatrix;
use serde::Serialize;

use super::{Format, Job};
use crate::formats::InputKind;
use crate::model::{Error, ErrorKind, Mixtures, Model, Result};
use crate::pictures::Renderer;
use crate::separation;

#[derive(Clone)]
pub(super) struct Outcome {
    /// The model before any edit.
    pub original: Model,
    pub model: Model,
    pub removed: Vec<usize>,
    pub sources: OnceCell<Arc<Vec<Vec<f32>>>>,
    covariance: OnceCell<DMatrix<f64>>,
}

/// The state of a job that has a result.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(target_arch = "wasm32", tsify(missing_as_null))]
pub struct Summary {
    pub kind: InputKind,
    pub model: Model,
    /// What was noticed while reading the files, in plain sentences.
    pub notes: Vec<String>,
    /// The sources that are left out of the rebuilt inputs.
    pub removed: Vec<usize>,
    /// Whether a reset would change anything.
    pub edited: bool,
    /// How many slices or time points share the matrix.
    pub frames: usize,
    /// The formats in which the sources can be written, the default first.
    pub formats: Vec<Format>,
}

impl Job {
    pub fn summary(&self) -> Option<Summary> {
        let (inputs, Outcome { original, model, removed, .. }) = (self.inputs().ok()?, self.outcome.as_ref()?);
        Some(Summary {
            kind: inputs.kind,
            model: model.clone(),
            notes: inputs.notes.clone(),
            removed: removed.clone(),
            edited: model.unmixing != original.unmixing || model.display != original.display,
            frames: self.frames(),
            formats: Format::offered(inputs),
        })
    }

    /// The model, with every edit.
    pub fn model(&self) -> Result<&Model> {
        Ok(&self.outcome()?.model)
    }

    pub fn removed(&self) -> &[usize] {
        self.outcome.as_ref().map_or(&[], |outcome| &outcome.removed)
    }

    /// The sources of signals, kept until the next edit.
    pub fn sources(&self) -> Result<&[Vec<f32>]> {
        let Outcome { model, sources, .. } = self.outcome()?;
        Ok(cached(sources, || separation::transform(model, &self.signal_channels()?).map(Arc::new))?)
    }

    /// The signals less the removed sources.
    pub fn rebuilt(&self) -> Result<Vec<Vec<f64>>> {
        separation::remove(self.model()?, &self.signal_channels()?, self.removed())
    }

    /// Draws the inputs, sources and rebuilt inputs of one frame of pictures.
    pub fn renderer(&self, frame: usize) -> Result<Renderer<'_>> {
        let Mixtures::Pictures(pictures) = self.mixtures()? else {
            return Err(ErrorKind::Option.because("These inputs are not pictures."));
        };
        super::check_index("frame", frame, pictures.frames.len())?;
        Renderer::new(pictures, self.model()?, frame)
    }

    /// The covariance of the inputs, as the model sees them.
    pub fn covariance(&self) -> Result<&DMatrix<f64>> {
        let Outcome { original, covariance, .. } = self.outcome()?;
        cached(covariance, || match self.mixtures()? {
            Mixtures::Pictures(pictures) => separation::pictures::covariance(original, pictures),
            Mixtures::Signals(signals) => Ok(separation::covariance(original, &signals.slices())),
        })
    }

    pub(super) fn frames(&self) -> usize {
        match self.mixtures() {
            Ok(Mixtures::Pictures(pictures)) => pictures.frames.len(),
            _ => 1,
        }
    }

    pub(super) fn adopt(&mut self, model: Model) {
        let (sources, covariance) = (OnceCell::new(), OnceCell::new());
        self.outcome = Some(Outcome { original: model.clone(), model, removed: Vec::new(), sources, covariance });
    }

    pub(super) fn outcome(&self) -> Result<&Outcome> {
        self.outcome.as_ref().ok_or_else(no_result)
    }

    pub(super) fn outcome_mut(&mut self) -> Result<&mut Outcome> {
        self.outcome.as_mut().ok_or_else(no_result)
    }

    fn signal_channels(&self) -> Result<Vec<&[f64]>> {
        match self.mixtures()? {
            Mixtures::Signals(signals) => Ok(signals.slices()),
            Mixtures::Pictures(_) => Err(ErrorKind::Option.because("These inputs are not signals.")),
        }
    }
}

fn no_result() -> Error {
    ErrorKind::Input.because("Nothing has been separated yet.")
}

fn cached<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = make()?;
    Ok(cell.get_or_init(|| value))
}
