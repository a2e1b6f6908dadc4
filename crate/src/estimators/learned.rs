//! Learned weights on the order statistics: maximum likelihood, with each output's score learned from the output.
//! It suits sources with two bounds, one or none, mixed freely.

use nalgebra::DMatrix;

use super::descent::{Curvature, Limits, Spread, descend};
use super::score::Score;
use super::{Solution, Watch, unit_rows};
use crate::kernels::{Ramp, RampTotals, Samples, TILE, apply_ramps};

/// How much finer the knots get in each round. Faster saves rounds, but fits each round's error as if it were shape.
const REFINEMENT: usize = 4;
/// The fall in the contrast that is worth a step, as a share of what the error of the estimate itself amounts to.
const TOLERANCE: f64 = 0.05;
/// Steps with one set of scores, before they are learned again.
const STEPS: usize = 12;
const ROUNDS: usize = 16;

/// The fewest samples beyond the first knot. With fewer, a row's K weights can shape its own tails.
pub fn finest_m(channels: usize) -> usize {
    (2 * channels).max(12)
}

/// Alternates between learning the scores and descending on them, with the first knots `first_m` samples in from the
/// ends to begin with, and at last `last_m`. `start` is K x K.
pub fn maximise(samples: &Samples, start: &DMatrix<f64>, first_m: usize, last_m: usize, watch: Watch) -> Solution {
    let (k, n) = (samples.channels(), samples.len());
    let own_error = (k * k) as f64 / n as f64;
    let limits = Limits { channels: k, tolerance: TOLERANCE * own_error, steps: STEPS };
    let mut rows = unit_rows(start.clone());
    let (mut m, mut converged) = (first_m.max(last_m), false);
    for _ in 0..ROUNDS {
        let mut likelihood = Likelihood::learn(samples, &rows, m);
        let mut w = rows.insert_column(k, 0.0);
        let descent = descend(&mut likelihood, &mut w, limits, &mut |w| watch(&w.columns(0, k).into_owned()));
        rows = unit_rows(w.remove_column(k));
        // Finer knots change nothing where no output has a bound for them to resolve.
        let finest = m == last_m || likelihood.scores.iter().all(|score| !score.is_steep_at_an_end());
        converged = descent.converged && descent.fall < 2.0 * own_error;
        if finest && converged {
            break;
        }
        m = if m < 3 * REFINEMENT * last_m / 2 { last_m } else { m / REFINEMENT };
    }
    Solution { rows, m: vec![m; k], converged }
}

struct Likelihood<'a> {
    samples: &'a Samples,
    scores: Vec<Score>,
    ramps: Vec<Vec<Ramp>>,
}

impl<'a> Likelihood<'a> {
    fn learn(samples: &'a Samples, rows: &DMatrix<f64>, m: usize) -> Self {
        let mixed = (!rows.is_identity(0.0)).then(|| samples.mixed(rows));
        let outputs = mixed.as_ref().unwrap_or(samples);
        let scores: Vec<Score> = outputs.rows().iter().map(|output| Score::learn(output, m)).collect();
        Self { samples, ramps: scores.iter().map(Score::ramps).collect(), scores }
    }
}

impl Spread for Likelihood<'_> {
    fn measure(&mut self, w: &DMatrix<f64>) -> (f64, DMatrix<f64>) {
        let (k, n) = (self.samples.channels(), self.samples.len());
        let apply =
            |i: usize, tile: &mut _, totals: &mut _| apply_ramps(&self.ramps[i], w[(i, k)] as f32, tile, totals);
        let mut totals = vec![RampTotals::default(); k];
        let weights = self.samples.correlate(&w.columns(0, k).into_owned(), |i, tile| apply(i, tile, &mut totals[i]));
        let mut gradient = weights.insert_column(k, 0.0);
        let mut value = 0.0;
        // The zeros that pad the last tile are no samples, so what they added is taken off again.
        let padding = (n.next_multiple_of(TILE) - n) as f64 / TILE as f64;
        for (i, totals) in totals.iter().enumerate() {
            let mut zeros = RampTotals::default();
            apply(i, &mut bytemuck::Zeroable::zeroed(), &mut zeros);
            value += (totals.integral - padding * zeros.integral) / n as f64;
            gradient[(i, k)] = (totals.value - padding * zeros.value) / n as f64;
        }
        (value, gradient)
    }

    fn curvature(&self, output: usize) -> Curvature {
        self.scores[output].curvature()
    }
}
