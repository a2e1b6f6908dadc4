//! Learned weights on the order statistics: maximum likelihood, with each output's score learned from the output.
//! It suits sources with two bounds, one or none, mixed freely.

use nalgebra::DMatrix;

use super::descent::{Curvature, Limits, Spread, descend};
use super::range::{self, Ladder};
use super::score::Score;
use super::{Solution, Watch, unit_rows};
use crate::kernels::{Ramp, RampTotals, Samples, TILE, apply_ramps};

/// How much finer the knots get in each round. Faster saves rounds, but fits each round's error as if it were shape.
const REFINEMENT: usize = 4;
/// The fall in the contrast that is worth a step, as a share of what the error of the estimate itself amounts to.
const TOLERANCE: f64 = 0.03;
/// The same for a step that is taken on trust. Checking one costs a pass over the samples.
const UNCHECKED: f64 = 0.2;
/// Steps with one set of scores, before they are learned again.
const STEPS: usize = 12;
const ROUNDS: usize = 16;
/// The width, in deviations, that tied values are first spread over, and the last. Starting wide keeps the
/// likelihood smooth while the rows still have far to go.
const TIE_WIDTHS: (f64, f64) = (0.05, 1e-4);
/// The cosine between two rows that still means one source.
const SAME_SOURCE: f64 = 0.995;

/// The fewest samples beyond the first knot. With fewer, a row's K weights can shape its own tails.
pub fn finest_m(channels: usize) -> usize {
    (3 * channels / 4).max(4)
}

/// Alternates between learning the scores and descending on them, with the first knots `first_m` samples in from the
/// ends to begin with, and at last `last_m`. `start` is K x K.
pub fn maximise(samples: &Samples, start: &DMatrix<f64>, first_m: usize, last_m: usize, watch: Watch) -> Solution {
    let (k, n) = (samples.channels(), samples.len());
    let own_error = (k * k) as f64 / n as f64;
    let limits =
        Limits { channels: k, tolerance: TOLERANCE * own_error, unchecked: UNCHECKED * own_error, steps: STEPS };
    let mut rows = unit_rows(start.clone());
    let (mut m, mut converged) = (first_m.max(last_m), false);
    let mut tie_width = TIE_WIDTHS.0;
    for _ in 0..ROUNDS {
        let mut likelihood = Likelihood::learn(samples, &rows, m, tie_width);
        let before = rows.clone();
        let mut w = rows.insert_column(k, 0.0);
        descend(&mut likelihood, &mut w, limits, &mut |w| watch(&w.columns(0, k).into_owned()));
        rows = unit_rows(w.remove_column(k));
        // Finer knots change nothing where no output has a bound for them to resolve.
        let finest = m == last_m || likelihood.scores.iter().all(|score| !score.is_steep_at_an_end());
        let turn = |i: usize| 1.0 - rows.row(i).dot(&before.row(i)).powi(2);
        let moved: f64 = (0..k).map(|i| (likelihood.curvature(i).across - 1.0).max(0.0) * turn(i)).sum();
        converged = moved < own_error;
        let untied = tie_width <= TIE_WIDTHS.1 || likelihood.scores.iter().all(|score| !score.has_ties);
        if finest && untied && converged {
            break;
        }
        tie_width = (tie_width / REFINEMENT as f64).max(TIE_WIDTHS.1);
        m = if m < 3 * REFINEMENT * last_m / 2 { last_m } else { m / REFINEMENT };
    }
    Solution { rows, m: vec![m; k], converged }
}

/// The score of an output with two sharp bounds is the range's, and whatever else was learned for it is noise.
/// So those outputs, given by number, get a last fit by the range. The samples must be about white.
pub fn sharpen(samples: &Samples, solution: &mut Solution, bounded: &[usize], watch: Watch) {
    if bounded.is_empty() {
        return;
    }
    let ladder = Ladder::from_near(samples, bounded.len(), None);
    let put = |all: &mut DMatrix<f64>, some: &DMatrix<f64>, r: usize| all.set_row(bounded[r], &some.row(r));
    let mut all = solution.rows.clone();
    let sharp = range::minimise(samples, &all.select_rows(bounded), &ladder, &mut |some| {
        (0..bounded.len()).for_each(|r| put(&mut all, some, r));
        watch(&all);
    });
    for (r, &i) in bounded.iter().enumerate() {
        // An output that stayed high on the ladder has noise on its bounds, which the learned score weighs better.
        // And with nothing to hold it off the other outputs, a row can slide over to a source of smaller range.
        if range::is_fine(sharp.m[r], samples.channels()) && sharp.rows.row(r).dot(&solution.rows.row(i)) > SAME_SOURCE
        {
            put(&mut solution.rows, &sharp.rows, r);
            solution.m[i] = sharp.m[r];
        }
    }
}

/// A true score has mean 0, and mean 1 when multiplied by its output. One that was forced to increase does not,
/// and unless it is corrected the fit rescales the output until the knots no longer match it.
#[derive(Clone, Copy)]
struct Balance {
    mean: f64,
    gain: f64,
}

struct Likelihood<'a> {
    samples: &'a Samples,
    scores: Vec<Score>,
    ramps: Vec<Vec<Ramp>>,
    /// Set by the first measurement, for each output.
    balances: Vec<Balance>,
}

impl<'a> Likelihood<'a> {
    fn learn(samples: &'a Samples, rows: &DMatrix<f64>, m: usize, tie_width: f64) -> Self {
        let mixed = (!rows.is_identity(0.0)).then(|| samples.mixed(rows));
        let outputs = mixed.as_ref().unwrap_or(samples);
        let scores: Vec<Score> = outputs.rows().iter().map(|output| Score::learn(output, m, tie_width)).collect();
        Self { samples, ramps: scores.iter().map(Score::ramps).collect(), scores, balances: Vec::new() }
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
            let integral = (totals.integral - padding * zeros.integral) / n as f64;
            let score = (totals.value - padding * zeros.value) / n as f64;
            if self.balances.len() == i {
                self.balances.push(Balance { mean: score, gain: 1.0 / gradient.row(i).dot(&w.row(i)) });
            }
            let Balance { mean, gain } = self.balances[i];
            gradient[(i, k)] = score - mean;
            gradient.row_mut(i).scale_mut(gain);
            value += gain * (integral - mean * w[(i, k)]);
        }
        (value, gradient)
    }

    fn curvature(&self, output: usize) -> Curvature {
        self.scores[output].curvature(self.balances[output].gain)
    }
}
