//! Separating without fitting: by a saved model, or by a known mixing matrix.

use nalgebra::DMatrix;

use super::Job;
use super::edits::are_inverses;
use crate::formats::{self, InputKind, KnownMixing, ReadOptions};
use crate::model::{ErrorKind, Mixtures, Model, Observer, Options, Reading, Result, matrix};
use crate::separation::pictures;

#[derive(Clone, Debug)]
pub enum Recipe {
    Model(Box<Model>),
    Mixing(KnownMixing),
}

impl Recipe {
    /// Reads `model.json`, or a mixing matrix as CSV.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self> {
        Ok(if formats::is_model(bytes) {
            Self::Model(Box::new(formats::read_model(name, bytes)?))
        } else {
            Self::Mixing(formats::read_mixing(name, bytes)?)
        })
    }

    /// K, the number of mixtures that it takes.
    pub fn inputs(&self) -> usize {
        match self {
            Self::Model(model) => model.channels.len(),
            Self::Mixing(known) => known.rows.len(),
        }
    }

    pub(super) fn reading(&self) -> Option<&Reading> {
        match self {
            Self::Model(model) => model.reading.as_ref(),
            Self::Mixing(_) => None,
        }
    }

    /// Picks the channels that the recipe was made for, unless the user has picked some.
    fn read_options(&self, job: &Job) -> ReadOptions {
        let mut read = job.read.clone();
        read.colour_planes |= self.reading().is_some_and(|reading| reading.colour_planes);
        if read.columns.is_some() {
            return read;
        }
        read.channels = match self {
            Self::Model(model) => Some(model.channels.clone()),
            Self::Mixing(known) => known.channels.clone(),
        };
        // The columns of a table go by name. Pages and sound channels have only the positions that were picked.
        let picked =
            ReadOptions { columns: self.reading().and_then(|reading| reading.columns.clone()), ..read.clone() };
        let by_position = picked.columns.is_some()
            && formats::assemble(&job.documents, &picked).is_ok_and(|inputs| inputs.kind != InputKind::Table);
        if by_position { picked } else { read }
    }

    fn model_for(&self, job: &Job, options: &Options, observer: &mut dyn Observer) -> Result<Model> {
        let (inputs, names) = (job.inputs()?, job.channel_names()?);
        if let Self::Model(model) = self
            && model.tone.is_some() != (inputs.kind == InputKind::Pictures)
        {
            let (then, now) = if model.tone.is_some() { ("pictures", "signals") } else { ("signals", "pictures") };
            return Err(ErrorKind::Model.because(format!("The model was fitted on {then}, and these are {now}.")));
        }
        if names.len() != self.inputs() {
            let (wanted, found) = (self.inputs(), names.len());
            return Err(
                ErrorKind::Model.because(format!("The model takes {wanted} inputs, and there are {found} here."))
            );
        }
        let mut model = match (self, &inputs.mixtures) {
            (Self::Model(model), Mixtures::Pictures(held)) => pictures::adapt(model, held, options, observer)?,
            (Self::Model(model), Mixtures::Signals(_)) => Model::clone(model),
            (Self::Mixing(known), mixtures) => known_model(known, names, mixtures, options, observer)?,
        };
        model.channels = names.to_vec();
        model.reading = Some(job.reading());
        Ok(model)
    }
}

impl Job {
    /// Separates the files held with a matrix from elsewhere. Of the options, `align` counts, and `tone` for a known
    /// mixing matrix.
    pub fn apply(&mut self, recipe: &Recipe, options: &Options, observer: &mut dyn Observer) -> Result<()> {
        let mut draft = self.clone();
        draft.set_read_options(recipe.read_options(self));
        let model = recipe.model_for(&draft, options, observer)?;
        draft.adopt(model);
        *self = draft;
        Ok(())
    }
}

fn known_model(
    known: &KnownMixing,
    names: &[String],
    mixtures: &Mixtures,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Model> {
    let mixing = matrix(&known.rows);
    let unmixing = least_squares_inverse(&mixing).ok_or_else(|| {
        ErrorKind::Model.because("The mixing matrix cannot be undone, because its columns are not independent.")
    })?;
    let mut model = match mixtures {
        Mixtures::Pictures(held) => pictures::from_mixing(&mixing, held, options, observer)?,
        Mixtures::Signals(_) => {
            // No mean is taken off, so each source keeps its own offset and unit in every file of a batch.
            let mut model = Model::new(names.to_vec(), vec![0.0; names.len()], &unmixing, &mixing);
            model.verdict.reasons.push("The mixing matrix was given, so nothing was fitted or checked.".into());
            model
        }
    };
    for (source, name) in model.sources.iter_mut().zip(known.sources.iter().flatten()) {
        source.name.clone_from(name);
    }
    Ok(model)
}

fn least_squares_inverse(mixing: &DMatrix<f64>) -> Option<DMatrix<f64>> {
    let inverse = if mixing.is_square() {
        mixing.clone().try_inverse()?
    } else {
        mixing.tr_mul(mixing).try_inverse()? * mixing.transpose()
    };
    are_inverses(&inverse, mixing).then_some(inverse)
}
