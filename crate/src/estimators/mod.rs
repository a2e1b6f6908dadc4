//! Numbers in, unmixing matrix out.
//!
//! All but the deflation minimise one contrast, `sum_i spread(w_i z) - 1/2 log det(W W')`, on centred samples `z` of
//! about unit variance. They differ in how they measure the spread of an output.

pub mod cone;
pub mod deflation;
pub mod densities;
mod descent;
pub mod ladder;
pub mod learned;
pub mod quasi_range;
pub mod range;
mod saddles;
pub mod score;
pub mod scores;
pub mod sparse;
pub mod start;
mod tails;

use nalgebra::DMatrix;

/// Sees each matrix that a solver passes through.
pub type Watch<'a> = &'a mut dyn FnMut(&DMatrix<f64>);

/// Where a solver ended.
#[derive(Clone, Debug)]
pub struct Solution {
    /// One row of weights on the samples for each output.
    pub rows: DMatrix<f64>,
    /// For each output, how many samples at each end carried most of the weight.
    pub m: Vec<usize>,
    pub converged: bool,
}

/// Scales each row to unit length, which on white samples is unit variance.
pub fn unit_rows(mut rows: DMatrix<f64>) -> DMatrix<f64> {
    for mut row in rows.row_iter_mut() {
        row /= row.norm().max(f64::MIN_POSITIVE);
    }
    rows
}

/// The given rows, followed by orthonormal ones that span what they leave out.
pub fn completed(rows: &DMatrix<f64>) -> DMatrix<f64> {
    let (p, k) = rows.shape();
    if p == k {
        return rows.clone();
    }
    let mut basis = DMatrix::identity(k, k);
    rows.transpose().qr().q_tr_mul(&mut basis);
    basis.rows_mut(0, p).copy_from(rows);
    basis
}

/// Each pair of numbers under `count`, once, with the larger first.
pub fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(|i| (0..i).map(move |j| (i, j)))
}
