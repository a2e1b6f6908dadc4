//! The range of sources that are bounded on one side: amounts of stain or of light, which share a zero.
//!
//! Such mixtures fill a cone, and its sides are where one source is absent. So from each output the largest multiple
//! of another is taken that leaves it non-negative. The sources may be as dependent as they like.

use nalgebra::{DMatrix, DVector};

use super::Watch;
use crate::kernels::{Samples, ascending, dot};

/// The share of the samples that is taken for background. More withstands noise, and less needs less background.
const BACKGROUND: f64 = 0.005;
/// The share of a source's power that may fall outside the cone, as noise and specks do.
const OUTSIDE: f32 = 0.02;
const SWEEPS: usize = 4;

/// The point from which all the sources count: the mean of the samples that are lowest in all the inputs together.
pub fn zero(samples: &Samples) -> DVector<f64> {
    let mut totals = vec![0.0f32; samples.len()];
    for row in samples.rows() {
        let mean = row.iter().sum::<f32>() / row.len() as f32;
        let centred: Vec<f32> = row.iter().map(|value| value - mean).collect();
        let deviation = dot(&centred, &centred).sqrt().max(f32::MIN_POSITIVE);
        totals.iter_mut().zip(centred).for_each(|(total, value)| *total += value / deviation);
    }
    let order = ascending(totals.into_iter().map(f64::from));
    let count = (BACKGROUND * order.len() as f64).ceil() as usize;

    let mean = |row: &Vec<f32>| order[..count].iter().map(|n| f64::from(row[*n])).sum::<f64>() / count as f64;
    DVector::from_iterator(samples.channels(), samples.rows().iter().map(mean))
}

/// Moves `rows` to the sides of the cone, for the pairs of outputs that are `open`. `samples` count from their zero,
/// and each row must give an output that is mostly positive.
pub fn fit(
    samples: &Samples,
    mut rows: DMatrix<f64>,
    open: impl Fn(usize, usize) -> bool,
    watch: Watch,
) -> DMatrix<f64> {
    let count = rows.nrows();
    let mut outputs = samples.mixed(&rows).into_rows();
    for _ in 0..SWEEPS {
        for (i, j) in (0..count).flat_map(|i| (0..count).map(move |j| (i, j))).filter(|&(i, j)| i != j && open(i, j)) {
            let other = outputs[j].clone();
            let multiple = lowest_ratio(&outputs[i], &other);
            outputs[i].iter_mut().zip(other).for_each(|(y, other)| *y -= multiple * other);
            rows.set_row(i, &(rows.row(i) - rows.row(j) * f64::from(multiple)));
        }
        watch(&rows);
    }
    rows
}

/// A low quantile of `output / other`. Samples count by the power of `other`, as the ratio is surest where it is bright.
fn lowest_ratio(output: &[f32], other: &[f32]) -> f32 {
    let lit = output.iter().zip(other).filter(|(_, other)| **other > 0.0);
    let (ratios, powers): (Vec<f32>, Vec<f32>) = lit.map(|(y, other)| (y / other, other * other)).unzip();
    let mut allowed = OUTSIDE * powers.iter().sum::<f32>();
    let reached = ascending(ratios.iter().map(|ratio| f64::from(*ratio))).into_iter().find(|n| {
        allowed -= powers[*n];
        allowed <= 0.0
    });
    reached.map_or(0.0, |n| ratios[n])
}
