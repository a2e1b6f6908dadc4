//! What the data leave open: the order, baseline and levels of the sources.

use nalgebra::{DMatrix, DVector};

use crate::kernels::moments;
use crate::model::{Alignment, Levels, Model, Role, Tone};
use crate::pictures::{Response, Survey, quantiles, spanning};
use crate::separation::convention::strongest_first;

/// The share of a page that is shown darker than white. The rest is paper, in which any trace of the back burns out.
const PAGE_WHITE: f64 = 0.93;

/// The mean and covariance of the inputs in a tone response: of one plane, or of all.
pub(super) fn moments_in(survey: &Survey, response: Response, plane: Option<usize>) -> (DVector<f64>, DMatrix<f64>) {
    moments(&survey.toned(response, plane).iter().map(Vec::as_slice).collect::<Vec<_>>())
}

/// The order in which source i is the one that dominates input i, as far as there is such a match.
/// The rest come strongest first.
pub(super) fn order(unmixing: &DMatrix<f64>, mixing: &DMatrix<f64>, covariance: &DMatrix<f64>) -> Vec<usize> {
    let variances = (unmixing * covariance * unmixing.transpose()).diagonal();
    let shares = DMatrix::from_fn(mixing.nrows(), mixing.ncols(), |input, source| {
        mixing[(input, source)].powi(2) * variances[source] / covariance[(input, input)].max(f64::MIN_POSITIVE)
    });
    let home = |source: usize| {
        let dominated = (0..shares.nrows()).filter(|input| shares.row(*input).max() == shares[(*input, source)]);
        let dominated = dominated.filter(|input| shares[(*input, source)] > 0.0);
        dominated.max_by(|a, b| shares[(*a, source)].total_cmp(&shares[(*b, source)]))
    };
    let homes = &Vec::from_iter((0..shares.ncols()).map(home));
    let by_strength = strongest_first(unmixing, mixing, covariance);
    let (matched, rest): (Vec<usize>, Vec<usize>) = by_strength.iter().partition(|source| homes[**source].is_some());
    if matched.len() < 2 {
        return by_strength;
    }
    let by_input =
        (0..shares.nrows()).flat_map(|input| matched.iter().filter(move |source| homes[**source] == Some(input)));
    let (mut rest, mut order) = (rest.into_iter(), Vec::new());
    for &source in by_input {
        order.extend(rest.by_ref().take(homes[source].unwrap_or(0).saturating_sub(order.len())));
        order.push(source);
    }
    order.into_iter().chain(rest).collect()
}

/// What to add to each source so that it is zero where the inputs are.
pub(super) fn baseline(unmixing: &DMatrix<f64>, mean: &[f64]) -> Vec<f64> {
    (unmixing * DVector::from_column_slice(mean)).iter().copied().collect()
}

/// Sets the baseline, and levels that show each source well.
pub(super) fn set_baseline_and_display(model: &mut Model, survey: &Survey, full_scale: f64) {
    model.baseline = baseline(&model.unmixing_matrix(), &model.mean);
    let response = Response::new(model.tone.unwrap_or(Tone::Stored), full_scale);
    let planes: Vec<_> = (0..survey.planes).map(|plane| survey.toned(response, Some(plane))).collect();
    let levels = |source: usize| {
        let mut shown = Vec::new();
        for (plane, inputs) in planes.iter().enumerate() {
            let weights = &model.planes.as_ref().map_or(&model.unmixing, |planes| &planes[plane].unmixing)[source];
            let mut sums = vec![0.0; survey.pixels()];
            for (weight, values) in weights.iter().zip(inputs) {
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
            }
            shown.extend(sums.into_iter().map(|sum| sum as f32));
        }
        response.undo(&mut shown);
        let levels = spanning(&shown);
        match model.sources[source].role {
            Role::Source if model.alignment.as_ref().is_some_and(Alignment::has_mirror) => {
                let [middle, paper] = quantiles(&shown, [0.5, PAGE_WHITE]);
                if middle > 0.6 * levels.white && paper > levels.black {
                    Levels { white: paper, ..levels }
                } else {
                    levels
                }
            }
            Role::Source => levels,
            // These have no black of their own.
            Role::Noise | Role::Residual => {
                let [black, white] = quantiles(&shown, [0.001, 0.999]);
                if black < white { Levels { black, white } } else { levels }
            }
        }
    };
    model.display = Some((0..model.unmixing.len()).map(levels).collect());
}
