//! What the judge measures on one output.

use wide::f32x4;

use crate::estimators::quasi_range::default_m;
use crate::estimators::score::Score;
use crate::kernels::{Marks, log_product, sorted};

/// An end is sharp if its outer samples lie at least this densely, against an even spread over the range.
/// Lower would pass the soft ends of a mixture of bounded sources.
const SHARP_DENSITY: f64 = 0.31;
/// A smooth curve looks bounded at every turn. Bounds count only after this many independent samples.
const FEWEST_FOR_BOUNDS: f64 = 100.0;
/// Independent samples that one swing from the low quartile to the high one is worth. Exact for white noise.
const SAMPLES_PER_SWING: f64 = 4.0;
/// A swing that comes within a share of the range of an end has reached it: the first for a smooth curve, and up to the
/// second where noise or coarse sampling can make it fall short.
const REACHED: (f32, f32) = (0.04, 0.12);
/// A bend from one sample to the next, in deviations, that a slow curve does not have.
const ROUGH: f32 = 0.005;
/// Samples at each end that are too few to show a direction reliably.
const HANDFUL: usize = 8;
/// The borders of the cells in which an output is compared with a Gaussian, as shares from either end.
const CELLS: [f64; 7] = [0.004, 0.015, 0.05, 0.12, 0.22, 0.34, 0.45];

#[derive(Clone, Debug)]
pub struct Shape {
    /// The output at unit variance, in order.
    sorted: Vec<f32>,
    /// How many independent samples the output is worth.
    pub effective: f64,
    /// The same for its timing, of which a repeating waveform shows no more than any slow signal.
    pub timed: f64,
    /// Whether every swing reaches the same two levels, as a waveform's do.
    pub repeats: bool,
    /// Whether both ends are sharp bounds.
    pub bounded: bool,
    /// Whether nothing tells it from Gaussian noise.
    pub noise: bool,
    divergence: f64,
}

impl Shape {
    /// From a standardised output in time order, found by a search among this many channels.
    pub fn of(output: &[f32], channels: usize) -> Self {
        let (sorted, n) = (sorted(output), output.len());
        let (swings, repeats) = swings(output, &sorted);

        let m = default_m(n).max(channels + 4).min(n / 4);
        let outer = (sorted[m] - sorted[2]).max(sorted[n - 3] - sorted[n - 1 - m]);
        let sharp = f64::from(outer) * SHARP_DENSITY < f64::from(sorted[n - 1 - m] - sorted[m]) * m as f64 / n as f64;
        // Only noise excuses a waveform's soft ends. Without it, they are those of a sum of waveforms.
        let rough = || 2 * output.windows(3).filter(|y| (y[0] - 2.0 * y[1] + y[2]).abs() > ROUGH).count() > n;
        let repeats = repeats && (sharp || rough());
        let timed = (SAMPLES_PER_SWING * swings as f64).clamp(1.0, n as f64);
        let effective = if repeats { n as f64 } else { timed };
        let bounded = sharp && effective >= FEWEST_FOR_BOUNDS.max(10.0 * channels as f64);

        // 2 n x divergence is chi-squared for a Gaussian, and the search adds to it with every channel.
        let divergence = divergence(&sorted);
        let noise = !bounded && 2.0 * effective * divergence < (5.0 + 1.2 * (channels as f64).sqrt()).powi(2);
        Self { sorted, effective, timed, repeats, bounded, noise, divergence }
    }

    /// Whether it swings often enough for its shape to be more than an accident.
    pub fn is_well_sampled(&self) -> bool {
        self.effective >= FEWEST_FOR_BOUNDS
    }

    /// Whether one sample says little about the next.
    pub fn is_white(&self) -> bool {
        2.0 * self.effective > self.sorted.len() as f64
    }

    /// Whether the outermost samples lie further out than a Gaussian's would.
    pub fn is_heavy_tailed(&self) -> bool {
        let width = |share: f64| self.quantile(1.0 - share) - self.quantile(share);
        // The ratio is 3.5 for a Gaussian and 5.7 for Laplace tails.
        !self.bounded && !self.repeats && !self.noise && width(0.01) > 4.5 * width(0.25)
    }

    /// Whether a handful of samples hold a third of its variance.
    pub fn rests_on_a_few(&self) -> bool {
        let ends = self.sorted.iter().take(HANDFUL).chain(self.sorted.iter().rev().take(HANDFUL));
        3.0 * ends.map(|y| y * y).sum::<f32>() > self.sorted.len() as f32
    }

    /// The value below which this share of the output lies.
    pub fn quantile(&self, share: f64) -> f32 {
        self.sorted[(share * (self.sorted.len() - 1) as f64).round() as usize]
    }

