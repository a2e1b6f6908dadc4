//! Spikes: lone samples that follow no mixing. A burst that lasts, such as a heartbeat or a blink, is a source.

use nalgebra::DMatrix;

use super::data::Data;
use super::evidence::Evidence;
use super::pilot::Pilot;
use super::shape::Shape;
use crate::kernels::{Samples, outside, pick};
use crate::slices;

/// Trimming rounds. Each uncovers the spikes that larger ones had masked.
const TRIMS: usize = 4;
/// Deviations beyond which a value is a fault or a code for "missing", however long it lasts.
const ABSURD: f32 = 1000.0;
/// Deviations of the trimmed samples beyond which a value is a peak or a spike.
const PEAK: f32 = 5.0;
/// A fence stands this many times the gap between the 90% and 99% points beyond the latter. One sample in 100,000
/// of an exponential tail passes it.
const FENCE: f32 = 3.0;
/// The same for a sharp bound, which puts the fence about 3% of the range outside it.
const BOUND_FENCE: f32 = 0.5;
/// A far sample whose second output is less than this share of its first is that source's own, with a small leak.
const OWN_EVENT: f32 = 0.08;

/// The pilot without the samples that lie much further out than Gaussian ones ever do. None if those are too slight
/// to matter, if they are bursts, or if a source goes with them.
pub fn trim(pilot: &Pilot, data: &Data) -> Option<Pilot> {
    let limit = |pilot: &Pilot| ((pilot.rank() as f32).sqrt() + 3.5).powi(2);
    let mut trimmed: Option<Pilot> = None;
    for _ in 0..TRIMS {
        let current = trimmed.as_ref().unwrap_or(pilot);
        let distances = squared_lengths(&current.white);
        let near: Vec<usize> = (0..current.len()).filter(|&t| distances[t] < limit(current)).collect();
        if near.len() == current.len()
            || (trimmed.is_none() && !bend_the_moments(&distances, limit(pilot), pilot.rank()))
        {
            break;
        }
        trimmed = Some(current.only(&near).ok().filter(|trimmed| trimmed.rank() >= pilot.rank())?);
    }
    let trimmed = trimmed?;

    let far: Vec<usize> =
        pilot.positions.iter().copied().filter(|t| trimmed.positions.binary_search(t).is_err()).collect();
    let distances = |shift: usize| {
        let positions: Vec<usize> = far.iter().map(|t| (t + shift) % data.len()).collect();
        let columns = pick(&data.channels(), &positions);
        squared_lengths(&trimmed.whitening.project(&trimmed.whitening.matrix, &slices(&columns)))
    };
    let (own, next) = (distances(0), distances(1));
    let lone = own.iter().zip(next).filter(|&(own, next)| next < own / 4.0 || next < limit(&trimmed) / 2.0).count();
    let absurd = own.iter().any(|own| own.is_nan() || *own > ABSURD * ABSURD);
    (absurd || 4 * lone > 3 * far.len()).then_some(trimmed)
}

/// From each pilot and a rough fit on it. Far samples are spikes if they point along no source, the outputs come out
/// more independent when they are ignored, and more than noise is left without them.
pub fn is_better_trimmed((whole, rows): (&Pilot, &DMatrix<f64>), (trimmed, own): (&Pilot, &DMatrix<f64>)) -> bool {
    if trimmed.rank() > whole.rank() {
        return true;
    }
    let robust = whole.on_white(&trimmed.on_inputs(own));
    let outputs = whole.white.mixed(&robust);
    let absurd = outputs.rows().iter().any(|output| outside(output, -ABSURD, ABSURD).len() > 0);
    if !absurd && are_peaks(&outputs) {
        return false;
    }
    let noise = Evidence::gather(&trimmed.white, own).noise_count();
    let judged = |rows: &DMatrix<f64>| Evidence::gather(&whole.white, rows).mutual_information(rows);
    // Absurd values mislead the judge, and cannot be a source if every output has one without them.
    (absurd && noise == 0) || (noise < trimmed.rank() && judged(&robust) < judged(rows))
}

/// Whether the far samples are nearly all far in one output alone, as the peaks of sparse sources are.
fn are_peaks(outputs: &Samples) -> bool {
    let peaks = outputs.rows().iter().flat_map(|output| outside(output, -PEAK, PEAK));
    let far: Vec<(usize, f32)> = peaks.map(|(t, y)| (t, y.abs())).collect();
    let is_shared = |&&(t, size): &&(usize, f32)| outputs.rows().iter().filter(|y| y[t].abs() > size / 3.0).count() > 1;
    10 * far.iter().filter(is_shared).count() < 3 * far.len()
}

fn squared_lengths(samples: &Samples) -> Vec<f32> {
    let mut lengths = vec![0.0; samples.len()];
    for row in samples.rows() {
        lengths.iter_mut().zip(row).for_each(|(length, z)| *length += z * z);
    }
    lengths
}

/// Whether the far samples hold a good part of the variance, or one alone outweighs all others in a fourth moment.
fn bend_the_moments(squared_distances: &[f32], limit: f32, rank: usize) -> bool {
    let (n, rank) = (squared_distances.len() as f32, rank as f32);
    let far = || squared_distances.iter().filter(|&&distance| distance >= limit);
    far().sum::<f32>() > 0.05 * n * rank || far().any(|distance| (distance - rank).powi(2) > 3.0 * n)
}

/// A fault in one sensor throws several outputs far out at once, which independent sources hardly ever do.
pub fn find(outputs: &Samples, shapes: &[Shape]) -> Vec<usize> {
    let mut far: Vec<(usize, f32)> = Vec::new();
    for (output, shape) in outputs.rows().iter().zip(shapes) {
        let [lowest, low, high, highest] = [0.01, 0.1, 0.9, 0.99].map(|share| shape.quantile(share));
        // The least of each gap keeps the fence off tied values.
        let fence = if shape.bounded { BOUND_FENCE } else { FENCE };
        let fences = (lowest - fence * (low - lowest).max(0.2), highest + fence * (highest - high).max(0.2));
        // Past a sharp bound, or past all reason, one output is proof enough.
        for (t, y) in outside(output, fences.0, fences.1) {
            far.push((t, if shape.bounded || y.is_nan() || y.abs() > ABSURD { f32::INFINITY } else { y.abs() }));
        }
    }
    far.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let is_far = |t: usize| far.binary_search_by_key(&t, |hit| hit.0).is_ok();
    let is_spike = |hits: &&[(usize, f32)]| {
        let (t, largest) = hits[0];
        let several = hits.get(1).is_some_and(|next| next.1 > OWN_EVENT * largest);
        largest.is_infinite() || (several && !is_far(t + 1) && !is_far(t.wrapping_sub(1)))
    };
    let spikes: Vec<usize> = far.chunk_by(|a, b| a.0 == b.0).filter(is_spike).map(|hits| hits[0].0).collect();
    if spikes.len() < outputs.len() / 4 { spikes } else { Vec::new() }
}

/// The solvers do not mind the order of the samples.
pub fn without(samples: Samples, positions: &[usize]) -> Samples {
    let mut rows = samples.into_rows();
    for row in &mut rows {
        positions.iter().rev().for_each(|&t| _ = row.swap_remove(t));
    }
    Samples::new(rows)
}
