//! Takes the estimator that won on the pilot to all the samples.

use nalgebra::DMatrix;

use super::data::Data;
use super::draft::{Draft, required_m};
use super::spikes;
use super::trail::Trail;
use crate::estimators::ladder::Ladder;
use crate::estimators::{Solution, learned, range, unit_rows};
use crate::model::{Estimator, Method, Options, Result};

/// How many times the pilot's expected error a row may turn on all the samples, before that is put down to strays.
const SURPRISE: f64 = 5.0;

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
    let mut path = Vec::new();
    let bounded: Vec<usize> =
        kept.iter().copied().filter(|&i| options.m.is_none() && best.evidence.shapes[i].bounded).collect();
    if draft.pilot.len() == data.len() && !partial {
        let mut solution = best.solution.clone();
        if best.estimator == Estimator::Learned {
            learned::sharpen(&draft.pilot.white, &mut solution, &bounded, &mut |rows| trail.record(&mut path, rows));
            trail.replay(&path, &draft.pilot.whitening.matrix);
        }
        solution.rows = draft.pilot.on_inputs(&solution.rows);
        return Ok(Refined { solution: of_kept(solution), spikes: Vec::new() });
    }

    // In the draft's own outputs as coordinates, the solvers start from the identity and need no product.
    let mut frame = draft.unmixing();
    let mut samples = draft.pilot.whitening.project(&frame, &data.channels());
    let mut spikes = Vec::new();
    if options.method == Method::Auto {
        spikes = spikes::find(&samples, &best.evidence.shapes);
        samples = spikes::without(samples, &spikes);
    }
    let (m, ratio) = (required_m(options, samples.len())?, samples.len() as f64 / draft.pilot.len() as f64);
    let watch = &mut |rows: &DMatrix<f64>| trail.record(&mut path, rows);
    let identity = DMatrix::identity(k, k);
    let mut solution = if best.estimator == Estimator::Learned {
        let last = m.unwrap_or(learned::finest_m(k));
        let first = best.solution.m.iter().min().map_or(last, |&m| (m as f64 * ratio) as usize);
        let mut solution = learned::maximise(&samples, &identity, (first, last), &bounded, watch);
        learned::sharpen(&samples, &mut solution, &bounded, watch);
        of_kept(solution)
    } else if let Some(root) = partial.then(|| samples.covariance().cholesky()).flatten() {
        // The partial contrast has the covariance in it, so here the coordinates must be white.
        let mut whitening = identity;
        root.l_dirty().solve_lower_triangular_mut(&mut whitening);
        frame = &whitening * frame;
        let ladder = Ladder::from_rough(&draft.pilot.white, kept.len(), m).scaled(ratio);
        range::minimise(&samples.mixed(&whitening), &unit_rows(root.l().select_rows(kept)), &ladder, watch)
    } else {
        let ladder = Ladder::from_fit(&best.solution.m, m).scaled(ratio);
        let mut solution = range::minimise(&samples, &identity, &ladder, watch);
        // Strays too rare for the pilot to show can outnumber m on all the samples. A higher rung withstands them.
        let turn =
            |i: usize| (1.0 - solution.rows[(i, i)].powi(2)).max(0.0).sqrt() * samples.len() as f64 / 12f64.sqrt();
        if m.is_none() && (0..k).any(|i| best.evidence.shapes[i].bounded && turn(i) > SURPRISE * ladder.blur[i]) {
            solution = range::minimise(
                &samples,
                &identity,
                &Ladder::from_rough(&draft.pilot.white, k, m).scaled(ratio),
                watch,
            );
        }
        of_kept(solution)
    };
    trail.replay(&path, &frame);
    solution.rows *= frame;
    Ok(Refined { solution, spikes })
}
