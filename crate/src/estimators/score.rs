//! The score of one output, learned from its order statistics.
//!
//! The score is minus the slope of the log density. Kept increasing, it is the weight that each order statistic
//! gets in a convex measure of spread: all at the ends for two sharp bounds, which is the range; one step in the
//! middle for Laplace tails; a line for a Gaussian.

use nalgebra::Matrix2;

use super::descent::Curvature;
use crate::kernels::{Ramp, extremes, sorted, thinned};

/// Each knot in a tail is this many times further in than the last.
const KNOT_RATIO: usize = 3;
/// The knots between the tails, as shares of the samples from either end. They crowd the median, where a peak is.
const INNER_KNOTS: [f64; 4] = [0.25, 0.35, 0.42, 0.47];
/// Knots closer than this, in deviations, lie on tied values.
const NARROWEST: f64 = 2e-6;
/// Samples that place the inner knots well enough, when sorting them all would cost more than a step of the fit.
const ENOUGH_TO_SORT: usize = 6000;
/// The information in the tails above which they are worth finer knots. Soft ends have less, and gain little.
const STEEP: f64 = 2.0;
/// The share of the samples at each end that counts as its tail.
const OUTER_SHARE: f64 = 0.26;

/// An increasing, piecewise-linear function.
#[derive(Clone, Debug)]
pub struct Score {
    knots: Vec<f64>,
    values: Vec<f64>,
    /// The share of the samples between each knot and the next.
    shares: Vec<f64>,
    /// Whether two knots fell on one value.
    pub has_ties: bool,
}

/// Ranks 0, m, 3m, 9m... from one end, then the inner ones. No gap holds fewer than m samples.
fn ranks(n: usize, m: usize) -> Vec<usize> {
    let mut ranks = vec![0];
    ranks
        .extend(std::iter::successors(Some(m.max(1)), |rank| Some(rank * KNOT_RATIO)).take_while(|&rank| rank < n / 5));
    for rank in INNER_KNOTS.map(|share| (share * n as f64) as usize) {
        if rank >= ranks[ranks.len() - 1] + m && n >= 2 * rank + m {
            ranks.push(rank);
        }
    }
    ranks
}

impl Score {
    /// From an output of about unit variance, with the first knots m samples in from its ends.
    /// Tied values would have infinite density, so they are spread over `tie_width`.
    pub fn learn(output: &[f32], m: usize, tie_width: f64) -> Self {
        let n = output.len();
        if n <= 2 * ENOUGH_TO_SORT {
            return Self::from_sorted(&sorted(output), m, tie_width);
        }
        let stride = (n / ENOUGH_TO_SORT) | 1;
        let some = sorted(thinned(output, stride));
        // Those few place a knot only where some dozens of them lie beyond it.
        let deepest = ranks(n, m).into_iter().take_while(|&rank| rank < 40 * stride).last().unwrap_or(0);
        let ends = extremes(output, deepest + 1).map(|end| sorted(end.values));
        Self::from_ranks(n, m, tie_width, |rank| match (rank, n - 1 - rank) {
            (low, _) if low <= deepest => -ends[0][deepest - low],
            (_, high) if high <= deepest => ends[1][deepest - high],
            _ => some[(rank as f64 / n as f64 * some.len() as f64) as usize],
        })
    }

    pub fn from_sorted(sorted: &[f32], m: usize, tie_width: f64) -> Self {
        Self::from_ranks(sorted.len(), m, tie_width, |rank| sorted[rank])
    }

