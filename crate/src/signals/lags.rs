//! Whether outputs share a rhythm. Separate sources are uncorrelated at every lag, whatever their values look like.

use std::ops::Range;

use nalgebra::DMatrix;

use crate::estimators::pairs;
use crate::kernels::{self, combine, dot, pick, standardise};
use crate::slices;

/// Pairs of samples that each lag is judged on, and the stretches into which they are split to find its error.
const PAIRS: usize = 2048;
const STRETCHES: usize = 16;
/// A pair of outputs that is still mixed enough to matter correlates by this much at some lag.
const SHARED: f64 = 0.2;
/// Standard errors by which the correlation must stand out.
const CERTAIN: f64 = 5.0;
/// The ratio of each lag to the one before.
const STRIDE: usize = 3;
/// Outputs that all remember less than this of their last sample have no rhythm.
const MEMORY: f32 = 0.3;

/// Whether two outputs correlate at some lag, alike in both directions, as mixtures of the same sources do.
pub fn share_a_rhythm(unmixing: &DMatrix<f64>, mean: &[f64], channels: &[&[f64]]) -> bool {
    let longest = channels[0].len() / (4 * STRETCHES);
    let span = (channels[0].len() - longest) as f64;
    // An irrational step keeps the positions from falling in step with any period.
    let position = |i: usize| ((i as f64 + (i as f64 * 0.618).fract()) * span / PAIRS as f64) as usize;
    let positions: Vec<usize> = (0..PAIRS).map(position).collect();
    let outputs_at = |lag: usize| {
        let later: Vec<&[f64]> = channels.iter().map(|channel| &channel[lag..]).collect();
        let mut outputs = combine(unmixing, mean, &slices(&pick(&later, &positions)));
        outputs.iter_mut().for_each(|output| _ = standardise(output));
        outputs
    };
    let now = outputs_at(0);
    for lag in std::iter::successors(Some(1), |lag| Some(lag * STRIDE)).take_while(|&lag| lag <= longest) {
        let later = outputs_at(lag);
        if pairs(now.len()).any(|(i, j)| stands_out([&now[i], &now[j]], [&later[i], &later[j]])) {
            return true;
        }
        if lag == 1 && now.iter().zip(&later).all(|(now, later)| dot(now, later).abs() < MEMORY * PAIRS as f32) {
            break;
        }
    }
    false
}

/// Whether the correlation is large over the whole, and steady from one stretch to another however loud they are.
fn stands_out(now: [&[f32]; 2], later: [&[f32]; 2]) -> bool {
    let correlation = |span: Range<usize>| {
        let [a, b, later_a, later_b] = [now[0], now[1], later[0], later[1]].map(|output| &output[span.clone()]);
        let power = (dot(a, a) + dot(later_a, later_a)) * (dot(b, b) + dot(later_b, later_b));
        f64::from((dot(a, later_b) + dot(b, later_a)) / power.sqrt().max(f32::MIN_POSITIVE))
    };
    if correlation(0..PAIRS).abs() < SHARED {
        return false;
    }
    let parts: Vec<f64> =
        (0..STRETCHES).map(|s| correlation(s * PAIRS / STRETCHES..(s + 1) * PAIRS / STRETCHES)).collect();
    let mean = kernels::mean(&parts);
    let variance = parts.iter().map(|part| (part - mean).powi(2)).sum::<f64>() / (STRETCHES * (STRETCHES - 1)) as f64;
    mean.abs() > CERTAIN * variance.sqrt()
}
