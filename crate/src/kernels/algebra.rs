//! The matrix product that the solvers take at every step.
//!
//! nalgebra's copies both factors into blocks first. For matrices of this size that costs as much as multiplying, and
//! it is much code for an engine to optimise while the first fits run.

use nalgebra::DMatrix;
use wide::f64x2;

/// Rows of the product that are summed at once.
const ROWS: usize = 8;

/// `a x b`.
pub fn times(a: &DMatrix<f64>, b: &DMatrix<f64>) -> DMatrix<f64> {
    assert_eq!(a.ncols(), b.nrows());
    product(a, b.as_slice(), b.ncols(), (1, b.nrows()))
}

/// `a x b'`.
pub fn times_transpose(a: &DMatrix<f64>, b: &DMatrix<f64>) -> DMatrix<f64> {
    assert_eq!(a.ncols(), b.ncols());
    product(a, b.as_slice(), b.nrows(), (b.nrows(), 1))
}

/// `down` and `across` are the strides of the second factor.
#[inline(never)]
fn product(a: &DMatrix<f64>, b: &[f64], columns: usize, (down, across): (usize, usize)) -> DMatrix<f64> {
    let (rows, depth) = a.shape();
    // Sums that run past the end of a column are written over by the next, or cut off.
    let (mut left, mut entries) = (vec![0.0; a.len() + ROWS], vec![0.0; rows * columns + ROWS]);
    left[..a.len()].copy_from_slice(a.as_slice());
    for j in 0..columns {
        for i in (0..rows.div_ceil(ROWS)).map(|block| block * ROWS) {
            let mut sums = [f64x2::ZERO; ROWS / 2];
            for d in 0..depth {
                let x: [f64x2; ROWS / 2] =
                    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&left[d * rows + i..][..ROWS]));
                let weight = f64x2::splat(b[d * down + j * across]);
                sums = std::array::from_fn(|v| sums[v] + weight * x[v]);
            }
            entries[j * rows + i..][..ROWS].copy_from_slice(bytemuck::cast_slice(&sums));
        }
    }
    entries.truncate(rows * columns);
    DMatrix::from_vec(rows, columns, entries)
}
