//! A rough rotation to start from: FastICA's symmetric fixed point, loosely converged.

use fastrand::Rng;
use nalgebra::DMatrix;
use wide::f32x4;

use super::Watch;
use super::densities::gaussian;
use crate::kernels::Samples;

/// The mean square turn of a row in one step at which the rows are near enough. Convergence is cubic by then.
const SETTLED: f64 = 0.004;
/// Gaussian outputs never settle. Everything else has after this many steps, and one more for every two channels.
const STEPS: usize = 15;
/// A kurtosis from which the cube is given up. It suits light tails best, but one far sample can hold two rows.
const HEAVY: f64 = 4.0;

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

/// `(M M')^(-1/2) M`.
fn nearest_rotation(m: DMatrix<f64>) -> Option<DMatrix<f64>> {
    let eigen = (&m * m.transpose()).try_symmetric_eigen(1e-12, 100 * m.nrows())?;
    let scaled = &eigen.eigenvectors * DMatrix::from_diagonal(&eigen.eigenvalues.map(|value| 1.0 / value.sqrt()));
    let rotation = scaled * (eigen.eigenvectors.transpose() * m);
    rotation.sum().is_finite().then_some(rotation)
}
