//! How well a known mixing was undone. Each takes the global matrix `C = unmixing x mixing`, for sources of
//! unit variance, and is blind to the order, sign and scale of the outputs.

use nalgebra::DMatrix;

use crate::kernels::ascending;

/// A different source for each output, as `(output, source)`, pairing the clearest matches first.
fn pairs(global: &DMatrix<f64>) -> Vec<(usize, usize)> {
    let share = |&(i, j): &(usize, usize)| global[(i, j)].abs() / global.row(i).norm();
    let cells: Vec<_> = (0..global.nrows()).flat_map(|i| (0..global.ncols()).map(move |j| (i, j))).collect();
    let mut pairs: Vec<(usize, usize)> = Vec::new();
    for (i, j) in ascending(cells.iter().map(|cell| -share(cell))).into_iter().map(|c| cells[c]) {
        if pairs.iter().all(|&(output, source)| output != i && source != j) {
            pairs.push((i, j));
        }
    }
    ascending(pairs.iter().map(|pair| pair.1 as f64)).into_iter().map(|p| pairs[p]).collect()
}

/// For each source that has an output, in the sources' order: the sum over the other sources of `|C_ik / C_ij|^power`.
fn leaks(global: &DMatrix<f64>, power: i32) -> Vec<f64> {
    let leak = |(i, j): (usize, usize)| {
        (0..global.ncols()).filter(|&k| k != j).map(|k| (global[(i, k)] / global[(i, j)]).abs().powi(power)).sum()
    };
    pairs(global).into_iter().map(leak).collect()
}

fn mean(values: Vec<f64>) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The performance index of Vrins, Lee and Verleysen for each source: `sum_k |C_ik| / |C_ij| - 1`.
pub fn source_performance_indices(global: &DMatrix<f64>) -> Vec<f64> {
    leaks(global, 1)
}

/// The paper's global performance index: the mean over the sources. 0 is perfect.
pub fn performance_index(global: &DMatrix<f64>) -> f64 {
    mean(leaks(global, 1))
}

/// The mean signal-to-interference ratio of the outputs in dB, each capped at 150.
pub fn sir(global: &DMatrix<f64>) -> f64 {
    mean(leaks(global, 2).into_iter().map(|leak| -10.0 * leak.max(1e-15).log10()).collect())
}

/// The index of Amari, Cichocki and Yang for a square matrix: the sum over rows and columns of
/// `sum |c| / max |c| - 1`, here divided by `2 K (K - 1)` to run from 0 (perfect) to 1.
/// The rows are scaled to unit length first.
pub fn amari_index(global: &DMatrix<f64>) -> f64 {
    let k = global.nrows();
    let c = DMatrix::from_fn(k, k, |i, j| global[(i, j)].abs() / global.row(i).norm());
    let excess = |c: &DMatrix<f64>| c.row_iter().map(|row| row.sum() / row.max() - 1.0).sum::<f64>();
    (excess(&c) + excess(&c.transpose())) / (2 * k * (k - 1)).max(1) as f64
}
