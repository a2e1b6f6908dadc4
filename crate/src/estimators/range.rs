//! The simultaneous contrast of Vrins and Pham (eq. 5), `1/2 log det(W W') - sum_i log R(w_i z)`, with the averaged
//! quasi-range for R.
//!
//! A large m is smooth and withstands noise; a small m is far more accurate on clean bounds. So the fit goes down a
//! ladder of m, each rung on fewer of the outer samples, and each output keeps the rung that promises the least error.

use nalgebra::{DMatrix, Matrix2};

use super::descent::{Curvature, Limits, Spread, descend};
use super::tails::{Scratch, Tails};
use super::{Solution, Watch, unit_rows};
use crate::kernels::Samples;

/// The ratio of m on one rung to m on the next. A larger one saves rungs, but starts each further from its minimum.
const RUNG: usize = 3;
/// The fall in the contrast that is worth a step, as a share of what the error of the estimate itself amounts to.
const TOLERANCE: f64 = 0.15;
/// The same on the last rung, whose error stays.
const LAST_TOLERANCE: f64 = 0.03;
/// How fast the density at a sharp bound can seem to thin out by chance, as a power of the rank.
const CHANCE_THINNING: f64 = 0.15;
/// Enough steps on one rung to cross the space from a poor start.
const STEPS: usize = 150;

/// Where on the ladder to begin, and where to end.
#[derive(Clone, Debug)]
pub struct Ladder {
    /// The first m of each output.
    pub first: Vec<usize>,
    /// How many ranks the error of the starting rows moves a sample by, at each output's ends.
    pub blur: Vec<f64>,
    /// The m to end on. If None, each output's is chosen from the data.
    pub last: Option<usize>,
}

impl Ladder {
    /// From a start that is only as good as any fit on `samples` that ignores the bounds.
    pub fn from_rough(samples: &Samples, outputs: usize, last: Option<usize>) -> Self {
        let blur = ((samples.channels() * samples.len()) as f64 / 12.0).sqrt();
        let first = (32 + 2 * blur as usize).min(samples.len() / 10).max(1);
        Self { first: vec![first; outputs], blur: vec![blur; outputs], last }
    }

    /// From a start that is already near, where a large m could only lead away.
    pub fn from_near(samples: &Samples, outputs: usize, last: Option<usize>) -> Self {
        let channels = samples.channels();
        let first = last.unwrap_or((RUNG.pow(3) * finest_m(channels)).min(samples.len() / 10));
        Self { first: vec![first; outputs], blur: vec![2.0 * blur(channels, first); outputs], last }
    }

    /// From a fit of all outputs that ended on these m.
    pub fn from_fit(fitted: &[usize], last: Option<usize>) -> Self {
        let k = fitted.len();
        // An output that went to the foot of the ladder will go further with more samples.
        let first = fitted.iter().map(|&m| if is_fine(m, k) { 2 * finest_m(k) } else { m }).collect();
        Self { first, blur: fitted.iter().map(|&m| blur(k, m)).collect(), last }
    }

    /// The same start, on `ratio` times as many samples.
    pub fn scaled(mut self, ratio: f64) -> Self {
        self.first.iter_mut().for_each(|m| *m = (*m as f64 * ratio) as usize);
        self.blur.iter_mut().for_each(|blur| *blur *= ratio);
        self
    }
}

/// A row has K - 1 weights with which to bend its bounds round the samples. Below this m it only does more of that.
fn finest_m(channels: usize) -> usize {
    (channels / 4).max(2)
}

/// Whether an output that ended on this m has clean bounds.
pub fn is_fine(m: usize, channels: usize) -> bool {
    m <= 2 * RUNG * finest_m(channels)
}

/// How many ranks the error of a fit at this m moves a sample by.
fn blur(channels: usize, m: usize) -> f64 {
    ((channels * m.max(channels)) as f64 / 2.0).sqrt()
}

/// The density is measured K ranks further in than m, since a fit can tie that many samples and make any end look dense.
fn density_rank(m: usize, channels: usize) -> usize {
    m + channels + 4
}

/// Outer samples to keep at each end, so that the m that count stay among them while the row moves.
fn kept(m: usize, blur: f64) -> usize {
    3 * m / 2 + (3.5 * blur) as usize + 8
}

/// Maximises the contrast from the P x K rows of `start`. With P < K the samples must be white.
pub fn minimise(samples: &Samples, start: &DMatrix<f64>, ladder: &Ladder, watch: Watch) -> Solution {
    let (p, k) = start.shape();
    let last = ladder.last.unwrap_or(finest_m(k)).clamp(1, samples.len().div_ceil(2));
    let first = ladder.first.iter().map(|&m| m.clamp(last, samples.len().div_ceil(2)));
    let mut rows = unit_rows(start.clone());
    let mut ranges = Ranges::gather(samples, &rows, first.zip(ladder.blur.iter().copied()));
    let mut best: Vec<Option<Rung>> = vec![None; p];
    let mut converged = loop {
        let at_foot = ranges.outputs.iter().all(|output| output.m == last);
        let converged = ranges.descend(&mut rows, if at_foot { LAST_TOLERANCE } else { TOLERANCE }, watch);
        for (i, best) in best.iter_mut().enumerate().filter(|_| ladder.last.is_none()) {
            let error = ranges.promised_error(&rows, i);
            let again = best.as_ref().is_some_and(|best| best.output.m == ranges.outputs[i].m);
            if again || best.as_ref().is_none_or(|best| error < best.error) {
                *best = Some(Rung { error, row: rows.rows(i, 1).into_owned(), output: ranges.outputs[i].clone() });
            }
        }
        if at_foot {
            break converged;
        }
        for (i, output) in ranges.outputs.iter_mut().enumerate().filter(|(_, output)| output.m > last) {
            // A last rung that would be a short one is merged with the one before.
            let m = if 2 * output.m < 3 * RUNG * last { last } else { output.m / RUNG };
            output.tails = output.tails.narrowed(single(&rows, i), kept(m, blur(k, output.m)));
            output.m = m;
        }
    };
    if best.iter().flatten().any(|rung| rung.output.m != last) {
        for (i, rung) in best.into_iter().flatten().enumerate() {
            rows.rows_mut(i, 1).copy_from(&rung.row);
            ranges.outputs[i] = rung.output;
        }
        converged = ranges.descend(&mut rows, LAST_TOLERANCE, watch);
    }
    Solution { rows, m: ranges.outputs.iter().map(|output| output.m).collect(), converged }
}

