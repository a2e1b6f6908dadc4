//! Means, picks and covariances of the inputs as they came, in double precision.

use nalgebra::{DMatrix, DVector};
use wide::f64x2;

use super::{TILE, inner};
use crate::slices;

/// The mean. It is not finite if any value is not.
pub fn mean(values: &[f64]) -> f64 {
    let Some(&first) = values.first() else { return f64::NAN };
    // Summing differences keeps a large offset out of the rounding.
    let (chunks, rest) = values.as_chunks::<8>();
    let mut sums = [f64x2::ZERO; 4];
    for &chunk in chunks {
        let chunk: [f64x2; 4] = bytemuck::cast(chunk);
        sums = std::array::from_fn(|v| sums[v] + (chunk[v] - f64x2::splat(first)));
    }
    let total = sums.iter().map(|sum| sum.reduce_add()).chain(rest.iter().map(|value| value - first)).sum::<f64>();
    first + total / values.len() as f64
}

/// The samples of each channel at these positions.
pub fn pick(channels: &[&[f64]], positions: &[usize]) -> Vec<Vec<f64>> {
    channels.iter().map(|channel| positions.iter().map(|&t| channel[t]).collect()).collect()
}

/// The mean and covariance of the rows that have no gap.
pub fn moments(channels: &[&[f64]]) -> (DVector<f64>, DMatrix<f64>) {
    let (k, n) = (channels.len(), channels.first().map_or(0, |channel| channel.len()));
    let centre = DVector::from_iterator(k, channels.iter().map(|channel| mean(channel)));
    if centre.iter().any(|value| !value.is_finite()) {
        let whole: Vec<usize> = (0..n).filter(|&t| channels.iter().all(|channel| channel[t].is_finite())).collect();
        if whole.len() < n {
            return moments(&slices(&pick(channels, &whole)));
        }
    }
    let mut block = vec![[0.0; TILE]; k];
    let mut total = DMatrix::zeros(k, k);
    for start in (0..n).step_by(TILE) {
        add_upper_products(channels, centre.as_slice(), start, &mut block, total.as_mut_slice());
    }
    total.fill_lower_triangle_with_upper_triangle();
    (centre, total / n.max(1) as f64)
}

/// Loads a block from `start`, and adds the upper triangle of `block x block'` to the total.
#[inline(never)]
fn add_upper_products(channels: &[&[f64]], centre: &[f64], start: usize, block: &mut [[f64; TILE]], total: &mut [f64]) {
    load_centred(channels, centre, start, block);
    for (i, (a, column)) in block.iter().zip(total.chunks_exact_mut(block.len())).enumerate() {
        column.iter_mut().zip(&block[..=i]).for_each(|(total, b)| *total += inner(a, b));
    }
}

#[inline(always)]
pub(super) fn load_centred(channels: &[&[f64]], centre: &[f64], start: usize, block: &mut [[f64; TILE]]) {
    for ((tile, channel), centre) in block.iter_mut().zip(channels).zip(centre) {
        tile.iter_mut().zip(&channel[start..]).for_each(|(y, x)| *y = x - centre);
        tile[TILE.min(channel.len() - start)..].fill(0.0);
    }
}
