//! A rough rotation to start from: FastICA's symmetric fixed point, loosely converged.

use fastrand::Rng;
use nalgebra::DMatrix;
use wide::f32x4;

use super::Watch;
use super::densities::gaussian;
use crate::kernels::{Samples, times, times_transpose};

/// The mean square turn of a row in one step at which the rows are near enough. Convergence is cubic by then.
const SETTLED: f64 = 0.004;
/// Gaussian outputs never settle. Everything else has after this many steps, and one more for every two channels.
const STEPS: usize = 15;
/// A kurtosis from which the cube is given up. It suits light tails best, but one far sample can hold two rows.
const HEAVY: f64 = 4.0;
/// Each step towards the nearest rotation more than doubles its smallest singular values, against the largest.
const POLAR_STEPS: usize = 40;
/// The largest squared singular value that a step is given. At 3 it would be cancelled.
const POLAR_REACH: f64 = 2.4;
/// The spread of those values that a last step squares.
const POLAR_ERROR: f64 = 0.01;

/// A rotation that is the same for the same seed.
pub fn random_rotation(k: usize, seed: u64) -> DMatrix<f64> {
    let mut rng = Rng::with_seed(seed);
    DMatrix::from_fn(k, k, |_, _| gaussian(&mut rng)).qr().q()
}

/// The samples must be white.
pub fn rough_rotation(white: &Samples, seed: u64, watch: Watch) -> DMatrix<f64> {
    let k = white.channels();
    let mut rows = random_rotation(k, seed);
    let (mut last_turn, mut heavy) = (0.0, false);
    for _ in 0..STEPS + k / 2 {
        watch(&rows);
        let step = if heavy { clipped_step(white, &rows) } else { cubic_step(white, &rows) };
        if !heavy && step.row_iter().any(|row| row.norm() > HEAVY) {
            heavy = true;
            continue;
        }
        let Some(next) = nearest_rotation(step) else { break };
        let turn = 1.0 - next.component_mul(&rows).column_sum().map(|cosine| cosine * cosine).mean();
        rows = next;
        // Near a saddle the turns are small too, but they grow.
        if turn < SETTLED && turn <= last_turn {
            break;
        }
        last_turn = turn;
    }
    rows
}

fn cubic_step(white: &Samples, rows: &DMatrix<f64>) -> DMatrix<f64> {
    white.correlate(rows, |_, tile| tile.iter_mut().for_each(|y| *y = *y * *y * *y)) - rows * 3.0
}

/// The same with outputs clipped at one deviation, where the slope of the nonlinearity is 1 inside and 0 outside.
fn clipped_step(white: &Samples, rows: &DMatrix<f64>) -> DMatrix<f64> {
    let mut clipped = vec![f32x4::ZERO; rows.nrows()];
    let products = white.correlate(rows, |i, tile| {
        let mut count = f32x4::ZERO;
        for y in tile {
            count += y.abs().simd_gt(f32x4::ONE) & f32x4::ONE;
            *y = y.fast_max(-f32x4::ONE).fast_min(f32x4::ONE);
        }
        clipped[i] += count;
    });
    let inside = |i: usize| 1.0 - f64::from(clipped[i].reduce_add()) / white.len() as f64;
    DMatrix::from_fn(rows.nrows(), rows.ncols(), |i, j| products[(i, j)] - inside(i) * rows[(i, j)])
}

/// `(M M')^(-1/2) M`, by the Newton-Schulz iteration. None if the rows are dependent.
fn nearest_rotation(mut m: DMatrix<f64>) -> Option<DMatrix<f64>> {
    let k = m.nrows();
    for _ in 0..POLAR_STEPS {
        let mut gram = times_transpose(&m, &m);
        let entries = gram.as_mut_slice();
        let mean = entries.iter().step_by(k + 1).sum::<f64>() / k as f64;
        // Gershgorin's bound on how far any eigenvalue is from their mean.
        let radius = |(j, column): (usize, &[f64])| {
            column.iter().map(|g| g.abs()).sum::<f64>() - column[j] + (column[j] - mean).abs()
        };
        let spread = entries.chunks(k).enumerate().map(radius).fold(0.0, f64::max);
        let scale = mean.max((mean + spread) / POLAR_REACH);
        entries.iter_mut().for_each(|g| *g *= -0.5 / (scale * scale.sqrt()));
        entries.iter_mut().step_by(k + 1).for_each(|g| *g += 1.5 / scale.sqrt());
        m = times(&gram, &m);
        if spread < POLAR_ERROR * mean {
            return Some(m);
        }
    }
    None
}
