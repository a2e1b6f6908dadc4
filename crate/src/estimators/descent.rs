//! The one solver: L-BFGS, preconditioned by the Hessian that the contrast would have if the outputs were independent.

use std::collections::VecDeque;

use nalgebra::{DMatrix, Matrix2, Vector2};

use super::{Watch, completed};
use crate::kernels::{self, add_scaled, invert_positive, times, times_transpose};

/// Steps remembered. More model the kinks of the range better, and cost a little algebra.
const MEMORY: usize = 12;
/// The least curvature assumed for a pair of outputs. Two Gaussians have none, and would take endless steps.
const LEAST_CURVATURE: f64 = 0.05;
/// The most that one step may turn a row, so that a flat stretch cannot throw it across the space.
const LONGEST_STEP: f64 = 0.4;
/// Lengths tried along one direction before giving it up.
const TRIALS: usize = 6;
/// Among kinks the whole step is too long time after time, so a search starts at this many times the last length.
const LENGTHENING: f64 = 1.5;

/// How the spread of one output of unit variance curves.
#[derive(Clone, Copy, Debug)]
pub struct Curvature {
    /// When another output is added to it.
    pub across: f64,
    /// When it is scaled and shifted.
    pub own: Matrix2<f64>,
}

impl Curvature {
    /// So stiff that the output's row does not move.
    pub const HELD: Self = Self { across: 1e30, own: Matrix2::new(1e30, 0.0, 0.0, 1e30) };
}

pub trait Spread {
    /// The summed spread of the outputs, and its gradient. `w` has a column for each channel, and may have one more
    /// for an offset. Any value above `ceiling` will be rejected, so it need only be a lower bound.
    fn measure(&mut self, w: &DMatrix<f64>, ceiling: f64) -> (f64, DMatrix<f64>);

    fn curvature(&self, output: usize) -> Curvature;
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub channels: usize,
    /// A fall in the contrast too small to be worth a step.
    pub tolerance: f64,
    /// A step that promises less than this is taken on trust, and is the last.
    pub unchecked: f64,
    pub steps: usize,
}

struct Point {
    w: DMatrix<f64>,
    value: f64,
    gradient: DMatrix<f64>,
}

/// A past step, the change in the gradient over it, and their inner product.
struct Secant {
    step: DMatrix<f64>,
    change: DMatrix<f64>,
    overlap: f64,
}

fn inner(a: &DMatrix<f64>, b: &DMatrix<f64>) -> f64 {
    kernels::inner(a.as_slice(), b.as_slice())
}

/// `a + scale x b`, where `b` may lack the last columns.
fn plus(mut a: DMatrix<f64>, scale: f64, b: &DMatrix<f64>) -> DMatrix<f64> {
    add_scaled(a.as_mut_slice(), scale, b.as_slice());
    a
}

/// The columns that weigh the channels, without the offsets.
fn weights(w: &DMatrix<f64>, channels: usize) -> DMatrix<f64> {
    DMatrix::from_vec(w.nrows(), channels, w.as_slice()[..w.nrows() * channels].to_vec())
}

/// Lowers the contrast from `w`. The range has a kink at its minimum, where the gradient does not vanish, so this
/// stops on what the steps achieve. False if it ran out of them first.
pub fn descend(spread: &mut dyn Spread, w: &mut DMatrix<f64>, limits: Limits, watch: Watch) -> bool {
    let Some(mut here) = evaluate(spread, w.clone(), limits.channels, f64::INFINITY) else {
        return false;
    };
    let mut memory: VecDeque<Secant> = VecDeque::new();
    let (mut idle, mut converged, mut first_length) = (0, false, 1.0);
    for _ in 0..limits.steps {
        let direction = direction(spread, &here, &memory, limits.channels);
        let promised = -inner(&direction, &here.gradient) / 2.0;
        if promised < limits.unchecked {
            // So near the minimum that the step needs no checking, which would cost a pass over the samples.
            here.w = plus(here.w, 1.0, &direction);
            converged = true;
            break;
        }
        let Some((next, length)) = search(spread, &here, &direction, first_length, limits.channels) else {
            // What was learned on one side of a kink can be wrong on the other.
            converged = memory.is_empty() || idle > 0;
            memory.clear();
            if converged { break } else { continue }
        };
        first_length = (LENGTHENING * length).min(1.0);
        remember(&mut memory, &here, &next);
        idle = if here.value - next.value < limits.tolerance { idle + 1 } else { 0 };
        here = next;
        watch(&here.w);
        if idle == 2 {
            converged = true;
            break;
        }
    }
    *w = here.w;
    converged
}

#[inline(never)]
fn remember(memory: &mut VecDeque<Secant>, from: &Point, to: &Point) {
    let (step, change) = (plus(to.w.clone(), -1.0, &from.w), plus(to.gradient.clone(), -1.0, &from.gradient));
    let overlap = inner(&step, &change);
    if overlap > 0.0 {
        memory.truncate(MEMORY - 1);
        memory.push_front(Secant { step, change, overlap });
    }
}

/// None where the rows are dependent, or the numbers overflow.
fn evaluate(spread: &mut dyn Spread, w: DMatrix<f64>, channels: usize, ceiling: f64) -> Option<Point> {
    let (volume, inverse) = volume(&weights(&w, channels))?;
    let (value, gradient) = spread.measure(&w, ceiling + volume);
    let (value, gradient) = (value - volume, plus(gradient, -1.0, &inverse));
    (value.is_finite() && inner(&gradient, &gradient).is_finite()).then_some(Point { w, value, gradient })
}