    /// The spacing estimate of the entropy, up to a constant. Lower is more structured.
    pub fn entropy(&self) -> f64 {
        let n = self.sorted.len();
        let m = ((n as f64).sqrt() / 2.0) as usize;
        let spacing = |t: usize| f64::from(self.sorted[(t + m).min(n - 1)] - self.sorted[t.saturating_sub(m)]) + 1e-6;
        log_product(&(0..n).map(spacing).collect::<Vec<_>>()) / n as f64
    }

    /// The averaged quasi-range over the deviation, at the paper's m.
    pub fn relative_range(&self) -> f32 {
        let m = default_m(self.sorted.len());
        self.sorted.iter().rev().zip(&self.sorted).take(m).map(|(high, low)| high - low).sum::<f32>() / m as f32
    }

    /// The Fisher information, resolving the ends down to m samples. 1 for noise.
    pub fn information(&self, m: usize) -> f64 {
        let m = (m as f64 * self.sorted.len() as f64 / self.effective) as usize;
        // Stam's inequality gives a floor, where the knots are too coarse to see what the cells do.
        if self.noise {
            1.0
        } else {
            Score::from_sorted(&self.sorted, m, 1e-3).information().max((2.0 * self.divergence).exp())
        }
    }
}

/// How often the output goes from one quartile to the other, and whether it nearly always goes on to the end.
fn swings(output: &[f32], sorted: &[f32]) -> (usize, bool) {
    let n = sorted.len();
    // Where both quartiles lie on a resting level, any departure from it is a swing.
    let (low, high) = match (sorted[n / 4], sorted[3 * n / 4]) {
        (low, high) if low < high => (low, high),
        (rest, _) if rest < 0.0 => (rest, rest.next_up()),
        (rest, _) => (rest.next_down(), rest),
    };
    let [below, above] = Marks::ends(output, low, high);
    let count = below.alternations(&above);
    // Noise on a flat top crosses a quartile all the time, so whole swings are measured against the range.
    let level = |share: f32| sorted[n / 100] + share * (sorted[n - 1 - n / 100] - sorted[n / 100]);
    let slack = (REACHED.0 + 2.0 * pace(output) / (level(1.0) - level(0.0))).min(REACHED.1);
    let (mut side, mut reached, mut whole, mut short) = (0, true, 0, 0);
    // Nor must noise on a slope count as a swing back, so a slow signal's side is that of its recent mean.
    let (mut recent, memory) = (output[0], if 5 * count < n { 0.7 } else { 0.0 });
    for &value in output {
        recent = value + memory * (recent - value);
        let now = side_of(recent, level(0.35), level(0.65));
        if now * side < 0 {
            (whole, short) = (whole + 1, short + usize::from(!reached));
            reached = false;
            if short > 2 + whole / 10 {
                break;
            }
        }
        side += now - side * now * now;
        reached |= side_of(value, level(slack), level(1.0 - slack)) * side > 0;
    }
    (count, whole >= 4 && short <= whole / 10)
}

/// The mean distance from one sample to the next, in short runs from all over the output.
#[inline(never)]
fn pace(output: &[f32]) -> f32 {
    let runs = (output.len() - 1) / 28;
    let four = |t: usize| f32x4::from(&output[t..t + 4]);
    let total: f32x4 = (0..runs.max(1)).map(|run| (four(28 * run + 1) - four(28 * run)).abs()).sum();
    total.reduce_add() / (4 * runs.max(1)) as f32
}

fn side_of(value: f32, low: f32, high: f32) -> i32 {
    i32::from(value >= high) - i32::from(value <= low)
}

/// The Kullback-Leibler divergence from the standard Gaussian, over a few cells.
fn divergence(sorted: &[f32]) -> f64 {
    let n = sorted.len();
    let from_end = CELLS.iter().map(|share| (share * n as f64) as usize).filter(|&rank| rank >= 4);
    let mut ranks: Vec<usize> = from_end.clone().chain(from_end.rev().map(|rank| n - rank)).collect();
    ranks.dedup();
    let gaussian = |rank: usize| libm::erfc(-f64::from(sorted[rank - 1] + sorted[rank]) / 8f64.sqrt()) / 2.0;
    let inner = ranks.into_iter().map(|rank| (rank as f64 / n as f64, gaussian(rank)));
    let borders: Vec<(f64, f64)> = std::iter::once((0.0, 0.0)).chain(inner).chain([(1.0, 1.0)]).collect();
    let cell = |pair: &[(f64, f64)]| {
        let (share, expected) = (pair[1].0 - pair[0].0, pair[1].1 - pair[0].1);
        share * (share / expected.max(1e-6)).ln()
    };
    borders.windows(2).map(cell).sum()
}
