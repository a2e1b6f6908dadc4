use serde::Serialize;

use crate::kernels::extremes;

/// The share of the plot left empty at each side, so that a sharp end can be seen to be one.
const MARGIN: f64 = 0.06;

#[derive(Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Histogram {
    pub centres: Vec<f64>,
    pub counts: Vec<u32>,
    /// The estimated lower and upper bound.
    pub bounds: [f64; 2],
}

/// Counts the values in `bins` equal bins, and estimates their bounds from the outermost `m` at each end.
pub fn histogram(signal: &[f32], bins: usize, m: usize) -> Histogram {
    let values: Vec<f32> = signal.iter().copied().filter(|value| value.is_finite()).collect();
    let [low, high] = bounds(&values, 1);
    let span = if high > low { high - low } else { 1.0 };
    let (start, width) = (low - MARGIN * span, (1.0 + 2.0 * MARGIN) * span / bins as f64);
    let mut counts = vec![0; bins];
    for &value in &values {
        counts[(((f64::from(value) - start) / width) as usize).min(bins - 1)] += 1;
    }
    let centres = (0..bins).map(|bin| start + (bin as f64 + 0.5) * width).collect();
    Histogram { centres, counts, bounds: bounds(&values, m) }
}

/// The means of the `m` least and the `m` greatest values, whose difference is the averaged quasi-range.
pub(super) fn bounds(values: &[f32], m: usize) -> [f64; 2] {
    if values.is_empty() {
        return [0.0; 2];
    }
    let m = m.min(values.len() / 2).max(1);
    let [low, high] = extremes(values, m).map(|end| end.values.into_iter().map(f64::from).sum::<f64>() / m as f64);
    [-low, high]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_every_sample_and_averages_the_ends() {
        let mut ramp: Vec<f32> = (0..=100).map(|i| i as f32).collect();
        ramp.push(f32::NAN);
        let found = histogram(&ramp, 40, 3);
        assert_eq!(found.counts.iter().sum::<u32>(), 101);
        assert_eq!((found.counts[0], found.counts[39]), (0, 0));
        assert_eq!(found.bounds, [1.0, 99.0]);
    }
}
