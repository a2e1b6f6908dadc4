//! The algebra that the solvers do at every step.
//!
//! nalgebra has all of it, in code that serves any size and stride. An engine optimises that code while the first fits
//! run, which takes longer than the fits themselves. These few loops are small, and faster at the sizes that occur.

use nalgebra::DMatrix;
use wide::f64x2;

/// Rows of the product that are summed at once.
const ROWS: usize = 16;

/// The sum of products. `b` may be the longer.
#[inline(never)]
pub fn inner(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b[..a.len()].as_chunks::<8>());
    let mut sums = [f64x2::ZERO; 4];
    for (&a, &b) in a.iter().zip(b) {
        let (a, b): ([f64x2; 4], [f64x2; 4]) = (bytemuck::cast(a), bytemuck::cast(b));
        sums = std::array::from_fn(|v| sums[v] + a[v] * b[v]);
    }
    let sum = ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_add();
    a_rest.iter().zip(b_rest).fold(sum, |sum, (a, b)| sum + a * b)
}

/// `a += scale x b`, as far as the shorter goes.
#[inline(never)]
pub fn add_scaled(a: &mut [f64], scale: f64, b: &[f64]) {
    a.iter_mut().zip(b).for_each(|(a, b)| *a += scale * b);
}

/// The logarithm of the product of positive factors, each from 1e-19 to 1e19.
pub fn log_product(factors: &[f64]) -> f64 {
    factors.chunks(16).map(|run| run.iter().product::<f64>().ln()).sum()
}

/// The inverse of a symmetric matrix and the logarithm of its determinant, by Gauss-Jordan elimination.
/// None unless it is positive definite.
#[inline(never)]
pub fn invert_positive(mut matrix: DMatrix<f64>) -> Option<(DMatrix<f64>, f64)> {
    let k = matrix.nrows();
    let (mut pivots, mut pivot_column) = (vec![0.0; k], vec![0.0; k]);
    for (p, pivot) in pivots.iter_mut().enumerate() {
        let own = &mut matrix.as_mut_slice()[p * k..][..k];
        pivot_column.swap_with_slice(own);
        *pivot = Some(pivot_column[p]).filter(|&pivot| pivot > 0.0)?;
        own.fill(0.0);
        (own[p], pivot_column[p]) = (1.0, -1.0);
        for column in matrix.as_mut_slice().chunks_exact_mut(k) {
            let share = std::mem::take(&mut column[p]) / *pivot;
            column.iter_mut().zip(&pivot_column).for_each(|(entry, pivot)| *entry -= share * pivot);
        }
    }
    Some((matrix, log_product(&pivots)))
}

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
