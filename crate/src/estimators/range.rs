//! The simultaneous contrast of Vrins and Pham (eq. 5), `1/2 log det(W W') - sum_i log R(w_i z)`, with the averaged
//! quasi-range for R.
//!
//! A large m is smooth and withstands noise; a small m is far more accurate on clean bounds. So the fit goes down a
//! ladder of m, each rung on fewer of the outer samples, and each output keeps the rung that promises the least error.

use nalgebra::{DMatrix, Matrix2};

use super::descent::{Curvature, Limits, Spread, descend};
use super::ladder::{Ladder, RUNG, blur, finest_m, provisional_m};
use super::tails::{Scratch, Tails};
use super::{Solution, Watch, unit_rows};
use crate::kernels::{Samples, inner, log_product};

/// The fall in the contrast that is worth a step, as a share of what the error of the estimate itself amounts to.
const TOLERANCE: f64 = 0.15;
/// The same on the last rung, whose error stays.
const LAST_TOLERANCE: f64 = 0.03;
/// Multiplications from which checking a step is worth avoiding on the upper rungs, and the promise, in the units of
/// the tolerance, below which it then is.
const COSTLY_STEP: usize = 20_000;
const UNCHECKED: f64 = 1.2;
/// How fast the density at a sharp bound can seem to thin out by chance, as a power of the rank.
const CHANCE_THINNING: f64 = 0.15;
/// How much faster it thins at the very end than on the way there, as it does where noise lies on a bound.
const STEEPENING: f64 = 2.5;
/// Enough steps on one rung to cross the space from a poor start.
const STEPS: usize = 150;

/// The density is measured K ranks further in than m, since a fit can tie that many samples and make any end look dense.
fn density_rank(m: usize, channels: usize) -> usize {
    m + channels + 4
}

/// Outer samples to keep at each end, so that the m that count stay among them while the row moves.
fn kept(m: usize, blur: f64) -> usize {
    (3 * m / 2 + (3.0 * blur) as usize + 4).next_multiple_of(4) + 4
}

/// Maximises the contrast from the P x K rows of `start`. With P < K the samples must be white.
pub fn minimise(samples: &Samples, start: &DMatrix<f64>, ladder: &Ladder, watch: Watch) -> Solution {
    let (p, k) = start.shape();
    let foot = if ladder.provisional { provisional_m(k) } else { finest_m(k) };
    let last = ladder.last.unwrap_or(foot).clamp(1, samples.len().div_ceil(2));
    let first: Vec<usize> = ladder.first.iter().map(|&m| m.clamp(last, samples.len().div_ceil(2))).collect();
    let mut rows = unit_rows(start.clone());
    let mut ranges = Ranges::gather(samples, &rows, &first, &ladder.blur);
    let mut best: Vec<Option<Rung>> = vec![None; p];
    let mut converged = loop {
        let at_foot = ranges.outputs.iter().all(|output| output.m == last);
        let converged = ranges.descend(&mut rows, at_foot && !ladder.provisional, watch);
        for (i, (output, best)) in ranges.outputs.iter_mut().zip(&mut best).enumerate() {
            output.measure_density(&rows, i, &mut ranges.scratch);
            let error = if ladder.last.is_some() { 0.0 } else { output.promised_error(k) };
            if best.as_ref().is_none_or(|best| error <= best.error || best.m == output.m) {
                *best = Some(Rung { error, m: output.m, row: rows.rows(i, 1).into_owned() });
            }
            if output.m > last {
                // A last rung that would be a short one is merged with the one before.
                let m = if 2 * output.m < 3 * RUNG * last { last } else { output.m / RUNG };
                let count = kept(m, blur(k, output.m));
                let tails = output.tails().narrowed(count);
                output.nested.push(tails);
                output.m = m;
            }
        }
        if at_foot {
            break converged;
        }
    };
    if best.iter().flatten().any(|rung| rung.m != last) {
        for (i, (rung, output)) in best.into_iter().flatten().zip(&mut ranges.outputs).enumerate() {
            rows.rows_mut(i, 1).copy_from(&rung.row);
            while output.nested.len() > 1 && output.tails().count() < kept(rung.m, blur(k, rung.m)) {
                output.nested.pop();
            }
            output.m = rung.m;
        }
        if !ladder.provisional {
            converged = ranges.descend(&mut rows, true, watch);
        }
    }
    Solution { rows: unit_rows(rows), m: ranges.outputs.iter().map(|output| output.m).collect(), converged }
}

/// One output as it was at the end of a rung.
#[derive(Clone)]
struct Rung {
    error: f64,
    m: usize,
    row: DMatrix<f64>,
}

struct Output {
    m: usize,
    /// The outer samples of each rung so far, each set within the one before. Never empty.
    nested: Vec<Tails>,
    /// Samples for each unit of the output, about rank m, at both ends together.
    density: f64,
    /// The rank and the density at the end of the first rung.
    first: Option<(f64, f64)>,
}

impl Output {
    fn tails(&mut self) -> &mut Tails {
        let last = self.nested.len() - 1;
        &mut self.nested[last]
    }

    fn measure_density(&mut self, rows: &DMatrix<f64>, i: usize, scratch: &mut Scratch) {
        let rank = density_rank(self.m, rows.ncols());
        self.tails().turn_to(rows, i);
        self.density = self.tails().density(rank, scratch);
    }

