//! A rough rotation to start from: FastICA's symmetric fixed point, loosely converged.

use fastrand::Rng;
use nalgebra::DMatrix;
use wide::f32x4;

use super::Watch;
use super::densities::gaussian;
use super::saddles::leave_saddles;
use crate::kernels::{Samples, inner, times, times_transpose};

/// The squared turn of a row within which its last step still holds. Convergence is cubic by then.
const SETTLED: f64 = 0.01;
/// Gaussian outputs never settle. Everything else has after this many steps, and one more for every two channels.
const STEPS: usize = 15;
/// A kurtosis from which the cube is given up. It suits light tails best, but one far sample can hold two rows.
const HEAVY: f64 = 4.0;
/// How often saddles are looked for.
const ESCAPES: usize = 2;
/// Each step towards the nearest rotation about doubles its smallest singular values, against the largest.
const POLAR_STEPS: usize = 40;
/// The largest squared singular value that a step is given. At 3 it would be cancelled.
const POLAR_REACH: f64 = 2.2;
/// The deviation of those values, against their mean, that a last step squares.
const POLAR_ERROR: f64 = 0.02;

/// A rotation that is the same for the same seed.
pub fn random_rotation(k: usize, seed: u64) -> DMatrix<f64> {
    let mut rng = Rng::with_seed(seed);
    DMatrix::from_fn(k, k, |_, _| gaussian(&mut rng)).qr().q()
}

/// The samples must be white.
pub fn rough_rotation(white: &Samples, seed: u64, watch: Watch) -> DMatrix<f64> {
    let k = white.channels();
    let mut rows = random_rotation(k, seed);
    // Each row's latest step, the row that it was taken from, and the turn that came of it.
    let (mut steps, mut origins, mut last_turns) = (rows.clone(), rows.clone(), vec![0.0; k]);
    let (mut moving, mut heavy, mut escapes): (Vec<usize>, _, _) = ((0..k).collect(), false, 0);
    for _ in 0..STEPS + k / 2 {
        watch(&rows);
        let some = rows.select_rows(&moving);
        let step = if heavy { clipped_step(white, &some) } else { cubic_step(white, &some) };
        if !heavy && step.row_iter().any(|row| row.norm() > HEAVY) {
            (moving, heavy) = ((0..k).collect(), true);
            continue;
        }
        for (r, &i) in moving.iter().enumerate() {
            steps.set_row(i, &step.row(r));
            origins.set_row(i, &some.row(r));
        }
        let Some(next) = nearest_rotation(steps.clone()) else { break };
        rows = next;
        let turns = rows.component_mul(&origins).column_sum().map(|cosine| 1.0 - cosine * cosine);
        // Near a saddle the turns are small too, but they grow.
        let mut growing = vec![false; k];
        moving.iter().for_each(|&i| growing[i] = turns[i] > std::mem::replace(&mut last_turns[i], turns[i]));
        moving = (0..k).filter(|&i| turns[i] > SETTLED || growing[i]).collect();
        if moving.is_empty() && !heavy && escapes < ESCAPES {
            moving = leave_saddles(white, &mut rows);
            escapes += 1;
        }
        if moving.is_empty() {
            break;
        }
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
    let (k, mut largest) = (m.nrows(), m.norm_squared());
    for _ in 0..POLAR_STEPS {
        let mut gram = times_transpose(&m, &m);
        let entries = gram.as_mut_slice();
        let mean = entries.iter().step_by(k + 1).sum::<f64>() / k as f64;
        // The root of the summed squared distances of the eigenvalues from their mean.
        let spread = (inner(entries, entries) - k as f64 * mean * mean).max(0.0).sqrt();
        let scale = mean.max(largest.min(mean + spread) / POLAR_REACH);
        let gain = -0.5 / (scale * scale.sqrt());
        entries.iter_mut().for_each(|g| *g *= gain);
        entries.iter_mut().step_by(k + 1).for_each(|g| *g += 1.5 / scale.sqrt());
        // No step leaves a singular value above 1.
        (m, largest) = (times(&gram, &m), 1.0);
        if spread < POLAR_ERROR * mean * (k as f64).sqrt() && mean.is_normal() {
            return Some(m);
        }
    }
    None
}