    /// Score matching, with the density taken as level between knots: the score at a knot is the fall in density
    /// across it, over the share of samples about it. Neighbours are pooled until it never decreases.
    fn from_ranks(n: usize, m: usize, tie_width: f64, value_at: impl Fn(usize) -> f32) -> Self {
        let mut ranks = ranks(n, m);
        ranks.extend(ranks.clone().iter().rev().map(|rank| n - 1 - rank));
        ranks.dedup();
        let mut knots: Vec<f64> = ranks.iter().map(|&rank| f64::from(value_at(rank))).collect();
        let mut has_ties = false;
        for k in 1..knots.len() {
            if knots[k] - knots[k - 1] < NARROWEST * knots[k].abs().max(1.0) {
                // A few ties are only the fit's own doing, or the limit of single precision.
                let many = 100 * (ranks[k] - ranks[k - 1]) > n;
                knots[k] = knots[k - 1] + if many { tie_width / 4.0 } else { NARROWEST * knots[k].abs().max(1.0) };
                has_ties |= many;
            }
        }
        let shares: Vec<f64> = ranks.windows(2).map(|pair| (pair[1] - pair[0]) as f64 / (n - 1) as f64).collect();
        let gap = |g: usize| shares.get(g).map_or((0.0, 0.0), |&share| (share, share / (knots[g + 1] - knots[g])));

        let mut pools: Vec<(f64, f64, usize)> = Vec::new();
        for k in 0..knots.len() {
            let ((share_before, density_before), (share_after, density_after)) = (gap(k.wrapping_sub(1)), gap(k));
            let (mut fall, mut share, mut count) =
                (density_before - density_after, (share_before + share_after) / 2.0, 1);
            while let Some(last) = pools.pop_if(|last| last.0 * share >= fall * last.1) {
                (fall, share, count) = (fall + last.0, share + last.1, count + last.2);
            }
            pools.push((fall, share, count));
        }
        let values =
            pools.into_iter().flat_map(|(fall, share, count)| std::iter::repeat_n(fall / share, count)).collect();
        Self { knots, values, shares, has_ties }
    }

    /// For each gap between knots: its share of the samples, the slope of the score, and its two knots.
    fn gaps(&self) -> impl Iterator<Item = (f64, f64, [f64; 2])> {
        self.shares.iter().enumerate().map(|(g, &share)| {
            let ends = [self.knots[g], self.knots[g + 1]];
            (share, (self.values[g + 1] - self.values[g]) / (ends[1] - ends[0]), ends)
        })
    }

    /// The mean slope, which estimates the Fisher information: 1 for a Gaussian of unit variance, more for all else.
    pub fn information(&self) -> f64 {
        self.gaps().map(|(share, slope, _)| share * slope).sum()
    }

    /// Whether the tails hold much information, as they do at a bound.
    pub(super) fn is_steep_at_an_end(&self) -> bool {
        // What error is left in the fit blurs a bound, and moves its information some gaps inwards.
        let (mut below, mut outer) = (0.0, 0.0);
        for (share, slope, _) in self.gaps() {
            if below + share < OUTER_SHARE || below > 1.0 - OUTER_SHARE {
                outer += share * slope;
            }
            below += share;
        }
        outer > STEEP
    }

    /// That of `gain` times the score.
    pub(super) fn curvature(&self, gain: f64) -> Curvature {
        let mut own = Matrix2::new(1.0, 0.0, 0.0, 0.0);
        for (share, slope, [a, b]) in self.gaps() {
            own +=
                Matrix2::new((a * a + a * b + b * b) / 3.0, (a + b) / 2.0, (a + b) / 2.0, 1.0) * (gain * share * slope);
        }
        Curvature { across: gain * self.information(), own }
    }

    /// The score as the kernel takes it. The outermost ramps run on past the last samples.
    pub(super) fn ramps(&self) -> Vec<Ramp> {
        let rising = self.values.partition_point(|&value| value < 0.0).clamp(1, self.values.len() - 1);
        let (before, after) = (self.values[rising - 1], self.values[rising]);
        let zero = self.knots[rising - 1] + (self.knots[rising] - self.knots[rising - 1]) * before / (before - after);
        let ramp = |(g, (_, slope, [low, high])): (usize, (f64, f64, [f64; 2]))| Ramp {
            low: if g == 0 { f32::MIN } else { low as f32 },
            high: if g + 1 == self.shares.len() { f32::MAX } else { high as f32 },
            anchor: zero.max(low).min(high) as f32,
            slope: slope as f32,
        };
        self.gaps().enumerate().map(ramp).filter(|ramp| ramp.slope > 0.0).collect()
    }
}
