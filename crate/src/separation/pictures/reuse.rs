//! Models that are not fitted here: saved ones, known matrices, and matrices that were edited.

use nalgebra::DMatrix;

use super::planes::{Dyes, dyes};
use super::present::{moments_in, set_baseline_and_display};
use super::problem::{scenes, survey};
use crate::model::{AlignChoice, Alignment, ErrorKind, Model, Observer, Options, Pictures, Result, Tone};
use crate::pictures::align::{align, suits};
use crate::pictures::{Response, Survey, full_scale};

fn check_count(expected: usize, pictures: &Pictures) -> Result<()> {
    match pictures.names.len() {
        count if count == expected => Ok(()),
        count => Err(ErrorKind::Model.because(format!("The model is for {expected} pictures, but there are {count}."))),
    }
}

/// A saved model, ready to draw these pictures: they are lined up afresh, and all else is kept.
pub fn adapt(model: &Model, pictures: &Pictures, options: &Options, observer: &mut dyn Observer) -> Result<Model> {
    if model.tone.is_none() {
        return Err(ErrorKind::Model.because("The model was fitted on signals, and these are pictures."));
    }
    check_count(model.mean.len(), pictures)?;
    let mut aligned = align(pictures, options.align, observer)?;
    if aligned.unmatched && options.align.is_none() && model.alignment.as_ref().is_some_and(Alignment::has_mirror) {
        // A leaf with too little on it to be matched is still a leaf.
        aligned = align(pictures, Some(AlignChoice::Mirrored), observer)?;
    }
    let mut model = Model { alignment: Some(aligned.alignment), ..model.clone() };
    model.preparation =
        std::iter::once("A saved model was applied without fitting.".into()).chain(aligned.notes).collect();
    if model.display.is_none() {
        refresh(&mut model, pictures)?;
    }
    Ok(model)
}

/// The model of a known mixing matrix, which has a row for each input and a column for each source.
pub fn from_mixing(
    mixing: &DMatrix<f64>,
    pictures: &Pictures,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Model> {
    check_count(mixing.nrows(), pictures)?;
    let unmixing = (mixing.tr_mul(mixing)).lu().solve(&mixing.transpose()).filter(|unmixing| {
        (unmixing * mixing - DMatrix::identity(mixing.ncols(), mixing.ncols())).iter().all(|error| error.abs() < 1e-6)
    });
    let unmixing =
        unmixing.ok_or_else(|| ErrorKind::Model.because("The columns of the mixing matrix are not independent."))?;
    let (aligned, full_scale) = (align(pictures, options.align, observer)?, full_scale(pictures));
    let survey = survey(&scenes(pictures, &aligned.alignment, full_scale))?;
    let stained = dyes(pictures, &survey) == Some(Dyes::Absorbing);
    let tone = options.tone.unwrap_or(if stained { Tone::Density } else { Tone::Stored });
    let mean = moments_in(&survey, Response::new(tone, full_scale), None).0;
    let mut model = Model::new(pictures.names.clone(), mean.iter().copied().collect(), &unmixing, mixing);
    (model.tone, model.full_scale, model.alignment) = (Some(tone), Some(full_scale), Some(aligned.alignment));
    model.preparation = aligned.notes;
    set_baseline_and_display(&mut model, &survey, full_scale);
    Ok(model)
}

fn survey_for(model: &Model, pictures: &Pictures) -> Result<(Survey, f64)> {
    let alignment = model.alignment.as_ref().filter(|alignment| suits(alignment, &pictures.frames[0]));
    let alignment = alignment.ok_or_else(|| ErrorKind::Model.because("The model was not made for these pictures."))?;
    let full_scale = model.full_scale.unwrap_or_else(|| full_scale(pictures));
    Ok((survey(&scenes(pictures, alignment, full_scale))?, full_scale))
}

/// The covariance of the inputs in the model's tone response.
pub fn covariance(model: &Model, pictures: &Pictures) -> Result<DMatrix<f64>> {
    let (survey, full_scale) = survey_for(model, pictures)?;
    Ok(moments_in(&survey, Response::new(model.tone.unwrap_or(Tone::Stored), full_scale), None).1)
}

/// Brings the baseline and levels up to date after the matrices were edited, and drops those of the colour planes.
/// A source that was inverted stays so.
pub fn refresh(model: &mut Model, pictures: &Pictures) -> Result<()> {
    let (survey, full_scale) = survey_for(model, pictures)?;
    let before = model.display.take().unwrap_or_default();
    model.planes = None;
    set_baseline_and_display(model, &survey, full_scale);
    for (levels, before) in model.display.iter_mut().flatten().zip(before) {
        if before.black > before.white {
            std::mem::swap(&mut levels.black, &mut levels.white);
        }
    }
    Ok(())
}
