//! Learned weights on the order statistics: maximum likelihood, with each output's score learned from the output.
//! It suits sources with two bounds, one or none, mixed freely.

use nalgebra::DMatrix;

use super::descent::{Curvature, Limits, Spread, descend};
use super::ladder::{self, Ladder};
use super::score::Score;
use super::{Solution, Watch, range, unit_rows};
use crate::kernels::{Ramp, RampTotals, Samples, TILE, apply_ramps};

/// How much finer the knots get in each round. Faster saves rounds, but fits each round's error as if it were shape.
const REFINEMENT: usize = 6;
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
/// A turn blurs an output by this much of the finest detail of its score, or less, when learning it again is futile.
const SAME_SHAPE: f64 = 0.01;
/// The cosine between two rows that still means one source.
const SAME_SOURCE: f64 = 0.995;

/// The fewest samples beyond the first knot. With fewer, a row's K weights can shape its own tails.
pub fn finest_m(channels: usize) -> usize {
    (3 * channels / 4).max(4)
}

/// Alternates between learning the scores and descending on them, with the first knots `first_m` samples in from the
/// ends to begin with, and at last `last_m`. `start` is K x K. The outputs numbered in `bounded` need no fine knots,
/// since `sharpen` will finish them.
pub fn maximise(
    samples: &Samples,
    start: &DMatrix<f64>,
    (first_m, last_m): (usize, usize),
    bounded: &[usize],
    watch: Watch,
) -> Solution {
    let k = samples.channels();
    let mut rows = unit_rows(start.clone());
    let (mut m, mut tie_width) = (first_m.max(last_m), TIE_WIDTHS.0);
    let (mut active, mut ended_on): (Vec<usize>, _) = ((0..k).collect(), vec![m; k]);
    let mut converged = false;
    for _ in 0..ROUNDS {
        let own_error = k as f64 / samples.len() as f64;
        let [tolerance, unchecked] = [TOLERANCE, UNCHECKED].map(|share| share * own_error * active.len() as f64);
        let mut likelihood = Likelihood::learn(samples, &rows, &active, m, tie_width);
        let mut w = rows.clone().insert_column(k, 0.0);
        let limits = Limits { channels: k, tolerance, unchecked, steps: STEPS };
        let arrived = descend(&mut likelihood, &mut w, limits, &mut |w| watch(&w.columns(0, k).into_owned()));
        let before = std::mem::replace(&mut rows, unit_rows(w.remove_column(k)));

        // A turn among Gaussian outputs changes nothing, so each is weighed by the curvature beyond theirs.
        let turn = |&i: &usize| {
            (likelihood.curvature(i).across - 1.0).max(0.0) * (1.0 - rows.row(i).dot(&before.row(i)).powi(2))
        };
        let has_bound = likelihood.scores.iter().any(Score::is_steep_at_an_end);
        let same_shapes = arrived && !(has_bound && m == last_m) && active.iter().all(|i| turn(i) < SAME_SHAPE);
        converged = same_shapes || active.iter().map(turn).sum::<f64>() < own_error * active.len() as f64;
        let unresolved = |&(i, score): &(usize, &Score)| {
            let coarse = m > last_m && score.is_steep_at_an_end() && !bounded.contains(&i);
            coarse || (score.has_ties && tie_width > TIE_WIDTHS.1)
        };
        active.iter().for_each(|&i| ended_on[i] = m);
        if converged {
            active = active.iter().copied().zip(&likelihood.scores).filter(unresolved).map(|(i, _)| i).collect();
        }
        if active.is_empty() {
            break;
        }
        tie_width = (tie_width / REFINEMENT as f64).max(TIE_WIDTHS.1);
        m = if m < 2 * REFINEMENT * last_m { last_m } else { m / REFINEMENT };
    }
    Solution { rows, m: ended_on, converged }
}

