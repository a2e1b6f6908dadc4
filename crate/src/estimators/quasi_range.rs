//! The range, and its estimates from order statistics (Vrins, Lee and Verleysen, 2007).

use crate::kernels::extremes;

/// The largest value less the smallest.
pub fn range(values: &[f32]) -> f64 {
    quasi_range(values, 1)
}

/// The m-th largest value less the m-th smallest, for m from 1 to the number of values.
pub fn quasi_range(values: &[f32], m: usize) -> f64 {
    extremes(values, m).into_iter().map(|end| f64::from(end.innermost)).sum()
}

/// The mean of the first m quasi-ranges: the mean of the top m values less the mean of the bottom m.
pub fn averaged_quasi_range(values: &[f32], m: usize) -> f64 {
    extremes(values, m).iter().flat_map(|end| &end.values).map(|&value| f64::from(value)).sum::<f64>() / m as f64
}

/// The paper's m for n samples (eq. 16, whose brackets mean the nearest integer).
pub fn default_m(n: usize) -> usize {
    ((n.saturating_sub(18) as f64 / 6.5).powf(0.65) - 4.5).round().max(1.0) as usize
}

/// The largest m for which the m-th quasi-range of n samples spans at least the quantiles `1 - coverage` to
/// `coverage`, with the given probability, whatever the density (eq. 38). None if even the range falls short.
pub fn m_for_coverage(n: usize, coverage: f64, confidence: f64) -> Option<usize> {
    // Both sums of eq. 38 run over the same binomial terms, so the bound is 1 - 2 P(fewer than m in a tail).
    // Each term follows from the last in logarithms, where it cannot underflow.
    let log_odds = (1.0 - coverage).ln() - coverage.ln();
    let (mut log_term, mut fewer) = (n as f64 * coverage.ln(), 0.0);
    (1..=n / 2)
        .take_while(|&m| {
            fewer += log_term.exp();
            log_term += ((n + 1 - m) as f64 / m as f64).ln() + log_odds;
            1.0 - 2.0 * fewer >= confidence
        })
        .last()
}
