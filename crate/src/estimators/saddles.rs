//! Two like sources in equal shares are a fixed point of FastICA too, at which their summed kurtosis is weakest and
//! not strongest.

use nalgebra::DMatrix;

use super::pairs;
use crate::kernels::{Samples, square, standardise, thinned};

/// Samples that show a saddle, and the standard errors by which it must stand out.
const ENOUGH_FOR_SADDLES: usize = 1000;
const CERTAIN: f64 = 4.0;
/// The sine and cosine of the turn from a saddle. It falls short of 45 degrees, so that a wrong one is undone.
const ESCAPE: (f64, f64) = (0.6, 0.8);

/// Turns the pairs of rows that are at such a point, and gives their numbers.
pub fn leave_saddles(white: &Samples, rows: &mut DMatrix<f64>) -> Vec<usize> {
    let stride = (white.len() / ENOUGH_FOR_SADDLES) | 1;
    let mut squares =
        Samples::new(white.rows().iter().map(|row| thinned(row, stride)).collect()).mixed(rows).into_rows();
    for output in &mut squares {
        standardise(output);
        square(output);
    }
    let n = squares[0].len() as f64;
    let mut turned = Vec::new();
    for (i, j) in saddles(&Samples::new(squares).covariance(), n) {
        if !turned.contains(&i) && !turned.contains(&j) {
            let (sin, cos) = ESCAPE;
            let (a, b) = (rows.row(i) * cos + rows.row(j) * sin, rows.row(j) * cos - rows.row(i) * sin);
            rows.set_row(i, &a);
            rows.set_row(j, &b);
            turned.extend([i, j]);
        }
    }
    turned
}

/// From the mean products of the squares of n standardised samples.
#[inline(never)]
fn saddles(moments: &DMatrix<f64>, n: f64) -> Vec<(usize, usize)> {
    let is_saddle = |&(i, j): &(usize, usize)| {
        let (a, b) = (moments[(i, i)], moments[(j, j)]);
        let (own, shared) = (a + b - 6.0, 6.0 * (moments[(i, j)] - 1.0));
        own.signum() * (shared - own) > CERTAIN * 6.0 * ((a - 1.0) * (b - 1.0) / n).sqrt()
    };
    pairs(moments.nrows()).filter(is_saddle).collect()
}
