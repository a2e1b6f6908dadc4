//! Takes the estimator that won on the pilot to all the samples.

use nalgebra::DMatrix;

use super::data::Data;
use super::draft::{Draft, required_m};
use super::shape::Shape;
use super::trail::Trail;
use crate::estimators::range::{self, Ladder};
use crate::estimators::{Solution, learned, unit_rows};
use crate::kernels::{Samples, outside};
use crate::model::{Estimator, Method, Options, Result};

/// A fence stands this many times the gap between the 90% and 99% points beyond the latter. That is about a quarter
/// of the range past a sharp bound, and one sample in 100,000 of an exponential tail.
const FENCE: f32 = 3.0;
/// A far sample whose second output is less than this share of its first is that source's own, with a small leak.
const OWN_EVENT: f32 = 0.08;

pub struct Refined {
    /// Weights on the inputs, one row for each output kept.
    pub solution: Solution,
    /// Positions of the samples that were left out as spikes, in order.
    pub spikes: Vec<usize>,
}

/// `kept` numbers the draft's outputs that are wanted.
pub fn refine(draft: &Draft, kept: &[usize], data: &Data, options: &Options, trail: &mut Trail) -> Result<Refined> {
    let (best, k) = (&draft.best, draft.pilot.rank());
    trail.replay(&best.path, &draft.pilot.whitening.matrix);
    let of_kept = |solution: Solution| Solution {
        rows: solution.rows.select_rows(kept),
        m: kept.iter().map(|&i| solution.m[i]).collect(),
        converged: solution.converged,
    };
    let partial = options.method == Method::Range && kept.len() < k;
    if draft.pilot.len() == data.len() && !partial {
        let solution = of_kept(Solution { rows: draft.unmixing(), ..best.solution.clone() });
        return Ok(Refined { solution, spikes: Vec::new() });
    }

    // In the draft's own outputs as coordinates, the solvers start from the identity and need no product.
    let mut frame = draft.unmixing();
    let mut samples = draft.pilot.whitening.project(&frame, &data.channels());
    let mut spikes = Vec::new();
    if options.method == Method::Auto {
        spikes = find_spikes(&samples, &best.evidence.shapes);
        samples = without(samples, &spikes);
    }
    let (m, ratio) = (required_m(options, samples.len())?, samples.len() as f64 / draft.pilot.len() as f64);
    let mut path = Vec::new();
    let watch = &mut |rows: &DMatrix<f64>| trail.record(&mut path, rows);
    let identity = DMatrix::identity(k, k);
    let mut solution = if best.estimator == Estimator::Learned {
        let last = m.unwrap_or(learned::finest_m(k));
        of_kept(learned::maximise(&samples, &identity, (last as f64 * ratio / 2.0) as usize, last, watch))
    } else if let Some(root) = partial.then(|| samples.cross(&samples).cholesky()).flatten() {
        // The partial contrast has the covariance in it, so here the coordinates must be white.
        let mut whitening = identity;
        root.l_dirty().solve_lower_triangular_mut(&mut whitening);
        frame = &whitening * frame;
        let ladder = Ladder::from_rough(&draft.pilot.white, kept.len(), m).scaled(ratio);
        range::minimise(&samples.mixed(&whitening), &unit_rows(root.l().select_rows(kept)), &ladder, watch)
    } else {
        of_kept(range::minimise(&samples, &identity, &Ladder::from_fit(&best.solution.m, m).scaled(ratio), watch))
    };
    trail.replay(&path, &frame);
    solution.rows *= frame;
    Ok(Refined { solution, spikes })
}

/// A fault in one sensor throws several outputs far out at once, which independent sources hardly ever do.
fn find_spikes(outputs: &Samples, shapes: &[Shape]) -> Vec<usize> {
    let mut far: Vec<(usize, f32)> = Vec::new();
    for (output, shape) in outputs.rows().iter().zip(shapes) {
        let [lowest, low, high, highest] = [0.01, 0.1, 0.9, 0.99].map(|share| shape.quantile(share));
        // The least of each gap keeps the fence off tied values.
        let fences = (lowest - FENCE * (low - lowest).max(0.2), highest + FENCE * (highest - high).max(0.2));
        outside(output, fences.0, fences.1, |t, y| far.push((t, y.abs().min(f32::MAX))));
    }
    far.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let is_spike =
        |hits: &&[(usize, f32)]| hits[0].1 > 1e6 || hits.get(1).is_some_and(|next| next.1 > OWN_EVENT * hits[0].1);
    let spikes: Vec<usize> = far.chunk_by(|a, b| a.0 == b.0).filter(is_spike).map(|hits| hits[0].0).collect();
    if spikes.len() < outputs.len() / 4 { spikes } else { Vec::new() }
}

/// The solvers do not mind the order of the samples.
fn without(samples: Samples, positions: &[usize]) -> Samples {
    let mut rows = samples.into_rows();
    for row in &mut rows {
        positions.iter().rev().for_each(|&t| _ = row.swap_remove(t));
    }
    Samples::new(rows)
}