/// The score of an output with two sharp bounds is the range's, and whatever else was learned for it is noise.
/// So those outputs, given by number, get a last fit by the range. The samples must be about white.
pub fn sharpen(samples: &Samples, solution: &mut Solution, bounded: &[usize], watch: Watch) {
    if bounded.is_empty() {
        return;
    }
    let coarsest = bounded.iter().map(|&i| solution.m[i]).max().unwrap_or(0);
    let ladder = Ladder::from_near(samples, bounded.len(), coarsest / 2, None);
    let put = |all: &mut DMatrix<f64>, some: &DMatrix<f64>, r: usize| all.set_row(bounded[r], &some.row(r));
    let mut all = solution.rows.clone();
    let sharp = range::minimise(samples, &all.select_rows(bounded), &ladder, &mut |some| {
        (0..bounded.len()).for_each(|r| put(&mut all, some, r));
        watch(&all);
    });
    for (r, &i) in bounded.iter().enumerate() {
        // An output that stayed high on the ladder has noise on its bounds, which the learned score weighs better.
        // And with nothing to hold it off the other outputs, a row can slide over to a source of smaller range.
        if ladder::is_fine(sharp.m[r], samples.channels()) && sharp.rows.row(r).dot(&solution.rows.row(i)) > SAME_SOURCE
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

/// The likelihood of some of the outputs. The others are held where they are.
struct Likelihood<'a> {
    samples: &'a Samples,
    active: Vec<usize>,
    scores: Vec<Score>,
    ramps: Vec<Vec<Ramp>>,
    /// Set by the first measurement.
    balances: Vec<Balance>,
}

impl<'a> Likelihood<'a> {
    fn learn(samples: &'a Samples, rows: &DMatrix<f64>, active: &[usize], m: usize, tie_width: f64) -> Self {
        let rows = rows.select_rows(active);
        let mixed = (!(rows.is_square() && rows.is_identity(0.0))).then(|| samples.mixed(&rows));
        let outputs = mixed.as_ref().unwrap_or(samples);
        let scores: Vec<Score> = outputs.rows().iter().map(|output| Score::learn(output, m, tie_width)).collect();
        let ramps = scores.iter().map(Score::ramps).collect();
        Self { samples, active: active.to_vec(), scores, ramps, balances: Vec::new() }
    }
}

impl Spread for Likelihood<'_> {
    fn measure(&mut self, w: &DMatrix<f64>, _ceiling: f64) -> (f64, DMatrix<f64>) {
        let (k, n) = (self.samples.channels(), self.samples.len());
        let (rows, mut gradient) = (w.select_rows(&self.active), DMatrix::zeros(k, k + 1));
        let apply =
            |r: usize, tile: &mut _, totals: &mut _| apply_ramps(&self.ramps[r], rows[(r, k)] as f32, tile, totals);
        let mut totals = vec![RampTotals::default(); rows.nrows()];
        let weights = rows.columns(0, k).into_owned();
        let products = self.samples.correlate(&weights, |r, tile| apply(r, tile, &mut totals[r]));
        let mut value = 0.0;
        // The zeros that pad the last tile are no samples, so what they added is taken off again.
        let padding = (n.next_multiple_of(TILE) - n) as f64 / TILE as f64;
        for (r, (totals, &i)) in totals.iter().zip(&self.active).enumerate() {
            let mut zeros = RampTotals::default();
            apply(r, &mut bytemuck::Zeroable::zeroed(), &mut zeros);
            let integral = (totals.integral - padding * zeros.integral) / n as f64;
            let score = (totals.value - padding * zeros.value) / n as f64;
            if self.balances.len() == r {
                self.balances.push(Balance { mean: score, gain: 1.0 / products.row(r).dot(&weights.row(r)) });
            }
            let Balance { mean, gain } = self.balances[r];
            gradient.view_mut((i, 0), (1, k)).copy_from(&(products.row(r) * gain));
            gradient[(i, k)] = gain * (score - mean);
            value += gain * (integral - mean * rows[(r, k)]);
        }
        (value, gradient)
    }

    fn curvature(&self, output: usize) -> Curvature {
        match self.active.iter().position(|&i| i == output) {
            Some(r) => self.scores[r].curvature(self.balances[r].gain),
            None => Curvature::HELD,
        }
    }
}
