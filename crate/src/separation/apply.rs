//! Applies a model to signals.

use nalgebra::DMatrix;

use super::samples::check_lengths;
use crate::formats::check_model;
use crate::kernels::{Sink, combine, combine_into, moments};
use crate::model::{ErrorKind, Model, Result};
use crate::signals::drift::highpass;
use crate::slices;

/// The sources: `unmixing x (channels - mean)`, after the model's filter if it has one. A row with a gap gives NaN.
pub fn transform(model: &Model, channels: &[&[f64]]) -> Result<Vec<Vec<f32>>> {
    check(model, channels, model.channels.len(), "channels")?;
    Ok(filtered(model, channels, |channels| combine(&model.unmixing_matrix(), &model.mean, channels)))
}

/// `transform`, for sources that are kept elsewhere.
pub fn transform_into(model: &Model, channels: &[&[f64]], sink: Sink) -> Result<()> {
    check(model, channels, model.channels.len(), "channels")?;
    filtered(model, channels, |channels| combine_into(&model.unmixing_matrix(), &model.mean, channels, sink));
    Ok(())
}

/// The inputs that these sources make: `mean + mixing x sources`. Drift that a filter took out does not come back.
pub fn inverse_transform(model: &Model, sources: &[&[f32]]) -> Result<Vec<Vec<f64>>> {
    check(model, sources, model.unmixing.len(), "sources")?;
    let input = |(mean, weights): (&f64, &Vec<f64>)| {
        let mut input = vec![*mean; sources[0].len()];
        for (source, weight) in sources.iter().zip(weights) {
            input.iter_mut().zip(*source).for_each(|(x, &y)| *x += weight * f64::from(y));
        }
        input
    };
    Ok(model.mean.iter().zip(&model.mixing).map(input).collect())
}

/// The inputs less what these sources, numbered from 0, add to them. Nothing else changes: drift stays, and so does
/// any row with a gap, where the sources are not known.
pub fn remove(model: &Model, channels: &[&[f64]], removed: &[usize]) -> Result<Vec<Vec<f64>>> {
    check(model, channels, model.channels.len(), "channels")?;
    let count = model.unmixing.len();
    if let Some(source) = removed.iter().find(|&&source| source >= count) {
        let number = source.saturating_add(1);
        return Err(ErrorKind::Option.because(format!("There is no source {number}: the model has {count}.")));
    }
    let removed: Vec<usize> = (0..count).filter(|source| removed.contains(source)).collect();
    let unmixing = model.unmixing_matrix().select_rows(&removed);
    let sources = filtered(model, channels, |channels| combine(&unmixing, &model.mean, channels));
    let rebuilt = |(channel, weights): (&&[f64], &Vec<f64>)| {
        let mut rebuilt = channel.to_vec();
        for (source, &i) in sources.iter().zip(&removed) {
            let share = |y: f32| if y.is_finite() { weights[i] * (f64::from(y) + model.baseline[i]) } else { 0.0 };
            rebuilt.iter_mut().zip(source).for_each(|(x, &y)| *x -= share(y));
        }
        rebuilt
    };
    Ok(channels.iter().zip(&model.mixing).map(rebuilt).collect())
}

/// The covariance of the inputs as the model's formula sees them.
pub fn covariance(model: &Model, channels: &[&[f64]]) -> DMatrix<f64> {
    filtered(model, channels, |channels| moments(channels).1)
}

fn filtered<T>(model: &Model, channels: &[&[f64]], then: impl FnOnce(&[&[f64]]) -> T) -> T {
    match model.highpass {
        None => then(channels),
        Some(filter) => {
            then(&slices(&channels.iter().map(|channel| highpass(channel, filter.window)).collect::<Vec<_>>()))
        }
    }
}

/// A caller can build or edit a model, so its shapes are not taken on trust.
fn check<T>(model: &Model, given: &[&[T]], needed: usize, what: &str) -> Result<()> {
    check_model(model)?;
    if given.len() != needed {
        return Err(ErrorKind::Model.because(format!("The model has {needed} {what}, but got {}.", given.len())));
    }
    check_lengths(given)
}