fn single(rows: &DMatrix<f64>, i: usize) -> Vec<f32> {
    rows.row(i).iter().map(|&weight| weight as f32).collect()
}

#[derive(Clone)]
struct Output {
    m: usize,
    tails: Tails,
    /// Samples for each unit of the output, about rank m, at both ends together.
    density: f64,
    /// The rank and the density at the end of the first rung.
    first: Option<(f64, f64)>,
    range: f64,
}

/// One output as it was at the end of a rung.
#[derive(Clone)]
struct Rung {
    error: f64,
    row: DMatrix<f64>,
    output: Output,
}

struct Ranges<'a> {
    samples: &'a Samples,
    outputs: Vec<Output>,
    scratch: Scratch,
}

impl<'a> Ranges<'a> {
    fn gather(samples: &'a Samples, rows: &DMatrix<f64>, rungs: impl Iterator<Item = (usize, f64)>) -> Self {
        let mixed = (!(rows.is_square() && rows.is_identity(0.0))).then(|| samples.mixed(rows));
        let values = mixed.as_ref().unwrap_or(samples);
        let output = |(i, (m, blur))| {
            let tails = Tails::gather(samples, single(rows, i), values.row(i), kept(m, blur));
            Output { m, tails, density: 0.0, first: None, range: 1.0 }
        };
        Self { samples, outputs: rungs.enumerate().map(output).collect(), scratch: Scratch::default() }
    }

    fn descend(&mut self, rows: &mut DMatrix<f64>, tolerance: f64, watch: Watch) -> bool {
        let channels = rows.ncols();
        for i in 0..rows.nrows() {
            self.measure_density(rows, i);
        }
        let tolerance = tolerance * rows.len() as f64 / self.samples.len() as f64;
        let converged = descend(self, rows, Limits { channels, tolerance, unchecked: 0.0, steps: STEPS }, watch);
        *rows = unit_rows(std::mem::take(rows));
        converged
    }

    fn measure_density(&mut self, rows: &DMatrix<f64>, i: usize) {
        let output = &mut self.outputs[i];
        output.density =
            output.tails.density(&single(rows, i), density_rank(output.m, rows.ncols()), &mut self.scratch);
    }

    /// The variance of a weight of this row: the noise in the gradient, 2 / m, over the squared curvature.
    fn promised_error(&mut self, rows: &DMatrix<f64>, i: usize) -> f64 {
        self.measure_density(rows, i);
        let output = &mut self.outputs[i];
        let rank = density_rank(output.m, rows.ncols()) as f64;
        let (first_rank, first_density) = *output.first.get_or_insert((rank, output.density));
        // A density that has thinned out since the first rung goes on doing so between there and rank m.
        let thinning = ((first_density / output.density).ln() / (first_rank / rank).ln().max(1.0) - CHANCE_THINNING)
            .clamp(0.0, 1.0);
        let density = output.density * (output.m as f64 / rank).powf(thinning);
        (2 * output.m + rows.ncols()) as f64 / density.powi(2)
    }
}

impl Spread for Ranges<'_> {
    fn measure(&mut self, w: &DMatrix<f64>) -> (f64, DMatrix<f64>) {
        let (p, k) = w.shape();
        let mut spans = DMatrix::zeros(k, p);
        let mut span = |i: usize, output: &Output| {
            output.tails.span(&single(w, i), output.m, &mut spans.as_mut_slice()[i * k..][..k], &mut self.scratch)
        };
        let strayed: Vec<usize> = (0..p).filter(|&i| !span(i, &self.outputs[i])).collect();
        if !strayed.is_empty() {
            let values = self.samples.mixed(&w.select_rows(&strayed));
            for (&i, values) in strayed.iter().zip(values.rows()) {
                let output = &mut self.outputs[i];
                // A row that strayed once will again, so it gets more room.
                let count = (3 * output.tails.count() / 2).min(8 * kept(output.m, blur(k, output.m)));
                output.tails = Tails::gather(self.samples, single(w, i), values, count.max(output.tails.count()));
                span(i, output);
            }
        }
        let mut gradient = spans.transpose();
        for (i, output) in self.outputs.iter_mut().enumerate() {
            output.range = gradient.row(i).dot(&w.row(i));
            gradient.row_mut(i).unscale_mut(output.range);
        }
        (self.outputs.iter().map(|output| output.range.ln()).sum(), gradient)
    }

    fn curvature(&self, output: usize) -> Curvature {
        let Output { m, density, range, .. } = self.outputs[output];
        Curvature { across: density / (m as f64 * range), own: Matrix2::identity() }
    }
}