    /// The variance of a weight of this row: the noise in the gradient, 2 / m, over the squared curvature.
    fn promised_error(&mut self, channels: usize) -> f64 {
        let rank = density_rank(self.m, channels) as f64;
        let (first_rank, first_density) = *self.first.get_or_insert((rank, self.density));
        // A density that has thinned out since the first rung goes on doing so between there and rank m.
        let thinning = (first_density / self.density).ln() / (first_rank / rank).ln().max(1.0) - CHANCE_THINNING;
        let loss = if thinning > 0.0 { (self.m as f64 / rank).powf((thinning * STEEPENING).min(1.0)) } else { 1.0 };
        let density = self.density * loss;
        (2 * self.m + channels) as f64 / density.powi(2)
    }

    /// `Tails::span` on the nearest wider set that the row has not strayed from.
    fn widened_span(&mut self, rows: &DMatrix<f64>, i: usize, span: &mut [f64], scratch: &mut Scratch) -> bool {
        while self.nested.len() > 1 {
            self.nested.pop();
            let m = self.m;
            self.tails().turn_to(rows, i);
            if self.tails().span(m, span, scratch) {
                return true;
            }
        }
        false
    }
}

struct Ranges<'a> {
    samples: &'a Samples,
    outputs: Vec<Output>,
    /// Of each output, when it was last measured.
    ranges: Vec<f64>,
    scratch: Scratch,
}

impl<'a> Ranges<'a> {
    fn gather(samples: &'a Samples, rows: &DMatrix<f64>, m: &[usize], blur: &[f64]) -> Self {
        let counts: Vec<usize> = m.iter().zip(blur).map(|(&m, &blur)| kept(m, blur)).collect();
        let tails = Tails::gather(samples, rows, &counts);
        let output = |(tails, &m)| Output { m, nested: vec![tails], density: 0.0, first: None };
        Self {
            samples,
            outputs: tails.into_iter().zip(m).map(output).collect(),
            ranges: vec![1.0; m.len()],
            scratch: Scratch::default(),
        }
    }

    fn descend(&mut self, rows: &mut DMatrix<f64>, is_last: bool, watch: Watch) -> bool {
        let channels = rows.ncols();
        for (i, output) in self.outputs.iter_mut().enumerate() {
            output.measure_density(rows, i, &mut self.scratch);
        }
        let own_error = rows.len() as f64 / self.samples.len() as f64;
        let tolerance = own_error * if is_last { LAST_TOLERANCE } else { TOLERANCE };
        let work: usize = self.outputs.iter_mut().map(|output| channels * output.tails().count()).sum();
        let unchecked = if !is_last && work > COSTLY_STEP { UNCHECKED * own_error } else { 0.0 };
        descend(self, rows, Limits { channels, tolerance, unchecked, steps: STEPS }, watch)
    }

    /// Sets each output's range from its columns of `by_row` and `spans`, and gives the sum of their logarithms.
    fn note_ranges(&mut self, by_row: &DMatrix<f64>, spans: &DMatrix<f64>) -> f64 {
        let [rows, spans] = [by_row, spans].map(|columns| columns.as_slice().chunks(by_row.nrows()));
        for (range, (row, span)) in self.ranges.iter_mut().zip(rows.zip(spans)) {
            *range = inner(row, span);
        }
        log_product(&self.ranges)
    }

    /// Measures again the outputs whose rows have strayed from their outer samples.
    #[inline(never)]
    fn catch_up(&mut self, w: &DMatrix<f64>, mut strayed: Vec<usize>, spans: &mut [f64]) {
        let k = w.ncols();
        strayed.retain(|&i| !self.outputs[i].widened_span(w, i, &mut spans[i * k..][..k], &mut self.scratch));
        if strayed.is_empty() {
            return;
        }
        // A row that strayed once will again, so it gets more room.
        let room = |&i: &usize| {
            let (m, count) = (self.outputs[i].m, self.outputs[i].tails().count());
            (3 * count / 2).min(8 * kept(m, blur(k, m))).max(count)
        };
        let counts: Vec<usize> = strayed.iter().map(room).collect();
        let fresh = Tails::gather(self.samples, &w.select_rows(&strayed), &counts);
        for (i, tails) in strayed.into_iter().zip(fresh) {
            tails.span(self.outputs[i].m, &mut spans[i * k..][..k], &mut self.scratch);
            self.outputs[i].nested = vec![tails];
        }
    }
}

impl Spread for Ranges<'_> {
    fn measure(&mut self, w: &DMatrix<f64>, ceiling: f64) -> (f64, DMatrix<f64>) {
        let mut spans = DMatrix::zeros(w.ncols(), w.nrows());
        let mut strayed = Vec::new();
        for (i, (output, span)) in self.outputs.iter_mut().zip(spans.as_mut_slice().chunks_mut(w.ncols())).enumerate() {
            let m = output.m;
            output.tails().turn_to(w, i);
            if !output.tails().span(m, span, &mut self.scratch) {
                strayed.push(i);
            }
        }
        let by_row = w.transpose();
        let mut value = self.note_ranges(&by_row, &spans);
        // The samples left out can only widen a range, so a step that has failed already needs none of them.
        if !strayed.is_empty() && value < ceiling {
            self.catch_up(w, strayed, spans.as_mut_slice());
            value = self.note_ranges(&by_row, &spans);
        }
        for (span, range) in spans.as_mut_slice().chunks_mut(w.ncols()).zip(&self.ranges) {
            span.iter_mut().for_each(|weight| *weight /= range);
        }
        (value, spans.transpose())
    }

    fn curvature(&self, output: usize) -> Curvature {
        let Output { m, density, .. } = self.outputs[output];
        Curvature { across: density / (m as f64 * self.ranges[output]), own: Matrix2::identity() }
    }
}
