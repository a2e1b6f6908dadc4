//! A rough rotation to start from: the symmetric fixed point of the kurtosis (Hyvärinen, 1999), loosely converged.

use fastrand::Rng;
use nalgebra::DMatrix;

use super::densities::gaussian;
use super::{Watch, unit_rows};
use crate::kernels::Samples;

/// The mean square turn of a row in one step at which the rows are near enough. Convergence is cubic by then.
const SETTLED: f64 = 0.004;
/// Gaussian outputs never settle. Everything else has after this many steps, and one more for every two channels.
const STEPS: usize = 15;

/// A rotation that is the same for the same seed.
pub fn random_rotation(k: usize, seed: u64) -> DMatrix<f64> {
    let mut rng = Rng::with_seed(seed);
    DMatrix::from_fn(k, k, |_, _| gaussian(&mut rng)).qr().q()
}

/// The samples must be white.
pub fn kurtosis_rotation(white: &Samples, seed: u64, watch: Watch) -> DMatrix<f64> {
    let k = white.channels();
    let mut rows = random_rotation(k, seed);
    let mut last_turn = 0.0;
    for _ in 0..STEPS + k / 2 {
        watch(&rows);
        let cubes = white.correlate(&rows, |_, tile| tile.iter_mut().for_each(|y| *y = *y * *y * *y));
        let Some(next) = nearest_rotation(cubes - &rows * 3.0) else { break };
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

/// `(M M')^(-1/2) M`, for rows scaled alike so that one huge kurtosis cannot drown the others in rounding.
fn nearest_rotation(m: DMatrix<f64>) -> Option<DMatrix<f64>> {
    let lengths = m.map(|value| value * value).column_sum().map(f64::sqrt);
    let mut m = unit_rows(m);
    for (mut row, length) in m.row_iter_mut().zip(&lengths) {
        row *= length.min(3.0);
    }
    let eigen = (&m * m.transpose()).try_symmetric_eigen(1e-12, 100 * m.nrows())?;
    let scaled = &eigen.eigenvectors * DMatrix::from_diagonal(&eigen.eigenvalues.map(|value| 1.0 / value.sqrt()));
    let rotation = scaled * (eigen.eigenvectors.transpose() * m);
    rotation.sum().is_finite().then_some(rotation)
}