/// `1/2 log det(W W')` and its gradient.
fn volume(rows: &DMatrix<f64>) -> Option<(f64, DMatrix<f64>)> {
    let (inverse, log_determinant) = invert_positive(times_transpose(rows, rows))?;
    Some((log_determinant / 2.0, times(&inverse, rows)))
}

fn direction(spread: &dyn Spread, here: &Point, memory: &VecDeque<Secant>, channels: usize) -> DMatrix<f64> {
    let mut q = -&here.gradient;
    let mut shares = Vec::with_capacity(memory.len());
    for Secant { step, change, overlap } in memory {
        let share = inner(step, &q) / overlap;
        q = plus(q, -share, change);
        shares.push(share);
    }
    let mut r = precondition(spread, &here.w, &q, channels);
    for (Secant { step, change, overlap }, share) in memory.iter().zip(shares).rev() {
        let correction = share - inner(change, &r) / overlap;
        r = plus(r, correction, step);
    }
    r
}

/// In the coordinates `W <- (I + E) W`, the Hessian couples `E_ij` with `E_ji` alone.
fn precondition(spread: &dyn Spread, w: &DMatrix<f64>, gradient: &DMatrix<f64>, channels: usize) -> DMatrix<f64> {
    let (p, has_offset) = (w.nrows(), w.ncols() > channels);
    let frame = completed(&weights(w, channels));
    let g = times_transpose(&weights(gradient, channels), &frame);
    let curvatures: Vec<Curvature> = (0..p).map(|i| spread.curvature(i)).collect();
    let (mut e, mut offsets) = (DMatrix::zeros(p, channels), Vec::new());
    for (i, curvature) in curvatures.iter().enumerate() {
        solve_row(i, &curvatures, &g, &mut e);
        if has_offset {
            let step = solve_own(curvature, Vector2::new(g[(i, i)], gradient[(i, channels)]));
            e[(i, i)] = step.x;
            offsets.push(step.y);
        }
    }
    // Columns lie one after another, so the offsets simply follow the weights.
    let mut entries: Vec<f64> = times(&e, &frame).data.into();
    entries.extend(offsets);
    DMatrix::from_vec(p, w.ncols(), entries)
}

/// Row i of the step, but for its own entry.
#[inline(never)]
fn solve_row(i: usize, curvatures: &[Curvature], g: &DMatrix<f64>, e: &mut DMatrix<f64>) {
    let (own, p, g, e) = (curvatures[i].across, curvatures.len(), g.as_slice(), e.as_mut_slice());
    for (j, other) in curvatures[..i].iter().enumerate() {
        let (a, b, ij, ji) = (own, other.across, j * p + i, i * p + j);
        // Most pairs curve so much that they need no lift.
        let lift = if a > 1.0 + LEAST_CURVATURE && b > 1.0 + LEAST_CURVATURE { 0.0 } else { lift(a, b) };
        let (a, b) = (a + lift, b + lift);
        (e[ij], e[ji]) = ((b * g[ij] - g[ji]) / (a * b - 1.0), (a * g[ji] - g[ij]) / (a * b - 1.0));
    }
    for ij in (p * p + i..g.len()).step_by(p) {
        e[ij] = g[ij] / (own - 1.0).max(LEAST_CURVATURE);
    }
}

/// What must be added to the diagonal of `[[a, 1], [1, b]]` for it to curve enough in every direction.
#[inline(never)]
fn lift(a: f64, b: f64) -> f64 {
    (LEAST_CURVATURE - 2.0 * (a * b - 1.0) / (a + b + ((a - b).powi(2) + 4.0).sqrt())).max(0.0)
}

/// The step in an output's own scale and offset.
#[inline(never)]
fn solve_own(curvature: &Curvature, gradient: Vector2<f64>) -> Vector2<f64> {
    curvature.own.try_inverse().unwrap_or_else(Matrix2::zeros) * gradient
}

/// A point along the direction that is lower, and past the steep part if there is room (the weak Wolfe conditions),
/// and the length of the step to it.
fn search(
    spread: &mut dyn Spread,
    here: &Point,
    direction: &DMatrix<f64>,
    first: f64,
    channels: usize,
) -> Option<(Point, f64)> {
    let slope = inner(direction, &here.gradient);
    let longest = LONGEST_STEP / largest_turn(direction, channels);
    let mut length = longest.min(first);
    let (mut best, mut shrunk): (Option<(Point, f64)>, bool) = (None, false);
    for _ in 0..TRIALS {
        let trial = evaluate(spread, plus(here.w.clone(), length, direction), channels, here.value);
        let rise = trial.as_ref().map_or(f64::INFINITY, |trial| trial.value - here.value);
        match trial {
            Some(trial)
                if rise < 1e-4 * length * slope && best.as_ref().is_none_or(|(best, _)| trial.value < best.value) =>
            {
                if shrunk || length >= longest || inner(direction, &trial.gradient) > 0.8 * slope {
                    return Some((trial, length));
                }
                best = Some((trial, length));
                length = longest.min(3.0 * length);
            }
            _ if best.is_some() => break,
            _ => {
                // The minimum of the parabola through what is known.
                length *= (slope * length / (2.0 * (slope * length - rise))).clamp(0.1, 0.5);
                shrunk = true;
            }
        }
    }
    best
}

#[inline(never)]
fn largest_turn(direction: &DMatrix<f64>, channels: usize) -> f64 {
    let squared = |i: usize| (0..channels).map(|j| direction[(i, j)].powi(2)).sum::<f64>();
    (0..direction.nrows()).map(squared).fold(0.0, f64::max).sqrt()
}
